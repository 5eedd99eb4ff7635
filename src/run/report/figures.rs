//! The figures of a set of pairs, as JSON and as the block for a commit.

use serde::Serialize;

use crate::input::words::Figure;
use crate::run::Run;
use crate::run::experiment::Score;
use crate::stats::{Model, Pentanomial, Rating, Sprt, Strength, Tally, Verdict};

/// Counts and Elo are from the side of the candidate, or of the first engine.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Figures {
    /// It is `null` where there is no SPRT.
    pub verdict: Option<Verdict>,
    /// The games that count.
    pub games: u64,
    pub wins: Option<u64>,
    pub draws: Option<u64>,
    pub losses: Option<u64>,
    /// Five counts of pairs, from two losses to two wins.
    pub pentanomial: Pentanomial,
    /// The lead, in Elo and in normalized Elo. They allow for the stop of an SPRT, and are `null`
    /// if one side won every game.
    pub elo: Option<f64>,
    pub nelo: Option<f64>,
    /// Half of each 95% interval, or `null` when the pairs or the openings are too few for a sound one.
    pub elo_error: Option<f64>,
    pub nelo_error: Option<f64>,
    /// The likelihood of superiority, from 0 to 1. It is `null` whenever the intervals are.
    pub los: Option<f64>,
    /// The LLR that decides, and the two values of it that reject and accept. Both are `null` where
    /// there is no SPRT.
    pub llr: Option<f64>,
    pub bounds: Option<(f64, f64)>,
    #[serde(skip)]
    pub sprt: Option<Sprt>,
}

impl Figures {
    pub fn of(score: &Score, sprt: Option<&Sprt>, verdict: Option<Verdict>) -> Self {
        let with_llr = sprt.map(|sprt| (*sprt, score.llr(sprt)));
        Self::new(&score.tally, score.strength(sprt), with_llr, verdict)
    }

    pub fn new(
        tally: &Tally,
        strength: Option<Strength>,
        with_llr: Option<(Sprt, f64)>,
        verdict: Option<Verdict>,
    ) -> Self {
        let (sprt, llr) = with_llr.unzip();
        let margins = strength.and_then(|strength| strength.margins);
        // Counts of pairs alone do not tell two draws from a win and a loss.
        let knows_games = tally.wins + tally.draws + tally.losses == tally.games();
        Self {
            verdict,
            games: tally.games(),
            wins: knows_games.then_some(tally.wins),
            draws: knows_games.then_some(tally.draws),
            losses: knows_games.then_some(tally.losses),
            pentanomial: tally.pentanomial,
            elo: strength.map(|strength| strength.elo),
            nelo: strength.map(|strength| strength.nelo),
            elo_error: margins.map(|margins| margins.elo),
            nelo_error: margins.map(|margins| margins.nelo),
            los: margins.map(|margins| margins.los),
            llr,
            bounds: sprt.map(|sprt| sprt.bounds()),
            sprt,
        }
    }

    /// Five lines, or three without an SPRT, with no newline after the last.
    pub fn block(&self, conditions: &str) -> String {
        let conditions =
            if conditions.is_empty() { String::new() } else { format!(", {conditions}") };
        let mut lines = vec![format!("Elo   | {}", self.lead())];
        let mut games = format!("Games | {}", self.games);
        if let [Some(wins), Some(draws), Some(losses)] = [self.wins, self.draws, self.losses] {
            games += &format!(" (W {wins}, D {draws}, L {losses})");
        }
        if let Some((sprt, value)) = self.sprt.zip(self.llr) {
            lines.push(format!("SPRT  | {}{conditions}", hypotheses(&sprt, &self.pentanomial)));
            lines.push(format!("LLR   | {}", llr(value, sprt.bounds())));
        } else {
            games += &conditions;
        }
        lines.extend([games, format!("Penta | {:?}", self.pentanomial.0)]);
        lines.join("\n")
    }

    /// `+12.3 ± 4.5`, or `-`.
    pub fn elo(&self) -> String {
        elo(self.elo, self.elo_error)
    }

    fn lead(&self) -> String {
        match [self.elo, self.elo_error, self.nelo, self.nelo_error, self.los] {
            [Some(elo), Some(elo_error), Some(nelo), Some(nelo_error), Some(los)] => format!(
                "{:+.2} ± {elo_error:.2} (95%), nElo {:+.2} ± {nelo_error:.2}, LOS {:.1}%",
                Figure(elo),
                Figure(nelo),
                100.0 * los
            ),
            _ if self.pentanomial.is_one_sided() => "unknown, as one side won every game".into(),
            _ => "unknown, with too little evidence for an interval".into(),
        }
    }
}

impl Run {
    /// Those of its main score, if it has one, with the run's verdict.
    pub fn figures(&self) -> Option<Figures> {
        let (score, sprt) = self.fold.experiment.main_score()?;
        Some(Figures::of(score, sprt, self.verdict()))
    }
}

/// A figure without an interval would say more than the games do.
pub fn elo(elo: Option<f64>, error: Option<f64>) -> String {
    elo.zip(error).map_or("-".into(), |(elo, error)| format!("{} ± {error:.1}", signed(elo)))
}

/// `+12.3`.
pub fn signed(elo: f64) -> String {
    format!("{:+.1}", Figure(elo))
}

/// `4.5`.
pub fn tenths(figure: f64) -> String {
    format!("{figure:.1}")
}

/// `-1.25`.
pub fn hundredths(figure: f64) -> String {
    format!("{:.2}", Figure(figure))
}

pub fn elo_or_bound(rating: &Rating, show: fn(f64) -> String) -> Option<String> {
    let shown = |mark: &str, elo: Option<f64>| elo.map(|elo| format!("{mark}{}", show(elo)));
    shown("", rating.elo).or(shown("> ", rating.elo_at_least)).or(shown("< ", rating.elo_at_most))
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

fn hypotheses(sprt: &Sprt, pairs: &Pentanomial) -> String {
    let own = format!("[{}, {}] {}", sprt.elo0, sprt.elo1, sprt.model.unit());
    let other = match sprt.model {
        Model::Normalized => Model::Logistic,
        Model::Logistic => Model::Normalized,
    };
    match sprt.other_scale(pairs).filter(|_| !pairs.is_one_sided()) {
        Some((low, high)) => format!("{own} = [{low:.2}, {high:.2}] {}", other.unit()),
        None => own,
    }
}
