//! What `plylab explain` is asked.

use std::path::PathBuf;

use crate::request::values::{MAX_THREADS, nodes, whole};
use crate::request::{DocumentSpec, Each, Setting, Tokens, Word, keys};

keys! {
    pub struct ExplainSpec {
        /// EPD files, with or without answers [default: the positions of `bench`]
        pub files: Vec<PathBuf> = paths("FILE"),
        /// A position; repeat the flag for more
        pub fens: Vec<Word> = many("FEN").named("fen"),
        /// The positions are Chess960
        pub chess960: bool = switch().not_from_project(&["chess960"]),
        /// An engine, as a list of tokens; repeat the flag for each engine
        pub engines: Vec<Tokens> = engines().named("engine"),
        /// Tokens that come first for every engine
        pub each: Each = each(),
        /// Depth in plies [default: 8, within a million nodes]
        pub depth: Setting<u32> = one("N", whole(1..=100)),
        /// Nodes a position
        pub nodes: Setting<u64> = one("N", nodes),
        /// Search one shortcut in N again without it; 0 audits none [default: 20]
        pub audit: Setting<u64> = one("N", whole(0..=u64::MAX)),
        /// Positions at once [default: the cores that plylab may use]
        pub threads: Setting<u16> = one("N", whole(1..=MAX_THREADS)).not_from_project(&["threads"]),
        pub document: DocumentSpec = part(),
    }
}
