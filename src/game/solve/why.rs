//! Searches a position again without each heuristic, to tell which one hid its solution.
//!
//! Runs store a diagnosis by the order of its fields.

use serde::{Deserialize, Serialize};

use super::{Solution, SolveStep, solve};
use crate::chess::suite::Problem;
use crate::control::Cancel;
use crate::engine::Params;
use crate::engine::explain::{LineTracer, LostLine};
use crate::game::builtin::overridden;
use crate::game::{Limit, Override, PlayError, Rules, Side, Start};

/// Each search for the cause of a miss may take so many times as long as the search that missed.
pub const WHY_BUDGET: u64 = 64;

/// What `suite --why` asks of one engine and position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub problem: Problem,
    pub heuristics: Vec<Heuristic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heuristic {
    pub name: String,
    pub without: Vec<Override>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The heuristics without which, at the same limit, a miss is solved or a solved position missed.
    pub flips: Vec<String>,
    pub miss: Option<Miss>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// That of the searches which are compared.
    pub depth: u32,
    /// The heuristics without any one of which it is solved.
    pub causes: Vec<String>,
    /// Those without which the search had a fault, or did not reach the depth within the budget.
    pub unsettled: Vec<String>,
    pub lost_line: Option<LostLine>,
    /// With no cause: when a longer search solves it, if one within the budget does.
    pub solved_later: Option<SolveStep>,
}

pub struct Diagnoser<'a> {
    pub question: &'a Question,
    pub side: Side<'a>,
    pub rules: &'a Rules,
    /// Of the built-in engine, whose search can be followed.
    pub params: Option<Params>,
    pub stop: &'a Cancel,
}

impl Diagnoser<'_> {
    /// `None` after a fault, which is cause enough.
    pub fn diagnose(&mut self, first: &Solution) -> Result<Option<Diagnosis>, PlayError> {
        let Question { problem, heuristics } = self.question;
        let Some(answer) = &first.answer else { return Ok(None) };
        let is_solved = first.solves(problem).is_some();
        let mut flips = Vec::new();
        for heuristic in heuristics {
            let other = self.search(self.side.limit, &heuristic.without)?;
            if other.fault.is_none() && other.solves(problem).is_some() != is_solved {
                flips.push(heuristic.name.clone());
            }
        }
        let miss = if is_solved { None } else { Some(self.miss(answer)?) };
        Ok(Some(Diagnosis { flips, miss }))
    }

    fn search(&mut self, limit: Limit, overrides: &[Override]) -> Result<Solution, PlayError> {
        let start = Start::new(&self.question.problem.position, &[]);
        solve(&start, &mut Side { player: self.side.player, limit, overrides }, self.rules)
    }

    fn miss(&mut self, answer: &SolveStep) -> Result<Miss, PlayError> {
        let (problem, budget) = (&self.question.problem, self.budget(answer));
        let mut miss = Miss { depth: answer.depth, ..Miss::default() };
        // The answer may be that of an iteration that was broken off, while the one before was right.
        for depth in [answer.depth.max(1), answer.depth + 1] {
            let limit = Limit { depth: Some(depth), ..budget };
            if self.search(limit, &[])?.solves(problem).is_none() {
                miss.depth = depth;
                self.find_causes(limit, &mut miss)?;
                break;
            }
        }
        if miss.causes.is_empty() {
            miss.solved_later = self.search(budget, &[])?.solves(problem).cloned();
        }
        Ok(miss)
    }

    /// In the unit that the engine is known to heed.
    fn budget(&self, answer: &SolveStep) -> Limit {
        let (own, mut budget) = (self.side.limit, Limit::default());
        let nodes = own.nodes.unwrap_or(answer.nodes);
        if self.params.is_none() && (own.is_timed() || nodes == 0) {
            budget.movetime_ms = Some((answer.micros * WHY_BUDGET / 1000).max(WHY_BUDGET));
        } else {
            budget.nodes = Some(nodes.saturating_mul(WHY_BUDGET));
        }
        budget
    }

    fn find_causes(&mut self, limit: Limit, miss: &mut Miss) -> Result<(), PlayError> {
        let Question { problem, heuristics } = self.question;
        for heuristic in heuristics {
            let other = self.search(limit, &heuristic.without)?;
            // An engine may search on past the depth that it was given.
            if other.solves(problem).is_some_and(|found| found.depth <= miss.depth) {
                miss.causes.push(heuristic.name.clone());
                self.trace(heuristic, limit, miss)?;
            } else if other.answer.is_none_or(|answer| answer.depth < miss.depth) {
                miss.unsettled.push(heuristic.name.clone());
            }
        }
        Ok(())
    }

    /// A line that its cause has lost itself is the best account of a miss.
    fn trace(&self, cause: &Heuristic, limit: Limit, miss: &mut Miss) -> Result<(), PlayError> {
        let is_told = miss.lost_line.as_ref().is_some_and(|it| miss.causes.contains(&it.heuristic));
        let Some(params) = self.params.as_ref().filter(|_| !is_told) else { return Ok(()) };
        let position = &self.question.problem.position;
        let tracer = LineTracer { position, limits: limit.per_move(), stop: self.stop.flag() };
        let lost =
            tracer.trace(params, &overridden(params.clone(), &cause.without)?, &cause.name)?;
        if self.stop.is_set() {
            return Err(PlayError::Cancelled);
        }
        miss.lost_line = lost.or(miss.lost_line.take());
        Ok(())
    }
}
