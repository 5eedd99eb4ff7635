//! `plylab fit`: fits the built-in evaluation's weights to the games of PGN files.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::chess::pgn::{BrokenGame, read_games};
use crate::control::Control;
use crate::engine::fit::{EvalModel, Training, TrainingGame};
use crate::input::words;

const MAX_FILE_BYTES: u64 = 4 << 30;
/// Each takes about 300 bytes of memory.
const MAX_POSITIONS: usize = 10_000_000;
/// One pair in so many is held out, to show whether the fit carries over to other games.
const HOLD_OUT_ONE_IN: usize = 10;

/// The new weights, as the source of src/engine/eval/weights.rs.
pub fn fit(files: &[PathBuf], training: Training, control: &Control) -> Result<String> {
    for (flag, value) in [("--lambda", training.lambda), ("--anchor", training.anchor)] {
        ensure!((0.0..=1.0).contains(&value), "{flag} {value} is out of range; give 0 to 1");
    }
    let (fitted, held_out) = read_training_games(files, control)?;
    let before = EvalModel::built_in(&held_out);
    let after = before.fitted(&fitted, training);
    for (what, games) in [("fitted", &fitted), ("held out", &held_out)] {
        let (count, old, new) =
            (words::count(games.len() as u64), before.error(games), after.error(games));
        control.tell(format_args!(
            "{count} games {what}: mean squared error {old:.5} before, {new:.5} after"
        ));
    }
    Ok(after.source())
}

/// The games to fit to, and those held out.
fn read_training_games(
    files: &[PathBuf],
    control: &Control,
) -> Result<(Vec<TrainingGame>, Vec<TrainingGame>)> {
    let (mut fitted, mut held_out, mut positions) = (Vec::new(), Vec::new(), 0);
    for file in files {
        for game in read_games(file, MAX_FILE_BYTES)? {
            let game = match game {
                Err(error) if error.is::<BrokenGame>() => {
                    control.warn(format_args!("skipped {error:#}"));
                    continue;
                }
                game => game?,
            };
            let Some(result) = game.result.known() else { continue };
            let points = result.winner().map_or(0.5, |winner| winner.fold_wb(1.0, 0.0));
            let training_game = TrainingGame::new(&game.start, &game.moves, points);
            positions += training_game.positions();
            ensure!(
                positions <= MAX_POSITIONS,
                "{}:{}: more than the limit of {MAX_POSITIONS} positions",
                file.display(),
                game.line
            );
            let pair = (fitted.len() + held_out.len()) / 2;
            if (pair + 1) % HOLD_OUT_ONE_IN == 0 {
                held_out.push(training_game)
            } else {
                fitted.push(training_game)
            }
        }
    }
    let (games, least) = (fitted.len() + held_out.len(), 2 * HOLD_OUT_ONE_IN);
    ensure!(
        games >= least,
        "{games} finished games are too few; a fit needs {least}, and gains from thousands"
    );
    Ok((fitted, held_out))
}
