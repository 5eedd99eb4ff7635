//! The report of `plylab sweep`.

mod findings;
mod plots;

use super::experiment::{SearchEnd, Sweep, SweepPlan};
use crate::game::Override;
use crate::input::words;
use crate::kinds::test::closing_report as closing;
use crate::kinds::test::experiment::Stop;
use crate::render::{Block, Document, Table};
use crate::run::report::figures::{self, signed, tenths};
use crate::run::report::{Findings, Reportable, Status, engine_file, engines, notes};
use crate::run::{Run, State};
use crate::stats::Verdict;
pub use findings::SweepFindings;

pub const WINNER_FILE: &str = "winner.toml";
/// The terminal shows so many values, the best of each key; the page and the JSON hold them all.
const ROWS_SHOWN: usize = 20;
const INTERACTIONS_SHOWN: usize = 3;
/// In a sentence, a variant whose tokens are longer is just "the best variant".
const LONGEST_NAME: usize = 60;

impl SweepPlan {
    pub fn short_name(&self, variant: &[usize]) -> String {
        let name = Some(self.name(variant)).filter(|name| name.chars().count() <= LONGEST_NAME);
        name.unwrap_or_else(|| "the best variant".into())
    }
}

impl Reportable for Sweep {
    fn status(&self) -> Status {
        let (search, axes) = (&self.search, &self.plan.grid.0);
        let table = Table::of(0..axes.len().min(ROWS_SHOWN))
            .column("Key", |key| &axes[key].key)
            .column("Best so far", |key| &axes[key].values[search.outlook.best[key]].label)
            .table;
        if let Some(closing) = self.closing_test() {
            return closing::status(closing, table);
        }
        let figures = format!("searching, {:.1} Elo left to gain", search.outlook.elo_left);
        let end = search.end.map(|(pairs, _)| pairs);
        Status { table: Some(table), ..Status::of_jobs(search.pairs(), end, figures) }
    }

    fn findings<'a>(&'a self, _: &'a Run) -> Box<dyn Findings + 'a> {
        Box::new(SweepFindings::new(self))
    }
}

impl Findings for SweepFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let keys: Vec<&str> = self.keys.iter().map(|it| it.key).collect();
        let title = format!("{} of {}", words::some_of(&keys, 3), run.settings.engines()[1].name);
        let rows_a_key = self.rows_a_key();
        let is_cut = self.sweep.plan.grid.0.iter().any(|axis| axis.values.len() - 1 > rows_a_key);
        let interactions = self.interactions.iter().take(INTERACTIONS_SHOWN);
        Document::new(title, self.headline(run))
            .tone(self.verdict)
            .blocks(self.tested(run))
            .block(self.table(rows_a_key))
            .block(self.caption(is_cut))
            .blocks(interactions.map(|interaction| interaction.sentence()))
            .notes(self.way_on(run))
            .section("Elo by value", self.charts())
            .section("Keys that interact", self.heat_maps())
            .section("All values", is_cut.then(|| self.table(usize::MAX)))
            .sections(self.sweep.closing_test().into_iter().flat_map(closing::sections))
    }

    fn files(&self) -> Vec<(&'static str, String)> {
        let (plan, winner) = (&self.sweep.plan, self.sweep.winner());
        Vec::from_iter(winner.map(|winner| winner_file(&plan.engine, &plan.overrides(winner))))
    }
}

pub fn winner_file(engine: &[Override], values: &[Override]) -> (&'static str, String) {
    let comment = "The winner of a sweep. Give this file where an engine's tokens go.";
    (WINNER_FILE, engine_file::toml(comment, engine, values))
}

