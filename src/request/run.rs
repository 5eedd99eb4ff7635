//! The keys that the commands that play or solve have in common.

use std::path::PathBuf;
use std::time::Duration;

use super::values::{MAX_THREADS, depth, games, movetime_ms, nodes, whole};
use super::{Each, GamesSpec, Setting, Shard, SprtSpec, Tokens, Word, keys};
use crate::game::{Limit, Rules, TimeControl};
use crate::runner::{MAX_WORKERS, Machines};

keys! {
    /// What every new run takes.
    pub struct RunSpec {
        /// Tokens that come first for every engine
        pub each: Each = each(),
        pub limit: LimitSpec = part(),
        /// How far a side may overstep its time in one game [default: 100]
        pub time_margin_ms: Setting<u32> =
            one("MS", whole(0..=u32::MAX)).named("time_margin").under(FAULTS),
        /// The longest silence of an engine that no clock covers [default: 60]
        pub timeout: Setting<Duration> = seconds().under(FAULTS),
        /// Keep all UCI traffic, not only that of games with a fault
        pub engine_log: bool = switch().under(FAULTS),
        /// The run's folder [default: a new one under results/runs]
        pub out: Setting<PathBuf> = path("DIR").under("Run"),
        pub session: SessionSpec = part(),
        /// The rules that have no key, such as those by which fastchess differs.
        pub base_rules: Rules,
    }

    pub struct LimitSpec under "Limit" {
        /// Nodes a move [default for the built-in engine: 5000]
        pub nodes: Setting<u64> = one("N", nodes),
        /// Depth in plies
        pub depth: Setting<u32> = one("N", depth),
        /// Milliseconds a move
        pub movetime_ms: Setting<u64> = one("MS", movetime_ms).named("movetime"),
        /// A clock, as in 8+0.08 or 40/60
        pub tc: Setting<TimeControl> = one("[MOVES/]SECONDS[+INC]", str::parse::<TimeControl>),
    }

    /// What may differ each time that a run is taken up, without changing its games.
    pub struct SessionSpec under "Run" {
        /// Stop after playing this long in all, as in 8h or 90m
        pub time: Setting<Duration> = time().named("for"),
        /// Break off after more than this many faults [default: 10]
        pub max_faults: Setting<u64> = one("N", whole(0..=u64::MAX)).under(FAULTS),
        /// Print one JSON object in place of the text
        pub json: bool = switch(),
        /// Show no progress
        pub quiet: bool = switch(),
        /// Run this shell command at each final verdict and when the work stops, with the JSON as
        /// its input
        pub notify: Setting<String> = text("COMMAND"),
        pub machines: MachinesSpec = part(),
    }

    /// Where jobs are played.
    pub struct MachinesSpec under "Machines" {
        /// Games at once here; 0 leaves them all to workers [default: the cores that plylab may
        /// use, over the engines' Threads]
        pub threads: Setting<u16> = one("N", whole(0..=MAX_THREADS)),
        /// Pin each game to cores of its own
        pub affinity: bool = switch(),
        /// Also play through this shell command, as in 'ssh box plylab worker'; repeat for more
        pub workers: Vec<Word> = many("COMMAND").named("worker"),
        /// Also play on N Slurm jobs, each one `srun plylab worker`
        pub slurm: Setting<u16> = one("N", whole(1..=MAX_WORKERS as u16)),
        /// Options for each srun, as in '--partition=short --cpus-per-task=16'
        pub srun: Vec<Word> = many("OPTIONS").with_hyphen(),
        /// Give up a worker that has started and is then silent for this long [default: 60s]
        pub worker_timeout: Setting<Duration> = time(),
    }

    /// What `plylab test` is asked. A stage of a project has the same keys, so they are here and not
    /// in `kinds/test`.
    pub struct TestSpec {
        /// The engine with the change [default: the project's baseline, else default]
        pub candidate: Tokens = engine(),
        /// The engine without it [default: the project's baseline, else default]
        pub baseline: Tokens = engine(),
        pub run: RunSpec = part(),
        pub sprt: SprtSpec = part(),
        /// Let a large effect at few nodes stand, with no check at four times as many
        pub no_depth_check: bool = switch(),
        pub games: GamesSpec = part(),
    }

    pub struct ResumeSpec {
        /// The run's folder
        pub run: PathBuf = path("RUN").positional().required(),
        /// Raise the cap on games; in a match, the games for each pairing
        pub games: Setting<u64> = one("N", games),
        /// Where the run's book is now, if it has moved
        pub book: Setting<PathBuf> = path("FILE"),
        /// Of a prepared run, play only the pairs whose number is I modulo N, and give no verdict
        pub shard: Setting<Shard> = one("I/N", str::parse::<Shard>).not_with(&["from", "book"]),
        /// First take in the games of these shards; with --threads 0, play no more
        pub from: Vec<PathBuf> = several_paths("SHARD"),
        pub session: SessionSpec = part(),
    }

    pub struct PrepareSpec under "Machines" {
        /// Build, check and measure speed, and play nothing; `plylab resume --shard` then plays a
        /// part on each machine
        pub prepare: bool = switch(),
    }
}

pub(super) const FAULTS: &str = "Engine faults";

impl RunSpec {
    /// With no adjudication.
    pub fn rules(&self) -> Rules {
        let usual = self.base_rules.clone();
        Rules {
            time_margin_ms: self.time_margin_ms.get().map_or(usual.time_margin_ms, u64::from),
            timeout_ms: self.timeout.get().map_or(usual.timeout_ms, |wait| wait.as_millis() as u64),
            engine_log: self.engine_log,
            ..usual
        }
    }
}

impl LimitSpec {
    pub fn resolve(&self) -> Limit {
        Limit {
            nodes: self.nodes.get(),
            depth: self.depth.get(),
            movetime_ms: self.movetime_ms.get(),
            tc: self.tc.get(),
        }
    }
}

impl MachinesSpec {
    pub fn resolve(&self) -> Machines {
        Machines {
            threads: self.threads.get(),
            affinity: self.affinity,
            workers: Word::texts(&self.workers),
            slurm: self.slurm.get(),
            srun: Word::texts(&self.srun),
            worker_timeout: self.worker_timeout.get(),
        }
    }
}
