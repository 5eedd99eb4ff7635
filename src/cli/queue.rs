//! `plylab try` and `plylab queue`.

mod terminal;

use anyhow::{Result, anyhow};

use super::flags::Flags;
use super::{Exit, output, signals};
use crate::queue::{Change, ChangeId, ChangeState, Queue, QueueEnd};
use crate::report::{self, render};
use crate::spec::queue::{ChangeSpec, QueueSpec, StageFlags, sprt_for_either_kind};
use crate::spec::{Assignments, Project, SessionSpec};
use terminal::{QueueTerminal, write_page};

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
        /// Let the changes share their games
        #[arg(long)]
        share: bool,
        /// When nothing is left, wait for more
        #[arg(long)]
        wait: bool,
        #[command(flatten)]
        stages: Flags<StageFlags>,
    },
    /// Stop a change, and keep its games
    Drop(NamedArgs),
    /// Print a change's results and its bench signature, for `git commit -F -`
    Message(NamedArgs),
}

#[derive(clap::Args)]
struct NamedArgs {
    /// The change, as `plylab queue` names it
    name: String,
    #[command(flatten)]
    flags: Flags<QueueSpec>,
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
            print_change(&queue, id, json, "Added")?;
        }
        Some(QueueCommand::Drop(NamedArgs { name, flags })) => {
            let (mut queue, json) = open(&flags)?;
            let id = queue.drop_change(&name)?;
            print_change(&queue, id, json, "Dropped")?;
        }
        Some(QueueCommand::Message(args)) => message(&args)?,
        Some(QueueCommand::Run { share, wait, stages }) => return play(share, wait, &stages),
    }
    Ok(Exit::Done)
}

fn open(flags: &Flags<QueueSpec>) -> Result<(Queue, bool)> {
    let QueueSpec { project, json } = flags.read()?;
    Ok((
        Queue::open(
            &Project::find(project.get())?,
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
    let project = Project::find(project.get())?;
    let session = SessionSpec { time: test.run.session.time, ..project.read(&given)? };
    Ok((Queue::open(&project, &given, &signals::control(session.quiet)?)?, session))
}

fn play(share: bool, wait: bool, flags: &Flags<StageFlags>) -> Result<Exit> {
    let (mut queue, session) = open_to_play(flags.given.clone())?;
    let mut terminal = QueueTerminal::new(&queue, session.quiet);
    let end = queue.play(share, wait, session.time.get(), &mut terminal)?;
    let printed = print_queue(&mut queue, session.json);
    Ok(exit(printed.map_or_else(QueueEnd::BrokeOff, |()| end), "`plylab queue run` goes on")
        .unwrap_or(Exit::Done))
}

pub fn try_change(args: TryArgs) -> Result<Exit> {
    let (mut queue, session) = open_to_play(sprt_for_either_kind(&args.stages.given))?;
    let mut terminal = QueueTerminal::new(&queue, session.quiet);
    terminal.tells_states = false;
    let (id, end) = queue.try_change(&args.change.read()?, session.time.get(), &mut terminal)?;
    write_page(&queue);
    let change = queue.store.change(id)?;
    let printed = match session.json {
        true => output::print_json(&report::queue::change_json(change, &queue.root)),
        false => output::print(report::queue::outcome(change, &queue.root)),
    };
    let end = printed.map_or_else(QueueEnd::BrokeOff, |()| end);
    Ok(exit(end, "the same command goes on").unwrap_or_else(|| exit_of(change)))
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

fn exit_of(change: &Change) -> Exit {
    match (change.state, &change.reason) {
        (ChangeState::Accepted, _) => Exit::Done,
        (ChangeState::Rejected, _) => Exit::Rejected,
        (_, Some(reason)) if change.stages.is_empty() => {
            Exit::BadInput.because(anyhow!(reason.clone()))
        }
        (_, Some(reason)) => Exit::BrokeOff.because(anyhow!(reason.clone())),
        (_, None) => Exit::Undecided,
    }
}

fn message(args: &NamedArgs) -> Result<()> {
    let (mut queue, json) = open(&args.flags)?;
    let change = queue.played(&args.name)?.clone();
    let no_bench =
        |error: &anyhow::Error| output::warn(format_args!("there is no Bench line: {error:#}"));
    let bench = queue.bench(&change).inspect_err(no_bench).ok();
    let text = report::queue::commit_message(&change, &queue.overview()?, bench);
    match json {
        true => output::print_json(
            &serde_json::json!({ "name": change.name, "message": text, "bench": bench }),
        ),
        false => output::print(text),
    }
}

fn print_queue(queue: &mut Queue, json: bool) -> Result<()> {
    if let Err(error) = queue.note_merged() {
        output::warn(format_args!("cannot tell which changes are merged: {error:#}"));
    }
    let overview = queue.overview()?;
    write_page(queue);
    match json {
        true => output::print_json(&report::queue::json(&overview)),
        false => output::print(render::text(&report::queue::document(&overview))),
    }
}

fn print_change(queue: &Queue, id: ChangeId, json: bool, verb: &str) -> Result<()> {
    let change = queue.store.change(id)?;
    write_page(queue);
    match json {
        true => output::print_json(&report::queue::change_json(change, &queue.root)),
        false => output::print(format_args!("{verb} {}.", change.name)),
    }
}
