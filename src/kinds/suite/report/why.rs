//! What `suite --why` found: the cause of each miss, and what each heuristic costs and gains.

use std::cmp::Reverse;

use serde::Serialize;
use shakmaty::Chess;

use crate::chess::suite::Problem;
use crate::chess::{legal_part, san_line};
use crate::engine::Lossy;
use crate::engine::explain::{Loss, LostLine};
use crate::game::why::{LongerSearch, Miss};
use crate::input::words;
use crate::kinds::suite::experiment::SuiteRun;
use crate::render::{Block, Table};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Why<'a> {
    /// The heuristics, by the start of their keys, or the check options, without any one of which it
    /// is solved at this depth.
    causes: &'a [String],
    depth: Option<u32>,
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
    pub fn new(problem: &Problem, miss: &'a Miss, suite: &SuiteRun) -> Self {
        let has_heuristics = suite.plan.why.iter().flatten().any(|own| !own.is_empty());
        let moves = miss.lost_line.as_ref().map_or(&[][..], |lost| &lost.moves);
        Self {
            causes: &miss.causes,
            depth: miss.depth,
            r#move: moves.last().map(String::as_str),
            ply: moves.len().checked_sub(1),
            solved_at_depth: miss.longer.as_ref().filter(|it| it.solves).map(|it| it.step.depth),
            text: sentence(&problem.position, miss, has_heuristics),
        }
    }
}

fn sentence(position: &Chess, miss: &Miss, has_heuristics: bool) -> String {
    let mut sentences = Vec::new();
    match miss.depth {
        Some(depth) if !miss.causes.is_empty() => {
            sentences.push(format!("Solved at depth {depth} without {}.", any_of(&miss.causes)));
        }
        Some(depth) if has_heuristics => {
            sentences.push(format!("No cause found at depth {depth}."))
        }
        _ => {}
    }
    if let Some(lost) = &miss.lost_line {
        let is_of_cause = miss.causes.contains(&lost.heuristic) || lost.loss == Loss::Horizon;
        let lead = match (lost.is_refutation, is_of_cause) {
            (false, true) => "Its line was lost",
            (false, false) => "Its line was lost to another heuristic",
            (true, true) => "The answer to the engine's own move was lost",
            (true, false) => "The answer to the engine's own move was lost to another heuristic",
        };
        sentences.push(format!("{lead}: {}.", account(position, lost)));
    }
    if miss.causes.is_empty() {
        sentences.push(match &miss.longer {
            None => "A longer search ended in a fault.".into(),
            Some(LongerSearch { solves, step }) => format!(
                "A longer search {} at depth {}, after {}.",
                if *solves { "solves it" } else { "still misses it" },
                step.depth,
                words::many(step.nodes, "node")
            ),
        });
    }
    if !miss.unsettled.is_empty() {
        sentences
            .push(format!("Without {} the search did not get so deep.", any_of(&miss.unsettled)));
    }
    sentences.join(" ")
}

fn any_of(names: &[String]) -> String {
    match names {
        [only] => only.clone(),
        [one, other] => format!("either {one} or {other}"),
        _ => format!("any one of {}", names.join(", ")),
    }
}

fn account(start: &Chess, LostLine { moves, heuristic, loss, .. }: &LostLine) -> String {
    let line = legal_part(start, moves.iter().map_while(|text| text.parse().ok()));
    let names = san_line(start, &line);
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
    let lead = match totals.first().filter(|first| first.hides > 0) {
        Some(first) => {
            format!("In {engine}, {} hides {}.", first.name, words::many(first.hides, "solution"))
        }
        None => format!("In {engine}, no heuristic hides a solution."),
    };
    let table = Table::of(totals)
        .column("Heuristic", |it| it.name)
        .column("Hides", |it| words::count(it.hides))
        .column("Costs", |it| words::count(it.costs))
        .column("Gains", |it| words::count(it.gains));
    let key = "Hides: misses that are solved without it at the same depth. Costs, gains: positions that \
               it loses or wins at the same limit.";
    if totals.is_empty() {
        Vec::new()
    } else {
        vec![lead.into(), table.into(), key.to_owned().into()]
    }
}

pub fn notes(suite: &SuiteRun) -> Option<Block> {
    let all = suite.rows().flat_map(|(_, attempts)| attempts).filter_map(|it| it.why.as_ref());
    let faults = all.map(|why| u64::from(why.faults)).sum();
    (faults > 0).then(|| {
        Block::Note(format!(
            "{} of the searches of --why ended in a fault, so its figures are too low. `plylab report \
             RUN --format log` prints transcripts.",
            words::count(faults)
        ))
    })
}
