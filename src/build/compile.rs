//! Builds a commit from nothing, in a checkout of its own, once for each command and toolchain.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::cache::SECONDS;
use super::git::REDIRECTIONS;
use super::toolchain::Toolchain;
use super::{CacheEntry, OutsideFile, Repo, cargo, compiler_cache, hash_of_facts};
use crate::control::{Cancelled, Control};
use crate::input::words::some_of;
use crate::process::{ProcessGroup, shell, wait_within};

const SHOWN_LOG_LINES: usize = 60;
const SHOWN_LOG_BYTES: u64 = 32 << 10;
const SHOWN_FILES: usize = 3;
const PROBE_BYTES: usize = 1 << 20;

/// What is to be built.
#[derive(Clone, Copy)]
pub struct Build<'a> {
    pub commit: &'a str,
    /// `None` for a checkout alone.
    pub command: Option<&'a str>,
    pub files: &'a [OutsideFile],
    /// A worker that shares the cache with its run must not be given the build that just failed it.
    pub is_for_worker: bool,
}

/// The error of a build command that ran and failed.
#[derive(Debug, derive_more::Display, derive_more::Error)]
#[display("{message}\nAll its output is in {}", log.display())]
pub struct BuildFailed {
    message: String,
    pub log: PathBuf,
}

/// The context of any other error of a build: git's, the cache's or the disk's.
#[derive(Debug, derive_more::Display)]
#[display("cannot build")]
pub struct CannotBuild;

impl Repo {
    /// The checkout in which the build's command has succeeded.
    pub fn build(&self, build: Build) -> Result<CacheEntry> {
        self.build_in_cache(build).map_err(|error| {
            if error.is::<BuildFailed>() { error } else { error.context(CannotBuild) }
        })
    }

    fn build_in_cache(&self, build: Build) -> Result<CacheEntry> {
        let Build { commit, command, files, is_for_worker } = build;
        let control = &self.store.control;
        self.require(commit)?;
        self.store.complete(&self.source, commit)?;
        let toolchain = command.map(|line| Toolchain::of(self, commit, line)).transpose()?;
        let contents: Vec<_> = files.iter().map(|file| (&file.path, &file.hash)).collect();
        let checked_out = (contents, self.store.gaps(commit)?, self.source.conversions()?);
        let tools = toolchain.as_ref().map(|toolchain| &toolchain.hash);
        let key = hash_of_facts(&(command, tools, checked_out, is_for_worker));
        CacheEntry::get(&format!("{commit:.16}-{key}"), control, |entry| {
            (self.check_out(commit, &entry.checkout()))
                .with_context(|| format!("cannot check out {commit:.10}"))?;
            files.iter().try_for_each(|file| file.copy_into(&entry.checkout()))?;
            let Some((line, toolchain)) = command.zip(toolchain.as_ref()) else { return Ok(()) };
            control.tell(format_args!("building {commit:.10}: {line}"));
            let mut command = shell(line);
            for variable in REDIRECTIONS {
                command.env_remove(variable);
            }
            cargo::keep_products_in(&entry.checkout(), &mut command)?;
            compiler_cache::set_up(self, build, toolchain, entry, &mut command)?;
            let (log, began) = (entry.path("build.log"), Instant::now());
            let status = run_logged(&mut command, &entry.checkout(), &log, control)?;
            if status.success() {
                let seconds = began.elapsed().as_secs_f64().to_string();
                return Ok(fs::write(entry.path(SECONDS), seconds)?);
            }
            // A compiler need not say that the disk was full, or its folder was deleted.
            let last_lines = (fs::write(entry.path("probe"), vec![0; PROBE_BYTES]))
                .and_then(|()| fs::remove_file(entry.path("probe")))
                .and_then(|()| entry.checkout().metadata())
                .and_then(|_| last_lines(&log))
                .with_context(|| format!("the cache failed at {}", entry.checkout().display()))?;
            let mut lines = self.hints(build, &last_lines)?;
            lines.insert(0, format!("the build `{line}` ended with {status}\n{last_lines}"));
            Err(BuildFailed { message: lines.join("\n"), log }.into())
        })
    }

    fn hints(&self, build: Build, output: &str) -> Result<Vec<String>> {
        let missed = self.missed_in(output)?;
        let missed = missed.iter().filter(|it| build.files.iter().all(|file| file.path != it.path));
        let mut hints: Vec<_> = missed.take(SHOWN_FILES).map(ToString::to_string).collect();
        let gaps = self.store.gaps(build.commit)?;
        if !gaps.is_empty() {
            hints.push(format!(
                "The checkout lacks {}, which `git submodule update --init` or `git lfs pull` gets.",
                some_of(&gaps.iter().map(String::as_str).collect::<Vec<_>>(), SHOWN_FILES)
            ));
        }
        Ok(hints)
    }
}

/// Runs `command` at a low priority, with its output in `log`. Its children end with it.
pub fn run_logged(
    command: &mut Command,
    dir: &Path,
    log: &Path,
    control: &Control,
) -> Result<ExitStatus> {
    let output = File::create(log).with_context(|| format!("cannot write {}", log.display()))?;
    command.current_dir(dir).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    #[cfg(unix)]
    // SAFETY: `nice` only makes system calls, which is allowed between fork and exec.
    unsafe {
        use std::os::unix::process::CommandExt;
        command.pre_exec(|| Ok(rustix::process::nice(10).map(drop)?));
    }
    let mut group = ProcessGroup::spawn(command).context("cannot start the shell")?;
    #[cfg(windows)]
    crate::process::lower_priority(&group.child);
    Ok(wait_within(&mut group.child, Duration::MAX, || control.cancel.is_set())?
        .ok_or(Cancelled)?)
}

fn last_lines(log: &Path) -> std::io::Result<String> {
    let (mut file, mut end) = (File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SHOWN_LOG_BYTES)))?;
    file.read_to_end(&mut end)?;
    let text = String::from_utf8_lossy(&end);
    let lines: Vec<_> = text.lines().collect();
    Ok(lines[lines.len().saturating_sub(SHOWN_LOG_LINES)..].join("\n"))
}
