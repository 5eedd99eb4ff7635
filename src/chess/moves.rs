//! Moves: read in any common notation, written in SAN or UCI.

use anyhow::{Context, Result, bail};
use shakmaty::san::{San, SanPlus};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingSide, Chess, File, Move, MoveList, Position, Rank, Role};

use super::fen::excerpt;

/// The position after a legal move.
pub fn after(position: &Chess, played: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(played);
    next
}

pub fn san(position: &Chess, played: Move) -> String {
    SanPlus::from_move(position.clone(), played).to_string()
}

/// Each legal move of `line` in SAN.
pub fn san_line(start: &Chess, line: &[Move]) -> Vec<String> {
    let mut position = start.clone();
    let name = |&played| SanPlus::from_move_and_play_unchecked(&mut position, played).to_string();
    line.iter().map(name).collect()
}

/// The moves of `line` before its first illegal one.
pub fn legal_part(start: &Chess, line: impl IntoIterator<Item = UciMove>) -> Vec<Move> {
    let mut position = start.clone();
    let play =
        |step: UciMove| step.to_move(&position).ok().inspect(|&it| position.play_unchecked(it));
    line.into_iter().map_while(play).collect()
}

/// Castling is `e1g1`, or `e1h1` in a Chess960 position.
pub fn uci(position: &Chess, played: Move) -> UciMove {
    played.to_uci(position.castles().mode())
}

/// The one legal move that `text` names in SAN, long algebraic or UCI notation. Marks for
/// captures, checks and merit are not needed, and not checked.
pub fn parse_move(position: &Chess, text: &str) -> Result<Move> {
    match matching_moves(position, text)?[..] {
        [only] => Ok(only),
        [] => bail!("{} is not a legal move here", excerpt(text)),
        [a, b, ..] => {
            let (a, b) = (San::from_move(position, a), San::from_move(position, b));
            bail!("{} is ambiguous: {a} or {b}", excerpt(text))
        }
    }
}

/// Every legal move that `text` may mean.
pub(super) fn matching_moves(position: &Chess, text: &str) -> Result<MoveList> {
    let bare = bare(text);
    let as_uci = UciMove::from_ascii(bare.to_ascii_lowercase().as_bytes()).ok();
    if let Some(played) = as_uci.and_then(|uci| uci.to_move(position).ok()) {
        return Ok(MoveList::from_iter([played]));
    }
    let castling = match bare.to_ascii_uppercase().replace('0', "O").as_str() {
        "OO" => Some(CastlingSide::KingSide),
        "OOO" => Some(CastlingSide::QueenSide),
        _ => None,
    };
    let mut matches = position.legal_moves();
    if castling.is_some() {
        matches.retain(|legal| legal.castling_side() == castling);
    } else {
        let pattern = Pattern::new(&bare);
        let pattern = pattern.with_context(|| format!("\"{}\" is no move", excerpt(text)))?;
        matches.retain(|legal| pattern.fits(*legal));
    }
    Ok(matches)
}

/// Whether `text` has the form of a move in some position.
pub(super) fn is_move_shaped(text: &str) -> bool {
    let bare = bare(text);
    matches!(&*bare.to_ascii_uppercase().replace('0', "O"), "OO" | "OOO")
        || Pattern::new(&bare).is_some()
        || UciMove::from_ascii(bare.to_ascii_lowercase().as_bytes())
            .is_ok_and(|uci| uci.is_normal())
}

/// Whether `text` names a square, as a move does in any language.
pub(super) fn has_square(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']))
}

fn bare(text: &str) -> String {
    let text = text.trim().trim_end_matches(is_mark).trim_end_matches('.');
    let text = text.trim_end_matches("e.p").trim_end_matches("ep");
    text.chars().filter(|&c| !is_mark(c)).map(figurine_letter).collect()
}

/// What a move may carry that does not tell it from another.
pub(super) fn is_mark(c: char) -> bool {
    is_dash(c) || "xX×:=+#!?()/†‡ \u{fe0e}\u{fe0f}".contains(c)
}

