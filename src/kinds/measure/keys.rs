//! The spec of `measure`.

use crate::kinds::ladder::keys::LadderSpec;
use crate::request::{GamesSpec, RunSpec, Tokens, keys};

keys! {
    pub struct MeasureSpec {
        /// A change, as tokens that follow the engine's; repeat the flag for each change
        pub changes: Vec<Tokens> = changes().named("change"),
        pub run: RunSpec =
            part().help("each", "The engine that is changed [default: the project's baseline]"),
        pub ladder: LadderSpec = part(),
        pub games: GamesSpec = part()
            .without(&["count_faults"])
            .help("games", "Games in all, which every change shares [default: 4000]"),
    }
}
