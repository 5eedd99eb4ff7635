//! `plylab tune`, in real games.

use serde_json::{Value, json};

use crate::support::common::{Lab, PLYLAB, number, quoted};

/// The first acts even in a search of one ply, and at its rate every pair that is not level moves it.
const PARAMETERS: &str = "--param quiescence.delta_margin=50,1,200,40,0.5 --param ordering.killers";
const QUICK: &str = "--nodes 100 --max-moves 20 --seed 1";

#[test]
fn it_mends_a_bad_value_and_its_closing_test_accepts() {
    let lab = Lab::new();
    // With no margin at all, the search cuts off nearly every line unseen.
    let tune = "tune --engine textbook reverse_futility.enabled=true --depth 2 --max-moves 60 \
                --param reverse_futility.margin=0,0,1000,200,0.1 --games 200 --sprt 0,100 --seed 1";
    let result = lab.run(&format!("{tune} --out run --json")).exits(0).json();
    let margin = result["values"]["reverse_futility.margin"].as_i64().unwrap();
    assert!(margin > 100, "{margin}");
    assert_eq!(result["verdict"], "accept");
    assert_eq!(result["games"], 200 + result["test"]["games"].as_u64().unwrap());

    let tokens = format!("textbook reverse_futility.enabled=true reverse_futility.margin={margin}");
    let params = |tokens: &str| lab.run(&format!("params {tokens} --json")).exits(0).json();
    assert_eq!(params("run/tuned.toml"), params(&tokens));
    let line = format!("reverse_futility.margin,{margin},0,1000,200,0.1\n");
    assert_eq!(lab.read("run/tuned.txt"), line);
    assert!(lab.read("run/report.html").contains("The path of each parameter"));

    let repeat = lab.repeat_command("run");
    assert_eq!(lab.run(&format!("{repeat} --json")).json()["digest"], result["digest"]);
}

#[test]
fn one_seed_gives_one_digest_on_any_threads_and_the_closing_test_can_come_later() {
    let lab = Lab::new();
    let tune = format!("tune --engine textbook {PARAMETERS} --games 60 {QUICK} --json");
    let whole = lab.run(&format!("{tune} --confirm 20 --threads 1")).exits(3).json();
    let untested = lab.run(&format!("{tune} --confirm 0 --threads 7 --out run")).exits(0).json();
    assert_eq!((&untested["verdict"], &untested["games"]), (&Value::Null, &json!(60)));
    assert_eq!(untested["values"], whole["values"]);
    let resumed = lab.run("resume run --games 20 --threads 2 --json").exits(3).json();
    assert_eq!((&resumed["digest"], &resumed["games"]), (&whole["digest"], &json!(80)));
}

#[test]
#[cfg(unix)]
fn a_killed_tune_resumes_to_the_digest_of_an_unbroken_one() {
    crate::support::tuning::assert_survives_a_kill(&format!(
        "tune {PARAMETERS} --games 120 --confirm 20"
    ));
}

#[test]
fn openbench_lines_tune_an_external_engine_and_come_back_in_their_form() {
    let lab = Lab::new();
    lab.write(
        "spsa.txt",
        "Null_Move.R, int, 3.0, 1.0, 5.0, 0.5, 0.002\nlmr.base, float, 1, 0, 2, 0.25, 0.002\n",
    );
    let engine = format!("--engine cmd={} arg=uci arg=textbook", quoted(PLYLAB.as_ref()));
    let tune = format!("tune {engine} --games 6 --confirm 0 --threads 1 {QUICK} --json");
    let result = lab.run(&format!("{tune} --params spsa.txt --out run")).exits(0).json();
    let base = &result["values"]["option.lmr.base"];
    let lines = format!(
        "null_move.r, int, 3, 1, 5, 0.5, 0.002\nlmr.base, float, {base}, 0, 2, 0.25, 0.002\n"
    );
    assert_eq!(lab.read("run/tuned.txt"), lines);
    lab.run(&format!("{tune} --params run/tuned.txt")).exits(0);
    let games = lab.run("report run --format pgn").exits(0).stdout;
    assert!(games.contains("option.null_move.r=4") || games.contains("option.null_move.r=2"));

    let declared = lab.run(&format!("{tune} --param option.ordering.killers")).exits(0).json();
    assert_eq!([&declared["parameters"][0]["min"], &declared["parameters"][0]["max"]], [0, 3]);
    lab.run(&format!("{tune} --param option.Hush")).refused(&["did you mean \"Hash\""]);
    lab.run(&format!("{tune} --param lmr.table")).refused(&["only the built-in engine"]);
}

