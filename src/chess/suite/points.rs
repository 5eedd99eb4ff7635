//! The points that a suite gives each move.
//!
//! STS gives them as `c8 "10 2"; c9 "f4f5 d4e5"`, and in older versions as `c0 "f5=10, Be5=2"`.

use anyhow::{Context, Result, ensure};
use shakmaty::Move;

use super::problem::{moves, words};
use crate::chess::fen::excerpt;
use crate::chess::moves::{has_square, is_move_shaped};
use crate::chess::{Epd, parse_move};

/// Far above any suite's scale, and low enough for every sum.
const MAX_POINTS: u32 = 1_000_000;

type Points = Vec<(Move, u32)>;

pub fn points(epd: &Epd, warn: &mut dyn FnMut(&'static str)) -> Result<Points> {
    let mut points = in_two_lists(epd, warn)?;
    for opcode in ["c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"] {
        if points.is_empty() {
            points = in_comment(epd, opcode, warn).context(opcode)?;
        } else if in_comment(epd, opcode, &mut |_| {})
            .is_ok_and(|more| more.iter().any(|it| !points.contains(it)))
        {
            warn("ignored the points in a second comment; give them all in one");
        }
    }
    Ok(points)
}

fn value(word: &str) -> Option<u32> {
    word.parse().ok().filter(|&value| value <= MAX_POINTS)
}

fn in_two_lists(epd: &Epd, warn: &mut dyn FnMut(&'static str)) -> Result<Points> {
    let values: Option<Vec<u32>> = words(epd, "c8").iter().map(|word| value(word)).collect();
    let opcode = if epd.operands("c9").next().is_some() { "c9" } else { "c7" };
    let listed = words(epd, opcode);
    let has_moves = listed.iter().any(|word| is_move_shaped(word));
    match values.filter(|values| !values.is_empty()) {
        Some(values) if has_moves => {
            ensure!(
                values.len() == listed.len(),
                "c8 and {opcode} list different numbers of moves"
            );
            let listed = moves(&epd.position, &listed).context(opcode)?;
            return Ok(listed.into_iter().zip(values).collect());
        }
        Some(_) => warn("ignored the numbers in c8, since c9 lists no moves for them"),
        None if has_moves && opcode == "c9" => {
            warn("ignored the moves in c9, since c8 lists no whole points for them");
        }
        None => {}
    }
    Ok(Vec::new())
}

/// Other words may stand around the points, such as `opening:` or `depth=20`.
fn in_comment(
    epd: &Epd,
    opcode: &'static str,
    warn: &mut dyn FnMut(&'static str),
) -> Result<Points> {
    let words = words(epd, opcode);
    let (mut entries, mut has_other_digits) = (Vec::new(), false);
    for word in &words {
        match entry(word) {
            Some(entry) => entries.push(entry),
            None => has_other_digits |= word.contains(|c: char| c.is_ascii_digit()),
        }
    }
    if !entries.iter().any(|(text, _)| parse_move(&epd.position, text).is_ok()) {
        if !entries.is_empty() || alternates_moves_and_numbers(&words) {
            warn(
                "ignored a comment that looks like points; write legal moves, as in \"e4=10, d4=6\"",
            );
        }
        return Ok(Vec::new());
    }
    if has_other_digits {
        warn("ignored other moves or numbers in a comment that gives points");
    }
    let parsed = |(text, points): (&str, &str)| {
        let whole = || format!("\"{}\" is no whole number of points", excerpt(points));
        Ok((parse_move(&epd.position, text)?, value(points).with_context(whole)?))
    };
    entries.into_iter().map(parsed).collect()
}

/// The move and the points of `e4=10`, also in brackets or after a label, as in `best:e4=10`.
fn entry(word: &str) -> Option<(&str, &str)> {
    let (text, points) = word.trim_matches(|c| "()[]{}'".contains(c)).rsplit_once('=')?;
    let unlabelled =
        text.split_once(':').filter(|(label, _)| label.len() > 1 && !has_square(label));
    let text = unlabelled.map_or(text, |(_, text)| text);
    let is_promotion = is_move_shaped(word);
    (!is_promotion && (has_square(text) || is_move_shaped(text))).then_some((text, points))
}

fn alternates_moves_and_numbers(words: &[String]) -> bool {
    let parts = words.iter().flat_map(|word| word.split([':', '(', ')']));
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    let is_entry =
        |pair: &[&str]| matches!(pair, [a, b] if is_move_shaped(a) && value(b).is_some());
    parts.len() >= 4 && parts.chunks(2).all(is_entry)
}
