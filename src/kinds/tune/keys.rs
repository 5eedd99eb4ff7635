//! What `plylab tune` is asked.

mod lines;
mod request;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::control::Control;
use crate::input::read_text;
use crate::kinds::sweep::keys::MAX_LOOK_AHEAD;
use crate::request::values::{MAX_GAMES, whole};
use crate::request::{
    Assignments, GamesSpec, Key, Keyed, Project, RunSpec, Setting, SprtSpec, Token, joined,
};
pub use request::{ParameterRequest, number};

const MAX_PARAMETERS: usize = 1000;
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct TuneSpec {
    pub engine: Vec<Token>,
    param: Vec<Token>,
    params: Setting<PathBuf>,
    pub confirm: Setting<u64>,
    pub look_ahead: Setting<u64>,
    project: Setting<PathBuf>,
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
                "A parameter or option.NAME to tune; repeat the flag for each. With no C_END or \
                 R_END, a pilot finds the step",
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
            project_flag(&mut self.project),
        ];
        joined([own, self.run.keys(), self.sprt.keys(), self.games.keys()])
    }
}

/// Unlike `try`, a tune or a sweep reads a project file only when it is named.
pub fn project_flag(field: &mut Setting<PathBuf>) -> Key<'_> {
    Key::path("project", "FILE", field, "Take the engine and the first stage from a project file")
}

/// The spec of the project's first stage under `given`, and the tokens of the whole engine: the
/// project's baseline, and then those of `each` and `engine`.
pub fn read_over_project<T: Keyed>(file: PathBuf, given: &Assignments) -> Result<(T, Vec<Token>)> {
    let (project, mut given) = (Project::find(Some(file))?, given.clone());
    let tokens = [given.remove("each"), given.remove("engine")].concat();
    given.assign("each", vec![tokens]);
    Ok((project.read(&given)?, project.stage(0, &given)?.test.run.each))
}

impl TuneSpec {
    pub fn read(given: &Assignments) -> Result<Self> {
        let own: Self = given.read()?;
        let Some(file) = own.project.get() else { return Ok(own) };
        // The project's `games` is the cap of a test, and says nothing of the tuning.
        let mut given = given.clone();
        given.remove("games");
        let (mut spec, engine): (Self, _) = read_over_project(file, &given)?;
        let cap = std::mem::replace(&mut spec.games.games, own.games.games);
        spec.confirm = if own.confirm.is_set() { own.confirm } else { cap };
        spec.run.each = engine;
        Ok(spec)
    }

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
        for token in &self.param {
            requests.push(ParameterRequest::from_flag(&token.text, token.place("param"))?);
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
