//! Counts the searches of a game whose principal variation has an illegal move.
//!
//! Only a search's last line is replayed, which keeps the cost to a small share of the runner's.

use shakmaty::uci::{IllegalUciMoveError, UciMove};
use shakmaty::{Chess, Position};

use crate::chess::fen;
use crate::uci::client::SearchReport;

#[derive(Debug, Default)]
pub struct IllegalPvs {
    pub count: u32,
    /// The first of them, as a line for the game's transcript.
    pub example: String,
}

impl IllegalPvs {
    /// Takes in a search of `position`. It fails if `best`, the move to play, is itself illegal.
    pub fn check(
        &mut self,
        position: &Chess,
        best: UciMove,
        report: &SearchReport,
    ) -> Result<(), IllegalUciMoveError> {
        let legal_best = best.to_move(position)?;
        let mut reached = position.clone();
        let illegal = report.pv().enumerate().find(|&(ply, step)| {
            let legal =
                if ply == 0 && step == best { Ok(legal_best) } else { step.to_move(&reached) };
            legal.map(|legal| reached.play_unchecked(legal)).is_err()
        });
        if let Some((ply, step)) = illegal {
            self.count += 1;
            if self.example.is_empty() {
                let line: String =
                    report.pv().take(ply + 1).map(|step| format!(" {step}")).collect();
                self.example = format!("# {step} is illegal in pv{line}, from {}\n", fen(position));
            }
        }
        Ok(())
    }
}
