//! Games as a board, a graph of both players' scores, and the moves. `games.js` makes them step.

use maud::{Markup, html};
use shakmaty::{Chess, Color, Position, Square};

use super::board::diagram;
use super::chart::{COLOURS, legend};
use crate::chess::{after, san_line};
use crate::render::{GameView, printable};

pub const SCRIPT: &str = include_str!("games.js");

/// The graph reaches so many centipawns to either side, and has a unit for each ten.
const MOST: i32 = 600;
const BUTTONS: [(&str, &str, &str); 4] = [
    ("Home", "First position", "«"),
    ("ArrowLeft", "Move back", "‹"),
    ("ArrowRight", "Move on", "›"),
    ("End", "Last position", "»"),
];

pub fn games(games: &[GameView]) -> Markup {
    html! {
        @for (place, game) in games.iter().enumerate() {
            details.game open[place == 0] { summary { (printable(&game.title)) } (viewer(game)) }
        }
    }
}

fn viewer(game: &GameView) -> Markup {
    let mut positions = vec![game.start.clone()];
    game.moves.iter().for_each(|&it| positions.push(after(&positions[positions.len() - 1], it)));
    let shown = game.opens_at;
    let names = san_line(&game.start, &game.moves);
    let number =
        |ply: usize| format!("{}{}", positions[ply].fullmoves(), game.mover(ply).fold_wb(".", "…"));
    html! {
        .viewer tabindex="0" data-start=(changes(&shakmaty::Board::empty(), &game.start)) data-ply=(shown) {
            .board {
                (diagram(positions[shown].board(), "The game's position", html! {}))
                .steps hidden { @for (key, label, sign) in BUTTONS {
                    button data-key=(key) aria-label=(label) { (sign) }
                } }
                .axis.now aria-live="polite" {
                    @if let Some(ply) = shown.checked_sub(1) { "After " (number(ply)) " " (names[ply]) }
                }
            }
            div {
                .axis { "Scores from White's side, up to " (MOST / 100) " pawns" }
                (graph(game))
                (legend(game.players.iter()))
                @if let Some(ply) = game.mark {
                    p.axis { "Their scores are first far apart at " mark { (number(ply)) " " (names[ply]) } "." }
                }
                p.moves { @for (ply, name) in names.iter().enumerate() {
                    @if ply == 0 || game.mover(ply).is_white() { (number(ply)) "\u{a0}" }
                    a.mark[game.mark == Some(ply)] title=[game.scores[ply]]
                        data-to=(changes(positions[ply].board(), &positions[ply + 1])) { (name) }
                    " "
                } }
            }
        }
    }
}

/// Each square that differs with what is on it then, as in `e2-e4P`.
fn changes(before: &shakmaty::Board, then: &Chess) -> String {
    let then = then.board();
    let changed = Square::ALL.into_iter().filter(|&it| before.piece_at(it) != then.piece_at(it));
    changed
        .map(|it| format!("{it}{}", then.piece_at(it).map_or('-', |piece| piece.char())))
        .collect()
}

/// One unit across is a ply, and the picture is stretched to its place.
fn graph(game: &GameView) -> Markup {
    let (scores, plies, top) =
        (game.white_centipawns(MOST), game.moves.len().max(1), MOST / 10 + 2);
    let points = |side: Color| {
        let own = scores.iter().enumerate().filter(move |(ply, _)| game.mover(*ply) == side);
        String::from_iter(
            own.filter_map(|(ply, score)| Some(format!("{},{} ", ply + 1, -(*score)? / 10))),
        )
    };
    let upright = |ply: usize| format!("M{ply} -{top}V{top}");
    html! {
        svg.scores viewBox=(format!("0 -{top} {plies} {}", 2 * top)) preserveAspectRatio="none"
            role="img" aria-label="The scores of both players" {
            path d=(format!("M0 0H{plies}")) {}
            @if let Some(ply) = game.mark { path.mark d=(upright(ply + 1)) {} }
            @for (side, colour) in [Color::White, Color::Black].into_iter().zip(COLOURS) {
                polyline stroke=(colour) points=(points(side)) {}
            }
            path.cursor d=(upright(0)) {}
        }
    }
}