#[test]
fn a_tuned_table_is_written_as_it_was_tested_and_keeps_the_cells_out_of_reach() {
    let lab = Lab::new();
    lab.write("start.csv", "depth,1,4\n1,0.5,1\n");
    let limit = "--nodes 400 --max-moves 12 --seed 1 --json";
    let start = "textbook lmr.table=start.csv lmr.min_depth=2";
    let tune =
        format!("tune --engine {start} --param lmr.table --param null_move.r --games 80 {limit}");
    let whole = lab.run(&format!("{tune} --confirm 2 --threads 3")).json();
    lab.run(&format!("{tune} --confirm 0 --threads 1 --out run")).exits(0);
    let result = lab.run("resume run --games 2 --json").exits(3).json();
    assert_eq!(result["digest"], whole["digest"]);

    let csv = lab.read("run/lmr-table.csv");
    assert_eq!(lab.run("params run/tuned.toml --lmr-table").stdout, csv);
    let cells = result["lmr_table"]["cells"].as_array().unwrap();
    assert!(cells.iter().any(|cell| cell["value"] != cell["start"]));
    for (depth, row) in csv.lines().enumerate().skip(1) {
        for (move_number, plies) in row.split(',').enumerate().skip(1) {
            let is_here = |it: &&Value| it["depth"] == depth && it["move_number"] == move_number;
            let start = if move_number < 4 { 0.5 } else { 1.0 };
            let expected = cells.iter().find(is_here).map_or(start, |it| number(&it["value"]));
            assert!((plies.parse::<f64>().unwrap() - expected).abs() < 1e-4);
        }
    }
    assert!(cells.iter().all(|it| number(&it["depth"]) < 30.0 && it["move_number"] != 1));

    // The closing test's one pair has the 41st opening.
    let again = format!("match --engine run/tuned.toml --engine {start} --book-skip 40 --games 2");
    lab.run(&format!("{again} {limit} --out again")).exits(0);
    let last_pair = |run: &str| {
        let pgn = lab.run(&format!("report {run} --format pgn")).stdout;
        let moves = |game: &str| -> Vec<String> {
            let text = game.rsplit_once("]\n").unwrap().1.split_whitespace();
            text.filter(|word| !word.ends_with("s}")).map(String::from).collect()
        };
        pgn.rsplit("[Event ").take(2).map(moves).collect::<Vec<_>>()
    };
    assert_eq!(last_pair("run"), last_pair("again"));
    let text = lab.run("report run").stdout;
    assert!(["table before", "table after", "lmr.divisor="].iter().all(|it| text.contains(it)));
    lab.run("apply run start.csv").refused(&["whole LMR table", "--format c"]);
}

