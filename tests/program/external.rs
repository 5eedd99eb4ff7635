//! External engines: the check before the first game, the protocol and the clocks.

use serde_json::json;

use crate::support::common::Lab;
use crate::support::mock::{duel, heard_by_process, logged, mock, play, transcripts};

#[test]
fn a_mistyped_option_or_value_is_refused_before_any_game() {
    for (token, words) in [
        ("option.Stile=3", &["Stile", "did you mean \"Style\""][..]),
        ("option.Style=1001", &["Style", "0 to 1000"]),
        ("option.Style=high", &["Style", "whole number"]),
        ("option.UCI_Chess960=true", &["--chess960"]),
    ] {
        let lab = Lab::new();
        play(&lab, &format!("{} {token}", mock("log=log")), "--nodes 9").refused(words);
        assert!(logged(&lab, "go").is_empty() && !lab.path("run").exists());
    }
}

#[test]
fn a_program_that_is_missing_or_not_executable_is_refused() {
    let lab = Lab::new();
    lab.write("notes", "text");
    play(&lab, "cmd=./nowhere", "--nodes 9").refused(&["cannot find", "nowhere"]);
    play(&lab, "'cmd=python3 engine.py'", "--nodes 9").refused(&["arg="]);
    #[cfg(unix)]
    play(&lab, "cmd=notes", "--nodes 9").refused(&["not executable"]);
}

#[test]
fn an_engine_that_dies_in_every_search_is_refused_with_its_last_words() {
    let ran = play(&Lab::new(), &mock("fault=exit at=0"), "--nodes 9");
    ran.refused(&[": 3", "mock: assertion failed"]);
}

#[test]
#[cfg(unix)]
fn a_program_that_does_not_speak_uci_is_refused() {
    play(&Lab::new(), "cmd=cat", "--nodes 9 --timeout 1").refused(&["uciok", "--timeout"]);
}

#[test]
fn an_engine_that_searches_on_past_its_limit_is_refused() {
    let engine = mock("fault=run_on at=0");
    play(&Lab::new(), &engine, "--nodes 1000").refused(&["ignores `go nodes`"]);
    play(&Lab::new(), &engine, "--depth 3").refused(&["ignores `go depth`"]);
}

#[test]
fn an_engine_that_misses_its_node_limit_is_warned_of_and_one_far_past_it_is_refused() {
    let ran = |script| play(&Lab::new(), &mock(script), "--nodes 5000");
    assert!(!ran("nodes=6000").exits(0).stderr.contains("go nodes"));
    ran("nodes=20000").exits(0).says(&["may ignore `go nodes`", "5000 nodes, it reported 20000"]);
    ran("nodes=10").exits(0).says(&["may ignore `go nodes`", "5000 nodes, it reported 10"]);
    ran("nodes=900000").refused(&["ignores `go nodes`", "after 900000"]);
}

#[test]
fn an_engine_that_waits_for_stop_under_a_move_time_is_refused() {
    let ran = play(&Lab::new(), &mock("fault=run_on at=0"), "--movetime 50");
    ran.refused(&["ignores `go movetime`"]);
}

#[test]
fn the_trial_is_the_first_step_of_the_first_game() {
    for limit in
        ["--nodes 123456789", "--depth 40", "--movetime 90000", "--tc 40/600+5", "--tc 0+5"]
    {
        let lab = Lab::new();
        lab.write("book.epd", "6kr/8/8/8/8/8/8/K7 w k - 3 20");
        play(&lab, &mock("log=log"), &format!("{limit} --chess960 --max-moves 1")).exits(0);
        let heard = heard_by_process(&lab);
        let [trial, game] =
            [0, 1].map(|process| heard[process].lines().take(6).collect::<Vec<_>>());
        assert_eq!(trial, game);
        let is_other_search = |line: &str| line.starts_with("go") && line != game[5];
        assert!(
            game[5].starts_with("go") && !heard[0].lines().any(is_other_search),
            "{}",
            heard[0]
        );
    }
}

#[test]
fn the_trial_does_not_wait_for_a_long_search_and_holds_nothing_against_it() {
    let lab = Lab::new();
    let ran = play(&lab, &mock("fault=hang at=0 once=hung"), "--tc 36000").exits(0);
    assert_eq!(ran.json()["faults"], json!([]));
    assert!(lab.path("hung").exists() && !ran.stderr.contains("trial"), "{}", ran.stderr);
}

#[test]
fn an_engine_that_keeps_state_past_ucinewgame_is_found_out() {
    let warns = |script| {
        play(&Lab::new(), &mock(script), "--nodes 9").exits(0).stderr.contains("after `ucinewgame`")
    };
    assert!(warns("forgetful=no") && !warns(""));
}

#[test]
fn increments_come_with_every_clock_and_a_clock_of_no_time_starts_with_one() {
    for (tc, first) in [
        ("20", "wtime 20000 btime 20000 winc 0 binc 0"),
        ("0+9", "wtime 9000 btime 9000 winc 9000 binc 9000"),
    ] {
        let lab = Lab::new();
        let ran = play(&lab, &mock("log=log needs=binc"), &format!("--tc {tc}")).exits(0);
        assert_eq!((&ran.json()["faults"], &*logged(&lab, "go ")[1]), (&json!([]), first));
    }
}

#[test]
fn pondering_is_turned_off_unless_the_user_sets_it() {
    for (token, sent) in [("", "false"), ("option.Ponder=true", "true")] {
        let lab = Lab::new();
        let engine = mock("log=log 'declare=Ponder type check default true'");
        play(&lab, &format!("{engine} {token}"), "--nodes 9").exits(0);
        assert_eq!(logged(&lab, "setoption name Ponder value "), [sent, sent]);
    }
}

