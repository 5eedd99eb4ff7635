//! What an engine is made of, found out without building or starting it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf, absolute};

use anyhow::Result;

use super::{External, is_document};
use crate::build::{Repo, hash_of, hash_of_facts};
use crate::control::Control;

/// An option or a file with one of these in its name is for the engine to write.
const WRITTEN: [&str; 3] = ["log", "debug", "trace"];

#[derive(Clone, Debug, Default)]
pub struct Fingerprint {
    /// Of all that may change its play. No path of this machine is among that.
    pub hash: String,
    /// Of a revision: a hash of its whole tree, documents included.
    pub tree: Option<String>,
    /// Its files outside git, with their hashes.
    pub files: Vec<(PathBuf, String)>,
}

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self { hash: hash_of_facts(&text), ..Self::default() }
    }

    /// The hash of the file, which is then among its own; if there is none, `text`.
    fn file_or(&mut self, file: &Path, text: &str) -> String {
        let hash = file.is_file().then(|| hash_of(file).ok()).flatten();
        self.files.extend(absolute(file).ok().zip(hash.clone()));
        hash.unwrap_or(text.into())
    }
}

impl External {
    /// What is missing is left for the check before the first game to report.
    pub fn fingerprint(&self, control: &Control) -> Result<Fingerprint> {
        let mut found = Fingerprint::default();
        let dir = self.dir.clone().unwrap_or_default();
        let mut facts = vec![self.restart.to_string()];
        if let Some(git) = &self.git {
            let repo = Repo::open(self.repo.as_deref().unwrap_or(Path::new(".")), control)?;
            let commit = repo.pin(git)?;
            let mut entries = repo.entries(&commit)?;
            found.tree = Some(hash_of_facts(&entries));
            entries.retain(|(path, _)| !is_document(path));
            let build = self.build.clone().unwrap_or_default();
            facts.extend([
                hash_of_facts(&entries),
                build,
                self.cmd.clone(),
                dir.display().to_string(),
            ]);
            let values: Vec<_> =
                self.values().map(|it| dir.join(it).display().to_string()).collect();
            for file in repo.outside_files(&commit, &self.files, &values).unwrap_or_default() {
                facts.push(format!("{} {}", file.path, file.hash));
                found.files.push((file.source, file.hash));
            }
        } else {
            let program = self.locate(false, control).map(|place| place.program);
            facts.push(found.file_or(&program.unwrap_or_default(), &self.cmd));
        }
        let options: BTreeMap<_, _> =
            self.options.iter().map(|(name, value)| (name.to_lowercase(), value)).collect();
        for (name, value) in self.args.iter().map(|arg| ("arg".into(), arg)).chain(options) {
            // A revision's other paths lead into its checkout.
            let may_be_read =
                (self.git.is_none() || Path::new(value).is_absolute()) && !is_written(&name, value);
            let value =
                if may_be_read { found.file_or(&dir.join(value), value) } else { value.clone() };
            facts.push(format!("{name}={value}"));
        }
        Ok(Fingerprint { hash: hash_of_facts(&facts), ..found })
    }
}

fn is_written(name: &str, value: &str) -> bool {
    let file = crate::build::file_name(value).to_lowercase();
    let mut words = file.split(|c: char| !c.is_alphabetic());
    words.any(|word| WRITTEN.contains(&word)) || WRITTEN.iter().any(|word| name.contains(word))
}
