//! The jobs that wait for this machine's threads, and which of them a thread takes next.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::{RunId, Setup, Ticket};
use crate::control::Cancel;
use crate::game::Referee;

/// What a thread needs to play a run's jobs.
pub struct LocalRun {
    pub id: RunId,
    pub setup: Setup,
    pub referee: Referee,
    /// Set when the run is closed.
    pub cancel: Cancel,
    /// The cores that a job takes on each thread that may play one. Runs can differ in this, so
    /// a job waits until its cores are free. The numbers are real CPUs only under `--affinity`.
    pub cores: Vec<Vec<usize>>,
}

#[derive(Default)]
pub struct JobQueue {
    state: Mutex<QueueState>,
    changed: Condvar,
}

#[derive(Default)]
struct QueueState {
    runs: BTreeMap<RunId, (Arc<LocalRun>, VecDeque<Ticket>)>,
    busy_cores: BTreeSet<usize>,
    closed_runs: u64,
    pauses: usize,
    is_shut_down: bool,
}

pub enum PoolTask {
    /// Call `finish` afterwards.
    Play(Arc<LocalRun>, Ticket),
    /// A run has been closed, so its engines are to quit.
    ReleaseEngines,
    End,
}

/// No job starts while this lives.
pub struct Pause(Arc<JobQueue>);

impl JobQueue {
    pub fn open(&self, run: LocalRun) {
        self.lock().runs.insert(run.id, (Arc::new(run), VecDeque::new()));
    }

    pub fn push(&self, run: RunId, ticket: Ticket) {
        self.change(|state| {
            if let Some((_, waiting)) = state.runs.get_mut(&run) {
                waiting.push_back(ticket);
            }
        });
    }

    pub fn close(&self, run: RunId) {
        self.change(|state| {
            if let Some((run, _)) = state.runs.remove(&run) {
                run.cancel.set();
                state.closed_runs += 1;
            }
        });
    }

    pub fn shut_down(&self) {
        self.change(|state| {
            std::mem::take(&mut state.runs).values().for_each(|(run, _)| run.cancel.set());
            state.is_shut_down = true;
        });
    }

    pub fn slots(&self, run: RunId) -> usize {
        self.lock().runs.get(&run).map_or(0, |(run, _)| run.cores.len())
    }

    pub fn is_empty(&self) -> bool {
        self.lock().runs.values().all(|(_, waiting)| waiting.is_empty())
    }

    /// Waits until `thread` has something to do. `closed_runs` is the count that it last saw.
    pub fn next(&self, thread: usize, closed_runs: &mut u64) -> PoolTask {
        let mut state = self.lock();
        loop {
            if state.is_shut_down {
                return PoolTask::End;
            }
            if std::mem::replace(closed_runs, state.closed_runs) != state.closed_runs {
                return PoolTask::ReleaseEngines;
            }
            if let Some(task) = state.take_job(thread) {
                // If that was the run's last job, other threads may now serve the next run.
                self.changed.notify_all();
                return task;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn finish(&self, run: &LocalRun, thread: usize) {
        self.change(|state| state.busy_cores.retain(|core| !run.cores[thread].contains(core)));
    }

    pub fn pause(self: &Arc<Self>) -> Pause {
        self.lock().pauses += 1;
        Pause(self.clone())
    }

    fn change(&self, change: impl FnOnce(&mut QueueState)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl QueueState {
    /// Only the earliest run that has a job waiting is served, or a later run with narrow jobs
    /// could keep the cores from it for good.
    fn take_job(&mut self, thread: usize) -> Option<PoolTask> {
        let (run, waiting) = self.runs.values_mut().find(|(_, waiting)| !waiting.is_empty())?;
        let cores = run.cores.get(thread)?;
        if self.pauses > 0 || cores.iter().any(|core| self.busy_cores.contains(core)) {
            return None;
        }
        self.busy_cores.extend(cores);
        Some(PoolTask::Play(run.clone(), waiting.pop_front()?))
    }
}

impl Pause {
    pub fn wait_until_idle(&self) {
        drop(self.0.changed.wait_while(self.0.lock(), |state| !state.busy_cores.is_empty()));
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.0.change(|state| state.pauses -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;
    use crate::runner::Job;

    /// Opens run `id`, with these cores for each thread and that many jobs.
    fn open(queue: &JobQueue, id: u64, cores: &[&[usize]], jobs: u64) {
        queue.open(LocalRun {
            id: RunId(id),
            setup: Setup { engines: Vec::new(), rules: Rules::default() },
            referee: Referee::new(Rules::default()).unwrap(),
            cancel: Cancel::default(),
            cores: cores.iter().map(|cores| cores.to_vec()).collect(),
        });
        let position = crate::game::Start::new(&shakmaty::Chess::default(), &[]);
        let job = Job::Solve { engine: 0, position, why: None };
        (0..jobs).for_each(|index| queue.push(RunId(id), Ticket::new(index, job.clone())));
    }

    fn take(queue: &JobQueue, thread: usize) -> Option<Arc<LocalRun>> {
        let PoolTask::Play(run, _) = queue.lock().take_job(thread)? else { unreachable!() };
        Some(run)
    }

    #[test]
    fn a_later_run_gets_only_the_threads_that_an_earlier_one_leaves_idle() {
        let queue = JobQueue::default();
        open(&queue, 1, &[&[0], &[1], &[2]], 9);
        open(&queue, 0, &[&[0], &[1], &[2]], 2);
        assert_eq!([0, 1, 2].map(|thread| take(&queue, thread).unwrap().id.0), [0, 0, 1]);
    }

    #[test]
    fn a_job_of_two_cores_waits_for_both_and_is_not_overtaken() {
        let queue = JobQueue::default();
        open(&queue, 1, &[&[0], &[1]], 9);
        let narrow = take(&queue, 1).unwrap();
        open(&queue, 0, &[&[0, 1]], 1);
        assert!(take(&queue, 0).is_none());
        queue.finish(&narrow, 1);
        assert!(take(&queue, 1).is_none());
        assert_eq!(take(&queue, 0).unwrap().id, RunId(0));
        assert!(take(&queue, 1).is_none());
    }
}
