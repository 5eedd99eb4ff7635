//! What `plylab sweep` is asked.

mod values;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::kinds::tune::keys::{project_flag, read_over_project};
use crate::request::values::{MAX_GAMES, whole};
use crate::request::{
    Assignments, GamesSpec, Key, Keyed, RunSpec, Setting, SprtSpec, Token, joined,
};
use values::MAX_CANDIDATES;

/// Planned pairs take memory, and no machine plays more at once.
pub const MAX_LOOK_AHEAD: u64 = 16_384;

#[derive(Clone, Debug, Default)]
pub struct SweepSpec {
    vary: Vec<Token>,
    pub batch: Setting<u64>,
    pub look_ahead: Setting<u64>,
    pub confirm: Setting<u64>,
    project: Setting<PathBuf>,
    pub run: RunSpec,
    pub sprt: SprtSpec,
    pub games: GamesSpec,
}

/// One `--vary`, before the engine has seen it.
pub struct Varied {
    /// The start of a message about it.
    pub place: String,
    pub key: String,
    pub values: Vec<String>,
}

impl Keyed for SweepSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::many(
                "vary",
                "KEY=VALUES",
                &mut self.vary,
                "A parameter or option.NAME and its values, as in see,none or 1..4 or 1.5..3:0.5; \
                 repeat the flag for a grid",
            ),
            Key::one(
                "batch",
                "PAIRS",
                &mut self.batch,
                whole(1..=MAX_LOOK_AHEAD),
                "Pairs that go to one candidate at a time [default: 50]",
            ),
            Key::one(
                "look_ahead",
                "PAIRS",
                &mut self.look_ahead,
                whole(1..=MAX_LOOK_AHEAD),
                "Pairs that are planned before their results are in; allow four for each thread \
                 [default: 256]",
            ),
            Key::one(
                "confirm",
                "GAMES",
                &mut self.confirm,
                whole(0..=MAX_GAMES),
                "Cap the closing test, which plays the winner on fresh openings and gives the \
                 verdict; 0 skips it",
            ),
            project_flag(&mut self.project),
        ];
        joined([own, self.run.keys(), self.sprt.keys(), self.games.keys()])
    }
}

impl SweepSpec {
    pub fn read(given: &Assignments) -> Result<Self> {
        let spec: Self = given.read()?;
        let Some(file) = spec.project.get() else { return Ok(spec) };
        let (mut spec, engine): (Self, _) = read_over_project(file, given)?;
        spec.run.each = engine;
        Ok(spec)
    }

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

fn read(token: &Token) -> Result<Varied> {
    let place = token.place("vary");
    let (key, list) = (token.text.split_once('='))
        .with_context(|| format!("{place}: expected KEY=VALUES, as in null_move.r=1..4"))?;
    let values = values::expand(list).with_context(|| place.clone())?;
    let values = values.iter().map(|value| token.parameter_value(key, value)).collect();
    Ok(Varied { place, key: key.into(), values })
}
