//! What `plylab apply` says beside its diff.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use super::{Edit, Patch};
use crate::input::words;
use crate::run::Run;
use crate::run::report::engine_file;
use crate::stats::Verdict;

/// What speaks against using the values.
pub fn caution(run: &Run) -> Option<&'static str> {
    match run.verdict() {
        Some(Verdict::Accept) => None,
        Some(Verdict::Reject) => Some("the run's closing test rejected these values"),
        _ => Some("no test has shown these values to be stronger; `plylab try` can"),
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ApplyFindings<'a> {
    /// A name has an entry for each place that changes, such as its variable and its printed default.
    changes: Vec<Changed<'a>>,
    /// The names that are in none of the files.
    not_found: Vec<&'a str>,
    /// The diff, and whether the files were changed.
    diff: String,
    written: bool,
    #[serde(skip)]
    patch: &'a Patch,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Changed<'a> {
    name: &'a str,
    file: String,
    line: usize,
    from: Value,
    to: Value,
}

impl<'a> ApplyFindings<'a> {
    pub fn new(patch: &'a Patch, is_dry_run: bool) -> Self {
        let changed = |Edit { value, file_index, span, .. }: &'a Edit| {
            let [from, to] = [&value.from, &value.to].map(|setting| engine_file::json(setting));
            let source = &patch.files[*file_index];
            let (file, line) = (source.path.to_string_lossy().into(), source.line(span.start));
            Changed { name: &value.name, file, line, from, to }
        };
        Self {
            changes: patch.edits.iter().map(changed).collect(),
            not_found: patch.not_found.iter().map(|value| value.name.as_str()).collect(),
            diff: patch.diff(),
            written: !is_dry_run && !patch.edits.is_empty(),
            patch,
        }
    }

    pub fn text(&self) -> String {
        let names: HashSet<_> = self.changes.iter().map(|change| change.name).collect();
        let values = words::many(names.len() as u64, "value");
        let mut text = self.diff.clone();
        for value in &self.patch.not_found {
            text += &format!("Not found: {} (from {} to {})\n", value.name, value.from, value.to);
        }
        text + &match (self.changes.is_empty(), self.written) {
            (true, _) => "There is nothing to change in these files.".into(),
            (false, false) => format!("This would change {values}; nothing was written."),
            (false, true) => format!("Changed {values}."),
        }
    }
}
