//! What `plylab tune` is asked.

mod lines;
mod request;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::sweep::MAX_LOOK_AHEAD;
use super::values::{MAX_GAMES, whole};
use super::{GamesSpec, Key, Keyed, RunSpec, Setting, SprtSpec, Token, joined};
use crate::control::Control;
use crate::input::read_text;
pub use request::{Request, number};

const MAX_PARAMETERS: usize = 1000;
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct TuneSpec {
    pub engine: Vec<Token>,
    param: Vec<Token>,
    params: Setting<PathBuf>,
    pub confirm: Setting<u64>,
    pub look_ahead: Setting<u64>,
    pub run: RunSpec,
    pub sprt: SprtSpec,
    pub games: GamesSpec,
}

impl Keyed for TuneSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::tokens("engine", &mut self.engine, "The engine to tune [default: default]"),
            Key::many(
                "param",
                "KEY[=START,MIN,MAX[,C_END[,R_END]]]",
                &mut self.param,
                "A parameter or option.NAME to tune; repeat the flag for each",
            ),
            Key::path(
                "params",
                "FILE",
                &mut self.params,
                "Parameters as fishtest's or OpenBench's lines",
            ),
            Key::one(
                "confirm",
                "GAMES",
                &mut self.confirm,
                whole(0..=MAX_GAMES),
                "A cap on the games of the closing test; 0 skips it. --games are those of tuning, \
                 20000 unless given",
            ),
            Key::one(
                "look_ahead",
                "PAIRS",
                &mut self.look_ahead,
                whole(1..=MAX_LOOK_AHEAD),
                "Pairs that are planned before their results are in; allow four for each thread \
                 [default: a sixteenth of the pairs, from 16 to 256]",
            ),
        ];
        joined([own, self.run.keys(), self.sprt.keys(), self.games.keys()])
    }
}

impl TuneSpec {
    pub fn requests(&self, control: &Control) -> Result<Vec<Request>> {
        let mut requests = match &self.params.get() {
            Some(file) => {
                let text = read_text(file, MAX_FILE_BYTES)?;
                let (requests, warnings) = lines::parse(&text, &file.to_string_lossy())?;
                warnings.into_iter().for_each(|warning| control.warn(warning));
                requests
            }
            None => Vec::new(),
        };
        for token in &self.param {
            requests.push(Request::from_flag(&token.text, token.place("param"))?);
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
