//! What `plylab resume` is asked.

use std::path::PathBuf;

use super::values::games;
use super::{SessionSpec, Setting, keys};

keys! {
    pub struct ResumeSpec {
        /// Raise the cap on games; in a match, the games for each pairing
        pub games: Setting<u64> = one("N", games),
        /// Where the run's book is now, if it has moved
        pub book: Setting<PathBuf> = path("FILE"),
        pub session: SessionSpec = part(),
    }
}
