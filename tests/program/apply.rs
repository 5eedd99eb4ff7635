//! `plylab apply`, on real runs.

use serde_json::json;

use crate::support::common::{Lab, PLYLAB, quoted};
use crate::support::mock::mock;

const HEADER: &str =
    "// QuiescenceDeltaMargin = 50 was a guess\r\nTUNE(QuiescenceDeltaMargin, 50, 1, 200)\r\n";

/// A lab with a tune of an engine's options in `run`, and the new value of `quiescence.delta_margin`.
fn tuned() -> (Lab, i64) {
    let lab = Lab::new();
    let tune = format!(
        "tune --engine cmd={} arg=uci arg=textbook \
         --param quiescence.delta_margin=50,1,200,40,0.5 --param lmr.base=1,0,2,1 \
         --games 20 --confirm 0 --nodes 100 --max-moves 60 --seed 1 --threads 1 --out run --json",
        quoted(PLYLAB.as_ref())
    );
    let value = lab.run(&tune).exits(0).json()["values"]["option.quiescence.delta_margin"]
        .as_i64()
        .unwrap();
    assert_ne!(value, 50);
    (lab, value)
}

#[test]
fn a_tunes_values_replace_their_starts_and_nothing_is_written_while_one_is_in_doubt() {
    let (lab, value) = tuned();
    lab.write("search.h", HEADER);
    let after = HEADER.replace(", 50,", &format!(", {value},"));

    let dry = lab.run("apply run search.h ./search.h --dry-run --json").exits(0).json();
    let change = json!({"name": "quiescence.delta_margin", "file": "search.h", "line": 2, "from": 50, "to": value});
    assert_eq!((&dry["changes"], &dry["not_found"]), (&json!([change]), &json!(["lmr.base"])));
    lab.write("other.rs", "\nconst LMR_BASE: f32 = 0.75;");
    lab.run("apply run search.h other.rs")
        .refused(&["other.rs:2: lmr.base is 0.75", "nothing was"]);
    lab.write("copy.c", "int quiescence_delta_margin = 50;");
    lab.run("apply run search.h copy.c").refused(&["search.h:2 and copy.c:1"]);
    lab.run("apply run search.h gone.c").refused(&["gone.c"]);
    lab.run("apply run search.h run").refused(&["run is no file"]);
    assert_eq!(lab.read("search.h"), HEADER);

    let ran = lab.run("apply run search.h").exits(0);
    ran.says(&["no test has shown"]);
    for words in [
        "-TUNE(QuiescenceDeltaMargin, 50,",
        &format!("+TUNE(QuiescenceDeltaMargin, {value},"),
        "Not found: lmr.base",
    ] {
        assert!(ran.stdout.contains(words), "{}", ran.stdout);
    }
    assert_eq!(lab.read("search.h"), after);
    lab.run("apply run search.h").refused(&["there already"]);
}

#[test]
#[cfg(unix)]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (lab, _) = tuned();
    let file = lab.write("real/search.h", HEADER);
    symlink(&file, lab.path("link.h")).unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
    lab.run("apply run link.h").refused(&["link.h", "read-only"]);
    fs::set_permissions(&file, Permissions::from_mode(0o664)).unwrap();
    lab.run("apply run link.h").exits(0);
    assert!(lab.path("link.h").is_symlink() && lab.read("real/search.h") != HEADER);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn a_sweeps_winner_replaces_the_baselines_values_and_other_runs_have_none() {
    let lab = Lab::new();
    let sweep = "sweep --each textbook search.leaf=static --vary search.leaf=quiescence \
                 --nodes 150 --max-moves 40 --sprt 0,100 --seed 1";
    lab.run(&format!("{sweep} --out run")).exits(0);
    lab.write("engine.toml", "[search]\nleaf = \"static\" # fast\n[hash]\nsize_mb = 4\n");
    lab.run("apply run engine.toml").exits(0);
    assert_eq!(
        lab.read("engine.toml"),
        "[search]\nleaf = \"quiescence\" # fast\n[hash]\nsize_mb = 4\n"
    );

    lab.run(&format!("{sweep} --games 2 --out short")).exits(3);
    lab.run("apply short engine.toml").refused(&["has no winner"]);
    lab.run("match --engine default --engine textbook --games 2 --nodes 20 --out match").exits(0);
    lab.run("apply match engine.toml").refused(&["only a tune or a sweep"]);
}

#[test]
fn values_that_the_closing_test_rejected_are_written_only_by_force() {
    let lab = Lab::new();
    // No change of Style makes a random mover 150 nElo stronger.
    let tune = format!(
        "tune --engine {} --param Style=500,0,1000,200,1 --games 40 --sprt 150,200 --nodes 9 \
         --threads 1 --out run --json",
        mock("")
    );
    let style = lab.run(&tune).exits(1).json()["values"]["option.Style"].take();
    assert_ne!(style, 500);
    let source = |value| {
        format!("int style = {value};\nputs(\"option name Style type spin default {value}\");")
    };
    lab.write("uci.c", source(json!(500)));
    for flag in ["", "--dry-run"] {
        lab.run(&format!("apply run uci.c {flag}")).refused(&["rejected these values", "--force"]);
    }
    assert_eq!(lab.read("uci.c"), source(json!(500)));
    assert!(lab.run("apply run uci.c --force").exits(0).stdout.ends_with("Changed 1 value.\n"));
    assert_eq!(lab.read("uci.c"), source(style));
}

#[test]
#[cfg(unix)]
fn under_a_limit_on_file_size_the_sources_stay_as_they_were_with_nothing_among_them() {
    let (lab, _) = tuned();
    let (small, large) = ("double lmr_base = 1;", HEADER.to_owned() + &"// line\n".repeat(100_000));
    lab.write("src/a.c", small);
    lab.write("src/b.h", &large);
    lab.run_under("-f 200", "apply run src/a.c src/b.h")
        .refused(&["nothing was written", "src/b.h"]);
    assert_eq!(std::fs::read_dir(lab.path("src")).unwrap().count(), 2);
    assert_eq!([lab.read("src/a.c"), lab.read("src/b.h")], [small, &large]);
}
