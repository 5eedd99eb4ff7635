//! Moves an engine to a machine that lacks it: what it needs, and how it is set up there.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::copies::{self, has_hash};
use crate::build::{CacheEntry, file_name, hash_of, user_dir};
use crate::control::Control;
use crate::game::Limit;
use crate::game::external::External;

/// All that is known to go with an engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EngineFiles {
    program: NeededFile,
    /// Those that arguments and options name, by their defaults too.
    pub files: Vec<NeededFile>,
    /// Those outside git that a revision's checkout is given.
    build_files: Vec<NeededFile>,
    /// Those that arguments and options name, such as one of tablebases. They are not sent.
    folders: Vec<String>,
    /// The limit of a few short searches, and what they give on the run's machine, if the engine
    /// completes them.
    pub sample: Option<(Limit, Vec<String>)>,
    /// Whether those searches give the same every time.
    pub sample_repeats: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NeededFile {
    /// As the argument or option gives it.
    pub name: String,
    /// On the run's machine.
    pub path: PathBuf,
    pub hash: String,
}

/// Gives the place of a sound copy on this machine.
pub type Fetch<'a> = &'a dyn Fn(&NeededFile) -> Result<PathBuf>;

impl EngineFiles {
    pub fn all_files(&self) -> impl Iterator<Item = &NeededFile> {
        [&self.program].into_iter().chain(&self.files).chain(&self.build_files)
    }

