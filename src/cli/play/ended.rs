//! The end of a sitting: the page in the run's folder, the result, and the exit code.

use std::fs;

use anyhow::{Context, Result};

use super::folder::PAGE;
use crate::cli::{Exit, output};
use crate::report::{Report, Run, render};
use crate::stats::Verdict;
use crate::store::Writer;

pub struct Ended {
    pub run: Run,
    pub store: Writer,
    pub cause: Cause,
}

pub enum Cause {
    /// To a verdict, a cap or its last job.
    Ran,
    Interrupted,
    BrokeOff(anyhow::Error),
}

impl Ended {
    /// A stored run with nothing left to play.
    pub fn already(run: Run, store: Writer) -> Self {
        Self { run, store, cause: Cause::Ran }
    }

    /// Prints the result as text or JSON. Games were played, so no failure here is bad input.
    pub fn print(self, json: bool) -> Result<Exit> {
        let printed = self.report().and_then(|report| match json {
            true => output::stream(None, |out| self.run.write_json(&report, out)),
            false => output::print(render::text(&report.document)),
        });
        Ok(match printed {
            Err(error) if matches!(self.cause, Cause::Ran) => {
                Self { cause: Cause::BrokeOff(error), ..self }.exit()
            }
            _ => self.exit(),
        })
    }

    /// Also leaves the page and the run's other files in its folder. They can be made again, so
    /// failing to write them is only worth a warning.
    pub fn report(&self) -> Result<Report> {
        let report = self.run.report(self.store.reader())?;
        let page = (PAGE, render::html(&report.document));
        for (name, content) in report.files.iter().chain([&page]) {
            let file = self.run.dir.join(name);
            let written = fs::write(&file, content).inspect_err(|_| drop(fs::remove_file(&file)));
            if let Err(error) = written.with_context(|| format!("cannot write {}", file.display()))
            {
                output::warn(format_args!("{error:#}"));
            }
        }
        Ok(report)
    }

    /// Says how to go on where the run did not end by itself.
    pub fn exit(&self) -> Exit {
        let resume = self.run.resume_command();
        match &self.cause {
            Cause::Ran => match self.run.verdict() {
                None | Some(Verdict::Accept) => Exit::Done,
                Some(Verdict::Reject) => Exit::Rejected,
                Some(Verdict::Undecided) => Exit::Undecided,
            },
            Cause::Interrupted => {
                output::tell(format_args!(
                    "\nInterrupted; what was played is kept. To go on: {resume}"
                ));
                Exit::Interrupted
            }
            Cause::BrokeOff(error) => {
                output::tell(format_args!(
                    "\nerror: {error:#}\nThe run broke off; what was played is kept. To go on: {resume}"
                ));
                Exit::BrokeOff
            }
        }
    }
}
