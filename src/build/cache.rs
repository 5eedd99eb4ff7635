//! Builds a commit in a checkout of its own, once for each command and toolchain.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fmt};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use super::git::REDIRECTIONS;
use super::reuse::Reuse;
use super::{Repo, lock, user_dir};
use crate::control::{Cancelled, Control};
use crate::process::{ProcessGroup, shell};

const SHOWN_LOG_LINES: usize = 60;
const SHOWN_LOG_BYTES: u64 = 32 << 10;
const MAX_UNUSED: Duration = Duration::from_secs(30 * 24 * 3600);
/// With the variables that the command names, these set one build of a commit apart from another.
const BUILD_VARIABLES: [&str; 12] = [
    "CC",
    "CXX",
    "CFLAGS",
    "CXXFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
    "CPATH",
    "ARCH",
    "EVALFILE",
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "RUSTUP_TOOLCHAIN",
];
const COMPILERS: [&str; 9] = ["cc", "c++", "gcc", "g++", "clang", "clang++", "rustc", "zig", "go"];

/// The error of a build command that ran and failed.
#[derive(Debug)]
pub struct BuildFailed {
    command: String,
    status: ExitStatus,
    last_lines: String,
    log: PathBuf,
}

/// The folder of one build. Its lock file is as old as its last use.
pub struct CacheEntry(pub PathBuf);

impl CacheEntry {
    pub fn checkout(&self) -> PathBuf {
        self.0.join("checkout")
    }

    /// Written last, so a build that was killed is never used.
    pub fn record(&self) -> PathBuf {
        self.0.join("finished")
    }

    pub fn is_finished(&self) -> bool {
        self.record().exists() && self.checkout().is_dir()
    }

    /// `None` while another thread or process works in it.
    pub fn try_lock(&self) -> Option<File> {
        let file = File::options().write(true).open(self.0.join("lock")).ok()?;
        file.try_lock().is_ok().then_some(file)
    }
}

/// The checkout of `commit` in which `command` has succeeded. `repo` is read only if there is none.
pub fn built(
    repo: &Path,
    commit: &str,
    command: Option<&str>,
    control: &Control,
) -> Result<PathBuf> {
    let cache = user_dir("XDG_CACHE_HOME", ".cache")?.join("builds");
    let suffix = format!("-{:016x}", toolchain_hash(command.unwrap_or_default())?);
    let entry = CacheEntry(cache.join(format!("{commit:.16}{suffix}")));
    let _lock =
        lock(&entry.0, control).context("cannot use the build cache; set XDG_CACHE_HOME")?;
    let checkout = entry.checkout();
    if entry.is_finished() {
        return Ok(checkout);
    }
    if entry.record().exists() {
        fs::remove_file(entry.record())?;
    }
    let repo = Repo::open(repo, control)?;
    repo.require(commit)?;
    let earlier = sweep(&cache, &suffix, control)?;
    repo.check_out(commit, &checkout).with_context(|| format!("cannot check out {commit:.10}"))?;
    let Some(command) = command else {
        File::create(entry.record())?;
        return Ok(checkout);
    };
    control.tell(format_args!("building {commit:.10}: {command}"));
    let reuse = Reuse::start(&repo, commit, command, &entry, earlier)?;
    let log = entry.0.join("build.log");
    let status = run_in_shell(command, &checkout, &log, control)?;
    if !status.success() {
        let last_lines = last_lines(&log)?;
        return Err(BuildFailed { command: command.into(), status, last_lines, log }.into());
    }
    reuse.finish()?;
    Ok(checkout)
}

/// Runs `line` at a low priority, with its output in `log`. Its children end with it.
pub fn run_in_shell(line: &str, dir: &Path, log: &Path, control: &Control) -> Result<ExitStatus> {
    let output = File::create(log).with_context(|| format!("cannot write {}", log.display()))?;
    let mut command = shell(line);
    command.current_dir(dir).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    for variable in REDIRECTIONS {
        command.env_remove(variable);
    }
    lower_priority(&mut command);
    let mut group = ProcessGroup::spawn(&mut command).context("cannot start the shell")?;
    Ok(group.wait_within(Duration::MAX, || control.cancel.is_set())?.ok_or(Cancelled)?)
}

#[cfg(unix)]
fn lower_priority(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: `nice` only makes system calls, which is allowed between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::nice(10).map(drop)?)) };
}

#[cfg(not(unix))]
fn lower_priority(_: &mut Command) {}

/// Two engines must not differ by their compilers or flags without the user's knowledge.
fn toolchain_hash(command: &str) -> Result<u64> {
    let mut hasher = Xxh3::new();
    let mut add = |fact: &dyn fmt::Debug| hasher.update(format!("{fact:?}").as_bytes());
    add(&command);
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let named = command.split(['$', '%']).skip(1);
    let named = named.filter_map(|rest| rest.trim_start_matches('{').split(|c| !is_name(c)).next());
    // The shell sets `PWD` anew.
    for variable in BUILD_VARIABLES.into_iter().chain(named.filter(|name| *name != "PWD")) {
        add(&env::var_os(variable));
    }
    for compiler in COMPILERS.iter().filter_map(|name| which::which(name).ok()) {
        let facts = compiler.metadata()?;
        add(&(facts.len(), facts.modified()?));
    }
    // rustup changes the compiler behind a `rustc` that stays the same.
    if command.contains("cargo") && which::which("rustc").is_ok() {
        add(&Command::new("rustc").arg("-V").current_dir(env::temp_dir()).output()?.stdout);
    }
    Ok(hasher.digest())
}

/// Deletes the builds that have long been unused. Of the others, it gives those whose names end
/// in `suffix`, the last used first.
fn sweep(cache: &Path, suffix: &str, control: &Control) -> Result<Vec<CacheEntry>> {
    let mut alike = Vec::new();
    for folder in cache.read_dir()? {
        let entry = CacheEntry(folder?.path());
        // Without a lock file it is being made or deleted by another process.
        let Ok(used) = entry.0.join("lock").metadata().and_then(|facts| facts.modified()) else {
            continue;
        };
        if used.elapsed().is_ok_and(|unused| unused > MAX_UNUSED) {
            if let Some(_lock) = entry.try_lock()
                && let Err(error) = delete(&entry)
            {
                control.warn(format_args!("cannot delete {}: {error}", entry.0.display()));
            }
        } else if entry.0.to_string_lossy().ends_with(suffix) {
            alike.push((used, entry));
        }
    }
    alike.sort_by_key(|(used, _)| std::cmp::Reverse(*used));
    Ok(alike.into_iter().map(|(_, entry)| entry).collect())
}

fn delete(entry: &CacheEntry) -> std::io::Result<()> {
    if entry.record().exists() {
        fs::remove_file(entry.record())?;
    }
    fs::remove_dir_all(&entry.0)
}

fn last_lines(log: &Path) -> Result<String> {
    use std::io::{Read, Seek, SeekFrom};
    let (mut file, mut end) = (File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SHOWN_LOG_BYTES)))?;
    file.read_to_end(&mut end)?;
    let text = String::from_utf8_lossy(&end);
    let lines: Vec<_> = text.lines().collect();
    Ok(lines[lines.len().saturating_sub(SHOWN_LOG_LINES)..].join("\n"))
}

impl fmt::Display for BuildFailed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { command, status, last_lines, log } = self;
        let log = log.display();
        write!(
            f,
            "the build `{command}` ended with {status}\n{last_lines}\nAll its output is in {log}"
        )
    }
}

impl std::error::Error for BuildFailed {}
