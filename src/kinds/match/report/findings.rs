//! What a match found: the engines in the order of their ratings, and each pairing's figures.

use serde::Serialize;

use crate::kinds::r#match::experiment::Tournament;
use crate::run::Run;
use crate::run::report::figures::Figures;
use crate::stats::{Rating, Results, Tally};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MatchFindings<'a> {
    #[serde(flatten)]
    pub field: Field,
    /// Whether the book ran out.
    out_of_openings: bool,
    /// Best first.
    pub standings: Vec<Standing<'a>>,
    /// One for each two engines that met.
    pub pairings: Vec<PairingFigures<'a>>,
    #[serde(skip)]
    pub tournament: &'a Tournament,
}

#[derive(Serialize)]
#[serde(untagged)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[expect(clippy::large_enum_variant, reason = "a report has only one")]
pub enum Field {
    /// With two engines. `identical` says whether each pair was the same game twice.
    Two {
        #[serde(flatten)]
        figures: Figures,
        identical: bool,
    },
    /// With more engines: `null`, and all the games.
    Many { verdict: (), games: u64 },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Standing<'a> {
    pub name: &'a str,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    #[serde(flatten)]
    pub rating: Rating,
    #[serde(skip)]
    pub engine: usize,
    /// What the standings are sorted by: the Elo, or the percentage where some have none to compare.
    #[serde(skip)]
    pub merit: f64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PairingFigures<'a> {
    /// Their names.
    pub engines: [&'a str; 2],
    #[serde(flatten)]
    figures: Figures,
}

impl<'a> MatchFindings<'a> {
    pub fn new(tournament: &'a Tournament, run: &'a Run) -> Self {
        let pairings = Vec::from_iter(tournament.pairings.iter().map(|pairing| PairingFigures {
            engines: pairing.engines.map(|engine| run.settings.engines()[engine].name.as_str()),
            figures: Figures::of(&pairing.score, None, None),
        }));
        let field = match &tournament.pairings[..] {
            [only] => Field::Two {
                figures: pairings[0].figures,
                identical: only.score.identical_pairs() == Some(only.score.pairs()),
            },
            _ => Field::Many { verdict: (), games: run.totals().games },
        };
        let out_of_openings = tournament.ran_out_of_openings();
        Self { field, out_of_openings, standings: tournament.standings(run), pairings, tournament }
    }
}

impl Tournament {
    /// The tally of `engine` against `opponent`, if they meet.
    pub(super) fn between(&self, engine: usize, opponent: usize) -> Option<Tally> {
        let met = [engine.min(opponent), engine.max(opponent)];
        let tally = self.pairings.iter().find(|pairing| pairing.engines == met)?.score.tally;
        Some(if engine < opponent { tally } else { tally.flipped() })
    }

    fn standings<'a>(&self, run: &'a Run) -> Vec<Standing<'a>> {
        let specs = run.settings.engines();
        let ratings = Results::new(specs.len(), self.games()).ratings(&[]);
        let are_comparable = ratings.iter().all(Rating::is_in_first_group);
        let standing = |(engine, rating): (usize, Rating)| {
            let met = (0..specs.len()).filter_map(|opponent| self.between(engine, opponent));
            let sum = |count: fn(Tally) -> u64| met.clone().map(count).sum::<u64>();
            let [wins, draws, losses] =
                [sum(|it| it.wins), sum(|it| it.draws), sum(|it| it.losses)];
            let games = wins + draws + losses;
            let merit = match rating.elo {
                Some(elo) if are_comparable => elo,
                _ if games == 0 => f64::MIN,
                // The percentages of the others are all against this one.
                _ if self.gauntlet && engine == 0 => 50.0,
                _ => percentage(wins, draws, games),
            };
            let name = &specs[engine].name;
            Standing { name, games, wins, draws, losses, rating, engine, merit }
        };
        let mut standings: Vec<_> = ratings.into_iter().enumerate().map(standing).collect();
        standings.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        standings
    }
}

pub fn percentage(wins: u64, draws: u64, games: u64) -> f64 {
    (100 * wins + 50 * draws) as f64 / games as f64
}
