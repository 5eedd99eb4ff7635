//! Runs with workers, sound and unsound, play the games of a run without them.
#![cfg(unix)]

use std::fs::File;
use std::sync::LazyLock;

use serde_json::Value;
use shell_words::quote;

use crate::support::common::{Lab, PLYLAB, Ran, worker};

const MATCH: &str =
    "match --engine textbook --engine alpha-beta --nodes 150 --games 40 --seed 5 --json";

static LOCAL_DIGEST: LazyLock<Value> =
    LazyLock::new(|| Lab::new().run(MATCH).exits(0).json()["digest"].clone());

/// A worker that passes on its first `results` results, and does `then` with the next in `$line`.
fn worker_that_after(results: usize, then: &str) -> String {
    worker(&format!(
        r#"WORKER | {{ n=0; while read -r line; do
             case $line in *'"done"'*) n=$((n+1));; esac
             if [ $n -gt {results} ]; then touch failed; {then}; fi
             printf '%s\n' "$line"
           done; }}"#
    ))
}

/// Plays the match with `unsound`, and with a sound worker that is queued until the shell's
/// `condition` holds. What plylab has said so far is in the file `said`.
fn survives(unsound: &str, condition: &str) -> Ran {
    let lab = Lab::new();
    let late = worker(&format!("until {condition}; do sleep 0.1; done; WORKER"));
    let mut command =
        lab.command(&format!("{MATCH} --threads 0 --worker-timeout 1h {unsound} {late}"));
    command.stderr(File::create(lab.path("said")).unwrap());
    let ran = Ran::from(command.output().unwrap());
    let ran = Ran { stderr: lab.read("said"), ..ran }.exits(0);
    assert_eq!(ran.json()["digest"], *LOCAL_DIGEST);
    ran
}

/// The brackets keep it from matching a message that quotes this very command.
const IS_LOST: &str = "grep -q 'is los[t]' said";

#[test]
fn workers_alone_or_beside_threads_give_the_local_digest() {
    let (plain, chatty) = (worker("WORKER"), worker("echo Welcome; printf 'no line end'; WORKER"));
    for machines in [format!("--threads 0 {chatty}"), format!("--threads 1 {plain} {plain}")] {
        let ran = Lab::new().run(&format!("{MATCH} {machines}")).exits(0);
        assert_eq!(ran.json()["digest"], *LOCAL_DIGEST);
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    }
}

#[test]
fn a_test_a_sweep_and_a_tune_end_on_workers_as_they_do_here() {
    for command in [
        "test --each textbook --candidate nodes=300 --baseline nodes=30 --sprt 0,150",
        "sweep --each textbook --vary null_move.r=1,3 --nodes 60 --games 20",
        "tune --engine textbook --param lmr.base --nodes 60 --games 20 --confirm 4",
    ] {
        let run = |machines: &str| Lab::new().run(&format!("{command} --seed 2 --json {machines}"));
        let (here, there) =
            (run("--threads 1"), run(&format!("--threads 0 {0} {0}", worker("WORKER"))));
        assert_eq!(there.exits(here.code).json()["digest"], here.json()["digest"], "{command}");
    }
}

#[test]
fn a_killed_worker_changes_no_game() {
    survives(&worker_that_after(3, "kill -9 0"), IS_LOST).says(&["worker 1", "is lost"]);
}

#[test]
fn a_stalled_worker_is_overtaken_before_it_is_given_up() {
    let ran = survives(&worker_that_after(3, "kill -STOP 0"), "[ -e failed ]");
    assert!(!ran.stderr.contains("is lost"), "{}", ran.stderr);
}

