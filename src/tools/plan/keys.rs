//! What `plylab plan` is asked.

use std::path::PathBuf;
use std::time::Duration;

use crate::kinds::test::keys::TestSpec;
use crate::request::values::{pentanomial, span};
use crate::request::{Key, Keyed, Setting, Token, joined};
use crate::stats::Pentanomial;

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
            crate::request::project_key(&mut self.project),
        ];
        let of_test = self.test.keys().into_iter().map(|key| match key.name {
            "sprt" | "json" => key,
            _ => key.hidden(),
        });
        joined([own, of_test.collect()])
    }
}
