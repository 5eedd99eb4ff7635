//! The details of a suite's report: themes, curves, diagrams and the table of positions.

use std::collections::HashMap;

use super::{has_points, nodes_to_solve};
use crate::chess::suite::Problem;
use crate::chess::{fen, san, uci};
use crate::input::words;
use crate::kinds::suite::experiment::{Attempt, SuiteRun, Totals};
use crate::render::{Block, Board, Chart, Point, Section, Series, Table, Tone};

/// A page stays small enough to open; CSV and JSON hold everything.
const MAX_ROWS: usize = 2000;
const MAX_BOARDS: usize = 500;
const MAX_CURVE_POINTS: usize = 400;
/// More themes than this are ids that only look like themes.
const MAX_THEMES: usize = 100;

pub fn all(suite: &SuiteRun, names: &[&str]) -> Vec<Section> {
    let sections = [
        ("Solved against nodes", curves(suite, names)),
        ("Where the engines differ", boards(suite, names)),
        ("Every position", positions(suite, names)),
        ("Skipped lines", skipped(suite)),
    ];
    let filled = sections.into_iter().filter(|(_, blocks)| !blocks.is_empty());
    filled.map(|(heading, blocks)| Section::new(heading, blocks)).collect()
}

/// Each theme's totals by engine, in the order of first appearance.
pub fn theme_totals(suite: &SuiteRun) -> Vec<(&str, Vec<Totals>)> {
    let mut themes: Vec<(&str, Vec<Totals>)> = Vec::new();
    let mut places = HashMap::new();
    for (problem, attempts) in suite.rows() {
        // STS spells one of its themes with the words in two orders.
        let mut words: Vec<_> = problem.theme.split([' ', '/']).collect();
        words.sort_unstable();
        let place = *places.entry(words).or_insert_with(|| {
            themes.push((&problem.theme, vec![Totals::default(); attempts.len()]));
            themes.len() - 1
        });
        themes[place].1.iter_mut().zip(attempts).for_each(|(sum, one)| sum.add(problem, one));
        if themes.len() > MAX_THEMES {
            return Vec::new();
        }
    }
    themes
}

pub fn themes(suite: &SuiteRun, names: &[&str]) -> Option<Table> {
    let with_points = has_points(suite);
    let mut table = Table::new(["Theme", "Positions"].iter().chain(names).copied());
    if with_points {
        table.header.extend(names.iter().map(|name| format!("{name}, points")));
    }
    for (theme, totals) in theme_totals(suite) {
        let solved = totals.iter().map(|totals| totals.solved);
        let points = totals.iter().map(|totals| totals.points).filter(|_| with_points);
        let counts = [totals[0].total].into_iter().chain(solved).chain(points).map(words::count);
        table.push([theme.to_owned()].into_iter().chain(counts));
    }
    (table.rows.len() > 1).then_some(table)
}

fn curves(suite: &SuiteRun, names: &[&str]) -> Vec<Block> {
    let curve = |(engine, name): (usize, &&str)| Series {
        name: name.to_string(),
        points: cumulative(&nodes_to_solve(suite, engine)),
        ..Series::default()
    };
    let chart = Chart {
        title: "Positions whose right answer stayed from so many nodes on".into(),
        x_label: "nodes".into(),
        y_label: "solved".into(),
        log_x: true,
        series: names.iter().enumerate().map(curve).collect(),
        ..Chart::default()
    };
    let has_data = chart.series.iter().any(|series| !series.points.is_empty());
    Vec::from_iter(has_data.then_some(Block::Chart(chart)))
}

/// Thinned from the end, so that the curve ends at the total.
fn cumulative(nodes: &[u64]) -> Vec<Point> {
    let stride = nodes.len().div_ceil(MAX_CURVE_POINTS).max(1);
    let kept = nodes.iter().enumerate().rev().step_by(stride).rev();
    kept.map(|(before, &nodes)| Point {
        x: nodes.max(1) as f64,
        y: before as f64 + 1.0,
        error: None,
    })
    .collect()
}

fn boards(suite: &SuiteRun, names: &[&str]) -> Vec<Block> {
    let differs = |a: &[Attempt]| a.iter().any(|one| one.is_solved() != a[0].is_solved());
    let rows = suite.rows().filter(|(_, attempts)| differs(attempts));
    let count = rows.clone().count();
    if count == 0 {
        return Vec::new();
    }
    let boards = rows.take(MAX_BOARDS).map(|(problem, attempts)| board(problem, attempts, names));
    let key = "A green arrow solves the position; a red one does not.";
    let blocks = [Block::Paragraph(key.into()), Block::Boards(boards.collect())];
    blocks.into_iter().chain(cut_note(count, MAX_BOARDS)).collect()
}

fn board(problem: &Problem, attempts: &[Attempt], names: &[&str]) -> Board {
    let mut caption = format!("{}: {}.", problem.id, problem.demands());
    let mut arrows: Vec<(String, Tone)> = Vec::new();
    for (name, attempt) in names.iter().zip(attempts) {
        let outcome = if attempt.is_solved() { "solves it with" } else { "fails with" };
        caption += &format!(" {name} {outcome} {}.", answer(problem, attempt));
        let tone = if attempt.is_solved() { Tone::Good } else { Tone::Bad };
        arrows.extend(
            attempt.played.map(|played| (uci(&problem.position, played).to_string(), tone)),
        );
    }
    // Where a right move lacks only its mate score, green is drawn last and so on top.
    arrows.sort_by_key(|(played, tone)| (*tone == Tone::Good, played.clone()));
    arrows.dedup();
    Board { fen: fen(&problem.position), caption, arrows }
}

fn answer(problem: &Problem, attempt: &Attempt) -> String {
    attempt.played.map_or("a fault".into(), |played| san(&problem.position, played))
}

fn positions(suite: &SuiteRun, names: &[&str]) -> Vec<Block> {
    let columns = names.iter().flat_map(|name| [name, "Nodes", "Depth", "ms"]);
    let mut table = Table::new(["Position", "Asked"].into_iter().chain(columns));
    for (problem, attempts) in suite.rows().take(MAX_ROWS) {
        let cells = attempts.iter().flat_map(|attempt| {
            let played = answer(problem, attempt);
            let Some(found) = attempt.found else {
                return [format!("✗ {played}"), "-".into(), "-".into(), "-".into()];
            };
            let millis = format!("{:.1}", found.micros as f64 / 1e3);
            [format!("✓ {played}"), words::count(found.nodes), found.depth.to_string(), millis]
        });
        table.push([problem.id.clone(), problem.demands()].into_iter().chain(cells));
    }
    let key = "Nodes, depth and time are those from which the right answer stayed.";
    let blocks = [Block::Paragraph(key.into()), Block::Table(table)];
    blocks.into_iter().chain(cut_note(suite.totals[0].total as usize, MAX_ROWS)).collect()
}

fn skipped(suite: &SuiteRun) -> Vec<Block> {
    let skipped = &suite.plan.skipped;
    let mut table = Table::new(["File", "Line", "Reason"]);
    for line in skipped.iter().take(MAX_ROWS) {
        table.push([&line.file, &line.line.to_string(), &line.reason]);
    }
    let table = (!skipped.is_empty()).then_some(Block::Table(table));
    table.into_iter().chain(cut_note(skipped.len(), MAX_ROWS)).collect()
}

fn cut_note(count: usize, shown: usize) -> Option<Block> {
    let [all, first] = [count, shown].map(|number| words::count(number as u64));
    let note = format!("These are the first {first} of {all}; --format json has them all.");
    (count > shown).then_some(Block::Note(note))
}
