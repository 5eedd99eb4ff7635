//! The rung above a test, as a small run of its own under `rungs/` in the test's folder. The test's
//! games, figures and digest are thus all of one limit.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::experiment::Settings;
use super::experiment::rung_above::{RungAbove, RungPlan};
use super::report::figures::Figures;
use super::report::{Findings, Reportable, Status, engines};
use super::{AnyExperiment, Plan, Run};
use crate::input::words;
use crate::render::{Block, Document};
use crate::runner::Setup;
use crate::store::{DATABASE, Writer};

const RUNGS: &str = "rungs";

#[derive(Serialize)]
#[serde(transparent)]
struct RungFindings(Figures);

#[typetag::serde(name = "rung")]
impl Plan for RungPlan {
    fn arguments(&self, _: &Settings) -> Option<Vec<String>> {
        None
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        Box::new(RungAbove::new(*self, settings.counting_rules()))
    }
}

impl RungPlan {
    pub(super) fn setup(&self, of_test: &Setup) -> Setup {
        let mut setup = of_test.clone();
        setup.engines.iter_mut().for_each(|engine| engine.limit.nodes = Some(self.nodes));
        setup
    }

    /// With the games that it has so far. The test's time cap covers it, and its cap on games does not.
    pub(super) fn open(self, test: &Run) -> Result<(Run, Writer)> {
        let settings = Settings {
            plan: Arc::new(self),
            setup: self.setup(&test.settings.setup),
            games: None,
            seconds: None,
            change: None,
            sharding: None,
            rung_above: None,
            ..test.settings.clone()
        };
        let dir = test.dir.join(RUNGS).join(self.nodes.to_string());
        let store = match dir.join(DATABASE).exists() {
            true => Writer::open(&dir)?,
            false => Writer::create(&dir, || Ok((serde_json::to_string(&settings)?, ())))?.0,
        };
        let stored = Settings::stored_in(store.reader())?;
        ensure!(
            (&stored.started, stored.seed) == (&settings.started, settings.seed),
            "{} belongs to another test; delete it, and resume",
            dir.display()
        );
        Ok((Run::load(store.reader(), |stored| *stored = settings)?, store))
    }
}

impl Reportable for RungAbove {
    fn status(&self) -> Status {
        let elo = Figures::of(&self.score, None, None).elo();
        Status::of_jobs(self.score.played(), None, format!("Elo {elo}"))
    }

    fn findings<'a>(&'a self, _: &'a Run) -> Box<dyn Findings + 'a> {
        Box::new(RungFindings(Figures::of(&self.score, None, None)))
    }
}

impl Findings for RungFindings {
    fn document(&self, run: &Run) -> Document {
        let games = words::many(self.0.games, "game");
        let headline = format!("These {games} check a test's verdict at more nodes.");
        Document::new("The depth check of a test", headline)
            .block(Block::Code(self.0.block(&engines::limits(run))))
    }
}
