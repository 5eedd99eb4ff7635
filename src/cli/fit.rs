//! `plylab fit`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::HumanCount;

use super::{Exit, output};
use crate::chess::pgn::{BrokenGame, read_games};
use crate::engine::fit::{Lesson, Model, Training};

const MAX_FILE_BYTES: u64 = 4 << 30;
/// Each takes about 300 bytes of memory.
const MAX_POSITIONS: usize = 10_000_000;
/// One pair in so many is held out, to show whether the fit carries over to other games.
const HOLD_OUT_ONE_IN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// PGN files, such as `plylab report --format pgn` writes
    #[arg(value_name = "PGN", required = true)]
    files: Vec<PathBuf>,
    /// Write the weights here; the engine is built from src/engine/eval/weights.rs
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Passes over the games
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    epochs: u32,
    /// From 0, which fits a position to the next one, to 1, which fits it to the result
    #[arg(long, default_value_t = 0.92)]
    lambda: f32,
    /// From 0 to 1: how firmly weights are held near those built in
    #[arg(long, default_value_t = 0.0005)]
    anchor: f32,
}

pub fn run(args: Args) -> Result<Exit> {
    for (flag, value) in [("--lambda", args.lambda), ("--anchor", args.anchor)] {
        ensure!((0.0..=1.0).contains(&value), "{flag} {value} is out of range; give 0 to 1");
    }
    let (taught, held_out) = read_lessons(&args.files)?;
    let before = Model::built_in(&held_out);
    let after = before.fitted(
        &taught,
        Training { epochs: args.epochs, lambda: args.lambda, anchor: args.anchor },
    );
    for (what, lessons) in [("fitted", &taught), ("held out", &held_out)] {
        let (games, old, new) =
            (HumanCount(lessons.len() as u64), before.error(lessons), after.error(lessons));
        output::tell(format_args!(
            "{games} games {what}: mean squared error {old:.5} before, {new:.5} after"
        ));
    }
    output::stream(args.output.as_deref(), |out| Ok(out.write_all(after.source().as_bytes())?))?;
    Ok(Exit::Done)
}

/// The games to fit to, and those held out.
fn read_lessons(files: &[PathBuf]) -> Result<(Vec<Lesson>, Vec<Lesson>)> {
    let (mut taught, mut held_out, mut positions) = (Vec::new(), Vec::new(), 0);
    for file in files {
        for game in read_games(file, MAX_FILE_BYTES)? {
            let game = match game {
                Err(error) if error.is::<BrokenGame>() => {
                    output::warn(format_args!("skipped {error:#}"));
                    continue;
                }
                game => game?,
            };
            let Some(result) = game.result.known() else { continue };
            let points = result.winner().map_or(0.5, |winner| winner.fold_wb(1.0, 0.0));
            let lesson = Lesson::new(&game.start, &game.moves, points);
            positions += lesson.positions();
            ensure!(
                positions <= MAX_POSITIONS,
                "{}:{}: more than the limit of {MAX_POSITIONS} positions",
                file.display(),
                game.line
            );
            let pair = (taught.len() + held_out.len()) / 2;
            if (pair + 1) % HOLD_OUT_ONE_IN == 0 {
                held_out.push(lesson)
            } else {
                taught.push(lesson)
            }
        }
    }
    let (games, least) = (taught.len() + held_out.len(), 2 * HOLD_OUT_ONE_IN);
    ensure!(
        games >= least,
        "{games} finished games are too few; a fit needs {least}, and gains from thousands"
    );
    Ok((taught, held_out))
}
