//! Engine faults: how many of each kind, and what was said before each.

use anyhow::Result;
use serde_json::{Value, json};

use crate::game::EngineSpec;
use crate::input::words;
use crate::render::{Block, Section, Table};
use crate::run::Run;
use crate::run::export::transcripts;
use crate::store::Reader;

/// The page shows this much of the end of a transcript.
const LINES_SHOWN: usize = 40;
const LINE_CHARACTERS: usize = 400;

pub fn json(run: &Run) -> Value {
    let entry = |(engine, kind, count)| json!({ "engine": engine, "kind": kind, "count": count });
    counts(run).map(entry).collect()
}

pub fn illegal_pvs_json(run: &Run) -> Value {
    let counts = run.settings.engines().iter().zip(&run.totals().illegal_pvs);
    let entry = |(spec, count): (&EngineSpec, _)| json!({ "engine": spec.name, "count": count });
    counts.filter(|(_, count)| **count > 0).map(entry).collect()
}

pub fn summary(run: &Run) -> Vec<Block> {
    let totals = run.totals();
    if totals.faults.is_empty() {
        return Vec::new();
    }
    let mut table = Table::new(["Engine", "Fault", "Count"]);
    counts(run).for_each(|(engine, kind, count)| table.push([engine, kind, &words::count(count)]));
    let dir = run.dir.to_string_lossy();
    let rule = match run.settings.plan.design() {
        Some(_) => "A pair with a fault counts for no change.",
        None => "A fault counts against its engine.",
    };
    let mut note = format!(
        "{rule} `plylab report {} --format log` prints the transcripts.",
        shell_words::quote(&dir)
    );
    if let Some(advice) = run.overload() {
        note = format!("{note} {advice}");
    }
    vec![Block::Table(table), Block::Note(note)]
}

pub fn section(run: &Run, store: &Reader) -> Result<Option<Section>> {
    let mut blocks = Vec::new();
    for &job in &run.totals().first_faulty_jobs {
        store.played(job..job + 1, |job, played| {
            let faulty = transcripts(run, job, &played).into_iter().filter(|t| t.is_of_fault);
            blocks.extend(faulty.map(|t| Block::Log { title: t.title, text: tail(t.text) }));
            Ok(())
        })?;
    }
    Ok((!blocks.is_empty()).then(|| Section::new("The first faults", blocks)))
}

fn counts(run: &Run) -> impl Iterator<Item = (&str, &'static str, u64)> {
    let name = |engine: usize| run.settings.engines()[engine].name.as_str();
    run.totals().faults.iter().map(move |(&(engine, kind), &n)| (name(engine), kind.name(), n))
}

fn tail(text: &str) -> String {
    let lines = text.lines().skip(text.lines().count().saturating_sub(LINES_SHOWN));
    lines.flat_map(|line| line.chars().take(LINE_CHARACTERS).chain(['\n'])).collect()
}
