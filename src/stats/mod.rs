//! Statistics of game pairs: Elo, the SPRT, ratings.

mod elo;
mod likelihood;
mod pentanomial;
mod ratings;
mod sign_test;
mod sprt;
mod walk;

pub use pentanomial::{Estimate, Pentanomial, Tally};
pub use ratings::{Rating, ratings};
pub use sign_test::sign_test;
pub use sprt::{Model, Sprt, Verdict};
