//! A project whose engine is examples/planted_engine.rs.

use super::common::{Lab, quoted};
use super::mock::mock_path;

/// A strength of 13 is about 100 nElo, and one of -6 about -45.
pub const GAMES: &str = "nodes = 9\nresign = [1, 1000]\nmax_moves = 8\nseed = 1\n\
    sprt = [0, 70]\nsimplify = [-70, 0]\n";
pub const TWO_STAGES: &str = "[[stage]]\nname = 'short'\n[[stage]]\nname = 'long'\n";

pub fn planted() -> String {
    quoted(&mock_path().with_file_name(format!("planted_engine{}", std::env::consts::EXE_SUFFIX)))
}

/// `args` follow the baseline's program, and `rest` ends the project file.
pub fn project(args: &str, rest: &str, changes: &[&str]) -> Lab {
    let lab = Lab::new();
    let baseline = serde_json::json!(format!("cmd={} {args}", planted()));
    lab.write("plylab.toml", format!("baseline = {baseline}\n{GAMES}{rest}"));
    changes.iter().for_each(|tokens| add(&lab, tokens));
    lab
}

/// The change is named by its first token, without `option.`.
pub fn add(lab: &Lab, tokens: &str) {
    let name = tokens.split(' ').next().unwrap();
    lab.run(&format!("queue add option.{tokens} --name {name}")).exits(0);
}
