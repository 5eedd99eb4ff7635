//! `plylab try` and `plylab queue` with variants of the built-in engine.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::common::{Lab, Ran, number};
use crate::support::mock::mock;
use crate::support::queued::{change, stages, states};

/// Ten times the nodes are worth hundreds of Elo, so such changes are settled in a few games.
const PROJECT: &str = "\
baseline = ['textbook', 'nodes=20']\nsprt = [0, 200]\nsimplify = [-200, 0]\nseed = 1\nthreads = 1
[[stage]]\nname = 'short'
[[stage]]\nname = 'long'\nmax_moves = 150
";

fn project() -> Lab {
    let lab = Lab::new();
    lab.write("plylab.toml", PROJECT);
    lab
}

#[test]
fn a_pass_is_promoted_and_the_table_puts_winners_first_and_says_why_a_change_failed() {
    let lab = project();
    for tokens in [
        "nodes=2 --name weak",
        "nodes=100 --name strong",
        "nodes=300 --name simple --simplify",
        "cmd=./missing --name missing",
    ] {
        lab.run(&format!("queue add {tokens}")).exits(0);
    }
    assert_eq!(lab.run("queue --json").exits(0).json()["games"], 0);
    let queue = lab.run("queue run --json").exits(0).json();
    let expected = ["strong accepted", "simple accepted", "missing failed", "weak rejected"];
    assert_eq!(states(&queue), expected);
    assert_eq!(stages(change(&queue, "strong")), ["short accept", "long accept"]);
    assert_eq!(stages(change(&queue, "weak")), ["short reject"]);
    assert!(change(&queue, "missing")["reason"].as_str().unwrap().contains("missing"));

    let history = lab.run("history --json").exits(0).json();
    let runs = history["runs"].as_array().unwrap();
    let games: u64 = runs.iter().map(|run| run["games"].as_u64().unwrap()).sum();
    assert_eq!((runs.len(), json!(games)), (6, queue["games"].clone()));
    let report = |name, stage: usize| {
        let dir = change(&queue, name)["stages"][stage]["run_dir"].as_str().unwrap();
        lab.run(&format!("report {dir} --json")).exits(0).json()
    };
    assert_ne!(report("strong", 0)["seed"], report("strong", 1)["seed"]);
    assert_eq!(report("strong", 1)["elo"], change(&queue, "strong")["stages"][1]["elo"]);
    let simple = format!("report {}", change(&queue, "simple")["stages"][0]["run_dir"]);
    assert!(lab.run(&simple).exits(0).stdout.contains("SPRT  | [-200, 0]"));

    let table = lab.run("queue").exits(0).stdout;
    assert!(table.contains("simplification") && table.contains("gain"), "{table}");
    assert_eq!(lab.run("queue run --json").exits(0).json(), queue);
}

#[test]
fn the_message_has_each_stage_with_its_conditions_and_ends_with_the_changes_bench() {
    let lab = project();
    lab.run("try minimax nodes=2000 --name deeper --games 4").exits(3);
    let message = lab.run("queue message deeper").exits(0).stdout;
    let bench = &lab.run("bench minimax --json").json()["nodes"];
    assert!(message.starts_with("deeper\n\nshort: undecided."), "{message}");
    assert!(message.contains("nodes=2000 against nodes=20, Threads=1, Hash=4MB"), "{message}");
    assert!(message.ends_with(&format!("\n\nBench: {bench}\n")), "{message}");
    lab.run("queue message deper").refused(&["did you mean \"deeper\""]);
}

#[test]
fn try_exits_as_test_does_and_its_change_shows_in_the_queue() {
    let lab = project();
    let strong = lab.run("try nodes=200 --json").exits(0).json();
    assert_eq!(stages(&strong), ["short accept", "long accept"]);
    assert!(lab.run("try nodes=2").exits(1).stdout.starts_with("Rejected at short: nodes=2"));
    let own_bounds = lab.run("try nodes=21 --games 2 --simplify --sprt -3,0").exits(3).stdout;
    assert!(own_bounds.contains("SPRT  | [-3, 0]"), "{own_bounds}");
    lab.run("try null_move.reduction=3").refused(&["null_move.r"]);
    lab.run("try cmd=./missing").refused(&["missing"]);
    lab.run("try nodes=2").exits(1);
    let expected = [
        "nodes=200 accepted",
        "nodes=21 undecided",
        "cmd=./missing failed",
        "nodes=2 #1 rejected",
        "nodes=2 rejected",
    ];
    assert_eq!(states(&lab.run("queue --json").json()), expected);
}

