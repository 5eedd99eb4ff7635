//! `plylab test`: pairs between a candidate and a baseline until the SPRT decides.

use crate::run::experiment::charge::Charge;
use crate::run::experiment::rung_above::{RungPlan, RungResult};
use crate::run::experiment::{CountingRules, Doubt, Experiment, Objection, Score, Support};
use crate::run::report::figures::Figures;
use crate::runner::{Job, Outcome, PairSummary, Seat};
use crate::stats::{Factor, Ratio, Sprt, Tally, Verdict};

/// Engines whose first so many pairs are each the same game twice are taken to be the same.
pub const IDENTICAL_PAIRS: u64 = 500;
/// The way to an engine and back can differ by this between two processes of one program.
const PIPE_MICROS: f64 = 50.0;

#[derive(Clone)]
pub struct SprtTest {
    pub sprt: Sprt,
    pub score: Score,
    /// [`IDENTICAL_PAIRS`], unless the test is one of many.
    pub identical_after: u64,
    /// Whether the engines are known to be identical before any game.
    pub is_same_build: bool,
    /// The candidate's, for when its node limit changes no game.
    pub charge: Option<Factor>,
    /// Whether a measured charge is meant to have made both sides' moves take equally long.
    pub expects_equal_time: bool,
    /// The limit at which a large effect must hold too, if the test's own is low.
    pub nodes_above: Option<u64>,
    pub rung_above: RungResult,
    pair_cap: Option<u64>,
    issued: u64,
    support: Option<Support>,
}

/// Why a test has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Decided(Verdict),
    Identical,
    Cap,
    OutOfOpenings,
    /// The verdict would hang on the baseline's faults.
    Faults,
    /// An accept would hang on time that the charge for speed did not make the candidate pay for.
    UnpaidTime,
    /// The verdict waits for the rung above.
    RungAbove,
    /// There, the effect is so much smaller that more depth may turn it.
    Depth,
}

impl SprtTest {
    pub fn new(sprt: Sprt, pair_cap: Option<u64>, rules: CountingRules) -> Self {
        Self {
            sprt,
            score: Score::new(rules),
            identical_after: IDENTICAL_PAIRS,
            is_same_build: false,
            charge: None,
            expects_equal_time: false,
            nodes_above: None,
            rung_above: RungResult::default(),
            pair_cap,
            issued: 0,
            support: None,
        }
    }

    /// The most pairs that the cap and the book allow.
    pub fn most_pairs(&self) -> Option<u64> {
        self.pair_cap.into_iter().chain(self.score.rules.fresh_pairs()).min()
    }

    pub fn add(&mut self, pair: &PairSummary) {
        self.score.add(pair);
        self.support = self.score.support(&self.sprt);
    }

    pub fn stop(&self) -> Option<Stop> {
        let identical = self.score.identical_pairs();
        if self.is_same_build || identical.is_some_and(|pairs| pairs >= self.identical_after) {
            return Some(Stop::Identical);
        }
        match self.support {
            Some(Support::Verdict(Verdict::Accept)) if self.unpaid_time().is_some() => {
                Some(Stop::UnpaidTime)
            }
            Some(Support::Verdict(verdict)) => Some(match self.rung_above {
                RungResult { may_turn: true, .. } => Stop::Depth,
                RungResult { is_finished: false, .. } if self.rung().is_some() => Stop::RungAbove,
                rung if verdict == Verdict::Accept && rung.is_mostly_faults() => Stop::Faults,
                _ => Stop::Decided(verdict),
            }),
            Some(Support::OnlyWithFaults) => Some(Stop::Faults),
            None if self.score.is_book_spent() => Some(Stop::OutOfOpenings),
            None => self.pair_cap.filter(|&cap| self.score.played() >= cap).map(|_| Stop::Cap),
        }
    }

    fn rung(&self) -> Option<RungPlan> {
        RungPlan::new(self.nodes_above?, self.sprt, &self.score)
    }

    /// Of the depth check.
    pub(super) fn score_above(&self) -> Score {
        let tally = Tally { pentanomial: self.rung_above.pairs, ..Tally::default() };
        Score::of_faultless(self.score.rules, tally)
    }

