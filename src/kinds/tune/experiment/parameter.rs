//! A number to tune, and the random choices that vary it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::game::Override;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TunedParameter {
    pub key: String,
    pub is_integer: bool,
    pub start: f64,
    pub min: f64,
    pub max: f64,
    /// How far the last pair probes on either side of the value.
    pub c_end: f64,
    /// The share of that distance by which one won game moves the value, in the last pair.
    pub r_end: f64,
    /// Whether the tune finds the step itself. `c_end` is then a first guess, and `r_end` unused.
    #[serde(default)]
    pub finds_step: bool,
    /// A switch that is on while the value is above 0, where a stored key has since been split in two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub switch: Option<String>,
}

/// The random choices for one parameter in one pair.
#[derive(Clone, Copy, Debug)]
pub struct Perturbation {
    /// 1 if the first engine gets the higher value, else -1.
    pub sign: f64,
    /// 1 or -1: the way in which both values are shifted, where a schedule shifts them.
    pub shift_sign: f64,
    /// From 0 to 1. Both sides round by it, so that a whole step always lies between them.
    rounding: f64,
}

impl Perturbation {
    /// A hash in place of a generator's state, so that a job and its result find the same choices.
    pub fn new(seed: u64, pair: u64, parameter: usize) -> Self {
        let place = u128::from(pair) << 64 | parameter as u128;
        let bits = xxh3_64_with_seed(&place.to_le_bytes(), seed);
        let [sign, shift_sign] = [1, 2].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 });
        Self { sign, shift_sign, rounding: (bits >> 32) as f64 / (1u64 << 32) as f64 }
    }
}

impl TunedParameter {
    pub fn overrides(&self, value: f64) -> impl Iterator<Item = Override> + use<> {
        let switch = self.switch.clone().map(|key| (key, (value > 0.0).to_string()));
        [(self.key.clone(), value.to_string())].into_iter().chain(switch)
    }

    /// The two values of a pair always differ at this step.
    pub fn least_step(&self) -> f64 {
        if self.is_integer { 0.5 } else { 0.0 }
    }

    /// Where the search for a step begins. A start that is small for its range shows that the range
    /// is wider than the values that make sense.
    pub fn first_step(&self) -> f64 {
        (self.start.abs() / 4.0).clamp(self.c_end / 4.0, self.c_end).max(self.least_step())
    }

    /// The values for the first and the second engine of a pair.
    pub fn around(&self, centre: f64, step: f64, perturbation: Perturbation) -> [f64; 2] {
        [1.0, -1.0].map(|side| {
            let value = centre + side * perturbation.sign * step;
            self.usable(if self.is_integer {
                (value + perturbation.rounding).floor()
            } else {
                value
            })
        })
    }

    /// In range, and whole or else with no digits far finer than `c_end`, but for the start's own.
    pub fn usable(&self, value: f64) -> f64 {
        if value == self.start && !self.is_integer {
            return value;
        }
        let rounded = if self.is_integer {
            value.round()
        } else {
            let scale = libm::pow(10.0, (3.0 - libm::log10(self.c_end).floor()).max(0.0));
            (value * scale).round() / scale
        };
        // Adding zero turns -0 into 0.
        rounded.clamp(self.min, self.max) + 0.0
    }

    /// The start as the engine takes it.
    pub fn usable_start(&self) -> f64 {
        self.usable(self.start)
    }
}
