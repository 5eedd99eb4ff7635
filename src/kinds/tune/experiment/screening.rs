//! The first part of the pilot: finds the parameters that change no move.
//!
//! Engines that play alike make a pair the same game twice. One pair that differs clears the one
//! parameter that it varied. The rest are tried together, so many unread ones cost little more
//! than one.

use std::collections::VecDeque;

use super::parameter::{Perturbation, TunedParameter};

/// Parameters are dropped when so many pairs that vary them all are each the same game twice.
pub const SCREENING_PAIRS: usize = 20;

/// The distances from the start that pairs try in turn, in first steps.
const DISTANCES: [f64; 3] = [4.0, 16.0, f64::INFINITY];

#[derive(Clone, Copy)]
enum ScreeningRound {
    /// So many pairs for each suspect.
    Alone(usize),
    Together,
}

const ROUNDS: [ScreeningRound; 7] = {
    use ScreeningRound::{Alone, Together};
    [Alone(1), Alone(1), Together, Alone(4), Together, Alone(12), Together]
};

pub struct Screening {
    /// The parameters that have yet to change a move.
    suspects: Vec<usize>,
    rounds_begun: usize,
    /// What each pair of this round that has no result yet varies.
    waiting: VecDeque<Vec<usize>>,
    /// Whether this round varies all suspects, and has shown no difference.
    is_all_alike: bool,
    pairs_left: u64,
}

impl Screening {
    /// It plays at most `most_pairs`, and keeps whatever it has not settled by then.
    pub fn new(parameters: &[TunedParameter], most_pairs: u64) -> Self {
        Self {
            suspects: (0..parameters.len()).filter(|&i| parameters[i].finds_step).collect(),
            rounds_begun: 0,
            waiting: VecDeque::new(),
            is_all_alike: false,
            pairs_left: most_pairs,
        }
    }

    /// The values of the next round's pairs, the first of which is pair `first` of the run. It is
    /// empty once the screening is over.
    pub fn next_round(
        &mut self,
        parameters: &[TunedParameter],
        seed: u64,
        first: u64,
    ) -> Vec<Vec<[f64; 2]>> {
        let round = ROUNDS.get(self.rounds_begun).filter(|_| !self.suspects.is_empty());
        let varied: Vec<Vec<usize>> = match round {
            Some(_) if self.is_all_alike => Vec::new(),
            Some(&ScreeningRound::Alone(pairs)) => {
                self.suspects.iter().flat_map(|&suspect| vec![vec![suspect]; pairs]).collect()
            }
            Some(ScreeningRound::Together) => vec![self.suspects.clone(); SCREENING_PAIRS],
            None => Vec::new(),
        };
        if varied.is_empty() || varied.len() as u64 > self.pairs_left {
            return Vec::new();
        }
        self.is_all_alike = matches!(round, Some(ScreeningRound::Together));
        let is_early = self.rounds_begun < 2;
        self.rounds_begun += 1;
        self.pairs_left -= varied.len() as u64;
        self.waiting = varied.into();
        let pair = |(varied, pair): (&Vec<usize>, u64)| {
            // Most parameters show at once, and are spared values that the engine may not survive.
            let distance = DISTANCES[if is_early { 0 } else { pair as usize % DISTANCES.len() }];
            let values = parameters.iter().enumerate().map(|(i, parameter)| {
                let (start, choice) = (parameter.usable_start(), Perturbation::new(seed, pair, i));
                if varied.binary_search(&i).is_ok() {
                    [moved(parameter, choice.sign * distance), start]
                } else if self.is_all_alike && choice.shift_sign > 0.0 {
                    // A margin may act only once the depth that it belongs to has left zero.
                    [moved(parameter, choice.sign * DISTANCES[0]); 2]
                } else {
                    [start; 2]
                }
            });
            values.collect()
        };
        self.waiting.iter().zip(first..).map(pair).collect()
    }

    pub fn record(&mut self, is_same_game_twice: bool) {
        let Some(varied) = self.waiting.pop_front() else { return };
        if !is_same_game_twice {
            self.is_all_alike = false;
            self.suspects.retain(|&suspect| varied != [suspect]);
        }
    }

    /// The parameters that changed no move, once the screening is over.
    pub fn dropped(&self) -> &[usize] {
        if self.is_all_alike { &self.suspects } else { &[] }
    }
}

/// So many first steps from the start, or the other way if the start is at that limit.
fn moved(parameter: &TunedParameter, steps: f64) -> f64 {
    let [this_way, other_way] = [steps, -steps]
        .map(|steps| parameter.usable(parameter.start + steps * parameter.first_step()));
    if this_way == parameter.usable_start() { other_way } else { this_way }
}
