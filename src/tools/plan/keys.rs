//! What `plylab plan` is asked.

use std::time::Duration;

use crate::request::values::{pentanomial, written_pentanomial};
use crate::request::{Setting, TestSpec, Word, keys};
use crate::stats::Pentanomial;

keys! {
    /// It has all the keys of `test`, so that a test's command line or config can be planned as it is.
    pub struct PlanSpec {
        /// True strengths to plan for, on the scale of the bounds [default: seven around the bounds]
        pub elos: Vec<Word> = many("ELO,...").named("elo").with_hyphen(),
        /// How long to play to measure the speed; each thread finishes a pair [default: 3s]
        pub trial: Setting<Duration> = time(),
        /// Play nothing, and give games but no times
        pub no_trial: bool = switch(),
        /// The pairs of a similar test, for the spread of results [default: those of the trial]
        pub pentanomial: Setting<Pentanomial> = written("A,B,C,D,E", pentanomial, written_pentanomial),
        pub test: TestSpec = part().hidden_but(&["sprt", "json"]),
    }
}
