//! The report of `plylab tune`.

mod evidence;
mod findings;
mod parameters;
mod table;

use super::experiment::{SCREENING_PAIRS, Tune};
use crate::engine::LMR_TABLE;
use crate::input::words;
use crate::kinds::test::closing_report as closing;
use crate::kinds::test::experiment::Stop;
use crate::render::{Block, Document};
use crate::run::report::{Findings, Reportable, Status, engine_file, engines, notes};
use crate::run::{Run, State};
pub use findings::TuneFindings;
use findings::Tuned;
use table::{TABLE_FILE, TunedTable};

const ENGINE_FILE: &str = "tuned.toml";
const LINES_FILE: &str = "tuned.txt";
const ROWS_WHILE_PLAYING: usize = 10;
const KEYS_NAMED: usize = 8;
const GRID: &str = "These are plies added to the table: lmr.table[all] in every cell that is reached, \
    and each other around its depth and move number.";

impl Reportable for Tune {
    fn status(&self) -> Status {
        let tuned = self.tuned();
        let table = parameters::table(&parameters::most_moved(&tuned, ROWS_WHILE_PLAYING), false);
        if !self.is_tuning() {
            return closing::status(&self.closing, table);
        }
        let stage = if self.tuning.is_in_pilot() { "pilot" } else { "tuning" };
        let dropped = keys(&tuned, |tuned| tuned.dropped);
        let figures = dropped.map_or(stage.into(), |keys| format!("{stage}, dropped {keys}"));
        let status = Status::of_jobs(self.tuning.pairs(), Some(self.plan.pairs), figures);
        Status { table: Some(table), ..status }
    }

    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a> {
        Box::new(TuneFindings::new(self, run))
    }
}

impl Findings for TuneFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let Self { tune, parameters: tuned, lmr_table, .. } = self;
        let (numbers, offsets) = self.split();
        let mut all_keys = Vec::from_iter(numbers.iter().map(|it| it.key));
        all_keys.extend(lmr_table.as_ref().map(|_| LMR_TABLE));
        let all_keys = words::some_of(&all_keys, KEYS_NAMED);
        let title = format!("{all_keys} of {}", run.settings.engines()[1].name);
        let table = |tuned: &[Tuned]| parameters::table(&Vec::from_iter(tuned), !tune.is_tuning());
        let lines = parameters::lines(numbers, tune.plan.dialect);
        let lines = (!numbers.is_empty()).then(|| Block::Code(lines.trim_end().into()));
        let grid = lmr_table.iter().flat_map(|it| [it.change(), GRID.to_owned().into()]);
        let grid = grid.chain([table(offsets).into(), evidence::table(offsets).into()]);
        Document::new(title, tune.headline(run, tuned))
            .tone(self.verdict)
            .block(table(numbers))
            .block(evidence::table(numbers))
            .blocks(lmr_table.iter().flat_map(TunedTable::summary))
            .blocks(self.test.map(|test| Block::Code(test.block(&engines::limits(run)))))
            .blocks((run.state() != State::Playing).then(|| self.about_files(run)))
            .notes(tune.advice(numbers).chain(tune.table_advice(offsets)).chain(tune.caveat(run)))
            .section("How the LMR table moved", grid)
            .section("What the games say", evidence::charts(tuned))
            .section("The path of each parameter", parameters::paths(tuned, &tune.tuning.path))
            .section("Parameter lines", lines)
            .sections(closing::sections(&tune.closing))
    }

    fn files(&self) -> Vec<(&'static str, String)> {
        let (numbers, _) = self.split();
        let mut changes =
            Vec::from_iter(numbers.iter().flat_map(|it| it.parameter.overrides(it.value)));
        let mut files = Vec::new();
        if !numbers.is_empty() {
            files.push((LINES_FILE, parameters::lines(numbers, self.tune.plan.dialect)));
        }
        if let Some(table) = &self.lmr_table {
            changes.push((LMR_TABLE.into(), TABLE_FILE.into()));
            files.push((TABLE_FILE, table.csv.clone()));
        }
        let comment = "The result of a tune. Give this file where an engine's tokens go.";
        files.push((ENGINE_FILE, engine_file::toml(comment, &self.tune.plan.engine, &changes)));
        files
    }
}

