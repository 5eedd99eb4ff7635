//! Statistics of game pairs: Elo, the SPRT, ratings.

mod by_opening;
mod effects;
mod elo;
mod evidence;
mod factor;
mod forecast;
mod likelihood;
mod margins;
mod matrix;
mod moments;
mod outliers;
mod pairing;
mod pentanomial;
mod power;
mod rating_list;
mod ratio;
mod regression;
mod response;
mod sign_test;
#[cfg(test)]
pub mod simulation;
mod sprt;
mod strength;
mod walk;

pub use by_opening::ByOpening;
pub use effects::{MixedPair, effects};
pub use elo::{ELO_PER_LOGIT, NELO_PER_DEVIATION, Z_95};
pub use evidence::Evidence;
pub use factor::Factor;
pub use forecast::{Forecast, USUAL_PAIRS};
pub use margins::Margins;
pub use moments::Moments;
pub use outliers::{outlying_rate, outlying_score};
pub use pairing::{GameToPair, PairedGames};
pub use pentanomial::{Estimate, Pentanomial, Tally};
pub use power::Power;
pub use rating_list::{RatedGame, Rating, Results};
pub use ratio::{Ratio, RatioSample};
pub use regression::{Fit, Regression};
pub use response::{ELO_PER_LEAD, Parabola, ParabolaSums, Response};
pub use sign_test::{one_sided_sign_test, sign_test};
pub use sprt::{Model, Sprt, Verdict};
pub use strength::Strength;
