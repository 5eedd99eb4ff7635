//! Reads an engine's `info` and `bestmove` lines.

use std::str::FromStr;
use std::time::Duration;

use shakmaty::uci::UciMove;

use crate::chess::Score;
use crate::engine::Iteration;

/// What the lines of one search have told so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SearchReport {
    pub score: Option<Score>,
    pub depth: u32,
    pub nodes: u64,
    score_is_exact: bool,
}

#[derive(Debug, PartialEq)]
pub enum Reply {
    /// The first move of a new principal variation.
    Line(UciMove),
    Best(UciMove),
    /// What stood after `bestmove` in place of a move.
    NoMove(String),
}

impl SearchReport {
    /// Takes in any line. Words that make no sense are passed over, as the protocol asks.
    pub fn read(&mut self, line: &[u8]) -> Option<Reply> {
        let mut words = words(line);
        match words.next()? {
            b"info" => self.read_info(words).map(Reply::Line),
            b"bestmove" => {
                let word = words.next().unwrap_or_default();
                let no_move = || Reply::NoMove(format!("{:.40}", word.escape_ascii().to_string()));
                Some(uci_move(word).map_or_else(no_move, Reply::Best))
            }
            _ => None,
        }
    }

    pub fn iteration(&self, best: UciMove, elapsed: Duration) -> Iteration {
        Iteration { best, score: self.score, depth: self.depth, nodes: self.nodes, elapsed }
    }

    fn read_info<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>) -> Option<UciMove> {
        let (mut score, mut depth, mut first_move) = (None, None, None);
        let (mut is_exact, mut is_main_line) = (true, true);
        let mut key: &[u8] = b"";
        for word in words {
            match (key, word) {
                (_, b"string" | b"refutation" | b"currline") => break,
                (_, b"lowerbound" | b"upperbound") => is_exact = false,
                (b"depth", _) => depth = number(word),
                (b"nodes", _) => self.nodes = number(word).unwrap_or(self.nodes),
                (b"cp", _) => score = number(word).map(Score::Centipawns),
                (b"mate", _) => score = number(word).map(Score::Mate),
                (b"multipv", _) => is_main_line = number(word).is_none_or(|rank: u32| rank <= 1),
                (b"pv", _) => first_move = uci_move(word),
                _ => {}
            }
            key = word;
        }
        if !is_main_line {
            return None;
        }
        // A bound comes from an iteration that is not finished, so it yields to an exact score.
        if score.is_some() && (is_exact || !self.score_is_exact) {
            (self.score, self.score_is_exact) = (score, is_exact);
            self.depth = depth.unwrap_or(self.depth);
        } else if self.score.is_none() {
            self.depth = depth.unwrap_or(self.depth);
        }
        first_move
    }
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

    fn after(lines: &[&str]) -> (Option<Score>, u32, u64) {
        let mut report = SearchReport::default();
        for line in lines {
            report.read(line.as_bytes());
        }
        (report.score, report.depth, report.nodes)
    }

    #[test]
    fn the_last_exact_score_of_the_main_line_stands() {
        let lines = [
            "info depth 8 seldepth 12 multipv 1 score cp -31 wdl 1 2 3 nodes 900 pv e2e4 e7e5",
            "info depth 8 multipv 2 score cp -80 nodes 950 pv d2d4",
            "info depth 9 score cp 55 lowerbound nodes 1000 pv e2e4",
            "info depth 9 currmove a2a3 currmovenumber 2",
            "info string depth 40 score mate 1 nodes 7",
        ];
        assert_eq!(after(&lines), (Some(Score::Centipawns(-31)), 8, 1000));
    }

    #[test]
    fn a_missing_score_is_not_a_score_of_zero() {
        assert_eq!(after(&["info depth 2 score cp  nodes 40"]), (None, 2, 40));
    }

    #[test]
    fn fields_may_come_in_any_order() {
        let line = "info\tpv e2e4 e7e5  score mate -3 nodes 5 depth 7 ";
        assert_eq!(after(&[line]), (Some(Score::Mate(-3)), 7, 5));
    }

    #[test]
    fn a_bestmove_without_a_move_is_told_apart() {
        let read = |line: &str| SearchReport::default().read(line.as_bytes());
        assert_eq!(read("bestmove e7e8q ponder a1a2"), Some(Reply::Best("e7e8q".parse().unwrap())));
        for word in ["(none)", "0000", "Nf3", ""] {
            assert_eq!(read(&format!("bestmove {word}")), Some(Reply::NoMove(word.to_owned())));
        }
        assert_eq!(read("info string bestmove e2e4"), None);
    }

    proptest::proptest! {
        #![proptest_config(seeded(512))]
        #[test]
        fn a_damaged_info_line_never_ends_the_search(
            line in damaged("info depth 8 multipv 1 score cp -31 nodes 900 pv e2e4 e7e5"),
        ) {
            let reply = SearchReport::default().read(line.as_bytes());
            assert!(matches!(reply, None | Some(Reply::Line(_))));
        }
    }
}
