//! The figures of a sweep's model that are shown: of each value, and of two values together.

use serde::Serialize;

use super::{Search, Sweep, with};
use crate::kinds::sweep::model::{Model, Variant};
use crate::kinds::sweep::outlook::{NOTABLE, Outlook};
use crate::stats::{Fit, Z_95};

/// Two values are said to interact at so many standard errors, as there are many twos to look at.
const ERRORS_OF_AN_INTERACTION: f64 = 3.0;
/// Of a longer list, so many values stand for it where two keys meet.
const MAX_CROSSED_VALUES: usize = 12;

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Lead {
    /// By the model, with half of its 95% interval.
    pub elo: f64,
    pub elo_error: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum KeyState {
    Settled,
    Open,
    #[strum(to_string = "makes no difference")]
    NoDifference,
}

/// All other keys are held at the best variant, since that is where the games were played.
pub struct Effects<'a> {
    model: &'a Model,
    outlook: &'a Outlook,
    fit: Fit,
    cautious: Fit,
    pub best: &'a Variant,
    baseline: &'a Variant,
}

/// Two keys that interact, and the values that show it most clearly.
pub struct Interaction {
    pub keys: [usize; 2],
    pub values: [usize; 2],
    /// What the two values give together, beyond the sum of what they give apart.
    pub lead: Lead,
}

impl Lead {
    fn errors(&self) -> f64 {
        Z_95 * self.elo.abs() / self.elo_error
    }
}

impl<'a> Effects<'a> {
    pub fn new(sweep: &'a Sweep) -> Self {
        let Search { model, outlook, .. } = &sweep.search;
        let baseline = &sweep.plan.baseline;
        let best =
            sweep.winner().unwrap_or(if sweep.search.is_over() { baseline } else { &outlook.best });
        let [fit, cautious] = match &sweep.closing {
            Some((tested, closing)) => {
                model.fits_with_test([tested, baseline], closing.test.score.tally.pentanomial)
            }
            None => [model.fit.clone(), model.cautious_fit()],
        };
        Self { model, outlook, fit, cautious, best, baseline }
    }

    fn of_row(&self, row: &[f64]) -> Lead {
        Lead { elo: self.fit.of_row(row).0, elo_error: Z_95 * self.cautious.of_row(row).1 }
    }

    pub fn lead(&self, first: &[usize], second: &[usize]) -> Lead {
        self.of_row(&self.model.terms.row(first, second))
    }

    /// Against the baseline's value of its key.
    pub fn of_value(&self, key: usize, value: usize) -> Lead {
        self.lead(&with(self.best, key, value), &with(self.best, key, self.baseline[key]))
    }

    /// A key is settled when no other value's interval reaches notably above the one to take.
    pub fn state(&self, key: usize) -> KeyState {
        let may_be_better = |value| {
            let Lead { elo, elo_error } = self.lead(&with(self.best, key, value), self.best);
            elo + elo_error > NOTABLE * self.model.width_elo()
        };
        if self.outlook.makes_no_difference[key] && self.best[key] == self.baseline[key] {
            KeyState::NoDifference
        } else if (0..self.model.terms.values(key)).any(may_be_better) {
            KeyState::Open
        } else {
            KeyState::Settled
        }
    }

    /// Against the baseline's values of both keys.
    pub fn of_two_values(&self, keys: [usize; 2], values: [usize; 2]) -> Lead {
        self.of_row(&self.row_of_two(keys, values))
    }

    fn row_of_two(&self, [a, b]: [usize; 2], values: [usize; 2]) -> Vec<f64> {
        let variant = |[of_a, of_b]: [usize; 2]| with(&with(self.best, a, of_a), b, of_b);
        self.model.terms.row(&variant(values), &variant([self.baseline[a], self.baseline[b]]))
    }

    pub fn crossed_values(&self, key: usize) -> Vec<usize> {
        let values = self.model.terms.values(key);
        (0..values).step_by(values.div_ceil(MAX_CROSSED_VALUES)).collect()
    }

    /// The clearest first.
    pub fn interactions(&self) -> Vec<Interaction> {
        let twos = self.model.terms.groups.iter().skip(self.model.terms.keys());
        let mut shown: Vec<Interaction> = twos.filter_map(|it| self.clearest(it.keys)).collect();
        shown.retain(|it| it.lead.errors() >= ERRORS_OF_AN_INTERACTION);
        shown.sort_by(|a, b| b.lead.errors().total_cmp(&a.lead.errors()));
        shown
    }

    fn clearest(&self, keys: [usize; 2]) -> Option<Interaction> {
        let usual = keys.map(|key| self.baseline[key]);
        let mut found = Vec::new();
        for a in self.crossed_values(keys[0]).into_iter().filter(|&a| a != usual[0]) {
            for b in self.crossed_values(keys[1]).into_iter().filter(|&b| b != usual[1]) {
                let mut row = self.row_of_two(keys, [a, b]);
                for apart in [[a, usual[1]], [usual[0], b]] {
                    let apart = self.row_of_two(keys, apart);
                    row.iter_mut().zip(apart).for_each(|(cell, apart)| *cell -= apart);
                }
                found.push(Interaction { keys, values: [a, b], lead: self.of_row(&row) });
            }
        }
        found.into_iter().max_by(|a, b| a.lead.errors().total_cmp(&b.lead.errors()))
    }
}
