//! One search of the engine under a check, with its lines and its move judged.

use std::time::Duration;

use anyhow::{Context, Result};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use super::{EngineLost, GRACE, Tester};
use crate::chess::{Opening, fen};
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
        let wait =
            time.map_or(Wait::timeout(self.request.timeout), |time| Wait::at_most(time + GRACE));

        let (mut iterations, mut last_pv) = (Iterations::default(), None);
        let connection = self.connection.as_mut().context("the engine is not running")?;
        let end = connection.follow(wait, |info, report, elapsed| {
            iterations.add(info, elapsed);
            last_pv = info.best().map(|best| (best, info.is_bound)).or(last_pv);
            if let Some((kind, detail)) = info::judge(info, &root) {
                let line = format!("< {:.2000}", String::from_utf8_lossy(info.line));
                self.findings.add(kind, detail, [&sent[..], &[line]].concat());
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
        self.searches += 1;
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
                self.note(kind, format!("It sent no `bestmove` within {GRACE:?} of `stop`."));
                self.end_process();
                EngineLost.into()
            }
            why => self.lost(why, "bestmove"),
        })
    }

    pub fn judge_move(&mut self, end: &SearchEnd, position: &Chess) -> Option<Move> {
        let text = match end {
            SearchEnd::Move(best, _) => match best.to_move(position) {
                Ok(played) => {
                    self.judge_notation(&best.to_string(), played, position);
                    return Some(played);
                }
                Err(_) => best.to_string(),
            },
            SearchEnd::NoMove(text) => text.clone(),
            SearchEnd::Unfinished => return None,
        };
        self.note(
            FindingKind::IllegalMove,
            format!("\"{text}\" is no legal move in {}.", fen(position)),
        );
        None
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
        let mut next = position.clone();
        next.play_unchecked(played);
        if let Some(ponder) = text.parse().ok().and_then(|it: UciMove| it.to_move(&next).ok()) {
            return self.judge_notation(text, ponder, &next);
        }
        let detail = format!("Its ponder move \"{text:.40}\" is not legal in {}.", fen(&next));
        self.note(FindingKind::IllegalPonder, detail);
    }

    fn judge_notation(&mut self, text: &str, played: Move, position: &Chess) {
        if let Some(detail) = info::misspelled_castling(text, played, position) {
            self.note(FindingKind::CastlingNotation, detail);
        }
    }
}
