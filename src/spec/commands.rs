//! The specs of `test`, `match`, `suite`, `plan` and `resume`, which add little to the shared keys.

use std::path::PathBuf;
use std::time::Duration;

use super::key::joined;
use super::values::{games, pentanomial, span, whole};
use super::{GamesSpec, Key, Keyed, RunSpec, SessionSpec, Setting, SprtSpec, Token};
use crate::stats::Pentanomial;

#[derive(Clone, Debug, Default)]
pub struct TestSpec {
    pub candidate: Vec<Token>,
    pub baseline: Vec<Token>,
    pub run: RunSpec,
    pub sprt: SprtSpec,
    pub games: GamesSpec,
}

#[derive(Clone, Debug, Default)]
pub struct MatchSpec {
    pub engines: Vec<Vec<Token>>,
    pub gauntlet: bool,
    pub each_opening_once: bool,
    pub run: RunSpec,
    pub games: GamesSpec,
}

#[derive(Clone, Debug, Default)]
pub struct SuiteSpec {
    pub files: Vec<PathBuf>,
    pub engines: Vec<Vec<Token>>,
    pub min_solved: Setting<u64>,
    pub chess960: bool,
    pub run: RunSpec,
}

/// It has all the keys of `test`, so that a test's command line or config can be planned as it is.
#[derive(Clone, Debug, Default)]
pub struct PlanSpec {
    /// Each may be a list with commas.
    pub elos: Vec<Token>,
    pub trial: Setting<Duration>,
    pub no_trial: bool,
    pub pentanomial: Setting<Pentanomial>,
    pub project: Setting<PathBuf>,
    pub test: TestSpec,
}

#[derive(Clone, Debug, Default)]
pub struct ResumeSpec {
    pub games: Setting<u64>,
    pub book: Setting<PathBuf>,
    pub session: SessionSpec,
}

pub(super) fn engines_key(engines: &mut Vec<Vec<Token>>) -> Key<'_> {
    Key::token_lists(
        "engine",
        engines,
        "An engine, as a list of tokens; repeat the flag for each engine",
    )
}

impl Keyed for TestSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::tokens(
                "candidate",
                &mut self.candidate,
                "The engine with the change [default: default]",
            ),
            Key::tokens("baseline", &mut self.baseline, "The engine without it [default: default]"),
        ];
        joined([own, self.run.keys(), self.sprt.keys(), self.games.keys()])
    }
}

impl Keyed for MatchSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            engines_key(&mut self.engines),
            Key::switch(
                "gauntlet",
                &mut self.gauntlet,
                "The first engine plays each of the others, and they do not meet",
            ),
            Key::switch(
                "each_opening_once",
                &mut self.each_opening_once,
                "Give every game an opening of its own, for training data; one --engine plays itself",
            ),
        ];
        joined([own, self.run.keys(), self.games.keys()])
    }
}

impl Keyed for SuiteSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::files(
                &mut self.files,
                "EPD files, plain or compressed [default: the built-in suites]",
            ),
            engines_key(&mut self.engines),
            Key::one(
                "min_solved",
                "N",
                &mut self.min_solved,
                whole(0..=u64::MAX),
                "Exit with 1 unless every engine solves this many positions",
            ),
            Key::switch("chess960", &mut self.chess960, "The positions are of Chess960"),
        ];
        joined([own, self.run.keys()])
    }
}

impl Keyed for PlanSpec {
    const AFTER_HELP: Option<&str> =
        Some("It also takes every flag of `plylab test`: write `plan` in place of `test`.");

    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::many(
                "elo",
                "ELO,...",
                &mut self.elos,
                "True strengths to plan for, on the scale of the bounds [default: seven around \
                 the bounds]",
            )
            .with_hyphen(),
            Key::one(
                "trial",
                "TIME",
                &mut self.trial,
                span,
                "How long to play to measure the speed; each thread finishes a pair [default: 3s]",
            ),
            Key::switch(
                "no_trial",
                &mut self.no_trial,
                "Play nothing, and give games but no times",
            ),
            Key::one(
                "pentanomial",
                "A,B,C,D,E",
                &mut self.pentanomial,
                pentanomial,
                "The pairs of a similar test, for the spread of results [default: those of the \
                 trial]",
            ),
            super::project_key(&mut self.project),
        ];
        let of_test = self.test.keys().into_iter().map(|key| match key.name {
            "sprt" | "json" => key,
            _ => key.hidden(),
        });
        joined([own, of_test.collect()])
    }
}

impl Keyed for ResumeSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::one(
                "games",
                "N",
                &mut self.games,
                games,
                "Raise the cap on games; in a match, the games for each pairing",
            ),
            Key::path(
                "book",
                "FILE",
                &mut self.book,
                "Where the run's book is now, if it has moved",
            ),
        ];
        joined([own, self.session.keys()])
    }
}
