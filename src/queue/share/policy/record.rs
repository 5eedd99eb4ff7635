//! What the result of each step leads to.

use super::{CarriedGames, ChangeId, Entrant, Place, Policy, Step, Unfit};
use crate::experiment::shared::stage::{Purpose, Share, SharedStage};
use crate::experiment::sprt_test::Stop;
use crate::stats::Verdict;

/// In a pretest, a score past this either way is over three deviations from an even one.
const LOPSIDED_SCORE: f64 = 0.2;

impl Policy {
    /// Takes a pretest that has finished, or a shared run as it stands. It may be given the same
    /// run again as that plays on: where it ends up does not depend on when it was told.
    pub fn record_shared(&mut self, step: &Step, stage: &SharedStage, conditions: &str) {
        let round = step.round().unwrap_or_default();
        for (place, (&change, share)) in step.changes().iter().zip(&stage.shares).enumerate() {
            let entrant = self.entrant(change);
            let is_in_round = entrant.place == Place::Round(round);
            match share.verdict() {
                _ if stage.plan.purpose == Purpose::Pretest => {
                    (entrant.unfit, entrant.has_pretested) = (unfit(share), true);
                }
                _ if !is_in_round => {}
                _ if share.stop == Some(Stop::OutOfOpenings) => {
                    entrant.set_unfit(Unfit::BookRanOut)
                }
                Some(Verdict::Accept) if round < entrant.last_round() => {
                    entrant.go_to(Place::Round(round + 1));
                }
                Some(Verdict::Accept) => entrant.go_to(Place::Winner { played_alone: false }),
                Some(verdict) => entrant.go_to(Place::Decided(verdict)),
                None if share.tally().games() == 0 => {}
                None => {
                    entrant.carried = Some(CarriedGames {
                        conditions: conditions.into(),
                        tally: *share.tally(),
                        next_opening: stage.next_opening(),
                        end_of_book: stage.plan.entries[place].end_of_book,
                    });
                }
            }
            if stage.blamed.contains(place) {
                entrant.set_unfit(Unfit::Faults);
                entrant.confirm_alone();
            }
        }
    }

    /// The stage's own time is up.
    pub fn record_out_of_time(&mut self, step: &Step) {
        for &change in step.changes() {
            let entrant = self.entrant(change);
            if Some(entrant.place) == step.round().map(Place::Round) {
                entrant.go_to(Place::Decided(Verdict::Undecided));
            }
        }
    }

    pub fn record_alone(&mut self, change: ChangeId, verdict: Verdict) {
        let entrant = self.entrant(change);
        entrant.go_to(match (entrant.place, verdict) {
            (Place::Round(round), Verdict::Accept) if round + 1 < entrant.stages.len() => {
                Place::Round(round + 1)
            }
            (Place::Round(_), Verdict::Accept) => Place::Winner { played_alone: true },
            (Place::Round(_) | Place::Replay, _) => Place::Decided(verdict),
            (place, _) => place,
        });
    }

    /// A closing test that could not be played counts as undecided.
    pub fn record_closing(&mut self, changes: &[ChangeId], verdict: Verdict) {
        for &change in changes {
            let entrant = self.entrant(change);
            match (entrant.place, verdict) {
                (Place::Winner { .. }, Verdict::Accept) => entrant.go_to(Place::Decided(verdict)),
                _ => entrant.confirm_alone(),
            }
        }
    }

    /// These changes play the rest of their present round each on its own.
    pub fn record_apart(&mut self, changes: &[ChangeId]) {
        changes.iter().for_each(|&change| self.entrant(change).is_apart = true);
    }

    pub fn record_unprepared(&mut self, change: ChangeId) {
        self.entrant(change).set_unfit(Unfit::Unprepared);
    }

    pub fn remove(&mut self, change: ChangeId) {
        self.entrant(change).go_to(Place::Gone);
    }
}

impl Entrant {
    fn set_unfit(&mut self, why: Unfit) {
        (self.unfit, self.carried) = (Some(why), None);
    }

    /// Makes a winner's verdict rest on games of its own.
    pub(super) fn confirm_alone(&mut self) {
        if let Place::Winner { played_alone } = self.place {
            self.go_to(if played_alone { Place::Decided(Verdict::Accept) } else { Place::Replay });
        }
    }
}

fn unfit(pretest: &Share) -> Option<Unfit> {
    let tally = pretest.tally();
    let score = (tally.wins as f64 + tally.draws as f64 / 2.0) / tally.games() as f64;
    if 2 * pretest.same_game_pairs >= tally.pentanomial.pairs() {
        Some(Unfit::RarelyActs)
    } else {
        (score.min(1.0 - score) <= LOPSIDED_SCORE).then_some(Unfit::Lopsided)
    }
}
