//! Runs an engine's bench and reads its signature, the node count that identifies its search.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use console::strip_ansi_codes;

use super::External;
use crate::control::Cancel;
use crate::uci::client::{NoReply, Wait};

/// A bench is many searches, so it may take longer than any one reply.
const LEAST_WAIT: Duration = Duration::from_secs(300);

impl External {
    /// Runs `PROGRAM bench`, as OpenBench does, and failing that sends `bench` as a command.
    /// The engine must have been prepared.
    pub fn bench_nodes(&self, timeout: Duration, cancel: &Cancel) -> Result<u64> {
        let with_bench = [&self.args[..], &["bench".to_owned()]].concat();
        let mut last_words = String::new();
        for (args, commands) in [(&with_bench, &["quit"][..]), (&self.args, &["bench", "quit"])] {
            let mut process = self.spawn(&self.resolved.program, args, false, cancel.clone())?;
            process.send(commands);
            process.close_input();
            let (mut output, wait) = (BenchCounts::default(), timeout.max(LEAST_WAIT));
            let ended = process.read_until(Wait::at_most(wait), |line, _| {
                output.read(&String::from_utf8_lossy(line));
                None::<()>
            });
            last_words = process.transcript.last_words();
            ensure!(
                matches!(ended, Err(NoReply::Ended(_))),
                "its bench did not end within {wait:?}:{last_words}"
            );
            // Stockfish prints its total on standard error, after `info` lines on standard output.
            let errors = BenchCounts::of(&process.transcript.errors());
            if let Some(nodes) = output.total.or(errors.total).or(output.info).or(errors.info) {
                return Ok(nodes);
            }
        }
        bail!("its bench printed no node count, such as `4712710 nodes`:{last_words}")
    }
}

/// The last node count in a stream's `info` lines, and the last in its other lines.
#[derive(Default)]
struct BenchCounts {
    total: Option<u64>,
    info: Option<u64>,
}

impl BenchCounts {
    fn of(text: &str) -> Self {
        let mut counts = Self::default();
        text.lines().for_each(|line| counts.read(line));
        counts
    }

    fn read(&mut self, line: &str) {
        let Some(count) = node_count(line) else { return };
        let mut words = line.split_whitespace();
        if words.next() == Some("info") && words.next() != Some("string") {
            self.info = Some(count);
        } else {
            self.total = Some(count);
        }
    }
}

/// The count in `4600 nodes`, `Nodes: 4600`, `Nodes searched: 4600` or `Bench: 4600`, in any case.
fn node_count(line: &str) -> Option<u64> {
    let line = strip_ansi_codes(line).to_ascii_lowercase();
    let words = words(&line);
    let number = |at: usize| words.get(at)?.replace(SEPARATORS, "").parse::<u64>().ok();
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    // In `4600 nodes 9 nps` each name follows its number; in `time 46 nodes 4600` it leads.
    let names_lead = |at: usize| {
        let last_number = (at + 1..).step_by(2).take_while(|&at| number(at).is_some()).last();
        !last_number.is_some_and(|last| UNITS.contains(&word(last + 1)))
    };
    let count_at = |at: usize| {
        let before = at.checked_sub(1).and_then(number);
        match word(at + 1) {
            "s" | "sec" | "second" | "per" => None,
            "searched" if before.is_none() || names_lead(at + 1) => number(at + 2).or(before),
            _ if names_lead(at) && at >= 2 => number(at + 1).or(before),
            _ => before.or(number(at + 1)),
        }
    };
    let mut places = (0..words.len()).filter(|&at| words[at] == "nodes");
    places
        .find_map(count_at)
        .or_else(|| number(1).filter(|_| word(0) == "bench" && words.len() == 2))
}

const UNITS: [&str; 9] = ["nps", "knps", "mnps", "nodes", "ms", "s", "sec", "seconds", "time"];
/// What may stand between the groups of digits in `4,712,710` or `4 712 710`.
const SEPARATORS: [char; 7] = [',', '.', '_', '\'', ' ', '\u{a0}', '\u{202f}'];

/// Runs of letters and digits, with the separators inside a number.
fn words(line: &str) -> Vec<&str> {
    let (mut words, mut start) = (Vec::new(), 0);
    for (at, letter) in line.char_indices().chain([(line.len(), ' ')]) {
        let is_in_number = || joins_digits(&line[..at], letter, &line[at + letter.len_utf8()..]);
        if at == line.len() || !(letter.is_ascii_alphanumeric() || is_in_number()) {
            words.extend(line.get(start..at).filter(|word| !word.is_empty()));
            start = at + letter.len_utf8();
        }
    }
    words
}

/// Whether `letter` stands between two groups of one number. A space does so only after three
/// digits at most, and not after a depth, as in `depth 13 471 710 nodes`.
fn joins_digits(before: &str, letter: char, after: &str) -> bool {
    if !SEPARATORS.contains(&letter) || after.bytes().take_while(u8::is_ascii_digit).count() != 3 {
        return false;
    }
    let rest = before.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let digits = before.len() - rest.len();
    let is_a_group = || {
        !rest.ends_with(|letter: char| letter.is_ascii_alphabetic() || ",._'".contains(letter))
            && !rest.trim_end_matches([' ', ':', '=']).ends_with("depth")
    };
    digits > 0 && (letter != ' ' || digits <= 3 && is_a_group())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn totals_are_read_as_engines_print_them() {
        for line in [
            "4600 nodes 937717 nps",
            "OVERALL:      46 ms         4600 nodes     937717 nps",
            "Bench depth 13: 4600 nodes 937717 nps 46 ms",
            "time 4600 nodes 937717 nps",
            "info string 4600 nodes 937717 nps",
            "Nodes searched  : 4600",
            "Total nodes searched: 4600",
            "NODES: 4600",
            "Time 46 ms, Nodes: 4600, NPS: 100000",
            "Time: 46 Nodes: 4600 NPS: 100000",
            "Positions: 50 | Nodes: 4600 | NPS: 100000",
            "info nodes 4600 nps 9",
            "info depth 9 score cp 31 nodes 4600 nps 9 time 4",
            "{\"nodes\":4600,\"nps\":9}",
            "nodes=4600 nps=9",
            "100000 nodes/s, 4600 nodes",
            "Nodes: 4,600",
            "4 600 nodes 937 717 nps",
            "Nodes searched: 4\u{202f}600",
            "Bench: 4 600",
            "depth 13 4 600 nodes",
            "Nodes: 4600 120 ms",
            "Nodes: 4,600 120 ms",
            "\x1b[32m4600\x1b[0m nodes",
            "Bench: 4600",
        ] {
            assert_eq!(node_count(line), Some(4600), "{line}");
        }
        assert_eq!(node_count("depth 13 471 710 nodes"), Some(471_710));
        assert_eq!(node_count("Nodes: 4 712 710"), Some(4_712_710));
        for line in ["Nodes/second    : 937717", "937717 nodes per second", "nodes"] {
            assert_eq!(node_count(line), None, "{line}");
        }
    }

    #[test]
    fn a_total_is_kept_apart_from_the_counts_of_single_searches() {
        let counts = BenchCounts::of("info depth 1 nodes 20\nNodes: 4600\ninfo depth 2 nodes 70\n");
        assert_eq!((counts.total, counts.info), (Some(4600), Some(70)));
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_count_from_a_damaged_line_stands_in_that_line(line in damaged("43135 nodes 937717 nps")) {
            let digits = strip_ansi_codes(&line).replace(SEPARATORS, "");
            assert!(node_count(&line).is_none_or(|count| digits.contains(&count.to_string())));
        }
    }
}
