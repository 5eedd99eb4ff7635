//! Follows the line that a search should have seen, to the place where it lost that line.
//!
//! The search is repeated with an eye on one line. Where it defends in another way than the line does,
//! a sound search answers that defence, and the new line is watched in turn.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position as _};

use super::line_watcher::{LineWatcher, Treatment, Visit};
use crate::chess::{SearchScore, legal_part, uci};
use crate::engine::board::SearchMove;
use crate::engine::search::NodeOutcome;
use crate::engine::{Engine, Limits, Lossy, Params};

const MAX_DEFENCES: usize = 8;

/// Runs store it by the order of its fields, and of the variants of its loss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LostLine {
    /// In UCI form. It ends with the move that was pruned or reduced, or else with the last one made.
    pub moves: Vec<String>,
    /// The name of the heuristic that lost it.
    pub heuristic: String,
    pub loss: Loss,
    /// It refutes the move that the search chose, and is not the solution's.
    pub is_refutation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Loss {
    /// No move was searched after the line.
    Cut {
        depth: i32,
    },
    Pruned {
        depth: i32,
    },
    Reduced {
        number: i32,
        plies: i32,
    },
    /// The line was as long as the search was deep.
    Horizon,
}

/// Two searches of one position to one depth, of which only the sound one is right.
pub struct LineTracer<'a> {
    pub position: &'a Chess,
    /// With a depth, and with nodes enough.
    pub limits: Limits,
    pub stop: &'a AtomicBool,
}

impl LineTracer<'_> {
    /// `sound` is `faulty` without the heuristic named `cause`.
    pub fn trace(&self, faulty: &Params, sound: &Params, cause: &str) -> Result<Option<LostLine>> {
        let mut faulty = Engine::new(faulty)?;
        let mut sound = Engine::new(sound)?;
        let (wrong_score, mut wrong_line) = self.search_after(&mut faulty, &[]);
        let (true_score, mut line) = self.search_after(&mut sound, &[]);
        // It has missed a resource of its own, or else the opponent's answer to the move that it chose.
        let is_refutation = true_score <= wrong_score;
        if is_refutation {
            wrong_line.truncate(1);
            line = self.search_after(&mut sound, &wrong_line).1;
        }
        let mut losses = Vec::new();
        for _ in 0..MAX_DEFENCES {
            losses.clear();
            let visits = self.watch(&mut faulty, &line);
            let Some(start) = self.follow(&line, &visits, is_refutation, &mut losses) else {
                break;
            };
            let other = self.search_after(&mut sound, &start).1;
            if std::mem::replace(&mut line, other) == line {
                break;
            }
        }
        let size = |it: &&LostLine| match it.loss {
            Loss::Reduced { plies, .. } => plies,
            _ => 0,
        };
        let of_cause = losses.iter().rev().filter(|it| it.heuristic == cause).max_by_key(size);
        Ok(of_cause.or(losses.last()).cloned())
    }

    /// A number that orders scores, and `start` with the line that is found after it.
    fn search_after(&self, engine: &mut Engine, start: &[Move]) -> (i32, Vec<Move>) {
        let mut position = self.position.clone();
        let mut limits = self.limits;
        engine.new_game(&position);
        for &played in start {
            engine.play(played);
            position.play_unchecked(played);
            let spent = u32::from(!position.is_check());
            limits.depth = limits.depth.map(|depth| depth.saturating_sub(spent).max(1));
        }
        let Some(reply) = engine.search(&limits, self.stop, None) else { return (0, start.into()) };
        let found = legal_part(&position, engine.last_line().moves);
        (reply.score.map_or(0, SearchScore::rank), start.iter().copied().chain(found).collect())
    }

    fn watch(&self, engine: &mut Engine, line: &[Move]) -> Vec<Option<Visit>> {
        let mut watcher = LineWatcher::new(self.position, line);
        engine.new_game(self.position);
        let budget = engine.budget(&self.limits, self.stop);
        engine.observed_search(self.limits.depth, budget, &mut watcher, &mut |_, _| {});
        watcher.visits
    }

    /// Adds what befell `line` to `losses`. If the search left it, this gives the moves that far.
    fn follow(
        &self,
        line: &[Move],
        visits: &[Option<Visit>],
        is_refutation: bool,
        losses: &mut Vec<LostLine>,
    ) -> Option<Vec<Move>> {
        let mut position = self.position.clone();
        let defender = position.turn() ^ !is_refutation;
        for (ply, visit) in visits.iter().enumerate() {
            let mut lost = |length: usize, heuristic: &Lossy, loss| {
                let moves = line[..length].iter().map(|&it| uci(self.position, it).to_string());
                losses.push(LostLine {
                    moves: moves.collect(),
                    heuristic: heuristic.name.into(),
                    loss,
                    is_refutation,
                });
            };
            let Visit::Node { depth, outcome, best, treatment } = (*visit)? else {
                lost(ply, &Lossy::QUIESCENCE, Loss::Horizon);
                return None;
            };
            if let Some(heuristic) = cutter(outcome) {
                lost(ply, heuristic, Loss::Cut { depth });
                return None;
            }
            let next = line.get(ply).copied();
            if position.turn() == defender {
                let defence =
                    position.legal_moves().into_iter().find(|&it| SearchMove::of(it) == best);
                if defence.is_some() && defence != next {
                    return Some(line[..ply].iter().copied().chain(defence).collect());
                }
            } else if next.is_none() {
                return Some(line.into());
            } else if let Some(Treatment::Pruned(heuristic)) = treatment {
                lost(ply + 1, heuristic, Loss::Pruned { depth });
                return None;
            } else if let Some(Treatment::Reduced { number, plies }) = treatment {
                lost(ply + 1, &Lossy::LMR, Loss::Reduced { number, plies });
            }
            position.play_unchecked(next?);
        }
        None
    }
}

