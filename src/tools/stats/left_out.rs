//! The games of a file of results that count for nothing, as warnings and as JSON.

use serde::Serialize;

use crate::input::words;
use crate::stats::PairedGames;

/// How many games a warning names.
pub const SHOWN: usize = 8;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LeftOut {
    /// With the result `*`.
    pub unfinished: u64,
    /// With no partner, as when openings were not repeated.
    pub unpaired: u64,
    /// In pairs that repeat an earlier one move for move.
    pub repeated: u64,
    /// With an illegal move, broken text, or no two names for the players.
    pub unreadable: u64,
    /// Between other players.
    pub other_engines: u64,
}

impl LeftOut {
    /// `unfinished` are those games' lines, and `causes` are those of the first unreadable ones.
    pub fn warnings(
        &self,
        file: &str,
        unfinished: &[u64],
        paired: &PairedGames,
        causes: &[String],
    ) -> Vec<String> {
        let PairedGames { unpaired, repeated, by_order, .. } = paired;
        let at = |why: &str, lines: &[u64]| {
            let shown: Vec<String> = lines.iter().take(SHOWN).map(u64::to_string).collect();
            let more = if lines.len() > SHOWN { " and further on" } else { "" };
            format!("{why}, at {file}:{}{more}", shown.join(", "))
        };
        let no_partner = "no finished game has the same opening and the colours swapped";
        let repeats = "of the pairs repeat an earlier one move for move, which is no new evidence";
        let reasons = [
            (self.unfinished, at("unfinished", unfinished)),
            (self.unpaired, at(no_partner, unpaired)),
            (self.repeated, at(&format!("{} {repeats}", repeated.len()), repeated)),
            (self.unreadable, format!("unreadable, first {}", causes.join("; "))),
            (self.other_engines, "played by other engines".into()),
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
        left_out.chain(by_order).collect()
    }
}
