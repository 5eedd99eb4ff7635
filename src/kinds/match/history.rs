//! Strength over time, of a match whose engines are commits of one repository.

use std::collections::BTreeSet;

use anyhow::Result;

use super::plan::MatchPlan;
use super::report::Standing;
use crate::build::{DatedCommit, Repo};
use crate::control::Control;
use crate::game::{EngineKind, EngineSpec};
use crate::render::{Block, Chart, Section, Table};
use crate::run::Run;
use crate::run::report::figures::{elo_or_bound, signed, tenths};

/// By engine; empty unless each is another commit of one repository.
pub fn commits(engines: &[EngineSpec], control: &Control) -> Result<Vec<DatedCommit>> {
    let revisions = engines.iter().filter_map(|engine| match &engine.kind {
        EngineKind::External(external) => external.repo.as_deref().zip(external.commit()),
        EngineKind::Builtin(_) => None,
    });
    let (folders, commits): (BTreeSet<_>, Vec<_>) = revisions.unzip();
    let are_distinct = BTreeSet::from_iter(&commits).len() == engines.len();
    let Some(folder) = folders.first().filter(|_| folders.len() == 1 && are_distinct) else {
        return Ok(Vec::new());
    };
    let repo = Repo::open(folder, control)?;
    commits.iter().map(|commit| repo.place_in_history(commit)).collect()
}

pub fn section(standings: &[Standing], run: &Run) -> Option<Section> {
    let commits = &run.settings.plan_as::<MatchPlan>()?.commits;
    let rows = standings.iter().map(|it| Some((commits.get(it.engine)?, it)));
    let mut rows: Vec<_> = rows.collect::<Option<_>>()?;
    rows.sort_by_key(|(commit, _)| *commit);
    // Ratings of different groups are on different scales.
    let point = |(_, Standing { name, rating, .. }): &(_, &Standing)| {
        (name.to_string(), rating.elo.filter(|_| rating.is_in_first_group()), rating.elo_error)
    };
    let chart = Chart::new("Elo against the mean of the field", "Oldest first", "Elo");
    let chart = chart.by_category(rows.iter().map(point));
    let table = Table::of(rows)
        .column("Engine", |(_, it)| it.name)
        .column("Commit", |(commit, _)| format!("{:.10}", commit.hash))
        .column("Date", |(commit, _)| &commit.date)
        .optional("Elo", |(_, it)| elo_or_bound(&it.rating, signed))
        .optional("±", |(_, it)| it.rating.elo_error.map(tenths))
        .column("Subject", |(commit, _)| &commit.subject);
    Some(Section::new("Strength over time", [Block::from(chart), table.into()]))
}
