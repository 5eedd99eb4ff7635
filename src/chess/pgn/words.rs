//! Tells the words of a game's moves apart.

use shakmaty::{Color, KnownOutcome, Outcome};

use crate::chess::moves::{is_dash, is_move_shaped};
use crate::input::is_padding;

/// How the moves of a game's text give every kind of null move.
pub const NULL_MOVE: &str = "--";

#[derive(Clone, Copy, PartialEq)]
pub enum Word<'a> {
    /// Without the marks at its end.
    Move(&'a str),
    /// A side passes, as analysts and chess databases write it.
    NullMove(&'a str),
    /// `1.`, which may begin another game.
    FirstNumber,
    Result(Outcome),
    /// `N`, unless that is a knight's letter with a stray space after it.
    Novelty,
    /// Any other move number, a mark such as `+-` or `$1`, or a space.
    Ignored,
    Unknown(&'a str),
}

/// The first word of `text`, which is not empty, and the text after it.
pub fn split_word(text: &str) -> (Word<'_>, &str) {
    let bytes = text.as_bytes();
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits > 0 && matches!(bytes.get(digits), None | Some(b'.' | b')')) && bytes[0] != b'0' {
        let rest = &text[(digits + 1).min(text.len())..];
        let is_first = text.starts_with("1.") && !rest.trim_start().starts_with(['.', '…']);
        let dots = rest.bytes().take_while(|&byte| byte == b'.').count();
        return (if is_first { Word::FirstNumber } else { Word::Ignored }, &rest[dots..]);
    }
    let ends_word =
        |byte: &u8| matches!(byte, 0..=b' ' | b'{' | b'}' | b'(' | b')' | b'[' | b';' | b'$');
    let length = bytes[1..].iter().position(ends_word).map_or(bytes.len(), |at| at + 1);
    match plain_move(&bytes[..length]) {
        Some(bare) => (Word::Move(&text[..bare]), &text[length..]),
        None => unusual_word(text, length),
    }
}

/// The length of an ordinary move without its check mark: the quick way for nearly every word.
fn plain_move(word: &[u8]) -> Option<usize> {
    let ([bare @ .., b'+' | b'#'] | bare) = word;
    let is_plain = match bare {
        [from @ .., b'a'..=b'h', b'1'..=b'8'] => matches!(
            from,
            [] | [b'K' | b'Q' | b'R' | b'B' | b'N']
                | [b'K' | b'Q' | b'R' | b'B' | b'N' | b'a'..=b'h', b'x' | b'1'..=b'8']
                | [b'Q' | b'R' | b'B' | b'N', b'a'..=b'h']
                | [b'Q' | b'R' | b'B' | b'N', b'a'..=b'h' | b'1'..=b'8', b'x']
        ),
        [b'a'..=b'h', b'1' | b'8', b'=', b'Q'] => true,
        _ => matches!(bare, b"O-O" | b"O-O-O"),
    };
    is_plain.then_some(bare.len())
}

fn unusual_word(text: &str, length: usize) -> (Word<'_>, &str) {
    // A result at the end of its line may have spaces in it.
    if let Some(result) = Some(text).filter(|text| text.len() < 12).and_then(parse_result) {
        return (Word::Result(result), "");
    }
    let (first, rest) = text.split_at(length);
    if matches!(first.trim_end_matches(['!', '?']), "--" | "Z0" | "0000" | "@@@@" | "null") {
        return (Word::NullMove(first), rest);
    }
    // The dots of a move number may come as an ellipsis, or apart from it.
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_gap = |c: char| is_padding(c) || c == '…';
    if let Some(rest) = unnumbered.strip_prefix(is_gap).or_else(|| text.strip_prefix('.')) {
        return (Word::Ignored, rest);
    }
    let (word, rest) = text.split_at(text[..length].find(is_gap).unwrap_or(length));
    let bare = word.trim_end_matches(|c: char| !c.is_alphanumeric() && !('♔'..='♟').contains(&c));
    // `1-` is a part of a result.
    let is_mark = !word.ends_with(is_dash) || bare.is_empty();
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let kind = if let Some(result) = parse_result(word) {
        Word::Result(result)
    } else if is_move_shaped(bare) {
        Word::Move(bare)
    } else if is_mark && is_number(bare.trim_start_matches('$')) {
        Word::Ignored
    } else if matches!(bare, "e.p" | "ep" | "TN") {
        // En passant, and a theoretical novelty.
        Word::Ignored
    } else if bare == "N" {
        Word::Novelty
    } else {
        Word::Unknown(word)
    };
    (kind, rest)
}

/// Among the moves `=` is a mark for a level position, but in this tag it can only be a draw.
pub fn parse_result_tag(value: &str) -> Option<Outcome> {
    let is_draw = matches!(value.trim(), "=" | "draw" | "Draw");
    parse_result(if is_draw { "1/2" } else { value })
}

pub fn parse_result(text: &str) -> Option<Outcome> {
    let exact = |text: &str| {
        let won = |winner| Some(Outcome::Known(KnownOutcome::Decisive { winner }));
        match text {
            "1-0" => won(Color::White),
            "0-1" => won(Color::Black),
            "1/2-1/2" | "1/2" | "=-=" | "½-½" | "½" | "0.5-0.5" | "0,5-0,5" => {
                Some(Outcome::Known(KnownOutcome::Draw))
            }
            "*" => Some(Outcome::Unknown),
            _ => None,
        }
    };
    exact(text).or_else(|| exact(&text.replace(|c| is_dash(c) || c == ':', "-").replace(' ', "")))
}
