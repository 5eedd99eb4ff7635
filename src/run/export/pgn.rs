//! A run's games as PGN, with comments in the form that cutechess-cli made usual.

use std::io::Write;

use anyhow::Result;

use super::{ExportedGame, each_game};
use crate::chess::SearchScore;
use crate::chess::pgn::{Notation, write_game};
use crate::game::{Limit, Ply};
use crate::run::Run;
use crate::store::Reader;

pub fn pgn(run: &Run, store: &Reader, out: &mut impl Write) -> Result<()> {
    each_game(run, store, |listed| {
        let game = listed.game;
        let (start, moves) = game.line()?;
        let book = game.start.book_moves.iter().map(|_| "book".to_string());
        let comments = book.chain(game.plies.iter().map(comment)).map(Some);
        let tags = tags(run, listed, moves.len());
        let line = moves.into_iter().zip(comments);
        Ok(write_game(Notation::San, out, &tags, &start, line, game.summary.result())?)
    })
}

fn tags(run: &Run, listed: &ExportedGame, plies: usize) -> Vec<(&'static str, String)> {
    let (settings, summary) = (&run.settings, &listed.game.summary);
    let details = match &listed.game.fault {
        Some(fault) => {
            format!("{}: {}", fault.kind.name(), fault.detail.lines().next().unwrap_or(""))
        }
        None => summary.ending.name().into(),
    };
    let mut tags = vec![
        ("Event", format!("plylab {}", settings.plan.command())),
        ("Site", "?".into()),
        ("Date", settings.started.chars().take(10).collect::<String>().replace('-', ".")),
        ("Round", format!("{}.{}", listed.pair, listed.game_in_pair)),
        ("White", listed.name(run, 0)),
        ("Black", listed.name(run, 1)),
        ("Result", summary.result().into()),
        ("PlyCount", plies.to_string()),
        ("Termination", summary.ending.termination().into()),
        // The standard allows a tag's value 255 characters.
        ("TerminationDetails", details.chars().take(200).collect()),
    ];
    let [white, black] = listed.seats.map(|seat| clock(&settings.engines()[seat.engine].limit));
    if white == black {
        tags.push(("TimeControl", white));
    } else {
        tags.extend([("WhiteTimeControl", white), ("BlackTimeControl", black)]);
    }
    tags
}

/// A fixed time for each move is written as fastchess writes it.
pub fn clock(limit: &Limit) -> String {
    match (limit.tc, limit.movetime_ms) {
        (Some(tc), _) => tc.to_string(),
        (None, Some(ms)) => format!("{}/move", ms as f64 / 1000.0),
        (None, None) => "-".into(),
    }
}

/// `+0.31/9 0.050s`; mates are counted in plies.
pub fn comment(ply: &Ply) -> String {
    let (depth, seconds, millis) = (ply.depth, ply.millis / 1000, ply.millis % 1000);
    let score = match ply.score() {
        None => return format!("{seconds}.{millis:03}s"),
        Some(SearchScore::Centipawns(cp)) => {
            format!("{}{}.{:02}", if cp < 0 { '-' } else { '+' }, cp.abs() / 100, cp.abs() % 100)
        }
        Some(SearchScore::Mate(moves)) if moves > 0 => format!("+M{}", 2 * moves - 1),
        Some(SearchScore::Mate(moves)) => format!("-M{}", -2 * moves),
    };
    format!("{score}/{depth} {seconds}.{millis:03}s")
}
