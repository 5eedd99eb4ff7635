//! `match --each-opening-once` and `report --format positions`.

use std::collections::HashSet;

use crate::support::common::{Lab, worker};

const SELF_PLAY: &str = "match --engine textbook --each-opening-once --depth 1 --max-moves 2 \
                         --seed 1 --book five.pgn --json";

/// The book's move gives the queen away: Black, in check, takes it and is a rook ahead.
const WON_BY_BLACK: &str = "[FEN \"4r1k1/5ppp/8/8/7Q/8/5PPP/6K1 w - - 0 1\"]\n\n1. Qxh7+ *\n";

fn positions(lab: &Lab, flags: &str) -> Vec<String> {
    let ran = lab.run(&format!("report run --format positions {flags}")).exits(0);
    ran.stdout.lines().map(String::from).collect()
}

#[test]
fn each_opening_is_played_once_also_after_a_resume_and_on_a_worker() {
    let lab = Lab::new();
    lab.write("five.pgn", "1. e4 *\n1. d4 *\n1. c4 *\n1. g3 *\n1. b3 *\n");
    let whole = lab.run(&format!("{SELF_PLAY} --threads 1 --out run")).exits(0).json();
    assert_eq!([&whole["games"], &whole["doubts"][0]["openings"]], [4, 5]);
    let pgn = lab.run("report run --format pgn").exits(0).stdout;
    let first_moves = pgn.lines().filter_map(|line| line.strip_prefix("1. ")?.split(' ').next());
    assert_eq!(first_moves.collect::<HashSet<_>>().len(), 4);
    assert!(lab.run("report run --format md").exits(0).stdout.contains("--each-opening-once"));

    lab.run(&format!("{SELF_PLAY} --threads 1 --games 2 --out part")).exits(0);
    let resume = format!("resume part --games 9 --threads 0 {} --json", worker("WORKER"));
    assert_eq!(lab.run(&resume).exits(0).json()["digest"], whole["digest"]);

    lab.write("five.pgn", "1. e4 *");
    lab.run(SELF_PLAY).refused(&["two openings"]);
}

#[test]
fn noisy_positions_are_left_out_unless_kept_and_figures_are_from_white_s_side() {
    let lab = Lab::new();
    lab.write("book.pgn", WON_BY_BLACK);
    let play = "match --each textbook --engine name=a --engine name=b --depth 3 --games 2";
    lab.run(&format!("{play} --book book.pgn --resign 2,300 --threads 1 --out run")).exits(0);

    let quiet = positions(&lab, "");
    let fields: Vec<_> = quiet[0].split(" | ").collect();
    assert_eq!([fields[0], fields[2]], ["4r3/5ppk/8/8/8/8/5PPP/6K1 w - - 0 2", "0.0"]);
    let score = |line: &String| line.split(" | ").nth(1).unwrap().parse::<i32>().unwrap();
    assert!(quiet.iter().any(|line| line.contains(" b ")), "{quiet:?}");
    assert!(quiet.iter().all(|line| score(line) < -300), "{quiet:?}");

    assert_eq!(positions(&lab, "--keep checks")[0], quiet[0]);
    assert_eq!(positions(&lab, "--keep captures")[0], quiet[0]);
    let all = positions(&lab, "--keep checks,captures --keep book");
    assert_eq!(all[0], "4r1k1/5ppp/8/8/7Q/8/5PPP/6K1 w - - 0 1 | 0 | 0.0");
    assert!(all[1].starts_with("4r1k1/5ppQ/8/8/8/8/5PPP/6K1 b - - 0 1 | -"), "{all:?}");
    lab.run("report run --format positions").says(&["--each-opening-once"]);
    lab.run("report run --keep book").refused(&["--format positions"]);
}

#[test]
fn a_mate_score_counts_down_from_32000() {
    let lab = Lab::new();
    lab.write("book.epd", "4r1k1/5ppp/8/8/8/8/5PPP/6K1 b - - 0 1");
    let play = "match --engine textbook --engine default --depth 3 --games 2 --threads 1";
    lab.run(&format!("{play} --book book.epd --out run")).exits(0);
    assert_eq!(positions(&lab, ""), [""; 0]);
    assert_eq!(
        positions(&lab, "--keep mates"),
        ["4r1k1/5ppp/8/8/8/8/5PPP/6K1 b - - 0 1 | -31999 | 0.0"; 2]
    );
}
