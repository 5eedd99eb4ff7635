//! All outside a commit that may change what its build gives: tools, variables and the processor.
//!
//! Too much here costs a build. Too little credits a new compiler's gain to a change.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf, is_separator};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, fs, thread};

use anyhow::Result;

use super::git::REDIRECTIONS;
use super::{Repo, cargo, hash_of_facts, is_c_source, is_network};
use crate::process::{command_line, is_program};

const C_COMPILERS: [&str; 8] = ["cc", "c++", "gcc", "g++", "clang", "clang++", "icx", "icpx"];
/// These too are asked for their versions, since rustup or a script may stand in front of them.
const OTHER_TOOLS: [&str; 12] =
    ["as", "ld", "ld.lld", "mold", "make", "cmake", "cargo", "rustc", "go", "zig", "nim", "ldc2"];
/// Go also keeps these in a file of its own.
const GO_FACTS: [&str; 7] =
    ["env", "GOVERSION", "GOFLAGS", "GOAMD64", "GOARM64", "GOEXPERIMENT", "CGO_ENABLED"];
/// The variables that tools read without being told to, by their starts and their ends.
const VARIABLE_STARTS: [&str; 12] = [
    "CARGO_",
    "RUST",
    "GO",
    "CGO_",
    "CMAKE_",
    "ZIG_",
    "GCC_",
    "LD",
    "DYLD_",
    "MAKEFILES",
    "JAVA",
    "DOTNET_",
];
const VARIABLE_ENDS: [&str; 6] = ["FLAGS", "_PATH", "CPATH", "_ARCH", "SDKROOT", "_TARGET"];
const VARIABLES: [&str; 6] = ["CC", "CXX", "AR", "AS", "ARCH", "EVALFILE"];
/// A shell sets these anew, and the programs on `PATH` are looked at one by one.
const NOT_VARIABLES: [&str; 5] = ["_", "PWD", "OLDPWD", "SHLVL", "PATH"];
/// A variable with one of these in its name may give the path of a network.
const NETWORK_WORDS: [&str; 4] = ["EVAL", "NET", "NNUE", "WEIGHT"];
/// A build may include or link a file with one of these ends.
const INCLUDED_ENDS: [&str; 4] = [".mk", ".mak", ".cmake", ".a"];
/// A larger file holds data.
const MAX_BUILD_FILE_BYTES: u64 = 256 << 10;

pub struct Toolchain {
    pub hash: String,
    /// A hash of the part that a compiler cache might overlook.
    pub compilers: String,
}

impl Toolchain {
    pub fn of(repo: &Repo, commit: &str, command: &str) -> Result<Self> {
        let mut text = command.to_owned() + "\n" + &build_files(repo, commit)?;
        let variables = variables(&text);
        for (name, value) in &variables {
            text += &format!("\n{name}={}", value.to_string_lossy());
        }
        let is_in_word =
            |c: char| c.is_alphanumeric() || "_-+./\\".contains(c) || cfg!(windows) && c == ':';
        let words: BTreeSet<&str> = text.split(|c| !is_in_word(c)).collect();

        let mut tools = programs_on_path(|name| is_tool(name) || words.contains(name));
        let paths = words.iter().map(Path::new).filter(|path| path.is_absolute());
        for path in paths.filter(|path| is_tool(&name_of(path)) && path.is_file()) {
            tools.insert(path.display().to_string(), path.into());
        }
        let asked = tools.iter().filter(|(name, path)| {
            let is_used = base_name(name) == *name || words.contains(name.as_str());
            is_tool(&name_of(path)) && is_used
        });
        let versions = versions(asked.map(|(_, path)| path.as_path()));

        let inputs: Vec<_> = inputs_elsewhere(&text).map(|path| size_and_time(&path)).collect();
        let compilers = hash_of_facts(&(versions, processor(), inputs));
        let files = tools.into_values().chain(rust_compilers());
        let files: Vec<_> = files.map(|path| size_and_time(&path)).collect();
        let hash = hash_of_facts(&(&compilers, variables, files, cargo::own_configs()?));
        Ok(Self { hash, compilers })
    }
}

/// The text of the commit's files that can name a tool or read a variable while it is built.
fn build_files(repo: &Repo, commit: &str) -> Result<String> {
    let is_prose = |path: &str| path.ends_with(".md") || path.starts_with(".github/");
    let files = repo.store.read_files(commit, |path, size| {
        size <= MAX_BUILD_FILE_BYTES && !is_c_source(path) && !is_prose(path)
    })?;
    let texts = files.iter().filter(|(_, bytes)| !bytes.contains(&0));
    Ok(texts.map(|(_, bytes)| String::from_utf8_lossy(bytes) + "\n").collect())
}

/// Those that are set, and that tools read or `text` names.
fn variables(text: &str) -> BTreeMap<String, OsString> {
    let named: BTreeSet<_> = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
    let counts = |name: &str| {
        let is_read = VARIABLES.contains(&name)
            || VARIABLE_STARTS.iter().any(|start| name.starts_with(start))
            || VARIABLE_ENDS.iter().any(|end| name.ends_with(end));
        let is_left_out = NOT_VARIABLES.contains(&name) || REDIRECTIONS.contains(&name);
        (is_read || named.contains(name)) && !is_left_out && !name.starts_with("GITHUB_")
    };
    let all = env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
    all.filter(|(name, _)| counts(name)).collect()
}

