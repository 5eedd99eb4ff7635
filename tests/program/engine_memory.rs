//! A hash table that does not fit in memory is an error that says so, in every command.
#![cfg(target_os = "linux")]

use crate::support::common::{Lab, Ran};

const CAUSE: &str = "not enough memory for hash.size_mb=4096";

/// `plylab ARGUMENTS` with 2 GB of address space.
fn limited(lab: &Lab, arguments: &str) -> Ran {
    lab.run_under("-v 2000000", arguments)
}

#[test]
fn a_table_that_does_not_fit_is_refused_before_any_work() {
    let lab = Lab::new();
    lab.write("a.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#;\n");
    for command in [
        "bench",
        "uci",
        "explain --engine",
        "book --engine",
        "suite a.epd --nodes 10 --engine",
        "test --baseline default --candidate",
        "tune --param lmr.base --engine",
    ] {
        limited(&lab, &format!("{command} hash.size_mb=4096")).refused(&[CAUSE]);
    }
}

#[test]
fn a_sweep_breaks_off_at_a_value_that_does_not_fit() {
    let sweep = "sweep --vary hash.size_mb=4096 --nodes 50 --games 4 --threads 1";
    limited(&Lab::new(), sweep).exits(4).says(&[CAUSE]);
}

#[test]
fn uci_keeps_its_table_and_plays_on() {
    let lab = Lab::new();
    let commands = "setoption name Hash value 4096\nsetoption name lmr.base value 1\nuci\n\
                    position startpos\ngo nodes 50\n";
    lab.write("input", commands);
    let replies = limited(&lab, "uci < input").exits(0).stdout;
    assert_eq!(replies.matches(CAUSE).count(), 1, "{replies}");
    assert!(replies.contains("option name Hash type spin default 4 "), "{replies}");
    assert!(replies.contains("bestmove") && !replies.contains("bestmove 0000"), "{replies}");
}
