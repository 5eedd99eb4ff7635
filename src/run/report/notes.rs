//! The caveats and the ways to go on that several kinds of run share.

use crate::input::words;
use crate::run::{Note, Run};

/// The command that doubles a cap of `games`.
pub fn more_games(run: &Run, games: u64) -> String {
    format!("To go on: {} --games {}", run.resume_command(), 2 * games)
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

pub fn of_run(run: &Run) -> Vec<String> {
    let name = |engine: usize| run.settings.engines()[engine].name.as_str();
    let sentence = |note| match note {
        Note::Slower { engines, ratio } => hidden_cost(engines.map(name), ratio),
        Note::PastNodeLimit { engine, asked, searched } => format!(
            "{} searches {} nodes a move where the limit is {}, as it looks at its count only now \
             and then. A higher limit is kept more closely.",
            name(engine),
            words::count(searched),
            words::count(asked)
        ),
        Note::Shallow { engine, depth } => format!(
            "{} reaches only depth {depth:.1} under this clock, which may be too short for it to \
             search at all.",
            name(engine)
        ),
        Note::IllegalPvs { engine, searches } => format!(
            "The principal variation of {} had an illegal move in {} of its searches. `plylab report \
             RUN --format log` shows examples, and `plylab check` looks further.",
            name(engine),
            words::count(searches)
        ),
        Note::KeepsState { engine } => format!(
            "{} keeps state past ucinewgame, so its games depend on earlier ones and this run will \
             not repeat move for move.",
            name(engine)
        ),
    };
    run.notes().into_iter().map(sentence).collect()
}
