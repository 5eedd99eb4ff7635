//! `plylab suite` as an experiment: every engine tries every position, one position after another.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shakmaty::Move;

use crate::chess::suite::{Problem, Skipped};
use crate::chess::{SearchScore, parse_move, position_key};
use crate::game::mate_claim::MateClaims;
use crate::game::why::{Diagnosis, Heuristic, Question};
use crate::game::{PackedMove, Solution, Start, unpack_line};
use crate::run::experiment::Experiment;
use crate::runner::{Job, Outcome};
use crate::stats::{Verdict, one_sided_sign_test, sign_test};

/// A difference that chance gives more often than this is called noise.
const SIGNIFICANCE: f64 = 0.05;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuitePlan {
    /// As the user named them; none for the built-in suites.
    pub files: Vec<PathBuf>,
    pub chess960: bool,
    pub min_solved: Option<u64>,
    pub skipped: Vec<Skipped>,
    /// The problems are most of a run's memory, so the plan and the experiment share them.
    pub problems: Arc<Vec<Problem>>,
    /// Under `--why`, each engine's heuristics.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<Vec<Vec<Heuristic>>>,
}

/// What one engine made of one position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attempt {
    /// `None` after a fault.
    pub played: Option<Move>,
    pub score: Option<SearchScore>,
    pub points: u32,
    /// From when on the answer was right and stayed so; `None` if it was wrong in the end.
    pub found: Option<SearchCost>,
    line: Box<[PackedMove]>,
    pub mates: MateClaims,
    pub why: Option<Box<Diagnosis>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchCost {
    pub nodes: u64,
    pub depth: u32,
    pub micros: u64,
}

impl Attempt {
    fn new(problem: &Problem, solution: &Solution) -> Self {
        let Some(answer) = &solution.answer else { return Self::default() };
        let played = parse_move(&problem.position, &answer.best).ok();
        Self {
            played,
            score: answer.score,
            points: played.map_or(0, |played| problem.points_for(played, answer.score)),
            found: solution.solves(problem).map(|it| SearchCost {
                nodes: it.nodes,
                depth: it.depth,
                micros: it.micros,
            }),
            line: solution.line[..].into(),
            mates: solution.mates,
            why: solution.why.clone(),
        }
    }

    /// It begins with the answer, and earlier runs have kept no more.
    pub fn line(&self, problem: &Problem) -> Vec<Move> {
        let kept = unpack_line(&problem.position, self.line.iter().copied()).ok();
        kept.filter(|line| !line.is_empty()).unwrap_or(Vec::from_iter(self.played))
    }

    pub fn is_solved(&self) -> bool {
        self.found.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Totals {
    /// The positions tried and solved, and the points earned and to be had.
    pub total: u64,
    pub solved: u64,
    pub points: u64,
    pub max_points: u64,
}

impl Totals {
    pub fn add(&mut self, problem: &Problem, attempt: &Attempt) {
        self.total += 1;
        self.solved += u64::from(attempt.is_solved());
        self.points += u64::from(attempt.points);
        self.max_points += u64::from(problem.max_points());
    }
}

/// One engine beside another. Only the positions on which they differ are evidence.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Comparison<'a> {
    /// The ids that only the first solved, and those that only the other did.
    pub gained: Vec<&'a str>,
    pub lost: Vec<&'a str>,
    /// How likely so large a difference is by chance, and whether that rules chance out.
    pub p_value: f64,
    pub significant: bool,
}

pub struct SuiteRun {
    pub plan: SuitePlan,
    /// By engine, over the positions that all engines have tried.
    pub totals: Vec<Totals>,
    /// By position, then by engine.
    attempts: Vec<Attempt>,
    issued: usize,
}

impl SuiteRun {
    pub fn new(plan: SuitePlan, engines: usize) -> Self {
        Self { plan, totals: vec![Totals::default(); engines], attempts: Vec::new(), issued: 0 }
    }

    pub fn engines(&self) -> usize {
        self.totals.len()
    }

    pub fn jobs(&self) -> usize {
        self.plan.problems.len() * self.engines()
    }

    pub fn jobs_left(&self) -> usize {
        self.jobs() - self.attempts.len()
    }

    /// The positions that all engines have tried, with their attempts.
    pub fn rows(&self) -> impl Iterator<Item = (&Problem, &[Attempt])> + Clone {
        self.plan.problems.iter().zip(self.attempts.chunks_exact(self.engines()))
    }

