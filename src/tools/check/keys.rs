//! What `plylab check` is asked.

use std::time::Duration;

use crate::request::{DocumentSpec, Each, Setting, Tokens, keys};

keys! {
    /// What a gate's check of this name takes too.
    pub struct EngineCheckSpec {
        /// The engine; these follow the project's baseline
        pub engine: Tokens = engine().positional(),
        /// Tokens that come first
        pub each: Each = each().hidden_but(&[]),
        /// The longest silence before a reply [default: 10]
        pub timeout: Setting<Duration> = seconds(),
    }

    pub struct CheckSpec {
        pub check: EngineCheckSpec = part(),
        pub document: DocumentSpec = part(),
    }
}
