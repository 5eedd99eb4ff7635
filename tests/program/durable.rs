//! A run survives being stopped, killed and starved of disk, and a bad file is left alone.
#![cfg(unix)]

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rustix::process::Signal;
use serde_json::Value;

use crate::support::background::{start, stop};
use crate::support::common::{Lab, PLYLAB, Ran, worker};
use crate::support::mock::wait_until;

/// The engines are close in strength, and no number of games settles bounds so close.
const ENDLESS: &str =
    "test --each textbook --candidate nodes=420 --baseline nodes=400 --sprt -0.01,0.01 --seed 5";
const DATABASE: &str = "run/run.sqlite";

fn report(lab: &Lab) -> Value {
    lab.run("report run --json").exits(0).json()
}

fn games(lab: &Lab) -> u64 {
    report(lab)["games"].as_u64().unwrap()
}

/// Reads the run while it plays, until the disk holds more than `games_before` games.
fn wait_for_games(lab: &Lab, games_before: u64) {
    wait_until(|| lab.path(DATABASE).exists() && games(lab) > games_before);
}

/// Plays a little more, and compares the whole with a run that was never stopped.
fn assert_ends_as_if_unbroken(lab: &Lab) {
    let cap = games(lab) + 20;
    let resumed = lab.run(&format!("resume run --games {cap} --json")).exits(3).json();
    let unbroken = lab.run(&format!("{ENDLESS} --games {cap} --json")).exits(3).json();
    for key in ["games", "pentanomial", "digest"] {
        assert_eq!(resumed[key], unbroken[key], "{key}");
    }
}

fn finished_run() -> Lab {
    let lab = Lab::new();
    lab.run(&format!("{ENDLESS} --games 60 --out run")).exits(3);
    lab
}

fn assert_refused_untouched(lab: &Lab, commands: &[&str], word: &str) {
    let before = fs::read(lab.path(DATABASE)).unwrap();
    commands.iter().for_each(|command| lab.run(command).refused(&[word]));
    assert!(fs::read(lab.path(DATABASE)).unwrap() == before);
}

#[test]
fn killed_at_twenty_random_moments_a_run_ends_as_an_unbroken_one() {
    let lab = Lab::new();
    let mut random = rand_pcg::Pcg64::seed_from_u64(20);
    let mut child = start(&lab, &format!("{ENDLESS} --threads 1 --out run"));
    wait_for_games(&lab, 0);
    for kill in 0..20 {
        // Every other kill falls around the first batch's write, a second after the start.
        let moment = if kill % 2 == 0 { 0..300 } else { 950..1150 };
        sleep(Duration::from_millis(random.random_range(moment)));
        assert_eq!(stop(child, Signal::KILL).code, -1);
        child = start(&lab, &format!("resume run --threads {}", 1 + kill % 3));
    }
    stop(child, Signal::KILL);
    assert_ends_as_if_unbroken(&lab);
}

#[test]
fn each_signal_keeps_the_games_and_prints_the_command_that_goes_on() {
    let lab = finished_run();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let before = games(&lab);
        let child = start(&lab, "resume run --games 100000 --threads 1 --json");
        wait_for_games(&lab, before);
        let ran = stop(child, signal).exits(130);
        assert!(ran.stderr.contains("To go on: plylab resume run"), "{}", ran.stderr);
        assert_eq!(ran.json(), report(&lab));
    }
    assert_ends_as_if_unbroken(&lab);
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_takes_no_more_gives_exit_4_and_a_run_that_resumes() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let lab = Lab::new();
    let child = start(&lab, &format!("{ENDLESS} --threads 1 --out run --json"));
    wait_for_games(&lab, 0);
    let size = Some(fs::metadata(lab.path(DATABASE)).unwrap().len() + 10_000);
    let limit = Rlimit { current: size, maximum: size };
    prlimit(Some(Pid::from_child(&child)), Resource::Fsize, limit).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(4);
    assert!(ran.stderr.contains("disk full") && ran.stderr.contains("plylab resume run"));
    assert_eq!(ran.json()["digest"], report(&lab)["digest"]);
    assert_ends_as_if_unbroken(&lab);
}

#[test]
fn a_second_process_may_read_a_playing_run_but_not_play_into_it() {
    let lab = Lab::new();
    let child = start(&lab, &format!("{ENDLESS} --threads 1 --out run"));
    wait_for_games(&lab, 0);
    lab.run("resume run").refused(&["already playing"]);
    lab.run(&format!("{ENDLESS} --out run")).refused(&["already holds a run"]);
    assert_eq!(report(&lab)["state"], "playing");
    assert!(lab.run("report run --format pgn").exits(0).stdout.starts_with("[Event"));
    stop(child, Signal::INT).exits(130);
    assert_eq!(report(&lab)["state"], "stopped");
}

