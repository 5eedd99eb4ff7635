//! One search of the engine under a check, with its lines and its move judged.

use std::time::Duration;

use anyhow::{Context, Result};
use shakmaty::{Chess, Move};

use super::{GRACE, Tester};
use crate::chess::{Opening, after, fen};
use crate::engine::Limits;
use crate::tools::check::info::SearchRoot;
use crate::tools::check::{FindingKind, info};
use crate::uci::client::{
    Iterations, NoReply, PositionLine, SearchEnd, SearchReport, Wait, go_command,
};

pub struct JudgedSearch {
    /// `None` if the move was illegal.
    pub played: Option<Move>,
    /// `None` if the search had to be stopped.
    pub took: Option<Duration>,
    pub report: SearchReport,
    pub iterations: Iterations,
}

impl Tester<'_> {
    /// A search that is stopped once it is far past `limits`.
    pub fn search(&mut self, opening: &Opening, limits: &Limits) -> Result<JudgedSearch> {
        self.search_with(opening, &go_command(limits), limits)
    }

    /// The same, with `go` in the caller's own words.
    pub fn search_with(
        &mut self,
        opening: &Opening,
        go: &str,
        limits: &Limits,
    ) -> Result<JudgedSearch> {
        let root = SearchRoot::new(opening);
        let sent = self.go(opening, go)?;
        let time = limits.clocks.map(|clocks| clocks.remaining[root.turn()]).or(limits.move_time);
        let wait = time.map_or(Wait::timeout(self.timeout), |time| Wait::at_most(time + GRACE));

        let (mut iterations, mut last_pv) = (Iterations::default(), None);
        let connection = self.connection.as_mut().context("the engine is not running")?;
        let end = connection.follow(wait, |info, report, elapsed| {
            iterations.add(info, elapsed);
            last_pv = info.best().map(|best| (best, info.is_bound)).or(last_pv);
            if let Some((kind, detail)) = info::judge(info, &root) {
                let line = format!("< {:.2000}", String::from_utf8_lossy(info.line));
                self.found.add(kind, detail, [&sent[..], &[line]].concat());
            }
            report.ignored_limit(limits).is_none() || elapsed < GRACE / 3
        });
        let (end, took) = match end {
            Ok(SearchEnd::Unfinished) | Err(NoReply::Late(_)) => {
                (self.stop(FindingKind::NoReply)?, None)
            }
            Ok(end) => (end, Some(self.connection()?.process.elapsed())),
            Err(why) => return Err(self.lost(why, "bestmove")),
        };
        let played = self.judge_move(&end, &root.position);
        if let (SearchEnd::Move(best, _), Some((first, false))) = (end, last_pv)
            && played.is_some()
            && took.is_some()
            && best != first
        {
            let detail =
                format!("It plays {best}, but its last principal variation begins with {first}.");
            self.note(FindingKind::BestmoveNotPv, detail);
        }
        if let Some(played) = played {
            self.judge_ponder_move(&root.position, played);
        }
        self.synchronise(&[])?;
        if self.transcript().lines().filter(|line| line.starts_with("< bestmove")).count() > 1 {
            self.note(
                FindingKind::ExtraBestmove,
                "It answers one `go` with several `bestmove`.".into(),
            );
        }
        Ok(JudgedSearch { played, took, report: self.connection()?.report.clone(), iterations })
    }

    /// Starts a search with an empty transcript, and returns the commands as that shows them.
    pub fn go(&mut self, opening: &Opening, go: &str) -> Result<[String; 2]> {
        let mut position = PositionLine::new(&opening.start);
        position.extend(&opening.moves);
        self.found.searches += 1;
        let connection = self.connection()?;
        connection.process.transcript.clear();
        connection.send_go(&position, go);
        Ok([format!("> {}", position.as_str()), format!("> {go}")])
    }

    /// Ends the search. An engine that does not answer is lost, with a finding of this kind.
    pub fn stop(&mut self, kind: FindingKind) -> Result<SearchEnd> {
        let connection = self.connection()?;
        connection.process.send(&["stop"]);
        connection.follow(Wait::at_most(GRACE), |_, _, _| true).map_err(|why| match why {
            NoReply::Late(_) => {
                self.give_up(kind, format!("It sent no `bestmove` within {GRACE:?} of `stop`."))
            }
            why => self.lost(why, "bestmove"),
        })
    }

    pub fn judge_move(&mut self, end: &SearchEnd, position: &Chess) -> Option<Move> {
        let text = match end {
            SearchEnd::Move(best, _) => &best.to_string(),
            SearchEnd::NoMove(text) => text,
            SearchEnd::Unfinished => return None,
        };
        let detail = format!("\"{text}\" is no legal move in {}.", fen(position));
        self.read_move(text, position, FindingKind::IllegalMove, detail)
    }

    /// `0000` and `(none)` are the usual ways to name no move.
    fn judge_ponder_move(&mut self, position: &Chess, played: Move) {
        let transcript = self.transcript();
        let reply = transcript.lines().rfind(|line| line.starts_with("< bestmove"));
        let mut words =
            reply.unwrap_or_default().split_whitespace().skip_while(|&it| it != "ponder");
        let Some(text) = words.nth(1).filter(|text| !["0000", "(none)"].contains(text)) else {
            return;
        };
        let next = after(position, played);
        let detail = format!("Its ponder move \"{text:.40}\" is not legal in {}.", fen(&next));
        self.read_move(text, &next, FindingKind::IllegalPonder, detail);
    }

    /// An illegal move is a finding of this kind.
    fn read_move(
        &mut self,
        text: &str,
        at: &Chess,
        kind: FindingKind,
        detail: String,
    ) -> Option<Move> {
        let played = info::legal_move(text, at);
        match played.map(|played| info::misspelled_castling(text, played, at)) {
            None => self.note(kind, detail),
            Some(Some(detail)) => self.note(FindingKind::CastlingNotation, detail),
            Some(None) => {}
        }
        played
    }
}
