//! Workers on a real Slurm of two nodes, and through a real sshd.
#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::Value;

use crate::support::common::{Lab, PLYLAB, Ran};

const MATCH: &str =
    "match --engine textbook --engine alpha-beta --nodes 200 --games 60 --seed 5 --json";

/// Runs a shell script beside the daemons, with the match's command line in `$MATCH`.
fn beside(daemons: &str, lab: &Lab, script: &str) -> Ran {
    beside_nodes_of(1, daemons, lab, script)
}

fn beside_nodes_of(cores: u32, daemons: &str, lab: &Lab, script: &str) -> Ran {
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/with_cluster.sh"));
    command.args([daemons, "timeout", "200", "bash", "-ec", script]).current_dir(lab.path(""));
    command.env("NODE_CPUS", cores.to_string());
    command.env("PLYLAB", PLYLAB).env("MATCH", MATCH).output().unwrap().into()
}

fn json_in(lab: &Lab, file: &str) -> Value {
    serde_json::from_str(&lab.read(file)).unwrap()
}

#[test]
#[ignore = "needs root, slurmctld, slurmd, slurm-client and munge"]
fn slurm_plays_the_local_games_through_a_queue_and_a_cancelled_job_and_leaves_no_job() {
    // Of four jobs for two nodes, one is cancelled, one takes its place, and one never starts.
    let script = r#"
        until_playing() { until [ "$(grep -c 'at once$' log)" -ge "$1" ]; do kill -0 $!; sleep 0.1; done; }
        "$PLYLAB" $MATCH --games 1000000 --threads 0 --slurm 4 --srun --time=5 --out run >slurm.json 2>log &
        until_playing 2
        squeue --noheader --states=running --format='%N %l' | sort
        scancel "$(squeue --noheader --nodelist=n1 --format=%i)"
        until_playing 3
        until "$PLYLAB" report run --format json | grep -Eq '^  "games": [0-9]{2}'; do sleep 0.5; done
        kill $!
        wait $! || echo "exit $?"
        until [ -z "$(squeue --noheader)" ]; do sleep 0.1; done"#;
    let lab = Lab::new();
    assert_eq!(beside("slurm", &lab, script).exits(0).stdout, "n1 5:00\nn2 5:00\nexit 130\n");
    let log = lab.read("log");
    assert!(log.contains("queued and waiting") && log.contains("is lost"), "{log}");
    let slurm = json_in(&lab, "slurm.json");
    let local = lab.run(&format!("{MATCH} --games {}", slurm["games"])).exits(0).json();
    assert_eq!(slurm["digest"], local["digest"]);
}

#[test]
#[ignore = "needs root, slurmctld, slurmd, slurm-client and munge"]
fn inside_an_allocation_four_workers_are_steps_side_by_side() {
    // Each of the two nodes has four cores, so a step gets two unless the job asked for fewer.
    for (allocation, cores) in [("--nodes=2 --exclusive --mem=500", 2), ("--ntasks=8 -c 1", 1)] {
        let lab = Lab::new();
        let job = r#"
            "$PLYLAB" $MATCH --games 1000000 --threads 0 --slurm 4 >/dev/null 2>log &
            until [ "$(grep -c 'at once$' log)" = 4 ]; do kill -0 $!; sleep 0.2; done
            scontrol show step | grep -Eo ' CPUs=[0-9]+'
            kill $!; wait"#;
        lab.write("job.sh", job);
        let script = format!("salloc --quiet {allocation} bash -e job.sh");
        let ran = beside_nodes_of(4, "slurm", &lab, &script).exits(0);
        assert_eq!(ran.stdout, format!(" CPUs={cores}\n").repeat(4), "{}", lab.read("log"));
    }
}

#[test]
#[ignore = "needs root, slurmctld, slurmd, slurm-client, munge and stockfish"]
fn a_node_that_cannot_see_an_engine_gets_it_through_srun() {
    let lab = Lab::new();
    std::fs::create_dir(lab.path("bin")).unwrap();
    std::fs::copy(crate::support::common::program("stockfish"), lab.path("bin/fish")).unwrap();
    let command =
        "match --engine cmd=bin/fish --engine textbook --nodes 100 --games 4 --seed 5 --json";
    lab.write(
        "hidden.sh",
        r#"mount -t tmpfs tmpfs bin; XDG_CACHE_HOME=$PWD/cache "$PLYLAB" worker"#,
    );
    let script =
        format!(r#""$PLYLAB" {command} --threads 0 --worker 'srun unshare --mount sh hidden.sh'"#);
    let ran = beside("slurm", &lab, &script).exits(0);
    ran.says(&["fetching fish"]);
    assert_eq!(ran.json()["digest"], lab.run(command).exits(0).json()["digest"]);
}

#[test]
#[ignore = "needs root, slurmctld, slurmd, slurm-client and munge"]
fn a_job_array_plays_the_shards_of_one_folder() {
    let script = r#"
        "$PLYLAB" $MATCH --prepare --out run >/dev/null
        sbatch --quiet --wait --array=1-2 --wrap '"$PLYLAB" resume run --shard $SLURM_ARRAY_TASK_ID/2'
        "$PLYLAB" resume run --threads 0 --json"#;
    let lab = Lab::new();
    let joined = beside("slurm", &lab, script).exits(0).json();
    assert_eq!(joined["digest"], lab.run(MATCH).exits(0).json()["digest"]);
    assert!(joined["shards"][1]["host"].as_str().unwrap().starts_with('n'), "{joined}");
}

#[test]
#[ignore = "needs root and openssh-server"]
fn ssh_plays_the_local_games() {
    let lab = Lab::new();
    let script = r#"
        worker="ssh -F $SSH_CONFIG box $PLYLAB worker --threads 1"
        "$PLYLAB" $MATCH --threads 0 --worker "$worker" --worker "$worker" >remote.json"#;
    beside("ssh", &lab, script).exits(0);
    assert_eq!(json_in(&lab, "remote.json")["digest"], lab.run(MATCH).exits(0).json()["digest"]);
}
