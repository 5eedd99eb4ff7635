//! How one engine has fared against another, now and over time. `counting` says what that supports.

use std::collections::HashSet;

use super::CountingRules;
use crate::game::Effort;
use crate::runner::PairSummary;
use crate::stats::{ByOpening, Moments, Pentanomial, Sprt, Tally};

const HISTORY_POINTS: usize = 400;
/// A gap in time a move beyond this is worth charging for.
const NOTABLE_SLOWDOWN: f64 = 1.08;
/// Two processes of one binary differ by up to this, for as long as they live.
const PROCESS_LUCK: f64 = 1.03;
/// A slowdown must stand this many standard errors clear of that, over at least so many pairs.
const STANDARD_ERRORS: f64 = 4.0;
const FEWEST_TIMED_PAIRS: u64 = 12;

/// Side 0 is the candidate, or the first engine, and side 1 the baseline.
#[derive(Clone, Debug, Default)]
pub struct Score {
    pub rules: CountingRules,
    /// The pairs that count.
    pub tally: Tally,
    /// By side.
    pub effort: [Effort; 2],
    /// For each pair, the log of side 0's time a move over side 1's.
    pub time_ratios: Moments,
    /// By side: the pairs in which that side had no fault.
    pub(super) without_faults_of: [Pentanomial; 2],
    pub(super) faultless: Pentanomial,
    pub(super) by_opening: ByOpening,
    pub(super) repeats_in_a_row: u64,
    played: u64,
    /// A hash of each pair, where the book may come round.
    seen: HashSet<u64>,
    same_game_pairs: u64,
    /// The counts after every `2^thinned` pairs: a bounded sample to draw the run's course from.
    history: Vec<Counts>,
    thinned: u32,
}

/// What the LLR rests on, at one moment.
#[derive(Clone, Copy, Debug)]
struct Counts {
    pairs: Pentanomial,
    /// Without the pairs that are set aside, if there are any.
    sound: Option<Pentanomial>,
    design_effect: f64,
}

impl Counts {
    fn llr(&self, sprt: &Sprt) -> f64 {
        let llr = |pairs| sprt.deciding_llr(&pairs, self.design_effect);
        self.sound.map(llr).into_iter().fold(llr(self.pairs), f64::min)
    }
}

impl PairSummary {
    /// By seat: whether it faulted in either game.
    pub fn faults(&self) -> [bool; 2] {
        let is_at_fault =
            |game: usize, seat| self.0[game].fault().is_some_and(|it| it.0 == seat ^ game);
        [0, 1].map(|seat| is_at_fault(0, seat) || is_at_fault(1, seat))
    }

    /// With these half points for the first seat, unless a seat crashes in both games.
    #[cfg(test)]
    pub fn simulated(half_points: usize, crasher: Option<usize>) -> Self {
        let points = crasher.map_or(half_points, |seat| 4 * seat) as u8;
        let mut pair = Self::drawn_up([points / 2, points.div_ceil(2)]);
        if crasher.is_some() {
            let crash = crate::game::Ending::Fault(crate::game::FaultKind::Crash);
            pair.0.iter_mut().for_each(|game| game.ending = crash);
        }
        pair
    }
}

impl Score {
    pub fn new(rules: CountingRules) -> Self {
        Self { rules, ..Self::default() }
    }

    /// Goes on from pairs in which neither side had a fault.
    pub fn of_faultless(rules: CountingRules, tally: Tally) -> Self {
        let (faultless, played) = (tally.pentanomial, tally.pentanomial.pairs());
        Self { tally, faultless, played, without_faults_of: [faultless; 2], ..Self::new(rules) }
    }

    /// Takes the pair of the next opening, unless it repeats an earlier one move for move.
    pub fn add(&mut self, pair: &PairSummary) {
        let opening = self.played % self.rules.openings.max(1);
        self.played += 1;
        let half_points: u8 = pair.half_points().iter().sum();
        if self.rules.is_checked() && !self.rules.games_repeat {
            if !self.seen.insert(pair.0[0].hash ^ pair.0[1].hash.rotate_left(1)) {
                self.repeats_in_a_row += 1;
                return;
            }
            self.repeats_in_a_row = 0;
            self.by_opening.add(opening as usize, half_points);
        }
        self.tally.add_pair(pair.half_points());
        self.same_game_pairs += u64::from(pair.is_same_game_twice());
        self.add_faults(pair, half_points.into());
        self.add_effort(pair);
        if self.pairs().is_multiple_of(1 << self.thinned) {
            self.history.push(self.counts());
        }
        if self.history.len() == HISTORY_POINTS {
            self.thinned += 1;
            self.history.retain(|point| point.pairs.pairs().is_multiple_of(1 << self.thinned));
        }
    }

