//! Which variant seems best, which others still may be, and so which two should play next.
//!
//! All of it comes from draws of the model's posterior, as in Thompson sampling.

use std::f64::consts::TAU;

use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::model::{Model, Variant};

const DRAWS: usize = 64;
/// The best variant is sought from so many of the draws' own, as a climb may end on a lesser top.
const CLIMBS: usize = 8;
/// A side's opponent is the one of so many contenders that differs from it in most keys.
const OPPONENTS: usize = 8;
/// The following are shares of the width of the test's bounds. A notable difference is nearer to
/// the upper bound than to the lower.
pub const NOTABLE: f64 = 0.5;
/// A smaller gain is no reason to leave the baseline's value.
const NEGLIGIBLE: f64 = 0.125;
/// The search ends when this is left to gain for each key.
const LITTLE_LEFT: f64 = 0.1;

pub struct Outlook {
    /// The strongest, but with the baseline's value wherever that does as well.
    pub best: Variant,
    /// By key: whether all its values do as well as the baseline's.
    pub makes_no_difference: Vec<bool>,
    /// By how much the truly best variant is expected to beat the one that seems so.
    pub elo_left: f64,
    /// The best variant of each draw.
    contenders: Vec<Variant>,
}

/// Stored runs depend on these draws, so they take nothing from `rand` but the generator.
pub struct Random(pub Pcg64Mcg);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    /// By Box and Muller's method.
    fn normal(&mut self) -> f64 {
        let mut uniform = || (self.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30);
        (-2.0 * libm::log(uniform())).sqrt() * libm::cos(TAU * uniform())
    }
}

impl Outlook {
    /// `plays_alike` says of a key that its values have long changed no game.
    pub fn new(
        model: &Model,
        baseline: &Variant,
        plays_alike: impl Fn(usize) -> bool,
        random: &mut Random,
    ) -> Self {
        let (terms, mean) = (&model.terms, &model.fit.elos);
        let mut draw = |_| model.fit.draw(&Vec::from_iter(mean.iter().map(|_| random.normal())));
        let draws: Vec<Vec<f64>> = (0..DRAWS).map(&mut draw).collect();
        let near = terms.climb(mean, baseline.clone());
        let mut contender = |draw: &Vec<f64>| {
            let anywhere = (0..terms.keys()).map(|key| random.below(terms.values(key))).collect();
            terms.best_from(draw, [near.clone(), anywhere])
        };
        let contenders: Vec<Variant> = draws.iter().map(&mut contender).collect();
        let starts = [near].into_iter().chain(contenders.iter().take(CLIMBS).cloned());
        let mut best = terms.best_from(mean, starts);

        let lead = |(draw, its_best): (&Vec<f64>, &Variant)| {
            (terms.elo(draw, its_best) - terms.elo(draw, &best)).max(0.0)
        };
        let elo_left = draws.iter().zip(&contenders).map(lead).sum::<f64>() / DRAWS as f64;
        let mut makes_no_difference = Vec::new();
        for (key, &usual) in baseline.iter().enumerate() {
            let effects = |elos: &Vec<f64>| {
                let along = terms.along(elos, &best, key);
                Vec::from_iter(along.iter().map(|elo| elo - along[usual]))
            };
            let (mean, drawn) = (effects(mean), Vec::from_iter(draws.iter().map(effects)));
            let is_level = is_level(&mean, &drawn, model.width_elo(), plays_alike(key));
            if is_level || mean[best[key]] < NEGLIGIBLE * model.width_elo() {
                best[key] = usual;
            }
            makes_no_difference.push(is_level);
        }
        Self { best, makes_no_difference, elo_left, contenders }
    }

    pub fn leaves_little_to_gain(&self, model: &Model) -> bool {
        self.elo_left <= LITTLE_LEFT * model.width_elo() * self.best.len() as f64
    }

    /// Two variants that may each be the best. A pair tells of every key in which they differ.
    pub fn next_sides(&self, model: &Model, random: &mut Random) -> [Variant; 2] {
        let mut contender = |_| &self.contenders[random.below(DRAWS)];
        let first = contender(0);
        let distance = |other: &&Variant| first.iter().zip(*other).filter(|(a, b)| a != b).count();
        let mut second =
            (0..=OPPONENTS).map(contender).max_by_key(distance).unwrap_or(first).clone();
        while second == *first {
            let key = random.below(first.len());
            second[key] = random.below(model.terms.values(key));
        }
        [first.clone(), second]
    }
}

/// Whether a key's effects are all known to be small, from their means and their draws.
fn is_level(mean: &[f64], drawn: &[Vec<f64>], width_elo: f64, plays_alike: bool) -> bool {
    mean.iter().enumerate().all(|(value, elo)| {
        let squares = drawn.iter().map(|draw| (draw[value] - elo) * (draw[value] - elo));
        let error = (squares.sum::<f64>() / DRAWS as f64).sqrt();
        let is_known_small = elo.abs() <= NOTABLE * width_elo && error <= width_elo;
        is_known_small || (plays_alike && elo.abs() <= error)
    })
}