    /// The pairs still to play, as the counts so far suggest.
    pub fn pairs_left(&self) -> Option<f64> {
        let identical = self.score.identical_pairs().map(|_| self.identical_after);
        let most = self.most_pairs().into_iter().chain(identical).min();
        let allowed = most.map_or(f64::MAX, |most| most.saturating_sub(self.score.played()) as f64);
        self.sprt.pairs_left(&self.score.tally.pentanomial).map(|left| left.min(allowed))
    }

    /// Where the charge has changed no game, the games say nothing and the measurement decides.
    pub fn verdict_of_speed(&self) -> Option<Verdict> {
        self.score.identical_pairs().and(self.charge)?.verdict_alone(&self.sprt)
    }

    /// How many times as long the candidate's moves take despite the charge, if its lead may be
    /// owed to that. A charge fails where time is not in proportion to the node limit.
    fn unpaid_time(&self) -> Option<f64> {
        let (side, ratio) = self.score.slower_side().filter(|_| self.expects_equal_time)?;
        let own = self.score.effort[0];
        let extra_micros = own.micros as f64 / own.moves as f64 * (1.0 - 1.0 / ratio);
        let unpaid = Factor(Ratio { ratio: 1.0, low: 1.0 / ratio, high: 1.0 });
        let pairs = &self.score.tally.pentanomial;
        let matters =
            pairs.is_one_sided() && ratio > 2.0 || unpaid.could_overturn(&self.sprt, pairs);
        (side == 0 && extra_micros > PIPE_MICROS && matters).then_some(ratio)
    }

    /// What speaks against letting the candidate through while it is undecided.
    pub fn objection(&self) -> Option<Objection> {
        match self.stop() {
            Some(Stop::Faults) => Some(Objection::Faults),
            Some(Stop::Depth) => Some(Objection::Depth),
            Some(Stop::RungAbove) if self.support == Some(Support::Verdict(Verdict::Reject)) => {
                Some(Objection::ShownWeaker)
            }
            Some(Stop::RungAbove) if self.score_above().is_shown_weaker(&self.sprt) => {
                Some(Objection::WeakerWithDepth)
            }
            _ if self.unpaid_time().is_some() => Some(Objection::UnpaidTime),
            _ if self.verdict_of_speed() == Some(Verdict::Reject) => Some(Objection::ShownWeaker),
            stop => self.score.objection(&self.sprt, stop == Some(Stop::OutOfOpenings)),
        }
    }
}

impl Experiment for SprtTest {
    fn next_job(&mut self) -> Option<Job> {
        let opening = self.issued;
        if self.most_pairs().is_some_and(|most| opening >= most) {
            return None;
        }
        self.issued += 1;
        Some(Job::Pair { seats: [0, 1].map(Seat::plain), opening })
    }

    fn record(&mut self, outcome: &Outcome) {
        if let Outcome::Pair(pair) = outcome {
            self.add(pair);
        }
    }

    fn is_finished(&self) -> bool {
        self.stop().is_some()
    }

    fn fixed_jobs(&self) -> Option<u64> {
        self.most_pairs()
    }

