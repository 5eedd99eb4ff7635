//! A queue that is changed, killed or denied its disk while it plays.
#![cfg(unix)]

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::background::{start, stop};
use crate::support::common::Lab;
use crate::support::mock::{mock, wait_until};
use crate::support::queued::{change, states};

/// Every game is cut short as a draw, and no number of them settles bounds so close.
fn project() -> Lab {
    let (lab, baseline) = (Lab::new(), json!(shell_words::split(&mock("")).unwrap()));
    let keys = "nodes = 9\nmax_moves = 3\nsprt = [-0.01, 0.01]\nseed = 1\nthreads = 1";
    lab.write("plylab.toml", format!("baseline = {baseline}\n{keys}"));
    lab
}

fn add(lab: &Lab, style: u32, flags: &str) {
    lab.run(&format!("queue add option.Style={style} --name {style} {flags}")).exits(0);
}

fn queue(lab: &Lab) -> Value {
    lab.run("queue --json").exits(0).json()
}

fn games(lab: &Lab, name: &str) -> u64 {
    change(&queue(lab), name)["stages"][0]["games"].as_u64().unwrap_or(0)
}

/// The digest of each stage of each change.
fn digests(lab: &Lab) -> Vec<Value> {
    let queue = queue(lab);
    let stages =
        queue["changes"].as_array().unwrap().iter().flat_map(|it| it["stages"].as_array().unwrap());
    stages
        .map(|it| {
            lab.run(&format!("report {} --json", it["run_dir"])).exits(0).json()["digest"].clone()
        })
        .collect()
}

#[test]
fn add_and_drop_reach_a_queue_that_plays_and_a_second_queue_run_is_refused() {
    let lab = project();
    let child = start(&lab, "queue run --wait --quiet");
    add(&lab, 1, "");
    wait_until(|| games(&lab, "1") > 0);
    lab.run("queue run").refused(&["another `plylab queue run`"]);
    let page = || std::fs::read_to_string(lab.path("results/queue/queue.html"));
    wait_until(|| page().is_ok_and(|page| page.contains("http-equiv=\"refresh\"")));

    add(&lab, 2, "--priority 1");
    wait_until(|| states(&queue(&lab)) == ["2 playing", "1 waiting"] && games(&lab, "2") > 0);
    let before = games(&lab, "1");
    lab.run("queue drop 2").exits(0);
    wait_until(|| games(&lab, "1") > before);
    stop(child, Signal::INT).exits(130);
    assert_eq!(states(&queue(&lab)), ["1 waiting", "2 dropped"]);
    assert_eq!(queue(&lab)["games"], games(&lab, "1") + games(&lab, "2"));
    lab.run("queue run --for 100ms").exits(3);
}

#[test]
fn an_interrupted_try_goes_on_when_it_is_given_again() {
    let lab = project();
    let child = start(&lab, "try option.Style=1 --name 1");
    wait_until(|| !states(&queue(&lab)).is_empty() && games(&lab, "1") > 0);
    lab.run("try option.Style=1 --name 1").refused(&["already trying"]);
    assert_eq!(states(&lab.run("queue run --json").exits(0).json()), ["1 playing"]);
    stop(child, Signal::INT).exits(130);
    let before = games(&lab, "1");
    let child = start(&lab, "try option.Style=1 --name 1");
    wait_until(|| games(&lab, "1") > before);
    stop(child, Signal::INT).exits(130);
    assert_eq!(digests(&lab).len(), 1);
}

#[test]
fn killed_at_random_moments_a_queue_ends_as_an_unbroken_one() {
    const RUN: &str = "queue run --games 300 --quiet";
    let [killed, unbroken] = [(); 2].map(|()| project());
    for style in 1..=4 {
        [&killed, &unbroken].into_iter().for_each(|lab| add(lab, style, ""));
    }
    unbroken.run(RUN).exits(0);
    let (mut random, mut kills) = (rand_pcg::Pcg64::seed_from_u64(1), 0);
    // The waits grow, so that it ends on a slow machine too.
    for longest_ms in (1..).map(|round| 25 * round) {
        let child = start(&killed, RUN);
        std::thread::sleep(Duration::from_millis(random.random_range(0..longest_ms)));
        let ran = stop(child, Signal::KILL);
        if ran.code != -1 {
            ran.exits(0);
            break;
        }
        kills += 1;
        assert!(states(&queue(&killed)).iter().all(|state| !state.ends_with("playing")));
    }
    assert!(kills > 0);
    assert_eq!(
        (queue(&killed)["games"].clone(), digests(&killed)),
        (json!(1200), digests(&unbroken))
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_takes_no_more_gives_exit_4_and_fails_no_change() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    use crate::support::common::Ran;

    let lab = project();
    add(&lab, 1, "");
    add(&lab, 2, "");
    let child = start(&lab, "queue run --quiet");
    wait_until(|| games(&lab, "1") > 0);
    let limit = Rlimit { current: Some(1000), maximum: Some(1000) };
    prlimit(Some(Pid::from_child(&child)), Resource::Fsize, limit).unwrap();
    Ran::from(child.wait_with_output().unwrap()).exits(4).says(&["`plylab queue run` goes on"]);
    assert_eq!(states(&queue(&lab)), ["1 waiting", "2 waiting"]);
    let (before, child) = (games(&lab, "1"), start(&lab, "queue run --quiet"));
    wait_until(|| games(&lab, "1") > before);
    stop(child, Signal::TERM).exits(130);
}

#[test]
fn a_worker_is_started_once_for_all_changes() {
    let lab = project();
    (1..=3).for_each(|style| add(&lab, style, ""));
    crate::support::mock::write_script(
        &lab,
        "box",
        &format!("echo >> starts; exec '{}' worker", crate::support::common::PLYLAB),
    );
    let played = lab.run("queue run --threads 0 --worker ./box --games 4 --json").exits(0).json();
    assert_eq!((played["games"].clone(), lab.read("starts")), (json!(12), "\n".into()));
}
