//! The keys that the commands that play or solve have in common.

use std::path::PathBuf;
use std::time::Duration;

use super::key::section;
use super::values::{MAX_NODES, MAX_THREADS, seconds, span, whole};
use super::{Key, Keyed, Setting, Token, joined};
use crate::game::{Limit, Rules, TimeControl};
use crate::runner::{MAX_WORKERS, Machines};

const FAULTS: &str = "Engine faults";

/// What every new run takes.
#[derive(Clone, Debug, Default)]
pub struct RunSpec {
    pub each: Vec<Token>,
    pub limit: LimitSpec,
    pub time_margin_ms: Setting<u32>,
    pub timeout: Setting<Duration>,
    pub engine_log: bool,
    pub out: Setting<PathBuf>,
    pub session: SessionSpec,
    /// The rules that have no key, such as those by which fastchess differs.
    pub base_rules: Rules,
}

#[derive(Clone, Debug, Default)]
pub struct LimitSpec {
    pub nodes: Setting<u64>,
    pub depth: Setting<u32>,
    pub movetime_ms: Setting<u64>,
    pub tc: Setting<TimeControl>,
}

/// What may differ each time that a run is taken up, without changing its games.
#[derive(Clone, Debug, Default)]
pub struct SessionSpec {
    pub time: Setting<Duration>,
    pub max_faults: Setting<u64>,
    pub json: bool,
    pub quiet: bool,
    pub notify: Setting<String>,
    pub machines: MachinesSpec,
}

/// Where jobs are played.
#[derive(Clone, Debug, Default)]
pub struct MachinesSpec {
    pub threads: Setting<u16>,
    pub affinity: bool,
    pub workers: Vec<Token>,
    pub slurm: Setting<u16>,
    pub srun: Vec<Token>,
    pub worker_timeout: Setting<Duration>,
}

pub fn engines_key(engines: &mut Vec<Vec<Token>>) -> Key<'_> {
    Key::token_lists(
        "engine",
        engines,
        "An engine, as a list of tokens; repeat the flag for each engine",
    )
}

impl Keyed for RunSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let faults = vec![
            Key::one(
                "time_margin",
                "MS",
                &mut self.time_margin_ms,
                whole(0..=u32::MAX),
                "How far a side may overstep its time in one game [default: 100]",
            ),
            Key::one(
                "timeout",
                "SECONDS",
                &mut self.timeout,
                seconds,
                "The longest silence of an engine that no clock covers [default: 60]",
            ),
            Key::switch(
                "engine_log",
                &mut self.engine_log,
                "Keep all UCI traffic, not only that of games with a fault",
            ),
        ];
        let out = Key::path(
            "out",
            "DIR",
            &mut self.out,
            "The run's folder [default: a new one under results/runs]",
        );
        joined([
            vec![Key::tokens("each", &mut self.each, "Tokens that come first for every engine")],
            self.limit.keys(),
            section(FAULTS, faults),
            vec![out.under("Run")],
            self.session.keys(),
        ])
    }
}

impl Keyed for LimitSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let keys = vec![
            Key::one(
                "nodes",
                "N",
                &mut self.nodes,
                whole(1..=MAX_NODES),
                "Nodes a move [default for the built-in engine: 5000]",
            ),
            Key::one("depth", "N", &mut self.depth, whole(1..=250), "Depth in plies"),
            Key::one(
                "movetime",
                "MS",
                &mut self.movetime_ms,
                whole(1..=u32::MAX.into()),
                "Milliseconds a move",
            ),
            Key::one(
                "tc",
                "[MOVES/]SECONDS[+INC]",
                &mut self.tc,
                str::parse,
                "A clock, as in 8+0.08 or 40/60",
            ),
        ];
        section("Limit", keys)
    }
}

impl Keyed for SessionSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let keys = vec![
            Key::one(
                "for",
                "TIME",
                &mut self.time,
                span,
                "Stop after playing this long in all, as in 8h or 90m",
            ),
            Key::one(
                "max_faults",
                "N",
                &mut self.max_faults,
                whole(0..=u64::MAX),
                "Break off after more than this many faults [default: 10]",
            )
            .under(FAULTS),
            Key::switch("json", &mut self.json, "Print one JSON object in place of the text"),
            Key::switch("quiet", &mut self.quiet, "Show no progress"),
            Key::one(
                "notify",
                "COMMAND",
                &mut self.notify,
                |line| Ok(line.into()),
                "Run this shell command at each final verdict and when the work stops, with the JSON as its input",
            ),
        ];
        joined([section("Run", keys), self.machines.keys()])
    }
}

impl Keyed for MachinesSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let keys = vec![
            Key::one(
                "threads",
                "N",
                &mut self.threads,
                whole(0..=MAX_THREADS),
                "Games at once here; 0 leaves them all to workers [default: the cores that plylab \
                 may use, over the engines' Threads]",
            ),
            Key::switch("affinity", &mut self.affinity, "Pin each game to cores of its own"),
            Key::many(
                "worker",
                "COMMAND",
                &mut self.workers,
                "Also play through this shell command, as in 'ssh box plylab worker'; repeat for more",
            ),
            Key::one(
                "slurm",
                "N",
                &mut self.slurm,
                whole(1..=MAX_WORKERS as u16),
                "Also play on N Slurm jobs, each one `srun plylab worker`",
            ),
            Key::many(
                "srun",
                "OPTIONS",
                &mut self.srun,
                "Options for each srun, as in '--partition=short --cpus-per-task=16'",
            )
            .with_hyphen(),
            Key::one(
                "worker_timeout",
                "TIME",
                &mut self.worker_timeout,
                span,
                "Give up a worker that has started and is then silent for this long [default: 60s]",
            ),
        ];
        section("Machines", keys)
    }
}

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
            workers: Token::texts(&self.workers),
            slurm: self.slurm.get(),
            srun: Token::texts(&self.srun),
            worker_timeout: self.worker_timeout.get(),
        }
    }
}
