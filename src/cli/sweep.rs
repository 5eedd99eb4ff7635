//! `plylab sweep`.

mod values;

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::flags::RunFlags;
use super::game_flags::GameFlags;
use super::sprt_flags::SprtFlags;
use super::subject::{self, Subject};
use super::{Exit, output, tokens};
use crate::experiment::Plan;
use crate::experiment::sweep::{self, Axis, Grid, Value};
use crate::report::words;
use values::MAX_CANDIDATES;

/// Planned pairs take memory, and no machine plays more at once.
pub const MAX_LOOK_AHEAD: u64 = 16_384;

#[derive(clap::Args)]
pub struct Args {
    /// A parameter or option.NAME and its values, as in see,none or 1..4 or 1.5..3:0.5; repeat the
    /// flag for a grid
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// Pairs that go to one candidate at a time
    #[arg(long, value_name = "PAIRS", default_value_t = sweep::DEFAULT_BATCH)]
    #[arg(value_parser = value_parser!(u64).range(1..=MAX_LOOK_AHEAD))]
    batch: u64,
    /// Pairs that are planned before their results are in; allow four for each thread
    #[arg(long, value_name = "PAIRS", default_value_t = sweep::DEFAULT_LOOK_AHEAD)]
    #[arg(value_parser = value_parser!(u64).range(1..=MAX_LOOK_AHEAD))]
    look_ahead: u64,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    sprt: SprtFlags,
    #[command(flatten)]
    games: GameFlags,
}

/// One `--vary`, before the engine has seen it.
struct Varied {
    /// The start of a message about it.
    place: String,
    key: String,
    values: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    ensure!(
        !args.vary.is_empty(),
        "name what to vary, as in: plylab sweep --each textbook --vary null_move.r=1..4"
    );
    let sprt = args.sprt.resolve()?;
    let varied: Vec<Varied> = args.vary.iter().map(|text| read(text)).collect::<Result<_>>()?;
    let sizes = || varied.iter().map(|varied| varied.values.len());
    ensure!(
        sizes().fold(1, usize::saturating_mul) <= MAX_CANDIDATES,
        "a grid of {} values is past the limit of {MAX_CANDIDATES} candidates; take larger steps, \
         or use `plylab tune`",
        sizes().map(|size| size.to_string()).collect::<Vec<_>>().join(" × ")
    );

    let launch = subject::launch(&args.run, &args.games, &[], "candidate")?;
    let subject = Subject::new(&launch.setup.engines[1])?;
    let mut grid = Grid(Vec::new());
    for varied in &varied {
        let axis = axis(varied, &subject).with_context(|| varied.place.clone())?;
        let is_new = grid.0.iter().all(|earlier| earlier.key != axis.key);
        ensure!(
            is_new,
            "{}: {} is varied twice; give its values in one list",
            varied.place,
            axis.key
        );
        grid.0.push(axis);
    }
    let baseline = baseline_cell(&grid, &subject)?;
    ensure!(
        grid.cells() > usize::from(baseline.is_some()),
        "the only candidate, {}, is the baseline itself; give other values",
        grid.name(0)
    );
    let Args { batch, look_ahead, .. } = args;
    let engine = subject.portable_tokens()?;
    launch.play(Plan::Sweep(sweep::Plan { sprt, grid, baseline, engine, batch, look_ahead }))
}

fn read(argument: &str) -> Result<Varied> {
    let (text, origin) = tokens::split_origin(argument);
    let place = origin.unwrap_or_else(|| format!("--vary {text}"));
    let (key, list) = text
        .split_once('=')
        .with_context(|| format!("{place}: expected KEY=VALUES, as in null_move.r=1..4"))?;
    let values = values::expand(list).with_context(|| place.clone())?;
    let values = values.iter().map(|value| tokens::rebased(argument, key, value)).collect();
    Ok(Varied { place, key: key.into(), values })
}

/// A value that repeats an earlier one is dropped, as it would only take a share of alpha.
fn axis(varied: &Varied, subject: &Subject) -> Result<Axis> {
    let mut axis = Axis { key: subject.key(&varied.key)?, values: Vec::new() };
    for label in &varied.values {
        let setting = subject.setting(&axis.key, label)?;
        if axis.values.iter().all(|earlier| earlier.setting != setting) {
            axis.values.push(Value { label: label.clone(), setting });
        }
    }
    let repeats = (varied.values.len() - axis.values.len()) as u64;
    if repeats > 0 {
        output::warn(format_args!("{}: left out {}", varied.place, words::many(repeats, "repeat")));
    }
    Ok(axis)
}

fn baseline_cell(grid: &Grid, subject: &Subject) -> Result<Option<usize>> {
    let in_force: Vec<String> =
        grid.0.iter().map(|axis| subject.in_force(&axis.key)).collect::<Result<_>>()?;
    let settings = |cell| grid.values(cell).map(|(_, value)| &value.setting);
    Ok((0..grid.cells()).find(|&cell| settings(cell).eq(&in_force)))
}
