//! The course and the spread of the pairs between two engines.

use crate::render::{Block, Chart, Point, Section, Series};
use crate::run::experiment::Score;
use crate::stats::Sprt;

pub fn sections(score: &Score, sprt: Option<&Sprt>) -> Vec<Section> {
    if score.pairs() == 0 {
        return Vec::new();
    }
    let charts =
        sprt.map(|sprt| llr_chart(score, sprt)).into_iter().chain([elo_chart(score, sprt)]);
    let outcomes = ["two losses", "loss and draw", "level", "win and draw", "two wins"];
    let counts = score.tally.pentanomial.0.map(|count| count as f64);
    let bars = outcomes.map(String::from).into_iter().zip(counts).collect();
    vec![
        Section::new("Over time", charts.map(Block::Chart).collect()),
        Section::new("Pentanomial", vec![Block::Bars { title: "Pairs".into(), bars }]),
    ]
}

fn llr_chart(score: &Score, sprt: &Sprt) -> Chart {
    let points = score.llr_history(sprt).map(|(games, llr)| point(games, llr, None));
    let (lower, upper) = sprt.bounds();
    Chart {
        levels: vec![("accept".into(), upper), ("reject".into(), lower)],
        ..over_games("Log-likelihood ratio", "LLR", points.collect())
    }
}

fn elo_chart(score: &Score, sprt: Option<&Sprt>) -> Chart {
    // The first few pairs swing by hundreds of Elo and would flatten the rest.
    let settled = score.history().filter(|pairs| pairs.pairs() >= score.pairs() / 20);
    let points = settled.filter_map(|pairs| {
        let strength = match pairs.pairs() == score.pairs() {
            true => score.strength(sprt)?,
            false => pairs.strength(pairs.margins(score.design_effect()), None)?,
        };
        Some(point(2 * pairs.pairs(), strength.elo, Some(strength.margins?.elo)))
    });
    Chart {
        levels: vec![("equal".into(), 0.0)],
        ..over_games("Elo, with its 95% interval", "Elo", points.collect())
    }
}

fn point(games: u64, y: f64, error: Option<f64>) -> Point {
    Point { x: games as f64, y, error }
}

fn over_games(title: &str, y_label: &str, points: Vec<Point>) -> Chart {
    Chart {
        title: title.into(),
        x_label: "games".into(),
        y_label: y_label.into(),
        series: vec![Series { name: y_label.into(), points, ..Series::default() }],
        ..Chart::default()
    }
}
