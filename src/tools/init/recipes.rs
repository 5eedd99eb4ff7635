//! Guesses from a repository's files how its engine is built, and which program is the engine.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;

use super::search::BuildFinder;
use crate::build::file_name;
use crate::input::{is_compiled_source, read_text};
use crate::process::command_line::{quote, split};
use crate::process::is_program;

const MAX_BUILDS_TRIED: usize = 5;
const MAX_MAKEFILE_BYTES: u64 = 4 << 20;
/// One name for the program in every revision, whatever their Makefiles call it.
const EXE: &str = "plylab-engine";
/// By the end of a script's name. Python holds its output back without `-u`.
const INTERPRETERS: [(&str, &[&str]); 6] = [
    ("py", &[if cfg!(windows) { "python" } else { "python3" }, "-u"]),
    ("js", &["node"]),
    ("mjs", &["node"]),
    ("rb", &["ruby"]),
    ("pl", &["perl"]),
    ("lua", &["lua"]),
];
/// A script of such a name may start an engine whose protocol is in another file.
const ENTRY_SCRIPTS: [&str; 5] = ["main", "__main__", "engine", "uci", "run"];
/// A program with one of these in its name is tried last.
const TOOL_WORDS: [&str; 8] =
    ["test", "bench", "perft", "tune", "datagen", "train", "gui", "split"];
/// Build files and programs in these are not the engine's.
const OTHER_FOLDERS: [&str; 14] = [
    "CMakeFiles",
    "_deps",
    "benches",
    "deps",
    "doc",
    "docs",
    "examples",
    "external",
    "incremental",
    "test",
    "tests",
    "third_party",
    "tools",
    "vendor",
];

#[derive(Debug, PartialEq)]
pub enum BuildMethod {
    /// `None` for an engine that needs no build.
    Command(Option<String>),
    /// In this folder.
    Cargo(String),
    CMake(String),
}

#[derive(Clone)]
pub struct Program {
    pub cmd: String,
    pub args: Vec<String>,
}

impl Program {
    /// `--cmd` as words such as `python3 engine.py`, and as one path that may have spaces.
    pub fn as_typed(line: &str) -> Vec<Self> {
        let mut words = split(line).unwrap_or_default();
        let in_words = (words.len() > 1).then(|| Self { cmd: words.remove(0), args: words });
        in_words.into_iter().chain([Self { cmd: line.into(), args: Vec::new() }]).collect()
    }
}

/// `here` is the user's folder, from the top. `programs` are those that they have named.
pub fn likeliest(
    search: &BuildFinder,
    here: &Path,
    programs: &[Program],
) -> Result<Vec<BuildMethod>> {
    let (repo, commit) = (search.repo, &search.commit);
    let files = repo.files(commit)?;
    let go_mains = repo.files_with(commit, "package main", &["*.go"])?;
    let mut recipes = builds(repo.root(), here, &files, programs.is_empty(), |module| {
        let own = go_mains.iter().filter_map(|file| Path::new(file).strip_prefix(module).ok());
        let mut packages: Vec<_> =
            own.filter_map(|it| Some(it.parent()?.to_str()?.into())).collect();
        packages.dedup();
        search.likeliest_first(packages)
    });
    let is_script = |it: &Program| it.args.iter().chain([&it.cmd]).any(|word| files.contains(word));
    if programs.iter().any(is_script) || programs.is_empty() && !scripts(search)?.is_empty() {
        // Beside a script, a Makefile may well install or publish it.
        let is_compiled = speaking(search)?.iter().any(|it| is_compiled_source(it));
        recipes.insert(if is_compiled { recipes.len() } else { 0 }, BuildMethod::Command(None));
    }
    Ok(recipes)
}

