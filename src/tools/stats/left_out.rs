//! The games of a file of results that count for nothing, as warnings and as JSON.

use serde::Serialize;

use super::PgnResults;
use crate::input::words;
use crate::stats::PairedGames;

/// How many games a warning names.
const SHOWN: usize = 8;

#[derive(Default)]
pub struct Unreadable {
    count: u64,
    pub first_causes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LeftOut {
    /// With the result `*`.
    unfinished: usize,
    /// With no partner, as when openings were not repeated.
    unpaired: usize,
    /// In pairs that repeat an earlier one move for move.
    repeated: usize,
    /// With an illegal move, broken text, or no two names for the players.
    unreadable: u64,
    /// Between other players.
    other_engines: u64,
}

impl Unreadable {
    pub fn add(&mut self, error: &anyhow::Error) {
        self.count += 1;
        if self.first_causes.len() < SHOWN {
            self.first_causes.push(format!("{error:#}"));
        }
    }
}

impl PgnResults {
    pub fn warnings(&self) -> Vec<String> {
        let Self { unfinished, paired: PairedGames { unpaired, repeated, by_order, .. }, .. } =
            self;
        let reasons = [
            (unfinished.len() as u64, format!("unfinished, at {}", self.places(unfinished))),
            (
                unpaired.len() as u64,
                format!(
                    "no finished game has the same opening and the colours swapped, at {}",
                    self.places(unpaired)
                ),
            ),
            (
                2 * repeated.len() as u64,
                format!(
                    "{} of the pairs repeat an earlier one move for move, which is no new evidence, at {}",
                    repeated.len(),
                    self.places(repeated)
                ),
            ),
            (
                self.unreadable.count,
                format!("unreadable, first {}", self.unreadable.first_causes.join("; ")),
            ),
            (self.of_other_engines, "played by other engines".into()),
        ];
        let present = reasons.into_iter().filter(|(count, _)| *count > 0);
        let left_out =
            present.map(|(count, why)| format!("left out {}: {why}", words::many(count, "game")));
        let by_order = (*by_order > 2).then(|| {
            format!(
                "{by_order} games have no {{book}} moves, FEN or round numbers, so they are paired by \
                 their order in the file; if they were played in parallel, the pentanomial and the \
                 LLR may be off"
            )
        });
        left_out.chain(by_order).chain(self.other_text.iter().cloned()).collect()
    }

    pub fn left_out(&self) -> LeftOut {
        LeftOut {
            unfinished: self.unfinished.len(),
            unpaired: self.paired.unpaired.len(),
            repeated: 2 * self.paired.repeated.len(),
            unreadable: self.unreadable.count,
            other_engines: self.of_other_engines,
        }
    }

    fn places(&self, lines: &[u64]) -> String {
        let shown: Vec<String> = lines.iter().take(SHOWN).map(u64::to_string).collect();
        let more = if lines.len() > SHOWN { " and further on" } else { "" };
        format!("{}:{}{more}", self.file, shown.join(", "))
    }
}
