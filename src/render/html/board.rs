//! A position with arrows for moves, as inline SVG with White at the bottom.

use maud::{Markup, html};
use shakmaty::uci::UciMove;
use shakmaty::{Role, Square};

use super::tone_class;
use crate::render::{Board, Tone, printable};

/// One unit is a square. Dashes across each rank make the dark squares.
const DARK_SQUARES: &str = "M1 .5h7M0 1.5h8M1 2.5h7M0 3.5h8M1 4.5h7M0 5.5h8M1 6.5h7M0 7.5h8";

pub fn board(board: &Board) -> Markup {
    let mut fields = board.fen.split_whitespace();
    let pieces = fields.next().and_then(|field| field.parse::<shakmaty::Board>().ok());
    let turn = if fields.next() == Some("b") { "Black" } else { "White" };
    html! {
        figure.board {
            @if let Some(pieces) = pieces {
                (diagram(&pieces, &board.fen, html! { @for (uci, tone) in &board.arrows { (arrow(uci, *tone)) } }))
            }
            figcaption { (printable(&board.caption)) }
            .axis { (turn) " to move" br; code { (printable(&board.fen)) } }
        }
    }
}

pub fn diagram(pieces: &shakmaty::Board, label: &str, on_top: Markup) -> Markup {
    html! {
        svg viewBox="0 0 8 8" role="img" aria-label=(printable(label)) {
            rect width="8" height="8" {}
            path.squares d=(DARK_SQUARES) {}
            @for (square, piece) in pieces {
                @let (x, y) = centre(square);
                text.white[piece.color.is_white()] x=(x) y=(y) dy=".32" { (glyph(piece.role)) }
            }
            (on_top)
        }
    }
}

fn centre(square: Square) -> (f64, f64) {
    (f64::from(square.file().to_u32()) + 0.5, 7.5 - f64::from(square.rank().to_u32()))
}

/// The solid shapes serve both sides. The pawn's selector keeps it from turning into an emoji.
fn glyph(role: Role) -> &'static str {
    match role {
        Role::Pawn => "♟\u{fe0e}",
        Role::Knight => "♞",
        Role::Bishop => "♝",
        Role::Rook => "♜",
        Role::Queen => "♛",
        Role::King => "♚",
    }
}

fn arrow(uci: &str, tone: Tone) -> Markup {
    let Ok(UciMove::Normal { from, to, .. }) = uci.parse() else { return html! {} };
    let ((x, y), (to_x, to_y)) = (centre(from), centre(to));
    let (length, degrees) = ((to_x - x).hypot(to_y - y), (to_y - y).atan2(to_x - x).to_degrees());
    let neck = length - 0.42;
    html! {
        path.arrow.(tone_class(tone))
            transform=(format!("translate({x} {y}) rotate({degrees:.1})"))
            d=(format!("M.2 -.09H{neck:.2}V-.26L{length:.2} 0L{neck:.2} .26V.09H.2z")) {}
    }
}
