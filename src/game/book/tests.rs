//! What a book keeps, drops and refuses.

use std::collections::HashSet;

use shakmaty::Position;

use super::*;
use crate::chess::{fen, position_key};
use crate::input::{LineReader, check_nothing_is_dropped, damaged, locally_damaged, seeded};

const E4: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq";
const D4: &str = "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq";
const FRC: &str = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1";

fn read(text: &str, plies: usize, chess960: bool) -> Result<Book> {
    let (list, notes) = load::read(LineReader::of(text), plies, chess960)?;
    Ok(Book { source: BookSource::List(list), notes })
}

fn book(text: &str) -> Book {
    read(text, usize::MAX, false).unwrap()
}

#[test]
fn a_position_counts_once_whatever_its_counters_or_idle_en_passant_square() {
    let book =
        book(&format!("{E4} e3 0 7\n{D4} -\n{E4} - 4 9\n{E4} -\n7k/5Q2/6K1/8/8/8/8/8 b - -"));
    assert_eq!(book.len(), 2);
    assert_eq!(fen(&book.get(0).start), format!("{E4} - 0 7"));
    assert!(book.notes[0].starts_with("test:3:") && book.notes[0].ends_with("(2 in all)"));
    assert_eq!(book.notes[1], "test:5: dropped an opening whose game is already over");
}

#[test]
fn transpositions_are_repeats_and_so_are_lines_cut_to_the_same_start() {
    let text = "1. d4 Nf6 2. c4 *\n1. c4 Nf6 2. d4 *\n1. d4 Nf6 2. Nf3 *";
    let lengths = [3, 2, 0].map(|plies| read(text, plies, false).unwrap().len());
    assert_eq!(lengths, [2, 2, 1]);
    assert_eq!(book(text).get(1).moves[2].to_string(), "Ng1-f3");
}

#[test]
fn the_hash_follows_the_openings_and_not_their_spelling() {
    let clean = book(&format!("{E4} - 0 1\n{D4} - 0 1\n")).hash();
    assert_eq!(book(&format!("My book\r\n\r\n{E4} e3;\r\n;;\r\n\"{D4} -\"")).hash(), clean);
    assert_ne!(book(&format!("{D4} -\n{E4} -")).hash(), clean);
}

#[test]
fn a_title_is_skipped_even_if_it_begins_as_pgn_does() {
    let (epd, pgn) = (format!("{E4} -\n{D4} -"), "[Event \"a\"]\n1. e4 *\n1. d4 *".to_owned());
    for title in ["1. My openings", "[My openings]", "1. e4 and others", "1/2/2026 - 3/4/2026"] {
        for openings in [&epd, &pgn] {
            let titled = book(&format!("{title}\n{openings}"));
            assert_eq!(titled.hash(), book(openings).hash(), "{title}");
            assert!(titled.notes[0].starts_with("test:1: skipped"), "{title}");
        }
    }
}

#[test]
fn books_that_were_joined_without_a_line_end_keep_both_positions_and_the_move_number() {
    let ending = "8/8/4k3/8/8/8/4P3/4K3 w - - 0 1";
    let joined = book(&format!("{E4} - 0 9{D4} - 0 12{ending}"));
    assert_eq!(joined.hash(), book(&format!("{E4} - 0 9\n{D4} - 0 12\n{ending}")).hash());
    assert!(joined.notes[0].starts_with("test:1: a line end is missing"));
}

#[test]
fn a_broken_book_is_refused_with_line_and_cause() {
    for (text, message) in [
        (String::new(), "test: the book is empty"),
        ("\nhello".to_owned(), "test:2: neither a FEN nor a PGN game"),
        (format!("{E4} -\nhello"), "test:2: \"hello\" is no FEN"),
        (
            format!("{E4} -\n{FRC}"),
            "test:2: its castling rights are those of Chess960; add --chess960",
        ),
        (format!("[FEN \"{FRC}\"]\n*"), "test:1: this is a game of Chess960; add --chess960"),
        ("1. e4 *\n1. e5 *".to_owned(), "test:2: move 1: e5 is not a legal move"),
        ("1. f3 e5 2. g4 Qh4# 0-1".to_owned(), "test: the book holds no playable opening"),
    ] {
        let error = format!("{:#}", read(&text, 99, false).err().unwrap());
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn chess960_starts_follow_the_standard_numbering() {
    for (number, rank) in [(0, "bbqnnrkr"), (518, "rnbqkbnr"), (959, "rkrnnqbb")] {
        assert!(fen(&chess960::POSITIONS[number]).starts_with(rank));
    }
}

fn built_in_books() -> [Book; 3] {
    let books = [(BookName::Level, false), (BookName::Level, true), (BookName::Unbalanced, false)];
    books.map(|(name, chess960)| Book::open(Some(&name), None, chess960).unwrap())
}

#[test]
fn every_built_in_opening_is_legal_playable_and_new() {
    for book in built_in_books() {
        let reached = (0..book.len()).map(|index| {
            let Opening { start, moves } = book.get(index);
            let end = moves.iter().try_fold(start, |at, &m| at.play(m).ok()).unwrap();
            assert!(!end.is_game_over());
            position_key(&end)
        });
        assert_eq!(reached.collect::<HashSet<_>>().len(), book.len());
    }
    assert_eq!(Book::open(None, Some(0), true).unwrap().len(), 960);
}

const POSITIONS: [&str; 3] = [
    "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 9\n",
    "4k3/8/8/3pP3/8/8/8/4K3 w - d6 id \"a\";\n",
    "2r1k2r/8/8/8/8/8/8/4K3 b k -\n",
];

proptest::proptest! {
    #![proptest_config(seeded(1000))]
    #[test]
    fn after_one_slip_each_position_is_read_as_before_or_the_book_is_refused_by_line(
        file in locally_damaged(&POSITIONS, "\n \";,/")
    ) {
        let keys = |book: &Book| -> Vec<_> {
            (0..book.len()).map(|index| position_key(&book.get(index).start)).collect()
        };
        match read(&file.text, 99, false) {
            Ok(read) => {
                let expected = keys(&book(&POSITIONS.concat()));
                check_nothing_is_dropped(&file, &expected, &keys(&read), &read.notes);
            }
            Err(error) => assert!(error.to_string()["test:".len()..].starts_with(char::is_numeric)),
        }
    }

    #[test]
    fn a_damaged_book_is_refused_or_playable(
        text in damaged(&format!("{FRC}\n4k2r/8/8/3pP3/8/8/8/4K3 w k d6 99 70")), chess960: bool
    ) {
        if let Ok(book) = read(&text, 99, chess960) {
            assert!((0..book.len()).all(|index| !book.get(index).position().is_game_over()));
        }
    }
}

/// Stored runs name their openings by their place in these books, which can never change.
#[test]
fn the_built_in_books_are_those_that_were_released() {
    let facts = built_in_books().map(|book| {
        format!("{} {} {}", book.len(), book.hash(), fen(&book.get(book.len() - 1).position()))
    });
    assert_eq!(
        facts,
        [
            "240000 c257ff895235e20a rnbqkb1r/pppppp1p/8/4P3/2PP1p2/8/PP3PPP/RN1QKBNR w KQkq - 0 6",
            "245760 495230697b466d10 rkrnnqbb/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RKRNNQBB w CAca - 0 2",
            "60000 5abf1fa572d6f169 rn1qkbnr/pp1b1pp1/2p1p2p/3p4/4P3/2NP1N2/PPP1BPPP/R1BQK2R w KQkq - 0 6"
        ]
    );
}
