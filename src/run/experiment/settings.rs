//! Everything that decides a run's games, with every default spelled out.
//!
//! Runs store this as JSON: no field may be renamed, and a new one needs a default that changes
//! nothing, or else the earlier rule in `run/upgrade.rs`.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::charge::Charge;
use super::rung_above::RungResult;
use super::{Counting, CountingRules};
use crate::build::Diff;
use crate::game::{BookSpec, EngineSpec};
use crate::run::Plan;
use crate::run::shards::Sharding;
use crate::runner::{Machines, Setup};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// Of the plylab that started the run.
    pub version: String,
    /// RFC 3339, in UTC.
    pub started: String,
    pub seed: u64,
    pub plan: Arc<dyn Plan>,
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
    /// Of a run that was prepared for shards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sharding: Option<Sharding>,
    /// Of a test whose verdict is checked at more nodes, once that has begun.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rung_above: Option<RungResult>,
}

/// How the first engine's source differs from the second's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceChange {
    pub base: String,
    pub commit: String,
    pub diff: Diff,
}

impl Settings {
    pub fn engines(&self) -> &[EngineSpec] {
        &self.setup.engines
    }

    /// The plan, if it is of this kind.
    pub fn plan_as<P: Plan>(&self) -> Option<&P> {
        (&*self.plan as &dyn Any).downcast_ref()
    }

    pub fn pair_cap(&self) -> Option<u64> {
        self.games.map(|games| games.div_ceil(2))
    }

    pub fn counting_rules(&self) -> CountingRules {
        let clock_decides = |engine: &EngineSpec| {
            engine.limit.is_timed() && engine.limit.nodes.is_none() && engine.limit.depth.is_none()
        };
        let repeatable = self.engines().iter().filter(|engine| !clock_decides(engine)).count();
        CountingRules {
            counting: self.counting,
            openings: self.book.as_ref().map_or(0, |book| book.len) / self.plan.openings_per_pair(),
            games_repeat: repeatable >= 2,
        }
    }
}
