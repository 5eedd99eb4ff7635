//! What `plylab test` is asked. A stage of a project has the same keys, so they are here and not in
//! `kinds/test`.

use super::{GamesSpec, RunSpec, SprtSpec, Tokens, keys};

keys! {
    pub struct TestSpec {
        /// The engine with the change [default: the project's baseline, else default]
        pub candidate: Tokens = engine(),
        /// The engine without it [default: the project's baseline, else default]
        pub baseline: Tokens = engine(),
        pub run: RunSpec = part(),
        pub sprt: SprtSpec = part(),
        pub games: GamesSpec = part(),
    }
}
