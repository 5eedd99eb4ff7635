//! What `plylab sweep` is asked.

mod values;

use anyhow::{Context, Result, ensure};

use crate::engine::rebase_value;
use crate::request::values::{MAX_GAMES, whole};
use crate::request::{GamesSpec, RunSpec, Setting, SprtSpec, Word, keys};
use values::MAX_CANDIDATES;

/// Planned pairs take memory, and no machine plays more at once.
pub const MAX_LOOK_AHEAD: u64 = 16_384;

keys! {
    pub struct SweepSpec {
        /// A parameter or option.NAME and its values, as in see,none or 1..4 or 1.5..3:0.5; repeat
        /// the flag for a grid
        pub vary: Vec<Word> = many("KEY=VALUES"),
        /// Pairs that go to one candidate at a time [default: 50]
        pub batch: Setting<u64> = one("PAIRS", whole(1..=MAX_LOOK_AHEAD)),
        /// Pairs that are planned before their results are in; allow four for each thread
        /// [default: 256]
        pub look_ahead: Setting<u64> = one("PAIRS", whole(1..=MAX_LOOK_AHEAD)),
        /// Cap the closing test, which plays the winner on fresh openings and gives the verdict; 0
        /// skips it
        pub confirm: Setting<u64> = one("GAMES", whole(0..=MAX_GAMES)),
        pub run: RunSpec = part(),
        pub sprt: SprtSpec = part(),
        pub games: GamesSpec = part(),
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
        let varied: Vec<Varied> = self.vary.iter().map(read).collect::<Result<_>>()?;
        let sizes = || varied.iter().map(|varied| varied.values.len());
        ensure!(
            sizes().fold(1, usize::saturating_mul) <= MAX_CANDIDATES,
            "a grid of {} values is past the limit of {MAX_CANDIDATES} candidates; take larger steps, \
         or use `plylab tune`",
            sizes().map(|size| size.to_string()).collect::<Vec<_>>().join(" × ")
        );
        Ok(varied)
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