pub(super) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '−')
}

fn figurine_letter(c: char) -> char {
    let place = "♔♕♖♗♘♙♚♛♜♝♞♟".chars().position(|figurine| figurine == c);
    place.map_or(c, |place| char::from(b"KQRBNP"[place % 6]))
}

/// `[piece][file][rank]square[promotion]`.
struct Pattern {
    role: Role,
    from_file: Option<File>,
    from_rank: Option<Rank>,
    to: (File, Rank),
    promotion: Option<Role>,
}

impl Pattern {
    fn new(text: &str) -> Option<Self> {
        let mut chars: Vec<char> = text.chars().collect();
        let promotion = take_last(&mut chars, Role::from_char);
        let rank = take_last(&mut chars, Rank::from_char)?;
        let file = take_last(&mut chars, |c| File::from_char(c.to_ascii_lowercase()))?;
        let from_rank = take_last(&mut chars, Rank::from_char);
        // A small b is the file, so the bishop needs its capital.
        let from_file = take_last(&mut chars, File::from_char);
        let role = take_last(&mut chars, Role::from_char).unwrap_or(Role::Pawn);
        let from_file = from_file.or((role == Role::Pawn).then_some(file));
        chars.is_empty().then_some(Self { role, from_file, from_rank, to: (file, rank), promotion })
    }

    fn fits(&self, legal: Move) -> bool {
        let Some(from) = legal.from() else { return false };
        let to = legal.to_uci(shakmaty::CastlingMode::Standard).to();
        legal.role() == self.role
            && to.is_some_and(|to| to.coords() == self.to)
            && (!legal.is_castle() || self.from_rank.is_some())
            && self.from_file.is_none_or(|file| file == from.file())
            && self.from_rank.is_none_or(|rank| rank == from.rank())
            && self.promotion.is_none_or(|role| legal.promotion() == Some(role))
    }
}

fn take_last<T>(chars: &mut Vec<char>, read: impl Fn(char) -> Option<T>) -> Option<T> {
    let value = read(*chars.last()?)?;
    chars.pop();
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::parse_fen;
    use crate::input::{damaged, seeded};

    fn position() -> Chess {
        parse_fen("r3k3/1P6/8/3pP3/2n1N3/1P1B1N2/8/R3K2R w KQ d6", false).unwrap()
    }

    #[test]
    fn every_notation_names_the_same_move() {
        for (expected, spellings) in [
            ("e1g1", "O-O 0-0 o-o OO e1g1 e1h1 Ke1-g1 O–O+"),
            ("e1c1", "O-O-O 0-0-0! e1c1"),
            ("b7a8n", "bxa8=N ba8N b7a8n bxa8(N) b7xa8/N B7A8N"),
            ("e5d6", "exd6 ed6 exd6e.p. e5:d6"),
            ("b3c4", "bxc4 bc4 b3xc4"),
            ("d3c4", "Bxc4 Bc4+ Bd3xc4?! ♗xc4 d3-c4"),
            ("f3d2", "Nfd2 N3d2 Nf3-d2 nfd2 F3D2"),
        ] {
            for text in spellings.split(' ') {
                let played = parse_move(&position(), text).unwrap();
                assert_eq!(uci(&position(), played).to_string(), expected, "{text}");
            }
        }
    }

    #[test]
    fn a_move_that_is_not_one_legal_move_is_refused() {
        for (text, cause) in [
            ("Nd2", "ambiguous"),
            ("b8", "ambiguous"),
            ("Kg1", "not a legal"),
            ("c4", "not a legal"),
            ("Sd4", "no move"),
            ("0000", "no move"),
            ("", "no move"),
        ] {
            let error = parse_move(&position(), text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    proptest::proptest! {
        #![proptest_config(seeded(1000))]
        #[test]
        fn a_damaged_move_is_refused_or_legal(text in damaged("b7xa8=N+")) {
            assert!(parse_move(&position(), &text).into_iter().all(|m| position().is_legal(m)));
        }
    }
}
