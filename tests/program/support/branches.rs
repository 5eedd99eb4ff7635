//! A repository whose branches each add a file, for the tests of shared games.

use super::common::{Lab, quoted};
use super::git::sh_in;

pub fn git(lab: &Lab, arguments: &str) {
    sh_in(lab, "", &format!("git {arguments}"));
}

/// Its engine is `program` with the words of every `*.args` file, and its build first runs every
/// `*.check` file. `settings` go into its project file.
pub fn repository(program: &str, settings: &str) -> Lab {
    let lab = Lab::new();
    let build = format!(
        "set -e\necho *.args >> {}\nfor check in *.check; do sh $check; done\n\
         echo '#!/bin/sh' > engine\necho exec {} $(cat *.args) >> engine\nchmod +x engine\n",
        quoted(&lab.path("builds")),
        shell_words::quote(program),
    );
    lab.write("build.sh", build);
    lab.write("0.args", "");
    lab.write("0.check", "");
    let each = "each = ['build=sh build.sh', 'cmd=engine']";
    lab.write("plylab.toml", format!("baseline = ['git=main']\n{each}\n{settings}"));
    git(&lab, "init -q -b main");
    git(&lab, "add build.sh 0.args 0.check");
    git(&lab, "commit -qm first");
    lab
}

/// A branch from `start` that writes these files.
pub fn branch(lab: &Lab, name: &str, start: &str, files: &[(&str, &str)]) {
    git(lab, &format!("checkout -qb {name} {start}"));
    for (file, content) in files {
        lab.write(file, format!("{content}\n"));
        git(lab, &format!("add {file}"));
    }
    git(lab, &format!("commit -qm {name}"));
    git(lab, "checkout -q main");
}

/// For each build so far, the names of its `*.args` files, run together.
pub fn builds(lab: &Lab) -> Vec<String> {
    let names = |line: &str| line.replace(".args", "").replace(['0', ' '], "");
    let mut builds: Vec<String> = lab.read("builds").lines().map(names).collect();
    builds.sort();
    builds
}
