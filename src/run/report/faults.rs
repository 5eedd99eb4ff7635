//! Engine faults: how many of each kind, and what was said before each.

use anyhow::Result;
use serde::Serialize;

use crate::game::FaultKind;
use crate::input::words;
use crate::render::{Block, Table};
use crate::run::Run;
use crate::run::export::{ChosenGames, transcripts};
use crate::store::Reader;

/// The page shows this much of the end of a transcript.
const LINES_SHOWN: usize = 40;
const LINE_CHARACTERS: usize = 400;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FaultCount<'a> {
    engine: &'a str,
    count: u64,
    /// What the engine did.
    kind: FaultKind,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct IllegalPvs<'a> {
    engine: &'a str,
    count: u64,
}

pub fn counts(run: &Run) -> Vec<FaultCount<'_>> {
    let name = |engine: usize| &run.settings.engines()[engine].name;
    let faults = run.totals().faults.iter();
    faults
        .map(|(&(engine, kind), &count)| FaultCount { engine: name(engine), count, kind })
        .collect()
}

pub fn illegal_pvs(run: &Run) -> Vec<IllegalPvs<'_>> {
    let counts = run.settings.engines().iter().zip(&run.totals().illegal_pvs);
    let all = counts.map(|(spec, &count)| IllegalPvs { engine: &spec.name, count });
    all.filter(|illegal| illegal.count > 0).collect()
}

pub fn summary(faults: &[FaultCount], run: &Run) -> Vec<Block> {
    if faults.is_empty() {
        return Vec::new();
    }
    let table = Table::of(faults)
        .column("Engine", |it| it.engine)
        .column("Fault", |it| it.kind.name())
        .column("Count", |it| words::count(it.count));
    let dir = run.dir.to_string_lossy();
    let rule = match run.settings.plan.design() {
        Some(_) => "A pair with a fault counts for no change.",
        None => "A fault counts against its engine.",
    };
    let mut note = format!(
        "{rule} `plylab report {} --format log` prints the transcripts.",
        crate::process::command_line::quote(&dir)
    );
    if let Some(advice) = run.overload() {
        note = format!("{note} {advice}");
    }
    vec![table.into(), Block::Note(note)]
}

pub fn first_transcripts(run: &Run, store: &Reader) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    for &job in &run.totals().first_faulty_jobs {
        store.played(job..job + 1, |job, played| {
            let faulty = transcripts(&ChosenGames::all(run, store), job, &played)
                .into_iter()
                .filter(|t| t.is_of_fault);
            blocks.extend(faulty.map(|t| Block::Log { title: t.title, text: tail(t.text) }));
            Ok(())
        })?;
    }
    Ok(blocks)
}

fn tail(text: &str) -> String {
    let lines = text.lines().skip(text.lines().count().saturating_sub(LINES_SHOWN));
    lines.flat_map(|line| line.chars().take(LINE_CHARACTERS).chain(['\n'])).collect()
}
