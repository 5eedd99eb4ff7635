//! `plylab test` and `plylab match`, playing real games.

use serde_json::{Value, json};

use crate::support::common::{Lab, Ran, number};

/// Ten times the nodes are worth hundreds of Elo to any engine.
const ODDS: &str = "--candidate textbook nodes=600 --baseline textbook nodes=60 --sprt 0,50";
const THREE_OPENINGS: &str = "\
rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -
rnbqkbnr/ppp1pppp/8/3p4/3P4/8/PPP1PPPP/RNBQKBNR w KQkq -
rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -
rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 4 3
";

#[test]
fn a_far_stronger_candidate_is_accepted_with_a_sentence_and_a_block() {
    let ran = Lab::new().run(&format!("test {ODDS} --seed 1")).exits(0);
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert!(lines[0].starts_with("Accepted after"), "{}", lines[0]);
    assert!(lines[0].contains("textbook nodes=600 is stronger than textbook nodes=60."));
    let labels: Vec<_> = lines[2..7].iter().map(|line| line[..5].trim()).collect();
    assert_eq!(labels, ["Elo", "SPRT", "LLR", "Games", "Penta"]);
    assert!(ran.stderr.contains("seed 1"));
}

#[test]
fn a_far_weaker_candidate_is_rejected_and_the_figures_are_from_its_side() {
    let command = "test --each textbook --candidate nodes=60 --baseline nodes=600 --sprt -50,0 \
                   --seed 1 --json";
    let result = Lab::new().run(command).exits(1).json();
    assert_eq!(result["verdict"], "reject");
    assert!(
        number(&result["elo"]) < -100.0 && number(&result["llr"]) <= number(&result["bounds"][0])
    );
    let games: f64 = ["wins", "draws", "losses"].iter().map(|key| number(&result[key])).sum();
    let pairs: f64 = result["pentanomial"].as_array().unwrap().iter().map(number).sum();
    assert_eq!((games, 2.0 * pairs), (number(&result["games"]), games));
    assert_eq!((&result["identical"], &result["faults"]), (&json!(false), &json!([])));
}

#[test]
fn one_seed_gives_one_digest_and_one_stopping_point_on_any_number_of_threads() {
    let lab = Lab::new();
    let outcome = |seed, threads| {
        let command = format!("test {ODDS} --seed {seed} --threads {threads} --json");
        let result = lab.run(&command).exits(0).json();
        ["digest", "games", "pentanomial"].map(|key| result[key].clone())
    };
    let first = outcome(7, 1);
    assert_eq!((outcome(7, 2), outcome(7, 7)), (first.clone(), first.clone()));
    assert_ne!(outcome(8, 2)[0], first[0]);
}

#[test]
fn with_no_seed_a_second_run_is_new_evidence_in_a_folder_of_its_own() {
    let lab = Lab::new();
    // Two drawn seeds, or the four openings that they choose, agree once in billions of times.
    let [first, second] = [(); 2].map(|()| {
        let mut command = lab.unseeded_command(&format!("test {ODDS} --games 8 --json"));
        Ran::from(command.output().unwrap()).json()
    });
    for key in ["seed", "digest", "run_dir"] {
        assert_ne!(first[key], second[key]);
    }
}

#[test]
fn a_cap_gives_undecided() {
    let lab = Lab::new();
    let result = lab.run(&format!("test {ODDS} --games 6 --json")).exits(3).json();
    assert_eq!((&result["verdict"], &result["games"]), (&json!("undecided"), &json!(6)));
    let timed = lab.run("test --candidate textbook --nodes 99999999 --for 200ms --json").exits(3);
    assert_eq!((&timed.json()["games"], &timed.json()["elo"]), (&json!(0), &Value::Null));
}

#[test]
fn a_book_of_three_positions_gives_three_pairs_and_says_so() {
    let lab = Lab::new();
    lab.write("three.epd", THREE_OPENINGS);
    let ran = lab.run(&format!("test {ODDS} --book three.epd --out run")).exits(3);
    assert!(ran.stdout.starts_with("Undecided after 6 games: the book ran out"), "{}", ran.stdout);
    assert!(ran.stderr.contains("3 distinct openings"));
    let result =
        lab.run("match --engine nodes=50 --engine nodes=60 --book three.epd --json").json();
    assert_eq!((&result["games"], &result["out_of_openings"]), (&json!(6), &json!(true)));
}

#[test]
fn equal_engines_are_found_identical_and_get_the_verdict_of_zero() {
    let lab = Lab::new();
    let equal = "test --each textbook hash.size_mb=1 --candidate name=a \
                 --nodes 20 --max-moves 4 --json";
    for (bounds, code, verdict) in [("0,5", 1, "reject"), ("-5,0 --model logistic", 0, "accept")] {
        let result = lab.run(&format!("{equal} --sprt {bounds}")).exits(code).json();
        assert_eq!((&result["identical"], &result["verdict"]), (&json!(true), &json!(verdict)));
        assert_eq!(result["pentanomial"], json!([0, 0, 500, 0, 0]));
    }
}

#[test]
fn a_round_robin_ranks_engines_by_their_nodes_and_a_gauntlet_skips_the_rest() {
    let lab = Lab::new();
    let field = "match --each textbook --engine name=mid nodes=200 --engine name=weak nodes=10 \
                 --engine name=strong nodes=2000 --seed 1 --json";
    let column = |result: &Value, key: &str| -> Vec<Value> {
        result["standings"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
    };
    let all = lab.run(&format!("{field} --games 20")).exits(0).json();
    assert_eq!(column(&all, "name"), ["strong", "mid", "weak"]);
    assert_eq!((column(&all, "games"), &all["games"]), (vec![json!(40); 3], &json!(60)));
    assert!(column(&all, "elo_error")[..2].iter().all(|error| number(error) > 0.0));
    let weak = &all["standings"][2];
    assert_eq!((&weak["losses"], &weak["elo"]), (&json!(40), &Value::Null));
    assert!(number(&weak["elo_at_most"]) < number(&all["standings"][1]["elo"]));
    assert_eq!(lab.run(&format!("{field} --games 2 --gauntlet")).exits(0).json()["games"], 4);
}

#[test]
fn a_game_that_is_resigned_by_rule_says_so() {
    let lab = Lab::new();
    lab.run(&format!("test {ODDS} --games 8 --seed 1 --resign 2,300 --out run")).exits(3);
    assert!(lab.run("report run --format csv").exits(0).stdout.contains("resign_rule"));
}

#[test]
fn clocks_depths_and_chess960_are_played_without_a_fault() {
    let lab = Lab::new();
    for limit in ["--tc 0.1+0.001", "--movetime 1", "--depth 2 --chess960"] {
        let engines = "--engine default --engine textbook --time-margin 60000";
        let result = lab.run(&format!("match {engines} {limit} --games 2 --json")).exits(0).json();
        assert_eq!((&result["games"], &result["faults"]), (&json!(2), &json!([])));
    }
}
