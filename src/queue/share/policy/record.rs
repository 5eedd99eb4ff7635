//! What the result of each step leads to.

use super::{Carried, ChangeId, Entrant, Place, Policy, Unfit};
use crate::experiment::shared::stage::{Purpose, Share, SharedStage};
use crate::experiment::sprt_test::Stop;
use crate::stats::Verdict;

/// In an audition, a score past this either way is over three deviations from an even one.
const LOPSIDED_SCORE: f64 = 0.2;

impl Policy {
    /// Takes an audition that has finished, or a shared run that has finished or been closed.
    pub fn record_shared(&mut self, changes: &[ChangeId], stage: &SharedStage) {
        for (place, (&change, share)) in changes.iter().zip(&stage.shares).enumerate() {
            let entrant = self.entrant(change);
            let Place::Round(round) = entrant.place else { continue };
            if stage.blamed.contains(place) {
                (entrant.unfit, entrant.carried) = (Some(Unfit::Faults), None);
            } else if stage.plan.purpose == Purpose::Audition {
                (entrant.unfit, entrant.has_auditioned) = (unfit(share), true);
            } else if share.stop == Some(Stop::OutOfOpenings) {
                (entrant.unfit, entrant.carried) = (Some(Unfit::BookRanOut), None);
            } else if let Some(verdict) = share.verdict() {
                entrant.go_to(match verdict {
                    Verdict::Accept if round < entrant.last_round() => Place::Round(round + 1),
                    Verdict::Accept => Place::Winner { played_alone: false },
                    other => Place::Decided(other),
                });
            } else if share.tally().games() > 0 {
                let end_of_book = stage.plan.entries[place].end_of_book;
                let next_opening = stage.next_opening();
                entrant.carried =
                    Some(Carried { tally: *share.tally(), next_opening, end_of_book });
            }
        }
    }

    pub fn record_alone(&mut self, change: ChangeId, verdict: Verdict) {
        let entrant = self.entrant(change);
        entrant.go_to(match (entrant.place, verdict) {
            (Place::Round(round), Verdict::Accept) if round + 1 < entrant.stages => {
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

    /// Of these changes, those that need engines play their present round each on its own.
    pub fn record_too_dear(&mut self, changes: &[ChangeId]) {
        for &change in changes {
            let entrant = self.entrant(change);
            entrant.is_too_dear = entrant.footprint.needs_engine;
        }
    }

    pub fn remove(&mut self, change: ChangeId) {
        self.entrant(change).go_to(Place::Gone);
    }
}

impl Entrant {
    /// Makes a winner's verdict rest on games of its own.
    pub(super) fn confirm_alone(&mut self) {
        if let Place::Winner { played_alone } = self.place {
            self.go_to(if played_alone { Place::Decided(Verdict::Accept) } else { Place::Replay });
        }
    }
}

fn unfit(audition: &Share) -> Option<Unfit> {
    let tally = audition.tally();
    let score = (tally.wins as f64 + tally.draws as f64 / 2.0) / tally.games() as f64;
    if 2 * audition.same_game_pairs >= tally.pentanomial.pairs() {
        Some(Unfit::RarelyActs)
    } else {
        (score.min(1.0 - score) <= LOPSIDED_SCORE).then_some(Unfit::Lopsided)
    }
}
