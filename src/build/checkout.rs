//! Writes a kept commit's files into a folder, as a repository in which `git describe` works.

use std::collections::{HashMap, HashSet};
use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::git::Git;
use super::source::{SourceRepo, init, tree_entries};
use super::store::as_lines;
use super::{Repo, file_name, files_under, magic_number, with_slashes};
use crate::process::is_program;

/// How ELF, Mach-O, PE and COFF files, archives and LLVM bitcode begin.
const COMPILED: [&[u8]; 7] =
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ", b"\x64\x86", b"!<ar", b"BC\xc0\xde", b"gpch"];
/// How many commits back the files' ages are told apart.
const DATED_COMMITS: u32 = 200;
/// The coarsest file systems keep times to this.
const TICK: Duration = Duration::from_secs(2);

impl Repo {
    /// `folder` is empty, or not there.
    pub(super) fn check_out(&self, commit: &str, folder: &Path) -> Result<()> {
        let git = self.write_files(&self.source, commit, folder)?;
        git.feed(&["update-ref", "--stdin"], self.tags()?.as_bytes())?;
        self.date_files(commit, folder)?;
        git.run(&["update-index", "-q", "--refresh"]).map(drop)
    }

    /// With the line ends and filters that `source` gives its own files.
    fn write_files(&self, source: &SourceRepo, commit: &str, folder: &Path) -> Result<Git> {
        let (store, git_dir) = (&self.store, folder.join(".git"));
        let cancel = &store.control.cancel;
        fs::create_dir_all(folder)?;
        init(folder, &store.format, &[], cancel)?;
        let objects = store.dir.join("objects");
        fs::write(git_dir.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        fs::write(git_dir.join("HEAD"), format!("{commit}\n"))?;
        if store.dir.join("shallow").exists() {
            fs::copy(store.dir.join("shallow"), git_dir.join("shallow"))?;
        }
        let git = store.with_lfs_storage(Git::new(folder, cancel));
        let conversions = source.conversions()?;
        for (key, value) in &conversions.settings {
            git.run(&["config", "--", key, value])?;
        }
        fs::create_dir_all(git_dir.join("info"))?;
        fs::write(git_dir.join("info/attributes"), conversions.attributes)?;
        store.write_with_lfs_files(&git, commit, folder)?;
        for link in tree_entries(&store.git, commit)?.iter().filter(|entry| entry.size.is_none()) {
            if store.holds(&link.object) {
                let own = source.root.join(&link.path);
                let inner = own.join(".git").exists().then(|| SourceRepo::around(&own, cancel));
                let inner = inner.transpose()?.unwrap_or_else(|| source.clone());
                self.write_files(&inner, &link.object, &folder.join(&link.path))?;
            }
        }
        Ok(git)
    }

    /// The user's tags on kept commits, as input for `git update-ref`.
    fn tags(&self) -> Result<String> {
        let format = "--format=%(refname) %(objectname) %(*objectname)";
        let listed = self.source.git.run(&["for-each-ref", format, "refs/tags"])?;
        // A tag's name, its own object, and the commit if that is another object.
        let mut tags: Vec<Vec<_>> =
            listed.lines().map(|line| line.split_whitespace().collect()).collect();
        let absent = self.store.missing(tags.iter().map(|tag| tag[tag.len() - 1]))?;
        tags.retain(|tag| !absent.contains(tag[tag.len() - 1]));
        self.store.copy(&self.source, tags.iter().map(|tag| tag[1]))?;
        Ok(as_lines(tags.iter().map(|tag| format!("create {} {}", tag[0], tag[1]))))
    }

    /// A commit can hold an earlier build's products, which make and Cargo would take for up to
    /// date. So a file is as old as the last commit that changed it, and a compiled one is oldest.
    /// The target of a make rule is older than the rest of its commit, which may hold its source.
    fn date_files(&self, commit: &str, folder: &Path) -> Result<()> {
        let count = format!("--max-count={DATED_COMMITS}");
        let flags = ["--first-parent", "-m", "--no-renames", "--no-show-signature", "--name-only"];
        let args =
            [&["log", "-z", "--format=tformat:/", &count], &flags[..], &[commit, "--"]].concat();
        // In a partial clone the log may break off.
        let log = self.store.git.output(&args, b"")?.stdout;
        let (log, mut ages, mut age) = (String::from_utf8_lossy(&log), HashMap::new(), 0);
        for field in log.split('\0') {
            age += u32::from(field == "/");
            ages.entry(Path::new(field.trim_start_matches('\n'))).or_insert(age);
        }
        let (files, now) = (files_under(folder)?, written_at(folder)?);
        let targets = self.make_targets(commit)?;
        let tags = files.iter().filter(|file| file.ends_with("CACHEDIR.TAG"));
        let caches: Vec<_> = tags.filter_map(|tag| tag.parent()).collect();
        for file in &files {
            let path = folder.join(file);
            let start = magic_number(&path)?;
            let is_compiled = COMPILED.iter().any(|magic| start.starts_with(magic));
            if is_compiled || caches.iter().any(|cache| file.starts_with(cache)) {
                backdate(&path)?;
            } else {
                let age = ages.get(file.as_path()).copied().unwrap_or(DATED_COMMITS + 1);
                let is_target =
                    file.file_name().is_some_and(|it| targets.contains(&*it.to_string_lossy()));
                set_time(&path, now - TICK * (2 * age + u32::from(is_target)))?;
            }
        }
        Ok(())
    }

    /// The names of the files that the commit's Makefiles have a rule with a recipe for.
    fn make_targets(&self, commit: &str) -> Result<HashSet<String>> {
        let is_makefile =
            |path: &str, _| file_name(path).contains("akefile") || path.ends_with(".mk");
        let mut targets = HashSet::new();
        for (_, bytes) in self.store.read_files(commit, is_makefile)? {
            let text = String::from_utf8_lossy(&bytes).replace("\\\n", " ");
            let rules = text.lines().zip(text.lines().skip(1)).filter(|(line, next)| {
                !line.starts_with('\t') && (next.starts_with('\t') || line.contains(';'))
            });
            let names = rules.filter_map(|(line, _)| line.split_once(':')).map(|(names, _)| names);
            targets
                .extend(names.flat_map(str::split_whitespace).map(|it| file_name(it).to_owned()));
        }
        Ok(targets)
    }
}

/// Makes it older than every source, so that a rule for it would make it again.
pub fn backdate(path: &Path) -> io::Result<()> {
    set_time(path, SystemTime::now() - Duration::from_secs(24 * 3600))
}

fn set_time(path: &Path, time: SystemTime) -> io::Result<()> {
    // Without leave to write its content, which a read-only network would not give.
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::access_mode(
        &mut options,
        windows_sys::Win32::Storage::FileSystem::FILE_WRITE_ATTRIBUTES,
    );
    options.read(true).open(path)?.set_modified(time)
}

/// The executable files that a build wrote in `checkout`, relative to it. Windows finds them without
/// their `.exe`, and a project file that leaves it out serves every system.
pub fn programs_made(checkout: &Path) -> Result<Vec<String>> {
    let checked_out = written_at(checkout)?;
    let mut programs = Vec::new();
    for file in files_under(checkout)? {
        let path = checkout.join(&file);
        if is_program(&path) && path.metadata()?.modified()? >= checked_out {
            let name = with_slashes(&file);
            programs.push(name.strip_suffix(EXE_SUFFIX).unwrap_or(&name).into());
        }
    }
    Ok(programs)
}

/// All that came with the commit is older.
fn written_at(checkout: &Path) -> io::Result<SystemTime> {
    checkout.join(".git/HEAD").metadata()?.modified()
}
