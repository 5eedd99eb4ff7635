//! Checks an engine's bench signature, the node count that identifies its search.

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::External;
use crate::control::Cancel;
use crate::uci::client::NoReply;

/// A bench is many searches, so it may take longer than any one reply.
const LEAST_WAIT: Duration = Duration::from_secs(300);

/// Runs `PROGRAM bench`, as OpenBench does, and failing that sends `bench` as a command.
pub fn check(engine: &External, expected: u64, timeout: Duration, cancel: &Cancel) -> Result<()> {
    let with_bench = [&engine.args[..], &["bench".to_owned()]].concat();
    let mut last_words = String::new();
    for (args, commands) in [(&with_bench, &["quit"][..]), (&engine.args, &["bench", "quit"])] {
        let mut process = engine.spawn(&engine.resolved.program, args, false, cancel.clone())?;
        process.send(commands);
        let (mut found, wait) = (None, timeout.max(LEAST_WAIT));
        let ended = process.read_until(wait, |line, _| {
            found = node_count(&String::from_utf8_lossy(line)).or(found);
            None::<()>
        });
        last_words = process.transcript.last_words();
        ensure!(
            matches!(ended, Err(NoReply::Ended(_))),
            "its bench did not end within {wait:?}:{last_words}"
        );
        // Stockfish prints its total on standard error, after `info` lines on standard output.
        if let Some(nodes) =
            found.or(process.transcript.errors().lines().rev().find_map(node_count))
        {
            ensure!(nodes == expected, "its bench signature is {nodes}, not bench={expected}");
            return Ok(());
        }
    }
    bail!("its bench printed no node count, such as `{expected} nodes`:{last_words}")
}

/// The count in `4712710 nodes 1323423 nps`, `Nodes searched : 4712710` or `Bench: 4712710`.
fn node_count(line: &str) -> Option<u64> {
    let line = line.to_ascii_lowercase();
    let words: Vec<_> = line
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|w| !w.is_empty())
        .collect();
    if let ["info", second, ..] = words[..]
        && second != "string"
    {
        return None;
    }
    let before = words.windows(2).find_map(|two| two[0].parse().ok().filter(|_| two[1] == "nodes"));
    before.or_else(|| match words[..] {
        ["nodes", "searched", count, ..] | ["total", "nodes", count, ..] => count.parse().ok(),
        ["nodes", count, ..] | ["bench", count] => count.parse().ok(),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn totals_are_read_as_engines_print_them() {
        for line in [
            "43135 nodes 937717 nps",
            "OVERALL:      46 ms         43135 nodes     937717 nps",
            "Nodes searched  : 43135",
            "Nodes : 43135",
            "Bench: 43135",
        ] {
            assert_eq!(node_count(line), Some(43135), "{line}");
        }
        for line in ["Nodes/second    : 937717", "info depth 9 score cp 31 nodes 500", "nodes"] {
            assert_eq!(node_count(line), None, "{line}");
        }
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_count_from_a_damaged_line_stands_in_that_line(line in damaged("43135 nodes 937717 nps")) {
            assert!(node_count(&line).is_none_or(|count| line.contains(&count.to_string())));
        }
    }
}
