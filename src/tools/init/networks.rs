//! Finds the files that git ignores and that the engine needs.

use std::path::Path;

use anyhow::Result;

use super::search::Search;
use crate::build::{file_name, is_network, may_be_copied_unasked};

/// One that is not among the `given`: a file that a failed attempt's `complaint` names, or else a
/// network that the code names.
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
    Ok(repo.named_networks(&search.commit, given)?.into_iter().find(|path| is_absent(path)))
}

/// A file that a Makefile has a rule for is generated, and its copy would go stale.
fn may_be_copied(search: &Search, name: &str) -> Result<bool> {
    let rules = search.repo.files_with(&search.commit, &format!("{name}:"), &["*akefile*"])?;
    Ok(may_be_copied_unasked(name) && (rules.is_empty() || is_network(name)))
}
