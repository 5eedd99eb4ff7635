//! How large the effects of each key are, and of each two keys together, as learned from the games.
//!
//! Each size is the usual one pooled with what the fit shows, by the evidence approximation of
//! MacKay's "Bayesian Interpolation" (1992). Keys with large effects are expected to interact more.

use super::terms::{Group, Terms};
use crate::stats::Fit;

/// The variance of all a key's interactions together, as a share of its own, until the games tell.
const USUAL_INTERACTIONS: f64 = 0.2;
/// What is usual counts as so many well-measured terms: for a key, for all interactions, and for one.
const WEIGHT_FOR_KEY: f64 = 2.0;
const WEIGHT_FOR_INTERACTIONS: f64 = 2.0;
const WEIGHT_FOR_INTERACTION: f64 = 4.0;

/// By group of terms, the variance of its effects in Elo squared.
#[derive(Clone)]
pub struct Sizes(Vec<f64>);

/// What a fit shows of a group's size.
#[derive(Clone, Copy, Default)]
struct Shown {
    squares: f64,
    /// How many of its terms the games, and not the prior, have decided.
    measured_terms: f64,
}

impl Shown {
    fn pooled_with(self, usual: f64, weight: f64) -> f64 {
        (weight * usual + self.squares) / (weight + self.measured_terms)
    }
}

impl Sizes {
    pub fn new(terms: &Terms, usual_elo: f64) -> Self {
        let share = |group| if group < terms.keys() { 1.0 } else { usual_share(terms) };
        Self((0..terms.groups.len()).map(|group| share(group) * usual_elo * usual_elo).collect())
    }

    /// The prior's, by term.
    pub fn variances(&self, terms: &Terms) -> Vec<f64> {
        let of_group = |(group, size): (&Group, &f64)| {
            let size = *size;
            group.terms.clone().map(move |term| size * terms.shares[term])
        };
        terms.groups.iter().zip(&self.0).flat_map(of_group).collect()
    }

    /// `fit` must have been made with the present sizes.
    pub fn learn(&mut self, terms: &Terms, fit: &Fit, usual_elo: f64) {
        let (before, after) = (self.variances(terms), fit.variances());
        let mut shown = vec![Shown::default(); terms.groups.len()];
        for (group, shown) in terms.groups.iter().zip(&mut shown) {
            for term in group.terms.clone() {
                shown.squares += fit.elos[term] * fit.elos[term] / terms.shares[term];
                shown.measured_terms += 1.0 - after[term] / before[term];
            }
        }
        let (of_keys, of_interactions) = self.0.split_at_mut(terms.keys());
        for (size, shown) in of_keys.iter_mut().zip(&shown) {
            *size = shown.pooled_with(usual_elo * usual_elo, WEIGHT_FOR_KEY);
        }

        let of_its_keys = |group: &Group| (of_keys[group.keys[0]] * of_keys[group.keys[1]]).sqrt();
        let interactions = terms.groups.iter().zip(shown).skip(terms.keys());
        let mut all = Shown::default();
        for (group, shown) in interactions.clone() {
            all.squares += shown.squares / of_its_keys(group);
            all.measured_terms += shown.measured_terms;
        }
        let share = all.pooled_with(usual_share(terms), WEIGHT_FOR_INTERACTIONS);
        for (size, (group, shown)) in of_interactions.iter_mut().zip(interactions) {
            *size = shown.pooled_with(share * of_its_keys(group), WEIGHT_FOR_INTERACTION);
        }
    }
}

/// That of one interaction.
fn usual_share(terms: &Terms) -> f64 {
    USUAL_INTERACTIONS / (terms.keys().max(2) - 1) as f64
}
