//! The course and the spread of the pairs between two engines.

use crate::render::{Block, Chart, Point, Section};
use crate::run::experiment::Score;
use crate::stats::Sprt;

pub const HEADINGS: [&str; 2] = ["Over time", "Pentanomial"];

/// `headings` are those of the course and of the spread.
pub fn sections(score: &Score, sprt: Option<&Sprt>, headings: [&str; 2]) -> Vec<Section> {
    if score.pairs() == 0 {
        return Vec::new();
    }
    let llr = sprt.map(|sprt| llr_chart(sprt, "accept").line("LLR", llr_points(score, sprt)));
    let outcomes = ["two losses", "loss and draw", "level", "win and draw", "two wins"];
    let counts = score.tally.pentanomial.0.map(|count| count as f64);
    let bars = outcomes.map(String::from).into_iter().zip(counts).collect();
    vec![
        Section::new(headings[0], llr.into_iter().chain([elo_chart(score, sprt)])),
        Section::new(headings[1], [Block::Bars { title: "Pairs".into(), bars }]),
    ]
}

/// With the bounds, and no line yet.
pub fn llr_chart(sprt: &Sprt, upper_name: &str) -> Chart {
    let (lower, upper) = sprt.bounds();
    let chart = Chart::new("Log-likelihood ratio", "games", "LLR");
    chart.level(upper_name, upper).level("reject", lower)
}

pub fn llr_points(score: &Score, sprt: &Sprt) -> impl Iterator<Item = Point> {
    score.llr_history(sprt).map(|(games, llr)| Point::at(games as f64, llr))
}

fn elo_chart(score: &Score, sprt: Option<&Sprt>) -> Chart {
    // The first few pairs swing by hundreds of Elo and would flatten the rest.
    let settled = score.history().filter(|pairs| pairs.pairs() >= score.pairs() / 20);
    let points = settled.filter_map(|pairs| {
        let strength = match pairs.pairs() == score.pairs() {
            true => score.strength(sprt)?,
            false => pairs.strength(pairs.margins(score.design_effect()), None)?,
        };
        let games = 2.0 * pairs.pairs() as f64;
        Some(Point { x: games, y: strength.elo, error: Some(strength.margins?.elo) })
    });
    Chart::new("Elo, with its 95% interval", "games", "Elo").line("Elo", points).level("equal", 0.0)
}
