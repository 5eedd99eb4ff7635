//! Statistics of game pairs: Elo, the SPRT, ratings.

mod elo;
mod evidence;
mod forecast;
mod likelihood;
mod pairing;
mod pentanomial;
mod ratings;
mod sign_test;
#[cfg(test)]
pub mod simulation;
mod sprt;
mod walk;

pub use evidence::Evidence;
pub use forecast::{Forecast, USUAL_PAIRS};
pub use pairing::{Pairing, Played};
pub use pentanomial::{Estimate, Pentanomial, Tally};
pub use ratings::{Rating, ratings};
pub use sign_test::sign_test;
pub use sprt::{Model, Sprt, Verdict};
