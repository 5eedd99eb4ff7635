//! `plylab stats`, from counts and from files of games.

use serde_json::{Value, json};

use crate::support::common::{Lab, shared};

fn stats(lab: &Lab, arguments: &str) -> Value {
    lab.run(&format!("stats {arguments} --json")).exits(0).json()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value} is not {expected}");
}

/// A game in which the first move comes from the book.
fn game(round: &str, white: &str, black: &str, book_move: &str, result: &str) -> String {
    format!(
        "[Event \"?\"]\n[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n\
         [Result \"{result}\"]\n\n1. {book_move} {{book}} a6 {{-0.31/9 0.05s}} {result}\n\n"
    )
}

#[test]
#[ignore = "needs ../shared"]
fn every_figure_matches_fishtest() {
    let lab = Lab::new();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/sprt_reference.csv");
    let reference = std::fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<&str>> = reference.lines().skip(1).map(|r| r.split(',').collect()).collect();
    assert_eq!(rows.len(), 60);
    for row in rows {
        let flags = format!("--pentanomial {} --sprt {}", row[..5].join(","), row[5..7].join(","));
        let normalized = stats(&lab, &flags);
        let logistic = stats(&lab, &format!("{flags} --model logistic"));
        let others = ["elo", "elo_error", "nelo", "los"].map(|field| &normalized[field]);
        let figures = [&normalized["llr"], &logistic["llr"]].into_iter().chain(others);
        for (figure, expected) in figures.zip(&row[7..]) {
            assert_near(figure, expected.parse().unwrap(), 0.0001);
        }
    }
}

#[test]
fn a_rout_is_rejected_and_the_command_still_succeeds() {
    let lab = Lab::new();
    let figures = stats(&lab, "--pentanomial 362,1,1,0,0");
    assert_eq!((&figures["verdict"], &figures["games"]), (&json!("reject"), &json!(728)));
    assert_near(&figures["llr"], -7.468, 0.0005);
    assert_near(&figures["bounds"][1], 19f64.ln(), 1e-12);
    assert_eq!(figures["draws"], Value::Null);
    let text = lab.run("stats --pentanomial '[362, 1, 1, 0, 0]'").exits(0).stdout;
    assert!(text.starts_with("Reject") && text.contains("LLR   | -7.47 (-2.94, 2.94)"), "{text}");
}

#[test]
fn no_games_all_draws_and_all_wins_give_numbers_or_null() {
    let lab = Lab::new();
    let none = stats(&lab, "--pentanomial 0,0,0,0,0");
    assert_eq!((&none["verdict"], &none["elo"]), (&json!("undecided"), &Value::Null));
    assert_near(&stats(&lab, "--pentanomial 0,0,900,0,0")["los"], 0.5, 1e-9);
    let wins = stats(&lab, "--pentanomial 0,0,0,0,900 --sprt -5,0");
    assert_eq!(wins["verdict"], "accept");
    assert!(["elo", "elo_error", "nelo", "llr"].iter().all(|field| wins[field].is_f64()));
}

#[test]
fn bad_counts_and_bounds_are_refused_with_their_cause() {
    let lab = Lab::new();
    for (arguments, cause) in [
        ("144,3,1,0,0 --sprt -1500,-500", "out of range"),
        ("1,2,3,4,5 --sprt nan,5", "out of range"),
        ("1,2,3,4,5 --sprt 5,0", "must rise"),
        ("1,2,3,4,5 --sprt 0,5,2,5", "two numbers"),
        ("1,2,3,4,5 --alpha 5", "--alpha 0.05"),
        ("1,2,3,4,5 --model bayes", "normalized or logistic"),
        ("1,2,3,4", "five counts"),
        ("1,,2,3,4,5", "no count"),
        ("-1,2,3,4,5", "\"-1\" is no count"),
        ("1,2,3,4,18446744073709551615", "at most"),
    ] {
        lab.run(&format!("stats --pentanomial {arguments}")).refused(&[cause]);
    }
}

