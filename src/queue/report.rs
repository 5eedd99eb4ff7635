//! The queue as a table to act on, as a page that reloads itself, and as JSON.

mod change;
pub mod findings;

use super::{ChangeState, Overview, Row, Test};
use crate::input::words;
use crate::render::{Document, Section, Table, Tone};
use crate::run::report::{doubts, figures};
pub use change::{commit_message, headline_of, outcome};

/// The page draws the changes that come first in the table, and lists the runs of the others.
const MAX_CHARTS: usize = 60;
const NAMES_SHOWN: usize = 6;

pub fn document(overview: &Overview) -> Document {
    let rows = &overview.rows;
    let begun = rows.iter().filter(|row| !row.stages.is_empty()).enumerate();
    let section = |(place, row): (usize, &Row)| {
        Section::new(&row.change.name, change::blocks(row, place < MAX_CHARTS))
    };
    let tone = if rows.iter().any(|row| row.order.is_some()) { Tone::Good } else { Tone::Neutral };
    Document { reloads: true, ..Document::new("The queue", headline(overview)) }
        .tone(tone)
        .block(table(overview))
        .notes(notes(overview))
        .sections(begun.map(section))
}

fn headline(overview: &Overview) -> String {
    let rows = &overview.rows;
    if rows.is_empty() {
        return "The queue is empty; `plylab queue add` lines a change up.".into();
    }
    let offered = || rows.iter().filter(|row| row.order.is_some());
    let names: Vec<&str> = offered().map(|row| row.change.name.as_str()).collect();
    let mut parts = vec![match names[..] {
        [] => "Nothing to merge".into(),
        [name] => format!("To merge: {name}"),
        _ => format!("To merge, in this order: {}", words::some_of(&names, NAMES_SHOWN)),
    }];
    let count = |is: &dyn Fn(&Row) -> bool| {
        Some(rows.iter().filter(|row| is(row)).count()).filter(|&n| n > 0)
    };
    for state in
        [ChangeState::Undecided, ChangeState::Failed, ChangeState::Rejected, ChangeState::Dropped]
    {
        parts.extend(count(&|row| row.state == state).map(|n| format!("{n} {state}")));
    }
    let time = overview.seconds_left.map(|it| format!(", which need about {}", words::about(it)));
    let time = time.unwrap_or_default();
    let idle = if overview.is_playing { "" } else { "; `plylab queue run` plays them" };
    parts.extend(count(&|row| row.has_games_left).map(|n| format!("{n} left{time}{idle}")));
    let mut judged = rows.iter().filter(|row| !row.is_open() && !row.is_merged());
    let uncharged = judged.find_map(|row| row.stages.last()?.results.uncharged);
    doubts::qualify(&(parts.join("; ") + "."), uncharged, &[])
}

fn table(overview: &Overview) -> Table {
    let has_order = overview.rows.iter().any(|row| row.order == Some(2));
    let stage = |test: &Test| match test.on_top_of {
        Some(_) => "recheck".into(),
        None if test.is_shared => format!("{} (shared)", test.stage),
        None => test.stage.clone(),
    };
    let rows = overview.rows.iter().map(|row| (row, row.last_test.filter(|_| row.next.is_none())));
    let columns = Table::of(rows)
        .column("Change", |(row, _)| &row.change.name)
        .column("State", |(row, _)| match row.order {
            Some(order) if has_order => format!("accepted: merge #{order}"),
            Some(_) => "accepted: merge".into(),
            None if row.is_merged() => "merged".into(),
            None => row.state.to_string(),
        })
        .column("Kind", |(row, _)| if row.change.simplify { "simplification" } else { "gain" })
        .optional("Stage", |(row, last)| last.map(stage).or(row.next.map(String::from)))
        .optional("Games", |(_, last)| Some(words::count(last?.results.tally.games())))
        .optional("Elo", |(_, last)| Some(change::figures(last?).elo()))
        .optional("LLR", |(_, last)| Some(figures::hundredths(last?.llr())))
        .optional("Left", |(row, _)| row.seconds_left.map(words::about));
    Table { stacks: true, ..columns.table }
}

/// Each is given once, after the names of all the changes that it is about.
fn notes(overview: &Overview) -> Vec<String> {
    let mut notes: Vec<(String, Vec<&str>)> = Vec::new();
    let shown = overview.rows.iter().filter(|row| !row.change.is_dropped && !row.is_merged());
    for row in shown.clone() {
        for note in change::notes(row, overview.root) {
            match notes.iter_mut().find(|(known, _)| *known == note) {
                Some((_, names)) => names.push(&row.change.name),
                None => notes.push((note, vec![&row.change.name])),
            }
        }
    }
    let line = |(note, names): (String, Vec<&str>)| {
        format!("{}: {note}", words::some_of(&names, NAMES_SHOWN))
    };
    let remarks =
        shown.filter(|row| row.is_open()).flat_map(|row| row.change.sharing.remarks.clone());
    notes.into_iter().map(line).chain(remarks).collect()
}
