//! Finds the networks that git ignores and that a commit names.
//!
//! An engine may well start without its network and play far worse, so these are copied unasked.
//! Nothing is that may be a secret, or a generated source, whose copy would go stale.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::{Repo, file_name, files_under, is_c_source, with_slashes};
use crate::input::extension;

const NETWORK_ENDS: [&str; 10] =
    ["nnue", "nn", "net", "network", "weights", "onnx", "npz", "bin", "dat", "pickle"];
const SECRET_WORDS: [&str; 7] =
    ["token", "secret", "passw", "credential", "auth", "id_rsa", "api_key"];
const SECRET_ENDS: [&str; 3] = ["env", "key", "pem"];
/// Settings may hold a secret, and sources may be generated.
const TEXT_ENDS: [&str; 11] =
    ["json", "toml", "yaml", "yml", "ini", "cfg", "conf", "rs", "go", "zig", "inc"];

pub fn is_network(path: &str) -> bool {
    NETWORK_ENDS.contains(&extension(path).as_str()) && !may_be_secret(path)
}

fn may_be_secret(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    name.starts_with('.')
        || SECRET_ENDS.contains(&extension(path).as_str())
        || SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// For a file that a build or an engine says it lacks, or that only a branch lists.
pub fn may_be_copied_unasked(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let holds_weights = ["nnue", "net", "weight"].iter().any(|word| name.contains(word));
    let is_text = is_c_source(path) || TEXT_ENDS.contains(&extension(path).as_str());
    !may_be_secret(path) && (holds_weights || !is_text)
}

/// Whether `text` has `name` as a whole file name, which `big-net.nnue` is not for `net.nnue`.
pub(super) fn names(text: &str, name: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    text.match_indices(name).any(|(at, _)| {
        let after = &text[at + name.len()..];
        !text[..at].ends_with(is_in_name) && !after.trim_start_matches('.').starts_with(is_in_name)
    })
}

impl Repo {
    /// The ignored networks that the commit names, but for those whose name it or `had` has. A file
    /// with the same ending as one of `had` is taken for a network too.
    pub fn named_networks(&self, commit: &str, had: &[String]) -> Result<Vec<String>> {
        let is_like_one_had = |path: &str| {
            had.iter().any(|it| extension(it) == extension(path)) && !extension(path).is_empty()
        };
        let mut found = Vec::new();
        for file in self.untracked_files()?.into_iter().filter(|file| file.is_ignored) {
            // Git lists a link to a folder as a file.
            let place = self.root().join(&file.path);
            let inner = if place.is_dir() { files_under(&place)? } else { Vec::new() };
            found.extend(inner.iter().map(|it| with_slashes(&Path::new(&file.path).join(it))));
            found.extend(place.is_file().then_some(file.path));
        }
        found.retain(|it| is_network(it) || is_like_one_had(it) && may_be_copied_unasked(it));

        let (lines, tracked) = (self.lines_that_may_name(commit, &found)?, self.files(commit)?);
        found.retain(|path| names(&lines, file_name(path)));
        // Of several copies, the one in use is named with its folder, or lies among known files.
        found.sort_by_cached_key(|path| {
            let is_beside = |it: &String| Path::new(it).parent() == Path::new(path).parent();
            let is_named_whole = path.contains('/') && names(&lines, path);
            (
                !is_named_whole,
                !had.iter().any(is_beside),
                !tracked.iter().any(is_beside),
                path.len(),
            )
        });
        let mut taken: BTreeSet<String> =
            had.iter().chain(&tracked).map(|path| file_name(path).to_owned()).collect();
        found.retain(|path| {
            let is_new_name = taken.insert(file_name(path).to_owned());
            let is_in_new_folder = path.contains('/') && names(&lines, path) && !had.contains(path);
            is_new_name || is_in_new_folder
        });
        Ok(found)
    }

    /// The lines of the commit's code and build files that have the ending of one of these files.
    pub(super) fn lines_that_may_name(&self, commit: &str, paths: &[String]) -> Result<String> {
        let ending =
            |path| file_name(path).rfind('.').map_or(file_name(path), |at| &file_name(path)[at..]);
        let endings: BTreeSet<&str> = paths.iter().map(|path| ending(path)).collect();
        if endings.is_empty() {
            return Ok(String::new());
        }
        let mut grep = vec!["grep", "-hIF"];
        grep.extend(endings.into_iter().flat_map(|ending| ["-e", ending]));
        grep.extend([
            commit,
            "--",
            ":!*.md",
            ":!*.gitignore",
            ":!*.gitattributes",
            ":!*plylab.toml",
        ]);
        Ok(self.store.git.find(&grep)?.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_where_it_is_the_whole_name_of_a_file() {
        for text in ["\"net.nnue\"", "EVALFILE=nets/net.nnue", "was net.nnue."] {
            assert!(names(text, "net.nnue"), "{text}");
        }
        for text in ["big-net.nnue", "v2.net.nnue", "net.nnue.gz", "net.nnue2"] {
            assert!(!names(text, "net.nnue"), "{text}");
        }
    }

    #[test]
    fn neither_a_secret_nor_a_generated_source_is_copied_unasked() {
        for path in [".env", "a/.netrc", "lichess_token.json", "bot.yml", "net.key", "src/params.h"]
        {
            assert!(!may_be_copied_unasked(path), "{path}");
        }
        for path in ["hugo-768x512.bin", "src/nnue_data.h", "weights.json", "tables.raw"] {
            assert!(may_be_copied_unasked(path), "{path}");
        }
    }
}
