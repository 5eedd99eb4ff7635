//! The scripts of the GitHub action, in a checkout like a runner's and against a stand-in for GitHub.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::common::{Lab, PLYLAB, Ran, quoted};
use crate::support::git::sh_in;
use crate::support::mock::{mock_path, write_script};

/// The comments of pull request 7.
type Comments = Arc<Mutex<Vec<Value>>>;

/// Serves the files of `release`, and the pull request with this head. It gives its address.
fn serve(release: PathBuf, head: String, comments: Comments) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |request: &str, body: &[u8]| {
        let comments = &mut *comments.lock().unwrap();
        let sent = || serde_json::from_slice::<Value>(body).unwrap()["body"].clone();
        let reply = match request.replace("/repos/an/engine/", "").as_str() {
            "GET pulls?per_page=100&page=1" => json!([{"number": 6, "head": {"sha": "0"}}]),
            "GET pulls?per_page=100&page=2" => json!([{"number": 7, "head": {"sha": head}}]),
            "GET issues/7/comments?per_page=100&page=1" => json!(comments),
            "POST issues/7/comments" => {
                let user = json!({"login": "github-actions[bot]"});
                comments.push(json!({"id": comments.len(), "user": user, "body": sent()}));
                json!({})
            }
            "PATCH issues/comments/1" => std::mem::replace(&mut comments[1]["body"], sent()),
            later if later.contains("&page=") => json!([]),
            file => {
                let start =
                    format!("GET /the/lab/releases/download/v{}/", env!("CARGO_PKG_VERSION"));
                return std::fs::read(release.join(file.strip_prefix(&start)?)).ok();
            }
        };
        Some(reply.to_string().into_bytes())
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let lines = reader.by_ref().lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let length =
                head.iter().find_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap_or(0)];
            reader.read_exact(&mut body).unwrap();
            let reply = answer(head[0].trim_end_matches(" HTTP/1.1"), &body);
            let status = if reply.is_some() { "200 OK" } else { "404 Not Found" };
            let start = format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\n");
            (&stream).write_all(&[start.into_bytes(), reply.unwrap_or_default()].concat()).unwrap();
        }
    });
    address
}

/// Main has moved before the merge was made, and again after it, to an engine that does not start.
/// Each `.n` file adds 1,000 to the bench.
fn pull_request(signature: u32) -> Lab {
    let lab = Lab::new();
    let bench = "[ \"$1\" != bench ] || exec echo $(ls *.n | wc -l)000 nodes 1 nps";
    write_script(&lab, "origin/engine", &format!("{bench}\nexec {}", quoted(&mock_path())));
    lab.write(
        "origin/plylab.toml",
        "baseline = ['git=main']\neach = ['cmd=engine']\nnodes = 9\nmax_moves = 1\n\
         charge_speed = false\nnotify = 'touch notified'",
    );
    let script = format!(
        "add() {{ touch $1.n; git add .; git commit -qm \"$1\" -m \"Bench: $2\"; }}
         git init -qb main; add first 1000
         git checkout -qb 'x$(touch${{IFS}}run)'; add change {signature}
         git checkout -q main; add other 2000
         git checkout -q --detach; git merge -q --no-ff -m Merge @{{-2}}
         git update-ref refs/pull/7/merge HEAD
         git checkout -q main; echo broken > engine; add later 3000
         git init -q ../work; cd ../work; git remote add origin ../origin
         git fetch -q origin '+refs/heads/*:refs/remotes/origin/*' +refs/pull/7/merge:refs/remotes/pull/7/merge
         git checkout -q --force refs/remotes/pull/7/merge"
    );
    sh_in(&lab, "origin", &script);
    lab
}

/// Runs a script of the action as a step of `job`, which has a runner of its own.
fn step(lab: &Lab, job: &str, line: &str, server: &str) -> Ran {
    lab.write(&format!("{job}/output"), "");
    let action = Path::new(env!("CARGO_MANIFEST_DIR")).join("action");
    let path = [Path::new(PLYLAB).parent().unwrap(), &action].map(|dir| dir.display().to_string());
    let mut command = Command::new("sh");
    command.args(["-ec", line]).current_dir(lab.path("work")).envs([
        ("PATH", format!("{}:{}", path.join(":"), std::env::var("PATH").unwrap()).as_str()),
        ("GITHUB_EVENT_NAME", "pull_request"),
        ("GITHUB_REF", "refs/pull/7/merge"),
        ("GITHUB_BASE_REF", "main"),
        ("GITHUB_SHA", &sh_in(lab, "work", "git rev-parse HEAD")),
        ("GITHUB_REPOSITORY", "an/engine"),
        ("GITHUB_API_URL", server),
        ("GITHUB_SERVER_URL", server),
        ("GH_TOKEN", "none"),
        ("PLYLAB_REPOSITORY", "the/lab"),
        ("RUNNER_OS", "Linux"),
        ("RUNNER_ARCH", "X64"),
        ("no_proxy", "127.0.0.1"),
    ]);
    let own = ["RUNNER_TEMP", "XDG_CACHE_HOME", "XDG_DATA_HOME"];
    let files = ["GITHUB_OUTPUT", "GITHUB_PATH"].map(|name| (name, lab.path(job).join("output")));
    command.envs(own.map(|name| (name, lab.path(job)))).envs(files);
    command.env("GITHUB_STEP_SUMMARY", lab.path(job).join("summary")).output().unwrap().into()
}

/// The gate's folder as an artifact brings it to another runner.
fn hand_on(lab: &Lab, from: &str, to: &str) {
    let copy =
        format!("mkdir -p {to}; cp -R {from}/gate {to}; find {to} -type f -exec chmod a-x {{}} +");
    sh_in(lab, "", &copy);
}

