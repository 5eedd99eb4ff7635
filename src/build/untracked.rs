//! The files of the working tree that git does not track. Only their names are looked at.

use std::fmt;
use std::path::Path;

use anyhow::Result;

use super::outside::inside;
use super::{Noted, PROJECT_FILE, Repo, file_name};
use crate::input::printable;
use crate::input::words::some_of;
use crate::process::command_line;

const SHOWN_FILES: usize = 10;
/// How compilers, make, shells and engines say that a file is not there.
const COMPLAINTS: [&str; 11] = [
    "not found",
    "no such file",
    "no rule to make",
    "no matching file",
    "not exist",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "unable to",
    "fail",
];
/// What a build makes, and complains of when an earlier step has failed.
const PRODUCTS: [&str; 9] = ["o", "obj", "d", "a", "so", "rlib", "rmeta", "gcda", "exe"];

pub struct UntrackedFile {
    pub path: String,
    pub is_ignored: bool,
}

impl Repo {
    /// The files and folders that a snapshot leaves out, and that git does not ignore.
    pub fn new_files(&self) -> Result<Vec<String>> {
        let listed = self.listed_files()?.into_iter().filter_map(|path| inside(&path).ok());
        let listed: Vec<_> = listed.map(|path| format!(":(exclude,literal){path}")).collect();
        let mut args = vec!["ls-files", "-zo", "--exclude-standard", "--directory"];
        args.extend(["--no-empty-directory", "--exclude", PROJECT_FILE, "--"]);
        args.extend(listed.iter().map(String::as_str));
        self.source.git.list(&args)
    }

    /// Says what a snapshot leaves out, once however many are taken.
    pub(super) fn name_new_files(&self) -> Result<()> {
        static NAMED: Noted = Noted::new();
        let new = self.new_files()?;
        if !new.is_empty() && NAMED.add(&(self.root(), &new)) {
            let names = some_of(&new.iter().map(String::as_str).collect::<Vec<_>>(), SHOWN_FILES);
            self.store.control.warn(format_args!(
                "git=. leaves out what git does not track: {}. To include a file, run \
                 `git add -N FILE`",
                printable(&names)
            ));
        }
        Ok(())
    }

    /// The ignored ones too, but none that a build made.
    pub fn untracked_files(&self) -> Result<Vec<UntrackedFile>> {
        if !self.source.has_working_tree() {
            return Ok(Vec::new());
        }
        let list = |flags| self.source.git.list(&["ls-files", flags, "--exclude-standard"]);
        let (new, ignored) = (list("-zo")?, list("-zoi")?);
        let marks = ["CACHEDIR.TAG", "CMakeCache.txt", "run.sqlite"];
        let marked = new.iter().chain(&ignored).filter(|path| marks.contains(&file_name(path)));
        let mut made: Vec<_> = marked.filter_map(|path| Path::new(path).parent()).collect();
        made.retain(|folder| *folder != Path::new(""));
        let is_own = |file: &UntrackedFile| {
            let path = Path::new(&file.path);
            !made.iter().any(|folder| path.starts_with(folder))
                && !path.extension().is_some_and(|end| PRODUCTS.iter().any(|it| end == *it))
        };
        let all = new.iter().map(|path| (path, false)).chain(ignored.iter().map(|it| (it, true)));
        let all = all.map(|(path, is_ignored)| UntrackedFile { path: path.clone(), is_ignored });
        Ok(all.filter(is_own).collect())
    }

    /// The untracked files that a failed build or engine says it cannot find, the likeliest first.
    pub fn missed_in(&self, output: &str) -> Result<Vec<UntrackedFile>> {
        let complains = |line: &&str| COMPLAINTS.iter().any(|it| line.to_lowercase().contains(it));
        let words = output.lines().filter(complains).flat_map(|line| {
            line.split(|c: char| c.is_whitespace() || "'\"`‘’:,;()<>=".contains(c))
        });
        let mut named: Vec<_> = words.map(|word| word.trim_end_matches('.')).collect();
        named.retain(|word| file_name(word).contains('.'));
        // The number of names at the end of its path that a complaint has too.
        let likeness = |file: &UntrackedFile| {
            let shared = |word: &&str| {
                let pairs = word.rsplit(['/', '\\']).zip(file.path.rsplit('/'));
                pairs.take_while(|(named, own)| named == own).count()
            };
            named.iter().map(shared).max().unwrap_or(0)
        };
        let mut missed = if named.is_empty() { Vec::new() } else { self.untracked_files()? };
        missed.retain(|file| likeness(file) > 0);
        missed.sort_by_cached_key(|file| (std::cmp::Reverse(likeness(file)), file.path.len()));
        Ok(missed)
    }
}

/// What to do if a build needs it.
impl fmt::Display for UntrackedFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (path, word) = (&self.path, command_line::quote(&self.path));
        if self.is_ignored {
            let entry = toml::Value::from(path.as_str());
            write!(f, "Git ignores {path}. For builds to get it, put `files = [{entry}]` ")?;
            write!(f, "in {PROJECT_FILE}.")
        } else {
            write!(f, "Git does not track {path}. For git=. to have it, run `git add -N {word}`.")
        }
    }
}
