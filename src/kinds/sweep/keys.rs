//! What `plylab sweep` is asked.

mod values;

use anyhow::{Context, Result, ensure};

use crate::engine::rebase_value;
use crate::request::values::{MAX_GAMES, whole};
use crate::request::{GamesSpec, RunSpec, Setting, SprtSpec, Word, keys};

/// The games that each key needs are shared, but its speeds are measured apart.
const MAX_KEYS: usize = 64;
/// Planned pairs take memory, and no machine plays more at once.
pub const MAX_LOOK_AHEAD: u64 = 16_384;

keys! {
    /// The project's `games` caps a test, so here it caps the closing test.
    pub struct SweepSpec {
        /// A parameter or option.NAME and its values, as in see,none or 1..4 or 1.5..3:0.5; repeat
        /// the flag for more keys
        pub vary: Vec<Word> = many("KEY=VALUES"),
        /// The fewest pairs between two choices of what to play [default: 20]
        pub batch: Setting<u64> = one("PAIRS", whole(1..=MAX_LOOK_AHEAD)),
        /// Pairs that are planned before their results are in; allow four for each thread
        /// [default: 256]
        pub look_ahead: Setting<u64> = one("PAIRS", whole(1..=MAX_LOOK_AHEAD)),
        /// Give the closing test, whose fresh openings decide the verdict, a cap of its own, so that
        /// all of --games is for the search; 0 skips the test
        pub confirm: Setting<u64> = one("GAMES", whole(0..=MAX_GAMES)).in_project_as("games"),
        pub run: RunSpec = part().not_from_project(&["for"]),
        pub sprt: SprtSpec = part(),
        pub games: GamesSpec = part()
            .not_from_project(&["games"])
            .help("games", "Stop after this many games, of which a third is kept for the closing test"),
    }
}

/// One `--vary`, before the engine has seen it.
pub struct Varied {
    /// The start of a message about it.
    pub place: String,
    pub key: String,
    pub values: Vec<String>,
}

impl SweepSpec {
    pub fn varied(&self) -> Result<Vec<Varied>> {
        ensure!(
            !self.vary.is_empty(),
            "name what to vary, as in: plylab sweep --each textbook --vary null_move.r=1..4"
        );
        ensure!(self.vary.len() <= MAX_KEYS, "a sweep varies at most {MAX_KEYS} keys");
        self.vary.iter().map(read).collect()
    }
}

fn read(word: &Word) -> Result<Varied> {
    let place = word.place("vary");
    let (key, list) = (word.text.split_once('='))
        .with_context(|| format!("{place}: expected KEY=VALUES, as in null_move.r=1..4"))?;
    let values = values::expand(list).with_context(|| place.clone())?;
    let values =
        values.iter().map(|value| rebase_value(key, value, &word.origin.path(""))).collect();
    Ok(Varied { place, key: key.into(), values })
}
