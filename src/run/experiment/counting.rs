//! What a verdict may rest on, and what is left in doubt.
//!
//! Every kind of run counts its pairs in a [`Score`], and asks this file what they support.

use serde::{Deserialize, Serialize};

use super::Score;
use crate::stats::{Margins, Model, Sprt, Strength, Verdict, sign_test};

/// A run under a clock ends when so many pairs in a row, and a whole lap, repeat earlier ones.
const REPEATS_IN_A_ROW: u64 = 8;
/// At this variance ratio, endless further laps would add only a twentieth to the evidence.
const SPENT_RATIO: f64 = 20.0;
/// The ratio is not judged on fewer pairs.
const SPENT_PAIRS: u64 = 100;
/// An undecided candidate is not harmless if it faults in more than one pair of so many.
const PAIRS_PER_FAULT: u64 = 100;

/// Which pairs count. A run stores its rule, so that it always reports as it was played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counting {
    /// Each pair as if it were independent and sound. Only the loading of a stored run chooses this.
    EveryPair,
    /// No repeats, and no accept that needs the baseline's faults.
    #[default]
    Checked,
    /// `--count-faults`: no repeats.
    CheckedWithFaults,
}

/// What a run knows of its evidence before the first game.
#[derive(Clone, Copy, Debug, Default)]
pub struct CountingRules {
    pub counting: Counting,
    /// The distinct openings, which a score takes in turn.
    pub openings: u64,
    /// Whether an opening played again by the same engines gives the same games.
    pub games_repeat: bool,
}

/// Something that changes the meaning of a result, and so belongs in its headline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Doubt {
    /// The run ended because more games from its book would be no new evidence.
    BookRanOut { openings: u64 },
    /// Openings were played again, so their pairs weigh less.
    BookCameRound { openings: u64 },
    /// These pairs repeated earlier ones move for move, and did not count.
    RepeatedPairs { pairs: u64 },
    /// The baseline faulted in these pairs.
    BaselineFaults { pairs: u64 },
    /// The candidate faulted in these pairs.
    CandidateFaults { pairs: u64 },
    /// At least so many games of a round robin, a sweep or a PGN file ended by an engine's fault.
    Faults { games: u64 },
    /// The pairs are too few for sound intervals.
    FewPairs { pairs: u64 },
    /// The engines play the same moves, so they can differ only in speed, which the limit ignores.
    SpeedNotTested,
    /// The error of the measured speed is large enough to change the verdict.
    SpeedCouldOverturn { elo_error: f64 },
    /// The charge for speed altered no game, so only the measured speed can decide.
    ChargeChangedNoGame { ratio: f64 },
    /// Despite the charge, the candidate's moves took so many times as long. Such a test is not accepted.
    UnpaidTime { ratio: f64 },
    /// The verdict waits for the depth check, at so many nodes.
    AwaitsDepthCheck { nodes: u64 },
    /// In the depth check the lead is so much smaller that a deeper search may turn it. Such a test has
    /// no verdict.
    DepthCouldOverturn { nodes: u64, elo: Option<f64>, elo_error: Option<f64> },
    /// These pairs of the depth check had an engine's fault.
    FaultsInDepthCheck { pairs: u64 },
    /// Under a clock, this shard's score or its faults differ from the others' beyond chance.
    ShardStandsApart { shard: u64 },
}

/// What the pairs so far support.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Verdict(Verdict),
    /// The verdict would hang on how the baseline's faults are counted.
    OnlyWithFaults,
}

/// Why an undecided candidate may not be let through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objection {
    NoGames,
    Faults,
    BookRanOut,
    ShownWeaker,
    /// By the games of a depth check that has not ended.
    WeakerWithDepth,
    UnpaidTime,
    Depth,
}

impl CountingRules {
    /// The most pairs that two engines play; `None` when the book may come round.
    pub fn fresh_pairs(&self) -> Option<u64> {
        self.games_repeat.then_some(self.openings)
    }

    pub fn is_checked(&self) -> bool {
        self.counting != Counting::EveryPair
    }

    /// A book that never ends, between engines that repeat their games.
    #[cfg(test)]
    pub const AMPLE: Self =
        Self { counting: Counting::Checked, openings: 1 << 40, games_repeat: true };

    /// A book of so many openings, between engines that repeat their games.
    #[cfg(test)]
    pub fn of_book(openings: u64) -> Self {
        Self { openings, ..Self::AMPLE }
    }
}

impl Score {
    /// The stopping rule, to ask after every pair: `None` means play on.
    pub fn support(&self, sprt: &Sprt) -> Option<Support> {
        let design_effect = self.design_effect();
        if self.rules.openings == 1 && design_effect > 1.0 {
            return None;
        }
        let decide = |pairs| sprt.decide(pairs, design_effect);
        let with_all = decide(&self.tally.pentanomial);
        if with_all == Some(Verdict::Reject) || self.pairs_set_aside() == 0 {
            return with_all.map(Support::Verdict);
        }
        // Without the baseline's faults the candidate's own weigh against it alone, so a reject
        // must hold without those too.
        match (with_all, decide(&self.without_faults_of[1])) {
            (Some(Verdict::Accept), Some(Verdict::Accept)) => {
                Some(Support::Verdict(Verdict::Accept))
            }
            (_, Some(Verdict::Reject)) if decide(&self.faultless) == Some(Verdict::Reject) => {
                Some(Support::Verdict(Verdict::Reject))
            }
            (_, Some(Verdict::Reject)) => Some(Support::OnlyWithFaults),
            (Some(Verdict::Accept), _) if self.is_mostly_set_aside() => {
                Some(Support::OnlyWithFaults)
            }
            _ => None,
        }
    }

