//! `plylab rate`, on PGN files and on runs.

use serde_json::{Value, json};

use crate::support::common::{Lab, number};

/// Three quarters of the points.
const LEAD: f64 = 190.85;
const MATCH: &str = "match --max-moves 4 --threads 1 --json";
const TWO: &str = "--each textbook --engine name=a --engine name=b search.leaf=static";

/// Bare results: White's wins, draws and losses.
fn games(white: &str, black: &str, counts: [usize; 3]) -> String {
    let game = |(result, count): (&str, usize)| {
        format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n{result}\n\n")
            .repeat(count)
    };
    ["1-0", "1/2-1/2", "0-1"].into_iter().zip(counts).map(game).collect()
}

fn rate(lab: &Lab, arguments: &str) -> Value {
    lab.run(&format!("rate {arguments} --json")).exits(0).json()
}

fn column(list: &Value, key: &str) -> Value {
    list["standings"].as_array().unwrap().iter().map(|engine| engine[key].clone()).collect()
}

#[track_caller]
fn assert_elos(list: &Value, expected: &[Option<f64>]) {
    let elos = column(list, "elo");
    let is_near = |(elo, expected): (&Value, &Option<f64>)| match expected {
        Some(expected) => (number(elo) - expected).abs() < 0.01,
        None => elo.is_null(),
    };
    let elos = elos.as_array().unwrap();
    assert!(elos.len() == expected.len() && elos.iter().zip(expected).all(is_near), "{elos:?}");
}

#[test]
fn a_new_engine_joins_the_list_by_its_own_games_and_the_anchor_sets_the_scale() {
    let lab = Lab::new();
    lab.write("old.pgn", games("a", "b", [20, 20, 0]));
    lab.write("new.pgn", games("a", "x=1", [10, 0, 30]));
    let list = rate(&lab, "old.pgn new.pgn");
    assert_eq!(column(&list, "name"), json!(["x=1", "a", "b"]));
    assert_eq!(column(&list, "games"), json!([40, 80, 40]));
    assert_elos(&list, &[LEAD, 0.0, -LEAD].map(Some));
    let anchored = rate(&lab, "old.pgn new.pgn --anchor x=1=2900");
    assert_elos(&anchored, &[2900.0, 2900.0 - LEAD, 2900.0 - 2.0 * LEAD].map(Some));
    let errors = column(&anchored, "elo_error");
    assert!(errors[0] == 0.0 && number(&errors[1]) < number(&errors[2]));
    lab.write("76.pgn", games("a", "b", [76, 0, 24]));
    assert_elos(&rate(&lab, "76.pgn --scale 202 --anchor b=0"), &[Some(202.0), Some(0.0)]);
}

#[test]
fn perfect_scores_and_groups_that_never_met_are_named_and_change_no_other_rating() {
    let lab = Lab::new();
    let all = [
        games("a", "b", [30, 0, 10]),
        games("best", "b", [10, 0, 0]),
        games("worst", "a", [0, 0, 10]),
        games("c", "d", [10, 0, 30]),
    ];
    lab.write("all.pgn", all.concat());
    let ran = lab.run("rate all.pgn --anchor b=1000 --anchor c=0 --json").exits(0);
    ran.says(&["won every game", ": best.", "lost every game", ": worst.", "group 2: d, c"]);
    let list = ran.json();
    assert_eq!(column(&list, "name"), json!(["best", "a", "b", "worst", "d", "c"]));
    assert_eq!(column(&list, "group"), json!([1, 1, 1, 1, 2, 2]));
    assert_elos(&list, &[None, Some(1000.0 + LEAD), Some(1000.0), None, Some(LEAD), Some(0.0)]);
    // Ten wins in ten have a chance of 5% at a lead of 182.7 Elo.
    assert!((number(&list["standings"][0]["elo_at_least"]) - 1182.7).abs() < 0.1);
    assert!((number(&list["standings"][3]["elo_at_most"]) - (1000.0 + LEAD - 182.7)).abs() < 0.1);
    for (flags, cause) in [
        ("--anchor best=1", "no finite rating"),
        ("--anchor bets=1", "did you mean \"best\""),
        ("--anchor a=1 --anchor b=2", "only one of them"),
        ("--anchor a", "NAME=ELO"),
        ("--output all.pgn", "overwrite"),
    ] {
        lab.run(&format!("rate all.pgn {flags}")).refused(&[cause]);
    }
}

