//! `plylab gate`: every check runs, and the result reaches people and CI systems.

use std::sync::LazyLock;

use serde_json::Value;

use crate::support::common::{Lab, PLYLAB, Ran};

/// The cheapest bench.
const ENGINE: &str = "minimax";
const ODDS: &str = "command = 'test'\neach = ['textbook']\nsprt = [0, 150]\nseed = 1\ngames = 400\ncharge_speed = false";

static SIGNATURE: LazyLock<u64> = LazyLock::new(|| {
    Lab::new().run(&format!("bench {ENGINE} --json")).exits(0).json()["nodes"].as_u64().unwrap()
});

fn check(name: &str, keys: &str) -> String {
    format!("[[check]]\nname = '{name}'\n{keys}\n\n")
}

fn stronger() -> String {
    format!("{ODDS}\ncandidate = ['nodes=600']\nbaseline = ['nodes=30']")
}

fn weaker() -> String {
    format!("{ODDS}\ncandidate = ['nodes=30']\nbaseline = ['nodes=600']")
}

/// Runs the gate `ci/gate.toml`, with the job summary of GitHub Actions in `summary.md`.
fn gate(lab: &Lab, file: &str, flags: &str) -> Ran {
    lab.write("ci/gate.toml", file);
    let mut command = lab.command(&format!("gate ci/gate.toml {flags}"));
    command.env("GITHUB_STEP_SUMMARY", lab.path("summary.md")).output().unwrap().into()
}

fn passes(result: &Value) -> Vec<bool> {
    result["checks"].as_array().unwrap().iter().map(|check| check["passed"] == true).collect()
}

fn detail(result: &Value, check: usize) -> &str {
    result["checks"][check]["detail"].as_str().unwrap()
}

#[test]
fn every_check_runs_after_a_failure_and_the_failure_can_be_repeated() {
    let lab = Lab::new();
    let missing =
        "command = 'test'\ncandidate = ['cmd=./no-such-engine']\nbaseline = ['default']\nnodes = 9";
    let file =
        check("weaker", &weaker()) + &check("missing", missing) + &check("stronger", &stronger());
    let result = gate(&lab, &file, "--json").exits(1).json();
    assert_eq!(result["passed"], false);
    assert_eq!(passes(&result), [false, false, true]);
    assert!(detail(&result, 1).contains("no-such-engine"), "{result}");

    let repeat = result["checks"][0]["repeat"].as_str().unwrap().strip_prefix("plylab ").unwrap();
    let again = lab.run(&format!("{repeat} --json")).exits(1).json();
    let (games, llr) = (&again["games"], again["llr"].as_f64().unwrap());
    assert!(detail(&result, 0).starts_with(&format!("rejected after {games} games: LLR {llr:.2}")));
    assert_eq!(gate(&lab, &file, "--check stronger --json").exits(0).json()["passed"], true);
}

#[test]
fn a_signature_is_checked_for_the_built_in_engine_and_for_a_uci_program() {
    let (right, wrong) = (*SIGNATURE, *SIGNATURE + 1);
    let lab = Lab::new();
    lab.write(
        "engine.sh",
        format!("[ \"$1\" = bench ] && echo '4711 nodes 1 nps' || exec '{PLYLAB}' uci"),
    );
    let bench = |engine: &str, signature| {
        format!("command = 'bench'\nengine = '{engine}'\nsignature = {signature}")
    };
    let file = check("a", &bench(ENGINE, right))
        + &check("b", &bench(ENGINE, wrong))
        + &check("c", &bench("cmd=sh arg=engine.sh dir=..", 4711))
        + &check("d", &bench("cmd=sh arg=engine.sh dir=..", 4712));
    let result = gate(&lab, &file, "--json").exits(1).json();
    assert_eq!(passes(&result), [true, false, true, false], "{result}");
    assert!([right, wrong].iter().all(|count| detail(&result, 1).contains(&count.to_string())));
}

#[test]
fn a_suite_passes_at_its_minimum_and_says_by_how_much_it_falls_short() {
    let lab = Lab::new();
    // Ra8 mates in both; the second line asks for another move.
    lab.write(
        "two.epd",
        "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8;\n6k1/5ppp/8/8/8/8/8/R2K4 w - - bm Ra2;\n",
    );
    let suite = "command = 'suite'\nfiles = ['../two.epd']\nengine = ['textbook']\nnodes = 2000";
    let file = check("one", &format!("{suite}\nmin_solved = 1"))
        + &check("two", &format!("{suite}\nmin_solved = 2"));
    let result = gate(&lab, &file, "--json").exits(1).json();
    assert_eq!(passes(&result), [true, false]);
    assert_eq!(detail(&result, 1), "textbook solved 1 of 2, 1 short of 2");
    gate(&lab, &check("none", suite), "").refused(&["min_solved"]);
}

