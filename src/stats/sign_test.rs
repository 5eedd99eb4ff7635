//! The exact sign test, for paired outcomes such as positions that only one engine solves.

use statrs::distribution::{Binomial, DiscreteCDF};

/// The chance of a split at least this uneven, either way, between two equal sides.
pub fn sign_test(gained: u64, lost: u64) -> f64 {
    (2.0 * one_sided_sign_test(gained.min(lost), gained.max(lost))).min(1.0)
}

/// The chance that one of two equal sides gains so few, or fewer.
pub fn one_sided_sign_test(gained: u64, lost: u64) -> f64 {
    Binomial::new(0.5, gained + lost).map_or(1.0, |tosses| tosses.cdf(gained))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_one_sided_test_counts_only_the_lower_tail() {
        for (gained, lost, chance) in
            [(0, 0, 1.0), (0, 5, 1.0 / 32.0), (1, 7, 9.0 / 256.0), (5, 0, 1.0), (2, 1, 7.0 / 8.0)]
        {
            assert!(
                (one_sided_sign_test(gained, lost) - chance).abs() < 1e-12,
                "{gained} to {lost}"
            );
        }
    }

    #[test]
    fn it_counts_both_tails_of_the_binomial() {
        for (gained, lost, chance) in
            [(0, 0, 1.0), (4, 4, 1.0), (6, 0, 2.0 / 64.0), (2, 8, 2.0 * 56.0 / 1024.0)]
        {
            assert!((sign_test(gained, lost) - chance).abs() < 1e-12, "{gained} to {lost}");
        }
    }
}
