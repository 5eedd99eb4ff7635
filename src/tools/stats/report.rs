//! The figures of pairs that were played elsewhere.

use serde::Serialize;

use super::PgnResults;
use super::left_out::LeftOut;
use crate::input::words;
use crate::run::experiment::Doubt;
use crate::run::report::doubts::{self, StatedDoubt};
use crate::run::report::figures::Figures;
use crate::stats::{Margins, Pentanomial, Sprt, Strength, Tally, Verdict};

/// `stats` gives fishtest's own interval, so that the two can be compared, from so many pairs on.
const FEWEST_PAIRS: u64 = 18;

/// With `--pentanomial`, `wins`, `draws` and `losses` are `null`, since counts of pairs do not tell
/// two draws from a win and a loss.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StatsFindings<'a> {
    #[serde(flatten)]
    figures: Figures,
    /// What changes the meaning of the result.
    doubts: Vec<StatedDoubt>,
    /// The engines' names, under `--pgn`.
    #[serde(skip_serializing_if = "Option::is_none")]
    candidate: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a str>,
    /// The games that were not used, under `--pgn`.
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<&'a LeftOut>,
    #[serde(skip)]
    headline: String,
}

impl<'a> StatsFindings<'a> {
    /// Of the `games`, or without any of the `counts`.
    pub fn new(games: Option<&'a PgnResults>, counts: Pentanomial, sprt: &Sprt) -> Self {
        let tally = games.map_or(Tally { pentanomial: counts, ..Tally::default() }, |it| it.tally);
        let pairs = &tally.pentanomial;
        let strength = pairs.estimate().map(|estimate| Strength {
            elo: estimate.elo,
            nelo: estimate.nelo,
            margins: (pairs.pairs() >= FEWEST_PAIRS).then(|| Margins::from(estimate)),
        });
        let faulty = games.filter(|games| games.faults > 0);
        let mut doubts = Vec::from_iter(faulty.map(|games| Doubt::Faults { games: games.faults }));
        if pairs.pairs() > 0 && pairs.is_small_sample() {
            doubts.push(Doubt::FewPairs { pairs: pairs.pairs() });
        }
        let verdict = sprt.verdict(pairs);
        Self {
            figures: Figures::new(&tally, strength, Some((*sprt, sprt.llr(pairs))), Some(verdict)),
            doubts: doubts::stated(&doubts, doubts::ROLES),
            candidate: games.map(|games| games.candidate.as_str()),
            baseline: games.map(|games| games.baseline.as_str()),
            left_out: games.map(|games| &games.left_out),
            headline: sentence(verdict, sprt, &tally),
        }
    }

    pub fn text(&self) -> String {
        let names = self.candidate.zip(self.baseline);
        let names =
            names.map_or(String::new(), |(one, other)| format!("{one:?} against {other:?}\n"));
        let headline = doubts::qualify(&self.headline, None, &self.doubts);
        format!("{names}{headline}\n\n{}", self.figures.block(""))
    }
}

fn sentence(verdict: Verdict, sprt: &Sprt, tally: &Tally) -> String {
    let (Sprt { elo0, elo1, .. }, unit) = (sprt, sprt.model.unit());
    match (verdict, sprt.pairs_left(&tally.pentanomial)) {
        (Verdict::Accept, _) => format!("Accept: the games favour {elo1} {unit} over {elo0}."),
        (Verdict::Reject, _) => format!("Reject: the games favour {elo0} {unit} over {elo1}."),
        (Verdict::Undecided, Some(pairs)) => {
            format!("Undecided: expect about {} more games.", words::roughly(2.0 * pairs))
        }
        (Verdict::Undecided, None) => "Undecided: there are no pairs.".into(),
    }
}
