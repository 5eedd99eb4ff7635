//! `plylab report` in every format, and `plylab history`.

use std::process::Command;

use serde_json::Value;

use crate::support::common::{Lab, Ran, program};

const TEST: &str = "test --candidate textbook lmr.divisor=1.5 --baseline textbook --nodes 300 \
                    --games 20 --seed 2 --json";
const HOSTILE: &str = "match --engine 'name=<script>' --engine name==1+1 nodes=30 \
                       --engine 'name=a\"b]' nodes=40 --nodes 20 --games 2 --out run";

fn played() -> (Lab, Value) {
    let lab = Lab::new();
    let result = lab.run(&format!("{TEST} --out run")).exits(3).json();
    (lab, result)
}

fn report(lab: &Lab, format: &str) -> String {
    lab.run(&format!("report run --format {format}")).exits(0).stdout
}

fn rows(text: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_stored_run_gives_the_json_and_the_page_that_the_live_one_gave() {
    let (lab, live) = played();
    assert_eq!(lab.run("report run --format json").exits(0).json(), live);
    lab.run("report run --output again.html").exits(0);
    assert_eq!(lab.read("again.html").trim(), lab.read("run/report.html").trim());
    for part in ["Undecided", "lmr.divisor", "Late move reductions", "Pentanomial", "<svg"] {
        assert!(lab.read("again.html").contains(part), "{part}");
    }
}

#[test]
fn the_csv_has_a_row_a_game_and_its_results_add_up_to_the_runs() {
    let (lab, live) = played();
    let rows = rows(&report(&lab, "csv"));
    let won = rows.iter().filter(|row| match row["result"].as_str() {
        "1-0" => row["white"] == live["candidate"],
        "0-1" => row["black"] == live["candidate"],
        _ => false,
    });
    assert_eq!((rows.len(), won.count() as u64), (20, live["wins"].as_u64().unwrap()));
    assert!(rows.chunks(2).all(|pair| pair[0]["white"] == pair[1]["black"]));
}

#[test]
fn the_command_in_the_report_repeats_the_run() {
    let (lab, live) = played();
    let command = lab.repeat_command("run");
    assert_eq!(lab.run(&format!("{command} --json")).exits(3).json()["digest"], live["digest"]);
}

#[test]
fn hostile_names_stay_text_in_every_format() {
    let lab = Lab::new();
    lab.run(HOSTILE).exits(0);
    let html = report(&lab, "html");
    assert!(html.contains("&lt;script&gt;") && !html.contains("<script>"));
    let markdown = report(&lab, "markdown");
    let outside_code: String = markdown.split("```").step_by(2).collect();
    assert!(!outside_code.replace("\\<", "").contains("<script"), "{markdown}");
    let names: Vec<_> = rows(&report(&lab, "csv")).iter().map(|row| row["white"].clone()).collect();
    assert_eq!(names, ["<script>", "'=1+1", "<script>", "a\"b]", "'=1+1", "a\"b]"]);
    assert!(report(&lab, "pgn").contains("[White \"a\\\"b]\"]\n"));
}

#[test]
#[ignore = "needs pgn-extract"]
fn pgn_extract_reads_every_game_without_complaint() {
    for variant in ["", "--chess960"] {
        let lab = Lab::new();
        lab.run(&format!("{HOSTILE} --games 10 {variant}")).exits(0);
        lab.run("report run --output games.pgn").exits(0);
        let checked =
            Command::new(program("pgn-extract")).arg("-s").arg(lab.path("games.pgn")).output();
        let checked = Ran::from(checked.unwrap()).exits(0);
        assert_eq!((checked.stderr.as_str(), checked.stdout.matches("[Event ").count()), ("", 30));
    }
}

#[test]
fn an_export_never_overwrites_a_run() {
    let (lab, _) = played();
    lab.run("report run --format pgn --output run/run.sqlite").refused(&["overwrite"]);
    lab.run("report nowhere").refused(&["is not a run"]);
    lab.run("report run").exits(0);
}

#[test]
fn the_history_has_a_line_a_run_and_passes_over_a_damaged_one() {
    let lab = Lab::new();
    assert!(lab.run("history").exits(0).stdout.contains("No runs"));
    let test = lab.run(TEST).exits(3).json();
    lab.run("match --engine name==A1 --engine textbook --nodes 20 --games 2").exits(0);
    lab.write("results/runs/broken/run.sqlite", "hello");
    let table = lab.run("history").exits(0);
    assert_eq!(table.stdout.lines().count(), 3);
    assert!(table.stdout.contains("undecided") && table.stderr.contains("broken"));
    let runs = lab.run("history --json").exits(0).json()["runs"].clone();
    let listed = runs.as_array().unwrap().iter().find(|run| run["command"] == "test").unwrap();
    for key in ["run_dir", "verdict", "games", "elo", "digest"] {
        assert_eq!(listed[key], test[key], "{key}");
    }
    let rows = rows(&lab.run("history --format csv").exits(0).stdout);
    assert!(rows.iter().any(|row| row["title"] == "'=A1 against textbook"));
}

#[test]
fn games_are_chosen_by_number_or_by_what_became_of_the_first_engine() {
    let lab = Lab::new();
    let engines =
        "--engine name=First nodes=60 --engine name=B nodes=60 lmr.base=3 --engine name=C nodes=9";
    lab.run(&format!("match --each textbook {engines} --games 8 --max-moves 50 --out run"))
        .exits(0);
    let all = rows(&report(&lab, "csv"));
    for (only, as_white, as_black) in
        [("wins", "1-0", "0-1"), ("losses", "0-1", "1-0"), ("draws", "1/2-1/2", "1/2-1/2")]
    {
        let mut expected = all.clone();
        expected.retain(|row| {
            [("white", as_white), ("black", as_black)]
                .iter()
                .any(|(side, result)| row[*side] == "First" && row["result"] == *result)
        });
        assert!(!expected.is_empty(), "no {only}");
        assert_eq!(rows(&report(&lab, &format!("csv --only {only}"))), expected);
        assert_eq!(
            report(&lab, &format!("html --only {only}")).matches("<summary>").count(),
            expected.len()
        );
    }
    let pgn = report(&lab, "pgn");
    for (number, game) in (1..=4).zip(pgn.split("[Event ").skip(1)) {
        assert_eq!(
            lab.run(&format!("report run --game {number}")).exits(0).stdout,
            format!("[Event {game}")
        );
    }
    assert_eq!(report(&lab, "pgn --only faults"), "");
    lab.run("report run --game 25").refused(&["no game 25", "24 games"]);
    lab.run("report run --game 1 --json").refused(&["pgn"]);
}

#[test]
fn a_page_shows_at_most_twenty_games_of_pairs_that_one_side_lost_twice() {
    let lab = Lab::new();
    lab.run("match --each textbook --engine nodes=300 --engine nodes=2 --games 30 --resign 2,300 --out run").exits(0);
    let (page, all) = (lab.read("run/report.html"), rows(&report(&lab, "csv")));
    let lost_twice =
        all.chunks(2).filter(|pair| pair[0]["result"] == "1-0" && pair[1]["result"] == "0-1");
    let expected = Vec::from_iter(lost_twice.flatten().map(|row| row["game"].as_str()));
    let shown = page.split("<summary>Game ").skip(1).filter_map(|rest| rest.split(':').next());
    assert_eq!(Vec::from_iter(shown), expected[..20]);
}
