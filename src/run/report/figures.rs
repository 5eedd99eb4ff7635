//! The figures of a set of pairs, as JSON and as the block for a commit.

use serde_json::{Map, Value, json};

use crate::input::words::Figure;
use crate::run::experiment::Score;
use crate::stats::{Margins, Model, Sprt, Strength, Tally, Verdict};

pub struct Figures<'a> {
    pub tally: &'a Tally,
    pub strength: Option<Strength>,
    /// With its LLR.
    pub sprt: Option<(&'a Sprt, f64)>,
}

impl<'a> Figures<'a> {
    pub fn new(score: &'a Score, sprt: Option<&'a Sprt>) -> Self {
        let strength = score.strength(sprt);
        Self { tally: &score.tally, strength, sprt: sprt.map(|sprt| (sprt, score.llr(sprt))) }
    }

    /// The fields from `verdict` to `bounds`; what cannot be known is `null`.
    pub fn json(&self, verdict: Option<Verdict>) -> Map<String, Value> {
        let Self { tally, strength, sprt } = *self;
        let margins = strength.and_then(|strength| strength.margins);
        let games = |count: u64| json!(knows_games(tally).then_some(count));
        let fields = [
            ("verdict", json!(verdict)),
            ("games", json!(tally.games())),
            ("wins", games(tally.wins)),
            ("draws", games(tally.draws)),
            ("losses", games(tally.losses)),
            ("pentanomial", json!(tally.pentanomial)),
            ("elo", json!(strength.map(|strength| strength.elo))),
            ("elo_error", json!(margins.map(|margins| margins.elo))),
            ("nelo", json!(strength.map(|strength| strength.nelo))),
            ("nelo_error", json!(margins.map(|margins| margins.nelo))),
            ("los", json!(margins.map(|margins| margins.los))),
            ("llr", json!(sprt.map(|(_, llr)| llr))),
            ("bounds", json!(sprt.map(|(sprt, _)| sprt.bounds()))),
        ];
        fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// Five lines, or three without an SPRT, with no newline after the last.
    pub fn block(&self, conditions: &str) -> String {
        let Self { tally, sprt, .. } = *self;
        let pairs = &tally.pentanomial;
        let conditions =
            if conditions.is_empty() { String::new() } else { format!(", {conditions}") };
        let mut lines = vec![format!("Elo   | {}", self.lead())];
        let mut games = format!("Games | {}", tally.games());
        if knows_games(tally) {
            games += &format!(" (W {}, D {}, L {})", tally.wins, tally.draws, tally.losses);
        }
        if let Some((sprt, value)) = sprt {
            lines.push(format!("SPRT  | {}{conditions}", hypotheses(sprt, tally)));
            lines.push(format!("LLR   | {}", llr(value, sprt.bounds())));
        } else {
            games += &conditions;
        }
        lines.extend([games, format!("Penta | {:?}", pairs.0)]);
        lines.join("\n")
    }

    /// `+12.3 ± 4.5`, or `-`.
    pub fn elo(&self) -> String {
        elo(self.strength.map(|it| it.elo), self.strength.and_then(|it| Some(it.margins?.elo)))
    }

    fn lead(&self) -> String {
        match self.strength {
            Some(Strength { elo, nelo, margins: Some(margins) }) => {
                let Margins { elo: elo_error, nelo: nelo_error, los, .. } = margins;
                format!(
                    "{:+.2} ± {elo_error:.2} (95%), nElo {:+.2} ± {nelo_error:.2}, LOS {:.1}%",
                    Figure(elo),
                    Figure(nelo),
                    100.0 * los
                )
            }
            _ if self.tally.pentanomial.is_one_sided() => {
                "unknown, as one side won every game".into()
            }
            _ => "unknown, with too little evidence for an interval".into(),
        }
    }
}

/// A figure without an interval would say more than the games do.
pub fn elo(elo: Option<f64>, error: Option<f64>) -> String {
    elo.zip(error).map_or("-".into(), |(elo, error)| format!("{:+.1} ± {error:.1}", Figure(elo)))
}

/// `1.25 (-2.94, 2.94)`.
pub fn llr(llr: f64, (lower, upper): (f64, f64)) -> String {
    format!("{:.2} ({lower:.2}, {upper:.2})", Figure(llr))
}

/// An accepted test rules out `elo0` and below; a rejected one rules out `elo1` and above.
pub fn claim(sprt: &Sprt, verdict: Verdict) -> String {
    let unit = sprt.model.unit();
    let accepted = verdict == Verdict::Accept;
    let ruled_out = if accepted { sprt.elo0 } else { sprt.elo1 };
    let size = ruled_out.abs();
    match (accepted, ruled_out) {
        (true, 0.0) => "is stronger than".into(),
        (true, 0.0..) => format!("is more than {size} {unit} stronger than"),
        (true, _) => format!("loses less than {size} {unit}, if anything, against"),
        (false, 0.0) => "is weaker than".into(),
        (false, 0.0..) => format!("gains less than {size} {unit}, if anything, over"),
        (false, _) => format!("is more than {size} {unit} weaker than"),
    }
}

/// Counts of pairs alone do not tell two draws from a win and a loss.
fn knows_games(tally: &Tally) -> bool {
    tally.wins + tally.draws + tally.losses == tally.games()
}

fn hypotheses(sprt: &Sprt, tally: &Tally) -> String {
    let own = format!("[{}, {}] {}", sprt.elo0, sprt.elo1, sprt.model.unit());
    let other = match sprt.model {
        Model::Normalized => Model::Logistic,
        Model::Logistic => Model::Normalized,
    };
    match sprt.other_scale(&tally.pentanomial).filter(|_| !tally.pentanomial.is_one_sided()) {
        Some((low, high)) => format!("{own} = [{low:.2}, {high:.2}] {}", other.unit()),
        None => own,
    }
}
