//! Engines that crash, hang, cheat or flood, and a plylab that is stopped under them.
#![cfg(unix)]

use std::os::unix::process::CommandExt;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::json;

use crate::support::common::{Lab, PLYLAB, Ran, quoted};
use crate::support::mock::{any_alive, duel, faults, logged, mock, mock_path, play, transcripts};
use crate::support::mock::{start_until_mid_game, wait_until, write_script};

#[test]
fn one_crash_is_one_loss_and_the_engine_is_started_again() {
    let lab = Lab::new();
    let result = play(&lab, &mock("log=log fault=exit once=crashed"), "--nodes 9").exits(0).json();
    assert_eq!(result["faults"], faults("crash", 1));
    assert_eq!([&result["losses"], &result["draws"]], [1, 1]);
    assert_eq!(logged(&lab, "start ").len(), 3, "the check, the first game and the restart");
    let kept = transcripts(&lab);
    assert!(kept.contains("> go nodes 9") && kept.contains("! mock: assertion failed"), "{kept}");
    for format in ["text", "markdown", "html"] {
        assert!(lab.run(&format!("report run --format {format}")).stdout.contains("crash"));
    }
}

#[test]
fn silence_is_a_timeout_or_a_time_loss_and_the_process_is_gone() {
    // Only the silent engine has a clock, so a busy machine cannot make the other one late.
    for (token, flag, kind) in [("", "--timeout 5", "timeout"), ("tc=0.2", "", "time_loss")] {
        let (lab, silent) = (Lab::new(), mock("log=log fault=hang"));
        let ran = play(&lab, &format!("{silent} {token}"), &format!("--nodes 9 {flag}")).exits(0);
        assert_eq!(ran.json()["faults"], faults(kind, 2));
        assert!(!any_alive(&lab));
    }
}

#[test]
fn a_search_that_keeps_printing_outlasts_the_timeout() {
    let ran = play(&Lab::new(), &mock("fault=talk once=talked"), "--depth 20 --timeout 3");
    assert_eq!(ran.exits(0).json()["faults"], json!([]));
}

#[test]
fn a_time_loss_against_a_bare_king_is_a_draw_and_still_a_fault() {
    let lab = Lab::new();
    lab.write("book.epd", "4k3/8/8/8/8/8/8/R3K3 w - -");
    let engine = format!("{} movetime=300", mock("fault=run_on"));
    for result in [play(&lab, &engine, "--nodes 9"), lab.run("report run --json")] {
        let result = result.exits(0).json();
        assert_eq!(result["faults"], faults("time_loss", 2));
        assert_eq!([&result["draws"], &result["losses"]], [1, 1]);
    }
}

#[test]
fn a_reply_that_is_no_legal_move_is_an_illegal_move() {
    for reply in ["a1a1", "(none)", "0000", "e2e5", ""] {
        let lab = Lab::new();
        let ran = play(&lab, &mock(&format!("log=log 'fault={reply}'")), "--nodes 9").exits(0);
        assert_eq!(logged(&lab, "start ").len(), 3, "the check, the first game and the restart");
        assert_eq!(ran.json()["faults"], faults("illegal_move", 2), "{reply}");
    }
}

#[test]
fn a_second_under_a_move_time_of_100_ms_loses_unless_the_margin_covers_it() {
    let engine = format!("{} movetime=100", mock("fault=slow at=0"));
    let late = play(&Lab::new(), &engine, "--nodes 9").exits(0);
    assert_eq!(late.json()["faults"], faults("time_loss", 2));
    let excused = play(&Lab::new(), &engine, "--nodes 9 --max-moves 1 --time-margin 600000");
    assert_eq!(excused.exits(0).json()["faults"], json!([]));
}

#[test]
fn an_engine_that_overdraws_its_time_on_every_move_loses_on_time() {
    for limit in ["tc=0.2+0.002", "movetime=20"] {
        let engine = format!("{} {limit}", mock("late=30"));
        let ran = play(&Lab::new(), &engine, "--nodes 9 --max-moves 14").exits(0);
        assert_eq!(ran.json()["faults"], faults("time_loss", 2), "{limit}");
    }
}

