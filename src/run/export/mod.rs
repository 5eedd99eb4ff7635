//! The formats that stream a run's games, however many there are.

mod choice;
mod csv;
mod log;
mod pgn;
mod positions;

pub use self::csv::{csv, table_csv};
pub use choice::{ChosenGames, GameChoice, GameKind};
pub use log::{log, transcripts};
pub use pgn::{comment, pgn, tags};
pub use positions::{PositionKind, positions};

use super::Run;
use crate::game::Game;
use crate::runner::{Played, Seat};

/// A counted game, with its place in the run and its players.
pub struct ExportedGame<'a> {
    pub game: &'a Game,
    /// Both from 1.
    pair: u64,
    game_in_pair: u64,
    /// White's and Black's.
    seats: [&'a Seat; 2],
}

impl ExportedGame<'_> {
    pub fn all(job: u64, played: &Played) -> Vec<ExportedGame<'_>> {
        let Played::Pair { seats: [first, second], games } = played else { return Vec::new() };
        let listed =
            |game_in_pair, game, seats| ExportedGame { game, pair: job + 1, game_in_pair, seats };
        vec![listed(1, &games[0], [first, second]), listed(2, &games[1], [second, first])]
    }

    pub fn number(&self) -> u64 {
        2 * (self.pair - 1) + self.game_in_pair
    }

    /// The engine's name, and the values in force where they change from job to job.
    pub fn name(&self, run: &Run, side: usize) -> String {
        let mut seat = self.seats[side].without_nodes();
        if let Some(nodes) = run.settings.plan.nodes_of_job(self.pair - 1) {
            seat.set_nodes(nodes);
        }
        run.settings.engines()[seat.engine].name_with(&seat.overrides)
    }
}
