//! The one rule by which every command meets `plylab.toml`.
#![cfg(unix)]

use crate::support::branches::{branch, git, repository};
use crate::support::common::{Lab, quoted};
use crate::support::mock::{logged, mock_path};

const STAGES: &str = "games = 2\nmax_moves = 1\nseed = 1\nthreads = 1\nsprt = [0, 60]
[[stage]]\nnodes = 77\neach = ['option.Style=7']\n[[stage]]\nnodes = 88";
/// Each command with `ENGINE` where its tokens go, and whether it searches at the stage's limit.
const COMMANDS: [(&str, bool); 11] = [
    ("test --each ENGINE --candidate name=new --games 2", true),
    ("match --engine ENGINE --engine ENGINE --games 2", true),
    ("measure --each ENGINE --change option.Margin=1 --games 2", true),
    ("sweep --each ENGINE --vary option.Margin=1,2 --games 2 --confirm 0", true),
    ("tune --engine ENGINE --param option.Margin --games 2 --confirm 0", true),
    ("bisect --good main --bad patch --each ENGINE --games 2", true),
    ("suite a.epd --engine ENGINE", true),
    ("explain a.epd --engine ENGINE", true),
    ("speed --each ENGINE --candidate name=new --for 1ms", true),
    ("plan --each ENGINE --candidate name=new --trial 1ms", true),
    ("check ENGINE", false),
];

fn project(top: &str) -> Lab {
    let lab = repository(&quoted(&mock_path()), &format!("{top}\n{STAGES}"));
    let declare = "'declare=Margin type spin default 0 min 0 max 99'";
    let args = format!("log={} {declare}", quoted(&lab.path("log")));
    branch(&lab, "logging", "main", &[("0.args", &args)]);
    git(&lab, "merge -q logging");
    branch(&lab, "patch", "main", &[("1.args", "'score=cp 1'")]);
    lab.write("a.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#;");
    lab
}

/// The values of Style that the engines were sent, and whether any searched so many nodes.
fn heard(lab: &Lab, command: &str, nodes: u64) -> (Vec<String>, bool) {
    lab.write("log", "");
    let ran = lab.run(command);
    assert!(![2, 4].contains(&ran.code), "{command}: {}", ran.stderr);
    let mut styles = logged(lab, "setoption name Style value ");
    styles.sort();
    styles.dedup();
    (styles, logged(lab, "go nodes ").contains(&nodes.to_string()))
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn every_command_follows_the_project_unless_its_engines_stand_alone() {
    let lab = project("");
    let file = lab.read("plylab.toml");
    for (command, has_limit) in COMMANDS {
        let with = |engine: &str, flags: &str| {
            format!("{} {}", command.replace("ENGINE", engine), if has_limit { flags } else { "" })
        };
        lab.write("plylab.toml", &file);
        let (styles, at_limit) = heard(&lab, &with("restart=off", ""), 77);
        assert_eq!((styles, at_limit), (vec!["7".into()], has_limit), "{command}");
        let (styles, at_limit) = heard(&lab, &with("option.style=3", "--nodes 55"), 55);
        assert_eq!((styles, at_limit), (vec!["3".into()], has_limit), "{command}");

        lab.write("plylab.toml", "this is never read");
        let alone = "git=main 'build=sh build.sh' cmd=engine option.Style=5";
        let (styles, at_limit) = heard(&lab, &with(alone, "--nodes 55"), 55);
        assert_eq!((styles, at_limit), (vec!["5".into()], has_limit), "{command}");
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_candidate_plays_the_baseline_and_a_config_lies_between_the_flags_and_the_project() {
    let lab = project("");
    lab.write("a.toml", "nodes = 66");
    for (flags, styles, nodes) in [
        ("--candidate option.Style=8", &["7", "8"][..], 77),
        ("--candidate git=patch --config a.toml", &["7"], 66),
        ("--candidate git=patch --config a.toml --nodes 55", &["7"], 55),
    ] {
        let (sent, at_limit) = heard(&lab, &format!("test {flags}"), nodes);
        assert!(sent == styles && at_limit, "{flags}: {sent:?}");
    }
    let other = format!("test --candidate cmd={}", quoted(&mock_path()));
    lab.run(&other).refused(&["lacks the project's option.Style=7", "name both engines"]);
    lab.run(&format!("{other} --baseline git=main")).exits(3).says(&["lacks the project's"]);
    lab.write("alone.toml", "no_project = true");
    let named = "test --candidate git=patch --config alone.toml --project plylab.toml";
    assert_eq!(heard(&lab, named, 77), (vec!["7".into()], true));
    lab.run("test --candidate null_move.r=3").refused(&["a preset such as `default`"]);
    let built_in = "test --candidate null_move.r=3 --no-project --nodes 9 --games 2 --json";
    assert_eq!(lab.run(built_in).exits(3).json()["baseline"], "default");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_gate_takes_only_the_build_and_runs_none_of_the_projects_other_commands() {
    let lab = project("notify = 'touch notified'\nworker = ['touch worked']");
    let check = "name = 'a'\ncommand = 'test'\ncandidate = 'git=patch'\nbaseline = 'git=main'";
    let keys = "nodes = 55\ngames = 2\nmax_moves = 1\nseed = 1\ncharge_speed = false";
    lab.write("gate.toml", format!("[[check]]\n{check}\n{keys}"));
    assert_eq!(heard(&lab, "gate gate.toml", 55), (vec!["7".into()], true));
    assert!(!lab.path("notified").exists() && !lab.path("worked").exists());
    assert!(lab.run("gate gate.toml").stdout.contains("--sprt -10,0 "));
}
