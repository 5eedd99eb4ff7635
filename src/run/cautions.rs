//! Warnings about a run's settings, which are given before its first game.

use super::experiment::Settings;
use crate::game::{EngineKind, EngineSpec};
use crate::input::words;

/// A test between near-equal engines at the default bounds takes about this many pairs.
const PAIRS_OF_A_USUAL_TEST: u64 = 13_000;

pub fn of(settings: &Settings) -> impl Iterator<Item = String> {
    [odd_games(settings), short_book(settings), same_engines(settings)].into_iter().flatten()
}

fn odd_games(settings: &Settings) -> Option<String> {
    let games = settings.games.filter(|games| games % 2 == 1)?;
    Some(format!("games are played in pairs, so {games} means {}", games + 1))
}

fn short_book(settings: &Settings) -> Option<String> {
    let openings = settings.book.as_ref()?.len;
    let pairs = openings / settings.plan.openings_per_pair();
    let (games, mut wanted) =
        (words::count(2 * pairs), settings.pair_cap().unwrap_or(PAIRS_OF_A_USUAL_TEST));
    let then = match (settings.plan.tuning_pairs(), settings.counting_rules().fresh_pairs()) {
        (Some(tuning), _) => {
            wanted += tuning;
            "tuning goes round at most half of them, and the closing test has the rest".into()
        }
        _ if settings.plan.design().is_some() => format!("changes share at most {games} games"),
        (_, Some(_)) => format!("two engines stop after {games} games, as more would be repeats"),
        (_, None) => format!("after {games} games they come round again, and then tell less"),
    };
    let has = words::many(openings, "distinct opening");
    (pairs < wanted).then(|| format!("the book has {has}: {then}"))
}

/// Under a clock their games differ, so nothing else would tell.
fn same_engines(settings: &Settings) -> Option<String> {
    let [first, second] = settings.engines() else { return None };
    let what = match first.kind {
        EngineKind::Builtin(_) => "the same engine with the same settings",
        EngineKind::External(_) => "the same engine: the same bytes, with the same settings",
    };
    let is_slip = settings.plan.expects_different_engines() && are_the_same(first, second);
    is_slip.then(|| format!("{} and {} are {what}", first.name, second.name))
}

/// Whatever their names, paths and revisions.
pub fn are_the_same(first: &EngineSpec, second: &EngineSpec) -> bool {
    let is_played =
        |(key, _): &(String, String)| !["cmd", "git", "commit", "build"].contains(&&**key);
    let settings = |engine: &EngineSpec| match &engine.kind {
        EngineKind::Builtin(builtin) => builtin.values.clone(),
        // An interpreter or a wrapper is the same bytes for every revision.
        EngineKind::External(external) if !external.is_compiled_program() => external
            .facts()
            .into_iter()
            .filter(|fact| fact.0 == "commit" || is_played(fact))
            .collect(),
        EngineKind::External(external) => external.facts().into_iter().filter(is_played).collect(),
    };
    first.limit == second.limit && settings(first) == settings(second)
}
