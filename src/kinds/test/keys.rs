//! What `plylab test` is asked.

use crate::request::{GamesSpec, Key, Keyed, RunSpec, SprtSpec, Token, joined};

#[derive(Clone, Debug, Default)]
pub struct TestSpec {
    pub candidate: Vec<Token>,
    pub baseline: Vec<Token>,
    pub run: RunSpec,
    pub sprt: SprtSpec,
    pub games: GamesSpec,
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
