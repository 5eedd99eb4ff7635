//! The chart and the tables of a bisection: each commit's probability, and who played whom.

use super::findings::Condition;
use super::{BisectFindings, elo_of_newer, percent};
use crate::input::words;
use crate::kinds::bisect::experiment::CommitState;
use crate::render::{Block, Chart, Point, Section, Table};

const LIKELIEST_SHOWN: usize = 3;
/// Among more commits than this, the table leaves out the unlikely ones that were never tried.
const ALL_SHOWN: usize = 100;
const UNLIKELY: f64 = 0.005;

impl BisectFindings<'_> {
    pub(super) fn sections(&self) -> [Section; 3] {
        let Self { bisect, commits, .. } = self;
        let shown = (0..commits.len()).filter(|&at| {
            commits.len() <= ALL_SHOWN
                || commits[at].probability >= UNLIKELY
                || commits[at].state != Condition::NotBuilt
        });
        let dots =
            (1..commits.len()).map(|at| Point::at(at as f64, 100.0 * commits[at].probability));
        let chart = Chart::new("Each commit's probability", "commits after the good end", "%")
            .dots("probability", dots)
            .level("named", 95.0);
        let numbered = |commit: usize| format!("#{commit} {}", bisect.name(commit));
        let pairings = Table::of(&bisect.pairings)
            .column("Older", |(commits, _)| numbered(commits[0]))
            .column("Newer", |(commits, _)| numbered(commits[1]))
            .column("Games", |(_, pairs)| words::count(2 * pairs.pairs()))
            .column("Elo of the newer", |(_, pairs)| elo_of_newer(pairs));
        let failures = bisect.plan.commits.iter().enumerate().filter_map(|(index, commit)| {
            let CommitState::Unusable { reason } = &commit.state else { return None };
            let title = format!("{} {}", bisect.name(index), commit.subject);
            Some(Block::Log { title, text: reason.clone() })
        });
        [
            Section::new(
                "Where the strength was lost",
                [Block::Chart(chart), self.table(shown).into()],
            ),
            Section::new("The pairings", [pairings]),
            Section::new("Commits that do not build or start", failures),
        ]
    }

    /// The culprits so far, and the likeliest commits up to a few in all.
    pub(super) fn likeliest(&self) -> Table {
        let probability = |commit: usize| self.commits[commit].probability;
        let mut commits: Vec<_> = (1..self.commits.len()).collect();
        commits.sort_by(|&one, &other| probability(other).total_cmp(&probability(one)));
        let others = commits[1..].iter().take_while(|&&commit| probability(commit) >= UNLIKELY);
        let shown = LIKELIEST_SHOWN.max(self.bisect.culprits().len());
        self.table(commits[..1].iter().chain(others).copied().take(shown))
    }

    fn table(&self, shown: impl Iterator<Item = usize>) -> Table {
        let Self { bisect, commits, .. } = self;
        let over_parent = |at: usize| match bisect.records[at].is_left_out {
            true => Some("left out".into()),
            false => bisect.pairings.get(&[at.checked_sub(1)?, at]).map(elo_of_newer),
        };
        Table::of(shown)
            .column("#", |at| at)
            .column("Commit", |at| bisect.name(at))
            .column("Probability", |at| percent(commits[at].probability))
            .column("Games", |at| words::count(commits[at].games))
            .optional("Elo over parent", over_parent)
            .column("Subject", |at| commits[at].subject)
            .table
    }
}
