//! Guesses from a repository's files how its engine is built, and which program is the engine.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;

use crate::input::read_text;

const MAX_BUILDS_TRIED: usize = 4;
const MAX_MAKEFILE_BYTES: u64 = 4 << 20;
/// One name for the program in every revision, whatever their Makefiles call it.
const EXE: &str = "plylab-engine";
/// No folder that the user may have configured for their own tree.
const CMAKE_FOLDER: &str = "plylab-build";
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

/// The likeliest first. `here` is the user's folder, and it and `files` are relative to `root`.
pub fn build_commands(root: &Path, here: &Path, files: &[String]) -> Result<Vec<String>> {
    let mut ranked = Vec::new();
    for file in files {
        let (folder, name) = file.rsplit_once('/').unwrap_or((".", file));
        let below_here = Path::new(file).strip_prefix(here).ok();
        let depth = below_here.unwrap_or(Path::new(file)).components().count();
        if depth > 3 || is_in_other_folder(below_here.unwrap_or(Path::new(file))) {
            continue;
        }
        let quoted = shell_words::quote(folder);
        let commands = match name {
            "Makefile" | "makefile" | "GNUmakefile" => {
                make_commands(&quoted, &read_text(&root.join(file), MAX_MAKEFILE_BYTES)?)
            }
            "Cargo.toml" if folder == "." => vec![(1, "cargo build --release".into())],
            "Cargo.toml" => vec![(1, format!("cd {quoted} && cargo build --release"))],
            "CMakeLists.txt" => {
                let configure =
                    format!("cmake -S {quoted} -B {CMAKE_FOLDER} -DCMAKE_BUILD_TYPE=Release");
                vec![(
                    3,
                    format!("{configure} && cmake --build {CMAKE_FOLDER} --config Release -j 4"),
                )]
            }
            _ => continue,
        };
        // Engines keep their Makefile in `src` as often as at the top.
        let depth = depth - usize::from(folder.ends_with("src") && name.ends_with("akefile"));
        let rank = |tool| (below_here.is_none(), depth.max(1), tool);
        ranked.extend(commands.into_iter().map(|(tool, command)| (rank(tool), command)));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked.into_iter().map(|(_, command)| command).take(MAX_BUILDS_TRIED).collect())
}

/// With each one's rank among the tools. A Makefile for OpenBench comes first: it takes `EXE=`,
/// can run in parallel, and builds the engine as its author tests it.
fn make_commands(folder: &str, makefile: &str) -> Vec<(u8, String)> {
    let make = if folder == "." { "make".into() } else { format!("make -C {folder}") };
    let takes_exe = makefile.contains("$(EXE)") || makefile.contains("${EXE}");
    let (rank, command) = if takes_exe { (0, format!("{make} -j4 EXE={EXE}")) } else { (2, make) };
    // Where the default goal only prints help, as in Stockfish.
    let has_build_goal = makefile.lines().any(|line| line.starts_with("build:"));
    let with_goal = has_build_goal.then(|| (rank, format!("{command} build")));
    [(rank, command)].into_iter().chain(with_goal).collect()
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
        (name != EXE, Reverse((likeness * 100.0) as u8), path.len(), path.clone())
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
        build_commands(root.path(), Path::new(here), &names).unwrap()
    }

    #[test]
    fn a_makefile_for_openbench_comes_before_cargo_and_a_plain_one_after() {
        let with = |makefile| {
            commands("", &[("Cargo.toml", ""), ("docs/Makefile", ""), ("src/makefile", makefile)])
        };
        assert_eq!(
            with("cp x $(EXE)"),
            ["make -C src -j4 EXE=plylab-engine", "cargo build --release"]
        );
        assert_eq!(
            with("help:\nbuild: x"),
            ["cargo build --release", "make -C src", "make -C src build"]
        );
    }

    #[test]
    fn the_users_own_folder_comes_first() {
        let files = [("Makefile", ""), ("my engine/Makefile", "")];
        assert_eq!(commands("my engine", &files), ["make -C 'my engine'", "make"]);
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
