//! What `plylab match` is asked.

use crate::kinds::ladder::keys::LadderSpec;
use crate::request::{GamesSpec, RunSpec, Tokens, keys};

keys! {
    /// The project's `games` and `for` cap a test, and are not the length of a match.
    pub struct MatchSpec {
        /// An engine, as a list of tokens; repeat the flag for each engine
        pub engines: Vec<Tokens> = engines().named("engine"),
        /// The first engine plays each of the others, and they do not meet
        pub gauntlet: bool = switch(),
        /// Give every game an opening of its own, for training data; one --engine plays itself
        pub each_opening_once: bool = switch(),
        pub run: RunSpec = part().not_from_project(&["for"]),
        pub ladder: LadderSpec = part(),
        pub games: GamesSpec = part().not_from_project(&["games"]),
    }
}
