//! Reads a repository's history: diffs, first parents, and the bench signatures in its log.

use std::io::Read;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Repo;
use super::git::scratch_file;

const MAX_DIFF_BYTES: usize = 256 << 10;
/// How many commits back a bench signature is looked for.
const MAX_LOG_COMMITS: &str = "--max-count=1000";
/// In running text, a smaller number after "bench" is the depth of one.
const MIN_BENCH_IN_PROSE: u64 = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    /// A unified diff.
    pub text: String,
    pub files: usize,
    /// Whether `text` is only the first part of it.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
}

/// They sort oldest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DatedCommit {
    ancestors: u64,
    pub date: String,
    pub hash: String,
    pub subject: String,
}

impl Repo {
    pub fn diff(&self, from: &str, to: &str) -> Result<Diff> {
        let files = self.paths_changed(from, to, "--find-renames")?.len();
        let git = self.store.git.clone().config("core.quotePath", "false");
        let (output, mut bytes) = (scratch_file(b"")?, Vec::new());
        git.stream(&["diff-tree", "-p", "-M", from, to], &scratch_file(b"")?, &output)?;
        output.take(MAX_DIFF_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        let is_cut = text.len() > MAX_DIFF_BYTES;
        if is_cut {
            let kept = &text[..text.floor_char_boundary(MAX_DIFF_BYTES)];
            text.truncate(kept.rfind('\n').map_or(0, |end| end + 1));
        }
        Ok(Diff { text, files, is_cut })
    }

    /// The paths that differ, with both names of a file that has moved.
    pub fn changed_files(&self, from: &str, to: &str) -> Result<Vec<String>> {
        self.paths_changed(from, to, "--no-renames")
    }

    fn paths_changed(&self, from: &str, to: &str, renames: &str) -> Result<Vec<String>> {
        self.require(from)?;
        self.require(to)?;
        self.store.git.list(&["diff-tree", "-r", renames, "-z", "--name-only", from, to])
    }

    /// False too if git cannot tell.
    pub fn is_ancestor(&self, old: &str, new: &str) -> bool {
        let ask = || self.store.git.run(&["merge-base", "--is-ancestor", old, new]);
        self.require(old).is_ok() && ask().is_ok()
    }

    /// The last commit that two kept commits share.
    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.store.git.find(&["merge-base", one, other])
    }

    /// The line of first parents from `old` to `new`, with both.
    pub fn first_parents(&self, old: &str, new: &str) -> Result<Vec<Commit>> {
        self.require(old)?;
        self.require(new)?;
        let (range, mut commits) = (format!("{old}..{new}"), Vec::new());
        let mut expected = new.to_owned();
        for (hash, text) in self.log(&["--first-parent", &range], "%P%n%s")? {
            let (parents, subject) = text.split_once('\n').unwrap_or((&text, ""));
            expected = parents.split(' ').next().unwrap_or_default().into();
            commits.push(Commit { hash, subject: subject.into() });
        }
        ensure!(
            expected == old,
            "following first parents from {new:.10} does not lead to {old:.10}; \
             choose an earlier commit of `git log --first-parent {new:.10}`"
        );
        let oldest = self.log(&["-1", old], "%s")?.into_iter();
        commits.extend(oldest.map(|(hash, subject)| Commit { hash, subject }));
        commits.reverse();
        Ok(commits)
    }

    /// A commit has more ancestors than any of those that it descends from.
    pub fn place_in_history(&self, commit: &str) -> Result<DatedCommit> {
        self.require(commit)?;
        let ancestors = self.store.git.run(&["rev-list", "--count", commit])?.trim().parse()?;
        let (hash, text) = self.log(&["-1", commit], "%cs %s")?.pop().unwrap_or_default();
        let (date, subject) = text.split_once(' ').unwrap_or((&text, ""));
        Ok(DatedCommit { ancestors, date: date.into(), hash, subject: subject.into() })
    }

    /// The latest `Bench: N` in the log. At a merge, the merged branch counts as the later one.
    pub fn last_bench(&self, commit: &str) -> Result<Option<u64>> {
        self.require(commit)?;
        let log = self.log(&["--topo-order", MAX_LOG_COMMITS, commit], "%B")?;
        Ok(log.iter().find_map(|(_, message)| bench_in(message)))
    }

    /// Each commit's hash, and its text in `format`.
    fn log(&self, revisions: &[&str], format: &str) -> Result<Vec<(String, String)>> {
        let format = format!("--format=%H {format}");
        let args = ["log", "-z", "--no-show-signature", "--encoding=UTF-8", &format];
        let entries = self.store.git.list(&[&args, revisions, &["--"]].concat())?;
        let split = entries.iter().filter_map(|entry| entry.split_once(' '));
        Ok(split.map(|(hash, text)| (hash.into(), text.into())).collect())
    }
}

/// OpenBench reads the last number after `bench` or `nodes` and any of ` :=`, in any letter case
/// and with commas; Stockfish's form is one of those. Here the messages of earlier commits are
/// read too, so a line of its own is preferred, and "nodes=5000" in a sentence does not count.
fn bench_in(message: &str) -> Option<u64> {
    let (message, mut found) = (message.to_ascii_lowercase(), Vec::new());
    for line in message.lines().map(str::trim) {
        for (at, word) in line.match_indices("bench").chain(line.match_indices("nodes")) {
            let after = &line[at + word.len()..];
            let number = after.trim_start_matches([' ', '\t', ':', '=']);
            let separator = &after[..after.len() - number.len()];
            let rest = number.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
            let Ok(nodes) = number[..number.len() - rest.len()].replace(',', "").parse() else {
                continue;
            };
            let ends_line = rest.is_empty() || rest == ".";
            let is_own_line = at == 0 && ends_line;
            let is_part_of_more = rest.trim_start_matches('.').starts_with(char::is_alphanumeric);
            let counts = match word {
                "bench" => is_own_line || separator != " " || nodes >= MIN_BENCH_IN_PROSE,
                _ => is_own_line || (ends_line && separator.contains(':')),
            };
            if counts && !separator.is_empty() && !is_part_of_more && nodes > 0 {
                found.push(((word == "bench", is_own_line), nodes));
            }
        }
    }
    found.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, nodes)| nodes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn the_signature_is_read_as_authors_write_it_and_no_other_number_is() {
        for message in [
            "Tweak LMR\n\nBench: 4252962",
            "Bench: 4,252,962\r\n",
            "bench 4252962",
            "BENCH : 4252962\n\nCo-authored-by: A",
            "NODES=4252962",
            "Tweak LMR. Nodes: 4252962",
            "Tweak LMR (bench: 4252962)",
            "Bench: 4252962 nodes",
            "* first\nBench: 111111\n* second\nBench: 4252962",
            "Bench: 4252962\n\nPGO now runs bench 13, and the old bench 5000000 is gone",
            "Bench: 4252962\nNodes: 25000",
        ] {
            assert_eq!(bench_in(message), Some(4_252_962), "{message}");
        }
        for message in ["No functional change", "PGO runs bench 13", "at nodes=5000", "Bench: 4.2M"]
        {
            assert_eq!(bench_in(message), None, "{message}");
        }
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn damage_before_the_last_line_leaves_its_signature(text in damaged("Fix é\nbench 12, Nodes: 5\nBench: 77")) {
            assert_eq!(bench_in(&format!("{text}\nBench: 1,234")), Some(1234));
        }
    }
}
