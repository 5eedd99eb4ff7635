//! A worker that lacks an engine gets it from the run, and never plays another in its place.
#![cfg(target_os = "linux")]

use std::fs;

use shell_words::quote;

use crate::support::common::{Lab, PLYLAB, Ran, quoted, worker};
use crate::support::git::sh;
use crate::support::mock::{mock_path, write_script};

const MATCH: &str = "match --nodes 50 --games 4 --max-moves 5 --seed 1 --json --engine textbook";

fn mock() -> String {
    quoted(&mock_path())
}

/// Plays on one worker, which starts after `first`, in the folder `box`, with a cache of its own.
fn on_box(lab: &Lab, first: &str, command: &str) -> Ran {
    let home = "mkdir -p box; cd box; HOME=$PWD XDG_CACHE_HOME=$PWD/cache";
    // Workers start before the run has copied its engines, and `first` may remove one.
    let _ = fs::remove_dir_all(lab.path("results"));
    let wait = "until ls results/runs/*/engines/*/engine >/dev/null 2>&1; do sleep 0.05; done";
    let worker = worker(&format!("{wait}; {first}; {home} WORKER"));
    let mut command = lab.command(&format!("{command} --threads 0 {worker}"));
    command.env("HOME", lab.path("")).output().unwrap().into()
}

#[test]
fn a_missing_program_is_fetched_once_and_again_only_if_its_copy_is_damaged() {
    let (lab, command) = (Lab::new(), format!("{MATCH} --engine cmd=./engine"));
    // The comment makes it a file of several parts.
    let write =
        || write_script(&lab, "engine", &format!("exec {}\n#{}", mock(), "x".repeat(200_000)));
    write();
    let digest = lab.run(&command).exits(0).json()["digest"].clone();
    for (first, fetches) in [("true", 1), ("true", 0), ("truncate -s 9 box/cache/*/*/*/engine", 1)]
    {
        write();
        let ran = on_box(&lab, &format!("rm engine; {first}"), &command).exits(0);
        assert_eq!(ran.json()["digest"], digest);
        assert_eq!(ran.stderr.matches("fetching engine").count(), fetches, "{}", ran.stderr);
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    }
}

/// `/proc/self/cwd` gives the run and the worker different files under one name.
#[test]
fn a_named_file_that_differs_on_the_worker_is_fetched() {
    let declare = "'arg=declare=Net type string default /proc/self/cwd/net'";
    for tokens in [format!("{declare} option.Net=/proc/self/cwd/net"), declare.to_owned()] {
        let lab = Lab::new();
        write_script(&lab, "engine", &format!("exec {} log=$HOME/log \"$@\"", mock()));
        lab.write("net", "the run's");
        lab.write("box/net", "the box's");
        on_box(&lab, "rm engine", &format!("{MATCH} --engine cmd=./engine {tokens}")).exits(0);
        let log = lab.read("box/log");
        let given = log.lines().filter_map(|line| line.strip_prefix("setoption name Net value "));
        let contents: Vec<_> = given.map(|path| fs::read_to_string(path).unwrap()).collect();
        assert!(!contents.is_empty() && contents.iter().all(|it| it == "the run's"), "{log}");
    }
}

#[test]
fn an_engine_that_would_play_on_without_a_file_that_nothing_names_is_refused() {
    let lab = Lab::new();
    let script = format!("exec {} \"score=cp $(cat ~/net 2>/dev/null || echo 0)\"", mock());
    write_script(&lab, "engine", &script);
    lab.write("net", "25");
    let command = format!("{MATCH} --engine cmd=./engine name=patch");
    let ran = on_box(&lab, "rm engine", &command).exits(4);
    ran.says(&["worker 1", "engine \"patch\"", "plays differently", "no worker is left"]);
}

#[test]
fn an_engine_whose_searches_never_repeat_plays_with_a_warning() {
    let lab = Lab::new();
    // Its score is the number of times that it has been started.
    let starts = quoted(&lab.path("starts"));
    let script = format!("echo >> {starts}; exec {} \"score=cp $(wc -l < {starts})\"", mock());
    write_script(&lab, "engine", &script);
    let ran = on_box(&lab, "rm engine", &format!("{MATCH} --engine cmd=./engine")).exits(0);
    ran.says(&["warning", "does not repeat a search"]);
}

