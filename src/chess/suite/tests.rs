//! The forms that suite files take.

use proptest::prelude::*;
use shakmaty::Position;

use super::*;
use crate::chess::{SearchScore, fen, parse_move, uci};
use crate::input::{check_nothing_is_dropped, damaged, locally_damaged, seeded};

/// White may castle, promote on b8 or a8, and bring either knight to d4.
const BOARD: &str = "r3k3/1P6/8/3p4/4P3/1N3N2/8/4K2R w K -";

fn read(text: &str) -> Result<Suite> {
    Suite::read([Ok(LineReader::of(text))], false)
}

fn problem(operations: &str) -> Problem {
    read(&format!("{BOARD} {operations}")).unwrap().problems.remove(0)
}

fn best(operations: &str) -> String {
    let problem = problem(operations);
    let moves = problem.best.iter().map(|&best| uci(&problem.position, best).to_string());
    moves.collect::<Vec<_>>().join(" ")
}

fn solves(problem: &Problem, played: &str, score: Option<SearchScore>) -> bool {
    problem.is_solved_by(parse_move(&problem.position, played).unwrap(), score)
}

#[test]
fn best_moves_are_read_in_every_spelling() {
    for (operations, expected) in [
        ("bm exd5, Nbd4;", "e4d5 b3d4"),
        ("bm exd5,Nbd4", "e4d5 b3d4"),
        ("; bm Rh8 +; id x", "h1h8"),
        ("0 1 bm 0-0!! dm 9", "e1g1"),
        ("- BM e4e5", "e4e5"),
        ("bm b8 = Q + b8 = N ;", "b7b8q b7b8n"),
        ("bm 23.e5 or 23. Rh7", "e4e5 h1h7"),
        ("c0 \"a; bm e5\"; bm Rh7;", "h1h7"),
        ("id \"x\" bm Rh7", "h1h7"),
        ("I am not sure; bm Rh7; c0 \"left open; bm e5", "h1h7"),
        ("\tbm\te5;\0", "e4e5"),
    ] {
        assert_eq!(best(operations), expected, "{operations}");
    }
}

#[test]
fn counters_are_kept() {
    for operations in ["7 31 bm e5", "7 31; bm e5", "bm e5; hmvc 7; fmvn 31;"] {
        assert_eq!(fen(&problem(operations).position), format!("{BOARD} 7 31"));
    }
}

#[test]
fn ids_give_themes() {
    for (operations, id, theme) in [
        ("bm e5; id \"Open Files.012\";", "Open Files.012", "Open Files"),
        ("bm e5; id Position 1", "Position 1", "test"),
        ("bm e5; id “a; b”;", "a; b", "test"),
        ("bm e5;", "test:1", "test"),
    ] {
        let problem = problem(operations);
        assert_eq!((&*problem.id, &*problem.theme), (id, theme));
    }
}

#[test]
fn an_answer_must_meet_every_demand() {
    let mate = |moves| Some(SearchScore::Mate(moves));
    assert!(solves(&problem("am e5"), "Rh7", None));
    assert!(!solves(&problem("am e5"), "e5", None));
    assert!(!solves(&problem("bm exd5; am Nd4"), "Rh7", None));
    for operations in ["dm 3", "bm #3"] {
        let scores = [mate(2), mate(3), mate(4), mate(-1), Some(SearchScore::Centipawns(3)), None];
        let solved = scores.map(|score| solves(&problem(operations), "e5", score));
        assert_eq!(solved, [true, true, false, false, false, false]);
    }
    let solved = [-2, -3, -4, 3].map(|moves| solves(&problem("bm #-3"), "e5", mate(moves)));
    assert_eq!(solved, [true, true, false, false]);
    assert!(!solves(&problem("bm Rh8 dm 3"), "e5", mate(3)));
}

