//! The two Elo scales, and the scores that they stand for.

use std::f64::consts::{LN_10, SQRT_2};

/// Standard errors on each side of a 95% interval.
pub const Z_95: f64 = 1.959964;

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