/// `go_programs` gives the main packages of the Go module in a folder.
fn builds(
    root: &Path,
    here: &Path,
    files: &[String],
    may_rename: bool,
    go_programs: impl Fn(&Path) -> Vec<String>,
) -> Vec<BuildMethod> {
    let mut ranked = Vec::new();
    for file in files {
        let (folder, name) = file.rsplit_once('/').unwrap_or((".", file));
        let below_here = Path::new(file).strip_prefix(here).ok();
        let depth = below_here.unwrap_or(Path::new(file)).components().count();
        if depth > 3 || is_in_other_folder(below_here.unwrap_or(Path::new(file))) {
            continue;
        }
        let command = |(rank, line)| (rank, BuildMethod::Command(Some(line)));
        let inside =
            if folder == "." { String::new() } else { format!("cd {} && ", quote(folder)) };
        let recipes = match name {
            "Makefile" | "makefile" | "GNUmakefile" => {
                let text = read_text(&root.join(file), MAX_MAKEFILE_BYTES).unwrap_or_default();
                make_commands(&quote(folder), &text, may_rename).into_iter().map(command).collect()
            }
            "Cargo.toml" => vec![(1, BuildMethod::Cargo(folder.into()))],
            "go.mod" => {
                let packages = go_programs(Path::new(file).parent().unwrap_or(Path::new("")));
                let line = |it| format!("{inside}go build -o {EXE} {}", quote(&format!("./{it}")));
                packages.iter().take(3).map(|package| command((1, line(package)))).collect()
            }
            "CMakeLists.txt" => vec![(3, BuildMethod::CMake(folder.into()))],
            "build.sh" | "compile.sh" => vec![command((4, format!("{inside}bash {name}")))],
            _ => continue,
        };
        // Engines keep their Makefile in `src` as often as at the top.
        let depth = depth - usize::from(folder.ends_with("src") && name.ends_with("akefile"));
        let rank = |tool| (below_here.is_none(), depth.max(1), tool);
        ranked.extend(recipes.into_iter().map(|(tool, recipe)| (rank(tool), recipe)));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, recipe)| recipe).take(MAX_BUILDS_TRIED).collect()
}

/// With each one's rank among the tools. A Makefile for OpenBench comes first: it takes `EXE=`,
/// can run in parallel, and builds the engine as its author tests it.
fn make_commands(folder: &str, makefile: &str, may_rename: bool) -> Vec<(u8, String)> {
    let mut make = if folder == "." { "make".into() } else { format!("make -C {folder}") };
    let takes_exe = makefile.contains("$(EXE)") || makefile.contains("${EXE}");
    if takes_exe {
        make += " -j4";
    }
    if takes_exe && may_rename {
        make += &format!(" EXE={EXE}");
    }
    // OpenBench too gives a Makefile the compiler that the machine has.
    for (variable, clang, gcc) in [("CC", "clang", "gcc"), ("CXX", "clang++", "g++")] {
        let is_clang = |line: &str| {
            let words = line.split([' ', '\t', ':', '?', '=']).filter(|word| !word.is_empty());
            words.eq([variable, clang])
        };
        if makefile.lines().any(is_clang) && which::which(clang).is_err() {
            make += &format!(" {variable}={gcc}");
        }
    }
    let rank = if takes_exe { 0 } else { 2 };
    // Where the default goal only prints help, as in Stockfish.
    let has_build_goal = makefile.lines().any(|line| line.starts_with("build:"));
    let with_goal = has_build_goal.then(|| (rank, format!("{make} build")));
    [(rank, make)].into_iter().chain(with_goal).collect()
}

