//! `plylab train`: trains the built-in engine's network on the games of runs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::control::Control;
use crate::engine::train::{Labeller, Trainer, TrainingPosition};
use crate::game::{Game, Ply};
use crate::input::words;
use crate::run::Run;
use crate::runner::Played;

/// Each takes 80 bytes of memory.
const MAX_POSITIONS: usize = 100_000_000;
/// One pair in so many is held out, to show whether the network carries over to other games.
const HOLD_OUT_ONE_IN: u64 = 40;

pub struct TrainSpec {
    pub runs: Vec<PathBuf>,
    pub epochs: u32,
    pub lambda: f32,
}

/// The bytes of src/engine/eval/network.bin.
pub fn train(spec: &TrainSpec, control: &Control) -> Result<Vec<u8>> {
    let lambda = spec.lambda;
    ensure!((0.0..=1.0).contains(&lambda), "--lambda {lambda} is out of range; give 0 to 1");
    let mut data = TrainingData::new(lambda);
    spec.runs.iter().try_for_each(|run| data.read(run))?;
    let TrainingData { mut fitted, held_out, games, .. } = data;
    let games = words::many(games.len() as u64, "game");
    ensure!(
        !fitted.is_empty() && !held_out.is_empty(),
        "too few positions with scores in {games}; training needs {} games, and gains from tens \
         of thousands",
        2 * HOLD_OUT_ONE_IN
    );
    let mut trainer = Trainer::new(spec.epochs, fitted.len());
    let untrained = trainer.error(&held_out);
    control.tell(format_args!(
        "{} from {games}; mean squared error on the held-out games {untrained:.6} with no network",
        words::many(fitted.len() as u64, "position")
    ));
    for epoch in 1..=spec.epochs {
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

struct TrainingData {
    labeller: Labeller,
    fitted: Vec<TrainingPosition>,
    held_out: Vec<TrainingPosition>,
    /// By their hashes, so that a game counts once however often it was played.
    games: HashSet<u64>,
    pairs: u64,
}

impl TrainingData {
    fn new(lambda: f32) -> Self {
        let labeller = Labeller::new(lambda);
        Self { labeller, fitted: Vec::new(), held_out: Vec::new(), games: HashSet::new(), pairs: 0 }
    }

    fn read(&mut self, dir: &Path) -> Result<()> {
        let (run, store) = Run::open(dir)?;
        ensure!(run.totals().games > 0, "{} holds no games", dir.display());
        store.played(0..run.totals().jobs, |_, played| {
            if let Played::Pair { games, .. } = played {
                self.pairs += 1;
                games.iter().try_for_each(|game| self.take(game))?;
            }
            ensure!(
                self.fitted.len() <= MAX_POSITIONS,
                "{}: more than the limit of {MAX_POSITIONS} positions",
                dir.display()
            );
            Ok(())
        })
    }

    /// The result of a game that a fault decided says nothing about its positions.
    fn take(&mut self, game: &Game) -> Result<()> {
        if game.fault.is_none() && self.games.insert(game.summary.hash) {
            let (start, moves) = game.line()?;
            let book = game.start.book_moves.iter().map(|_| None);
            let scored: Vec<_> =
                moves.into_iter().zip(book.chain(game.plies.iter().map(Ply::score))).collect();
            let is_held_out = self.pairs.is_multiple_of(HOLD_OUT_ONE_IN);
            let positions = if is_held_out { &mut self.held_out } else { &mut self.fitted };
            let points = f32::from(game.summary.white_half_points) / 2.0;
            self.labeller.label(&start, &scored, points, positions);
        }
        Ok(())
    }
}
