//! What every kind of run adds up: games, endings, effort, faults and the digest.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::Xxh3Default;

use crate::game::{Effort, Ending, FaultKind, GameSummary, Solution, SolveStep};
use crate::runner::{Job, Outcome, PairSummary};

/// A report shows the transcripts of this many faulty jobs; the run keeps them all.
const FAULTS_SHOWN: usize = 12;
const LOST_TWICE_SHOWN: usize = 10;

#[derive(Default)]
pub struct RunTotals {
    pub jobs: u64,
    pub games: u64,
    pub endings: BTreeMap<Ending, u64>,
    /// By engine.
    pub effort: Vec<Effort>,
    /// By engine and kind.
    pub faults: BTreeMap<(usize, FaultKind), u64>,
    /// By engine: the searches whose principal variation had an illegal move.
    pub illegal_pvs: Vec<u64>,
    pub first_faulty_jobs: Vec<u64>,
    /// By seat: the first jobs in which it lost both games, with no fault.
    pub first_lost_twice: [Vec<u64>; 2],
    digest: Xxh3Default,
}

impl RunTotals {
    pub fn new(engines: usize) -> Self {
        let effort = vec![Effort::default(); engines];
        Self { effort, illegal_pvs: vec![0; engines], ..Self::default() }
    }

    /// Whether the outcome is of the job's kind; if not, nothing is added.
    #[must_use]
    pub fn add(&mut self, job: &Job, outcome: &Outcome) -> bool {
        match (job, outcome) {
            (Job::Pair { seats: [first, second], .. }, Outcome::Pair(pair)) => {
                self.add_game([first.engine, second.engine], &pair.0[0]);
                self.add_game([second.engine, first.engine], &pair.0[1]);
                self.note_lost_twice(pair);
            }
            (Job::Solve { engine, .. }, Outcome::Solved(solution)) => {
                self.add_solution(*engine, solution);
            }
            _ => return false,
        }
        self.jobs += 1;
        true
    }

    fn note_lost_twice(&mut self, pair: &PairSummary) {
        let loser = [[0, 0], [2, 2]].iter().position(|&points| points == pair.half_points());
        let loser = loser.filter(|_| pair.0.iter().all(|game| game.fault().is_none()));
        if let Some(jobs) = loser.map(|seat| &mut self.first_lost_twice[seat]) {
            jobs.extend((jobs.len() < LOST_TWICE_SHOWN).then_some(self.jobs));
        }
    }

    fn add_game(&mut self, engines: [usize; 2], game: &GameSummary) {
        self.games += 1;
        *self.endings.entry(game.ending).or_default() += 1;
        self.effort[engines[0]] += game.effort[0];
        self.effort[engines[1]] += game.effort[1];
        self.illegal_pvs[engines[0]] += u64::from(game.illegal_pvs[0]);
        self.illegal_pvs[engines[1]] += u64::from(game.illegal_pvs[1]);
        self.digest.update(&game.hash.to_le_bytes());
        if let Some((side, kind)) = game.fault() {
            self.add_fault(engines[side], kind);
        }
    }

    fn add_solution(&mut self, engine: usize, solution: &Solution) {
        if let Some(step) = &solution.answer {
            let SolveStep { depth, nodes, micros, .. } = *step;
            self.effort[engine] += Effort { moves: 1, depth: depth.into(), nodes, micros };
            self.digest.update(step.best.as_bytes());
        }
        self.digest.update(b"\n");
        if let Some(fault) = &solution.fault {
            self.add_fault(engine, fault.kind);
        }
    }

    fn add_fault(&mut self, engine: usize, kind: FaultKind) {
        *self.faults.entry((engine, kind)).or_default() += 1;
        let shown = &mut self.first_faulty_jobs;
        if shown.len() < FAULTS_SHOWN && shown.last() != Some(&self.jobs) {
            shown.push(self.jobs);
        }
    }

    pub fn fault_count(&self) -> u64 {
        self.faults.values().sum()
    }

    pub fn time_losses(&self) -> u64 {
        let late = self.faults.iter().filter(|((_, kind), _)| *kind == FaultKind::TimeLoss);
        late.map(|(_, count)| count).sum()
    }

    /// A hash of every counted game's moves and result, in order.
    pub fn digest(&self) -> String {
        format!("{:016x}", self.digest.digest())
    }
}
