//! The figures of a set of pairs, as JSON and as the block for a commit.

use serde_json::{Map, Value, json};

use super::words;
use crate::stats::{Estimate, Model, Sprt, Tally, Verdict};

/// The fields from `verdict` to `bounds`; what cannot be known is `null`.
pub fn json(tally: &Tally, sprt: Option<&Sprt>, verdict: Option<Verdict>) -> Map<String, Value> {
    let estimate = tally.pentanomial.estimate();
    let games = |count: u64| json!(knows_games(tally).then_some(count));
    let fields = [
        ("verdict", json!(verdict)),
        ("games", json!(tally.games())),
        ("wins", games(tally.wins)),
        ("draws", games(tally.draws)),
        ("losses", games(tally.losses)),
        ("pentanomial", json!(tally.pentanomial)),
        ("elo", json!(estimate.map(|estimate| estimate.elo))),
        ("elo_error", json!(estimate.map(|estimate| estimate.elo_error))),
        ("nelo", json!(estimate.map(|estimate| estimate.nelo))),
        ("nelo_error", json!(estimate.map(|estimate| estimate.nelo_error))),
        ("los", json!(estimate.map(|estimate| estimate.los))),
        ("llr", json!(sprt.map(|sprt| sprt.llr(&tally.pentanomial)))),
        ("bounds", json!(sprt.map(Sprt::bounds))),
    ];
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// Five lines, or three without an SPRT, with no newline after the last.
pub fn block(tally: &Tally, sprt: Option<&Sprt>, conditions: &str) -> String {
    let pairs = &tally.pentanomial;
    let conditions = if conditions.is_empty() { String::new() } else { format!(", {conditions}") };
    let mut lines =
        vec![format!("Elo   | {}", pairs.estimate().map_or("unknown".into(), strength))];
    let mut games = format!("Games | {}", tally.games());
    if knows_games(tally) {
        games += &format!(" (W {}, D {}, L {})", tally.wins, tally.draws, tally.losses);
    }
    if let Some(sprt) = sprt {
        let (lower, upper) = sprt.bounds();
        lines.push(format!("SPRT  | {}{conditions}", hypotheses(sprt, tally)));
        lines.push(format!("LLR   | {:.2} ({lower:.2}, {upper:.2})", sprt.llr(pairs)));
    } else {
        games += &conditions;
    }
    lines.extend([games, format!("Penta | {:?}", pairs.0)]);
    lines.join("\n")
}

/// An accepted test rules out `elo0` and below; a rejected one rules out `elo1` and above.
pub fn claim(sprt: &Sprt, verdict: Verdict) -> String {
    let unit = unit(sprt.model);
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

/// The short name of a scale.
pub fn unit(model: Model) -> &'static str {
    match model {
        Model::Normalized => "nElo",
        Model::Logistic => "Elo",
    }
}

/// An expected count to three figures, as in `25,600`.
pub fn roughly(count: f64) -> String {
    let count = count.max(1.0).round() as u64;
    let unit = 10u64.pow(count.ilog10().saturating_sub(2));
    words::count(count.saturating_add(unit / 2) / unit * unit)
}

/// Counts of pairs alone do not tell two draws from a win and a loss.
fn knows_games(tally: &Tally) -> bool {
    tally.wins + tally.draws + tally.losses == tally.games()
}

fn strength(Estimate { elo, elo_error, nelo, nelo_error, los }: Estimate) -> String {
    format!(
        "{elo:+.2} ± {elo_error:.2} (95%), nElo {nelo:+.2} ± {nelo_error:.2}, LOS {:.1}%",
        100.0 * los
    )
}

fn hypotheses(sprt: &Sprt, tally: &Tally) -> String {
    let own = format!("[{}, {}] {}", sprt.elo0, sprt.elo1, unit(sprt.model));
    let other = match sprt.model {
        Model::Normalized => Model::Logistic,
        Model::Logistic => Model::Normalized,
    };
    match sprt.other_scale(&tally.pentanomial) {
        Some((low, high)) => format!("{own} = [{low:.2}, {high:.2}] {}", unit(other)),
        None => own,
    }
}
