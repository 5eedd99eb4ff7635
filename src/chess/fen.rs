//! Positions: read as people write them, written as every engine reads them.

use std::num::NonZeroU32;

use anyhow::{Context, Result, anyhow, bail, ensure};
use shakmaty::fen::Fen;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{
    Bitboard, Castles, CastlingMode, Chess, Color, EnPassantMode, File, Position, PositionError,
    PositionErrorKinds, Setup, Square,
};

/// Engines keep the counters in small integers, and any higher clock means the same draw.
const MAX_HALFMOVES: u32 = 100;
const MAX_FULLMOVES: u32 = 9999;

/// A legal position from two to six fields. Castling rights and an en passant square that the
/// board does not bear out are dropped; EPD operations after the fields are ignored.
pub fn parse_fen(text: &str, chess960: bool) -> Result<Chess> {
    let text = text.trim();
    let (setup, rest) = match text.eq_ignore_ascii_case("startpos") {
        true => (Setup::initial(), ""),
        false => split_setup(text)?,
    };
    let stray = rest.split_whitespace().next().filter(|_| !rest.contains(';'));
    if let Some(word) = stray.filter(|word| !super::epd::is_opcode(word)) {
        bail!("unexpected \"{}\" in the FEN", excerpt(word));
    }
    legal_position(setup, chess960)
}

/// Six fields, with an en passant square only where the capture is legal. Chess960 rights are
/// the rooks' files, as UCI asks.
pub fn fen(position: &Chess) -> String {
    let text = Fen::from_position(position, EnPassantMode::Legal).to_string();
    let rights = position.castles().castling_rights();
    if position.castles().mode().is_standard() || rights.is_empty() {
        return text;
    }
    let files = |color: Color| (rights & color.backrank()).into_iter().rev().map(|sq| sq.file());
    let white = files(Color::White).map(|file| file.upper_char());
    let rights: String = white.chain(files(Color::Black).map(|file| file.char())).collect();
    let mut fields: Vec<&str> = text.split(' ').collect();
    fields[2] = &rights;
    fields.join(" ")
}

/// Equal for positions that are the same by the rule of repetition.
pub fn position_key(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
}

/// The fields of a position at the start of `text`, and what follows them.
pub(super) fn split_setup(text: &str) -> Result<(Setup, &str)> {
    let mut rest = text.trim_start_matches(['"', '\'']);
    let mut field = |fits: fn(&str) -> bool| {
        let text = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        let end = text.find(|c: char| c.is_whitespace() || ";,\"'#".contains(c));
        let (word, after) = text.split_at(end.unwrap_or(text.len()));
        (!word.is_empty() && fits(word)).then(|| {
            rest = after;
            word
        })
    };
    let board = field(|word| word.contains('/') && !word.contains(['[', '~', '_']))
        .with_context(|| format!("\"{}\" is no FEN", excerpt(text)))?;
    let turn = field(|word| matches!(word, "w" | "b" | "W" | "B"))
        .context("the side to move, w or b, must follow the board")?;
    let castling = field(|word| word.bytes().all(|c| b"KQkqABCDEFGHabcdefgh-".contains(&c)));
    let en_passant = field(|word| matches!(word.as_bytes(), b"-" | [b'A'..=b'z', b'1'..=b'8']));
    let is_counter = |word: &str| word == "-" || word.bytes().all(|c| c.is_ascii_digit());
    let counters = [field(is_counter), field(is_counter)];
    // Fields may be left out, but a garbled one must not pass for an unknown operation.
    if en_passant.is_none() && counters[0].is_none() {
        let mut words = rest.split(|c: char| c.is_whitespace() || ";,\"'".contains(c));
        if let Some(word) = words.find(|word| !word.is_empty()) {
            ensure!(super::epd::is_opcode(word), "unexpected \"{}\" in the FEN", excerpt(word));
        }
    }

    let board = board.trim_end_matches('/');
    let castling = castling.unwrap_or("-").replace('-', "");
    let castling = if castling.is_empty() { "-" } else { &castling };
    let fields = [board, &turn.to_lowercase(), castling, &en_passant.unwrap_or("-").to_lowercase()];
    let parsed = Fen::from_ascii(fields.join(" ").as_bytes());
    let mut setup = parsed.map_err(|error| anyhow!("{error}: \"{}\"", excerpt(text)))?.into_setup();
    ensure!(setup.pockets.is_none(), "the board has more than eight ranks");
    set_counters(&mut setup, counters[0], counters[1]);
    Ok((setup, rest.trim_start_matches(['"', '\'', ','])))
}

pub(super) fn set_counters(setup: &mut Setup, halfmoves: Option<&str>, fullmoves: Option<&str>) {
    let count = |word: Option<&str>| word?.parse::<u32>().ok();
    setup.halfmoves = count(halfmoves).unwrap_or(setup.halfmoves).min(MAX_HALFMOVES);
    let fullmoves = count(fullmoves).and_then(|count| NonZeroU32::new(count.min(MAX_FULLMOVES)));
    setup.fullmoves = fullmoves.unwrap_or(setup.fullmoves);
}

