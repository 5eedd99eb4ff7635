//! PGN as other programs write it, and as we do.

use anyhow::Result;
use shakmaty::{Chess, Position};

use super::*;
use crate::chess::{Opening, fen, parse_fen, parse_move, position_key};
use crate::input::{LineReader, check_nothing_is_dropped, damaged, locally_damaged, seeded};

const SPANISH: &str = "r1bqkbnr/pppp1ppp/2n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 3 3";

fn read(text: &str) -> Vec<Result<PgnGame, BrokenGame>> {
    texts(text).0.iter().map(|game| game.play("test")).collect()
}

/// The games, and the warnings.
fn texts(text: &str) -> (Vec<GameText>, Vec<String>) {
    let (mut reader, mut games) = (PgnReader::new(LineReader::of(text)), Vec::new());
    while let Some(game) = reader.next_game().unwrap() {
        games.push(game.clone());
    }
    (games, reader.warnings())
}

fn end(game: &PgnGame) -> String {
    fen(&Opening { start: game.start.clone(), moves: game.moves.clone() }.position())
}

fn written(tags: &[(&str, String)], start: &Chess, moves: &str, comment: Option<&str>) -> String {
    let mut position = start.clone();
    let moves = moves.split(' ').map(|text| {
        let played = parse_move(&position, text).unwrap();
        position.play_unchecked(played);
        (played, comment.map(str::to_owned))
    });
    let mut out = Vec::new();
    write_game(Notation::San, &mut out, tags, start, moves, "*").unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn one_game_reads_alike_in_every_layout() {
    for text in [
        "[Event \"a\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 1-0\n",
        "My games\r\n\r\n  [Event \"a\"]\r\n\r\n[Result \"1-0\"]\r\n1.e4 e5\r\n\r\n2.Nf3 Nc6 3.Bb5 *",
        "[Event \"a\"] [Site \"b\"] 1. e4! $1 e5?! 2. Nf3 (2. f4 {a ) b} (2. d4)) 2... Nc6 3. Bb5 1-0",
        "[Event \"a\"]\r1. e4 {long\r\r[%clk 0:01]} e5 ; 2. d4\r2. Nf3 Nc6 3. Bb5 +- 1-0",
        "e2e4 e7e5 g1f3 b8c6 f1b5 1-0",
        "1. e2-e4 e7-e5 2. Ng1-f3\u{a0}Nb8-c6 3. Bf1-b5 1-0",
        "1. ♙e4 e5 2.♘f3 2…♞c6 3. ♗\u{fe0e}b5± 1–0",
        "1. e4 { a { b } 1. ... e5 2 Nf3 Nc6!$3 3) Bb5 N 1:0 {won} White wins",
        "1. e4 openings\n[My games]\n[Event \"a\"]\n[Event \"a\"]\n1. e4 e5 2. Nf3 Nc6 3. Bb5 1-0",
    ] {
        let games = read(&format!("{text}\n{text}"));
        assert_eq!(games.len(), 2, "{text}");
        let game = games[0].as_ref().unwrap();
        assert_eq!((end(game).as_str(), game.result.as_str()), (SPANISH, "1-0"), "{text}");
    }
}

#[test]
fn lines_with_neither_tags_nor_results_are_one_game_each() {
    let (games, _) = texts("1. e4 e5\n2. Nf3\n1. d4\n\n1. c4 c5 1. g3 * 1. b3");
    let shapes: Vec<_> = games.iter().map(|game| (game.line, game.plies)).collect();
    assert_eq!(shapes, [(1, 3), (3, 1), (5, 2), (5, 1), (5, 1)]);
}

#[test]
fn castling_may_have_zeros_or_any_dash() {
    for castling in ["O–O", "0-0", "O—O+", "O‑O", "0−0!"] {
        let games = read(&format!("[FEN \"4k3/8/8/8/8/8/8/4K2R w K -\"]\n1. {castling} ½–½"));
        let game = games[0].as_ref().unwrap();
        assert_eq!(end(game), "4k3/8/8/8/8/8/8/5RK1 b - - 1 1");
        assert_eq!(game.result.as_str(), "1/2-1/2");
    }
}

#[test]
fn a_tag_is_read_whatever_quotes_it_holds_and_costs_no_other_tag() {
    for (tag, value) in [
        (r#"[Event "The "Big" Open"]"#, r#"The "Big" Open"#),
        (r#"[Event "The \"Big\" Open"]"#, r#"The "Big" Open"#),
        (r#"[Event "A ["b"] c" ]"#, r#"A ["b"] c"#),
        (r#"[Event "5" disk"] [Site "?"]"#, r#"5" disk"#),
        (r#"[Event "C:\games\"]"#, r"C:\games\"),
        ("[Event “Open {A”]", "Open {A"),
        ("[Event \"Open\"", "Open"),
        ("[Site \"?\"]\n[Event Open]", "Open"),
    ] {
        let (games, warnings) = texts(&format!("{tag}\n[FEN \"{SPANISH}\"]\n\n*"));
        assert_eq!((games.len(), games[0].tag("Event"), warnings.len()), (1, Some(value), 0));
        assert_eq!(end(&games[0].play("test").unwrap()), SPANISH);
    }
}

#[test]
fn files_that_were_joined_without_a_line_end_keep_every_game() {
    let (games, _) =
        texts("[Event \"a\"]\n1. e4 1-0[Event \"b\"]\n1. d4 *\u{feff}[Event \"c\"] 1. c4");
    let moves: Vec<_> =
        games.iter().map(|game| (game.tag("Event").unwrap(), &*game.moves)).collect();
    assert_eq!(moves, [("a", "e4 "), ("b", "d4 "), ("c", "c4 ")]);
}

#[test]
fn text_between_games_is_named() {
    let (games, warnings) = texts("1. e4 *\nThe d4 lines (new\n1. d4 *");
    assert_eq!(games.len(), 2);
    assert_eq!(warnings, ["test:2: skipped text that is no part of a game"]);
}

#[test]
fn book_moves_are_counted_by_their_comments() {
    let games = read("1. e4 {book} e5 { Book } 2. Nf3 {+0.3/9} Nc6 {book} *");
    assert_eq!(games[0].as_ref().unwrap().book_plies, 2);
}

#[test]
fn a_broken_game_names_its_line_and_spares_the_next() {
    for (broken, message) in [
        ("1. e4 e5\n2. Sf3 Sc6 *", "test:4: \"Sf3\" is no move"),
        ("1. e4 e5 2. Ke3 *", "test:2: move 2: Ke3 is not a legal move here"),
        ("1. e4 { e5 *", "test:2: a comment in this game has no closing }"),
        ("1. e4 {a e5 {b} 2. d4 *", "test:2: a comment in this game has no closing }"),
        ("[SetUp \"1\"]\n*", "test:2: the game has a SetUp tag, but no FEN tag"),
        ("1. e4 ( e5 *", "test:2: a variation in this game has no closing )"),
        ("[Variant \"Atomic\"]\n*", "test:2: the variant \"atomic\" is not supported"),
        ("[Result \"0-1\"]\n1-0", "test:2: the Result tag says 0-1, but the moves end in 1-0"),
    ] {
        let games = read(&format!("\n[Event \"a\"]\n{broken}\n[Event \"b\"]\n1. d4 *"));
        assert_eq!(format!("{:#}", games[0].as_ref().unwrap_err()), message);
        assert_eq!(games[1].as_ref().unwrap().moves[0].to_string(), "d2-d4");
    }
}

#[test]
fn a_null_move_in_any_spelling_ends_the_main_line_and_keeps_the_result() {
    for null in ["--", "Z0", "Z0!", "0000", "@@@@", "null"] {
        let text = format!("--\n1. e4 e5 2.{null} Nc6 3. d4 =-=");
        let (texts, games) = (texts(&text).0, read(&text));
        assert_eq!((texts.len(), texts[0].moves.as_str()), (1, "e4 e5 -- Nc6 d4 "), "{null}");
        let game = games[0].as_ref().unwrap();
        assert_eq!(
            (game.moves.len(), game.has_null_move, game.result.as_str()),
            (2, true, "1/2-1/2")
        );
    }
}

#[test]
fn a_game_from_a_position_gets_its_fen_and_move_numbers() {
    let start = parse_fen(SPANISH, false).unwrap();
    let expected = format!("[SetUp \"1\"]\n[FEN \"{SPANISH}\"]\n\n3... a6 4. Bxc6 *\n\n");
    assert_eq!(written(&[], &start, "a7a6 b5c6", None), expected);
    let start = parse_fen("6kr/8/8/8/8/8/8/K7 b k -", true).unwrap();
    let text = written(&[], &start, "g8h8", None);
    assert!(text.starts_with("[Variant \"Chess960\"]") && text.contains("1... O-O *"), "{text}");
}

#[test]
fn names_and_comments_stay_text_and_lines_stay_short() {
    let tags = [("White", "a\"]\n[Black \"b\\".to_owned())];
    let text = written(&tags, &Chess::default(), "e4 e5 Nf3 Nc6 Bb5", Some("} 1-0\n\n[Event {"));
    let (games, _) = texts(&text);
    let game = &games[0];
    assert_eq!((games.len(), game.tags.len()), (1, 1));
    assert_eq!(end(&game.play("test").unwrap()), SPANISH);
    assert_eq!(game.tag("White"), Some("a\"] [Black \"b\\"));
    assert!(text.lines().all(|line| line.len() < 80), "{text}");
}

#[test]
fn black_s_move_has_its_number_after_a_comment() {
    let text = written(&[], &Chess::default(), "e4 e5", Some("book"));
    assert_eq!(text.trim(), "1. e4 {book} 1... e5 {book} *");
}

const GAMES: [&str; 5] = [
    "1. c4 e6 2. g3 0-1\n",
    "1. b3 e5 2. Bb2 *\n",
    "[Event \"a\"]\n[Result \"1-0\"]\n\n1. e4 {book} e5 {book} 2. Nf3 {+0.3/9 1s} Nc6\n3. Bb5 1-0\n\n",
    "[Event \"b\"]\n[SetUp \"1\"]\n[FEN \"r3k3/8/8/8/8/8/P7/4K2R w Kq - 0 1\"]\n\n1. a3 O-O-O *\n",
    "[Event \"c\"]\n[Result \"1/2-1/2\"]\n1. d4 (1. c4 c5) d5 $1 2. Nf3 {a\nb} Nf6 1/2-1/2\n",
];

/// Each game's start, moves and result; and all that was said.
fn contents(text: &str) -> (Vec<String>, Vec<String>) {
    let (games, mut messages) = texts(text);
    let played = games.iter().map(|game| game.play("test"));
    let whole =
        played.filter_map(|game| game.map_err(|error| messages.push(error.to_string())).ok());
    let whole =
        whole.map(|game| format!("{} {:?} {}", position_key(&game.start), game.moves, game.result));
    (whole.collect(), messages)
}

proptest::proptest! {
    #![proptest_config(seeded(3000))]
    #[test]
    fn after_one_slip_each_game_is_read_as_before_or_its_line_is_named(
        file in locally_damaged(&GAMES, "\n \"[]{}()")
    ) {
        let (read, messages) = contents(&file.text);
        check_nothing_is_dropped(&file, &contents(&GAMES.concat()).0, &read, &messages);
    }

    #[test]
    fn a_damaged_game_is_refused_or_legal(text in damaged(
        "[White \"é\\\"\"]\n[FEN \"4k3/1P6/8/8/8/8/8/4K2R w K -\"]\n\n1. O-O {book} Ke7 (1... Kd7) 2. b8=Q $1 ½-½"
    )) {
        for game in read(&text).into_iter().flatten() {
            game.moves.iter().try_fold(game.start, |position, &m| position.play(m).ok()).unwrap();
        }
    }
}

#[test]
fn skipping_later_moves_loses_no_game_no_result_and_no_book_move() {
    let game = "[Event \"a\"]\n[Result \"1-0\"]\n1. e4 {book} e5\n{book} 2. Nf3 Nc6\n3. Bb5 {\n[%clk 1]\n} 1-0";
    let untagged_result = game.replace("[Result \"1-0\"]", "");
    let text = format!("{game}{game}\n{untagged_result}");
    let (mut reader, mut read) = (PgnReader::new(LineReader::of(&text)), Vec::new());
    reader.check_only(1, false);
    while let Some(game) = reader.next_game().unwrap() {
        read.push((game.book_plies, game.plies, game.result().as_str(), game.check("").is_ok()));
    }
    assert_eq!(read, [(2, 4, "1-0", true), (2, 4, "1-0", true), (2, 5, "1-0", true)]);
}