#[test]
fn more_threads_than_cores_are_refused_under_a_clock_however_they_come_about() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let declaring =
        |default| mock(&format!("'declare=Threads type spin default {default} min 1 max 9999'"));
    let (engine, many) = (declaring(1), cores + 1);
    for command in [
        format!("test --each {engine} --candidate option.Threads={many}"),
        format!("test --each {} --candidate option.Style=1", declaring(many)),
        format!("test --each {engine} --candidate option.Style=1 --threads {many}"),
        format!("test --each {engine} --candidate option.Threads={cores} --threads 2"),
        format!("sweep --each {engine} --vary option.threads=1,{many}"),
        format!("measure --each {engine} --change option.threads={many}"),
        format!("tune --engine {engine} --param Threads=1,1,{many}"),
    ] {
        let lab = Lab::new();
        lab.run(&format!("{command} --tc 100+1 --games 2")).refused(&["each thread needs a core"]);
        let runs = std::fs::read_dir(lab.path("results/runs")).into_iter().flatten().flatten();
        assert!(!runs.into_iter().any(|entry| entry.path().is_dir()), "{command}");
    }
    let engine = format!("{engine} option.Threads={many}");
    play(&Lab::new(), &engine, "--nodes 9").exits(0);
    let worker = quoted(format!("{} worker", quoted(PLYLAB.as_ref())).as_ref());
    let flags = format!("--tc 100+1 --threads 0 --worker {worker}");
    play(&Lab::new(), &engine, &flags).exits(4).says(&["each thread needs a core"]);
}

#[test]
fn a_queue_with_more_games_at_once_than_cores_stops_and_its_change_waits() {
    let lab = Lab::new();
    lab.write("plylab.toml", "baseline = ['textbook']\ntc = '100+1'\nseed = 1");
    lab.run("queue add null_move.r=3").exits(0);
    let many = std::thread::available_parallelism().unwrap().get() + 1;
    lab.run(&format!("queue run --threads {many}")).says(&["each thread needs a core"]);
    assert_eq!(lab.run("queue --json").json()["changes"][0]["state"], "waiting");
}

#[test]
fn an_engine_that_is_late_but_answers_stop_is_not_started_again() {
    let lab = Lab::new();
    let engine = format!("{} movetime=100", mock("log=log fault=run_on"));
    assert_eq!(play(&lab, &engine, "--nodes 9").exits(0).json()["faults"], faults("time_loss", 2));
    assert_eq!(logged(&lab, "start ").len(), 2, "the check and the games");
}

#[test]
fn many_time_losses_bring_a_warning_of_overload() {
    let engine = format!("{} movetime=1", mock("fault=run_on"));
    let lab = Lab::new();
    lab.write("book.epd", format!("{}\n4k3/8/8/8/8/8/8/R3K3 w - -", crate::support::mock::START));
    assert!(play(&lab, &engine, "--nodes 9 --games 4").exits(0).stderr.contains("overloaded"));
}

#[test]
#[cfg(target_os = "linux")]
fn affinity_pins_the_engine_of_a_game_to_one_core() {
    let lab = Lab::new();
    let note_cores = "grep Cpus_allowed_list /proc/$$/status > cores";
    write_script(&lab, "wrapper", &format!("{note_cores}; exec {}", quoted(&mock_path())));
    play(&lab, "cmd=wrapper", "--nodes 9 --affinity").exits(0);
    assert!(lab.read("cores").split_whitespace().last().unwrap().parse::<u32>().is_ok());
}

#[test]
fn too_many_faults_break_the_run_off() {
    let lab = Lab::new();
    let ran = lab.run(&format!(
        "match --engine {} name=A --engine {} --nodes 9 --games 40 --max-faults 3 --threads 1 --json",
        mock("fault=exit"),
        mock("")
    ));
    assert_eq!(ran.exits(4).json()["faults"], faults("crash", 4));
}

