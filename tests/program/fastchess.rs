//! `plylab fastchess`: pasted command lines, and the output that scripts read.

use crate::support::common::{Lab, Ran, quoted};
use crate::support::mock::{games, mock_path};

/// Engine A has these arguments; both are mocks.
fn fastchess(lab: &Lab, script: &str, flags: &str) -> Ran {
    lab.run(&format!(
        "fastchess -engine name=A 'args={script}' -engine name=Bé option.Style=1 \
         -each cmd={} nodes=9 -maxmoves 4 -srand 1 {flags}",
        quoted(&mock_path())
    ))
}

#[test]
fn the_cutechess_format_has_a_score_after_each_game() {
    let lab = Lab::new();
    lab.write("book.epd", crate::support::mock::START);
    let flags = "-rounds 1 -openings file=book.epd -output format=cutechess";
    let ran = fastchess(&lab, "fault=a1a1", flags).exits(0);
    let lines: Vec<_> = ran.stdout.lines().collect();
    let expected = [
        "Finished game 1 (A vs B?): 0-1 {White makes an illegal move}",
        "Score of A vs B?: 0 - 1 - 0  [0.000] 1",
        "Finished game 2 (B? vs A): 1-0 {Black makes an illegal move}",
        "Score of A vs B?: 0 - 2 - 0  [0.000] 2",
    ];
    assert_eq!(lines[..4], expected);
    assert!(lines[4].starts_with("Elo difference: -") && lines[4].contains(" +/- "));
    assert_eq!(lines[5..], ["Finished match"]);
}

#[test]
fn the_fastchess_format_gives_the_pentanomial_at_each_interval_and_at_the_end() {
    let ran = fastchess(&Lab::new(), "", "-rounds 5 -ratinginterval 2 -concurrency 2").exits(0);
    let pairs: Vec<_> =
        ran.stdout.lines().filter_map(|line| line.strip_prefix("Ptnml(0-2): ")).collect();
    assert_eq!(pairs, ["[0, 0, 2, 0, 0]", "[0, 0, 4, 0, 0]", "[0, 0, 5, 0, 0]"]);
    assert!(ran.stdout.contains("Games: 10, Wins: 0, Losses: 0, Draws: 10, Points: 5.0 (50.00 %)"));
    assert!(ran.stdout.is_ascii() && ran.stdout.lines().all(|line| !line.trim().is_empty()));
}

#[test]
fn the_native_command_plays_the_same_games_as_the_pgn_holds() {
    let lab = Lab::new();
    let ran = fastchess(&lab, "", "-pgnout file=games.pgn").exits(0);
    let native = ran.stderr.lines().find_map(|line| line.strip_prefix("plylab ")).unwrap();
    lab.run(&format!("{native} --out run")).exits(0);
    assert_eq!(games(&lab.read("games.pgn")), games(&crate::support::mock::pgn(&lab)));

    fastchess(&lab, "", "-pgnout games.pgn fi").exits(0);
    assert_eq!(games(&lab.read("games.pgn")).len(), 8);
    fastchess(&lab, "", "-pgnout file=games.pgn append=false -each option.Nope=1").exits(2);
    assert_eq!(games(&lab.read("games.pgn")).len(), 8);
    fastchess(&lab, "", "-pgnout file=games.pgn append=false").exits(0);
    assert_eq!(games(&lab.read("games.pgn")).len(), 4);
}

#[test]
fn an_sprt_stops_at_its_verdict() {
    let flags = "-rounds 5000 -sprt elo0=0 elo1=50 alpha=0.05 beta=0.05";
    let ran = fastchess(&Lab::new(), "fault=a1a1", flags).exits(1);
    assert!(ran.stdout.contains("(-2.94, 2.94) [0.00, 50.00]"));
    assert!(ran.stdout.contains("SPRT ([0.00, 50.00]) completed - H0 was accepted"));
    assert!(!ran.stdout.contains("Finished game 200 "));
}

#[test]
fn a_crash_ends_the_run_unless_recover_is_given() {
    let stopped = fastchess(&Lab::new(), "fault=exit", "-rounds 8").exits(4);
    assert_eq!(stopped.stdout.matches("disconnects}").count(), 2);
    let recovered = fastchess(&Lab::new(), "fault=exit", "-rounds 8 -recover").exits(0);
    assert_eq!(recovered.stdout.matches("disconnects}").count(), 16);
}

#[test]
fn a_gauntlet_reports_each_pairing() {
    let flags = "-engine name=C option.Style=2 -tournament gauntlet";
    let ran = fastchess(&Lab::new(), "", flags).exits(0);
    let headings: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("Results")).collect();
    assert_eq!(headings, ["Results of A vs B?:", "Results of A vs C:"]);
}

#[test]
fn bad_input_is_refused_before_any_game() {
    let lab = Lab::new();
    fastchess(&lab, "", "-epdout file=x.epd").refused(&["-epdout"]);
    fastchess(&lab, "", "-draw score=low").refused(&["-draw cannot", "low"]);
    fastchess(&lab, "", "-pgnout file=nowhere/games.pgn").refused(&["nowhere/games.pgn"]);
    assert!(!lab.path("results").exists());
}

#[test]
fn copies_of_the_engines_stay_only_while_the_run_can_be_resumed() {
    for (script, code, has_copies) in [("", 0, false), ("fault=exit", 4, true)] {
        let lab = Lab::new();
        fastchess(&lab, script, "-rounds 8").exits(code);
        let runs = std::fs::read_dir(lab.path("results/runs")).unwrap().flatten();
        let run = runs.map(|entry| entry.path()).find(|path| path.is_dir()).unwrap();
        assert_eq!(run.join("engines").exists(), has_copies);
        lab.run(&format!("report {}", quoted(&run))).exits(0);
    }
}
