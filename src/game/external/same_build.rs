//! Whether two revisions are surely the same engine.
//!
//! The same bytes are not enough: a program may load a network, a script or a library from its
//! checkout. So the files in which the commits differ must be ones that no engine reads in play.

use std::path::{Path, PathBuf};

use super::External;
use crate::build::{PROJECT_FILE, entries_under, hash_of, magic_number};
use crate::input::{file_name, is_compiled_source};
use crate::process::{is_batch_file, is_program};

const DOCUMENT_TYPES: [&str; 8] = ["md", "markdown", "rst", "adoc", "pdf", "png", "jpg", "svg"];
const DOCUMENT_NAMES: [&str; 8] =
    ["readme", "license", "licence", "copying", "authors", "changelog", ".gitignore", ".gitlab-ci"];
const BUILD_FILE_NAMES: [&str; 3] = ["makefile", "cmakelists", "cargo"];
const LIBRARY_TYPES: [&str; 3] = ["so", "dll", "dylib"];

impl External {
    /// `changed` are the paths in which the two commits differ.
    pub fn is_same_build(&self, other: &Self, changed: &[String]) -> bool {
        let played = |engine: &Self| {
            let mut facts = engine.facts();
            facts.retain(|(key, _)| key != "git" && key != "commit");
            (facts, engine.restart, engine.input_hashes().map(String::from).collect::<Vec<_>>())
        };
        let others: Vec<&String> = changed.iter().filter(|path| !is_document(path)).collect();
        let is_built_in = |path: &&String| {
            is_compiled_source(path) || is_one_of(path, &["cmake"], &BUILD_FILE_NAMES)
        };
        let programs = |engine: &Self| programs_in(&engine.resolved.working_dir);
        let compile_alike = || {
            others.iter().all(is_built_in)
                && self.is_compiled_program()
                && self.dir.is_none()
                && programs(self).is_some_and(|own| programs(other) == Some(own))
        };
        played(self) == played(other) && (others.is_empty() || compile_alike())
    }

    /// Whether its own bytes are the engine. A script, or a program with arguments, may start another.
    pub fn is_compiled_program(&self) -> bool {
        self.resolved.is_binary && self.args.is_empty()
    }
}

/// False for a script, and for what cannot be read.
pub(super) fn is_binary(program: &Path) -> bool {
    magic_number(program).is_ok_and(|start| start.len() > 1 && !start.starts_with(b"#!"))
        && !is_batch_file(program)
}

/// Whether no engine is built from this file, or reads it.
pub fn is_document(path: &str) -> bool {
    path.starts_with(".github/")
        || file_name(path) == PROJECT_FILE
        || is_one_of(path, &DOCUMENT_TYPES, &DOCUMENT_NAMES)
}

/// By its extension, or by its name without a plain one such as `.txt`.
fn is_one_of(path: &str, types: &[&str], names: &[&str]) -> bool {
    let path = path.to_lowercase();
    let (stem, extension) = (Path::new(&path).file_stem(), Path::new(&path).extension());
    let is_in = |part: &std::ffi::OsStr, list: &[&str]| list.iter().any(|known| part == *known);
    extension.is_some_and(|it| is_in(it, types))
        || stem.is_some_and(|it| is_in(it, names))
            && extension.is_none_or(|it| is_in(it, &["txt", "toml", "lock", "yml"]))
}

/// The hashes of every program and shared library in a folder and below, and of the links to one.
fn programs_in(folder: &Path) -> Option<Vec<Option<String>>> {
    let is_code = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.split('.').skip(1).any(|part| LIBRARY_TYPES.contains(&part)) || is_program(path)
    };
    let paths = entries_under(folder, |_| true).ok()?.into_iter().map(|path| folder.join(path));
    let mut hashes: Vec<_> = paths.filter(is_code).map(|path| hash_of(&path).ok()).collect();
    hashes.sort();
    Some(hashes)
}