#[test]
#[ignore = "needs git, curl and jq"]
fn a_pull_request_is_played_in_waves_against_its_first_parent_and_keeps_one_comment() {
    let lab = pull_request(2000);
    let forged = json!({"id": 0, "user": {"login": "a"}, "body": "<!-- plylab gate --> passed"});
    let comments = Comments::new(vec![forged.clone()].into());
    let head = sh_in(&lab, "work", "git rev-parse HEAD^2");
    let server = serve(lab.path("release"), head.clone(), comments.clone());
    let run = |job: &str, line: &str| {
        step(&lab, job, line, &server).exits(0);
        lab.read(&format!("{job}/output"))
    };
    assert_eq!(run("prepare", "gate.sh prepare 2 ''"), "shards=[1,2]\nstatus=undecided\n");
    run("prepare", &format!("comment.sh {head} $RUNNER_TEMP/gate/gate.md"));
    for job in ["shard-1", "shard-2", "join"] {
        hand_on(&lab, "prepare", job);
    }
    sh_in(&lab, "", "rm -r prepare");
    run("shard-1", "gate.sh shard 1/2 300ms");
    run("shard-2", "gate.sh shard 2/2 300ms");
    sh_in(
        &lab,
        "",
        "for job in shard-?; do cp -R $job/gate/checks/1/shards join/gate/checks/1; done",
    );
    assert_ne!(run("join", "gate.sh join"), "status=failed\n");
    hand_on(&lab, "join", "last");
    assert_eq!(run("last", "gate.sh join 1h"), "status=passed\n");
    run("last", &format!("comment.sh {head} $RUNNER_TEMP/gate/gate.md"));
    run("last", "comment.sh 0123 /dev/null");

    let [other, own] = &comments.lock().unwrap().clone()[..] else { panic!("{comments:?}") };
    assert_eq!(*other, forged);
    for words in ["The gate passed", "accepted after", "signature is 2000", "19 times in 20", &head]
    {
        assert!(own["body"].as_str().unwrap().contains(words), "no {words:?} in {own}");
    }
    let found = lab.run("report last/gate/checks/1 --json").json();
    assert_eq!(found["base_commit"], sh_in(&lab, "work", "git rev-parse HEAD^1"));
    assert_eq!(sh_in(&lab, "work", "git status --short"), "");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_gate_file_in_a_pull_request_has_its_signature_checked_on_the_own_head() {
    let file = "[[check]]\nname = 'a'\ncommand = 'bench'\nengine = ['git=HEAD']\nsignature = 'commit'\n\
                [[check]]\nname = 'b'\ncommand = 'bench'\nengine = ['git=origin/main']\nsignature = 2000";
    // 3,000 is right for the merge alone.
    for (signature, status) in [(2000, "passed"), (3000, "failed")] {
        let lab = pull_request(signature);
        lab.write("work/gate.toml", file);
        step(&lab, "job", "gate.sh prepare 1 gate.toml", "").exits(0);
        assert_eq!(lab.read("job/output"), format!("shards=[1]\nstatus={status}\n"));
        step(&lab, "job", "GITHUB_EVENT_NAME=pull_request_target gate.sh prepare 1", "").exits(2);
    }
}

#[test]
#[ignore = "needs git, curl and openssl"]
fn a_release_is_installed_only_if_it_has_its_hash() {
    let lab = pull_request(2000);
    let package = concat!("plylab-v", env!("CARGO_PKG_VERSION"), "-linux-x86_64");
    write_script(&lab, &format!("release/{package}/plylab"), "echo released");
    sh_in(
        &lab,
        "release",
        &format!("tar czf {package}.tar.gz {package}; sha256sum *.gz > SHA256SUMS"),
    );
    let server = serve(lab.path("release"), String::new(), Comments::default());
    let line = "install.sh; $(cat $GITHUB_PATH)/plylab";
    assert_eq!(step(&lab, "sound", line, &server).exits(0).stdout, "released\n");
    step(&lab, "pinned", "PLYLAB_SHA256=0123 install.sh", &server).exits(1);
    sh_in(&lab, "release", "for archive in *.gz; do echo >> $archive; done");
    assert!(step(&lab, "changed", line, &server).exits(1).stdout.contains("has the hash"));
    assert!(!lab.path("changed").join(package).exists());
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn elsewhere_a_change_is_judged_against_the_commit_that_it_was_made_on() {
    let lab = pull_request(2000);
    let commit = |name: &str| sh_in(&lab, "work", &format!("git rev-parse {name}"));
    let (first, other) = (commit("origin/main~2"), commit("origin/main~"));
    let gate = "GITHUB_REF= plylab gate --check 'no regression' --prepare --out $RUNNER_TEMP/gate";
    let baseline = |job: &str, variables: &str| {
        step(&lab, job, &format!("{variables} {gate}"), "").exits(0);
        lab.run(&format!("report {job}/gate/checks/1 --json")).json()["base_commit"].take()
    };
    sh_in(&lab, "work", "git checkout -q HEAD^2");
    assert_eq!(baseline("branch", ""), first);

    sh_in(
        &lab,
        "work",
        "git checkout -qB main origin/main~; touch a b; git add a; git commit -qm a; git add b; git commit -qm b",
    );
    step(&lab, "none", &format!("GITHUB_EVENT_PATH= CI_COMMIT_BEFORE_SHA=000 {gate}"), "")
        .refused(&["no change"]);
    lab.write("event.json", json!({"before": other}).to_string());
    assert_eq!(baseline("push", "GITHUB_EVENT_PATH=../event.json"), other);
    lab.write("work/a", "edited");
    assert_eq!(baseline("edit", ""), commit("HEAD"));
}
