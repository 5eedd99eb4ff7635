//! Results that must be right with no option typed: endings, figures, and which engine plays.

use serde_json::Value;

#[cfg(unix)]
use crate::support::branches::{branch, git};
use crate::support::common::Lab;
#[cfg(unix)]
use crate::support::common::quoted;
use crate::support::mock::mock;
#[cfg(unix)]
use crate::support::mock::{logged, mock_path, write_script};

/// Engines that agree on who is winning, and then play at random.
fn braggart_and_pessimist() -> String {
    format!(
        "--engine {} name=A --engine {} name=B",
        mock("'score=cp 2000'"),
        mock("'score=cp -2000'")
    )
}

#[test]
fn a_game_is_played_out_however_sure_both_engines_are_unless_resigning_is_asked_for() {
    let wins = |flag| {
        let flags = format!("--nodes 9 --games 2 --max-moves 8 --json {flag}");
        Lab::new().run(&format!("match {} {flags}", braggart_and_pessimist())).json()["wins"].take()
    };
    assert_eq!((wins(""), wins("--resign 3,1000")), (0.into(), 2.into()));
}

#[test]
fn a_long_game_with_level_scores_is_drawn_by_rule_unless_adjudication_is_off() {
    let is_drawn_by_rule = |flag| {
        let (lab, level) = (Lab::new(), mock("'score=cp 0'"));
        // The pawns are locked, as the rule needs moves with no capture or pawn move.
        lab.write("book.epd", "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 0 80");
        let engines = format!("--each {level} --engine name=A --engine name=B option.Style=1");
        let flags = format!("--book book.epd --nodes 9 --games 2 --max-moves 12 --out run {flag}");
        lab.run(&format!("match {engines} {flags}")).exits(0);
        lab.run("report run --format csv").exits(0).stdout.contains("draw_rule")
    };
    assert!(is_drawn_by_rule("") && !is_drawn_by_rule("--adjudicate off"));
}

#[test]
fn winning_every_game_gives_no_elo() {
    for games in [2, 40] {
        let lab = Lab::new();
        let flags = format!("--nodes 9 --games {games} --resign 1,1000 --out run --json");
        let found = lab.run(&format!("match {} {flags}", braggart_and_pessimist())).json();
        assert_eq!((&found["wins"], &found["elo"]), (&games.into(), &Value::Null));
        let text = lab.run("report run").stdout;
        assert!(
            text.contains("A scores 100.0% against B") && text.contains("Elo   | unknown"),
            "{text}"
        );
    }
}

#[test]
fn a_stages_result_gives_a_setting_for_both_sides_where_they_differ() {
    let lab = Lab::new();
    let engine = mock("'declare=Threads type spin default 1 min 1 max 8'");
    lab.write(
        "plylab.toml",
        format!("baseline = \"{engine}\"\nnodes = 9\ngames = 2\nmax_moves = 1\nseed = 1"),
    );
    let text = lab.run("try option.Threads=2").exits(3).stdout;
    assert!(text.contains("nodes=9, Threads=2 against Threads=1"), "{text}");
}

/// A repository whose build copies the mock, or makes a script that starts it with `style.txt`.
#[cfg(unix)]
fn repository(project: &str) -> Lab {
    let lab = Lab::new();
    let mock = quoted(&mock_path());
    write_script(
        &lab,
        "script",
        &format!("exec {mock} log={} $(cat style.txt)", quoted(&lab.path("log"))),
    );
    lab.write("style.txt", "");
    lab.write("plylab.toml", format!("baseline = 'git=main'\n{}", project.replace("MOCK", &mock)));
    git(&lab, "init -q -b main");
    git(&lab, "add script style.txt");
    git(&lab, "commit -qm first");
    lab
}

#[test]
#[cfg(unix)]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn revisions_that_build_the_same_engine_get_the_verdict_for_zero_at_once() {
    for (each, file, is_same) in [
        ("'cmd=script'", "README.md", true),
        ("'cmd=script'", "style.txt", false),
        ("'cmd=script'", "search.c", false),
        ("'cmd=engine', \"build=cp MOCK engine\"", "search.c", true),
        ("'cmd=engine', \"build=cp MOCK engine\"", "net.nnue", false),
        ("'cmd=engine', \"build=cp MOCK engine; cat *.c > search.so; true\"", "search.c", false),
    ] {
        let lab = repository(&format!("each = [{each}]"));
        branch(&lab, "patch", "main", &[(file, "depth=2")]);
        let check = |bounds| {
            format!(
                "[[check]]\nname = '{bounds}'\ncommand = 'test'\ncandidate = 'git=patch'\n\
                 baseline = 'git=main'\nmovetime = 9000\ngames = 2\nmax_moves = 1\nsprt = [{bounds}]\n"
            )
        };
        lab.write("gate.toml", check("-10, 0") + &check("0, 10"));
        let checks = lab.run("gate gate.toml --json").exits(1).json()["checks"].take();
        assert_eq!(checks[0]["passed"], is_same, "{each} {file}: {checks}");
        let detail = checks[1]["detail"].as_str().unwrap();
        assert_eq!(detail.starts_with("rejected at once"), is_same, "{each} {file}: {detail}");
    }
}

#[test]
#[cfg(unix)]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_revision_has_the_options_of_its_project_in_every_command_unless_it_sets_them() {
    let lab = repository("each = ['cmd=script', 'option.Style=7']");
    lab.write("a.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#;");
    let check = "name = 'a'\ncommand = 'suite'\nfiles = ['a.epd']\nnodes = 9\nmin_solved = 1";
    lab.write("gate.toml", format!("[[check]]\n{check}\nengine = 'git=main'"));
    for (command, style) in [
        ("suite a.epd --nodes 9 --engine git=main", "7"),
        ("gate gate.toml", "7"),
        ("suite a.epd --nodes 9 --engine git=main option.style=3", "3"),
    ] {
        lab.write("log", "");
        lab.run(command);
        let mut sent = logged(&lab, "setoption name Style value ");
        sent.dedup();
        assert_eq!(sent, [style], "{command}");
    }
}
