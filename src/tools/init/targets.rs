//! Asks Cargo and CMake for a project's programs, so that only the engine is built.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::recipes::BuildMethod;
use super::search::BuildFinder;
use crate::process::command_line::quote;

/// No folder that the user may have configured for their own tree.
const CMAKE_FOLDER: &str = "plylab-build";
const CMAKE_API: &str = ".cmake/api/v1";
const MAX_TARGETS_TRIED: usize = 4;

/// The build commands of a recipe, the likeliest first. `None` builds nothing.
pub fn commands(search: &BuildFinder, recipe: BuildMethod) -> Result<Vec<Option<String>>> {
    let (all, mut targets) = match recipe {
        BuildMethod::Command(command) => return Ok(vec![command]),
        BuildMethod::Cargo(folder) => cargo(search, &folder)?,
        BuildMethod::CMake(folder) => cmake(search, &folder)?,
    };
    if targets.len() < 2 {
        return Ok(vec![Some(all)]);
    }
    let names = search.likeliest_first(targets.iter().map(|it| it.name.clone()).collect());
    let is_engine = |it: &Target| it.speaks_uci && !it.name.to_lowercase().contains("test");
    targets.sort_by_key(|it| (!is_engine(it), names.iter().position(|name| *name == it.name)));
    let likeliest = targets.iter().take(MAX_TARGETS_TRIED);
    Ok(likeliest.map(|target| Some(format!("{all} {}", target.flags))).collect())
}

struct Target {
    name: String,
    /// Those that build it alone.
    flags: String,
    /// Whether it has the code that says `uciok`.
    speaks_uci: bool,
}

/// The command that builds all, and the programs.
fn cargo(search: &BuildFinder, folder: &str) -> Result<(String, Vec<Target>)> {
    let cargo =
        if folder == "." { "cargo".into() } else { format!("cd {} && cargo", quote(folder)) };
    let question = format!("{cargo} metadata --no-deps --format-version 1 > plylab-targets.json");
    let mut targets = Vec::new();
    if let Ok(entry) = search.ask(&question)? {
        let metadata = read_json(&entry.checkout().join(folder).join("plylab-targets.json"));
        for package in items(&metadata["packages"]) {
            let programs = items(&package["targets"]).filter(|it| it["kind"][0] == "bin");
            for program in programs.filter(|it| it["required-features"].is_null()) {
                let (own, name) = (text(&package["name"]), text(&program["name"]));
                let flags = format!("-p {} --bin {}", quote(own), quote(name));
                let speaks_uci = package["default_run"] == name;
                targets.push(Target { name: name.into(), flags, speaks_uci });
            }
        }
    }
    Ok((format!("{cargo} build --release"), targets))
}

/// Through CMake's file API, which answers a query as it configures.
fn cmake(search: &BuildFinder, folder: &str) -> Result<(String, Vec<Target>)> {
    let configure =
        format!("cmake -S {} -B {CMAKE_FOLDER} -DCMAKE_BUILD_TYPE=Release", quote(folder));
    let query = format!("{CMAKE_FOLDER}/{CMAKE_API}/query");
    let question = format!(
        "cmake -E make_directory {query} && cmake -E touch {query}/codemodel-v2 && {configure}"
    );
    let mut targets: Vec<Target> = Vec::new();
    if let Ok(entry) = search.ask(&question)? {
        let speaking = search.repo.files_with(&search.commit, "uciok", &[])?;
        let replies = entry.checkout().join(CMAKE_FOLDER).join(CMAKE_API).join("reply");
        for reply in replies.read_dir().into_iter().flatten() {
            let target = read_json(&reply?.path());
            let name = text(&target["name"]);
            if target["type"] == "EXECUTABLE" && targets.iter().all(|it| it.name != name) {
                let speaks =
                    |source: &Value| speaking.iter().any(|it| it.ends_with(text(&source["path"])));
                let speaks_uci = items(&target["sources"]).any(speaks);
                let flags = format!("--target {}", quote(name));
                targets.push(Target { name: name.into(), flags, speaks_uci });
            }
        }
    }
    Ok((format!("{configure} && cmake --build {CMAKE_FOLDER} --config Release -j 4"), targets))
}

/// What cannot be read names no target, and then all are built.
fn read_json(file: &Path) -> Value {
    fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
