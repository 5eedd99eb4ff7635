//! Asks a player for its move in one position, and notes when it changed its mind.
//!
//! Runs store a step by the order of its fields, and a solution as `stored.rs` says.

pub mod mate_claim;
mod stored;
pub mod why;

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Color};

use super::clock::Clock;
use super::referee::check_reply;
use super::{Fault, PackedMove, PlayError, Rules, Side, Start, Turn};
use crate::chess::suite::Problem;
use crate::chess::{SearchScore, legal_part, parse_move, uci};
use crate::engine::Iteration;
use crate::uci::client::Info;
use mate_claim::{Claim, MateClaims};
use why::Diagnosis;

/// An engine that changes its mind more often than this keeps only its latest changes.
const MAX_CHANGES: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "stored::StoredSolution", into = "stored::StoredSolution")]
pub struct Solution {
    /// Each iteration whose move or mate distance differs from the one before.
    pub changes: Vec<SolveStep>,
    /// The reply, with the totals of the search; `None` after a fault.
    pub answer: Option<SolveStep>,
    pub fault: Option<Fault>,
    pub transcript: String,
    /// The principal variation as far as it is legal, which begins with the answer.
    pub line: Vec<PackedMove>,
    pub mates: MateClaims,
    pub why: Option<Box<Diagnosis>>,
}

impl Solution {
    /// From when on the answer was right and stayed so; `None` if it was wrong in the end.
    pub fn solves(&self, problem: &Problem) -> Option<&SolveStep> {
        let is_right = |step: &&SolveStep| {
            let best = parse_move(&problem.position, &step.best);
            best.is_ok_and(|best| problem.is_solved_by(best, step.score))
        };
        self.changes.iter().chain([self.answer.as_ref()?]).rev().take_while(is_right).last()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SolveStep {
    /// A legal move in UCI form, castling as the position's mode writes it.
    pub best: String,
    /// `None` in place of a mate that is only a bound, or is refuted.
    pub score: Option<SearchScore>,
    pub depth: u32,
    pub nodes: u64,
    pub micros: u64,
}

impl SolveStep {
    fn new(iteration: &Iteration, position: &Chess) -> Option<Self> {
        let legal = iteration.best.to_move(position).ok()?;
        Some(Self {
            best: uci(position, legal).to_string(),
            score: iteration.score,
            depth: iteration.depth,
            nodes: iteration.nodes,
            micros: iteration.elapsed.as_micros() as u64,
        })
    }

    fn drop_false_mate(&mut self, position: &Chess, output: &str) -> Option<Claim> {
        let best = parse_move(position, &self.best).ok()?;
        let claim = mate_claim::judge(position, best, self.score?.mate()?, output);
        self.score.take_if(|_| claim != Claim::Stands);
        Some(claim)
    }

    fn opinion(&self) -> (&str, Option<SearchScore>) {
        (&self.best, self.score.filter(|score| matches!(score, SearchScore::Mate(_))))
    }
}

/// An engine's fault leaves the position unsolved; any other error is handed on. The player must
/// keep its search output.
pub fn solve(start: &Start, side: &mut Side, rules: &Rules) -> Result<Solution, PlayError> {
    let position = start.opening()?.position();
    let mut solution = Solution::default();
    match search(&position, side, rules, &mut solution.changes) {
        Ok(answer) => solution.answer = SolveStep::new(&answer, &position),
        Err(PlayError::Fault(fault)) => solution.fault = Some(fault),
        Err(error) => return Err(error),
    }
    let output = side.player.search_output();
    solution.mates = MateClaims::of_output(&output).unwrap_or(MateClaims::of_steps(&solution));
    for step in &mut solution.changes {
        step.drop_false_mate(&position, &output);
    }
    if let Some(answer) = &mut solution.answer {
        solution.mates.is_refuted =
            answer.drop_false_mate(&position, &output) == Some(Claim::Refuted);
        let best = parse_move(&position, &answer.best)?;
        let is_of_best = |line: &Vec<UciMove>| {
            line.first().is_some_and(|it| it.to_move(&position).ok() == Some(best))
        };
        let mut lines =
            side.player.last_line().map(|it| it.moves).into_iter().chain(printed_lines(&output));
        let line = lines.find(is_of_best).unwrap_or(vec![uci(&position, best)]);
        solution.line = legal_part(&position, line).into_iter().map(PackedMove::new).collect();
    }
    if solution.fault.is_some() || rules.engine_log {
        solution.transcript = side.player.transcript();
    }
    Ok(solution)
}

/// The last first, but a bound's after all others, as it is often cut short.
fn printed_lines(output: &str) -> impl Iterator<Item = Vec<UciMove>> {
    let mut infos = Vec::from_iter(Info::all_in(output).rev().filter(|info| info.best().is_some()));
    infos.sort_by_key(|info| info.is_bound);
    infos.into_iter().map(|info| info.pv().collect())
}

fn search(
    position: &Chess,
    side: &mut Side,
    rules: &Rules,
    changes: &mut Vec<SolveStep>,
) -> Result<Iteration, PlayError> {
    let mut note = |iteration: &Iteration| {
        let Some(step) = SolveStep::new(iteration, position) else { return };
        if changes.last().map(SolveStep::opinion) != Some(step.opinion()) {
            if changes.len() == MAX_CHANGES {
                changes.remove(0);
            }
            changes.push(step);
        }
    };
    let clock = Clock::new(side.limit, rules);
    let turn =
        Turn { moves: &[], limits: clock.limits(Color::White, &clock), allowed: clock.allowed() };
    side.player.new_game(position, side.overrides)?;
    let reply = side.player.think(&turn, Some(&mut note))?;
    check_reply(&reply, position, None)?;
    // This is a change only if it came in an iteration that was broken off.
    if let Some(line) = side.player.last_line() {
        let elapsed = reply.elapsed.mul_f64(line.nodes as f64 / reply.nodes.max(1) as f64);
        note(&Iteration { depth: reply.depth + 1, nodes: line.nodes, elapsed, ..reply });
    }
    note(&reply);
    Ok(reply)
}
