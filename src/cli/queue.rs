//! `plylab try` and `plylab queue`.

mod terminal;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::flags::CommandLine;
use super::{Exit, output, signals};
use crate::queue::keys::{ChangeSpec, QueueSpec, StageFlags, sprt_for_either_kind};
use crate::queue::report::findings::{ChangeFindings, Changes, CommitMessage, QueueFindings};
use crate::queue::{ChangeId, ChangeState, Queue, QueueEnd, Row, report};
use crate::render;
use crate::request::{Assignments, Project, SessionSpec, Word, keys};
use crate::stats::Verdict;
use terminal::{QueueTerminal, write_page};

keys! {
    pub struct RunManner {
        /// Let the changes share their games
        share: bool = switch(),
        /// When nothing is left, wait for more
        wait: bool = switch(),
    }

    pub struct ChangeNames {
        /// The changes, as `plylab queue` names them
        names: Vec<Word> = many("NAME").positional().required(),
    }

    pub struct ChangeName {
        /// The change, as `plylab queue` names it
        name: String = text("NAME").positional().required(),
    }
}

pub fn show(spec: QueueSpec) -> Result<()> {
    print_queue(&mut open(&spec)?, spec.json)
}

pub fn add((change, spec): (ChangeSpec, QueueSpec)) -> Result<()> {
    let mut queue = open(&spec)?;
    let id = queue.add(&change)?;
    print_changes(&queue, &[id], spec.json, "Added")
}

pub fn drop_changes((changes, spec): (ChangeNames, QueueSpec)) -> Result<()> {
    let mut queue = open(&spec)?;
    let ids = queue.drop_changes(&Word::texts(&changes.names))?;
    print_changes(&queue, &ids, spec.json, "Dropped")
}

fn open(spec: &QueueSpec) -> Result<Queue> {
    let project = Project::find(spec.project.file.clone())?;
    Queue::open(&project, &Assignments::default(), &output::control(false))
}

/// The queue under these flags, and how to show it. `--for` is the whole command's, not a stage's.
fn open_to_play(mut given: Assignments) -> Result<(Queue, SessionSpec)> {
    let StageFlags { project, test } = given.read()?;
    given.remove("for");
    let project = Project::find(project.file)?;
    let session = SessionSpec { time: test.run.session.time, ..project.first_stage(&given)? };
    Ok((Queue::open(&project, &given, &signals::control(session.quiet)?)?, session))
}

pub fn play(line: &CommandLine) -> Result<Exit> {
    let RunManner { share, wait } = line.read()?;
    let (mut queue, session) = open_to_play(line.given::<StageFlags>())?;
    let mut terminal = QueueTerminal::new(&session, false);
    let end = queue.play(share, wait, session.time.get(), &mut terminal);
    terminal.notifier.send(|| Ok(json!(QueueFindings::new(&queue.overview()?))), error(&end));
    let end = end?;
    let end = print_queue(&mut queue, session.json).map_or_else(QueueEnd::BrokeOff, |()| end);
    Ok(exit(end, "`plylab queue run` goes on").unwrap_or(Exit::Done))
}

pub fn try_change(line: &CommandLine) -> Result<Exit> {
    let (mut queue, session) = open_to_play(sprt_for_either_kind(&line.given::<StageFlags>()))?;
    let mut terminal = QueueTerminal::new(&session, true);
    let (id, end) = queue.try_change(&line.read()?, session.time.get(), &mut terminal)?;
    let overview = queue.overview()?;
    write_page(&queue, &overview);
    let row = overview.row(id);
    let found = ChangeFindings::new(row, &queue.root);
    terminal.notifier.send(|| Ok(&found), error(&end));
    let end = end?;
    let printed = output::show(session.json, &found, report::outcome(row, &queue.root));
    let end = printed.map_or_else(QueueEnd::BrokeOff, |()| end);
    Ok(exit(end, "the same command goes on").unwrap_or_else(|| exit_of(row)))
}

fn error(end: &Result<QueueEnd>) -> Option<&anyhow::Error> {
    if let Err(error) | Ok(QueueEnd::BrokeOff(error)) = end { Some(error) } else { None }
}

/// `None` if nothing was left to play.
fn exit(end: QueueEnd, way_on: &str) -> Option<Exit> {
    match end {
        QueueEnd::Empty => None,
        QueueEnd::OutOfTime => Some(Exit::Undecided),
        QueueEnd::Cancelled => {
            output::tell(format_args!("\nInterrupted; what was played is kept, and {way_on}."));
            Some(Exit::Interrupted)
        }
        QueueEnd::BrokeOff(error) => {
            output::tell(format_args!(
                "\nerror: {error:#}\nWhat was played is kept, and {way_on}."
            ));
            Some(Exit::BrokeOff)
        }
    }
}

fn exit_of(row: &Row) -> Exit {
    let reason = || anyhow!(row.reason.clone().unwrap_or_default());
    match row.state {
        _ if row.has_passed => Exit::Done,
        ChangeState::Rejected => Exit::Rejected,
        ChangeState::Failed if row.stages.is_empty() => Exit::BadInput.because(reason()),
        ChangeState::Failed => Exit::BrokeOff.because(reason()),
        _ if row.end == Some(Verdict::Reject) => Exit::Rejected,
        _ => Exit::Undecided,
    }
}

pub fn message((ChangeName { name }, spec): (ChangeName, QueueSpec)) -> Result<()> {
    let mut queue = open(&spec)?;
    let id = queue.named(&name)?;
    queue.note_merged()?;
    let engine = queue.engine_to_commit(id)?;
    let no_bench =
        |error: &anyhow::Error| output::warn(format_args!("there is no Bench line: {error:#}"));
    let bench = queue.bench(&engine).inspect_err(no_bench).ok();
    let text = report::commit_message(queue.overview()?.row(id), bench);
    output::show(spec.json, &CommitMessage { name: &name, message: &text, bench }, &text)
}

fn print_queue(queue: &mut Queue, json: bool) -> Result<()> {
    if let Err(error) = queue.note_merged() {
        output::warn(format_args!("cannot tell which changes are merged: {error:#}"));
    }
    let overview = queue.overview()?;
    write_page(queue, &overview);
    output::show(json, &QueueFindings::new(&overview), render::text(&report::document(&overview)))
}

/// As JSON, one change is an object and several are the queue's `changes`.
fn print_changes(queue: &Queue, ids: &[ChangeId], json: bool, verb: &str) -> Result<()> {
    let overview = queue.overview()?;
    write_page(queue, &overview);
    let rows: Vec<&Row> = ids.iter().map(|&id| overview.row(id)).collect();
    let changes = Vec::from_iter(rows.iter().map(|row| ChangeFindings::new(row, &queue.root)));
    let line = |row: &&Row| match row.state {
        ChangeState::Accepted => format!("{} is already accepted.", row.change.name),
        _ => format!("{verb} {}.", row.change.name),
    };
    let text = rows.iter().map(line).collect::<Vec<_>>().join("\n");
    match &changes[..] {
        [change] => output::show(json, change, text),
        _ => output::show(json, &Changes { changes }, text),
    }
}
