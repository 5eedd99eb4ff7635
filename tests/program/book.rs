//! `plylab book`, and books as runs read them.

use std::collections::HashSet;

use crate::support::common::{Lab, shared};

const SMALL: &str = "book --count 150 --plies 2 --max-cp 200 --nodes 300 --seed 5 --chess960";
const MATCH: &str = "match --engine default --engine textbook --nodes 50 --max-moves 3 --json";

fn boards(epd: &str) -> HashSet<&str> {
    epd.lines().map(|line| line.split(' ').next().unwrap()).collect()
}

#[test]
fn one_seed_gives_one_book_of_distinct_positions_on_any_number_of_threads() {
    let lab = Lab::new();
    let book = lab.run(&format!("{SMALL} --threads 1")).exits(0).stdout;
    assert_eq!((book.lines().count(), boards(&book).len()), (150, 150));
    assert_eq!(lab.run(&format!("{SMALL} --threads 3")).exits(0).stdout, book);
    let other = lab.run(&format!("{SMALL} --seed 6")).exits(0).stdout;
    assert!(boards(&other).intersection(&boards(&book)).count() < 50);
}

#[test]
fn the_unbalanced_book_is_named_anywhere_and_a_file_of_its_name_wins() {
    let lab = Lab::new();
    let digest = |flags: &str| {
        lab.run(&format!("{MATCH} --games 4 --seed 1 {flags}")).exits(0).json()["digest"].clone()
    };
    let unbalanced = digest("--book unbalanced --out run");
    lab.write("configs/a.toml", "book = 'Unbalanced'");
    assert_eq!(digest("--config configs/a.toml"), unbalanced);
    assert_eq!(digest("--config configs/a.toml --book level"), digest(""));
    assert_ne!(digest(""), unbalanced);
    assert!(lab.run("report run --format markdown").stdout.contains("--book unbalanced"));
    assert_eq!(lab.run("resume run --games 6 --json").exits(0).json()["games"], 6);

    lab.write("unbalanced", "4k3/8/8/8/8/8/4P3/4K3 w - -");
    assert_ne!(digest("--book unbalanced"), unbalanced);
    assert_eq!(digest("--config configs/a.toml"), unbalanced);
}

#[test]
fn a_generated_book_plays_from_end_to_end() {
    let lab = Lab::new();
    lab.run("book --count 12 --plies 2 --nodes 200 --output book.pgn").exits(0);
    assert_eq!(lab.read("book.pgn").matches("\n1. ").count(), 12);
    let ran = lab.run(&format!("{MATCH} --book book.pgn --games 100")).exits(0);
    assert_eq!(ran.json()["games"], 24);
}

#[test]
fn a_book_that_cannot_be_made_or_written_is_refused() {
    let lab = Lab::new();
    lab.run("book --count 21 --plies 1").refused(&["openings meet these settings", "--plies"]);
    lab.run("book --min-cp 150").refused(&["--max-cp"]);
    lab.run("book --output no/such/folder.epd").refused(&["cannot write to no/such"]);
    lab.write("mine.epd", "precious");
    lab.run("book --output mine.epd").refused(&["mine.epd exists"]);
    assert_eq!(lab.read("mine.epd"), "precious");
}

#[test]
fn a_broken_book_stops_a_run_before_it_begins() {
    let lab = Lab::new();
    lab.write("hello.epd", "hello\n");
    lab.write("empty.epd", "");
    lab.run(&format!("{MATCH} --book hello.epd")).refused(&["hello.epd:1"]);
    lab.run(&format!("{MATCH} --book empty.epd")).refused(&["empty.epd", "is empty"]);
    assert!(!lab.path("results").exists());
}

#[test]
#[ignore = "needs ../shared"]
fn public_books_hold_as_many_openings_as_their_source_says() {
    let lab = Lab::new();
    for (file, flag, openings) in [
        ("UHO_4060_v4.first5000.epd", "", "5,000"),
        ("8moves_v3.first5000.pgn", "", "5,000"),
        ("2moves_v2.pgn.zip", "", "12,092"),
        ("DFRC_4852_v1.first5000.epd", "--chess960", "5,000"),
        ("FRC_openings.epd.zip", "--chess960", "960"),
    ] {
        let command = format!("{MATCH} --games 2 --book {}", shared(&format!("books/{file}")));
        lab.run(&format!("{command} {flag} --out run-{file}")).exits(0);
        let report = lab.run(&format!("report run-{file} --format markdown")).exits(0).stdout;
        assert!(report.contains(&format!(", {openings} openings")), "{file}: {report}");
        if !flag.is_empty() {
            lab.run(&command).refused(&[file, "--chess960"]);
        }
    }
}
