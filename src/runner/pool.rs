//! Plays on this machine: a private rayon pool with one long-lived loop a thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Receiver, Sender, unbounded};

use super::desk::Desk;
use super::{Done, Executor, Setup, Ticket, affinity};
use crate::control::Cancel;
use crate::game::{Referee, Trouble};

/// The search recurses, and an unoptimised build's frames are large.
pub const STACK_BYTES: usize = 16 << 20;
/// How long a stopping pool waits for its threads to close their engines.
const CLOSING: Duration = Duration::from_millis(600);

#[derive(Clone, Copy, Debug)]
pub struct PoolSize {
    /// Jobs at once; at least 1.
    pub threads: usize,
    pub affinity: bool,
}

impl PoolSize {
    /// The cores that this process may use, over those that a job takes.
    pub fn default_threads(setup: &Setup) -> usize {
        (super::cores() / setup.cores_per_job()).max(1)
    }
}

pub struct Pool {
    tickets: Option<Sender<Ticket>>,
    stop: Cancel,
    /// Carries nothing; it disconnects when the last loop has ended.
    alive: Receiver<()>,
    threads: rayon::ThreadPool,
}

impl Pool {
    /// Each result, or the harness error in its place, goes to `deliver` on the job's thread.
    pub fn start(
        setup: Setup,
        size: PoolSize,
        deliver: impl Fn(Result<Done>) + Send + Sync + 'static,
    ) -> Result<Self> {
        allow_many_open_files();
        let referee = Referee::new(setup.rules.clone())?;
        let share_out = || affinity::share_out(size.threads, setup.cores_per_job());
        let cores = size.affinity.then(share_out).transpose()?;
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(size.threads)
            .stack_size(STACK_BYTES)
            .thread_name(|index| format!("game-{index}"))
            .build()
            .with_context(|| format!("cannot start {} threads", size.threads))?;
        let (tickets, queue) = unbounded();
        let (living, alive) = unbounded();
        let stop = Cancel::default();
        let stopping = stop.clone();
        threads.spawn_broadcast(move |thread| {
            let _living = &living;
            let served = catch_unwind(AssertUnwindSafe(|| {
                if let Some(cores) = &cores {
                    affinity::pin_this_thread(&cores[thread.index()])?;
                }
                serve(Desk::new(&setup, &referee, &stopping), &queue, &stopping, &deliver)
            }));
            let bug = |_| Err(anyhow!("a game's thread failed; this is a bug in plylab"));
            if let Err(error) = served.unwrap_or_else(bug) {
                deliver(Err(error));
            }
        });
        Ok(Self { tickets: Some(tickets), stop, alive, threads })
    }

    pub fn slots(&self) -> usize {
        self.threads.current_num_threads()
    }

    pub fn submit(&self, ticket: Ticket) {
        // The queue is closed only when every thread has failed, and each has said so.
        if let Some(tickets) = &self.tickets {
            let _ = tickets.send(ticket);
        }
    }
}

fn serve(
    mut desk: Desk,
    queue: &Receiver<Ticket>,
    stop: &Cancel,
    deliver: &impl Fn(Result<Done>),
) -> Result<()> {
    for Ticket { index, job } in queue.iter().take_while(|_| !stop.is_set()) {
        match desk.work(job) {
            Ok(played) => deliver(Ok(Done { index, played })),
            Err(Trouble::Harness(error)) => return Err(error),
            Err(Trouble::Fault(fault)) => return Err(anyhow!(fault.detail)),
            Err(Trouble::Cancelled) => break,
        }
    }
    Ok(())
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.stop.set();
        self.tickets = None;
        let _ = self.alive.recv_timeout(CLOSING);
    }
}

/// Each engine or worker takes three descriptors, and the usual soft limit is 1,024 or 256.
pub(super) fn allow_many_open_files() {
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

/// A pool as the executor of a whole run.
pub struct Local {
    pool: Pool,
    results: Receiver<Result<Done>>,
}

impl Local {
    pub fn start(setup: Setup, size: PoolSize) -> Result<Self> {
        let (sender, results) = unbounded();
        let pool = Pool::start(setup, size, move |result| drop(sender.send(result)))?;
        Ok(Self { pool, results })
    }
}

impl Executor for Local {
    fn slots(&self) -> usize {
        self.pool.slots()
    }

    fn submit(&mut self, ticket: Ticket) {
        self.pool.submit(ticket);
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<Done>> {
        self.results.recv_timeout(wait).ok().transpose()
    }
}
