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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The heuristics without which, at the same limit, a miss is solved or a solved position missed.
    pub flips: Vec<String>,
    pub miss: Option<Miss>,
    /// How many of its searches ended in a fault, and so told nothing.
    pub faults: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// That of the searches which are compared; `None` if no whole search to a depth missed it.
    pub depth: Option<u32>,
    /// The heuristics without any one of which it is solved.
    pub causes: Vec<String>,
    /// Those without which the search had a fault, or did not reach the depth within the budget.
    pub unsettled: Vec<String>,
    pub lost_line: Option<LostLine>,
    /// With no cause, what a search of the whole budget found, unless it ended in a fault.
    pub longer: Option<LongerSearch>,
}

/// The step from which on it was solved, or else the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongerSearch {
    pub solves: bool,
    pub step: SolveStep,
}

pub struct Diagnoser<'a> {
    pub question: &'a Question,
    pub side: Side<'a>,
    pub rules: &'a Rules,
    /// Of the built-in engine, whose search can be followed.
    pub params: Option<Params>,
    pub stop: &'a Cancel,
    /// The transcripts of its searches that have ended in a fault.
    pub faults: Vec<String>,
}

impl Diagnoser<'_> {
    /// A search that ended in a fault has cause enough, and gets no diagnosis.
    pub fn diagnose(mut self, mut first: Solution) -> Result<Solution, PlayError> {
        let Question { problem, heuristics } = self.question;
        let Some(answer) = &first.answer else { return Ok(first) };
        let is_solved = first.solves(problem).is_some();
        let mut flips = Vec::new();
        for heuristic in heuristics {
            let other = self.search(self.side.limit, &heuristic.without)?;
            if other.fault.is_none() && other.solves(problem).is_some() != is_solved {
                flips.push(heuristic.name.clone());
            }
        }
        let miss = if is_solved { None } else { Some(self.miss(answer)?) };
        first.why = Some(Box::new(Diagnosis { flips, miss, faults: self.faults.len() as u32 }));
        first.transcript.extend(self.faults.into_iter().next());
        Ok(first)
    }

    fn search(&mut self, limit: Limit, overrides: &[Override]) -> Result<Solution, PlayError> {
        let start = Start::new(&self.question.problem.position, &[]);
        let side = &mut Side { player: self.side.player, limit, overrides };
        let found = solve(&start, side, self.rules)?;
        if let Some(fault) = &found.fault {
            self.faults
                .push(format!("# in a search of --why: {}\n{}", fault.detail, found.transcript));
        }
        Ok(found)
    }

    fn miss(&mut self, answer: &SolveStep) -> Result<Miss, PlayError> {
        let problem = &self.question.problem;
        let budget = self.budget(answer);
        let mut miss = Miss::default();
        // The answer may be that of an iteration that was broken off, while the one before was right.
        for depth in [answer.depth.max(1), answer.depth + 1] {
            let limit = Limit { depth: Some(depth), ..budget };
            let with_all = self.search(limit, &[])?;
            if with_all.fault.is_none() && with_all.solves(problem).is_none() {
                miss.depth = Some(depth);
                self.find_causes(limit, &mut miss)?;
                break;
            }
        }
        if miss.causes.is_empty() {
            let longer = self.search(budget, &[])?;
            let found = longer.solves(problem);
            let step = found.or(longer.answer.as_ref()).cloned();
            miss.longer = step.map(|step| LongerSearch { solves: found.is_some(), step });
        }
        Ok(miss)
    }

    /// Some engines heed no limit of nodes, and all heed one of time.
    fn budget(&self, answer: &SolveStep) -> Limit {
        let nodes = self.side.limit.nodes.or(self.params.as_ref().map(|_| answer.nodes));
        let millis = (answer.micros * WHY_BUDGET / 1000).max(WHY_BUDGET);
        Limit {
            nodes: nodes.map(|nodes| nodes.saturating_mul(WHY_BUDGET)),
            movetime_ms: nodes.is_none().then_some(millis),
            ..Limit::default()
        }
    }

    fn find_causes(&mut self, limit: Limit, miss: &mut Miss) -> Result<(), PlayError> {
        let Question { problem, heuristics } = self.question;
        for heuristic in heuristics {
            let other = self.search(limit, &heuristic.without)?;
            // An engine may search on past the depth that it was given.
            if other.solves(problem).is_some_and(|found| Some(found.depth) <= limit.depth) {
                miss.causes.push(heuristic.name.clone());
                self.trace(heuristic, limit, miss)?;
            } else if other.answer.map(|answer| answer.depth) < limit.depth {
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