    fn add_faults(&mut self, pair: &PairSummary, half_points: usize) {
        let faults = pair.faults();
        for side in (0..2).filter(|&side| !faults[side]) {
            self.without_faults_of[side].add(half_points);
        }
        if faults == [false; 2] {
            self.faultless.add(half_points);
        }
    }

    fn add_effort(&mut self, pair: &PairSummary) {
        let mut efforts = [Effort::default(); 2];
        for (game, white) in pair.0.iter().zip([0, 1]) {
            efforts[white] += game.effort[0];
            efforts[1 - white] += game.effort[1];
        }
        self.effort.iter_mut().zip(efforts).for_each(|(sum, more)| *sum += more);
        if efforts.iter().all(|effort| effort.moves > 0 && effort.micros > 0) {
            let [own, other] = efforts.map(|effort| effort.micros as f64 / effort.moves as f64);
            self.time_ratios.add(libm::log(own / other));
        }
    }

    /// Those that count.
    pub fn pairs(&self) -> u64 {
        self.tally.pentanomial.pairs()
    }

    /// Repeats included.
    pub fn played(&self) -> u64 {
        self.played
    }

    pub fn faulty_pairs(&self, side: usize) -> u64 {
        self.pairs() - self.without_faults_of[side].pairs()
    }

    /// The pairs that were the same game twice, if the engines have yet to differ by a move. A
    /// fault of the baseline is no difference in the candidate's favour.
    pub fn identical_pairs(&self) -> Option<u64> {
        let aside = self.pairs_set_aside();
        Some(self.same_game_pairs).filter(|&same| same > 0 && same + aside == self.pairs())
    }

    /// The side that takes notably longer a move, beyond what noise explains, and how many times
    /// as long.
    pub fn slower_side(&self) -> Option<(usize, f64)> {
        let (mean, error) = self.time_ratios.mean_and_error()?;
        let is_sure = (mean.abs() - STANDARD_ERRORS * error).exp() > PROCESS_LUCK;
        let is_notable = mean.abs().exp() > NOTABLE_SLOWDOWN;
        (is_sure && is_notable && self.time_ratios.count >= FEWEST_TIMED_PAIRS)
            .then(|| (usize::from(mean < 0.0), mean.abs().exp()))
    }

    /// The LLR that decides. An accept must also hold without the baseline's faults.
    pub fn llr(&self, sprt: &Sprt) -> f64 {
        self.counts().llr(sprt)
    }

    /// The counts over time, ending with the present ones.
    pub fn history(&self) -> impl Iterator<Item = Pentanomial> {
        self.course().map(|counts| counts.pairs)
    }

    /// The same for the games so far and the LLR there.
    pub fn llr_history(&self, sprt: &Sprt) -> impl Iterator<Item = (u64, f64)> {
        self.course().map(|counts| (2 * counts.pairs.pairs(), counts.llr(sprt)))
    }

    fn course(&self) -> impl Iterator<Item = Counts> {
        let earlier = self.history.iter().filter(|point| point.pairs.pairs() < self.pairs());
        earlier.copied().chain((self.pairs() > 0).then(|| self.counts()))
    }

    fn counts(&self) -> Counts {
        Counts {
            pairs: self.tally.pentanomial,
            sound: (self.pairs_set_aside() > 0).then_some(self.without_faults_of[1]),
            design_effect: self.design_effect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_history_of_a_long_run_stays_short_and_ends_at_the_present() {
        let mut score = Score::new(CountingRules::AMPLE);
        (0..100_001).for_each(|_| score.add(&PairSummary::drawn_up([1, 2])));
        let history: Vec<u64> = score.history().map(|point| point.pairs()).collect();
        assert!((200..=400).contains(&history.len()) && history.is_sorted());
        assert_eq!(history.last(), Some(&100_001));
    }
}
