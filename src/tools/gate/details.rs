//! What one check of a gate found, on one line.

use crate::input::words;
use crate::kinds::suite::experiment::SuiteRun;
use crate::kinds::suite::report as suite;
use crate::run::Run;
use crate::run::experiment::{Experiment, Objection};
use crate::run::report::{doubts, figures};
use crate::stats::Verdict;

/// Of an error that goes on with a build's log, the first line is shown and so many of the last.
const LAST_LINES: usize = 5;
const POSITIONS_NAMED: usize = 8;

pub fn with_doubts(found: String, run: Option<&Run>) -> String {
    let faults = run.map(|run| run.totals().fault_count()).filter(|&faults| faults > 0);
    let found = found + &faults.map_or(String::new(), |count| format!("; engine faults: {count}"));
    let Some(run) = run.filter(|run| run.uncharged().is_some() || !run.doubts().is_empty()) else {
        return found;
    };
    let doubts = doubts::stated(&run.doubts(), doubts::ROLES);
    doubts::qualify(&format!("{found}."), run.uncharged(), &doubts)
}

pub fn shortened(error: &str) -> String {
    let lines: Vec<&str> = error.lines().map(str::trim).collect();
    let rest = lines.iter().skip(lines.len().saturating_sub(LAST_LINES).max(1));
    lines.iter().take(1).chain(rest).copied().collect::<Vec<_>>().join(" ")
}

pub fn test(run: &Run, objection: Option<Objection>) -> String {
    let Some(figures) = run.figures() else { return String::new() };
    let word = figures.verdict.unwrap_or(Verdict::Undecided).participle();
    let mut detail = format!("{word} after {} games", figures.games);
    if !run.settings.plan.plays_games() {
        detail = format!("{word} at once: both revisions build the same engine");
    } else if run.fold.experiment.main_score().is_some_and(|(it, _)| it.identical_pairs().is_some())
    {
        detail += ": the engines play the same moves";
    } else if let Some((llr, bounds)) =
        figures.llr.zip(figures.bounds).filter(|_| figures.games > 0)
    {
        let elo = figures.elo_error.map_or(String::new(), |_| format!("Elo {}, ", figures.elo()));
        detail += &format!(": {elo}LLR {}", figures::llr(llr, bounds));
    }
    if run.fold.experiment.wanted_rung().is_some() && run.settings.sharding.is_some() {
        detail += "; what is left is for `plylab resume` with threads, and not for shards";
    }
    if let Some(charge) = run.main_charge().filter(|charge| charge.factor.0.ratio != 1.0) {
        detail += &format!(", charged for a speed of {:.2}", charge.factor.0.ratio);
    }
    if let Some(change) = &run.settings.change {
        detail += &format!("; {:.8} against {:.8}", change.commit, change.base);
    }
    let book = run.settings.book.as_ref().map(|book| book.name()).unwrap_or_default();
    detail
        + &match objection {
            Some(Objection::BookRanOut) => format!("; it cannot pass, as the book ran out: {book}"),
            Some(Objection::Faults) => "; it cannot pass with so many faults".into(),
            Some(Objection::ShownWeaker) => {
                "; it cannot pass, as the games show it to be weaker".into()
            }
            Some(Objection::WeakerWithDepth) => {
                "; it cannot pass, as its depth check so far shows it to be weaker".into()
            }
            Some(Objection::NoGames | Objection::UnpaidTime | Objection::Depth) | None => {
                String::new()
            }
        }
}

pub fn minimums(
    run: &Run,
    suite: &SuiteRun,
    [solved, points]: [Option<u64>; 2],
) -> impl Iterator<Item = String> {
    run.settings.engines().iter().zip(&suite.totals).flat_map(move |(engine, totals)| {
        let figures = [
            ("solved", totals.solved, totals.total, solved),
            ("scored", totals.points, totals.max_points, points),
        ];
        figures.into_iter().filter_map(|(verb, reached, most, least)| {
            let margin = match least?.saturating_sub(reached) {
                0 => format!("{} needed", least?),
                short => format!("{short} short of {}", least?),
            };
            Some(format!("{} {verb} {reached} of {most}, {margin}", engine.name))
        })
    })
}

pub fn comparison(run: &Run, suite: &SuiteRun) -> String {
    let [first, second] = [0, 1].map(|it| {
        format!("{} solved {}", run.settings.engines()[it].name, suite.totals[it].solved)
    });
    let unfinished = if suite.is_finished() { "" } else { ", but not every position was tried" };
    let compared = suite.compare(0, 1);
    let listed = |(verb, ids): (&str, Vec<&str>)| match ids.is_empty() {
        true => String::new(),
        false => format!("; {verb} {}", words::some_of(&ids, POSITIONS_NAMED)),
    };
    let changes = [("lost", compared.lost), ("gained", compared.gained)].map(listed).concat();
    format!(
        "{first} and {second} of {}: {}{unfinished}{changes}",
        suite.totals[0].total,
        suite::shortfall(suite)
    )
}

pub fn mates(run: &Run, suite: &SuiteRun) -> String {
    let (name, mates) = (&run.settings.engines()[0].name, suite.mates(0));
    let wrong = match &mates.wrong_ids[..] {
        [] => "none wrong".into(),
        ids => format!("a wrong one in {}", words::some_of(ids, POSITIONS_NAMED)),
    };
    format!(
        "{name} found {} of {} mates, {} best, and {wrong}",
        mates.found, mates.total, mates.best
    )
}
