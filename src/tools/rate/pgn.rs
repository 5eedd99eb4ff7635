//! The results in a PGN file. Its moves are compared as text, and not checked against the rules.

use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::games::{GamePool, SourceGame, UNMARKED_PLIES};
use crate::chess::pgn::{GameText, PgnReader};
use crate::control::Control;
use crate::input::LineWarnings;

const MAX_BYTES: u64 = 64 << 30;
const MAX_GAMES_NAMED: u64 = 8;
/// Beyond this, a note could not name the limits anyway.
const MAX_LIMITS: usize = 1000;

impl GamePool {
    pub(super) fn read_pgn(&mut self, path: &Path, control: &Control) -> Result<()> {
        let (mut reader, file) = (PgnReader::open(path, MAX_BYTES)?, path.display().to_string());
        reader.check_only(UNMARKED_PLIES, self.compares_sources);
        let (mut warnings, mut causes) = (LineWarnings::default(), Vec::new());
        let (mut readable, mut unreadable, mut last_limit) = (0_u64, 0, None);
        while let Some(game) = reader.next_game()? {
            control.cancel.check()?;
            let [white, black] = match players(game, &file) {
                Ok(names) => names,
                Err(error) => {
                    unreadable += 1;
                    causes.extend((unreadable <= MAX_GAMES_NAMED).then_some(error));
                    continue;
                }
            };
            readable += 1;
            let Some(outcome) = game.result().known() else {
                self.left_out.unfinished += 1;
                warnings.add(game.line, "left out an unfinished game");
                continue;
            };
            let mut player =
                |name| self.players.of_pgn(name).with_context(|| format!("{file}:{}", game.line));
            let found = SourceGame {
                players: [player(white)?, player(black)?],
                white_half_points: outcome.winner().map_or(1, |winner| winner.fold_wb(2, 0)),
                fen: game.tag("FEN"),
                moves: &game.moves,
                book_plies: game.book_plies,
                is_of_run: false,
            };
            let may_repeat = self.compares_sources && game.plies > UNMARKED_PLIES;
            if may_repeat && self.is_repeat(&found, found.hash()) {
                continue;
            }
            self.add(&found);
            let limit = game.tag("TimeControl").unwrap_or("?");
            if last_limit.as_deref() != Some(limit) && self.pgn_limits.len() < MAX_LIMITS {
                last_limit = Some(limit.to_owned());
                self.pgn_limits.extend(spelled_limit(limit));
            }
        }
        if readable == 0 {
            return Err(causes
                .into_iter()
                .next()
                .unwrap_or(anyhow!("{file}: there are no games in it")));
        }
        self.left_out.unreadable += unreadable;
        causes.iter().for_each(|cause| control.warn(format_args!("left out {cause}")));
        if unreadable > MAX_GAMES_NAMED {
            control.warn(format_args!("{file}: left out {unreadable} unreadable games in all"));
        }
        warnings
            .messages(&file)
            .into_iter()
            .chain(reader.warnings())
            .for_each(|it| control.warn(it));
        Ok(())
    }
}

fn players<'a>(game: &'a GameText, file: &str) -> Result<[&'a str; 2]> {
    game.check(file)?;
    let name = |tag| {
        let name = game.tag(tag).map(str::trim).filter(|name| !matches!(*name, "" | "?"));
        name.with_context(|| format!("{file}:{}: the game names no {tag} player", game.line))
    };
    Ok([name("White")?, name("Black")?])
}

/// A `TimeControl` tag as a run's limit is written.
fn spelled_limit(tag: &str) -> Option<String> {
    let seconds = tag.strip_suffix("/move").and_then(|seconds| seconds.parse::<f64>().ok());
    Some(match (tag, seconds) {
        ("" | "?", _) => return None,
        ("-", _) => "no clock".into(),
        (_, Some(seconds)) => format!("movetime={}", (seconds * 1000.0).round()),
        _ => format!(
            "tc={}",
            tag.parse::<crate::game::TimeControl>().map_or(tag.into(), |tc| tc.to_string())
        ),
    })
}