    fn verdict(&self) -> Option<Verdict> {
        Some(match self.stop() {
            Some(Stop::Decided(verdict)) => verdict,
            Some(Stop::Identical) => self.verdict_of_speed().unwrap_or(self.sprt.verdict_at_zero()),
            _ => Verdict::Undecided,
        })
    }

    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        Some((&self.score, Some(&self.sprt)))
    }

    fn doubts(&self) -> Vec<Doubt> {
        let mut doubts = self.score.doubts(self.stop() == Some(Stop::OutOfOpenings));
        doubts.extend(self.unpaid_time().map(|ratio| Doubt::UnpaidTime { ratio }));
        doubts.extend(self.wanted_rung().map(|it| Doubt::AwaitsDepthCheck { nodes: it.nodes }));
        if let Some(nodes) = self.nodes_above.filter(|_| self.rung_above.may_turn) {
            let Figures { elo, elo_error, .. } = self.figures_above();
            doubts.push(Doubt::DepthCouldOverturn { nodes, elo, elo_error });
        }
        let faulty = Some(self.rung_above.faulty_pairs).filter(|&pairs| pairs > 0);
        doubts.extend(faulty.map(|pairs| Doubt::FaultsInDepthCheck { pairs }));
        doubts
    }

    fn wanted_rung(&self) -> Option<RungPlan> {
        self.stop().filter(|&stop| stop == Stop::RungAbove).and_then(|_| self.rung())
    }

    fn take_rung(&mut self, result: RungResult) {
        self.rung_above = result;
    }

    fn pairings(&self) -> Vec<([usize; 2], &Score)> {
        vec![([0, 1], &self.score)]
    }

    fn take_charges(&mut self, charges: &[Charge]) {
        self.charge = charges.first().map(|charge| charge.factor);
        // Speed alone is worth less with depth, but never turns.
        self.nodes_above.take_if(|_| charges.first().is_some_and(Charge::is_for_speed_alone));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Effort;
    use crate::stats::{Model, Pentanomial};

    fn test(elo0: f64) -> SprtTest {
        let sprt = Sprt::new(elo0, elo0 + 5.0, 0.05, 0.05, Model::Normalized).unwrap();
        SprtTest::new(sprt, None, CountingRules::AMPLE)
    }

    #[test]
    fn a_speed_that_changes_no_game_decides_by_itself_once_it_is_past_a_bound() {
        let mut same_game = PairSummary::drawn_up([2, 0]);
        same_game.0[1].hash = same_game.0[0].hash;
        // 1% of speed is 3 nElo.
        for (elo0, factor, verdict) in [
            (-5.0, "0.28", Verdict::Reject),
            (-5.0, "0.97:0.95:0.99", Verdict::Accept),
            (0.0, "1.05:1.03:1.07", Verdict::Accept),
            (0.0, "1.01", Verdict::Reject),
        ] {
            let mut test = SprtTest { charge: factor.parse().ok(), ..test(elo0) };
            (0..IDENTICAL_PAIRS).for_each(|_| test.add(&same_game));
            assert_eq!(test.verdict(), Some(verdict), "{factor}");
        }
    }

    #[test]
    fn a_winner_that_is_losing_its_unfinished_depth_check_may_not_pass_as_undecided() {
        let mut test = SprtTest { nodes_above: Some(4000), ..test(-5.0) };
        let mut results = [[2, 2], [2, 1], [1, 1], [2, 0], [0, 1]].into_iter().cycle();
        while !test.is_finished() {
            test.add(&PairSummary::drawn_up(results.next().unwrap()));
        }
        for (pairs, objection) in [
            ([0; 5], None),
            ([1, 1, 1, 1, 1], None),
            ([4, 1, 0, 0, 0], Some(Objection::WeakerWithDepth)),
        ] {
            test.take_rung(RungResult { pairs: Pentanomial(pairs), ..RungResult::default() });
            assert_eq!((test.stop(), test.objection()), (Some(Stop::RungAbove), objection));
        }
    }

    #[test]
    fn a_lead_that_unpaid_time_could_explain_is_not_accepted() {
        // Three points of four are 191 Elo, and twice the time is worth up to 280.
        for (micros, stop) in [(2000, Stop::UnpaidTime), (1150, Stop::Decided(Verdict::Accept))] {
            let mut test = SprtTest { expects_equal_time: true, ..test(0.0) };
            for half_points in [[2, 2], [2, 1], [1, 1]].into_iter().cycle() {
                let mut pair = PairSummary::drawn_up(half_points);
                for (game, candidate) in pair.0.iter_mut().zip([0, 1]) {
                    game.effort = [Effort { moves: 1, micros: 1000, ..Effort::default() }; 2];
                    game.effort[candidate].micros = micros;
                }
                test.add(&pair);
                if test.is_finished() {
                    break;
                }
            }
            assert_eq!(test.stop(), Some(stop));
        }
    }
}