#[test]
fn points_come_from_the_file_and_a_move_listed_twice_gets_the_larger() {
    for operations in [
        "bm e5; c0 \"e5=12, b8=Q=3, Rh8+=2, b8=Q=7\";",
        "c0 \"e5 = 12, b8=Q= 7, Rh8+ =2\";",
        "c0 \"opening: e5=12, b8=Q=7; Rh8=2 (at depth=20)\";",
        "c0 \"a note\"; c1 \"best:e5=12 [b8Q=7] Rh8=2.\";",
        "c7 \"e5 b8=Q Rh8\"; c8 \"12 7 2\";",
        "bm e5; c0 \"a note\"; c8 \"12 7 2 3\"; c9 \"e4e5 b7b8q h1h8 b7b8q\";",
    ] {
        let problem = problem(operations);
        let earned = |text| problem.points_for(parse_move(&problem.position, text).unwrap(), None);
        assert_eq!(["e5", "b8Q", "Rh8", "Kd1"].map(earned), [12, 7, 2, 0], "{operations}");
        assert_eq!((problem.max_points(), best(operations)), (12, "e4e5".to_owned()));
    }
    assert_eq!(problem("bm e5; c0 \"depth=20\"").max_points(), 1);
}

#[test]
fn a_bad_line_is_skipped_with_its_number_and_reason() {
    for (line, reason) in [
        (format!("{BOARD} bm Nd4"), "ambiguous"),
        (format!("{BOARD} am Nd4"), "ambiguous"),
        (format!("{BOARD} bm e5 Qh5"), "Qh5 is not a legal move"),
        (format!("{BOARD} bm e5; am e5"), "the same move"),
        (format!("{BOARD} c0 \"e5=9, Rh7=7.5\""), "no whole number"),
        (format!("{BOARD} c0 \"e5=9, Sd4=7\""), "no move"),
        ("4k3/8/8/8/8/8/8/4K2R w Kx - bm Rh8".to_owned(), "unexpected \"Kx\""),
        (format!("{BOARD} dm soon"), "no mate distance"),
        (format!("{BOARD} bm e5; c8 \"1 2\"; c9 \"e4e5\""), "different numbers"),
        (format!("{BOARD} id \"x\";"), "nothing to solve"),
        ("7k/5Q2/6K1/8/8/8/8/8 b - - dm 1".to_owned(), "no legal move"),
        ("8/8/8/8/8/8/8/K7 w - - bm Ka2".to_owned(), "a king is missing"),
        ("1rk3r1/8/8/8/8/8/8/1RK3R1 w KQkq - bm Kd1".to_owned(), "--chess960"),
    ] {
        let suite = read(&format!("# title\r\n\r\n{line}\r\n{BOARD} bm e5")).unwrap();
        assert_eq!((suite.problems.len(), suite.skipped[0].line), (1, 3), "{line}");
        assert!(suite.skipped[0].reason.contains(reason), "{}", suite.skipped[0]);
    }
}

#[test]
fn a_castling_right_with_no_rook_in_its_corner_is_dropped_with_a_warning() {
    for board in ["4k2r/8/8/8/8/8/8/4K3", "2r1k2r/8/8/8/8/8/8/4K3"] {
        let suite = read(&format!("{board} w kq - bm Kd1")).unwrap();
        assert_eq!(fen(&suite.problems[0].position), format!("{board} w k - 0 1"));
        assert!(suite.warnings[0].starts_with("test:1: dropped a castling right"));
    }
}

#[test]
fn a_file_with_nothing_usable_is_an_error() {
    assert!(read("hello").unwrap_err().to_string().starts_with("test:1: \"hello\" is no FEN"));
    assert!(read("\n# nothing\n").unwrap_err().to_string().contains("no positions"));
}

#[test]
fn positions_that_lost_the_line_end_between_them_are_both_read() {
    let second = "2r1k3/8/8/8/8/8/8/4K3 w - -";
    for ending in ["bm e5", "bm e5; id \"a\";", "bm e5; id Position 1 ", "bm e5;\u{feff}"] {
        let suite = read(&format!("{BOARD} {ending}{second} bm Kd1; id \"b\";")).unwrap();
        let demands: Vec<_> = suite.problems.iter().map(Problem::demands).collect();
        assert_eq!(demands, ["bm e5", "bm Kd1"], "{ending}");
        assert_eq!(fen(&suite.problems[1].position), format!("{second} 0 1"));
        assert!(suite.warnings[0].starts_with("test:1: a line end is missing"));
    }
    assert_eq!(read(&format!("# Set 1{second} bm Kd1")).unwrap().problems.len(), 1);
    let quoted = read(&format!("# {second} bm Kd1\n{BOARD} bm e5; c0 \"from {second}\";")).unwrap();
    assert_eq!((quoted.problems.len(), quoted.skipped.len(), quoted.warnings.len()), (1, 0, 0));
}

