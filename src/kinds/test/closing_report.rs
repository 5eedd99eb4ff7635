//! The closing test of a tune or a sweep, in their reports.

use super::closing::ClosingTest;
use super::experiment::Stop;
pub use super::report::word;
use crate::input::words;
use crate::render::{Section, Table};
use crate::run::report::figures::Figures;
use crate::run::report::{Reportable, Status, pairs};
use crate::run::{Run, State};

pub fn games(closing: &ClosingTest) -> u64 {
    closing.test.score.tally.games()
}

pub fn status(closing: &ClosingTest, table: Table) -> Status {
    let status = closing.test.status();
    Status { figures: format!("closing test, {}", status.figures), table: Some(table), ..status }
}

/// Why a run that has no verdict yet is not going on, if it is not.
pub fn pause(run: &Run) -> &'static str {
    match run.state() {
        State::Playing => "Still playing",
        State::OutOfTime => "The time is up",
        State::Stopped | State::Finished => "Stopped early",
    }
}

/// `first` says what was played before, as in `500 games of tuning`.
pub fn headline(closing: &ClosingTest, run: &Run, first: &str, [new, old]: [&str; 2]) -> String {
    let both = format!("{first} and {} of testing", words::many(games(closing), "game"));
    match closing.test.stop() {
        Some(Stop::Identical) => format!(
            "{} after {both}: {new} plays just as {old}.",
            word(closing.verdict_without_change())
        ),
        Some(Stop::Faults) => {
            format!("Undecided after {both}: a verdict would rest on the faults of {old}.")
        }
        Some(Stop::Cap) => format!("Undecided at the cap, after {both}."),
        Some(_) => closing.test.headline(run, &both, [new, old]),
        None => format!("{}: undecided after {both}.", pause(run)),
    }
}

/// `None` until it has played.
pub fn figures(closing: &ClosingTest) -> Option<Figures> {
    (games(closing) > 0).then(|| Figures { verdict: closing.verdict(), ..closing.test.figures() })
}

pub fn sections(ClosingTest { test, .. }: &ClosingTest) -> Vec<Section> {
    let headings = ["Closing test: over time", "Closing test: pentanomial"];
    pairs::sections(&test.score, Some(&test.sprt), headings)
}