#[test]
fn a_sweep_over_names_of_files_is_refused_by_a_worker_that_fetched_the_engine() {
    let lab = Lab::new();
    write_script(&lab, "engine", &format!("exec {} 'declare=Net type string default'", mock()));
    let sweep = "sweep --each cmd=./engine --vary option.Net=a.nn,b.nn --nodes 50 --games 8";
    on_box(&lab, "rm engine", sweep).exits(4).says(&["option.Net=", "may name a file"]);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_binary_that_cannot_start_on_a_worker_is_built_there_or_refused_by_name() {
    let lab = Lab::new();
    // Like a build for the processor at hand, it runs only where it was made.
    let build = format!(
        r#"printf '#!/bin/sh\n[ "$CPU" = "%s" ] || kill -ILL $$\nexec %s\n' "$CPU" {} > engine; chmod +x engine"#,
        quote(&mock())
    );
    lab.write("repo/build.sh", build);
    sh(&lab, "git init -q; git add .; git commit -qm first; sh build.sh");

    let revision = format!("{MATCH} --engine git=HEAD repo=repo 'build=sh build.sh' cmd=engine");
    let built = on_box(&lab, "export CPU=old", &revision).exits(0);
    built.says(&["building the engines here"]);
    assert_eq!(built.json()["digest"], lab.run(&revision).exits(0).json()["digest"]);

    let binary = format!("{MATCH} --engine cmd=repo/engine name=patch");
    let refused = on_box(&lab, "rm repo/engine; export CPU=old", &binary).exits(4);
    refused.says(&["worker 1", "cannot play", "engine \"patch\"", "SIGILL"]);
}

/// The worker has the run's home folder, and so its very binary at the same path.
#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_worker_that_shares_the_cache_builds_its_own_if_the_runs_binary_cannot_search() {
    let lab = Lab::new();
    // It greets on any processor. Neither the build nor its key can tell the two machines apart.
    let build = format!(
        r#"made=$(sh {}); echo '#!/bin/sh' > engine; chmod +x engine
        echo "[ \"\$(sh {0})\" = '$made' ] || set -- fault=exit at=0; exec {} \"\$@\"" >> engine"#,
        quoted(&lab.write("processor", "echo new$BOX")),
        mock()
    );
    lab.write("repo/build.sh", build);
    sh(&lab, "git init -q; git add .; git commit -qm first");
    let revision = format!("{MATCH} --engine git=HEAD repo=repo 'build=sh build.sh' cmd=engine");
    let ran = lab.run(&format!("{revision} --threads 0 {}", worker("BOX=old WORKER"))).exits(0);
    ran.says(&["building the engines here"]);
    assert_eq!(ran.json()["digest"], lab.run(&revision).exits(0).json()["digest"]);
}

#[test]
fn a_crash_that_only_a_workers_processor_causes_is_never_scored() {
    // In any search, also of an engine that knows only clocks; and only once a game is under way.
    for (cases, limit) in [
        ("go*) $die -SEGV $$", "--nodes 50"),
        ("'go depth'*) continue;; go*) $die -SEGV $$", "--tc 9+1"),
        ("*moves*) $die -ILL $$", "--nodes 50"),
    ] {
        let lab = Lab::new();
        let script = format!(
            "die=${{BOX:-true}}; mkfifo in$$; {} < in$$ & exec > in$$
             while read -r line; do case $line in {cases};; esac; echo \"$line\"; done",
            mock(),
        );
        write_script(&lab, "engine", &script);
        let worker = worker("BOX=kill WORKER");
        let games = MATCH.replace("--nodes 50", limit);
        let ran = lab.run(&format!("{games} --engine cmd=./engine --threads 0 {worker}"));
        ran.exits(4).says(&["worker 1", "no worker is left"]);
    }
}

#[test]
#[ignore = "needs git and unshare"]
fn a_worker_gets_the_files_outside_git_for_the_runs_binary_and_for_its_own_build() {
    for processor in ["", "old"] {
        let lab = Lab::new();
        let engine =
            format!("[ \"$CPU\" = 'MADE' ] && exec {} \"score=cp $(cat nets/a.nn)\"", mock());
        write_script(&lab, "repo/source", &engine);
        lab.write("repo/build.sh", "sed s/MADE/$CPU/ source > engine; chmod +x engine");
        sh(&lab, "git init -q; git add .; git commit -qm first; mkdir nets; echo 25 > nets/a.nn");
        let tokens = "git=HEAD repo=repo 'build=sh build.sh' cmd=engine file=nets/a.nn";
        let command = format!("{MATCH} --engine {tokens}");
        let digest = lab.run(&command).exits(0).json()["digest"].clone();
        // It sees neither the run's checkout, nor its folder, nor the user's network.
        let hide = "for dir in .cache results repo/nets; do mount -t tmpfs none $dir; done";
        let hidden = format!("{hide}; CPU={processor} {} worker --threads 1", quote(PLYLAB));
        let worker = format!("unshare -rm sh -ec {}", quote(&hidden));
        let ran = lab.run(&format!("{command} --threads 0 --worker {}", quote(&worker))).exits(0);
        ran.says(&["fetching a.nn"]);
        assert_eq!(ran.stderr.contains("building the engines here"), processor == "old");
        assert_eq!(ran.json()["digest"], digest);
    }
}
