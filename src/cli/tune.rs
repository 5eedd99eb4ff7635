//! `plylab tune`.

mod lines;
mod request;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::flags::RunFlags;
use super::game_flags::GameFlags;
use super::sprt_flags::SprtFlags;
use super::subject::{self, Subject};
use super::sweep::MAX_LOOK_AHEAD;
use super::{Exit, tokens};
use crate::experiment::Plan;
use crate::experiment::tune::{self, Dialect, Parameter, Tune};
use crate::input::read_text;
use request::Request;

const DEFAULT_GAMES: u64 = 20_000;
const MAX_PARAMETERS: usize = 1000;
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The engine to tune [default: default]
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    engine: Vec<String>,
    /// A parameter or option.NAME to tune; repeat the flag for each
    #[arg(long, value_name = "KEY[=START,MIN,MAX[,C_END[,R_END]]]")]
    param: Vec<String>,
    /// Parameters as fishtest's or OpenBench's lines
    #[arg(long, value_name = "FILE")]
    params: Option<PathBuf>,
    /// A cap on the games of the closing test; 0 skips it. --games are those of tuning, 20000
    /// unless given
    #[arg(long, value_name = "GAMES", value_parser = value_parser!(u64).range(..=1_000_000_000))]
    confirm: Option<u64>,
    /// Pairs that are planned before their results are in; allow four for each thread [default: a
    /// sixteenth of the pairs, from 16 to 256]
    #[arg(long, value_name = "PAIRS", value_parser = value_parser!(u64).range(1..=MAX_LOOK_AHEAD))]
    look_ahead: Option<u64>,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    sprt: SprtFlags,
    #[command(flatten)]
    games: GameFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let sprt = args.sprt.resolve()?;
    let requests = args.requests()?;
    let pairs = args.games.games.unwrap_or(DEFAULT_GAMES).div_ceil(2);

    let mut launch = subject::launch(&args.run, &args.games, &args.engine, "tuned")?;
    launch.games = args.confirm;
    let subject = Subject::new(&launch.setup.engines[1])?;
    let mut parameters: Vec<Parameter> = Vec::new();
    for request @ Request { place, .. } in &requests {
        let parameter = request.resolve(&subject, pairs).with_context(|| place.clone())?;
        let is_new = parameters.iter().all(|earlier| earlier.key != parameter.key);
        ensure!(is_new, "{place}: {} is named twice; keep one", parameter.key);
        parameters.push(parameter);
    }
    let has_types = requests.iter().any(|request| request.is_integer.is_some());
    let plan = tune::Plan {
        parameters,
        pairs,
        look_ahead: args.look_ahead.unwrap_or(Tune::default_look_ahead(pairs)),
        sprt,
        engine: subject.portable_tokens()?,
        dialect: if has_types { Dialect::OpenBench } else { Dialect::Fishtest },
    };
    launch.play(Plan::Tune(plan))
}

impl Args {
    fn requests(&self) -> Result<Vec<Request>> {
        let mut requests = match &self.params {
            Some(file) => lines::parse(&read_text(file, MAX_FILE_BYTES)?, &file.to_string_lossy())?,
            None => Vec::new(),
        };
        for (text, origin) in self.param.iter().map(|argument| tokens::split_origin(argument)) {
            let place = origin.unwrap_or_else(|| format!("--param {text}"));
            requests.push(Request::from_flag(&text, place)?);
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