#[test]
fn failed_copy_protection_is_refused_and_a_missing_registration_is_answered() {
    let lab = Lab::new();
    play(&lab, &mock("'greeting=copyprotection error'"), "--nodes 9").refused(&["copyprotection"]);
    let ran = play(&lab, &mock("log=log 'greeting=registration error'"), "--nodes 9");
    ran.exits(0).says(&["not registered"]);
    assert_eq!(logged(&lab, "register "), ["later", "later"]);
}

#[test]
fn the_bench_signature_must_match() {
    let lab = Lab::new();
    play(&lab, &format!("{} bench=4243", mock("")), "--nodes 9").refused(&["4242", "4243"]);
    play(&lab, &format!("{} bench=4242", mock("")), "--nodes 9").exits(0);
}

#[test]
fn risky_defaults_are_named_unless_the_user_set_them() {
    for (option, name, value) in [
        ("OwnBook type check default true", "OwnBook", "true"),
        ("Threads type spin default 2 min 1 max 8", "Threads", "2"),
    ] {
        let engine = mock(&format!("'declare={option}'"));
        let advice = format!("set option.{name}=");
        assert!(play(&Lab::new(), &engine, "--nodes 9").exits(0).stderr.contains(&advice));
        let chosen = format!("{engine} option.{name}={value}");
        assert!(!play(&Lab::new(), &chosen, "--nodes 9").exits(0).stderr.contains(&advice));
    }
}

#[test]
fn an_engines_own_book_is_off_unless_the_user_sets_it() {
    for (token, sent) in [("", "false"), ("option.OwnBook=true", "true")] {
        let lab = Lab::new();
        let engine = mock("log=log 'declare=OwnBook type check default true'");
        play(&lab, &format!("{engine} {token}"), "--nodes 9").exits(0);
        assert_eq!(logged(&lab, "setoption name OwnBook value "), [sent, sent]);
    }
}

#[test]
fn one_process_plays_every_game_and_hears_the_protocol_in_order() {
    let lab = Lab::new();
    let engine = format!("{} option.style=5 option.STYLE=7", mock("log=log line=e2e4"));
    play(&lab, &engine, "--nodes 9 --max-moves 1").exits(0);
    let log = lab.read("log");
    let heard: Vec<_> = log.rsplit("start ").next().unwrap().lines().skip(1).collect();
    let first_game =
        "uci|setoption name Style value 7|ucinewgame|isready|position startpos|go nodes 9";
    assert_eq!(heard[..6].join("|"), first_game);
    assert_eq!(heard[6..8], ["ucinewgame", "isready"]);
    assert!(heard[8].starts_with("position startpos moves "));
    assert_eq!(heard[9..], ["go nodes 9", "quit"]);
}

#[test]
fn arguments_reach_the_engine_untouched_and_it_runs_in_its_folder() {
    let lab = Lab::new();
    lab.write("my dir/file", "");
    play(&lab, &format!("{} 'dir=my dir'", mock("'log=$HOME; *'")), "--nodes 9").exits(0);
    assert!(lab.read("my dir/$HOME; *").contains("go nodes 9"));
}

#[test]
fn loading_costs_no_time_on_the_clock() {
    let lab = Lab::new();
    let ran = play(&lab, &mock("log=log load=4000"), "--tc 3").exits(0);
    assert_eq!(ran.json()["faults"], json!([]));
    assert_eq!(logged(&lab, "go ")[1], "wtime 3000 btime 3000 winc 0 binc 0");
}

#[test]
fn moves_to_go_count_down_and_start_again() {
    let lab = Lab::new();
    play(&lab, &mock("log=log"), "--tc 3/1 --time-margin 20000").exits(0);
    let go = logged(&lab, "go ");
    let counts = go[1..].iter().filter_map(|line| Some(line.split_once("movestogo ")?.1));
    assert_eq!(counts.take(4).collect::<Vec<_>>(), ["3", "2", "1", "3"]);
}

#[test]
fn time_odds_show_each_engine_both_clocks() {
    let lab = Lab::new();
    play(&lab, &format!("{} tc=20+0.2", mock("log=log")), "--tc 10+0.1").exits(0);
    assert_eq!(logged(&lab, "go ")[1], "wtime 20000 btime 10000 winc 200 binc 100");
}

#[test]
fn junk_around_the_replies_changes_nothing() {
    let digest =
        |script| play(&Lab::new(), &mock(script), "--nodes 9").exits(0).json()["digest"].take();
    assert_eq!(
        [digest("noisy="), digest("fault=twice"), digest("pv=a1h8")],
        [(); 3].map(|()| digest(""))
    );
}

#[test]
fn the_engine_log_keeps_the_traffic_of_games_without_a_fault() {
    let lab = Lab::new();
    lab.run(&duel(&lab, &mock("line=e2e4"), "--nodes 9 --max-moves 1 --engine-log")).exits(0);
    assert!(transcripts(&lab).contains("< bestmove e2e4"));
}

#[test]
fn an_engine_has_time_to_save_a_file_after_quit() {
    let lab = Lab::new();
    play(&lab, &mock("save=learned"), "--nodes 9").exits(0);
    assert_eq!(lab.read("learned"), "saved");
}

#[test]
fn illegal_principal_variations_are_counted_and_shown_but_are_no_faults() {
    let lab = Lab::new();
    let result = play(&lab, &mock("pv=a1h8"), "--nodes 9").exits(0).json();
    assert_eq!(result["illegal_pvs"], json!([{"engine": "A", "count": 12}]));
    assert_eq!(result["faults"], json!([]));
    assert!(lab.run("report run").stdout.contains("illegal move in 12"));
    assert!(transcripts(&lab).contains("a1h8 is illegal in pv "));
}
