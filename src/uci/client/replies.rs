//! Reads an engine's `info` and `bestmove` lines.

use std::str::FromStr;
use std::time::Duration;

use shakmaty::uci::UciMove;

use crate::chess::SearchScore;
use crate::engine::{Iteration, Limits};

/// Engines look at their node count only now and then, or between iterations.
const NODE_SLACK: u64 = 500_000;
const DEPTH_SLACK: u32 = 3;

/// One `info` line. Words that make no sense are passed over, as the protocol asks.
#[derive(Default)]
pub struct Info<'a> {
    pub line: &'a [u8],
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub score: Option<SearchScore>,
    /// The score is a lower or an upper bound, from an iteration that is not finished.
    pub is_bound: bool,
    /// It is about the second best line, or a later one.
    pub is_alternative: bool,
    /// The rest of the line after `pv`.
    pv: &'a [u8],
}

impl<'a> Info<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let mut words = words(line);
        words.next().filter(|&word| word == b"info")?;
        let (mut info, mut key) = (Self { line, ..Self::default() }, &b""[..]);
        for word in words {
            match (key, word) {
                (_, b"string" | b"refutation" | b"currline") => break,
                (_, b"lowerbound" | b"upperbound") => info.is_bound = true,
                (b"depth", _) => info.depth = number(word),
                (b"nodes", _) => info.nodes = number(word),
                (b"cp", _) => info.score = number(word).map(SearchScore::Centipawns),
                (b"mate", _) => info.score = number(word).map(SearchScore::Mate),
                (b"multipv", _) => info.is_alternative = number::<u32>(word) > Some(1),
                (b"pv", _) => info.pv = &line[word.as_ptr().addr() - line.as_ptr().addr()..],
                _ => {}
            }
            key = word;
        }
        Some(info)
    }

    /// Those about the best line, among all that a search has printed.
    pub fn all_in(output: &'a str) -> impl DoubleEndedIterator<Item = Self> {
        let all = output.lines().filter_map(|line| Self::parse(line.as_bytes()));
        all.filter(|info| !info.is_alternative)
    }

    /// The principal variation.
    pub fn pv(&self) -> impl Iterator<Item = UciMove> + use<'a> {
        words(self.pv).map_while(uci_move)
    }

    /// The first move of the best line, if this is that line.
    pub fn best(&self) -> Option<UciMove> {
        self.pv().next().filter(|_| !self.is_alternative)
    }
}

/// What the lines of one search have told so far.
#[derive(Clone, Debug, Default)]
pub struct SearchReport {
    pub score: Option<SearchScore>,
    pub depth: u32,
    pub nodes: u64,
    score_is_exact: bool,
    pv: Vec<u8>,
}

impl SearchReport {
    pub fn add(&mut self, info: &Info) {
        self.nodes = info.nodes.unwrap_or(self.nodes);
        if info.is_alternative {
            return;
        }
        // A bound yields to an exact score.
        if info.score.is_some() && !(info.is_bound && self.score_is_exact) {
            (self.score, self.score_is_exact) = (info.score, !info.is_bound);
            self.depth = info.depth.unwrap_or(self.depth);
        } else if self.score.is_none() {
            self.depth = info.depth.unwrap_or(self.depth);
        }
        if !info.pv.is_empty() {
            info.pv.clone_into(&mut self.pv);
        }
    }

    /// The last principal variation.
    pub fn pv(&self) -> impl Iterator<Item = UciMove> {
        words(&self.pv).map_while(uci_move)
    }

    pub fn iteration(&self, best: UciMove, elapsed: Duration) -> Iteration {
        Iteration { best, score: self.score, depth: self.depth, nodes: self.nodes, elapsed }
    }

    /// The kind of limit that the search has left so far behind that it cannot be heeding it.
    pub fn ignored_limit(&self, limits: &Limits) -> Option<&'static str> {
        let nodes = limits
            .nodes
            .filter(|&nodes| self.nodes > nodes.saturating_mul(3).saturating_add(NODE_SLACK));
        let depth = limits.depth.filter(|&depth| self.depth > depth.saturating_add(DEPTH_SLACK));
        nodes.map(|_| "go nodes").or(depth.map(|_| "go depth"))
    }
}

/// The move of a `bestmove` line, or what stood in its place.
pub fn best_move(line: &[u8]) -> Option<Result<UciMove, String>> {
    let mut words = words(line);
    words.next().filter(|&word| word == b"bestmove")?;
    let word = words.next().unwrap_or_default();
    Some(uci_move(word).ok_or_else(|| format!("{:.40}", word.escape_ascii().to_string())))
}

pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte <= b' ').filter(|word| !word.is_empty())
}

fn number<T: FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

fn uci_move(word: &[u8]) -> Option<UciMove> {
    UciMove::from_ascii(word).ok().filter(|parsed| parsed.is_normal())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    fn after(lines: &[&str]) -> (Option<SearchScore>, u32, u64, String) {
        let mut report = SearchReport::default();
        lines.iter().for_each(|line| report.add(&Info::parse(line.as_bytes()).unwrap()));
        let pv: Vec<_> = report.pv().map(|step| step.to_string()).collect();
        (report.score, report.depth, report.nodes, pv.join(" "))
    }

    #[test]
    fn the_last_exact_score_of_the_main_line_stands() {
        let lines = [
            "info depth 8 seldepth 12 multipv 1 score cp -31 wdl 1 2 3 nodes 900 pv e2e4 e7e5",
            "info depth 9 score cp 55 lowerbound nodes 950 pv e2e4",
            "info depth 8 multipv 2 score cp -80 nodes 1000 pv d2d4",
            "info depth 9 currmove a2a3 currmovenumber 2",
            "info string depth 40 score mate 1 nodes 7",
        ];
        assert_eq!(after(&lines), (Some(SearchScore::Centipawns(-31)), 8, 1000, "e2e4".into()));
    }

    #[test]
    fn a_missing_score_is_not_a_score_of_zero() {
        assert_eq!(after(&["info depth 2 score cp  nodes 40"]), (None, 2, 40, String::new()));
    }

    #[test]
    fn fields_may_come_in_any_order() {
        let line = "info\tpv e2e4 e7e5  score mate -3 nodes 5 depth 7 ";
        assert_eq!(after(&[line]), (Some(SearchScore::Mate(-3)), 7, 5, "e2e4 e7e5".into()));
    }

    #[test]
    fn a_bestmove_without_a_move_is_told_apart() {
        let read = |line: &str| best_move(line.as_bytes());
        assert_eq!(read("bestmove e7e8q ponder a1a2"), Some(Ok("e7e8q".parse().unwrap())));
        for word in ["(none)", "0000", "Nf3", ""] {
            assert_eq!(read(&format!("bestmove {word}")), Some(Err(word.to_owned())));
        }
        assert_eq!(read("info string bestmove e2e4"), None);
    }

    proptest::proptest! {
        #![proptest_config(seeded(512))]
        #[test]
        fn what_is_read_from_a_damaged_info_line_stands_in_it(
            line in damaged("info depth 8 multipv 1 score cp -31 nodes 900 pv e2e4 e7e5"),
        ) {
            assert_eq!(best_move(line.as_bytes()), None);
            let info = Info::parse(line.as_bytes()).unwrap_or_default();
            let read = info.pv().map(|step| step.to_string()).chain(info.nodes.map(|n| n.to_string()));
            read.for_each(|word| assert!(line.to_ascii_lowercase().contains(&word)));
        }
    }
}