/// The files outside the repository that a build reads: networks, as in `EVALFILE ?= /nets/a.nnue`
/// or behind a link, and what it includes. Any other may be one that it writes, such as a log.
fn inputs_elsewhere(text: &str) -> impl Iterator<Item = PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let words = text.lines().filter(|line| line.contains(is_separator)).flat_map(|line| {
        let is_of_input = line.trim_start_matches([' ', '-']).starts_with("include ")
            || line.split_once('=').is_some_and(|(name, _)| {
                let name = name.split_whitespace().rfind(|it| it.len() > 1).unwrap_or_default();
                NETWORK_WORDS.iter().any(|word| name.contains(word))
            });
        let words = command_line::split(line).unwrap_or_default().into_iter();
        words.filter_map(move |word| {
            let (name, value) = word.rsplit_once('=').unwrap_or(("", &word));
            let is_input = is_network(value)
                || is_c_source(value)
                || INCLUDED_ENDS.iter().any(|end| value.ends_with(end))
                || NETWORK_WORDS.iter().any(|word| name.contains(word));
            (is_of_input || is_input).then(|| value.to_owned())
        })
    });
    words.filter_map(move |word| {
        let in_home = ["~/", "$HOME/", "$(HOME)/"].iter().find_map(|it| word.strip_prefix(it));
        let path = in_home.map_or(PathBuf::from(&word), |rest| home.join(rest));
        (path.is_absolute() && path.is_file()).then_some(path)
    })
}

/// The first of each name that is wanted.
pub fn programs_on_path(is_wanted: impl Fn(&str) -> bool) -> BTreeMap<String, PathBuf> {
    let mut programs = BTreeMap::new();
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = name_of(&path);
            if is_wanted(&name) && folder.is_absolute() && is_program(&path) {
                programs.entry(name).or_insert(path);
            }
        }
    }
    programs
}

fn name_of(program: &Path) -> String {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.trim_end_matches(".exe").into()
}

/// `g++` for `x86_64-linux-gnu-g++-13`.
fn base_name(name: &str) -> &str {
    let is_version = |part: &&str| part.chars().all(|c| c.is_ascii_digit() || c == '.');
    name.rsplit('-').find(|part| !is_version(part)).unwrap_or(name)
}

pub fn is_c_compiler(name: &str) -> bool {
    C_COMPILERS.contains(&base_name(name))
}

fn is_tool(name: &str) -> bool {
    is_c_compiler(name) || OTHER_TOOLS.contains(&base_name(name))
}

/// What each tool says of itself, which for one that cannot be started is nothing.
fn versions<'a>(tools: impl Iterator<Item = &'a Path>) -> Vec<Option<Vec<u8>>> {
    let ask = |tool: &Path| {
        let question: &[&str] = match name_of(tool).as_str() {
            "go" => &GO_FACTS,
            "zig" => &["version"],
            _ => &["--version"],
        };
        let mut command = Command::new(tool);
        command.args(question).current_dir(env::temp_dir()).stdin(Stdio::null());
        let output = command.env("LC_ALL", "C").env("RUSTUP_AUTO_INSTALL", "0").output().ok()?;
        Some([output.stdout, output.stderr].concat())
    };
    thread::scope(|scope| {
        let answers: Vec<_> = tools.map(|tool| scope.spawn(move || ask(tool))).collect();
        answers.into_iter().map(|answer| answer.join().ok().flatten()).collect()
    })
}

/// A commit's `rust-toolchain.toml`, or `cargo +nightly`, may choose any that rustup has.
fn rust_compilers() -> BTreeSet<PathBuf> {
    let set = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    let home = set.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".rustup"));
    let toolchains = home.join("toolchains").read_dir().into_iter().flatten().flatten();
    let compiler = format!("bin/rustc{}", env::consts::EXE_SUFFIX);
    toolchains.map(|toolchain| toolchain.path().join(&compiler)).collect()
}

fn size_and_time(path: &Path) -> Option<(u64, SystemTime)> {
    let facts = path.metadata().ok()?;
    Some((facts.len(), facts.modified().ok()?))
}

/// The model and the features by which `-march=native` goes.
fn processor() -> BTreeSet<String> {
    const KEYS: [&str; 5] = ["model name", "flags", "Features", "CPU part", "isa"];
    let described = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let lines = described.lines().filter(|line| KEYS.iter().any(|key| line.starts_with(key)));
    let mut facts: BTreeSet<_> = lines.map(String::from).collect();
    facts.extend(env::var("PROCESSOR_IDENTIFIER"));
    if cfg!(target_os = "macos") {
        let output = Command::new("sysctl").arg("machdep.cpu").output();
        facts.extend(output.map(|it| String::from_utf8_lossy(&it.stdout).into()));
    }
    facts
}

/// For people to read; empty if it is not known.
pub fn processor_name() -> String {
    let facts = processor();
    let mut lines = facts.iter().flat_map(|fact| fact.lines());
    let named = lines.find(|line| line.starts_with("model name") || line.contains("brand_string"));
    let name = named.and_then(|line| line.split_once(':')).map(|(_, name)| name.trim().into());
    name.or(env::var("PROCESSOR_IDENTIFIER").ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_is_known_under_its_target_and_version_and_its_companions_are_not() {
        for name in ["cc", "g++-13", "clang++-18.1", "x86_64-linux-gnu-gcc-12", "musl-gcc"] {
            assert!(is_c_compiler(name), "{name}");
        }
        for name in ["gcc-ar-12", "clang-format", "c++filt", "ccache", "13"] {
            assert!(!is_c_compiler(name), "{name}");
        }
    }
}