#[test]
fn a_value_at_its_limit_and_one_that_has_not_moved_are_pointed_out() {
    let lab = Lab::new();
    let tune = "tune --engine textbook --param time.move_overhead_ms=0,0,50 --param hash.size_mb=2,1,3 \
                --games 4";
    let text = lab.run(&format!("{tune} {QUICK}")).exits(1).stdout;
    for words in
        ["where it started", "At a limit: time.move_overhead_ms", "Not moved: hash.size_mb"]
    {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn bad_parameters_are_refused_with_their_cause_before_any_game() {
    let lab = Lab::new();
    lab.write("spsa.txt", "lmr.base,1,0,2,0.2,0.002\nnull_move.r, float, 2, 1, 4, 1, 0.002\n");
    for (arguments, cause) in [
        ("", "name what to tune"),
        ("--param lmr.bass", "did you mean \"lmr.base\""),
        ("--param search.leaf", "is no number"),
        ("--param lmr.table=mine.csv", "--engine lmr.table=FILE"),
        ("--param lmr.table --engine lmr.enabled=false", "LMR is switched off"),
        ("--param lmr.table --depth 1 --engine textbook", "reduces no move at depth=1"),
        ("--param lmr.base=1,2", "expected KEY=START,MIN,MAX"),
        ("--param lmr.base=1,2,2", "is empty"),
        ("--param null_move.r=2.5,2.1,2.9", "is empty"),
        ("--param lmr.base=5,0,2", "outside its range"),
        ("--param lmr.base=1,0,99", "lmr.base"),
        ("--param lmr.base=1,0,2,0", "above zero"),
        ("--param lmr.base=1,0,2,3", "wider than the range"),
        ("--param lmr.base=1,0,2,0.1,0", "R_END"),
        ("--param lmr.base=nan,0,2", "no number"),
        ("--param lmr.base --param LMR.base", "named twice"),
        ("--params spsa.txt", "spsa.txt:2: null_move.r takes whole numbers"),
        ("--params gone.txt", "gone.txt"),
    ] {
        lab.run(&format!("tune {arguments}")).refused(&[cause]);
    }
    assert!(!lab.path("results").exists());
}

#[test]
fn the_tuned_file_is_the_whole_engine_without_leaning_on_default() {
    let lab = Lab::new();
    lab.run("tune --param lmr.base --games 2 --confirm 0 --nodes 100 --out run").exits(0);
    assert!(lab.read("run/tuned.toml").contains("preset = \"textbook\""));
    let values = |tokens| lab.run(&format!("params {tokens} lmr.base=1 --json")).exits(0).json();
    assert_eq!(values("run/tuned.toml"), values("default"));
}

/// The mock engine, whose second move is illegal in about `100 - Margin` of each 100 positions.
#[cfg(unix)]
const MARGIN_ENGINE: &str = r#"margin=100
while read -r line; do
    case $line in
        "setoption name Margin value "*) margin=${line##* };;
        position*)
            sum=$(echo "$line" | cksum)
            echo "setoption name Style value $((${sum%% *} % 100 >= margin))";;
    esac
    echo "$line"
    [ "$line" = quit ] && break
done | "$1" fault=a1a1 when=1 'declare=Margin type spin default 100 min 0 max 100'"#;

#[test]
#[cfg(unix)]
fn without_a_step_it_climbs_a_slope_and_says_that_the_parameter_matters() {
    let lab = Lab::new();
    crate::support::mock::write_script(&lab, "engine", MARGIN_ENGINE);
    let tune = format!(
        "tune --engine cmd=./engine arg={} --param Margin=40,0,100 --games 300 --confirm 0 \
         --nodes 9 --max-moves 2 --max-faults 1000 --threads 1 --seed 1",
        quoted(&crate::support::mock::mock_path())
    );
    let result = lab.run(&format!("{tune} --out run --json")).exits(0).json();
    let margin = &result["parameters"][0];
    assert!(margin["effect"] == "matters" && number(&margin["step_elo"]) > 0.0, "{margin}");
    assert!(number(&margin["value"]) > 55.0 && number(&margin["low"]) > 40.0, "{margin}");
    assert_eq!((&margin["high"], &result["tuning_games"]), (&json!(100), &json!(300)));
    assert!(lab.read("run/report.html").contains("Elo for a step up, on average"));
}

#[test]
fn an_option_that_the_engine_never_reads_is_dropped_with_a_note() {
    let lab = Lab::new();
    let engine = crate::support::mock::mock("'declare=Unread type spin default 100 min 0 max 200'");
    let tune = format!("tune --engine {engine} --param Style --param Unread --games 120 {QUICK}");
    let result = lab.run(&format!("{tune} --confirm 0 --out run --json")).exits(0).json();
    let [style, unread] = [0, 1].map(|index| &result["parameters"][index]);
    assert_eq!([&style["dropped"], &unread["dropped"]], [false, true]);
    assert_eq!((&unread["value"], &unread["effect"]), (&json!(100), &json!("none_seen")));
    assert!(lab.run("report run").stdout.contains("Dropped: option.Unread"));
}

#[test]
fn a_tune_of_nothing_but_unread_parameters_ends_at_once_and_its_command_repeats_it() {
    let lab = Lab::new();
    let tune = "tune --param time.move_overhead_ms --nodes 30 --max-moves 10 --sprt -5,0 --out run";
    let text = lab.run(tune).exits(1).stdout;
    assert!(text.contains("Nothing to tune: in 44 games"), "{text}");
    let repeat = lab.repeat_command("run");
    assert_eq!(lab.run(&format!("{repeat} --json")).exits(1).json()["games"], 44);
}

#[test]
fn a_project_file_gives_the_engine_and_the_first_stage() {
    let lab = Lab::new();
    lab.write(
        "plylab.toml",
        "baseline = ['textbook', 'null_move.r=1']\ngames = 4\nmax_moves = 10\nseed = 1\n\
         [[stage]]\nnodes = 40\n[[stage]]\nnodes = 9000\n",
    );
    let tune = "tune --param null_move.r --param lmr.base --games 2 --confirm 0 --json";
    let starts = |flags: &str| {
        let result = lab.run(&format!("{tune} {flags}")).exits(0).json();
        assert!(number(&result["speeds"][0]["nodes_per_move"]) <= 40.0);
        [0, 1].map(|index| result["parameters"][index]["start"].clone())
    };
    assert_eq!(starts("--engine lmr.base=2"), [1, 2]);
    let defaults = lab.run("params --json").exits(0).json();
    let usual = defaults.as_array().unwrap().iter().find(|it| it["key"] == "null_move.r").unwrap();
    assert_eq!(
        starts("--nodes 20 --engine default lmr.base=2"),
        [usual["value"].clone(), json!(2)]
    );

    // The project's `games` caps a test, and is not the length of a tuning.
    let unread = "tune --project plylab.toml --param time.move_overhead_ms --json";
    assert_eq!(lab.run(unread).exits(1).json()["tuning_games"], 44);
    let sweep = "sweep --project plylab.toml --vary null_move.r=3,1 --games 6 --json";
    let sweep = lab.run(sweep).exits(3).json();
    assert_eq!((&sweep["games"], &sweep["test"]["games"]), (&json!(10), &json!(4)));
}
