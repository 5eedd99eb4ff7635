//! What `plylab match` is asked.

use crate::request::{GamesSpec, Key, Keyed, RunSpec, Token, engines_key, joined};

#[derive(Clone, Debug, Default)]
pub struct MatchSpec {
    pub engines: Vec<Vec<Token>>,
    pub gauntlet: bool,
    pub each_opening_once: bool,
    pub run: RunSpec,
    pub games: GamesSpec,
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
