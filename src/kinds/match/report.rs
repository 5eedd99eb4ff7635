//! The report of `plylab match`.

mod findings;

use super::experiment::Tournament;
use super::history;
use crate::input::words;
use crate::render::{Block, Document, Table};
use crate::run::Run;
use crate::run::experiment::Score;
use crate::run::report::figures::{Figures, elo_or_bound, signed, tenths};
use crate::run::report::{Findings, Reportable, Status, engines, notes, pairs};
use crate::stats::Tally;
use findings::{Field, percentage};
pub use findings::{MatchFindings, Standing};

/// Merits closer than this differ only by rounding.
const TIED: f64 = 1e-4;
const NAMES_SHOWN: usize = 6;

impl Reportable for Tournament {
    fn status(&self) -> Status {
        let figures = match &self.pairings[..] {
            [only] => format!("Elo {}", Figures::of(&only.score, None, None).elo()),
            all => format!("round {}", 1 + self.played() / all.len() as u64),
        };
        Status::of_jobs(self.played(), self.length(), figures)
    }

    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a> {
        Box::new(MatchFindings::new(self, run))
    }
}

impl Findings for MatchFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let document = match &self.field {
            Field::Two { figures, identical } => {
                let names @ [first, second] = self.pairings[0].engines;
                let score = &self.tournament.pairings[0].score;
                let headline = format!(
                    "{}: {}.",
                    notes::progress(run),
                    lead(names, figures, *identical, score)
                );
                Document::new(format!("{first} against {second}"), headline)
                    .block(Block::Code(figures.block(&engines::limits(run))))
                    .sections(pairs::sections(score, None, pairs::HEADINGS))
            }
            Field::Many { .. } => self.of_many_engines(run),
        };
        let mut document = document.block(engines::speed_table(run));
        document.sections.splice(..0, history::section(&self.standings, run));
        document.section("Cross table", [self.cross_table()])
    }
}

impl MatchFindings<'_> {
    fn of_many_engines(&self, run: &Run) -> Document {
        let standings = &self.standings;
        let mut table = Table::of((1..).zip(standings))
            .column("Rank", |(rank, _): (u32, _)| rank)
            .column("Engine", |(_, it)| it.name)
            .optional("Elo", |(_, it)| elo_or_bound(&it.rating, signed))
            .optional("±", |(_, it)| it.rating.elo_error.map(tenths))
            .column("Games", |(_, it)| words::count(it.games))
            .column("W", |(_, it)| words::count(it.wins))
            .column("D", |(_, it)| words::count(it.draws))
            .column("L", |(_, it)| words::count(it.losses))
            .column("Score", |(_, it)| share(it.wins, it.draws, it.games));
        if standings.iter().any(|it| it.rating.group > Some(1)) {
            table = table.optional("Group", |(_, it)| it.rating.group);
        }
        let form = if self.tournament.gauntlet { "Gauntlet" } else { "Round robin" };
        let scale = match standings.iter().all(|row| row.rating.is_in_first_group()) {
            true => "Elo is relative to the mean of the field",
            false => {
                "Winning or losing every game gives no finite rating, so Elo is relative to the \
                 mean of each group that wins and draws connect both ways"
            }
        };
        let headline = format!("{}{}.", notes::progress(run), leaders(standings));
        Document::new(format!("{form} of {} engines", standings.len()), headline)
            .block(table)
            .block(format!("{scale}, with 95% error bars; {}.", engines::limits(run)))
    }

    fn cross_table(&self) -> Table {
        let cell = |tally @ Tally { wins, draws, losses, .. }| {
            format!("{} (+{wins} ={draws} -{losses})", share(wins, draws, tally.games()))
        };
        let ranked = (1..).zip(&self.standings);
        let mut columns = Table::of(ranked.clone())
            .column("Engine", |(rank, it): (u32, _)| format!("{rank}. {}", it.name));
        for (rank, opponent) in ranked {
            columns = columns.column(&format!("vs {rank}"), |(_, it)| {
                self.tournament.between(it.engine, opponent.engine).map_or(String::new(), cell)
            });
        }
        columns.table
    }
}

/// The end of the headline: who scores best, or who ties for that.
fn leaders(standings: &[Standing]) -> String {
    if standings[0].games == 0 {
        return String::new();
    }
    let tied = standings.iter().filter(|standing| standings[0].merit - standing.merit < TIED);
    match &tied.map(|standing| standing.name).collect::<Vec<_>>()[..] {
        [only] => format!(": {only} scores best"),
        all if all.len() == standings.len() => ": a tie between all the engines".into(),
        some => format!(": a tie for first place between {}", words::some_of(some, NAMES_SHOWN)),
    }
}

/// The end of the headline for two engines.
fn lead(
    [first, second]: [&str; 2],
    figures: &Figures,
    is_identical: bool,
    score: &Score,
) -> String {
    let Tally { wins, draws, losses, .. } = score.tally;
    match (figures.elo.zip(figures.elo_error), score.stronger_side()) {
        _ if figures.games == 0 => "nothing is known yet".into(),
        _ if is_identical => {
            format!("{first} and {second} played the same game twice in every pair")
        }
        _ if wins == losses => format!("a tie between {first} and {second}"),
        (Some((elo, error)), Some(side)) => {
            let word = ["stronger", "weaker"][side];
            format!("{first} is {:.1} ± {error:.1} Elo {word} than {second}", elo.abs())
        }
        (None, _) => {
            format!("{first} scores {} against {second}", share(wins, draws, figures.games))
        }
        _ => {
            let has_faults = score.faulty_pairs(0) + score.faulty_pairs(1) > 0;
            let cause = if has_faults { "chance or faults" } else { "chance" };
            format!("{first} scores {} Elo against {second}, which may be {cause}", figures.elo())
        }
    }
}

fn share(wins: u64, draws: u64, games: u64) -> String {
    if games == 0 { "-".into() } else { format!("{:.1}%", percentage(wins, draws, games)) }
}
