//! The two Elo scales, and the scores that they stand for.

use std::f64::consts::{LN_10, SQRT_2};

/// Standard errors on each side of a 95% interval.
pub const Z_95: f64 = 1.959964;

/// The same where the variance is estimated with so many degrees of freedom, from 1 up.
pub fn student_95(freedom: u64) -> f64 {
    const FIRST: [f64; 7] = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646];
    // Beyond those, Fisher's expansion is right to three figures.
    let (z, n) = (Z_95, freedom as f64);
    let expansion = z
        + (z.powi(3) + z) / (4.0 * n)
        + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * n * n)
        + (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / (384.0 * n.powi(3));
    FIRST.get(freedom.saturating_sub(1) as usize).copied().unwrap_or(expansion)
}

/// Logistic Elo for one unit of log odds.
pub const ELO_PER_LOGIT: f64 = 400.0 / LN_10;

/// Normalized Elo of a lead of one standard deviation of a pair's score.
pub const NELO_PER_DEVIATION: f64 = 800.0 / LN_10 / SQRT_2;

/// Keeps a clean sweep at a finite 1,200 Elo.
pub fn clamp_score(score: f64) -> f64 {
    score.clamp(0.001, 0.999)
}

pub fn elo_of_score(score: f64) -> f64 {
    let score = clamp_score(score);
    ELO_PER_LOGIT * libm::log(score / (1.0 - score))
}

pub fn score_of_elo(elo: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-elo / ELO_PER_LOGIT))
}

#[cfg(test)]
mod tests {
    #[test]
    fn students_factor_is_that_of_the_tables() {
        for (freedom, factor) in [(2, 4.303), (5, 2.571), (9, 2.262), (30, 2.042), (1000, 1.962)] {
            assert!((super::student_95(freedom) - factor).abs() < 0.003, "{freedom}");
        }
    }
}