#[test]
fn a_small_cap_is_pointed_out_before_any_game_and_undecided_fails_unless_allowed() {
    // Every game is cut short as a draw, so the candidate is never shown to be weaker.
    let capped = "command = 'test'\ncandidate = ['textbook']\nnodes = 50\nmax_moves = 1\ngames = 4\nseed = 1\ncharge_speed = false";
    let file =
        check("strict", capped) + &check("lenient", &format!("{capped}\nundecided = 'pass'"));
    let ran = gate(&Lab::new(), &file, "--json").exits(1);
    assert_eq!(passes(&ran.json()), [false, true]);
    let (before, _) = ran.stderr.split_once("check 1 of 2").unwrap();
    assert_eq!(before.matches("a cap of 4 games is too small").count(), 2, "{before}");
}

#[test]
fn checks_that_the_time_budget_cuts_short_fail() {
    let endless = "command = 'test'\ncandidate = ['textbook']\nnodes = 1000000000\nundecided = 'pass'\nseed = 1";
    let file = format!("for = '1s'\n{}{}", check("endless", endless), check("next", &stronger()));
    let result = gate(&Lab::new(), &file, "--json").exits(1).json();
    assert_eq!(passes(&result), [false, false]);
    assert!(detail(&result, 0).ends_with("the gate's time ran out"), "{result}");
    assert_eq!(detail(&result, 1), "not run: the gate's time ran out");
}

#[test]
fn a_check_that_played_no_game_fails_even_where_undecided_passes() {
    let keys = "command = 'test'\ncandidate = ['textbook']\nnodes = 1000000000\nfor = '100ms'\n\
                undecided = 'pass'\nseed = 1";
    let result = gate(&Lab::new(), &check("idle", keys), "--json").exits(1).json();
    assert!(detail(&result, 0).starts_with("undecided after 0 games"), "{result}");
}