#[test]
fn a_damaged_file_is_refused_and_left_as_it_is() {
    let lab = finished_run();
    let sound = fs::read(lab.path(DATABASE)).unwrap();
    let changed_at = |marker: &[u8]| {
        let mut bytes = sound.clone();
        let places = (0..bytes.len()).filter(|&at| sound[at..].starts_with(marker));
        places.for_each(|at| bytes[at + 1] ^= 1);
        bytes
    };
    let cut = sound[..sound.len() / 2].to_vec();
    for bytes in
        [cut, Vec::new(), b"hello".to_vec(), changed_at(b"\"seed\""), changed_at(b" KQkq ")]
    {
        fs::write(lab.path(DATABASE), bytes).unwrap();
        assert_refused_untouched(&lab, &["resume run --games 200", "report run"], "is damaged");
    }
}

#[test]
fn a_newer_format_is_refused_and_left_as_it_is() {
    let lab = finished_run();
    let database = rusqlite::Connection::open(lab.path(DATABASE)).unwrap();
    database.pragma_update(None, "user_version", 9999).unwrap();
    assert_refused_untouched(&lab, &["resume run --games 200", "report run"], "newer plylab");
}

#[test]
fn a_run_of_another_engine_version_reports_but_does_not_resume() {
    let lab = finished_run();
    let database = rusqlite::Connection::open(lab.path(DATABASE)).unwrap();
    let stored: String =
        database.query_row("SELECT settings FROM run", [], |row| row.get(0)).unwrap();
    let other = stored.replace("\"fingerprint\":\"", "\"fingerprint\":\"0");
    let hash = xxhash_rust::xxh3::xxh3_64(other.as_bytes()) as i64;
    database.execute("UPDATE run SET settings = ?, settings_hash = ?", (&other, hash)).unwrap();
    assert_refused_untouched(&lab, &["resume run --games 200"], "plays differently");
    assert_eq!(games(&lab), 60);
}

#[test]
fn a_changed_book_is_refused_and_a_moved_one_can_be_named() {
    let lab = Lab::new();
    let book: String =
        (1..7).map(|n| format!("4k3/pppp4/8/8/8/8/{n}P{}/R3K3 w - -\n", 7 - n)).collect();
    lab.write("book.epd", &book);
    lab.write("moved.epd", book.replace('\n', "\r\n"));
    lab.run(&format!("{ENDLESS} --games 4 --book book.epd --out run")).exits(3);
    lab.write("book.epd", book.replace("R3K3", "Q3K3"));
    assert_refused_untouched(&lab, &["resume run --games 8"], "has changed");
    assert_eq!(lab.run("resume run --games 8 --book moved.epd --json").exits(3).json()["games"], 8);
}

#[test]
fn a_cap_can_be_raised_and_never_lowered() {
    let lab = finished_run();
    assert_refused_untouched(&lab, &["resume run --games 10"], "only raise");
    assert_refused_untouched(&lab, &["resume run --for 1ms"], "whole playing time");
    assert_eq!(lab.run("resume run --json").exits(3).json()["games"], 60);
    let longer = report(&lab)["seconds"].as_f64().unwrap().ceil() as u64 + 1;
    let result = lab.run(&format!("resume run --for {longer}s --json")).exits(3).json();
    assert_eq!(result["state"], "out_of_time");
    assert_ends_as_if_unbroken(&lab);
}

#[test]
fn a_folder_that_is_moved_in_play_is_said_to_be_and_its_games_are_not_called_kept() {
    let lab = Lab::new();
    let child = start(&lab, &format!("{ENDLESS} --threads 1 --out run"));
    wait_for_games(&lab, 0);
    fs::rename(lab.path("run"), lab.path("elsewhere")).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(4);
    ran.says(&["deleted or moved"]);
    assert!(!ran.stderr.contains("disk") && !ran.stderr.contains("resume run"), "{}", ran.stderr);
}

#[test]
fn resume_takes_the_runs_own_threads_and_names_its_workers() {
    let lab = Lab::new();
    let worker = worker("WORKER");
    lab.run(&format!("{ENDLESS} --games 2 --threads 7 {worker} --out run")).exits(3);
    lab.run("resume run --games 4").exits(3).says(&["7 at once", "--worker", PLYLAB]);
}
