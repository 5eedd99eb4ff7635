//! What `plylab apply` says beside its diff.

use std::collections::HashSet;

use serde_json::{Value, json};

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

pub fn text(patch: &Patch, is_dry_run: bool) -> String {
    let names: HashSet<_> = patch.edits.iter().map(|edit| &edit.value.name).collect();
    let values = words::many(names.len() as u64, "value");
    let mut text = patch.diff();
    for value in &patch.not_found {
        text += &format!("Not found: {} (from {} to {})\n", value.name, value.from, value.to);
    }
    text + &match (patch.edits.is_empty(), is_dry_run) {
        (true, _) => "There is nothing to change in these files.".into(),
        (false, true) => format!("This would change {values}; nothing was written."),
        (false, false) => format!("Changed {values}."),
    }
}

pub fn json(patch: &Patch, is_dry_run: bool) -> Value {
    let change = |Edit { value, file, line, .. }: &Edit| {
        let [from, to] = [&value.from, &value.to].map(|setting| engine_file::json(setting));
        json!({"name": value.name, "file": file.to_string_lossy(), "line": line, "from": from, "to": to})
    };
    json!({
        "changes": Vec::from_iter(patch.edits.iter().map(change)),
        "not_found": Vec::from_iter(patch.not_found.iter().map(|value| &value.name)),
        "written": !is_dry_run && !patch.edits.is_empty(),
        "diff": patch.diff(),
    })
}
