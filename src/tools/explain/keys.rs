//! What `plylab explain` is asked.

use std::path::PathBuf;

use crate::request::values::{MAX_NODES, MAX_THREADS, whole};
use crate::request::{DocumentSpec, Key, Keyed, Setting, Token, engines_key, joined};

#[derive(Clone, Debug, Default)]
pub struct ExplainSpec {
    pub files: Vec<PathBuf>,
    pub fens: Vec<Token>,
    pub chess960: bool,
    pub engines: Vec<Vec<Token>>,
    pub each: Vec<Token>,
    pub depth: Setting<u32>,
    pub nodes: Setting<u64>,
    pub audit: Setting<u64>,
    pub threads: Setting<u16>,
    pub document: DocumentSpec,
}

impl Keyed for ExplainSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::files(
                &mut self.files,
                "EPD files, with or without answers [default: the positions of `bench`]",
            ),
            Key::many("fen", "FEN", &mut self.fens, "A position; repeat the flag for more"),
            Key::switch("chess960", &mut self.chess960, "The positions are Chess960"),
            engines_key(&mut self.engines),
            Key::tokens("each", &mut self.each, "Tokens that come first for every engine"),
            Key::one(
                "depth",
                "N",
                &mut self.depth,
                whole(1..=100),
                "Depth in plies [default: 8, within a million nodes]",
            ),
            Key::one("nodes", "N", &mut self.nodes, whole(1..=MAX_NODES), "Nodes a position"),
            Key::one(
                "audit",
                "N",
                &mut self.audit,
                whole(0..=u64::MAX),
                "Search one shortcut in N again without it; 0 audits none [default: 20]",
            ),
            Key::one(
                "threads",
                "N",
                &mut self.threads,
                whole(1..=MAX_THREADS),
                "Positions at once [default: the cores that plylab may use]",
            ),
        ];
        joined([own, self.document.keys()])
    }
}