#[test]
fn games_in_finishing_order_are_paired_by_opening_and_the_rest_is_named() {
    let lab = Lab::new();
    let games = [
        game("1", "new", "base", "e4", "1-0"),
        game("1", "new", "base", "d4", "0-1"),
        game("1", "base", "new", "d4", "1/2-1/2"),
        game("1", "new", "base", "c4", "1-0"),
        game("1", "base", "new", "c4", "*"),
        game("1", "base", "new", "e4", "0-1"),
        game("1", "base", "new", "f4", "0-1"),
        game("1", "base", "new", "Ke2", "0-1"),
    ];
    lab.write("games.pgn", games.concat());
    let ran = lab.run("stats --pgn games.pgn --json").exits(0);
    let figures = ran.json();
    assert_eq!(figures["pentanomial"], json!([0, 1, 0, 0, 1]));
    assert_eq!([&figures["wins"], &figures["draws"], &figures["losses"]], [2, 1, 1]);
    let left_out =
        json!({"unfinished": 1, "unpaired": 2, "repeated": 0, "unreadable": 1, "other_engines": 0});
    assert_eq!(figures["left_out"], left_out);
    for place in ["unfinished, at games.pgn:33", "games.pgn:25, 49", "games.pgn:57"] {
        assert!(ran.stderr.contains(place), "{}", ran.stderr);
    }
    let flipped = stats(&lab, "--pgn games.pgn --candidate base");
    assert_eq!(flipped["pentanomial"], json!([1, 0, 0, 1, 0]));
}

#[test]
fn a_game_cut_off_at_the_end_of_one_run_takes_no_partner_from_the_next() {
    let lab = Lab::new();
    let games = [
        game("1", "new", "base", "e4", "0-1"),
        game("1", "new", "base", "e4", "1-0"),
        game("1", "base", "new", "e4", "0-1"),
    ];
    lab.write("games.pgn", games.concat());
    let figures = stats(&lab, "--pgn games.pgn");
    assert_eq!(figures["pentanomial"], json!([0, 0, 0, 0, 1]));
    assert_eq!(figures["left_out"]["unpaired"], 1);
}

#[test]
fn pairs_that_repeat_move_for_move_are_not_counted() {
    let lab = Lab::new();
    let pair = game("1", "new", "base", "e4", "1-0") + &game("1", "base", "new", "e4", "0-1");
    lab.write("games.pgn", pair.repeat(3));
    let ran = lab.run("stats --pgn games.pgn --json").exits(0);
    ran.says(&["2 of the pairs repeat", "games.pgn:17, 33"]);
    assert_eq!([&ran.json()["games"], &ran.json()["left_out"]["repeated"]], [2, 4]);
    lab.write("results.pgn", pair.replace("1. e4 {book} a6 {-0.31/9 0.05s}", "").repeat(3));
    assert_eq!(stats(&lab, "--pgn results.pgn")["games"], 6);
}

/// The candidate wins both games of each odd pair and loses both of each even one, so any shift
/// shows as level pairs.
#[test]
fn without_marked_openings_a_lost_game_costs_only_its_own_pair() {
    let lab = Lab::new();
    let numberings: [fn(usize) -> String; 4] = [
        |game| format!("{}.{}", game / 2 + 1, game % 2 + 1),
        |game| format!("{}", game / 2 + 1),
        |game| format!("{}", game + 1),
        |_| "?".into(),
    ];
    for (numbering, round) in numberings.into_iter().enumerate() {
        let games = (0..10).map(|at| {
            let [white, black] = if at % 2 == 0 { ["new", "base"] } else { ["base", "new"] };
            let result = if at % 2 == at / 2 % 2 { "1-0" } else { "0-1" };
            let first_move = ["a3", "b3", "c3", "d3", "e3"][at / 2];
            game(&round(at), white, black, first_move, result).replace("{book}", "")
        });
        let games: Vec<_> = games.collect();
        let unfinished = games[2].replace("0-1", "*");
        let mut losses = vec![unfinished, games[2].replace("b3", "Ke3")];
        losses.extend((numbering < 3).then(String::new));
        for lost in losses {
            lab.write("games.pgn", [&games[..2], &[lost], &games[3..]].concat().concat());
            let figures = stats(&lab, "--pgn games.pgn");
            assert_eq!(figures["pentanomial"], json!([1, 0, 0, 0, 3]), "{numbering}");
            assert_eq!(figures["left_out"]["unpaired"], 1);
        }
    }
}