impl TuneFindings<'_> {
    fn about_files(&self, run: &Run) -> String {
        let engine = run.dir.join(ENGINE_FILE).display().to_string();
        match &self.lmr_table {
            Some(TunedTable { file, .. }) => format!(
                "The table is in {file}. The whole tuned engine is {engine}, which can follow \
                 `plylab test --candidate`."
            ),
            None => format!(
                "The values are in {engine}, and as parameter lines in {LINES_FILE} beside it. \
                 `plylab apply` writes them into source files."
            ),
        }
    }
}

impl Tune {
    fn headline(&self, run: &Run, tuned: &[Tuned]) -> String {
        let games = words::many(2 * self.tuning.pairs(), "game");
        if self.is_tuning() {
            let planned = words::count(2 * self.plan.pairs);
            format!("{}: tuned for {games} of {planned}.", closing::pause(run))
        } else if tuned.iter().all(|tuned| tuned.dropped) {
            format!("Nothing to tune: in {games}, no parameter changed a move.")
        } else if self.skips_closing_test() {
            format!("Tuned for {games}; the result was not tested.")
        } else if self.is_unchanged() {
            let word = closing::word(self.closing.verdict_without_change());
            format!("{word}: after {games} of tuning, every value is where it started.")
        } else {
            let first = format!("{games} of tuning");
            closing::headline(&self.closing, run, &first, ["the tuned engine", "its start"])
        }
    }

    fn advice(&self, tuned: &[Tuned]) -> impl Iterator<Item = String> {
        let note = |what: &str, advice: &str, applies: fn(&Tuned) -> bool| {
            keys(tuned, applies).map(|keys| format!("{what}: {keys}. {advice}"))
        };
        let unread = format!(
            "No move changed in {SCREENING_PAIRS} pairs over the whole range. Does the engine read \
             it, and does it act under this limit? Give it a step to tune it all the same."
        );
        let dropped = note("Dropped", &unread, |tuned| tuned.dropped);
        let at_the_end = [
            note("At a limit", "The best value may lie beyond it; widen the range.", |it| {
                it.at_limit
            }),
            note(
                "Not moved",
                "It is right already, has no effect, or needs a larger step or more games.",
                |tuned| tuned.unmoved && !tuned.dropped && !tuned.matters(),
            ),
            note(
                "No effect seen",
                "These games cannot tell such a parameter from one that does nothing, so its new \
                 value may be chance.",
                |tuned| !tuned.matters() && tuned.value != tuned.start && !tuned.unmoved,
            ),
        ];
        dropped.into_iter().chain(at_the_end.into_iter().flatten().filter(|_| !self.is_tuning()))
    }

    fn table_advice(&self, offsets: &[Tuned]) -> Option<String> {
        let advice = if offsets.is_empty() || self.is_tuning() {
            return None;
        } else if offsets.iter().all(|it| it.dropped) {
            "No change to the table changed a move. Try a higher limit, or start from a formula."
        } else if offsets.iter().any(|it| it.at_limit && it.matters()) {
            "A part of the table moved as far as one tune allows. Tune it again from this result."
        } else if !offsets.iter().any(Tuned::matters) {
            "The games of tuning show no effect of the table, so its changes may be chance."
        } else {
            return None;
        };
        Some(advice.into())
    }

    fn caveat(&self, run: &Run) -> Option<String> {
        let (resume, games) = (run.resume_command(), closing::games(&self.closing));
        if run.state() == State::OutOfTime {
            return Some(notes::more_time(run));
        }
        match (run.state(), self.closing.test.stop()?) {
            (State::Finished, _) if self.is_unchanged() => None,
            (State::Finished, Stop::Cap) if games == 0 => {
                Some(format!("To test the result: {resume} --games 100000"))
            }
            (State::Finished, Stop::Cap) => Some(notes::more_games(run, games)),
            _ => None,
        }
    }
}

/// The keys of the parameters that `applies` to, if there are any.
fn keys(tuned: &[Tuned], applies: fn(&Tuned) -> bool) -> Option<String> {
    let chosen = tuned.iter().filter(|tuned| applies(tuned));
    let keys: Vec<&str> = chosen.map(|tuned| tuned.key).collect();
    (!keys.is_empty()).then(|| words::some_of(&keys, KEYS_NAMED))
}
