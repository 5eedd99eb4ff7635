//! The chart and the tables of a bisection: each commit's probability, and who played whom.

use super::{elo_of_newer, percent};
use crate::input::words;
use crate::kinds::bisect::experiment::{Bisect, CommitState};
use crate::render::{Block, Chart, Point, Section, Series, Style, Table};

const LIKELIEST_SHOWN: usize = 3;
/// Among more commits than this, the table leaves out the unlikely ones that were never tried.
const ALL_SHOWN: usize = 100;
const UNLIKELY: f64 = 0.005;

pub fn all(bisect: &Bisect, probabilities: &[f64]) -> Vec<Section> {
    let is_shown = |&commit: &usize| {
        bisect.records.len() <= ALL_SHOWN
            || probabilities[commit] >= UNLIKELY
            || bisect.plan.commits[commit].state != CommitState::NotTried
    };
    let commits = table(bisect, probabilities, (0..bisect.records.len()).filter(is_shown));
    let mut sections = vec![
        Section::new(
            "Where the strength was lost",
            vec![Block::Chart(chart(probabilities)), Block::Table(commits)],
        ),
        Section::new("The pairings", vec![Block::Table(pairings(bisect))]),
    ];
    let failures = bisect.plan.commits.iter().enumerate().filter_map(|(index, commit)| {
        let CommitState::Unusable { reason } = &commit.state else { return None };
        Some(Block::Log {
            title: format!("{} {}", bisect.name(index), commit.subject),
            text: reason.clone(),
        })
    });
    let failures: Vec<_> = failures.collect();
    sections.extend(
        (!failures.is_empty())
            .then(|| Section::new("Commits that do not build or start", failures)),
    );
    sections
}

/// The culprits so far, and the likeliest commits up to a few in all.
pub fn likeliest(bisect: &Bisect, probabilities: &[f64]) -> Table {
    let mut commits: Vec<_> = (1..bisect.records.len()).collect();
    commits.sort_by(|&one, &other| probabilities[other].total_cmp(&probabilities[one]));
    let others = commits[1..].iter().take_while(|&&commit| probabilities[commit] >= UNLIKELY);
    let shown = LIKELIEST_SHOWN.max(bisect.culprits().len());
    table(bisect, probabilities, commits[..1].iter().chain(others).copied().take(shown))
}

fn table(bisect: &Bisect, probabilities: &[f64], commits: impl Iterator<Item = usize>) -> Table {
    let mut table =
        Table::new(["#", "Commit", "Probability", "Games", "Elo over parent", "Subject"]);
    for commit in commits {
        let direct =
            commit.checked_sub(1).and_then(|parent| bisect.pairings.get(&[parent, commit]));
        let record = &bisect.records[commit];
        table.push([
            commit.to_string(),
            bisect.name(commit).into(),
            percent(probabilities[commit]),
            words::count(2 * record.pairs),
            if record.is_left_out {
                "left out".into()
            } else {
                direct.map_or("-".into(), elo_of_newer)
            },
            bisect.plan.commits[commit].subject.clone(),
        ]);
    }
    table
}

fn chart(probabilities: &[f64]) -> Chart {
    let point = |(commit, probability): (usize, &f64)| Point {
        x: commit as f64,
        y: 100.0 * probability,
        error: None,
    };
    let points = probabilities.iter().enumerate().skip(1).map(point).collect();
    Chart {
        title: "Each commit's probability".into(),
        x_label: "commits after the good end".into(),
        y_label: "%".into(),
        series: vec![Series { name: "probability".into(), style: Style::Dots, points }],
        levels: vec![("named".into(), 95.0)],
        ..Chart::default()
    }
}

fn pairings(bisect: &Bisect) -> Table {
    let mut table = Table::new(["Older", "Newer", "Games", "Elo of the newer"]);
    for (commits, pairs) in &bisect.pairings {
        let [older, newer] = commits.map(|commit| format!("#{commit} {}", bisect.name(commit)));
        table.push([older, newer, words::count(2 * pairs.pairs()), elo_of_newer(pairs)]);
    }
    table
}
