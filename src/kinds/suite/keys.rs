//! What `plylab suite` is asked.

use std::path::PathBuf;

use crate::request::values::whole;
use crate::request::{Key, Keyed, RunSpec, Setting, Token, engines_key, joined};

#[derive(Clone, Debug, Default)]
pub struct SuiteSpec {
    pub files: Vec<PathBuf>,
    pub engines: Vec<Vec<Token>>,
    pub min_solved: Setting<u64>,
    pub chess960: bool,
    pub run: RunSpec,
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
