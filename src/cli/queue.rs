//! `plylab try` and `plylab queue`.

mod terminal;

use anyhow::{Result, anyhow};

use super::flags::Flags;
use super::{Exit, notify, output, signals};
use crate::queue::keys::{ChangeSpec, QueueSpec, StageFlags, sprt_for_either_kind};
use crate::queue::report::findings::{ChangeFindings, Changes, CommitMessage, QueueFindings};
use crate::queue::{ChangeId, ChangeState, Queue, QueueEnd, Row, report};
use crate::render;
use crate::request::{Assignments, Project, SessionSpec, Word, keys};
use terminal::{QueueTerminal, write_page};

keys! {
    struct RunManner {
        /// Let the changes share their games
        share: bool = switch(),
        /// When nothing is left, wait for more
        wait: bool = switch(),
    }

    struct ChangeNames {
        /// The changes, as `plylab queue` names them
        names: Vec<Word> = many("NAME").positional().required(),
    }

    struct ChangeName {
        /// The change, as `plylab queue` names it
        name: String = text("NAME").positional().required(),
    }
}

#[derive(clap::Args)]
pub struct TryArgs {
    #[command(flatten)]
    change: Flags<ChangeSpec>,
    #[command(flatten)]
    stages: Flags<StageFlags>,
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct QueueArgs {
    #[command(subcommand)]
    command: Option<QueueCommand>,
    #[command(flatten)]
    flags: Flags<QueueSpec>,
}

#[derive(clap::Subcommand)]
enum QueueCommand {
    /// Line a change up, also while the queue plays
    Add {
        #[command(flatten)]
        change: Flags<ChangeSpec>,
        #[command(flatten)]
        flags: Flags<QueueSpec>,
    },
    /// Play until nothing is left; given again, it goes on
    Run {
        #[command(flatten)]
        manner: Flags<RunManner>,
        #[command(flatten)]
        stages: Flags<StageFlags>,
    },
    /// Stop changes, and keep their games
    Drop {
        #[command(flatten)]
        changes: Flags<ChangeNames>,
        #[command(flatten)]
        flags: Flags<QueueSpec>,
    },
    /// Print the message for a change's commit, with its bench signature, for `git commit -F -`
    Message {
        #[command(flatten)]
        change: Flags<ChangeName>,
        #[command(flatten)]
        flags: Flags<QueueSpec>,
    },
}

pub fn run(args: QueueArgs) -> Result<Exit> {
    match args.command {
        None => {
            let (mut queue, json) = open(&args.flags)?;
            print_queue(&mut queue, json)?;
        }
        Some(QueueCommand::Add { change, flags }) => {
            let (mut queue, json) = open(&flags)?;
            let id = queue.add(&change.read()?)?;
            print_changes(&queue, &[id], json, "Added")?;
        }
        Some(QueueCommand::Drop { changes, flags }) => {
            let (mut queue, json) = open(&flags)?;
            let ids = queue.drop_changes(&Word::texts(&changes.read()?.names))?;
            print_changes(&queue, &ids, json, "Dropped")?;
        }
        Some(QueueCommand::Message { change, flags }) => message(&change.read()?.name, &flags)?,
        Some(QueueCommand::Run { manner, stages }) => return play(manner.read()?, &stages),
    }
    Ok(Exit::Done)
}

fn open(flags: &Flags<QueueSpec>) -> Result<(Queue, bool)> {
    let QueueSpec { project, json } = flags.read()?;
    Ok((
        Queue::open(
            &Project::find(project.file)?,
            &Assignments::default(),
            &output::control(false),
        )?,
        json,
    ))
}

/// The queue under these flags, and how to show it. `--for` is the whole command's, not a stage's.
fn open_to_play(mut given: Assignments) -> Result<(Queue, SessionSpec)> {
    let StageFlags { project, test } = given.read()?;
    given.remove("for");
    let project = Project::find(project.file)?;
    let session = SessionSpec { time: test.run.session.time, ..project.first_stage(&given)? };
    Ok((Queue::open(&project, &given, &signals::control(session.quiet)?)?, session))
}

fn play(RunManner { share, wait }: RunManner, flags: &Flags<StageFlags>) -> Result<Exit> {
    let (mut queue, session) = open_to_play(flags.given.clone())?;
    let mut terminal = QueueTerminal::new(&session, false);
    let end = queue.play(share, wait, session.time.get(), &mut terminal);
    terminal
        .notifier
        .send(|| notify::message(&QueueFindings::new(&queue.overview()?), error(&end)));
    let end = end?;
    let end = print_queue(&mut queue, session.json).map_or_else(QueueEnd::BrokeOff, |()| end);
    Ok(exit(end, "`plylab queue run` goes on").unwrap_or(Exit::Done))
}

pub fn try_change(args: TryArgs) -> Result<Exit> {
    let (mut queue, session) = open_to_play(sprt_for_either_kind(&args.stages.given))?;
    let mut terminal = QueueTerminal::new(&session, true);
    let (id, end) = queue.try_change(&args.change.read()?, session.time.get(), &mut terminal)?;
    let overview = queue.overview()?;
    write_page(&queue, &overview);
    let row = overview.row(id);
    let found = ChangeFindings::new(row, &queue.root);
    terminal.notifier.send(|| notify::message(&found, error(&end)));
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
        _ if row.has_lost => Exit::Rejected,
        _ => Exit::Undecided,
    }
}

fn message(name: &str, flags: &Flags<QueueSpec>) -> Result<()> {
    let (mut queue, json) = open(flags)?;
    let id = queue.named(name)?;
    queue.note_merged()?;
    let engine = queue.engine_to_commit(id)?;
    let no_bench =
        |error: &anyhow::Error| output::warn(format_args!("there is no Bench line: {error:#}"));
    let bench = queue.bench(&engine).inspect_err(no_bench).ok();
    let text = report::commit_message(queue.overview()?.row(id), bench);
    output::show(json, &CommitMessage { name, message: &text, bench }, &text)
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
