//! What speed, charged or not, leaves in doubt about a run's result.

use crate::experiment::charge::Charge;
use crate::experiment::{AnyExperiment, Doubt, Experiment, Score};
use crate::game::EngineKind;
use crate::run::Run;
use crate::run::cautions::are_the_same;
use crate::stats::{Sprt, Verdict};

impl Run {
    /// That of the first engine or, in a sweep, of the candidate that ranks first.
    pub fn main_charge(&self) -> Option<&Charge> {
        let AnyExperiment::Sweep(sweep) = &*self.fold.experiment else {
            return self.settings.charges.first();
        };
        let overrides = sweep.overrides(sweep.ranking().first()?);
        self.settings.charges.iter().find(|charge| charge.seat.overrides == overrides)
    }

    pub(in crate::run) fn speed_doubt(&self) -> Option<Doubt> {
        let (score, sprt) = self.judged_score()?;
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

    fn judged_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        match &*self.fold.experiment {
            AnyExperiment::Sweep(sweep) if sweep.closing_test().is_none() => {
                sweep.winner().map(|it| (&it.test.score, Some(&sweep.sprt)))
            }
            other => other.main_score(),
        }
    }
}