#[test]
fn junit_and_markdown_hold_the_result_and_names_stay_text() {
    let lab = Lab::new();
    lab.write("summary.md", "earlier\n");
    let file = check("<b>\"a|b\" & c", &weaker()) + &check("fine", &stronger());
    let ran = gate(&lab, &file, "--quiet --junit out/gate.xml --markdown gate.md").exits(1);
    assert!(ran.stdout.starts_with("The gate failed: 1 of 2 checks."), "{}", ran.stdout);
    assert!(ran.stdout.contains("\nplylab test --candidate "), "{}", ran.stdout);
    assert_eq!(ran.stderr, "");

    let (xml, markdown) = (lab.read("out/gate.xml"), lab.read("gate.md"));
    let suite = xml.lines().find(|line| line.contains("<testsuite ")).unwrap();
    for attribute in [r#"name="ci/gate.toml""#, r#"tests="2""#, r#"failures="1""#] {
        assert!(suite.contains(attribute), "{xml}");
    }
    assert!(xml.contains(r#"name="&lt;b&gt;&quot;a|b&quot; &amp; c""#), "{xml}");
    assert_eq!(xml.matches("<failure message=\"rejected after").count(), 1, "{xml}");
    assert!(markdown.contains(r#"| FAILED | &lt;b&gt;"a\|b" &amp; c |"#), "{markdown}");
    assert_eq!(lab.read("summary.md"), format!("earlier\n{markdown}"));
}

#[test]
fn a_slip_in_any_check_is_refused_with_its_line_before_anything_plays() {
    let cases: [(&str, &[&str]); 9] = [
        ("command = 'tset'", &["gate.toml:3", "did you mean \"test\""]),
        ("candidate = ['textbook']", &["gate.toml:1", "no `command`"]),
        ("command = 'test'\ncandidate = ['null_move.rr=3']", &["gate.toml:4", "null_move.r"]),
        ("command = 'test'\nundecided = 'maybe'", &["gate.toml:4", "pass"]),
        ("command = 'test'\nmin_solved = 3", &["gate.toml:4", "unknown key"]),
        ("command = 'test'\ncandidate = ['textbook']\nsprt = [5, 0]", &["gate.toml:5"]),
        ("command = 'test'\ncandidate = ['textbook']\nbook = 'none.epd'", &["ci/none.epd"]),
        ("command = 'bench'", &["signature = N"]),
        (
            "command = 'bench'\nsignature = 1\n[[check]]\nname = 'a'\ncommand = 'bench'\nsignature = 1",
            &["gate.toml:5", "second"],
        ),
    ];
    for (keys, words) in cases {
        let lab = Lab::new();
        gate(&lab, &(check("a", keys) + &check("sound", &stronger())), "").refused(words);
        assert!(!lab.path("results").exists());
    }
    gate(&Lab::new(), "# nothing", "").refused(&["no [[check]]"]);
    gate(&Lab::new(), &check("sound", &stronger()), "--check suond").refused(&["\"sound\""]);
}

#[test]
fn not_worse_fails_only_a_candidate_that_solves_clearly_fewer() {
    let lab = Lab::new();
    // Ra8 mates wherever the king stands, and a search of one node cannot see it.
    let ranks = ["K7", "1K6", "2K5", "3K4", "4K3", "5K2", "6K1", "7K"].into_iter().skip(1);
    let line = |rank| format!("6k1/5ppp/8/8/8/8/{rank}/R7 w - - bm Ra8;\n");
    lab.write("mates.epd", ranks.map(line).collect::<String>());
    let compare = |first: &str, second: &str| {
        let engines = format!("engine = [['textbook', '{first}'], ['textbook', '{second}']]");
        format!("command = 'suite'\nfiles = ['../mates.epd']\n{engines}\nnot_worse = true")
    };
    let file = check("worse", &compare("nodes=1", "nodes=2000"))
        + &check("same", &compare("nodes=1999", "nodes=2000"))
        + &check("better", &compare("nodes=2000", "nodes=1"));
    assert_eq!(passes(&gate(&lab, &file, "--json").exits(1).json()), [false, true, true]);
}

#[test]
fn a_prepared_gate_is_undecided_until_its_shards_are_in_and_then_finds_what_one_machine_does() {
    let lab = Lab::new();
    let capped = |keys: String| keys.replace("games = 400", "games = 60\nresign = '2,200'");
    let file = check("stronger", &capped(stronger()).replace("600", "150"));
    let alone = gate(&lab, &file, "--json").exits(0).json();
    assert!(alone["checks"][0]["power"]["harmless_fail_rate"].as_f64() > Some(0.9), "{alone}");
    gate(&lab, &file, "--prepare --out gate").exits(0);
    gate(&lab, &file.replace("seed = 1", "seed = 2"), "--prepare --out other").exits(0);
    lab.run("resume gate --from other").refused(&["another run"]);
    let waiting = lab.run("resume gate --threads 0 --json").exits(3).json();
    assert_eq!(
        (passes(&waiting), &waiting["checks"][0]["unfinished"]),
        (vec![false], &true.into())
    );

    lab.run("resume gate --shard 1/2").exits(0);
    std::fs::rename(lab.path("gate/checks/1/shards"), lab.path("back")).unwrap();
    let joined = lab.run("resume gate --from back/1-of-2-from-1 --json").exits(0).json();
    lab.run("resume gate --games 2").refused(&["--games"]);
    assert_eq!(detail(&joined, 0), detail(&alone, 0));
    assert!(lab.read("gate/gate.md").contains("Shard 2/2 was missing"));
}

#[test]
fn a_prepared_gate_fails_once_its_shards_have_used_the_files_time() {
    let lab = Lab::new();
    let endless =
        stronger().replace("[0, 150]", "[0, 0.01]").replace("games = 400", "games = 90000");
    gate(&lab, &format!("for = '1s'\n{}", check("a", &endless)), "--prepare --out gate").exits(0);
    let mut waves = (0..20).map(|_| {
        lab.run("resume gate --shard 1/1 --for 1h").exits(0);
        lab.run("resume gate --threads 0")
    });
    let last = waves.find(|ran| !ran.stdout.contains("gate is undecided")).unwrap();
    assert!(last.exits(1).stdout.contains("time ran out"));
}

#[test]
fn a_program_is_never_played_against_a_side_that_was_left_out() {
    let lone = check("a", "command = 'test'\ncandidate = ['cmd=./engine']\nnodes = 9");
    gate(&Lab::new(), &lone, "").refused(&["name both"]);
}