/// The scripts that may be the engine, the likeliest first. No other is ever started.
pub fn scripts(search: &BuildFinder) -> Result<Vec<Program>> {
    let speaking = speaking(search)?;
    let project = search.repo.root().file_name().unwrap_or_default();
    let mut files = search.repo.files(&search.commit)?;
    files.retain(|file| {
        let stem = Path::new(file).file_stem().unwrap_or_default();
        let is_entry =
            stem.eq_ignore_ascii_case(project) || ENTRY_SCRIPTS.iter().any(|it| stem == *it);
        let is_in_language = || speaking.iter().any(|other| end_of(other) == end_of(file));
        speaking.contains(file) || is_entry && is_in_language()
    });
    let mut files = search.likeliest_first(files);
    files.sort_by_key(|file| (file.matches('/').count(), !speaking.contains(file)));
    let program = |file: String| match INTERPRETERS.iter().find(|(end, _)| *end == end_of(&file)) {
        Some((_, words)) => {
            let path = if file.starts_with('-') { format!("./{file}") } else { file };
            let args = words[1..].iter().map(|&word| word.into()).chain([path]).collect();
            Some(Program { cmd: words[0].into(), args })
        }
        None => {
            let is_script = ["", "sh"].contains(&end_of(&file));
            let is_executable = is_program(&search.repo.root().join(&file));
            (is_script && is_executable).then_some(Program { cmd: file, args: Vec::new() })
        }
    };
    Ok(files.into_iter().filter_map(program).collect())
}

/// The files that hold an engine's answer to `uci`.
fn speaking(search: &BuildFinder) -> Result<Vec<String>> {
    let mut files = search.repo.files_with(&search.commit, "uciok", &[])?;
    files.retain(|file| !is_in_other_folder(Path::new(file)));
    Ok(files)
}

fn end_of(file: &str) -> &str {
    file_name(file).rsplit_once('.').map_or("", |(_, end)| end)
}

/// Those of a build's `programs` that may be the engine of `project`.
pub fn likeliest_first(mut programs: Vec<String>, project: &str) -> Vec<String> {
    let is_library = |path: &str| {
        [".so", ".dylib", ".dll"].iter().any(|end| path.ends_with(end)) || path.contains(".so.")
    };
    let is_build_script =
        |path: &str| path.contains("/build-script-") || path.contains("/build_script_");
    programs.retain(|path| {
        !is_in_other_folder(Path::new(path)) && !is_library(path) && !is_build_script(path)
    });
    programs.sort_by_cached_key(|path| {
        let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let likeness = strsim::jaro_winkler(&name, &project.to_lowercase());
        let is_tool = TOOL_WORDS.iter().any(|word| name.contains(word));
        (name != EXE, is_tool, Reverse((likeness * 100.0) as u8), path.len(), path.clone())
    });
    programs
}

fn is_in_other_folder(file: &Path) -> bool {
    let folders = file.parent().into_iter().flatten();
    folders.into_iter().any(|folder| OTHER_FOLDERS.iter().any(|other| folder == *other))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(here: &str, files: &[(&str, &str)]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let names: Vec<_> = files.iter().map(|(name, _)| name.to_string()).collect();
        let recipes = builds(root.path(), Path::new(here), &names, true, |_| Vec::new());
        let shown = |recipe| match recipe {
            BuildMethod::Command(line) => line.unwrap(),
            other => format!("{other:?}"),
        };
        recipes.into_iter().map(shown).collect()
    }

    #[test]
    fn a_makefile_for_openbench_comes_before_cargo_and_a_plain_one_after() {
        let with = |makefile| {
            commands("", &[("Cargo.toml", ""), ("docs/Makefile", ""), ("src/makefile", makefile)])
        };
        assert_eq!(with("cp x $(EXE)"), ["make -C src -j4 EXE=plylab-engine", "Cargo(\".\")"]);
        assert_eq!(with("help:\nbuild: x"), ["Cargo(\".\")", "make -C src", "make -C src build"]);
    }

    #[test]
    fn the_users_own_folder_comes_first() {
        let files = [("Makefile", ""), ("my engine/Makefile", "")];
        let own = if cfg!(windows) { "make -C \"my engine\"" } else { "make -C 'my engine'" };
        assert_eq!(commands("my engine", &files), [own, "make"]);
    }

    #[test]
    fn the_program_with_the_projects_name_is_tried_first_and_a_tools_own_never() {
        let made =
            ["b/CMakeFiles/a.out", "b/libstash.so", "b/datagen", "b/deps/stash-1f", "b/stash"];
        assert_eq!(
            likeliest_first(made.map(String::from).into(), "Stash-bot"),
            ["b/stash", "b/datagen"]
        );
    }
}