    /// A trip through an archive may have taken that permission from the run's copy of the program.
    pub fn allow_to_run_in(&self, run_dir: &Path) -> Result<()> {
        let copy = copies::place_in(run_dir, &self.program.hash, &self.program.path)?;
        #[cfg(unix)]
        if copy.is_file() && which::which(&copy).is_err() {
            std::fs::set_permissions(&copy, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        #[cfg(not(unix))]
        drop(copy);
        Ok(())
    }
}

impl NeededFile {
    pub fn of(path: &Path) -> Result<Self> {
        Ok(Self { name: path.to_string_lossy().into(), path: path.into(), hash: hash_of(path)? })
    }

    /// Copies it into a run's folder.
    pub fn keep_in(&self, run_dir: &Path) -> Result<()> {
        copies::keep(&self.path, &self.hash, run_dir).map(drop)
    }

    /// The place of that copy, which must be sound.
    pub fn kept_in(&self, run_dir: &Path) -> Result<PathBuf> {
        let copy = copies::place_in(run_dir, &self.hash, &self.path)?;
        ensure!(self.is_at(&copy), "{} is missing or damaged; copy the whole run", copy.display());
        Ok(copy)
    }

    pub fn is_at(&self, place: &Path) -> bool {
        has_hash(place, &self.hash)
    }

    /// The file keeps its name, because some engines go by it.
    pub fn cache_path(&self) -> Result<PathBuf> {
        ensure!(u64::from_str_radix(&self.hash, 16).is_ok(), "{} is no hash", self.hash);
        let fetched = user_dir("XDG_CACHE_HOME", ".cache")?.join("fetched");
        Ok(fetched.join(&self.hash).join(file_name(&self.name)))
    }
}

impl External {
    /// Whether this machine has the program and its named files where the run has them.
    pub fn is_in_place(&self) -> bool {
        self.resolved.working_dir.is_dir()
            && self.unchanged_program().is_ok_and(|program| program == self.resolved.program)
    }

    /// The files and folders, as they are on the run's machine.
    pub fn needs(&self) -> Result<EngineFiles> {
        let (resolved, found) = (&self.resolved, self.unchanged_program()?);
        let program = NeededFile {
            name: resolved.program.to_string_lossy().into(),
            // The run's copy stays as it is while the user builds again.
            path: resolved.kept.clone().filter(|kept| self.is_at(kept)).unwrap_or(found.into()),
            hash: resolved.hash.clone(),
        };
        let needed = |name: &str, hash| {
            let path = resolved.working_dir.join(name);
            NeededFile { name: name.into(), path, hash }
        };
        let inputs = resolved.inputs.iter();
        let mut files: Vec<_> =
            inputs.map(|(name, hash)| needed(&name.to_string_lossy(), hash.clone())).collect();
        for (_, default) in self.text_defaults() {
            let path = resolved.working_dir.join(&default);
            if path.is_file() {
                files.push(needed(&default, hash_of(&path)?));
            }
        }
        let is_folder = |name: &&str| !name.is_empty() && resolved.working_dir.join(name).is_dir();
        // `SyzygyPath` takes a list.
        let listed = self.values().flat_map(|it| it.split(if cfg!(windows) { ';' } else { ':' }));
        let folders = listed.filter(is_folder).map(String::from).collect();
        let build_files = resolved.files.iter().map(|file| NeededFile {
            name: file.path.clone(),
            path: file.source.clone(),
            hash: file.hash.clone(),
        });
        let build_files = build_files.collect();
        Ok(EngineFiles { program, files, build_files, folders, ..EngineFiles::default() })
    }

    /// Takes the run's program, from wherever `cmd=` leads here or else from the run.
    pub fn use_program_of_run(
        &mut self,
        needs: &EngineFiles,
        fetch: Fetch,
        control: &Control,
    ) -> Result<()> {
        self.resolved.in_use = CacheEntry::around(&self.resolved.working_dir);
        if self.git.is_none()
            && !self.is_at(&self.resolved.program)
            && let Ok(place) = self.locate(false, control)
            && self.is_at(&place.program)
        {
            self.move_to(place);
        }
        let mut program = self.resolved.program.clone();
        if !self.is_at(&program) {
            program = self.resolved.kept.insert(fetch(&needs.program)?).clone();
        }
        if self.resolved.working_dir.is_dir() {
            return Ok(());
        }
        if !self.resolved.files.is_empty() {
            self.fetch_build_files(needs, fetch)?;
            self.move_to(self.lay_out(&program, control)?);
        } else {
            self.resolved.working_dir = program.parent().unwrap_or(&program).into();
            self.resolved.program = program;
        }
        Ok(())
    }

    /// Builds the revision here, and takes whatever bytes come out.
    pub fn use_own_build(
        &mut self,
        needs: &EngineFiles,
        fetch: Fetch,
        control: &Control,
    ) -> Result<()> {
        self.fetch_build_files(needs, fetch)?;
        self.move_to(self.locate(true, control)?);
        (self.resolved.hash, self.resolved.kept) = (hash_of(&self.resolved.program)?, None);
        Ok(())
    }

    fn fetch_build_files(&mut self, needs: &EngineFiles, fetch: Fetch) -> Result<()> {
        for (file, needed) in self.resolved.files.iter_mut().zip(&needs.build_files) {
            if !needed.is_at(&file.source) {
                file.source = fetch(needed)?;
            }
        }
        Ok(())
    }

    /// Where a named file is missing here or differs, the engine is given the path of a copy.
    pub fn use_files_of_run(&mut self, needs: &EngineFiles, fetch: Fetch) -> Result<()> {
        for folder in &needs.folders {
            ensure!(
                self.resolved.working_dir.join(folder).is_dir(),
                "it needs the folder {folder}; put that on the worker, and name it by its full path"
            );
        }
        self.resolved.inputs.clear();
        for file in &needs.files {
            let mut name = file.name.clone();
            if !file.is_at(&self.resolved.working_dir.join(&name)) {
                name = fetch(file)?.to_string_lossy().into();
                let by_default = self.text_defaults().into_iter();
                self.options.extend(by_default.filter(|(_, default)| *default == file.name));
                let values =
                    self.args.iter_mut().chain(self.options.iter_mut().map(|it| &mut it.1));
                values
                    .filter(|value| **value == file.name)
                    .for_each(|value| value.clone_from(&name));
            }
            self.resolved.inputs.push((name.into(), file.hash.clone()));
        }
        Ok(())
    }

    /// The same engine on one thread, where its searches are most likely to repeat.
    pub fn on_one_thread(&self) -> Self {
        let mut engine = self.clone();
        if let Some(option) = self.threads_option().filter(|_| self.threads() > 1) {
            engine.options.retain(|(name, _)| *name != option.name);
            engine.options.push((option.name.clone(), "1".into()));
        }
        engine
    }

    /// The text options that the user has not set, with their defaults.
    fn text_defaults(&self) -> Vec<(String, String)> {
        let options = self.resolved.identity.options.iter();
        let unset =
            options.filter(|option| option.kind == "string" && self.given(option).is_none());
        unset.map(|option| (option.name.clone(), option.default.clone())).collect()
    }
}