#[test]
fn the_candidate_is_white_in_the_first_round_even_if_that_ended_later() {
    let lab = Lab::new();
    let games = [game("2", "base", "new", "e4", "0-1"), game("1", "new", "base", "e4", "1-0")];
    lab.write("games.pgn", games.concat());
    assert_eq!(stats(&lab, "--pgn games.pgn")["candidate"], "new");
}

#[test]
fn a_file_of_three_engines_needs_to_be_told_which_two() {
    let lab = Lab::new();
    let games = [("a", "b"), ("b", "a"), ("a", "c"), ("c", "a")];
    lab.write("games.pgn", games.map(|(w, b)| game("1", w, b, "e4", "1-0")).concat());
    lab.run("stats --pgn games.pgn").refused(&["2 opponents", "--baseline"]);
    lab.run("stats --pgn games.pgn --candidate b --baseline c").refused(&["no game between"]);
    lab.run("stats --pgn games.pgn --candidate B").refused(&["did you mean \"b\""]);
    let figures = stats(&lab, "--pgn games.pgn --candidate c");
    assert_eq!([&figures["games"], &figures["left_out"]["other_engines"]], [2, 2]);
}

#[test]
fn a_file_without_usable_games_is_refused() {
    let lab = Lab::new();
    for (text, cause) in
        [("", "no games"), ("hello", "no games"), (&game("1", "a", "a", "e4", "1-0"), "told apart")]
    {
        lab.write("games.pgn", text);
        lab.run("stats --pgn games.pgn").refused(&["games.pgn", cause]);
    }
}

#[test]
fn the_pgn_of_a_run_gives_that_run_s_own_figures() {
    let lab = Lab::new();
    let test = "test --candidate textbook name=zeta --baseline textbook search.leaf=see \
                --nodes 80 --games 40 --seed 1 --out run --json";
    let run = lab.run(test).exits(3).json();
    lab.run("report run --format pgn --output games.pgn").exits(0);
    let figures = stats(&lab, "--pgn games.pgn");
    assert_ne!(run["wins"], run["losses"]);
    for field in ["candidate", "games", "wins", "draws", "losses", "pentanomial", "elo"] {
        assert_eq!(figures[field], run[field], "{field}");
    }
    assert!(lab.read("games.pgn").contains("[Round \"20.2\"]"));
}

/// The counts come from the files' own `Round` and `Result` tags, two games at a time. One of
/// MyBot's pairs repeats another.
#[test]
#[ignore = "needs ../shared"]
fn files_of_cutechess_and_fishtest_are_read() {
    let lab = Lab::new();
    for (file, pentanomial, unpaired) in [
        ("fishtest-2023", [0, 1, 2, 1, 0], 0),
        ("cutechess-fischerrandom", [0; 5], 4),
        ("cutechess-mybot-sprt", [32, 3, 4, 0, 0], 3),
        ("cutechess-rmace-timeouts", [0, 0, 0, 0, 10], 0),
    ] {
        let figures = stats(&lab, &format!("--pgn {}", shared(&format!("pgn/{file}.pgn"))));
        assert_eq!(figures["pentanomial"], json!(pentanomial), "{file}");
        assert_eq!(figures["left_out"]["unpaired"], unpaired, "{file}");
    }
}

#[test]
fn games_in_iso_8859_1_with_a_null_move_and_ordos_draw_make_a_pair() {
    let lab = Lab::new();
    let game = |white: &str, black: &str, result: &str| {
        format!(
            "[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n\
             1. e4 {{book}} e5 {{book}} 2. Nf3 Z0 3. d4 {result}\n\n"
        )
    };
    let text = game("Bär", "Bör", "1-0") + &game("Bör", "Bär", "=-=");
    lab.write("games.pgn", text.chars().map(|c| c as u8).collect::<Vec<_>>());
    let result = lab.run("stats --pgn games.pgn --candidate Bör --json").exits(0).json();
    assert_eq!(result["pentanomial"], json!([0, 1, 0, 0, 0]));
    let book = "match --engine textbook --engine minimax --nodes 9 --games 2 --book games.pgn";
    lab.run(book).refused(&["games.pgn:1: ply 4 is a null move"]);
    lab.run(&format!("{book} --book-plies 3 --max-moves 4")).exits(0);
}
