//! What `plylab resume` is asked.

use std::path::PathBuf;

use super::values::games;
use super::{Key, Keyed, SessionSpec, Setting, joined};

#[derive(Clone, Debug, Default)]
pub struct ResumeSpec {
    pub games: Setting<u64>,
    pub book: Setting<PathBuf>,
    pub session: SessionSpec,
}

impl Keyed for ResumeSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::one(
                "games",
                "N",
                &mut self.games,
                games,
                "Raise the cap on games; in a match, the games for each pairing",
            ),
            Key::path(
                "book",
                "FILE",
                &mut self.book,
                "Where the run's book is now, if it has moved",
            ),
        ];
        joined([own, self.session.keys()])
    }
}
