//! What a check of a gate demands, and whether a result meets that.
//!
//! Results are read from the commands' JSON, so that a gate judges just what its user can see.

use serde::Deserialize;

use crate::stats::{Sprt, USUAL_PAIRS, Verdict};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub passed: bool,
    /// What was found beside what was wanted.
    pub detail: String,
}

#[derive(Deserialize)]
pub struct TestResult {
    verdict: Verdict,
    games: u64,
    elo: Option<f64>,
    elo_error: Option<f64>,
    llr: Option<f64>,
    bounds: (f64, f64),
    identical: bool,
    faults: Vec<Faults>,
}

#[derive(Deserialize)]
struct Faults {
    count: u64,
}

#[derive(Deserialize)]
pub struct SuiteResult {
    engines: Vec<SuiteScore>,
    #[serde(default)]
    faults: Vec<Faults>,
}

#[derive(Deserialize)]
struct SuiteScore {
    name: String,
    total: u64,
    solved: u64,
    points: u64,
    max_points: u64,
}

/// What each engine of a suite check must reach.
#[derive(Clone, Copy, Debug)]
pub struct Minimum {
    pub solved: Option<u64>,
    pub points: Option<u64>,
}

impl Finding {
    pub fn failed(detail: impl Into<String>) -> Self {
        Self { passed: false, detail: detail.into() }
    }
}

impl TestResult {
    pub fn judge(&self, undecided_passes: bool) -> Finding {
        let (passed, word) = match self.verdict {
            Verdict::Accept => (true, "accepted"),
            Verdict::Reject => (false, "rejected"),
            Verdict::Undecided => (undecided_passes && self.games > 0, "undecided"),
        };
        let mut detail = format!("{word} after {} games", self.games);
        if self.identical {
            detail += ": the engines play the same moves";
        } else if let (Some(elo), Some(error), Some(llr)) = (self.elo, self.elo_error, self.llr) {
            let (lower, upper) = self.bounds;
            detail +=
                &format!(": Elo {elo:+.1} ± {error:.1}, LLR {llr:.2} ({lower:.2}, {upper:.2})");
        }
        Finding { passed, detail: detail + &fault_remark(&self.faults) }
    }
}

fn fault_remark(faults: &[Faults]) -> String {
    match faults.iter().map(|faults| faults.count).sum::<u64>() {
        0 => String::new(),
        count => format!("; engine faults: {count}"),
    }
}

impl SuiteResult {
    pub fn judge(&self, minimum: Minimum) -> Finding {
        let (mut passed, mut parts) = (true, Vec::new());
        for engine in &self.engines {
            let figures = [
                ("solved", engine.solved, engine.total, minimum.solved),
                ("scored", engine.points, engine.max_points, minimum.points),
            ];
            for (verb, reached, most, least) in figures {
                let Some(least) = least else { continue };
                passed &= reached >= least;
                let margin = match least.saturating_sub(reached) {
                    0 => format!("{least} needed"),
                    short => format!("{short} short of {least}"),
                };
                parts.push(format!("{} {verb} {reached} of {most}, {margin}", engine.name));
            }
        }
        Finding { passed, detail: parts.join("; ") + &fault_remark(&self.faults) }
    }
}

/// The games that a test takes on average when the candidate is just good enough to pass, if that
/// is more than its cap allows.
pub fn games_beyond_cap(sprt: &Sprt, cap: u64) -> Option<f64> {
    let forecast = sprt.forecast(sprt.elo1, &USUAL_PAIRS)?;
    Some(forecast.games).filter(|&games| games > cap as f64)
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::stats::Model;

    #[test]
    fn every_engine_must_reach_every_minimum() {
        let engine = |name, solved, points| json!({ "name": name, "total": 9, "solved": solved, "points": points, "max_points": 90 });
        let result: SuiteResult =
            from_value(json!({ "engines": [engine("a", 7, 80), engine("b", 5, 70)] })).unwrap();
        let judge = |solved, points| result.judge(Minimum { solved, points });
        assert!(judge(Some(5), Some(70)).passed);
        assert!(!judge(Some(5), Some(71)).passed);
        let detail = "a solved 7 of 9, 7 needed; b solved 5 of 9, 2 short of 7";
        assert_eq!(judge(Some(7), None), Finding::failed(detail));
    }

    /// Wald's approximation gives 640,000 / width² games at either bound.
    #[test]
    fn a_cap_below_the_expected_length_is_too_small() {
        let sprt = Sprt::new(-10.0, 0.0, 0.05, 0.05, Model::Normalized).unwrap();
        assert!((6300.0..6600.0).contains(&games_beyond_cap(&sprt, 4000).unwrap()));
        assert_eq!(games_beyond_cap(&sprt, 7000), None);
    }
}
