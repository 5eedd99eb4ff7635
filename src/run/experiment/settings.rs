//! Everything that decides a run's games, with every default spelled out.
//!
//! Runs store this as JSON: no field may be renamed, and a new one needs a default that changes
//! nothing, or else the earlier rule in `run/upgrade.rs`.

use serde::{Deserialize, Serialize};

use super::charge::Charge;
use super::{Counting, CountingRules};
use crate::build::Diff;
use crate::game::{BookSpec, EngineSpec};
use crate::kinds::suite::experiment as suite;
use crate::kinds::sweep::experiment as sweep;
use crate::kinds::tune::experiment as tune;
use crate::run::shared;
use crate::runner::{Machines, Setup};
use crate::stats::Sprt;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// Of the plylab that started the run.
    pub version: String,
    /// RFC 3339, in UTC.
    pub started: String,
    pub seed: u64,
    pub plan: Plan,
    pub setup: Setup,
    /// `None` in a run that plays no games.
    pub book: Option<BookSpec>,
    /// `--games`, which `resume` may raise. It says when to stop, never what to play.
    pub games: Option<u64>,
    /// `--for`, likewise.
    pub seconds: Option<f64>,
    pub max_faults: u64,
    pub counting: Counting,
    /// Empty if the run is not charged for speed.
    #[serde(default)]
    pub charges: Vec<Charge>,
    /// Where it last played. That changes no game.
    #[serde(default)]
    pub machines: Machines,
    #[serde(default)]
    pub change: Option<SourceChange>,
}

/// How the first engine's source differs from the second's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceChange {
    pub base: String,
    pub commit: String,
    pub diff: Diff,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plan {
    /// The first engine is the candidate and the second the baseline.
    Test {
        sprt: Sprt,
        /// The two are builds that cannot differ in play or speed, so no game is needed.
        #[serde(default)]
        is_same_build: bool,
    },
    /// In a gauntlet the first engine plays the others; otherwise all play all.
    Match {
        gauntlet: bool,
        /// The games of pair n begin from openings 2n and 2n + 1.
        #[serde(default)]
        each_opening_once: bool,
    },
    Sweep(sweep::SweepPlan),
    Tune(tune::TunePlan),
    Bisect(crate::kinds::bisect::experiment::BisectPlan),
    Suite(suite::SuitePlan),
    Measure(shared::Design),
    /// A run of `queue run --share`.
    Shared(crate::kinds::shared_stage::experiment::SharedPlan),
}

impl Plan {
    /// The command that starts such a run.
    pub fn command(&self) -> &'static str {
        match self {
            Self::Test { .. } => "test",
            Self::Match { .. } => "match",
            Self::Sweep(_) => "sweep",
            Self::Tune(_) => "tune",
            Self::Bisect(_) => "bisect",
            Self::Suite(_) => "suite",
            Self::Measure(_) => "measure",
            Self::Shared(_) => "queue",
        }
    }

    /// Of a run whose games many changes share.
    pub fn design(&self) -> Option<&shared::Design> {
        match self {
            Self::Measure(design) => Some(design),
            Self::Shared(plan) => Some(&plan.design),
            _ => None,
        }
    }
}

impl Settings {
    pub fn engines(&self) -> &[EngineSpec] {
        &self.setup.engines
    }

    pub fn pair_cap(&self) -> Option<u64> {
        self.games.map(|games| games.div_ceil(2))
    }

    pub fn openings_per_pair(&self) -> u64 {
        if let Plan::Match { each_opening_once: true, .. } = self.plan { 2 } else { 1 }
    }

    pub fn counting_rules(&self) -> CountingRules {
        let clock_decides = |engine: &EngineSpec| {
            engine.limit.is_timed() && engine.limit.nodes.is_none() && engine.limit.depth.is_none()
        };
        let repeatable = self.engines().iter().filter(|engine| !clock_decides(engine)).count();
        CountingRules {
            counting: self.counting,
            openings: self.book.as_ref().map_or(0, |book| book.len) / self.openings_per_pair(),
            games_repeat: repeatable >= 2,
        }
    }
}
