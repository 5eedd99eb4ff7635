//! What a run's games show of its engines and limits beside the result, and the ways to go on.

use crate::game::{Effort, EngineKind, EngineSpec, Limit};
use crate::input::words;
use crate::run::cautions::are_the_same;
use crate::run::experiment::Score;
use crate::run::{Run, State};

const NOTABLE_OVERSHOOT: f64 = 1.1;
/// A mean depth below this under a clock means that the engine hardly searches.
const SHALLOW_DEPTH: f64 = 2.5;

/// The command that doubles a cap of `games`.
pub fn more_games(run: &Run, games: u64) -> String {
    format!("To go on: {} --games {}", run.resume_command(), 2 * games)
}

/// The start of a headline, for a run that gives no verdict.
pub fn progress(run: &Run) -> String {
    let games = words::many(run.totals().games, "game");
    match run.state() {
        State::OutOfTime if run.settings.games.is_some() => format!("Out of time, after {games}"),
        State::Finished | State::OutOfTime => format!("After {games}"),
        State::Playing => format!("Still playing, after {games}"),
        State::Stopped => format!("Stopped early, after {games}"),
    }
}

/// The command that gives a run as much time again.
pub fn more_time(run: &Run) -> String {
    let longer = words::duration(2.0 * run.seconds.ceil()).replace(' ', "");
    format!("To go on: {} --for {longer}", run.resume_command())
}

pub fn hidden_cost([slow, fast]: [&str; 2], ratio: f64) -> String {
    format!(
        "{slow} takes {ratio:.2} times as long a move as {fast}, and this limit does not charge for \
         time; `plylab test` does, under --nodes or --tc."
    )
}

/// If `searcher` goes well past a limit of `asked` nodes.
pub fn overshoot(searcher: &str, effort: Effort, asked: u64) -> Option<String> {
    let searched = effort.nodes as f64 / effort.moves as f64;
    (searched > NOTABLE_OVERSHOOT * asked as f64).then(|| {
        let [searched, asked] = [searched as u64, asked].map(words::count);
        format!(
            "{searcher} searches {searched} nodes a move where the limit is {asked}, as it looks at \
             its count only now and then. A higher limit is kept more closely."
        )
    })
}

pub fn of_run(run: &Run) -> Vec<String> {
    let mut notes =
        Vec::from_iter(largest_slowdown(run).filter(|_| run.settings.charges.is_empty()));
    notes.extend_from_slice(run.shard_problems());
    // The builds of shared games would each get the baseline's notes again.
    let noted = if run.settings.plan.design().is_some() { 1 } else { usize::MAX };
    for (engine, spec) in run.settings.engines().iter().enumerate().take(noted) {
        let (name, effort) = (&spec.name, run.totals().effort[engine]);
        let depth = effort.depth as f64 / effort.moves as f64;
        if let Some(asked) = run.settings.charged_nodes(engine)
            && run.settings.plan.ladder().is_empty()
        {
            notes.extend(overshoot(name, effort, asked));
        }
        let has_only_time = spec.limit.nodes.is_none() && spec.limit.depth.is_none();
        if has_only_time && effort.depth > 0 && depth < SHALLOW_DEPTH {
            notes.push(format!(
                "{name} reaches only depth {depth:.1} under this clock, which may be too short for \
                 it to search at all."
            ));
        }
        if let searches @ 1.. = run.totals().illegal_pvs[engine] {
            notes.push(format!(
                "The principal variation of {name} had an illegal move in {} of its searches. `plylab \
                 report RUN --format log` shows examples, and `plylab check` looks further.",
                words::count(searches)
            ));
        }
        if keeps_state(spec) && !spec.limit.is_timed() {
            notes.push(format!(
                "{name} keeps state past ucinewgame, so its games depend on earlier ones and this \
                 run will not repeat move for move."
            ));
        }
    }
    notes
}

pub(super) fn keeps_state(engine: &EngineSpec) -> bool {
    matches!(&engine.kind, EngineKind::External(it) if it.resolved.traits.keeps_state)
}

/// Among engines that met under one limit.
fn largest_slowdown(run: &Run) -> Option<String> {
    let slowdowns = run.fold.experiment.pairings().into_iter().filter_map(|(engines, score)| {
        let both @ [first, second] = engines.map(|engine| &run.settings.engines()[engine]);
        let (side, ratio) = slowdown(score, first.limit)?;
        let names = [side, 1 - side].map(|side| both[side].name.as_str());
        (first.limit == second.limit && !are_the_same(first, second)).then_some((names, ratio))
    });
    slowdowns.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(names, ratio)| hidden_cost(names, ratio))
}

/// The side that takes longer a move, beyond what noise explains, and how many times as long; if
/// `limit` does not charge for that.
pub fn slowdown(score: &Score, limit: Limit) -> Option<(usize, f64)> {
    score.slower_side().filter(|_| !limit.is_timed())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::experiment::CountingRules;

    #[test]
    fn a_steady_slowdown_under_a_node_limit_is_found_and_noise_is_not() {
        let nodes = Limit { nodes: Some(5000), ..Limit::default() };
        let found = |limit, ratios: &[f64]| {
            let mut score = Score::new(CountingRules::AMPLE);
            ratios.iter().cycle().take(20).for_each(|ratio| score.time_ratios.add(ratio.ln()));
            slowdown(&score, limit).map(|(side, ratio)| (side, (100.0 * ratio).round()))
        };
        assert_eq!(found(nodes, &[1.14, 1.16]), Some((0, 115.0)));
        assert_eq!(found(nodes, &[0.5]), Some((1, 200.0)));
        assert_eq!(found(nodes, &[0.9, 1.6]), None);
        assert_eq!(found(nodes, &[1.05]), None);
        assert_eq!(found(Limit { movetime_ms: Some(9), ..nodes }, &[1.5]), None);
    }
}
