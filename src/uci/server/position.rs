//! The `position` command, which replays only the moves that are new since the last one.

use anyhow::{Context, Result};
use shakmaty::{Chess, Move, Position, uci::UciMove};

use crate::chess::parse_fen;
use crate::engine::Engine;

pub struct CurrentPosition {
    /// What the last command said, if it had moves and was valid.
    command: String,
    chess960: bool,
    /// `None` after a faulty command: a move for some other position would be no answer.
    pub position: Option<Chess>,
}

impl Default for CurrentPosition {
    fn default() -> Self {
        Self { command: String::new(), chess960: false, position: Some(Chess::new()) }
    }
}

impl CurrentPosition {
    pub fn follow(&mut self, command: &str, chess960: bool, engine: &mut Engine) -> Result<()> {
        let continues = !self.command.is_empty() && chess960 == self.chess960;
        let added =
            command.strip_prefix(&self.command).filter(|added| continues && added.starts_with(' '));
        self.command.clear();
        let (mut position, moves) = match (self.position.take(), added) {
            (Some(position), Some(added)) => (position, added),
            _ => {
                let (start, moves) = command.split_once("moves").unwrap_or((command, ""));
                let fen =
                    start.strip_prefix("fen").or((start.trim() == "startpos").then_some(start));
                let fen = fen.context("expected position startpos or position fen FEN")?;
                let start = parse_fen(fen, chess960)?;
                engine.set_position(&start);
                (start, moves)
            }
        };
        for word in moves.split_ascii_whitespace() {
            let played =
                legal_move(word, &position).with_context(|| format!("illegal move {word}"))?;
            engine.play(played);
            position.play_unchecked(played);
        }
        if !moves.is_empty() {
            self.command.push_str(command);
        }
        (self.position, self.chess960) = (Some(position), chess960);
        Ok(())
    }
}

pub fn legal_move(word: &str, position: &Chess) -> Option<Move> {
    word.parse::<UciMove>().ok()?.to_move(position).ok()
}
