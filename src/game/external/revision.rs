//! Builds a git revision in a checkout of its own, once for each commit and command.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::control::Control;
use crate::input::{did_you_mean, read_text};

const SHOWN_LOG_LINES: usize = 60;
const MAX_LOG_BYTES: u64 = 64 << 20;
/// Set in a git hook or a shell profile, these would lead a build back into the user's own tree.
const REDIRECTIONS: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "CARGO_TARGET_DIR",
];

/// The full hash of the commit that `name` means in `repo`.
pub fn commit_of(repo: &Path, name: &str, control: &Control) -> Result<String> {
    ensure!(repo.is_dir(), "repo={} is not a folder", repo.display());
    git(repo, &["rev-parse", "--git-dir"]).with_context(|| {
        format!("cannot use {} as a git repository; set repo=PATH", repo.display())
    })?;
    let find = |name: &str| {
        git(repo, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
            .ok()
    };
    let Some(commit) = find(name) else {
        let refs = git(repo, &["for-each-ref", "--format=%(refname:short)"])?;
        bail!("{} has no revision \"{name}\"{}", repo.display(), did_you_mean(name, refs.lines()));
    };
    let status = ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"];
    if find("HEAD").as_ref() == Some(&commit) && git(repo, &status).is_ok_and(|s| !s.is_empty()) {
        control
            .warn(format!("git={name} leaves out the uncommitted changes in {}", repo.display()));
    }
    Ok(commit)
}

/// The checkout of `commit` in which `build` has succeeded.
pub fn built(repo: &Path, commit: &str, build: Option<&str>, control: &Control) -> Result<PathBuf> {
    let command_hash = xxh3_64(build.unwrap_or_default().as_bytes());
    let entry = cache_dir()?.join(format!("{commit:.16}-{command_hash:016x}"));
    let (checkout, finished) = (entry.join("checkout"), entry.join("finished"));
    // Another run may be building the same thing. A file system without locks is no reason to stop.
    let lock = (fs::create_dir_all(&entry).and_then(|()| File::create(entry.join("lock"))))
        .with_context(|| format!("cannot write to {}; set XDG_CACHE_HOME", entry.display()))?;
    let _ = lock.lock();
    if finished.exists() && checkout.is_dir() {
        return Ok(checkout);
    }
    let _ = fs::remove_file(&finished);
    check_out(repo, commit, &checkout).with_context(|| format!("cannot check out {commit:.10}"))?;
    if let Some(build) = build {
        control.tell(format!("building {commit:.10}: {build}"));
        run_build(build, &checkout, &entry.join("build.log"))?;
    }
    File::create(finished)?;
    Ok(checkout)
}

fn cache_dir() -> Result<PathBuf> {
    let set = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    let cache = set.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no folder for builds; set XDG_CACHE_HOME")?.join("plylab/builds"))
}

/// Fetches into a new repository: unlike a worktree, that leaves no trace in the user's own.
fn check_out(repo: &Path, commit: &str, checkout: &Path) -> Result<()> {
    if checkout.exists() {
        fs::remove_dir_all(checkout)?;
    }
    fs::create_dir(checkout)?;
    let source = git(repo, &["rev-parse", "--absolute-git-dir"])?;
    let format = git(repo, &["rev-parse", "--show-object-format"])?;
    git(checkout, &["init", "--quiet", &format!("--object-format={format}")])?;
    // With its history and tags, since many builds take their version from `git describe`.
    git(checkout, &["fetch", "--quiet", "--tags", "--update-shallow", &source, commit])?;
    git(checkout, &["checkout", "--quiet", "--detach", commit])?;
    if checkout.join(".gitmodules").exists() {
        // The addresses of submodules may be relative to that of the origin.
        let origin = git(repo, &["remote", "get-url", "origin"]);
        let origin = origin.or_else(|_| git(repo, &["rev-parse", "--show-toplevel"]));
        git(checkout, &["remote", "add", "origin", &origin.unwrap_or(source)])?;
        git(checkout, &["submodule", "--quiet", "update", "--init", "--recursive"])?;
    }
    Ok(())
}

fn run_build(build: &str, checkout: &Path, log_path: &Path) -> Result<()> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let log = File::create(log_path)?;
    let status = (command_in(checkout, shell).args([flag, build]))
        .stdout(log.try_clone()?)
        .stderr(log)
        .status()
        .with_context(|| format!("cannot run {shell}"))?;
    if status.success() {
        return Ok(());
    }
    let output = read_text(log_path, MAX_LOG_BYTES).unwrap_or_default();
    let lines: Vec<_> = output.lines().collect();
    let shown = lines[lines.len().saturating_sub(SHOWN_LOG_LINES)..].join("\n");
    bail!(
        "the build `{build}` ended with {status}\n{shown}\nAll its output is in {}",
        log_path.display()
    )
}

fn git(dir: &Path, args: &[&str]) -> Result<String> {
    let output = command_in(dir, "git").args(args).output().context("cannot run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn command_in(dir: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(dir).stdin(Stdio::null());
    for variable in REDIRECTIONS {
        command.env_remove(variable);
    }
    command
}
