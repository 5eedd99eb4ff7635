//! How much less pairs tell once their openings repeat.
//!
//! An opening may suit one engine, and then its pairs err alike however often it is played. This is
//! cluster sampling, with openings as the clusters; the measure is Kish's design effect.

use super::Pentanomial;
use super::elo::{Z_95, student_95};

#[derive(Clone, Debug, Default)]
pub struct ByOpening {
    /// For each opening, its pairs and their half points.
    openings: Vec<(u32, u32)>,
    /// Sums over the openings of pairs², pairs × half points and half points².
    squares: [f64; 3],
    played: u64,
    /// Widens the variance for being known from so few openings. Set once one of them repeats.
    widening: Option<f64>,
}

impl ByOpening {
    /// Openings are numbered from 0, and all come once before any comes again.
    pub fn add(&mut self, opening: usize, half_points: u8) {
        self.openings.resize(self.openings.len().max(opening + 1), (0, 0));
        let before = self.openings[opening];
        let after = (before.0 + 1, before.1 + u32::from(half_points));
        self.openings[opening] = after;
        let squares = |(pairs, points): (u32, u32)| {
            let (pairs, points) = (f64::from(pairs), f64::from(points));
            [pairs * pairs, pairs * points, points * points]
        };
        for (index, sum) in self.squares.iter_mut().enumerate() {
            *sum += squares(after)[index] - squares(before)[index];
        }
        if before.0 == 0 {
            self.played += 1;
        } else if self.widening.is_none() {
            self.widening = Some((student_95(self.played.max(2) - 1) / Z_95).powi(2));
        }
    }

    /// The variance of the score as the openings show it, over what independent pairs would give.
    /// `pairs` are those that were added. One opening is one observation, however often it came.
    pub fn variance_ratio(&self, pairs: &Pentanomial) -> f64 {
        let Some(sample) = pairs.sample().filter(|_| self.widening.is_some()) else { return 1.0 };
        if self.played == 1 {
            return sample.size;
        }
        let (openings, mean) = (self.played as f64, 4.0 * sample.mean);
        let [pairs_squared, product, points_squared] = self.squares;
        let scatter = points_squared - 2.0 * mean * product + mean * mean * pairs_squared;
        openings / (openings - 1.0) * scatter / (16.0 * sample.size * sample.variance)
    }

    /// How many of these pairs are worth one pair from an opening of its own.
    pub fn design_effect(&self, pairs: &Pentanomial) -> f64 {
        (self.variance_ratio(pairs) * self.widening.unwrap_or(1.0)).max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The variance ratio of so many laps through openings that always give these half points.
    fn ratio(half_points: &[u8], laps: usize) -> f64 {
        let (mut by_opening, mut pairs) = (ByOpening::default(), Pentanomial::default());
        for (opening, &points) in (0..laps).flat_map(|_| half_points.iter().enumerate()) {
            by_opening.add(opening, points);
            pairs.add(points.into());
        }
        by_opening.variance_ratio(&pairs)
    }

    #[test]
    fn laps_that_only_repeat_each_openings_result_add_nothing() {
        let results = [0, 1, 2, 3, 4].repeat(20);
        assert_eq!(ratio(&results, 1), 1.0);
        assert!((ratio(&results, 7) / 7.0 - 100.0 / 99.0).abs() < 1e-6);
        assert!((ratio(&[3], 50) - 50.0).abs() < 0.01);
    }
}