#[test]
fn a_demand_or_points_that_cannot_be_read_get_a_warning() {
    for operations in ["bm e5; Rh7;", "bm e5; c0 \"e5:10, Rh7:6\"", "bm e5; c8 \"10 6\""] {
        let suite = read(&format!("{BOARD} {operations}")).unwrap();
        assert!(suite.warnings[0].starts_with("test:1: ignored"), "{operations}");
    }
}

#[test]
fn a_file_past_a_limit_is_refused_before_any_line_is_parsed() {
    let error =
        |text: &str, room| EpdFile::read(LineReader::of(text), room).err().unwrap().to_string();
    assert!(error(&format!("{BOARD}\n").repeat(3), 2).starts_with("test:3: more than the limit"));
    assert!(
        error(&"junk\n".repeat(10_001), MAX_POSITIONS).starts_with("test:1: this line is no FEN")
    );
}

const LINES: [&str; 4] = [
    "r3k3/1P6/8/3p4/4P3/1N3N2/8/4K2R w Kq - bm e5 Rh7; am Kd1; id \"a\";\n",
    "2r1k3/8/8/8/8/8/8/4K3 w - - id \"b\"; bm Kd1; c0 \"start: Kd1=10, Kf2=6\";\n",
    "4k3/8/8/3pP3/8/8/8/4K3 w - d6 bm exd6; c8 \"10 4\"; c9 \"e5d6 e5e6\"\n",
    "7k/8/6K1/8/8/8/8/R7 w - - bm Ra8; dm 1\n",
];

fn contents(suite: &Suite) -> Vec<String> {
    let content = |p: &Problem| format!("{} {} {:?}", fen(&p.position), p.demands(), p.points);
    suite.problems.iter().map(content).collect()
}

proptest! {
    #![proptest_config(seeded(2000))]
    #[test]
    fn after_one_slip_each_problem_has_its_demands_and_points_or_its_line_is_named(
        file in locally_damaged(&LINES, "\n \";,=/")
    ) {
        let suite = read(&file.text).unwrap();
        let skipped = suite.skipped.iter().map(Skipped::to_string);
        let messages: Vec<_> = skipped.chain(suite.warnings.iter().cloned()).collect();
        let expected = contents(&read(&LINES.concat()).unwrap());
        check_nothing_is_dropped(&file, &expected, &contents(&suite), &messages);
    }

    #[test]
    fn a_damaged_line_is_refused_or_has_only_legal_answers(
        text in damaged(&format!("{BOARD} 3 9 bm b8=Q+, O-O #4; am e5; id “é.1”; c0 \"e5=1\";"))
    ) {
        for problem in read(&text).map(|suite| suite.problems).unwrap_or_default() {
            let listed = problem.points.iter().map(|(played, _)| played);
            for &played in problem.best.iter().chain(&problem.avoid).chain(listed) {
                prop_assert!(problem.position.is_legal(played));
            }
        }
    }
}

#[test]
fn a_problem_that_is_written_as_epd_asks_the_same_again() {
    let mut problems = Suite::load(&[], false).unwrap().problems;
    problems.extend(
        ["12 40 am b8=N Kd1; dm -3; id \"a; b.1\";", "bm O-O; c0 \"O-O=10, bxa8=Q=3\"; id x.1"]
            .map(problem),
    );
    for written in problems {
        let read = read(&written.epd()).unwrap().problems.remove(0);
        assert_eq!(read.position.halfmoves(), written.position.halfmoves());
        assert_eq!(Problem { position: written.position.clone(), ..read }, written);
    }
}