#[test]
fn rubbish_a_changed_result_and_a_repeated_one_each_lose_their_worker() {
    for (then, why) in [
        (r"printf 'rub\377bish\033[2J\n'", "damaged message"),
        (
            r#"line=$(printf %s "$line" | sed 's/half_points":[12]/half_points":0/; s/"moves":/&1/')"#,
            "damaged message",
        ),
        (r#"printf '%s\n' "$line""#, "nobody asked for"),
    ] {
        let ran = survives(&worker_that_after(2, then), IS_LOST);
        ran.says(&["worker 1", why]);
        assert!(!ran.stderr.contains('\u{1b}'));
    }
}

#[test]
fn a_worker_may_be_queued_for_longer_than_the_timeout_and_one_that_never_starts_holds_nothing_up() {
    let (late, never) = (worker("sleep 6; WORKER"), worker("sleep 600"));
    let ran = Lab::new().run(&format!("{MATCH} --threads 0 --worker-timeout 5s {late} {never}"));
    assert_eq!(ran.exits(0).json()["digest"], *LOCAL_DIGEST);
}

#[test]
fn with_no_worker_left_the_run_breaks_off_and_resume_goes_on() {
    for (then, timeout, why, games) in [
        ("kill -9 0", "1h", "has ended", 6..=6),
        // A busy machine may silence it for as long before it is stopped.
        ("kill -STOP 0", "2s", "silent for 2s", 0..=6),
    ] {
        let (lab, only) = (Lab::new(), worker_that_after(3, then));
        let flags = format!("--out run --threads 0 --worker-timeout {timeout} {only}");
        let ran = lab.run(&format!("{MATCH} {flags}")).exits(4);
        ran.says(&[why, "no worker is left", "plylab resume run"]);
        assert!(games.contains(&ran.json()["games"].as_u64().unwrap()), "{}", ran.stdout);
        let flags = format!("--threads 0 --worker-timeout 1h {}", worker("WORKER"));
        let resumed = lab.run(&format!("resume run --json {flags}"));
        assert_eq!(resumed.exits(0).json()["digest"], *LOCAL_DIGEST);
    }
}

#[test]
fn what_is_no_worker_of_this_version_is_refused_by_name() {
    for (line, why) in [
        ("echo 'plylab worker ready: version 0.0.1 (protocol 1)'; sleep 600", "it is plylab 0.0.1"),
        ("yes", "is no `plylab worker`"),
        ("no-such-program", "not found"),
    ] {
        let ran = Lab::new().run(&format!("{MATCH} --threads 0 {}", worker(line))).exits(4);
        ran.says(&[&format!("worker 1 ({line}) cannot play"), why]);
    }
}

#[test]
fn a_worker_with_another_build_of_an_engine_is_refused_by_name() {
    let lab = Lab::new();
    lab.write("engine.sh", format!("exec {} uci", quote(PLYLAB)));
    let flags =
        format!("--nodes 100 --threads 0 {}", worker("echo '# newer' >> engine.sh; WORKER"));
    let ran =
        lab.run(&format!("test --candidate cmd=sh arg=engine.sh name=patch {flags}")).exits(4);
    ran.says(&["worker 1", "cannot play", "engine \"patch\"", "engine.sh has changed"]);
}

#[test]
fn a_worker_reports_an_engines_fault_and_tells_its_clock_factor() {
    let lab = Lab::new();
    lab.write(
        "engine.sh",
        format!("{} uci | sed -u 's/^bestmove.*/bestmove a1a1/'", quote(PLYLAB)),
    );
    let engines = "--engine textbook --engine cmd=sh arg=engine.sh";
    let ran = lab.run(&format!(
        "match {engines} --games 2 --movetime 10 --time-margin 600000 --threads 0 --json {}",
        worker("WORKER")
    ));
    let ran = ran.exits(0);
    assert_eq!(ran.json()["faults"][0]["kind"], "illegal_move");
    assert_eq!(ran.json()["wins"], 2);
    ran.says(&["worker 1 plays 1 at once, with clocks times"]);
}

#[test]
fn a_loss_on_time_while_the_whole_worker_was_suspended_is_played_again() {
    let lab = Lab::new();
    // Only on a worker, and only once, this engine's first search has its worker stopped for longer
    // than the move may take.
    let script = format!(
        r#"while read -r line; do
             if [ -n "$REMOTE" ] && [ "${{line%% *}}" = go ] && mkdir stopped 2>/dev/null; then
               kill -STOP $PPID; sleep 6; kill -CONT $PPID
             fi
             echo "$line"
           done | {} uci"#,
        quote(PLYLAB)
    );
    lab.write("engine.sh", script);
    let flags = format!(
        "--movetime 5 --time-margin 4000 --max-moves 3 --threads 0 {}",
        worker("REMOTE=1 WORKER")
    );
    let ran = lab.run(&format!(
        "match --engine textbook --engine cmd=sh arg=engine.sh --games 2 --json {flags}"
    ));
    assert_eq!(ran.exits(0).json()["faults"], serde_json::json!([]));
    assert!(lab.path("stopped").exists());
}

#[test]
fn an_engine_has_time_to_save_a_file_after_quit_here_and_on_a_worker() {
    for machines in ["--threads 1".to_owned(), format!("--threads 0 {}", worker("WORKER"))] {
        let lab = Lab::new();
        // Only the process that has played a second move is slow, and not those of the checks.
        let script = format!(
            "sed -u '/^quit/q' | tee $$.log | {} uci; if grep -q ' moves ' $$.log; then sleep 2; touch saved; fi",
            quote(PLYLAB)
        );
        lab.write("engine.sh", script);
        let engines = "--engine textbook --engine cmd=sh arg=engine.sh";
        lab.run(&format!("match {engines} --nodes 20 --games 2 --max-moves 3 {machines}")).exits(0);
        assert!(lab.path("saved").exists(), "{machines}");
    }
}

#[test]
fn machines_that_could_play_nothing_are_bad_input() {
    let refused = |flags: &str, word| Lab::new().run(&format!("{MATCH} {flags}")).refused(&[word]);
    refused("--threads 0", "--worker");
    refused("--worker ' '", "needs a command");
    refused("--srun '--time=5'", "--slurm");
    let lab = Lab::new();
    let output = lab.command(&format!("{MATCH} --slurm 2")).env("PATH", lab.path("")).output();
    Ran::from(output.unwrap()).refused(&["srun", "PATH"]);
}
