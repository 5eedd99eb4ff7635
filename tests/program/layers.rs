//! Reads the sources, and keeps their imports running one way.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom. A module may name only itself and those of earlier lines.
const LAYERS: &[&[&str]] = &[
    &["control", "input", "process"],
    &["chess", "stats", "build"],
    &["engine"],
    &["uci"],
    &["game"],
    &["runner"],
    &["store", "request"],
    &["render"],
    &["run"],
    &["kinds"],
    &["queue"],
    &["tools"],
    &["cli"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

fn rust_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    }
}

/// The name after each `prefix` in `text`; an empty one for a list in braces.
fn names_after<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let name = |rest: &'a str| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    text.split(prefix).skip(1).filter_map(name)
}

#[test]
fn no_import_runs_upward() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut upward = Vec::new();
    for file in rust_files(src.clone()) {
        let module_path = file.strip_prefix(&src).unwrap().with_extension("");
        let parts: Vec<_> = module_path.iter().flat_map(|it| it.to_str()).collect();
        let own = parts[0];
        if ["lib", "main"].contains(&own) {
            continue;
        }
        let own_layer = layer(own).unwrap_or_else(|| panic!("`{own}` is in no layer"));
        let text = fs::read_to_string(&file).unwrap();
        let to_root = "super::".repeat(parts.iter().filter(|&&part| part != "mod").count());
        let by_super = names_after(&text, &to_root).filter(|name| layer(name).is_some());
        for named in names_after(&text, "crate::").chain(by_super) {
            assert!(!named.is_empty(), "{}: give each module its own `use`", file.display());
            if named != own && layer(named).is_some_and(|layer| layer >= own_layer) {
                upward.push(format!("{} names `{named}`", file.display()));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