#[test]
fn a_crash_at_a_swept_value_records_that_value() {
    let lab = Lab::new();
    let engine = mock("fault=exit when=7");
    lab.run(&format!(
        "sweep --each {engine} --vary option.Style=3,7 --nodes 9 --max-moves 4 --games 400 --max-faults 1 --out run"
    ))
    .exits(4);
    assert!(transcripts(&lab).contains("# option.Style=7"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_flood_or_an_endless_line_costs_bounded_memory() {
    for fault in ["flood", "endless_line"] {
        let lab = Lab::new();
        let engine = format!("{} movetime=400", mock(&format!("fault={fault}")));
        let mut command = lab.command(&duel(&lab, &engine, "--nodes 9 --engine-log --quiet"));
        let mut plylab = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
        let (status, mut peak_kb) = (format!("/proc/{}/status", plylab.id()), 0);
        wait_until(|| {
            let status = std::fs::read_to_string(&status).unwrap();
            let mut from_peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:");
            peak_kb = from_peak.nth(1).map_or(peak_kb, |kb| kb.parse().unwrap());
            plylab.try_wait().unwrap().is_some()
        });
        let ran = Ran::from(plylab.wait_with_output().unwrap()).exits(0);
        assert_eq!(ran.json()["faults"], faults("time_loss", 2));
        assert!((1..80_000).contains(&peak_kb), "{fault}: {peak_kb} kB");
    }
}

#[test]
fn killing_plylab_kills_even_a_hung_engine_behind_a_wrapper() {
    let lab = Lab::new();
    write_script(&lab, "wrapper", &format!("{} log=log fault=hang\nexit", quoted(&mock_path())));
    let mut command = lab.command(&duel(&lab, "cmd=wrapper", "--nodes 9"));
    let mut plylab = start_until_mid_game(&lab, &mut command);
    assert!(any_alive(&lab));
    plylab.kill().unwrap();
    plylab.wait().unwrap();
    wait_until(|| !any_alive(&lab));
}

#[test]
fn ctrl_c_is_no_fault_and_the_game_is_played_again() {
    let lab = Lab::new();
    let mut command = lab.command(&duel(&lab, &mock("log=log fault=hang once=hung"), "--nodes 9"));
    let plylab = start_until_mid_game(&lab, command.process_group(0));
    wait_until(|| lab.path("hung").exists());
    kill_process_group(Pid::from_child(&plylab), Signal::INT).unwrap();
    Ran::from(plylab.wait_with_output().unwrap()).exits(130);
    assert!(!any_alive(&lab));
    let result = lab.run("resume run --json").exits(0).json();
    assert_eq!((&result["games"], &result["faults"]), (&json!(2), &json!([])));
}

#[test]
fn the_time_for_which_plylab_is_suspended_is_not_charged_to_the_engine() {
    let lab = Lab::new();
    // It answers only when it is told to, and each of its moves has the whole of its time.
    let engine = format!("{} movetime=4000", mock("log=log fault=wait once=waits"));
    let mut command = lab.command(&duel(&lab, &engine, "--nodes 9 --max-moves 2"));
    let plylab = start_until_mid_game(&lab, &mut command);
    kill_process(Pid::from_child(&plylab), Signal::STOP).unwrap();
    std::thread::sleep(Duration::from_secs(5));
    lab.write("answer", "");
    kill_process(Pid::from_child(&plylab), Signal::CONT).unwrap();
    assert_eq!(Ran::from(plylab.wait_with_output().unwrap()).exits(0).json()["faults"], json!([]));
}

#[test]
fn sixty_four_games_at_once_outgrow_a_low_soft_limit_on_descriptors() {
    let lab = Lab::new();
    let arguments = format!(
        "match --engine {} --engine {} option.Style=1 --nodes 9 --max-moves 3 --games 128 --threads 64 --seed 1 --json",
        mock("load=500"),
        mock("")
    );
    let result = lab.run_under("-S -n 128", &arguments).exits(0).json();
    assert_eq!((&result["games"], &result["faults"]), (&json!(128), &json!([])));
}
