//! Plays jobs on one thread, and keeps that thread's players from job to job.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use shakmaty::ByColor;

use super::job_queue::LocalRun;
use super::{Job, Played, Seat, Ticket};
use crate::game::why::Diagnoser;
use crate::game::{self, Limit, Override, PlayError, Player, Rules, Side};

/// The players that a thread keeps between jobs. Each may be a process with a large hash table.
/// Eight branches that share games take this many builds, in random order.
const MAX_IDLE: usize = 16;
/// A thread waits rather than have more engines than this quitting at once.
const MAX_QUITTING: usize = 32;

/// Dropping it waits until all its engines have quit.
#[derive(Default)]
pub struct Players {
    /// The most recently used comes last.
    idle: VecDeque<SeatedPlayer>,
    quitting: VecDeque<JoinHandle<()>>,
}

/// A player, as its latest job set it up.
struct SeatedPlayer {
    run: Arc<LocalRun>,
    engine: usize,
    player: Box<dyn Player + Send>,
    limit: Limit,
    overrides: Vec<Override>,
}

impl Players {
    pub fn play(&mut self, run: &Arc<LocalRun>, ticket: Ticket) -> Result<Played, PlayError> {
        match ticket.job {
            Job::Pair { seats, opening } => {
                let rules = &run.setup.rules;
                let mut players =
                    [self.seat(run, &seats[0], rules)?, self.seat(run, &seats[1], rules)?];
                let [mut a, mut b] = players.each_mut().map(SeatedPlayer::side);
                let first = run.referee.play(&opening, ByColor { white: &mut a, black: &mut b });
                let games = first.and_then(|first| {
                    let opening = ticket.second_opening.as_ref().unwrap_or(&opening);
                    let swapped = ByColor { white: &mut b, black: &mut a };
                    Ok(Box::new([first, run.referee.play(opening, swapped)?]))
                });
                self.keep(players);
                Ok(Played::Pair { seats, games: games? })
            }
            Job::Solve { engine, position, why } => {
                let rules = Rules { search_output: true, ..run.setup.rules.clone() };
                let mut player = self.seat(run, &Seat::plain(engine), &rules)?;
                let solved = game::solve(&position, &mut player.side(), &rules);
                let solution = solved.and_then(|solution| {
                    let Some(question) = &why else { return Ok(solution) };
                    let params = run.setup.engines[engine].params();
                    Diagnoser {
                        question,
                        side: player.side(),
                        rules: &rules,
                        params,
                        stop: &run.cancel,
                        faults: Vec::new(),
                    }
                    .diagnose(solution)
                });
                self.keep([player]);
                Ok(Played::Solved { engine, solution: Box::new(solution?) })
            }
        }
    }

    pub fn release_closed_runs(&mut self) {
        for player in std::mem::take(&mut self.idle) {
            if player.run.cancel.is_set() {
                self.release(player);
            } else {
                self.idle.push_back(player);
            }
        }
    }

    fn seat(&mut self, run: &Arc<LocalRun>, seat: &Seat, rules: &Rules) -> Result<SeatedPlayer> {
        let spec = run.setup.engines.get(seat.engine).context("a job names an unknown engine")?;
        let limit = Limit { nodes: seat.nodes().or(spec.limit.nodes), ..spec.limit };
        let overrides = seat.without_nodes().overrides;
        // The longest idle comes first, so two seats of one engine each keep their own player.
        let fits = |idle: &SeatedPlayer| idle.run.id == run.id && idle.engine == seat.engine;
        let player = match self.idle.iter().position(fits).and_then(|at| self.idle.remove(at)) {
            Some(idle) => idle.player,
            None => spec.player(rules, run.cancel.clone())?,
        };
        Ok(SeatedPlayer { run: run.clone(), engine: seat.engine, player, limit, overrides })
    }

    fn keep(&mut self, players: impl IntoIterator<Item = SeatedPlayer>) {
        self.idle.extend(players);
        while self.idle.len() > MAX_IDLE
            && let Some(oldest) = self.idle.pop_front()
        {
            self.release(oldest);
        }
    }

    /// An engine may take seconds to quit, so another thread waits for it.
    fn release(&mut self, player: SeatedPlayer) {
        self.quitting.retain(|thread| !thread.is_finished());
        if self.quitting.len() == MAX_QUITTING {
            self.quitting.pop_front().map(JoinHandle::join);
        }
        self.quitting.extend(std::thread::Builder::new().spawn(|| drop(player)));
    }
}

impl Drop for Players {
    fn drop(&mut self) {
        std::mem::take(&mut self.idle).into_iter().for_each(|player| self.release(player));
        self.quitting.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl SeatedPlayer {
    fn side(&mut self) -> Side<'_> {
        Side { player: self.player.as_mut(), limit: self.limit, overrides: &self.overrides }
    }
}
