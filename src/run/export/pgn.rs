//! A run's games as PGN, with comments in the form that cutechess-cli made usual.

use std::io::Write;

use anyhow::Result;

use super::ChosenGames;
use crate::chess::SearchScore;
use crate::chess::pgn::{Notation, write_game};
use crate::game::{Game, Limit, Ply};
use crate::run::experiment::Settings;

pub fn pgn(games: &ChosenGames, out: &mut impl Write) -> Result<()> {
    let run = games.run;
    games.each(|listed| {
        let game = listed.game;
        let (start, moves) = game.line()?;
        let book = game.start.book_moves.iter().map(|_| "book".to_string());
        let comments = book.chain(game.plies.iter().map(comment)).map(Some);
        let round = format!("{}.{}", listed.pair, listed.game_in_pair);
        let players = [0, 1].map(|side| (listed.seats[side].engine, listed.name(run, side)));
        let tags = tags(&run.settings, game, round, players);
        let line = moves.into_iter().zip(comments);
        Ok(write_game(Notation::San, out, &tags, &start, line, game.summary.result())?)
    })
}

/// The seven that every game has come first. `players` are White's and Black's number and name.
pub fn tags(
    settings: &Settings,
    game: &Game,
    round: String,
    players: [(usize, String); 2],
) -> Vec<(&'static str, String)> {
    let summary = &game.summary;
    let details = match &game.fault {
        Some(fault) => {
            format!("{}: {}", fault.kind.name(), fault.detail.lines().next().unwrap_or(""))
        }
        None => summary.ending.name().into(),
    };
    let mut tags = vec![
        ("Event", format!("plylab {}", settings.plan.command())),
        ("Site", "?".into()),
        ("Date", settings.started.chars().take(10).collect::<String>().replace('-', ".")),
        ("Round", round),
        ("White", players[0].1.clone()),
        ("Black", players[1].1.clone()),
        ("Result", summary.result().into()),
        ("PlyCount", (game.start.book_moves.len() + game.plies.len()).to_string()),
        ("Termination", summary.ending.termination().into()),
        // The standard allows a tag's value 255 characters.
        ("TerminationDetails", details.chars().take(200).collect()),
    ];
    let [white, black] = players.map(|(engine, _)| clock(&settings.engines()[engine].limit));
    if white == black {
        tags.push(("TimeControl", white));
    } else {
        tags.extend([("WhiteTimeControl", white), ("BlackTimeControl", black)]);
    }
    tags
}

/// A fixed time for each move is written as fastchess writes it.
fn clock(limit: &Limit) -> String {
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
