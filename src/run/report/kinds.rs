//! What each kind of experiment must be able to say of itself.

use std::io::Write;

use anyhow::Result;
use serde_json::{Map, Value};

use crate::render::{Document, Table};
use crate::run::Run;
use crate::run::experiment::Settings;

pub trait Reportable {
    /// For the progress display, several times a second.
    fn status(&self) -> Status;

    /// What is particular to this kind; [`super::of_run`] adds what all runs share.
    fn report(&self, run: &Run) -> Report;

    /// The engines and the particular flags of the command that repeats the run.
    fn arguments(&self, settings: &Settings) -> Vec<String>;

    /// What `--format csv` gives when a row is not a game.
    fn csv(&self, _: &Settings) -> Option<Table> {
        None
    }

    /// Writes the report's JSON; a kind with long lists adds them here, as a stream.
    fn write_json(&self, _: &Run, json: &Map<String, Value>, out: &mut dyn Write) -> Result<()> {
        Ok(serde_json::to_writer_pretty(out, json).map_err(std::io::Error::from)?)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub document: Document,
    pub json: Map<String, Value>,
    /// Names and contents of files to leave in the run's folder, beside the page.
    pub files: Vec<(&'static str, String)>,
}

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

pub fn kind(run: &Run) -> &dyn Reportable {
    &*run.fold.experiment
}
