//! What a kind of run must say of itself. The rest of `run` knows the kinds only through this.

use std::any::Any;
use std::fmt::Debug;
use std::path::Path;

use anyhow::{Result, bail};

use super::experiment::{Experiment, Settings};
use super::report::Reportable;
use super::shared::{ChangeSet, Design};
use crate::control::Control;
use crate::game::Override;
use crate::runner::Seat;
use crate::stats::Sprt;

/// An experiment of any kind, which can also report on itself.
pub trait AnyExperiment: Experiment + Reportable + Any + Send {}

impl<T: Experiment + Reportable + Any + Send> AnyExperiment for T {}

/// The part of a run's settings that is particular to its kind.
///
/// It is stored as `{"NAME": {...}}`, under the name that its `#[typetag::serde]` gives. That
/// attribute is also how a stored run finds its kind.
#[typetag::serde]
pub trait Plan: Any + Debug + Send + Sync {
    /// The command that starts such a run, if it is not the name under which it is stored.
    fn command(&self) -> &'static str {
        self.typetag_name()
    }

    /// Those of the command that starts the same run again; `None` if there is none. Fill in the
    /// kind's spec with no `..`, so that a new key cannot be forgotten here.
    fn arguments(&self, settings: &Settings) -> Option<Vec<String>>;

    /// As it stands before the first result.
    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment>;

    /// Of a run whose games many changes share.
    fn design(&self) -> Option<&Design> {
        None
    }

    fn plays_games(&self) -> bool {
        true
    }

    /// Whether it judges a candidate against a baseline. Such a run is charged for speed unless it
    /// is told not to be.
    fn has_candidate(&self) -> bool {
        true
    }

    /// Whether it is surely a slip if its two engines are the same.
    fn expects_different_engines(&self) -> bool {
        false
    }

    fn openings_per_pair(&self) -> u64 {
        1
    }

    /// The node limits that its jobs have in place of the engines' own, if any.
    fn ladder(&self) -> &[u64] {
        &[]
    }

    /// Which of those this job has, before any charge for speed.
    fn nodes_of_job(&self, _job: u64) -> Option<u64> {
        None
    }

    /// The pairs of tuning, which come before those that `Settings::games` caps.
    fn tuning_pairs(&self) -> Option<u64> {
        None
    }

    /// The values that its jobs may set in an engine. Of a range, the greatest is enough.
    fn varied_values(&self) -> Vec<Override> {
        let changes = self.design().into_iter().flat_map(|design| &design.changes);
        changes.flat_map(|change| change.overrides.clone()).collect()
    }

    /// The engine against which the others are charged for speed.
    fn speed_baseline(&self, engines: usize) -> usize {
        if self.design().is_some() { 0 } else { engines - 1 }
    }

    /// The sides that are charged for speed, apart from that of a closing test.
    fn charged_seats(&self, engines: usize) -> Vec<Seat> {
        match self.design() {
            Some(design) => {
                design.all().iter().map(|change| design.seat(ChangeSet::only(change))).collect()
            }
            None => (0..engines - 1).map(Seat::plain).collect(),
        }
    }

    fn has_closing_test(&self) -> bool {
        false
    }

    /// What depends on the charge at this place, in a run with this cap.
    fn charged_test(&self, _place: usize, pair_cap: Option<u64>) -> ChargedTest {
        ChargedTest { sprt: None, pair_cap, ratios: 1 }
    }

    /// Whether it gets more engines as it plays, and measures those that it has no ratio for.
    fn adds_engines(&self) -> bool {
        false
    }

    /// Makes what [`Experiment::wanted_build`] asks for, in the background, for the run in `dir`.
    /// The run is then replayed under the settings that this gives.
    fn build(&self, _wanted: usize, _: Settings, _dir: &Path, _: &Control) -> Result<Settings> {
        bail!("a run of `plylab {}` builds nothing as it plays", self.command())
    }
}

/// The games that a ratio of speeds serves, which decide how precisely it is measured.
pub struct ChargedTest {
    pub sprt: Option<Sprt>,
    pub pair_cap: Option<u64>,
    /// How many ratios are measured for these games.
    pub ratios: usize,
}
