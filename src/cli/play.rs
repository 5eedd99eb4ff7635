//! What every command that plays shares: it follows the run, prints the result and picks the exit code.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::notify::Notifier;
use super::progress::Progress;
use super::{Exit, output, signals};
use crate::render;
use crate::request::{Format, ResumeSpec, SessionSpec};
use crate::run::{self, Cause, Ended, Listener, Run, Spec, State, report, shards};
use crate::store::Reader;
use crate::tools::gate::PreparedGate;

/// A playing run's page is written at most this often, and takes at most a hundredth of the time.
const PAGE_EVERY: Duration = Duration::from_secs(4);

pub fn start<T: Spec>(spec: T) -> Result<Exit> {
    let quiet = spec.session().quiet;
    let ended = run::start(&spec, &signals::control(quiet)?, &mut Terminal::new(quiet))?;
    Ok(print(ended, spec.session()))
}

pub fn prepare<T: Spec>(spec: T) -> Result<Exit> {
    let SessionSpec { quiet, json, .. } = *spec.session();
    let control = signals::control(quiet)?;
    let ended = shards::prepare(spec.prepare(&control)?, &control)?;
    Terminal::new(quiet).ended(&ended);
    let text = render::text(&shards::report::prepared(&ended.run.dir));
    output::show(json, &report::RunFindings::new(&ended.run), text)?;
    Ok(Exit::Done)
}

pub fn resume(spec: ResumeSpec) -> Result<Exit> {
    if PreparedGate::is_in(&spec.run) {
        return super::gate::resume(&spec);
    }
    let quiet = spec.session.quiet;
    let ended = run::resume(&spec, &signals::control(quiet)?, &mut Terminal::new(quiet))?;
    Ok(print(ended, &spec.session))
}

/// Shows the progress of the earliest run that plays, and keeps each run's page up to date.
pub struct Terminal {
    quiet: bool,
    progress: Option<(PathBuf, Progress)>,
    next_page: Instant,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, progress: None, next_page: Instant::now() }
    }
}

impl Listener for Terminal {
    fn started(&mut self, run: &Run) {
        if !self.quiet {
            output::tell(super::progress::introduction(run));
        }
    }

    fn ticked(&mut self, run: &Run) {
        if run.needs_measuring() {
            // The pace is that of the games alone.
            self.progress.take_if(|(dir, _)| *dir == run.dir);
        } else if !self.quiet {
            let (dir, progress) =
                self.progress.get_or_insert_with(|| (run.dir.clone(), Progress::start(run)));
            if *dir == run.dir {
                progress.show(run);
            }
        }
    }

    /// A failure shows when the page is written for the last time.
    fn saved(&mut self, run: &Run, store: &Reader) {
        let began = Instant::now();
        if began >= self.next_page {
            let _ = report::write_files(run, store);
            self.next_page = began + PAGE_EVERY.max(100 * began.elapsed());
        }
    }

    /// The run's files can be made again, so failing to write them is only worth a warning.
    fn ended(&mut self, ended @ Ended { run, .. }: &Ended) {
        self.progress.take_if(|(dir, _)| *dir == run.dir);
        if ended.is_in_place()
            && let Err(error) = ended.reader().and_then(|store| report::write_files(run, store))
        {
            output::warn(format_args!("{error:#}"));
        }
    }
}

/// Prints the result as text or JSON. Games were played, so no failure here is bad input.
pub fn print(mut ended: Ended, session: &SessionSpec) -> Exit {
    let mut notifier = Notifier::new(session.notify.get());
    notifier.send(|| Ok(report::RunFindings::new(&ended.run)), ended.cause.error());
    let format = if session.json { Format::Json } else { Format::Text };
    let printed =
        output::stream(None, |out| report::write_run(&ended.run, ended.reader()?, format, out));
    if let (Err(error), Cause::Ran) = (printed, &ended.cause) {
        ended.cause = Cause::BrokeOff(error);
    }
    exit(&ended)
}

/// Says how to go on where the run did not end by itself.
pub fn exit(ended: &Ended) -> Exit {
    let resume = ended.run.resume_command();
    match &ended.cause {
        Cause::Ran if ended.run.state() == State::Stopped => Exit::Undecided,
        Cause::Ran => Exit::of(ended.run.verdict()),
        Cause::Cancelled => {
            output::tell(format_args!(
                "\nInterrupted; what was played is kept. To go on: {resume}"
            ));
            Exit::Interrupted
        }
        Cause::BrokeOff(error) | Cause::Faults(error) => {
            let way_on = match ended.is_in_place() {
                true => format!("The run broke off; what was played is kept. To go on: {resume}"),
                false => "If it was moved, `plylab resume` goes on from its new place.".into(),
            };
            output::tell(format_args!("\nerror: {error:#}\n{way_on}"));
            Exit::BrokeOff
        }
    }
}
