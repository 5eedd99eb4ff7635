//! `plylab train`: trains the built-in engine's network on the games of runs.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::control::Control;
use crate::engine::train::{Labeller, Trainer, TrainingPosition};
use crate::game::Ply;
use crate::input::words;
use crate::run::Run;
use crate::runner::Played;

/// Each takes 80 bytes of memory.
const MAX_POSITIONS: usize = 100_000_000;
/// One pair in so many is held out, to show whether the network carries over to other games.
const HOLD_OUT_ONE_IN: u64 = 40;

/// The bytes of src/engine/eval/network.bin.
pub fn train(runs: &[PathBuf], epochs: u32, lambda: f32, control: &Control) -> Result<Vec<u8>> {
    ensure!((0.0..=1.0).contains(&lambda), "--lambda {lambda} is out of range; give 0 to 1");
    let ([mut fitted, held_out], games) = read_positions(runs, lambda)?;
    let games = words::many(games, "game");
    ensure!(
        !fitted.is_empty() && !held_out.is_empty(),
        "too few positions with scores in {games}; training needs {} games, and gains from tens \
         of thousands",
        2 * HOLD_OUT_ONE_IN
    );
    let mut trainer = Trainer::new(epochs, fitted.len());
    let untrained = trainer.error(&held_out);
    control.tell(format_args!(
        "{} from {games}; mean squared error on the held-out games {untrained:.6} with no network",
        words::many(fitted.len() as u64, "position")
    ));
    for epoch in 1..=epochs {
        trainer.epoch(&mut fitted);
        control.tell(format_args!("epoch {epoch}: {:.6}", trainer.error(&held_out)));
    }
    if trainer.error(&held_out) >= untrained {
        control.warn(
            "on the held-out games this network is no better than none; use more games, or fewer \
             --epochs",
        );
    }
    Ok(trainer.file())
}

/// Those to fit to and those held out, and the number of their games.
fn read_positions(runs: &[PathBuf], lambda: f32) -> Result<([Vec<TrainingPosition>; 2], u64)> {
    let (mut labeller, mut positions) = (Labeller::new(lambda), [Vec::new(), Vec::new()]);
    let (mut hashes, mut pairs) = (HashSet::new(), 0_u64);
    for dir in runs {
        let (run, store) = Run::open(dir)?;
        ensure!(run.totals().games > 0, "{} holds no games", dir.display());
        store.played(0..run.totals().jobs, |_, played| {
            let Played::Pair { games, .. } = played else { return Ok(()) };
            pairs += 1;
            // The result of a game that a fault decided says nothing about its positions.
            let sound = games.iter().filter(|game| game.fault.is_none());
            for game in sound.filter(|game| hashes.insert(game.summary.hash)) {
                let (start, moves) = game.line()?;
                let book = game.start.book_moves.iter().map(|_| None);
                let scored: Vec<_> =
                    moves.into_iter().zip(book.chain(game.plies.iter().map(Ply::score))).collect();
                let is_held_out = pairs.is_multiple_of(HOLD_OUT_ONE_IN);
                let points = f32::from(game.summary.white_half_points) / 2.0;
                labeller.label(&start, &scored, points, &mut positions[usize::from(is_held_out)]);
            }
            ensure!(
                positions[0].len() <= MAX_POSITIONS,
                "{}: more than the limit of {MAX_POSITIONS} positions",
                dir.display()
            );
            Ok(())
        })?;
    }
    Ok((positions, hashes.len() as u64))
}
