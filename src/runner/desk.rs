//! One thread's players, kept from job to job.

use anyhow::{Context, Result};
use shakmaty::ByColor;

use super::{Job, Played, Seat, Setup};
use crate::control::Cancel;
use crate::game::{self, Player, Referee, Side, Start, Trouble};

pub struct Desk<'a> {
    setup: &'a Setup,
    referee: &'a Referee,
    stop: &'a Cancel,
    /// One for each engine of the setup, made when a job first needs it.
    players: Vec<Option<Box<dyn Player>>>,
}

impl<'a> Desk<'a> {
    pub fn new(setup: &'a Setup, referee: &'a Referee, stop: &'a Cancel) -> Self {
        Self { setup, referee, stop, players: setup.engines.iter().map(|_| None).collect() }
    }

    pub fn work(&mut self, job: Job<Start>) -> Result<Played, Trouble> {
        let (setup, referee) = (self.setup, self.referee);
        match job {
            Job::Pair { seats, opening } => {
                let [mut a, mut b] = self.sides(&seats).map_err(Trouble::Harness)?;
                let first = referee.play(&opening, ByColor { white: &mut a, black: &mut b })?;
                let second = referee.play(&opening, ByColor { white: &mut b, black: &mut a })?;
                Ok(Played::Pair { seats, games: Box::new([first, second]) })
            }
            Job::Solve { engine, position } => {
                let seats = [Seat::plain(engine)];
                let [mut side] = self.sides(&seats).map_err(Trouble::Harness)?;
                let solution = Box::new(game::solve(&position, &mut side, &setup.rules)?);
                Ok(Played::Solved { engine, solution })
            }
        }
    }

    fn sides<'s, const N: usize>(&'s mut self, seats: &'s [Seat; N]) -> Result<[Side<'s>; N]> {
        let slots = self.players.get_disjoint_mut(seats.each_ref().map(|seat| seat.engine))?;
        let mut sides = Vec::with_capacity(N);
        for (slot, seat) in slots.into_iter().zip(seats) {
            let spec = &self.setup.engines[seat.engine];
            let player = match slot {
                Some(player) => player,
                None => slot.insert(spec.player(&self.setup.rules, self.stop.clone())?),
            };
            let overrides = &seat.overrides;
            sides.push(Side { player: player.as_mut(), limit: spec.limit, overrides });
        }
        sides.try_into().ok().context("a seat is empty")
    }
}