fn cutter(outcome: NodeOutcome) -> Option<&'static Lossy> {
    match outcome {
        NodeOutcome::NullMove => Some(&Lossy::NULL_MOVE),
        NodeOutcome::ReverseFutility => Some(&Lossy::REVERSE_FUTILITY),
        NodeOutcome::Razoring => Some(&Lossy::RAZORING),
        NodeOutcome::ProbCut => Some(&Lossy::PROBCUT),
        NodeOutcome::MultiCut => Some(&Lossy::SINGULAR),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::{chess, params};

    fn traced(fen: &str, depth: u32, tokens: &str, cause: &str) -> LostLine {
        let (position, stop) = (&chess(fen), &AtomicBool::new(false));
        let sound = params(&format!("{tokens} {cause}.enabled=false"));
        let tracer = LineTracer { position, limits: Limits::depth(depth), stop };
        tracer.trace(&params(tokens), &sound, cause).unwrap().unwrap()
    }

    /// Morphy's problem: after Ra6, Black would be safe if it could pass.
    #[test]
    fn a_zugzwang_is_lost_where_the_defender_passes() {
        let fen = "kbK5/pp6/1P6/8/8/8/8/R7 w - -";
        let lost = traced(fen, 5, "textbook lmr.enabled=false", "null_move");
        assert_eq!((lost.moves, &*lost.heuristic), (vec!["a1a6".into()], "null_move"));
        assert_eq!(lost.loss, Loss::Cut { depth: 4 });
    }

    /// The first position of Win At Chess, where the queen steps between two pawns and mates next move.
    #[test]
    fn a_quiet_sacrifice_is_lost_where_it_is_reduced() {
        let fen = "2rr3k/pp3pp1/1nnqbN1p/3pN3/2pP4/2P3Q1/PPB4P/R4RK1 w - -";
        let lost = traced(fen, 4, "textbook null_move.enabled=false lmr.base=8", "lmr");
        assert_eq!((lost.moves, &*lost.heuristic), (vec!["g3g6".into()], "lmr"));
        assert!(matches!(lost.loss, Loss::Reduced { plies: 2, number: 2.. }), "{:?}", lost.loss);
    }
}