    /// The lead to show, which allows for the stop if `sprt` has decided.
    pub fn strength(&self, sprt: Option<&Sprt>) -> Option<Strength> {
        let stop = sprt.and_then(|sprt| match self.support(sprt)? {
            Support::Verdict(verdict) => Some((sprt, verdict)),
            Support::OnlyWithFaults => None,
        });
        self.tally.pentanomial.strength(self.margins(), stop)
    }

    /// The pairs that an accept must also do without.
    pub fn pairs_set_aside(&self) -> u64 {
        if self.rules.counting == Counting::Checked { self.faulty_pairs(1) } else { 0 }
    }

    fn is_mostly_set_aside(&self) -> bool {
        2 * self.pairs_set_aside() > self.pairs()
    }

    /// Whether more pairs from this book would be no new evidence.
    pub fn is_book_spent(&self) -> bool {
        let CountingRules { openings, games_repeat, .. } = self.rules;
        if games_repeat {
            return self.played() >= openings;
        }
        self.repeats_in_a_row >= openings.max(REPEATS_IN_A_ROW)
            || (self.pairs() >= SPENT_PAIRS
                && self.by_opening.variance_ratio(&self.tally.pentanomial) >= SPENT_RATIO)
    }

    /// How many of its pairs are worth one from an opening of its own.
    pub fn design_effect(&self) -> f64 {
        self.by_opening.design_effect(&self.tally.pentanomial)
    }

    /// The 95% intervals for a fixed number of pairs, where there are pairs and openings enough for them.
    pub fn margins(&self) -> Option<Margins> {
        let pairs = &self.tally.pentanomial;
        match self.rules.is_checked() {
            true => pairs.margins(self.design_effect()).filter(|_| self.rules.openings > 1),
            false => pairs.estimate().map(Margins::from),
        }
    }

    /// The side that is stronger beyond chance, also without the other side's faults.
    pub fn stronger_side(&self) -> Option<usize> {
        let elo = self.tally.pentanomial.estimate()?.elo;
        let side = usize::from(elo < 0.0);
        let sound = &self.without_faults_of[1 - side];
        let (lead, error) = (sound.estimate()?.elo, sound.margins(self.design_effect())?.elo);
        (elo.abs() > self.margins()?.elo && lead * elo.signum() > error).then_some(side)
    }

    /// For several scores together.
    pub fn faults_among<'a>(scores: impl Iterator<Item = &'a Self>) -> Option<Doubt> {
        let games = scores.map(|score| score.faulty_pairs(0) + score.faulty_pairs(1)).sum();
        (games > 0).then_some(Doubt::Faults { games })
    }

    /// `ran_out` says that the run ended for want of openings.
    pub fn doubts(&self, ran_out: bool) -> Vec<Doubt> {
        let (openings, pairs) = (self.rules.openings, self.pairs());
        let some = |count: u64| (count > 0).then_some(count);
        let is_few = pairs > 0 && self.tally.pentanomial.margins(1.0).is_none();
        let doubts = [
            ran_out.then_some(Doubt::BookRanOut { openings }),
            (!ran_out && self.played() > openings).then_some(Doubt::BookCameRound { openings }),
            some(self.played() - pairs).map(|pairs| Doubt::RepeatedPairs { pairs }),
            some(self.faulty_pairs(1)).map(|pairs| Doubt::BaselineFaults { pairs }),
            some(self.faulty_pairs(0)).map(|pairs| Doubt::CandidateFaults { pairs }),
            is_few.then_some(Doubt::FewPairs { pairs }),
        ];
        doubts.into_iter().flatten().collect()
    }

    /// For a gate that lets an undecided test pass: `None` if nothing speaks against the candidate.
    pub fn objection(&self, sprt: &Sprt, ran_out: bool) -> Option<Objection> {
        if self.pairs() == 0 {
            Some(Objection::NoGames)
        } else if ran_out {
            Some(Objection::BookRanOut)
        } else if self.faulty_pairs(0) * PAIRS_PER_FAULT > self.pairs()
            || self.is_mostly_set_aside()
        {
            Some(Objection::Faults)
        } else {
            self.is_shown_weaker(sprt).then_some(Objection::ShownWeaker)
        }
    }

    /// Weaker than the baseline and than the lower bound. An SPRT with close bounds needs hundreds
    /// of games to reject even a candidate that loses them all.
    pub fn is_shown_weaker(&self, sprt: &Sprt) -> bool {
        let sound = &self.without_faults_of[1];
        let pairs = if self.pairs_set_aside() > 0 { sound } else { &self.tally.pentanomial };
        let (won, lost) = (pairs.0[3] + pairs.0[4], pairs.0[0] + pairs.0[1]);
        let Some((estimate, margins)) = pairs.estimate().zip(pairs.margins(1.0)) else {
            // An equal engine seldom scores so little, even in one pair.
            let has_an_eighth_at_most =
                pairs.pairs() > 0 && 2 * pairs.half_points() <= pairs.pairs();
            return has_an_eighth_at_most || (lost > won && sign_test(won, lost) / 2.0 < sprt.beta);
        };
        let at_best = match sprt.model {
            Model::Normalized => estimate.nelo + margins.nelo,
            Model::Logistic => margins.highest_elo,
        };
        at_best < sprt.elo0.min(0.0)
    }
}
