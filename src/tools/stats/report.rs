//! The figures of pairs that were played elsewhere.

use serde_json::{Map, Value, json};

use crate::input::words;
use crate::run::experiment::Doubt;
use crate::run::report::doubts;
use crate::run::report::figures::Figures;
use crate::stats::{Margins, Sprt, Strength, Tally, Verdict};

/// `stats` gives fishtest's own interval, so that the two can be compared, from so many pairs on.
const FEWEST_PAIRS: u64 = 18;

fn figures<'a>(tally: &'a Tally, sprt: &'a Sprt) -> Figures<'a> {
    let pairs = &tally.pentanomial;
    let strength = pairs.estimate().map(|estimate| Strength {
        elo: estimate.elo,
        nelo: estimate.nelo,
        margins: (pairs.pairs() >= FEWEST_PAIRS).then(|| Margins::from(estimate)),
    });
    Figures { tally, strength, sprt: Some((sprt, sprt.llr(pairs))) }
}

/// `faults` are the games that a fault ended.
fn doubts(tally: &Tally, faults: u64) -> Vec<Doubt> {
    let pairs = tally.pentanomial.pairs();
    let few =
        (pairs > 0 && tally.pentanomial.is_small_sample()).then_some(Doubt::FewPairs { pairs });
    (faults > 0).then_some(Doubt::Faults { games: faults }).into_iter().chain(few).collect()
}

pub fn json(tally: &Tally, faults: u64, sprt: &Sprt) -> Map<String, Value> {
    let mut fields = figures(tally, sprt).json(Some(sprt.verdict(&tally.pentanomial)));
    fields.insert("doubts".into(), json!(doubts::json(&doubts(tally, faults))));
    fields
}

pub fn text(tally: &Tally, faults: u64, sprt: &Sprt) -> String {
    let headline = sentence(sprt.verdict(&tally.pentanomial), sprt, tally);
    format!(
        "{}\n\n{}",
        doubts::after(&headline, &doubts(tally, faults)),
        figures(tally, sprt).block("")
    )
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