#[test]
fn games_that_cannot_count_are_named_and_a_file_of_none_is_refused() {
    let lab = Lab::new();
    let one = games("a", "b", [1, 0, 0]);
    let flawed =
        [one.replace("1-0", "*"), one.replace("[Black \"b\"]", ""), games("a", "a", [1, 0, 0])];
    lab.write("some.pgn", flawed.concat() + &games("a", "b", [1, 0, 1]));
    let ran = lab.run("rate some.pgn --json").exits(0);
    ran.says(&["some.pgn:1: left out an unfinished", "some.pgn:7: the game names no Black"]);
    let left_out = json!({"unfinished": 1, "unreadable": 1, "self_play": 1, "repeated": 0});
    assert_eq!(ran.json()["left_out"], left_out);
    assert_eq!(column(&ran.json(), "elo_error"), json!([null, null]));
    lab.write("none.pgn", "hello");
    lab.run("rate some.pgn none.pgn").refused(&["none.pgn", "no games"]);
    lab.run("rate missing").refused(&["cannot open missing"]);
}

#[test]
fn names_stay_text_in_the_page_and_the_csv() {
    let lab = Lab::new();
    lab.write("g.pgn", games("=<b>", "b", [30, 0, 10]));
    lab.run("rate g.pgn --output list.html").exits(0);
    let page = lab.read("list.html");
    assert!(page.contains("<svg") && page.contains("=&lt;b&gt;") && !page.contains("=<b>"));
    assert!(lab.run("rate g.pgn --format csv").exits(0).stdout.contains("\n'=<b>,40,95.4"));
}

#[test]
fn a_run_counts_once_beside_its_own_pgn_and_a_shorter_copy() {
    let lab = Lab::new();
    let run = lab.run(&format!(
        "{MATCH} {TWO} --nodes 30 --games 24 --seed 1 --out runs/long --resign 1,100"
    ));
    let run = run.exits(0).json();
    let points = number(&run["wins"]) + number(&run["draws"]) / 2.0;
    let elo = 400.0 * (points / (24.0 - points)).log10();
    lab.run(&format!(
        "{MATCH} {TWO} --nodes 30 --games 4 --seed 1 --out runs/short --resign 1,100"
    ))
    .exits(0);
    lab.run("report runs/long --output long.pgn").exits(0);
    let [alone, exported, all] = ["runs/long", "long.pgn", "long.pgn runs"]
        .map(|sources| rate(&lab, &format!("{sources} --anchor b=0")));
    assert!(elo > 1.0);
    assert_elos(&alone, &[Some(elo), Some(0.0)]);
    assert_eq!(alone["standings"], exported["standings"]);
    assert_eq!(
        (&alone["standings"], &all["left_out"]["repeated"]),
        (&all["standings"], &json!(28))
    );
}

#[test]
fn one_name_under_two_limits_or_for_two_engines_is_not_pooled_in_silence() {
    let lab = Lab::new();
    let play = |flags: &str| lab.run(&format!("{MATCH} --games 2 {flags}")).exits(0);
    play(&format!("{TWO} --nodes 20 --seed 1 --out fast"));
    play(&format!("{TWO} --nodes 40 --seed 2 --out slow"));
    play("--engine textbook --engine minimax name=b --nodes 20 --seed 3 --out other");
    let names = |list: &Value| {
        let mut names: Vec<String> = serde_json::from_value(column(list, "name")).unwrap();
        names.sort();
        names
    };
    let apart = rate(&lab, "fast slow --anchor a=0");
    assert_eq!(names(&apart), ["a (nodes=20)", "a (nodes=40)", "b (nodes=20)", "b (nodes=40)"]);
    let pooled = lab.run("rate fast slow --pool-limits --json").exits(0);
    pooled.says(&["different limits are pooled: a, b"]);
    assert_eq!(names(&pooled.json()), ["a", "b"]);
    let mixed = names(&rate(&lab, "other fast"));
    assert!(mixed.len() == 3 && mixed[0] == "a" && mixed[1].starts_with("b (#"), "{mixed:?}");
    let timed = |tc: &str| format!("[TimeControl \"{tc}\"]\n") + &games("a", "b", [0, 1, 0]);
    lab.write("timed.pgn", timed("10+0.10") + &timed("60+0.6"));
    lab.run("rate timed.pgn --json").exits(0).says(&["different limits (tc=10+0.1, tc=60+0.6)"]);
}
