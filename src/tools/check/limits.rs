//! Whether the engine keeps each kind of limit, and which small limit the later steps can use.

use std::time::Duration;

use anyhow::Result;
use shakmaty::ByColor;

use super::FindingKind;
use super::positions::{middlegame, opening};
use super::tester::{JudgedSearch, Tester};
use crate::chess::{Opening, fen};
use crate::engine::{Clocks, Limits};
use crate::game::Rules;

const TIME: Duration = Duration::from_millis(300);
/// A busy machine can make any engine late once.
const ATTEMPTS: usize = 3;
/// The later steps search to the last depth that takes at most so many nodes, and no deeper than this.
const SMALL_NODES: u64 = 20_000;
const SMALL_DEPTH: u32 = 10;
/// For an engine that tells neither nodes nor depths.
const BLIND_DEPTH: u32 = 3;
/// Large enough for engines that look at their count only every 30,000 nodes.
const NODE_LIMIT: u64 = 100_000;

pub fn time(tester: &mut Tester) -> Result<()> {
    let white = middlegame()?;
    let black = opening(&fen(&white.start), "a4a5", false)?;
    let move_time = Limits { move_time: Some(TIME), ..Limits::default() };
    keeps_time(tester, &white, &move_time, FindingKind::IgnoresMovetime)?;

    // The opponent's long clock shows up an engine that reads the wrong one. An increment comes
    // only after the move, and the last move of a period has no more than is left.
    let hour = Duration::from_secs(3600);
    for (position, remaining, increment, moves_to_go) in [
        (&white, ByColor { white: TIME, black: hour }, Duration::ZERO, None),
        (&black, ByColor { white: hour, black: TIME }, Duration::ZERO, None),
        (&white, ByColor { white: TIME, black: TIME }, 10 * TIME, None),
        (&white, ByColor { white: TIME, black: TIME }, Duration::ZERO, Some(1)),
    ] {
        let clocks = Clocks { remaining, increment: ByColor::new_with(|_| increment), moves_to_go };
        let limits = Limits { clocks: Some(clocks), ..Limits::default() };
        if !keeps_time(tester, position, &limits, FindingKind::IgnoresClock)? {
            break;
        }
    }
    Ok(())
}

fn keeps_time(
    tester: &mut Tester,
    position: &Opening,
    limits: &Limits,
    kind: FindingKind,
) -> Result<bool> {
    let allowed = TIME + Duration::from_millis(Rules::default().time_margin_ms);
    let mut did = String::new();
    for _ in 0..ATTEMPTS {
        tester.new_game(&position.start)?;
        match tester.search(position, limits)?.took {
            Some(took) if took <= allowed => return Ok(true),
            Some(took) => {
                did = format!(
                    "was late {ATTEMPTS} times running, at last with {} ms",
                    took.as_millis()
                )
            }
            None => {
                did = "searched on until it was stopped".into();
                break;
            }
        }
    }
    tester.note(kind, format!("It had {} ms and {did}.", TIME.as_millis()));
    Ok(false)
}

pub fn depth_and_nodes(tester: &mut Tester) -> Result<()> {
    let search = |tester: &mut Tester, limits: Limits| -> Result<JudgedSearch> {
        let position = middlegame()?;
        tester.new_game(&position.start)?;
        tester.search(&position, &limits)
    };
    let timed = search(tester, Limits { move_time: Some(TIME), ..Limits::default() })?;
    let small = timed
        .iterations
        .all()
        .iter()
        .rfind(|it| it.nodes <= SMALL_NODES && it.depth <= SMALL_DEPTH);
    let depth = small.map_or(BLIND_DEPTH, |iteration| iteration.depth.max(2));
    let by_depth = search(tester, Limits::depth(depth))?;
    let keeps_depth = by_depth.took.is_some() && by_depth.report.depth <= depth;
    if !keeps_depth {
        let detail =
            format!("Asked for depth {depth}, it searched to depth {}.", by_depth.report.depth);
        tester.note(FindingKind::IgnoresDepth, detail);
    }

    // A slow engine gets what it can search in a few seconds.
    let asked = NODE_LIMIT.min(10 * timed.report.nodes.clamp(500, NODE_LIMIT));
    let by_nodes = search(tester, Limits::nodes(asked))?;
    let nodes = by_nodes.report.nodes;
    let is_short = nodes < asked / 10 && timed.report.nodes > 4 * nodes;
    let keeps_nodes = by_nodes.took.is_some() && nodes <= 3 * asked && !is_short;
    let detail = format!("Asked for {asked} nodes, it searched {nodes}.");
    if !keeps_nodes {
        tester.note(FindingKind::IgnoresNodes, detail);
    } else if nodes == 0 {
        let detail = "No `info` line has `nodes`, so whether it keeps a node limit is not known.";
        tester.note(FindingKind::NoNodes, detail.into());
    } else if nodes > asked + asked / 2 {
        tester.note(FindingKind::OvershootsNodes, detail);
    }

    let given = tester.engine.limit.per_move();
    if given != Limits::default() {
        tester.limits = given;
    } else if keeps_depth {
        tester.limits = Limits::depth(depth);
    } else if keeps_nodes {
        tester.limits = Limits::nodes(asked.min(SMALL_NODES));
    }
    Ok(())
}