#[test]
fn an_undecided_change_whose_run_is_given_more_games_goes_on_in_the_queue() {
    let lab = project();
    let told = lab.run("try nodes=200 --games 2").exits(3).stdout;
    let resume = told.split('`').find_map(|part| part.strip_prefix("plylab resume ")).unwrap();
    lab.run(&format!("resume {}", resume.replace("--games 4", "--games 99"))).exits(0);
    let queue = lab.run("queue run --json").exits(0).json();
    assert_eq!(stages(change(&queue, "nodes=200")), ["short accept", "long accept"]);
}

#[test]
fn with_no_project_file_there_is_one_stage_against_default() {
    let lab = Lab::new();
    let tried =
        lab.run("try textbook --nodes 9 --max-moves 2 --games 2 --seed 1 --json").exits(3).json();
    assert_eq!(stages(&tried), ["test undecided"]);
    let report = lab.run(&format!("report {}", tried["stages"][0]["run_dir"])).exits(0).stdout;
    assert!(report.contains("default"), "{report}");
}

#[test]
fn a_higher_priority_plays_first_and_a_dropped_change_not_at_all() {
    let lab = project();
    for tokens in ["nodes=1 --priority -1", "nodes=2", "nodes=3 --priority 5", "nodes=4", "nodes=5"]
    {
        lab.run(&format!("queue add {tokens}")).exits(0);
    }
    lab.run("queue add nodes=2").refused(&["already in the queue"]);
    lab.run("queue add nodes=6").exits(0);
    lab.run("queue drop nodes=4 nodes=7").refused(&["nodes=7"]);
    lab.run("queue drop nodes=4 nodes=6").exits(0);
    let told = lab.run("queue run --games 2 --max-moves 2").exits(0).stderr;
    let started = told.lines().filter_map(|line| line.strip_prefix("test: nodes=")?.get(..1));
    assert_eq!(started.collect::<String>(), "3251", "{told}");
    let queue = lab.run("queue --json").json();
    assert_eq!(change(&queue, "nodes=4")["stages"], json!([]));
}

#[test]
fn a_change_that_keeps_crashing_fails_alone_and_a_baseline_that_cannot_start_fails_none() {
    let lab = Lab::new();
    let project = |baseline: &str| {
        let baseline = json!(shell_words::split(baseline).unwrap());
        lab.write(
            "plylab.toml",
            format!("baseline = {baseline}\nnodes = 9\nmax_moves = 4\ngames = 200\nseed = 1"),
        )
    };
    project("cmd=./missing");
    lab.run("queue add arg=fault=exit").exits(0);
    lab.run("queue add option.Style=1").exits(0);
    lab.run("queue run").refused(&["even by the baseline", "missing"]);
    project(&mock(""));
    let queue = lab.run("queue run --json").exits(0).json();
    assert_eq!(states(&queue), ["option.Style=1 undecided", "arg=fault=exit failed"]);
    assert!(change(&queue, "arg=fault=exit")["reason"].as_str().unwrap().contains("crash"));
}

#[test]
fn the_project_file_is_found_from_a_folder_below_and_a_slip_in_it_is_named_with_its_line() {
    let lab = project();
    lab.write("src/deep/search.c", "");
    let mut below = lab.command("queue add nodes=2");
    assert!(below.current_dir(lab.path("src/deep")).output().unwrap().status.success());
    assert_eq!(states(&lab.run("queue --json").json()), ["nodes=2 waiting"]);
    lab.write("plylab.toml", format!("{PROJECT}node = 5\n"));
    lab.run("queue run").refused(&["plylab.toml:11", "\"nodes\""]);
}