impl SweepFindings<'_> {
    fn headline(&self, run: &Run) -> String {
        let (sweep, baseline) = (self.sweep, &run.settings.engines()[1].name);
        let games = words::many(2 * sweep.search.pairs(), "game");
        if let Some((tested, closing)) = &sweep.closing {
            let (first, name) = (format!("{games} of sweeping"), sweep.plan.short_name(tested));
            return closing::headline(closing, run, &first, [&name, baseline]);
        }
        let name = sweep.winner().map(|winner| sweep.plan.short_name(winner));
        match (self.verdict, name) {
            (Some(Verdict::Accept), Some(name)) => {
                let claim = figures::claim(&sweep.plan.sprt, Verdict::Accept);
                format!("A winner after {games}, with no closing test: {name} {claim} {baseline}.")
            }
            (Some(Verdict::Reject), _) => {
                format!("No winner after {games}: no variant seems to gain enough over {baseline}.")
            }
            (_, Some(name)) => {
                format!("Undecided after {games}: {name} leads, and was not tested.")
            }
            _ if run.state() == State::Finished => {
                format!("Undecided after {games}: no variant leads {baseline}.")
            }
            _ => format!("{}: undecided after {games}.", closing::pause(run)),
        }
    }

    /// The best variant, and what its closing test found.
    fn tested(&self, run: &Run) -> Vec<Block> {
        let (plan, baseline) = (&self.sweep.plan, &run.settings.engines()[1].name);
        let file = run.dir.join(WINNER_FILE);
        let sentence =
            match (self.sweep.winner(), self.verdict) {
                (Some(_), Some(Verdict::Reject)) => Some(format!("Keep {baseline} as it is.")),
                (Some(best), _) => Some(format!(
                    "The best variant is {}. It is in {}.",
                    plan.name(best),
                    file.display()
                )),
                (None, _) => self.sweep.closing.as_ref().map(|_| {
                    format!("Keep {baseline} as it is. The test was of its strongest rival.")
                }),
            };
        let test = self.test.filter(|test| test.games > 0);
        let figures = test.map(|test| Block::Code(test.block(&engines::limits(run))));
        sentence.map(Block::from).into_iter().chain(figures).collect()
    }

    /// The most that keeps the table within [`ROWS_SHOWN`].
    fn rows_a_key(&self) -> usize {
        let others = self.sweep.plan.grid.0.iter().map(|axis| axis.values.len() - 1);
        let rows = |most: usize| others.clone().map(|others| others.min(most)).sum::<usize>();
        (1..=ROWS_SHOWN).rfind(|&most| rows(most) <= ROWS_SHOWN).unwrap_or(1)
    }

    /// Each key's other values than the baseline's, best first.
    fn table(&self, rows_a_key: usize) -> Table {
        let mut table = Table::new(["Key", "Baseline", "Value", "Elo", "±", "State"]);
        for key in &self.keys {
            let mut effects: Vec<_> = self.effects.iter().filter(|it| it.key == key.key).collect();
            effects.retain(|effect| effect.label != key.baseline_label);
            effects.sort_by(|a, b| b.lead.elo.total_cmp(&a.lead.elo));
            for (place, effect) in effects.into_iter().take(rows_a_key).enumerate() {
                let once = |text: &str| if place == 0 { text.into() } else { String::new() };
                let mark = if self.has_values_to_take() && effect.label == key.best_label {
                    " *"
                } else {
                    ""
                };
                table.push([
                    once(key.key),
                    once(key.baseline_label),
                    format!("{}{mark}", effect.label),
                    signed(effect.lead.elo),
                    tenths(effect.lead.elo_error),
                    once(&key.state.to_string()),
                ]);
            }
        }
        table
    }

    fn has_values_to_take(&self) -> bool {
        self.verdict != Some(Verdict::Reject) && *self.model.best != self.sweep.plan.baseline
    }

    fn caption(&self, is_cut: bool) -> String {
        let search = &self.sweep.search;
        let mut caption =
            "Elo is against the baseline's value, with the other keys at their best.".to_owned();
        if self.has_values_to_take() {
            caption += " Take the values with a *, and keep the baseline's elsewhere.";
        }
        if is_cut {
            caption += " The page has every value.";
        }
        match search.end.filter(|_| search.is_over()) {
            Some((_, SearchEnd::Identical)) => {
                caption + " The best variants all play the same moves."
            }
            Some((_, SearchEnd::OutOfOpenings)) => caption + " The search ran out of openings.",
            Some(_) if self.sweep.closing.is_some() => {
                format!(
                    "{caption} A new sweep with more games may gain {:.1} Elo more.",
                    self.elo_left
                )
            }
            _ => format!("{caption} A longer search may gain {:.1} Elo more.", self.elo_left),
        }
    }

    fn way_on(&self, run: &Run) -> Option<String> {
        let is_capped = match self.sweep.closing_test() {
            Some(closing) => closing.test.stop() == Some(Stop::Cap),
            None => matches!(self.sweep.search.end, Some((_, SearchEnd::Cap))),
        };
        match (self.verdict?, run.state()) {
            (Verdict::Undecided, State::Finished) if is_capped => {
                Some(notes::more_games(run, self.games))
            }
            (Verdict::Undecided, State::OutOfTime) => Some(notes::more_time(run)),
            _ => None,
        }
    }
}
