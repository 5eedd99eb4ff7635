//! The flags that the commands that play or solve have in common.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::game::{Limit, Rules, TimeControl};

const MAX_TIME: Duration = Duration::from_secs(10 * 365 * 86_400);
const DEFAULT_MAX_FAULTS: u64 = 10;

/// `--engine TOKEN...`, once for each engine.
#[derive(Clone, Debug, Default)]
pub struct EngineLists(pub Vec<Vec<String>>);

// Written out because clap's derive flattens the occurrences of a flag into one list.
impl Args for EngineLists {
    fn augment_args(command: Command) -> Command {
        let arg = Arg::new("engine").long("engine").value_name("TOKEN").num_args(1..);
        let help = "An engine, as a list of tokens; repeat the flag for each engine";
        command.arg(arg.action(ArgAction::Append).help(help))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for EngineLists {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let lists = matches.get_occurrences::<String>("engine").into_iter().flatten();
        Ok(Self(lists.map(|tokens| tokens.cloned().collect()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|lists| *self = lists)
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Limit")]
pub struct LimitFlags {
    /// Nodes a move [default for the built-in engine: 5000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..1 << 53))]
    pub nodes: Option<u64>,
    /// Depth in plies
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=250))]
    pub depth: Option<u32>,
    /// Milliseconds a move
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..1 << 32))]
    pub movetime: Option<u64>,
    /// A clock, as in 8+0.08 or 40/60
    #[arg(long, value_name = "[MOVES/]SECONDS[+INC]", value_parser = explained::<TimeControl>)]
    pub tc: Option<TimeControl>,
}

impl LimitFlags {
    pub fn limit(&self) -> Limit {
        Limit { nodes: self.nodes, depth: self.depth, movetime_ms: self.movetime, tc: self.tc }
    }
}

/// What every new run takes.
#[derive(Args, Clone, Debug, Default)]
pub struct RunFlags {
    /// Tokens that come first for every engine
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    pub each: Vec<String>,
    /// These same settings from a file; flags win
    #[arg(long, value_name = "FILE.toml")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub limit: LimitFlags,
    /// Grace on a clock or a move time [default: 100]
    #[arg(long, value_name = "MS", help_heading = "Engine faults")]
    pub time_margin: Option<u32>,
    /// The longest wait for a reply that no clock covers [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Engine faults")]
    pub timeout: Option<Duration>,
    /// Keep all UCI traffic, not only that of games with a fault
    #[arg(long, help_heading = "Engine faults")]
    pub engine_log: bool,
    /// The run's folder [default: a new one under results/runs]
    #[arg(long, value_name = "DIR", help_heading = "Run")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub sitting: SittingFlags,
}

impl RunFlags {
    /// With no adjudication.
    pub fn rules(&self) -> Rules {
        let usual = Rules::default();
        Rules {
            time_margin_ms: self.time_margin.map_or(usual.time_margin_ms, u64::from),
            timeout_ms: self.timeout.map_or(usual.timeout_ms, |wait| wait.as_millis() as u64),
            engine_log: self.engine_log,
            ..usual
        }
    }

    pub fn max_faults(&self) -> u64 {
        self.sitting.max_faults.unwrap_or(DEFAULT_MAX_FAULTS)
    }
}

/// What may differ each time a run is taken up, without changing its games.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Run")]
pub struct SittingFlags {
    /// Stop once the run has played this long in all, as in 8h or 90m
    #[arg(long = "for", value_name = "TIME", value_parser = span)]
    pub time: Option<Duration>,
    /// Break off after more than this many faults [default: 10]
    #[arg(long, value_name = "N", help_heading = "Engine faults")]
    pub max_faults: Option<u64>,
    /// Print one JSON object in place of the text
    #[arg(long)]
    pub json: bool,
    /// Show no progress
    #[arg(long)]
    pub quiet: bool,
    #[command(flatten)]
    pub machines: super::machines::MachineFlags,
}

/// Parses a value so that clap shows the whole chain of causes.
pub fn explained<T: std::str::FromStr<Err = anyhow::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error| format!("{error:#}"))
}

pub fn span(text: &str) -> Result<Duration> {
    let time = humantime::parse_duration(&text.to_lowercase());
    let time = time.context("write a time with its unit, as in 8h, 90m or 30s")?;
    ensure!(!time.is_zero() && time <= MAX_TIME, "the time must be above zero and under ten years");
    Ok(time)
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).context("expected seconds, from 0.001 to 10,000,000")
}
