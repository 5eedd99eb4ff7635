//! What `plylab tune` is asked.

mod lines;
mod request;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::control::Control;
use crate::input::read_text;
use crate::kinds::sweep::keys::MAX_LOOK_AHEAD;
use crate::request::values::{MAX_GAMES, whole};
use crate::request::{GamesSpec, RunSpec, Setting, SprtSpec, Tokens, Word, keys};
pub use request::{ParameterRequest, number};

const MAX_PARAMETERS: usize = 1000;
const MAX_FILE_BYTES: u64 = 1 << 20;

keys! {
    /// The project's `games` caps a test, so here it caps the closing test.
    pub struct TuneSpec {
        /// The engine to tune [default: the project's baseline, else default]
        pub engine: Tokens = engine(),
        /// A parameter or option.NAME to tune; repeat the flag for each. With no C_END or R_END, a
        /// pilot finds the step. lmr.table tunes the built-in engine's whole LMR table
        pub param: Vec<Word> = many("KEY[=START,MIN,MAX[,C_END[,R_END]]]"),
        /// Parameters as fishtest's or OpenBench's lines
        pub params: Setting<PathBuf> = path("FILE"),
        /// A cap on the games of the closing test; 0 skips it. --games are those of tuning, 20000
        /// unless given
        pub confirm: Setting<u64> = one("GAMES", whole(0..=MAX_GAMES)).in_project_as("games"),
        /// Pairs that are planned before their results are in; allow four for each thread
        /// [default: a sixteenth of the pairs, from 16 to 256]
        pub look_ahead: Setting<u64> = one("PAIRS", whole(1..=MAX_LOOK_AHEAD)),
        pub run: RunSpec = part().not_from_project(&["for"]),
        pub sprt: SprtSpec = part(),
        pub games: GamesSpec = part().not_from_project(&["games"]),
    }
}

impl TuneSpec {
    pub fn requests(&self, control: &Control) -> Result<Vec<ParameterRequest>> {
        let mut requests = match &self.params.get() {
            Some(file) => {
                let text = read_text(file, MAX_FILE_BYTES)?;
                let (requests, warnings) = lines::parse(&text, &file.to_string_lossy())?;
                warnings.into_iter().for_each(|warning| control.warn(warning));
                requests
            }
            None => Vec::new(),
        };
        for word in &self.param {
            requests.push(ParameterRequest::from_flag(&word.text, word.place("param"))?);
        }
        ensure!(
            !requests.is_empty(),
            "name what to tune, as in: plylab tune --param lmr.base --param lmr.divisor=2.25,1,4"
        );
        ensure!(
            requests.len() <= MAX_PARAMETERS,
            "{} parameters are past the limit of {MAX_PARAMETERS}",
            requests.len()
        );
        Ok(requests)
    }
}
