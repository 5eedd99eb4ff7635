//! `plylab rate`, on PGN files and on runs.

use serde_json::{Value, json};

use crate::support::common::{Lab, number};
use crate::support::mock::mock;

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

#[test]
fn a_match_and_the_list_of_its_games_give_the_same_figures() {
    let lab = Lab::new();
    lab.run("book --count 12 --nodes 100 --seed 1 --output book.epd").exits(0);
    let three = format!("{MATCH} {TWO} --engine name=c nodes=90 --resign 1,100 --seed 1");
    // Under this clock the mock repeats its games, of which neither counts the second lap.
    let mocks =
        (0..3).map(|style| format!("--engine {} name=m{style} option.Style={style}", mock("")));
    let laps = format!("{MATCH} {} --tc 60 --book book.epd", Vec::from_iter(mocks).join(" "));
    for (index, command) in [
        format!("{three} --nodes 30 --games 40"),
        format!("{three} --nodes 30 --games 40 --gauntlet"),
        format!("{three} --nodes 30 --games 12 --each-opening-once --book book.epd"),
        format!("{laps} --games 36"),
    ]
    .iter()
    .enumerate()
    {
        let played = lab.run(&format!("{command} --out run{index}")).exits(0).json();
        let list = rate(&lab, &format!("run{index}"));
        for engine in list["standings"].as_array().unwrap() {
            let standings = played["standings"].as_array().unwrap();
            let own = standings.iter().find(|it| it["name"] == engine["name"]).unwrap();
            for key in ["games", "elo", "elo_error"] {
                assert!(
                    (number(&own[key]) - number(&engine[key])).abs() < 1e-6,
                    "{command}: {key}"
                );
            }
        }
    }
}

#[test]
fn six_versions_that_play_alike_tell_little_more_of_their_opponent_than_one() {
    let lab = Lab::new();
    let error_of_opponent = |versions: usize| {
        let engines: String =
            (0..versions).map(|it| format!(" --engine name=v{it} search.leaf=static")).collect();
        let played = lab.run(&format!(
            "{MATCH} --each textbook --engine name=a{engines} --gauntlet --nodes 30 --games 60 \
             --resign 1,100 --seed 1 --out run{versions}"
        ));
        lab.run(&format!("report run{versions} --output {versions}.pgn")).exits(0);
        [played.exits(0).json(), rate(&lab, &format!("{versions}.pgn"))].map(|list| {
            let standings = list["standings"].as_array().unwrap();
            let error =
                number(&standings.iter().find(|it| it["name"] == "a").unwrap()["elo_error"]);
            // Against the versions, and not the mean of a field that includes the opponent.
            error * (versions + 1) as f64 / versions as f64
        })
    };
    let ([one, _], [of_match, of_list]) = (error_of_opponent(1), error_of_opponent(6));
    assert!((of_match - of_list).abs() < 1e-6, "{of_match} {of_list}");
    // As independent games they would give 0.41 of it. Only the allowance for unseen results shrinks.
    assert!((0.7..1.0).contains(&(of_match / one)), "{of_match} against {one}");
}

#[test]
fn names_in_iso_8859_1_are_the_same_players_as_in_utf_8() {
    let lab = Lab::new();
    let text = games("Bär", "Bör", [10, 10, 0]);
    let latin: Vec<u8> = text.replace("1/2-1/2", "½-½").chars().map(|c| c as u8).collect();
    lab.write("latin.pgn", &latin);
    lab.write("utf8.pgn", &text);
    lab.write("joined.pgn", [text.as_bytes(), &latin].concat());
    for (sources, count) in [("latin.pgn", 20), ("latin.pgn utf8.pgn", 40), ("joined.pgn", 40)] {
        let list = rate(&lab, &format!("{sources} --anchor Bör=0"));
        assert_eq!((column(&list, "name"), &list["games"]), (json!(["Bär", "Bör"]), &json!(count)));
        assert_elos(&list, &[Some(LEAD), Some(0.0)]);
    }
}

#[test]
fn a_game_counts_or_not_whatever_other_files_are_named() {
    let lab = Lab::new();
    let opening = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5";
    lab.write("other.pgn", games("c", "d", [0, 1, 0]));
    for (result, moves, half_points) in [
        ("1-0", format!("{opening}\n7. Z0 d6 1-0"), Some(2)),
        ("1-0", format!("{opening} 7. Lb3 ) d6 1-0"), Some(2)),
        ("0-1", "1. e4 -- 2. d4 Z0 0-1".into(), Some(0)),
        ("=-=", format!("{opening}\n7. Bb3 =-="), Some(1)),
        ("=", opening.into(), Some(1)),
        ("?", format!("{opening} =-="), Some(1)),
        ("1-0", format!("{opening}\n7. Bb3 0-1"), None),
    ] {
        let game = format!("[White \"a\"]\n[Black \"b\"]\n[Result \"{result}\"]\n\n{moves}\n\n");
        lab.write("one.pgn", game + &games("a", "b", [0, 1, 0]));
        for sources in ["one.pgn", "one.pgn other.pgn"] {
            let list = rate(&lab, sources);
            let a =
                list["standings"].as_array().unwrap().iter().find(|it| it["name"] == "a").unwrap();
            let expected = half_points.map_or([1.0, 0.5], |it| [2.0, 0.5 + f64::from(it) / 2.0]);
            assert_eq!([number(&a["games"]), number(&a["points"])], expected, "{sources}: {moves}");
        }
    }
}
