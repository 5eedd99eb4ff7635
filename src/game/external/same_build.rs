//! Whether two revisions are surely the same engine.
//!
//! The same bytes are not enough: a program may load a network, a script or a library from its
//! checkout. So the files in which the commits differ must be ones that no engine reads in play.

use std::io::Read;
use std::path::Path;

use super::External;
use crate::build::{PROJECT_FILE, file_name, hash_of};

const DOCUMENT_TYPES: [&str; 8] = ["md", "markdown", "rst", "adoc", "pdf", "png", "jpg", "svg"];
const DOCUMENT_NAMES: [&str; 8] =
    ["readme", "license", "licence", "copying", "authors", "changelog", ".gitignore", ".gitlab-ci"];
const SOURCE_TYPES: [&str; 11] =
    ["c", "h", "cc", "cpp", "cxx", "hpp", "rs", "go", "zig", "nim", "cmake"];
const SOURCE_NAMES: [&str; 3] = ["makefile", "cmakelists", "cargo"];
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
        let compile_alike = || {
            others.iter().all(|path| is_one_of(path, &SOURCE_TYPES, &SOURCE_NAMES))
                && self.is_compiled_program()
                && self.dir.is_none()
                && programs_in(&self.resolved.working_dir)
                    == programs_in(&other.resolved.working_dir)
        };
        played(self) == played(other) && (others.is_empty() || compile_alike())
    }

    /// Whether its own bytes are the engine. A script, or a program with arguments, may start another.
    pub fn is_compiled_program(&self) -> bool {
        let mut start = [0; 2];
        let file = std::fs::File::open(&self.resolved.program);
        let is_read = file.and_then(|mut file| file.read_exact(&mut start)).is_ok();
        is_read && start != *b"#!" && self.args.is_empty()
    }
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

/// The hashes of every program and shared library in a folder and below.
fn programs_in(folder: &Path) -> Vec<Option<String>> {
    let mut hashes = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_library = name.split('.').skip(1).any(|part| LIBRARY_TYPES.contains(&part));
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            hashes.extend(if name == ".git" { Vec::new() } else { programs_in(&path) });
        } else if is_library || which::which(&path).is_ok() {
            hashes.push(hash_of(&path).ok());
        }
    }
    hashes.sort();
    hashes
}
