//! What speed, charged or not, leaves in doubt about a run's result.

use serde::{Deserialize, Serialize};

use crate::game::EngineKind;
use crate::run::Run;
use crate::run::cautions::are_the_same;
use crate::run::experiment::Doubt;
use crate::run::experiment::charge::Charge;
use crate::stats::Verdict;

/// The limits of a run in which speed does not count. A queue stores this as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Uncharged {
    EqualNodes,
    EqualDepth,
    UnequalLimits,
}

impl Run {
    /// That of the closing test, of a sweep's leading candidate, or else of the first engine.
    pub fn main_charge(&self) -> Option<&Charge> {
        let mut known = self.settings.charges.iter().filter(|charge| charge.is_known());
        if let Some(closing) = known.clone().find(|charge| charge.is_closing)
            && self.fold.experiment.closing_phase().is_some()
        {
            return Some(closing);
        }
        match self.fold.experiment.leader() {
            Some(leader) => known.find(|charge| charge.seat.overrides == leader),
            None => known.find(|charge| !charge.is_closing),
        }
    }

    /// `None` if speed counts in its result, by a charge or by a clock.
    pub fn uncharged(&self) -> Option<Uncharged> {
        let settings = &self.settings;
        let is_charged = self.fold.experiment.is_charged_by(&settings.charges);
        let mut limits = settings.engines().iter().map(|engine| engine.limit);
        if is_charged
            || !settings.plan.plays_games()
            || limits.clone().all(|limit| limit.is_timed())
        {
            return None;
        }
        let first = limits.next()?;
        Some(match first.nodes {
            _ if limits.any(|limit| limit != first) => Uncharged::UnequalLimits,
            Some(_) => Uncharged::EqualNodes,
            None => Uncharged::EqualDepth,
        })
    }

    pub(in crate::run) fn speed_doubt(&self) -> Option<Doubt> {
        let (score, sprt) = self.fold.experiment.judged_score()?;
        let is_identical = score.identical_pairs().is_some();
        let Some(Charge { factor, .. }) = self.main_charge() else {
            let [first, second] = self.settings.engines() else { return None };
            let is_external = matches!(first.kind, EngineKind::External(_));
            let is_free = !first.limit.is_timed() && first.limit == second.limit;
            return (is_identical && is_external && is_free && !are_the_same(first, second))
                .then_some(Doubt::SpeedNotTested);
        };
        if is_identical && factor.0.ratio != 1.0 {
            return Some(Doubt::ChargeChangedNoGame { ratio: factor.0.ratio });
        }
        let is_decided = self.verdict().is_some_and(|verdict| verdict != Verdict::Undecided);
        (is_decided && factor.could_overturn(sprt?, &score.tally.pentanomial))
            .then(|| Doubt::SpeedCouldOverturn { elo_error: factor.elo_error() })
    }
}
