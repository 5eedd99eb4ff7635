//! `plylab book`: generates an opening book, and writes it.

use std::io::Write;

use anyhow::{Result, ensure};

use crate::chess::{Opening, fen, pgn};
use crate::control::Control;
use crate::engine::Params;
use crate::game::book;
use crate::game::book::{Analyst, Recipe, compact};
use crate::request::Format;

pub const FORMATS: &[Format] = &[Format::Epd, Format::Pgn, Format::BuiltIn];

/// `params` are those of the engine that judges the positions.
pub fn generate(
    recipe: &Recipe,
    format: Format,
    params: &Params,
    threads: Option<u16>,
    control: &Control,
) -> Result<Vec<Opening>> {
    ensure!(recipe.min_cp <= recipe.max_cp, "--min-cp is above --max-cp; raise --max-cp");
    ensure!(
        format != Format::BuiltIn || (recipe.plies == compact::PLIES && !recipe.chess960),
        "the built-in form holds {} plies of standard chess",
        compact::PLIES
    );
    let mut analysts: Vec<_> =
        (0..super::threads(threads)).map(|_| Analyst::new(params)).collect::<Result<_>>()?;
    let steps = control.steps(recipe.work() as u64, "lines");
    book::generate(recipe, &mut analysts, &|lines| steps.add(lines as u64))
}

pub fn write(out: &mut impl Write, opening: &Opening, format: Format) -> std::io::Result<()> {
    match format {
        Format::BuiltIn => out.write_all(&compact::encode(&opening.moves)),
        Format::Pgn => {
            let roster = [
                ("Event", "?"),
                ("Site", "?"),
                ("Date", "????.??.??"),
                ("Round", "?"),
                ("White", "?"),
                ("Black", "?"),
                ("Result", "*"),
            ];
            let tags = roster.map(|(name, value)| (name, value.to_owned()));
            let moves = opening.moves.iter().map(|&played| (played, None));
            pgn::write_game(pgn::Notation::San, out, &tags, &opening.start, moves, "*")
        }
        _ => writeln!(out, "{}", fen(&opening.position())),
    }
}
