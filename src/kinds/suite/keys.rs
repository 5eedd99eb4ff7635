//! What `plylab suite` is asked.

use std::path::PathBuf;

use crate::request::values::whole;
use crate::request::{RunSpec, Setting, Tokens, Word, keys};

keys! {
    pub struct SuiteSpec {
        /// EPD files, plain or compressed [default: the built-in suites]
        pub files: Vec<PathBuf> = paths("FILE"),
        /// An engine, as a list of tokens; repeat the flag for each engine
        pub engines: Vec<Tokens> = engines().named("engine"),
        /// Exit with 1 unless every engine solves this many positions
        pub min_solved: Setting<u64> = one("N", whole(0..=u64::MAX)),
        /// Search each position again without each heuristic, and give the cause of each miss
        pub why: bool = switch(),
        /// The same for a UCI engine, with this check option switched; repeat the flag for more
        pub why_option: Vec<Word> = many("NAME"),
        /// The positions are of Chess960
        pub chess960: bool = switch().not_from_project(&["chess960"]),
        pub run: RunSpec = part().not_from_project(&["for"]),
    }
}
