//! What `suite --why` found: the cause of each miss, and what each heuristic costs and gains.

use std::cmp::Reverse;

use serde::Serialize;
use shakmaty::Chess;

use crate::chess::suite::Problem;
use crate::chess::{after, parse_move, san};
use crate::engine::Lossy;
use crate::engine::explain::{Loss, LostLine};
use crate::game::why::{Miss, WHY_BUDGET};
use crate::input::words;
use crate::kinds::suite::experiment::SuiteRun;
use crate::render::{Block, Table};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Why<'a> {
    /// The heuristics, by the start of their keys, or the check options, without any one of which it
    /// is solved at this depth.
    causes: &'a [String],
    depth: u32,
    /// The built-in engine lost the line at this move, which was so many plies from the position.
    /// The move itself was pruned or reduced, or the search was cut after it.
    r#move: Option<&'a str>,
    ply: Option<usize>,
    /// With no cause, the depth at which a longer search solves it, if one within the budget does.
    solved_at_depth: Option<u32>,
    /// All of that in a sentence.
    pub text: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HeuristicTotals<'a> {
    name: &'a str,
    /// The misses of which it is a cause.
    hides: u64,
    /// At the run's limit: the misses that are solved without it, and the solved positions that are
    /// missed without it.
    costs: u64,
    gains: u64,
}

impl<'a> Why<'a> {
    pub fn new(problem: &Problem, miss: &'a Miss) -> Self {
        let moves = miss.lost_line.as_ref().map_or(&[][..], |lost| &lost.moves);
        Self {
            causes: &miss.causes,
            depth: miss.depth,
            r#move: moves.last().map(String::as_str),
            ply: moves.len().checked_sub(1),
            solved_at_depth: miss.solved_later.as_ref().map(|step| step.depth),
            text: sentence(&problem.position, miss),
        }
    }
}

fn sentence(position: &Chess, miss: &Miss) -> String {
    let lost = miss.lost_line.as_ref().map(|it| format!(": {}", account(position, it)));
    let found = match &miss.solved_later {
        _ if !miss.causes.is_empty() => format!(
            "Solved at depth {} without {}{}.",
            miss.depth,
            miss.causes.join(" or "),
            lost.unwrap_or_default()
        ),
        Some(step) => format!(
            "No cause at depth {}; it is solved at depth {}, after {}.",
            miss.depth,
            step.depth,
            words::many(step.nodes, "node")
        ),
        None => format!(
            "No cause at depth {}, and not solved in {WHY_BUDGET} times the search.",
            miss.depth
        ),
    };
    match &miss.unsettled[..] {
        [] => found,
        names => format!("{found} Without {} the search did not get so deep.", names.join(" or ")),
    }
}

fn account(start: &Chess, LostLine { moves, heuristic, loss }: &LostLine) -> String {
    let mut position = start.clone();
    let names = Vec::from_iter(moves.iter().map_while(|text| {
        let played = parse_move(&position, text).ok()?;
        let name = san(&position, played);
        position = after(&position, played);
        Some(name)
    }));
    let following = |names: &[String]| match names {
        [] => String::new(),
        _ => format!("after {}, ", names.join(" ")),
    };
    let by = Lossy::ALL.iter().find(|it| it.name == heuristic).map_or(&**heuristic, |it| it.words);
    let (last, before) = names.split_last().map_or(("", &[][..]), |(last, before)| (last, before));
    match loss {
        Loss::Cut { depth } => format!("{}{by} cut at depth {depth}", following(&names)),
        Loss::Pruned { depth } => {
            format!("{}{by} skipped {last} at depth {depth}", following(before))
        }
        Loss::Reduced { number, plies } => {
            format!("{}{last} was move {number} and reduced by {plies}", following(before))
        }
        Loss::Horizon => format!("{}only {by} was left", following(&names)),
    }
}

/// The one that hides most comes first.
pub fn totals(suite: &SuiteRun, engine: usize) -> Option<Vec<HeuristicTotals<'_>>> {
    let heuristics = suite.plan.why.as_ref()?.get(engine)?;
    let mut all = Vec::new();
    for name in heuristics.iter().map(|heuristic| &heuristic.name) {
        let mut totals = HeuristicTotals { name, hides: 0, costs: 0, gains: 0 };
        for why in suite.rows().filter_map(|(_, attempts)| attempts[engine].why.as_ref()) {
            let flips = u64::from(why.flips.contains(name));
            match &why.miss {
                Some(miss) => {
                    totals.hides += u64::from(miss.causes.contains(name));
                    totals.costs += flips;
                }
                None => totals.gains += flips,
            }
        }
        all.push(totals);
    }
    all.sort_by_key(|it| Reverse((it.hides, it.costs)));
    Some(all)
}

pub fn summary(engine: &str, totals: &[HeuristicTotals]) -> Vec<Block> {
    let lead = format!(
        "The heuristics of {engine}. One hides a miss that is solved without it at the same depth. \
         What it costs and gains is at the same limit."
    );
    let table = Table::of(totals)
        .column("Heuristic", |it| it.name)
        .column("Hides", |it| words::count(it.hides))
        .column("Costs", |it| words::count(it.costs))
        .column("Gains", |it| words::count(it.gains));
    if totals.is_empty() { Vec::new() } else { vec![lead.into(), table.into()] }
}
