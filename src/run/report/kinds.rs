//! What each kind of experiment must be able to say of itself.

use crate::render::{Document, Table};
use crate::run::Run;

pub trait Reportable {
    /// For the progress display, several times a second.
    fn status(&self) -> Status;

    /// What is particular to this kind; [`super::RunFindings`] adds what all runs share.
    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a>;
}

/// The result of one kind of run. Its fields are the JSON, `games` among them.
pub trait Findings: erased_serde::Serialize {
    fn document(&self, run: &Run) -> Document;

    /// What `--format csv` gives when a row is not a game.
    fn csv(&self) -> Option<Table> {
        None
    }

    /// Names and contents of files to leave in the run's folder, beside the page.
    fn files(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

erased_serde::serialize_trait_object!(Findings);

/// How a run stands while it plays.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub gauge: Gauge,
    /// The main figures on one short line.
    pub figures: String,
    /// Shown below the bar, on a terminal only.
    pub table: Option<Table>,
    /// As expected at present; `None` if there is no telling.
    pub jobs_left: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Gauge {
    #[default]
    Endless,
    /// From 0 to 1.
    Share(f64),
    Llr {
        llr: f64,
        bounds: (f64, f64),
    },
}

impl Status {
    /// Of a run that has done `done` jobs out of `all`, if there is a number to them.
    pub fn of_jobs(done: u64, all: Option<u64>, figures: String) -> Self {
        let gauge = all.map_or(Gauge::Endless, |all| Gauge::Share(done as f64 / all as f64));
        Self { gauge, figures, table: None, jobs_left: all.map(|all| all as f64 - done as f64) }
    }
}