#[test]
fn a_name_stays_text_on_the_page_whose_links_lead_to_the_runs() {
    let lab = project();
    let name = "'<script>x</script> ../\"a\"'";
    let tried: Value = lab.run(&format!("try nodes=2 --name {name} --games 2 --json")).json();
    let page = lab.read("results/queue/queue.html");
    assert!(page.contains("&lt;script&gt;x") && !page.contains("<script>x"), "{page}");
    let link = page
        .split("href=\"")
        .filter_map(|rest| rest.split('"').next())
        .find(|it| it.contains("runs"));
    let linked = lab.path("results/queue").join(link.unwrap()).canonicalize().unwrap();
    let run_dir = lab.path(tried["stages"][0]["run_dir"].as_str().unwrap());
    assert_eq!(linked, run_dir.join("report.html").canonicalize().unwrap());
}

#[test]
fn a_pass_counts_for_no_other_stage_after_the_stages_are_edited() {
    let lab = project();
    lab.write("plylab.toml", format!("{PROJECT}book = 'late.epd'"));
    lab.run("queue add nodes=200").exits(0);
    lab.run("queue run").exits(4).says(&["late.epd"]);
    let message = lab.run("queue message nodes=200").exits(0).stdout;
    assert!(message.contains("Not accepted: its state in the queue is waiting."), "{message}");
    lab.write("plylab.toml", PROJECT.replace("[[stage]]\nname = 'short'\n", ""));
    let queue = lab.run("queue run --games 2 --json").exits(0).json();
    assert_eq!(states(&queue), ["nodes=200 undecided"]);
    assert_eq!(stages(change(&queue, "nodes=200")), ["long undecided"]);
}

#[test]
fn a_baseline_that_keeps_faulting_breaks_the_queue_off_and_fails_no_change() {
    let lab = Lab::new();
    let baseline = json!(shell_words::split(&mock("fault=a1a1 when=0")).unwrap());
    lab.write(
        "plylab.toml",
        format!("baseline = {baseline}\nnodes = 9\nmax_faults = 2\nthreads = 1\nseed = 1"),
    );
    lab.run("queue add option.Style=1").exits(0);
    lab.run("queue run").exits(4).says(&["mend the baseline"]);
    assert_eq!(states(&lab.run("queue --json").json()), ["option.Style=1 waiting"]);
}

#[test]
fn an_unfinished_try_is_not_taken_up_under_another_limit() {
    let lab = Lab::new();
    lab.write("plylab.toml", "seed = 1");
    lab.run("try textbook --nodes 99999999 --for 100ms").exits(3);
    let again = lab.run("try textbook --nodes 9 --games 2 --max-moves 2").exits(3).stdout;
    assert!(again.contains("nodes=9 Threads"), "{again}");
}

#[test]
fn try_says_first_how_long_it_may_take_and_plan_gives_each_stage() {
    let lab = Lab::new();
    let stages = "[[stage]]\nname = 'short'\nnodes = 50\n[[stage]]\nname = 'long'\ntc = '10+0.1'";
    lab.write("plylab.toml", format!("baseline = ['textbook']\nseed = 1\nthreads = 1\n{stages}"));
    // A game at 10+0.1 is 2 × (10 + 60 × 0.1) seconds, and bounds of 0 and 5 take 25,600 games.
    let told = lab.run("try null_move.r=3 --for 100ms").exits(3).stderr;
    let first = told.lines().next().unwrap();
    assert!(first.contains("at short (25,") && first.contains("then 229h at long"), "{told}");
    let plan = lab.run("plan --trial 100ms --json").exits(0).json();
    let [short, long] = [0, 1].map(|stage| &plan["stages"][stage]);
    assert_eq!(
        [&short["name"], &short["limit"], &long["limit"]],
        ["short", "nodes=50", "tc=10+0.1"]
    );
    assert!((225.0..232.0).contains(&number(&long["hours"])) && number(&short["hours"]) > 0.0);
}

#[test]
fn thirty_adds_at_once_give_thirty_changes_and_no_warning() {
    let lab = project();
    let add = |nodes| {
        lab.command(&format!("queue add nodes={nodes}"))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
    };
    let children: Vec<_> = (101..=130).map(|nodes| add(nodes).unwrap()).collect();
    for child in children {
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
    }
    assert_eq!(states(&lab.run("queue --json").json()).len(), 30);
}

#[test]
fn a_value_that_the_baseline_has_already_is_pointed_out() {
    let lab = project();
    let warns =
        |token| lab.run(&format!("queue add {token}")).exits(0).stderr.contains("changes nothing");
    assert_eq!(["null_move.r=2", "null_move.r=3", "nodes=50"].map(warns), [true, false, false]);
}
