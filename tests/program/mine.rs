//! `plylab mine`.

use crate::support::common::Lab;

/// Morphy at the opera in Paris, 1858: it ends with a mate in two that gives up the queen.
const OPERA: &str = "[Event \"Paris\"]\n\n1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 \
    6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3 c6 9. Bg5 b5 10. Nxb5 cxb5 11. Bxb5+ Nbd7 12. O-O-O Rd8 \
    13. Rxd7 Rxd7 14. Rd1 Qe6 15. Bxd7+ Nxd7 16. Qb8+ Nxb8 17. Rd8# 1-0\n";
/// The elephant trap: only 6... Nxd5 and 7... Bb4+ win a piece.
const ELEPHANT: &str = "1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. Bg5 Nbd7 5. cxd5 exd5 6. Nxd5 Nxd5 \
    7. Bxd8 Bb4+ 8. Qd2 Bxd2+ 9. Kxd2 Kxd8 10. e3 0-1\n";

#[test]
fn a_famous_mate_is_found_once_however_often_it_was_played() {
    let lab = Lab::new();
    lab.write("games.pgn", format!("{OPERA}[Event \"broken\"]\n1. e5 *\n{OPERA}"));
    let ran = lab.run("mine games.pgn --kind mates").exits(0);
    let position = "4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k -";
    assert_eq!(ran.stdout, format!("{position} bm Qb8+; dm 2; id \"mates.001\"; c1 \"b3b8\";\n"));
    assert!(ran.stderr.contains("skipped games.pgn:4") && ran.stderr.contains("from 2 games"));
}

#[test]
fn a_known_trap_is_found_and_a_quiet_game_gives_nothing() {
    let lab = Lab::new();
    lab.write("trap.pgn", ELEPHANT);
    assert!(
        lab.run("mine trap.pgn --engine textbook").exits(0).stdout.contains(" b KQkq - bm Nxd5;")
    );
    lab.write("quiet.pgn", "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Bxc6 dxc6 5. O-O f6 *");
    assert_eq!(lab.run("mine quiet.pgn --engine textbook").exits(0).stdout, "");
}

#[test]
fn a_run_and_its_pgn_give_the_same_suite_on_any_number_of_threads() {
    let lab = Lab::new();
    let engines = "--each textbook --engine nodes=1000 --engine nodes=150";
    lab.run(&format!("match {engines} --games 24 --seed 1 --adjudicate off --out run")).exits(0);
    lab.run("report run --format pgn --output run.pgn").exits(0);
    let flags = "--engine textbook --nodes 6000 --count 3";
    lab.run(&format!("mine run {flags} --threads 1 --output mined.epd")).exits(0);
    let from_pgn = lab.run(&format!("mine run.pgn {flags} --threads 3")).exits(0).stdout;
    assert_eq!(from_pgn, lab.read("mined.epd"));
    let solved = |limit| {
        lab.run(&format!("suite mined.epd --engine textbook {limit} --json")).exits(0).json()
    };
    assert_eq!(solved("--nodes 6000")["engines"][0]["solved"], 3);
    assert_eq!(solved("--depth 1")["engines"][0]["solved"], 0);
}

#[test]
fn a_source_without_games_is_refused() {
    let lab = Lab::new();
    lab.write("hello.pgn", "hello");
    lab.write("folder/file", "");
    lab.run("mine hello.pgn").refused(&["hello.pgn holds no PGN game"]);
    lab.run("mine missing.pgn").refused(&["missing.pgn"]);
    lab.run("mine folder").refused(&["folder is not a run"]);
}
