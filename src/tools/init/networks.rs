//! Finds the files that git ignores and that the engine needs.

use std::path::Path;

use anyhow::Result;

use super::search::Search;
use crate::build::file_name;

const NETWORK_ENDS: [&str; 7] = ["nnue", "nn", "net", "network", "weights", "onnx", "npz"];
/// A file with one of these ends is a network only if it has one of the words in its path.
const DATA_ENDS: [&str; 3] = ["bin", "dat", "pickle"];
const NETWORK_WORDS: [&str; 5] = ["net", "nn", "eval", "weight", "model"];
const SECRET_ENDS: [&str; 3] = [".env", ".key", ".pem"];

/// One that is not among the `given`: a file that a failed attempt's `complaint` names, or else a
/// network that the code names. An engine may well start without that, and play far worse.
pub fn lacking(
    search: &Search,
    complaint: Option<String>,
    checkout: Option<&Path>,
    given: &[String],
) -> Result<Option<String>> {
    let repo = search.repo;
    // One that is in the checkout was given to the build, or made by it.
    let is_absent = |path: &str| {
        !given.iter().any(|it| it == path) && checkout.is_none_or(|top| !top.join(path).exists())
    };
    let missed = complaint.map_or(Ok(Vec::new()), |text| repo.missed_in(&text))?;
    for file in missed.into_iter().filter(|file| file.is_ignored && is_absent(&file.path)) {
        if may_be_copied(search, file_name(&file.path))? {
            return Ok(Some(file.path));
        }
    }
    let mut networks = repo.untracked_files()?;
    networks.retain(|file| file.is_ignored && is_network(&file.path) && is_absent(&file.path));
    // Of several copies, the one in use is likely to lie among tracked files.
    let tracked = repo.files(&search.commit)?;
    networks.sort_by_cached_key(|file| {
        let folder = Path::new(&file.path).parent();
        (!tracked.iter().any(|it| Path::new(it).parent() == folder), file.path.len())
    });
    for file in networks {
        let name = file_name(&file.path);
        let is_had = given.iter().chain(&tracked).any(|it| file_name(it) == name);
        if !is_had && repo.mentions(&search.commit, name)? {
            return Ok(Some(file.path));
        }
    }
    Ok(None)
}

/// Unasked, no run gets what may be a secret, nor a generated source, whose copy would go stale.
fn may_be_copied(search: &Search, name: &str) -> Result<bool> {
    let is_secret = name.starts_with('.') || SECRET_ENDS.iter().any(|end| name.ends_with(end));
    let rules = search.repo.files_with(&search.commit, &format!("{name}:"), &["*akefile*"])?;
    Ok(!is_secret && (rules.is_empty() || is_network(name)))
}

fn is_network(path: &str) -> bool {
    let path = path.to_lowercase();
    path.rsplit_once('.').is_some_and(|(rest, end)| {
        NETWORK_ENDS.contains(&end)
            || DATA_ENDS.contains(&end) && NETWORK_WORDS.iter().any(|word| rest.contains(word))
    })
}
