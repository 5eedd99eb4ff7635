//! What is better known in the evening than in the morning.

use crate::experiment::{Plan, Settings};
use crate::game::{EngineKind, EngineSpec};
use crate::report::words;

/// A test between near-equal engines at the default bounds takes about this many pairs.
const USUAL_PAIRS: u64 = 13_000;

pub fn of(settings: &Settings) -> impl Iterator<Item = String> {
    [odd_games(settings), short_book(settings), same_engines(settings)].into_iter().flatten()
}

fn odd_games(settings: &Settings) -> Option<String> {
    let games = settings.games.filter(|games| games % 2 == 1)?;
    Some(format!("games are played in pairs, so {games} means {}", games + 1))
}

fn short_book(settings: &Settings) -> Option<String> {
    let openings = settings.book.as_ref()?.len;
    let (games, mut wanted) =
        (words::count(2 * openings), settings.pair_cap().unwrap_or(USUAL_PAIRS));
    let then = match (&settings.plan, settings.fresh_pairs()) {
        (Plan::Tune(plan), _) => {
            wanted += plan.pairs;
            "tuning goes round at most half of them, and the closing test has the rest".into()
        }
        (_, Some(_)) => format!("two engines stop after {games} games, as more would be repeats"),
        (_, None) => format!("after {games} games they come round again"),
    };
    let has = words::many(openings, "distinct opening");
    (openings < wanted).then(|| format!("the book has {has}: {then}"))
}

/// Under a clock their games differ, so nothing else would tell.
fn same_engines(settings: &Settings) -> Option<String> {
    let essence = |engine: &EngineSpec| match &engine.kind {
        EngineKind::Builtin(builtin) => (engine.limit, builtin.values.clone()),
        EngineKind::External(external) => {
            (engine.limit, external.facts().into_iter().filter(|fact| fact.0 != "git").collect())
        }
    };
    let (Plan::Test { .. }, [candidate, baseline]) = (&settings.plan, settings.engines()) else {
        return None;
    };
    (essence(candidate) == essence(baseline))
        .then(|| "the candidate and the baseline are the same engine with the same settings".into())
}
