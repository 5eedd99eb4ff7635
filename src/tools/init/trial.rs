//! Tries a program as an engine: whether it plays, its options, and whether it takes a node limit.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shakmaty::Chess;

use crate::control::Control;
use crate::game::external::{External, UciPlayer};
use crate::game::{Limit, Rules, Side, Start};
use crate::input::words;

/// How long a program has to answer `uci`, or to search. The build may have made others, which
/// never will.
const PATIENCE: Duration = Duration::from_secs(20);
pub const TRIAL_CLOCK: &str = "1+0.01";
/// So few that even a slow engine soon passes them, if it ignores the limit.
const TRIAL_NODES: u64 = 10_000;
/// Below this, a first stage of nodes would take far longer than the second.
const MIN_NODES_PER_SECOND: f64 = 100_000.0;
/// Each is set if the engine has it, so that games are cheap and repeat.
const USUAL_OPTIONS: [(&str, &str); 3] = [("Hash", "16"), ("Threads", "1"), ("OwnBook", "false")];

/// Prepares the engine, and has it find a move under a clock.
pub fn plays(engine: &mut External, control: &Control) -> Result<()> {
    let clock = Limit { tc: Some(TRIAL_CLOCK.parse()?), ..Limit::default() };
    // Before the options are chosen, the check would warn of their defaults.
    let silent = Control::new(control.cancel.clone(), drop);
    search(engine, clock, &silent).map(drop)
}

pub fn set_usual_options(engine: &mut External) {
    for (name, value) in USUAL_OPTIONS {
        let is_set = engine.options.iter().any(|(own, _)| own.eq_ignore_ascii_case(name));
        if !is_set && engine.check_option(name, value).is_ok() {
            engine.options.push((name.into(), value.into()));
        }
    }
}

/// Whether it answers `go nodes`, near the limit and soon enough. If not, the user is told why.
pub fn takes_nodes(engine: &External, control: &Control) -> Result<bool> {
    let limit = Limit { nodes: Some(TRIAL_NODES), ..Limit::default() };
    let tried = search(&mut engine.clone(), limit, control).and_then(|(nodes, cpu_time)| {
        ensure!(
            (TRIAL_NODES / 10..=TRIAL_NODES * 3).contains(&nodes),
            "asked for {TRIAL_NODES} nodes, it reported {nodes}"
        );
        let speed = nodes as f64 / cpu_time.as_secs_f64();
        let figure = words::roughly(speed);
        ensure!(speed >= MIN_NODES_PER_SECOND, "it searches only {figure} nodes a second");
        Ok(())
    });
    control.cancel.check()?;
    if let Err(error) = &tried {
        let why = "both stages get a clock, since a node limit does not serve";
        // The engine's last words follow on further lines.
        let cause = format!("{error:#}");
        let cause = cause.lines().next().unwrap_or_default().trim_end_matches(':');
        control.warn(format_args!("{why}: {cause}"));
    }
    Ok(tried.is_ok())
}

/// The nodes and the CPU time of a second search, as a first may set up tables.
fn search(engine: &mut External, limit: Limit, control: &Control) -> Result<(u64, Duration)> {
    let rules = Rules { timeout_ms: PATIENCE.as_millis() as u64, ..Rules::default() };
    let start = Start::new(&Chess::default(), &[]);
    engine.prepare(&limit, &start, None, &rules, control)?;
    let cancel = control.part(Some(Instant::now() + PATIENCE)).cancel;
    // Being late is no reason to pass a program over.
    let rules = Rules { time_margin_ms: rules.timeout_ms, ..rules };
    let mut side = Side {
        player: &mut UciPlayer::new(&engine.label(), engine, &rules, cancel),
        limit,
        overrides: &[],
    };
    side.short_search(&start, &rules)?;
    let before = side.player.cpu_time();
    let answer = side.short_search(&start, &rules)?;
    let taken =
        before.zip(side.player.cpu_time()).map(|(from, to)| to.used.saturating_sub(from.used));
    // Clearing a large table for the new game takes CPU time too, but is no part of the search.
    let searched = Duration::from_micros(answer.micros);
    Ok((answer.nodes, taken.map_or(searched, |taken| taken.min(searched))))
}