    /// A position that the files repeat is evidence only once.
    pub fn compare(&self, engine: usize, other: usize) -> Comparison<'_> {
        let only = |solver: usize, failer: usize| {
            let mut seen = HashSet::new();
            let rows = self.rows().filter(|(problem, tried)| {
                let differs = tried[solver].is_solved() && !tried[failer].is_solved();
                differs && seen.insert(position_key(&problem.position))
            });
            Vec::from_iter(rows.map(|(problem, _)| problem.id.as_str()))
        };
        let (gained, lost) = (only(engine, other), only(other, engine));
        let p_value = sign_test(gained.len() as u64, lost.len() as u64);
        // Each engine beside the first gets its share of the significance level (Bonferroni).
        let significant = p_value < SIGNIFICANCE / (self.engines() - 1) as f64;
        Comparison { gained, lost, p_value, significant }
    }

    /// For the question whether the engine is worse, and not whether the two differ.
    pub fn one_sided_p_value(&self, engine: usize, other: usize) -> f64 {
        let Comparison { gained, lost, .. } = self.compare(engine, other);
        one_sided_sign_test(gained.len() as u64, lost.len() as u64)
    }

    pub fn is_worse(&self, engine: usize, other: usize) -> bool {
        self.one_sided_p_value(engine, other) < SIGNIFICANCE
    }
}

impl Experiment for SuiteRun {
    fn next_job(&mut self) -> Option<Job> {
        let problem = self.plan.problems.get(self.issued / self.engines())?;
        let engine = self.issued % self.engines();
        self.issued += 1;
        let heuristics = self.plan.why.as_ref().and_then(|all| all.get(engine)).cloned();
        let why = heuristics
            .map(|heuristics| Box::new(Question { problem: problem.clone(), heuristics }));
        Some(Job::Solve { engine, position: Start::new(&problem.position, &[]), why })
    }

    fn record(&mut self, outcome: &Outcome) {
        let Outcome::Solved(solution) = outcome else { return };
        let (row, engines) = (self.attempts.len() / self.engines(), self.engines());
        let problem = &self.plan.problems[row];
        self.attempts.push(Attempt::new(problem, solution));
        if let Some(whole_row) = self.attempts.get(row * engines..(row + 1) * engines) {
            self.totals.iter_mut().zip(whole_row).for_each(|(sum, one)| sum.add(problem, one));
        }
    }

    fn is_finished(&self) -> bool {
        self.jobs_left() == 0
    }

    /// Whether every engine reaches `--min-solved`.
    fn verdict(&self) -> Option<Verdict> {
        let needed = self.plan.min_solved?;
        Some(match self.totals.iter().all(|totals| totals.solved >= needed) {
            _ if !self.is_finished() => Verdict::Undecided,
            true => Verdict::Accept,
            false => Verdict::Reject,
        })
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Chess;

    use super::*;
    use crate::game::SolveStep;

    fn best_is_e4() -> Problem {
        let position = Chess::default();
        let best = vec![parse_move(&position, "e4").unwrap()];
        let (id, theme, avoid, points) = Default::default();
        Problem { id, theme, position, best, avoid, mate: None, points }
    }

    /// The engine takes 100 nodes for each change of mind.
    fn thinking(moves: &[&str]) -> Solution {
        let step = |(depth, best): (u32, &&str)| SolveStep {
            best: best.to_string(),
            score: None,
            depth,
            nodes: u64::from(depth) * 100,
            micros: 0,
        };
        let changes: Vec<_> = (1..).zip(moves).map(step).collect();
        let answer = changes.last().map(|last| SolveStep { nodes: 9999, ..last.clone() });
        Solution { changes, answer, ..Solution::default() }
    }

    #[test]
    fn a_position_is_solved_from_when_the_right_move_stayed() {
        let nodes = |moves| Attempt::new(&best_is_e4(), &thinking(moves)).found.map(|at| at.nodes);
        assert_eq!(nodes(&["e2e4"]), Some(100));
        assert_eq!(nodes(&["e2e4", "d2d4", "e2e4"]), Some(300));
        assert_eq!(nodes(&["e2e4", "d2d4"]), None);
        assert_eq!(nodes(&[]), None);
    }

    #[test]
    fn engines_are_compared_only_on_positions_that_both_have_tried() {
        let problems = Arc::new(vec![best_is_e4(); 3]);
        let (files, skipped) = Default::default();
        let plan =
            SuitePlan { files, chess960: false, min_solved: Some(2), skipped, problems, why: None };
        let mut run = SuiteRun::new(plan, 2);
        for played in ["e2e4", "d2d4", "e2e4", "e2e4", "e2e4"] {
            run.record(&Outcome::Solved(thinking(&[played])));
        }
        let comparison = run.compare(0, 1);
        assert_eq!((comparison.gained.len(), comparison.lost.len()), (1, 0));
        assert_eq!((run.totals[0].solved, run.verdict()), (2, Some(Verdict::Undecided)));
        run.record(&Outcome::Solved(thinking(&["d2d4"])));
        assert_eq!(run.verdict(), Some(Verdict::Reject));
    }
}
