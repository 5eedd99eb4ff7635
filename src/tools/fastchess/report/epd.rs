//! The file of `-epdout`: the last position of each game.

use anyhow::Result;
use shakmaty::fen::Epd;
use shakmaty::{EnPassantMode, Position};

use super::output_file::OutputFile;
use crate::chess::fen;
use crate::game::Game;
use crate::tools::fastchess::keys::EpdOut;

pub struct EpdFile {
    file: OutputFile,
    as_fen: bool,
}

impl EpdFile {
    pub fn open(spec: &EpdOut) -> Result<Self> {
        Ok(Self {
            file: OutputFile::open("-epdout", &spec.file, spec.append)?,
            as_fen: spec.as_fen,
        })
    }

    pub fn add(&mut self, game: &Game) -> Result<()> {
        let (mut position, moves) = game.line()?;
        moves.into_iter().for_each(|played| position.play_unchecked(played));
        let line = if self.as_fen {
            format!("{}\n", fen(&position))
        } else {
            let epd = Epd::from_position(&position, EnPassantMode::Legal);
            format!("{epd} hmvc {}; fmvn {};\n", position.halfmoves(), position.fullmoves())
        };
        self.file.write(line.as_bytes())
    }
}
