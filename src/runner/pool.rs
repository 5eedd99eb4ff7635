//! Plays on this machine, with one long-lived loop on each thread of a private pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, unbounded};

use super::job_queue::{JobQueue, LocalRun, PoolTask};
use super::players::Players;
use super::{Done, RunId, Setup, affinity};
use crate::control::Cancel;
use crate::game::{PlayError, Referee, thread_pool};
use crate::input::words;

/// The longest wait for engines to quit. Each has a shorter limit of its own.
pub const QUIT_WAIT: Duration = Duration::from_secs(30);
/// The same after Ctrl-C. Engines that are still there end with plylab.
const QUIT_WAIT_IF_INTERRUPTED: Duration = Duration::from_millis(600);

/// A job's result, or the error that breaks off its run.
pub type RunResult = (RunId, Result<Done>);

#[derive(Clone, Copy, Debug)]
pub struct PoolSize {
    /// Jobs at once, at least 1; by default as many as fit the cores.
    pub threads: Option<usize>,
    pub cores: usize,
    pub affinity: bool,
}

impl PoolSize {
    /// How many of this setup's jobs are played at once.
    pub fn slots(&self, setup: &Setup) -> usize {
        self.threads.unwrap_or((self.cores / setup.cores_per_job()).max(1))
    }

    /// A thread that waits for a core loses time on its clock, so such games would measure luck.
    pub fn check_clocks_are_fair(&self, setup: &Setup) -> Result<(), TooFewCores> {
        let (games, threads) = (self.slots(setup), setup.cores_per_job());
        let fits = games.saturating_mul(threads) <= self.cores;
        if fits || !setup.is_timed() || setup.rules.force_concurrency {
            return Ok(());
        }
        let wanted = match self.cores / threads {
            0 => format!("an engine of {threads} threads; lower its Threads, or play elsewhere"),
            fitting => format!(
                "{games} games at once of {} each; give --threads {fitting} (-concurrency in a \
                 fastchess line)",
                words::many(threads as u64, "thread")
            ),
        };
        Err(TooFewCores { has: words::many(self.cores as u64, "core"), wanted })
    }

    fn cores_of_each_slot(&self, setup: &Setup) -> Result<Vec<Vec<usize>>> {
        if self.affinity {
            let cores = affinity::physical_cores()?;
            return affinity::share_cores(&cores, self.slots(setup), setup.cores_per_job());
        }
        let width = if self.threads.is_some() { 1 } else { setup.cores_per_job().min(self.cores) };
        Ok((0..self.slots(setup)).map(|slot| (slot * width..).take(width).collect()).collect())
    }
}

#[derive(Debug, derive_more::Display, derive_more::Error)]
#[display("under a clock each thread needs a core, and this machine has {has} for {wanted}")]
pub struct TooFewCores {
    has: String,
    wanted: String,
}

pub struct Pool {
    pub jobs: Arc<JobQueue>,
    pub size: PoolSize,
    interrupt: Cancel,
    /// Carries nothing; it disconnects when the last loop has ended.
    alive: Receiver<()>,
    _threads: rayon::ThreadPool,
}

impl Pool {
    /// Each result goes to `deliver` on the job's thread.
    pub fn start(
        size: PoolSize,
        interrupt: &Cancel,
        deliver: impl Fn(RunResult) + Send + Sync + 'static,
    ) -> Result<Self> {
        let threads = thread_pool(size.threads.unwrap_or(size.cores))?;
        let (jobs, (living, alive)) = (Arc::new(JobQueue::default()), unbounded());
        let queue = jobs.clone();
        threads.spawn_broadcast(move |thread| {
            let _living = &living;
            serve(&queue, thread.index(), size.affinity, &deliver);
        });
        Ok(Self { jobs, size, interrupt: interrupt.clone(), alive, _threads: threads })
    }

    pub fn open(&self, id: RunId, setup: Setup) -> Result<()> {
        self.size.check_clocks_are_fair(&setup)?;
        let referee = Referee::new(setup.rules.clone())?;
        let cores = self.size.cores_of_each_slot(&setup)?;
        self.jobs.open(LocalRun { id, setup, referee, cancel: Cancel::default(), cores });
        Ok(())
    }
}

fn serve(queue: &JobQueue, thread: usize, is_pinned: bool, deliver: &impl Fn(RunResult)) {
    let (mut players, mut closed_runs) = (Players::default(), 0);
    loop {
        let (run, ticket) = match queue.next(thread, &mut closed_runs) {
            PoolTask::Play(run, ticket) => (run, ticket),
            PoolTask::ReleaseEngines => {
                players.release_closed_runs();
                continue;
            }
            PoolTask::End => return,
        };
        let index = ticket.index;
        let played = catch_unwind(AssertUnwindSafe(|| {
            if is_pinned {
                affinity::pin_this_thread(&run.cores[thread])?;
            }
            players.play(&run, ticket)
        }));
        queue.finish(&run, thread);
        let result = match played {
            Ok(Ok(played)) => Ok(Done { index, played }),
            Ok(Err(PlayError::Cancelled)) => continue,
            Ok(Err(error)) => Err(error.into_error()),
            Err(_) => Err(anyhow!("a game's thread failed; this is a bug in plylab")),
        };
        deliver((run.id, result));
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.jobs.shut_down();
        let began = Instant::now();
        let limit = || if self.interrupt.is_set() { QUIT_WAIT_IF_INTERRUPTED } else { QUIT_WAIT };
        while began.elapsed() < limit()
            && self.alive.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout)
        {
        }
    }
}

/// Each engine or worker takes three descriptors, and the usual soft limit is 1,024 or 256.
pub fn allow_many_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        let wanted = limit.maximum.unwrap_or(u64::MAX).min(10_240);
        if limit.current.is_some_and(|current| current < wanted) {
            let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
        }
    }
}
