//! The exact sign test, for paired outcomes such as positions that only one engine solves.

use statrs::distribution::{Binomial, DiscreteCDF};

/// The chance of a split at least this uneven, either way, between two equal sides.
pub fn sign_test(gained: u64, lost: u64) -> f64 {
    Binomial::new(0.5, gained + lost)
        .map_or(1.0, |tosses| (2.0 * tosses.cdf(gained.min(lost))).min(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_counts_both_tails_of_the_binomial() {
        for (gained, lost, chance) in
            [(0, 0, 1.0), (4, 4, 1.0), (6, 0, 2.0 / 64.0), (2, 8, 2.0 * 56.0 / 1024.0)]
        {
            assert!((sign_test(gained, lost) - chance).abs() < 1e-12, "{gained} to {lost}");
        }
    }
}