pub(super) fn legal_position(mut setup: Setup, chess960: bool) -> Result<Chess> {
    let mode = CastlingMode::from_chess960(chess960);
    let rights = usable_rights(&setup, mode);
    ensure!(
        rights == setup.castling_rights || rights == usable_rights(&setup, CastlingMode::Chess960),
        "its castling rights are those of Chess960; add --chess960"
    );
    setup.castling_rights = rights;
    setup
        .position(mode)
        .or_else(PositionError::ignore_invalid_ep_square)
        .map_err(|error| anyhow!("illegal position: {}", illegality(error.kinds())))
}

/// Drops the one right that standard chess lacks, if its king is at home: a rook that has left
/// its corner is then likelier than Chess960.
pub(super) fn drop_stale_right(setup: &mut Setup) {
    let usable = usable_rights(setup, CastlingMode::Standard);
    let stale = (usable_rights(setup, CastlingMode::Chess960) & !usable).single_square();
    let home = stale.map(|rook| Square::from_coords(File::E, rook.rank()));
    if home.is_some_and(|home| setup.board.kings().contains(home)) {
        setup.castling_rights = usable;
    }
}

fn usable_rights(setup: &Setup, mode: CastlingMode) -> Bitboard {
    Castles::from_setup(setup, mode).unwrap_or_else(|usable| usable).castling_rights()
}

fn illegality(kinds: PositionErrorKinds) -> &'static str {
    let causes = [
        (PositionErrorKinds::MISSING_KING, "a king is missing"),
        (PositionErrorKinds::TOO_MANY_KINGS, "a side has two kings"),
        (PositionErrorKinds::PAWNS_ON_BACKRANK, "a pawn stands on the first or last rank"),
        (PositionErrorKinds::OPPOSITE_CHECK, "the side that is not to move is in check"),
        (PositionErrorKinds::IMPOSSIBLE_CHECK, "no move could have given this check"),
        (PositionErrorKinds::TOO_MUCH_MATERIAL, "a side has more pieces than promotions explain"),
    ];
    let cause = causes.iter().find(|(kind, _)| kinds.intersects(*kind));
    cause.map_or("it cannot arise in a game", |(_, cause)| cause)
}

/// As much of a user's text as a message can hold.
pub(super) fn excerpt(text: &str) -> String {
    text.chars().take(90).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    const BOARD: &str = "r3k2r/8/8/3pP3/8/8/8/R3K3";

    fn cleaned(text: &str, chess960: bool) -> String {
        parse_fen(text, chess960).map_or_else(|error| error.to_string(), |position| fen(&position))
    }

    #[test]
    fn fens_as_people_write_them_come_out_with_six_true_fields() {
        for (written, clean) in [
            ("w", "w - - 0 1"),
            ("W  qkQ\td6", "w Qkq d6 0 1"),
            ("w KQkq a6 0 0", "w Qkq - 0 1"),
            ("b Aha - 250 99999", "b Qkq - 100 9999"),
            ("w - - 3 7; id \"x\";", "w - - 3 7"),
            ("w - - bm e6", "w - - 0 1"),
        ] {
            assert_eq!(cleaned(&format!("{BOARD} {written}"), false), format!("{BOARD} {clean}"));
        }
    }

    #[test]
    fn chess960_rights_need_the_flag_and_are_written_as_files() {
        let board = "1rk3r1/8/8/8/8/8/8/R1K2R2";
        assert!(cleaned(&format!("{board} w KQkq -"), false).contains("--chess960"));
        assert_eq!(cleaned(&format!("{board} w KQkq -"), true), format!("{board} w FAgb - 0 1"));
    }

    #[test]
    fn a_fen_that_is_no_legal_position_is_refused_with_the_cause() {
        for (text, cause) in [
            ("hello", "is no FEN"),
            (BOARD, "side to move"),
            ("r3k2r/8/8/8/8/8/R3K3 w", "invalid board"),
            ("4k3/8/8/8/8/8/8/4K3 w KX - 0 1", "unexpected \"KX\""),
            ("4k3/4R3/8/8/8/8/8/4K3 w", "not to move is in check"),
        ] {
            assert!(cleaned(text, false).contains(cause), "{}", cleaned(text, false));
        }
    }

    proptest::proptest! {
        #![proptest_config(seeded(2000))]
        #[test]
        fn a_damaged_fen_is_refused_or_survives_a_round_trip(
            text in damaged(&format!("{BOARD} w Qkq d6 0 12")), chess960: bool
        ) {
            if let Ok(position) = parse_fen(&text, chess960) {
                assert_eq!(parse_fen(&fen(&position), chess960).unwrap(), position);
            }
        }
    }
}
