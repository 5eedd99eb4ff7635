//! Tries one way after another to build and start the engine, until it plays.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};

use super::recipes::{self, BuildMethod, Program};
use super::{Given, targets, trial};
use crate::build::{self, Build, BuildFailed, CacheEntry, Repo, WORKING_TREE};
use crate::control::Control;
use crate::game::external::External;
use crate::input::read_text;

const MAX_PROGRAMS_TRIED: usize = 6;
/// Each one that is found costs a build.
const MAX_FILES: usize = 16;
const MAX_LOG_BYTES: u64 = 64 << 20;

/// As much as is known of the engine.
pub struct FoundEngine {
    pub engine: External,
    /// Where it was built, if the build succeeded.
    pub checkout: Option<PathBuf>,
    /// Why `cmd=` is empty, and whether the build command is in doubt too.
    pub problem: Option<(Error, bool)>,
}

pub struct BuildFinder<'a> {
    pub repo: &'a Repo,
    /// The snapshot that is built.
    pub commit: String,
    /// What an earlier project file says.
    earlier: External,
    control: &'a Control,
}

impl<'a> BuildFinder<'a> {
    pub fn new(repo: &'a Repo, earlier: External, control: &'a Control) -> Result<Self> {
        Ok(Self { repo, commit: repo.pin(WORKING_TREE)?, earlier, control })
    }

    /// If no way works, it tells of the likeliest. `here` is the user's folder, from the top.
    pub fn run(&self, here: &Path, given: &Given) -> Result<FoundEngine> {
        let mut programs = given.cmd.as_deref().map(Program::as_typed).unwrap_or_default();
        let earlier = &self.earlier;
        if given.cmd.is_none() && !earlier.cmd.is_empty() {
            programs.push(Program { cmd: earlier.cmd.clone(), args: earlier.args.clone() });
        }
        let build = given.build.clone().or(earlier.build.clone());
        // What the user has chosen is never replaced by a guess.
        let is_chosen = given.build.is_some() || !earlier.cmd.is_empty();
        let mut recipes = Vec::new();
        if is_chosen || build.is_some() {
            recipes.push(BuildMethod::Command(build.filter(|line| !line.is_empty())));
        }
        if !is_chosen {
            recipes.extend(recipes::likeliest(self, here, &programs)?);
        }
        let (mut first_failure, mut tried) = (None, Vec::new());
        for recipe in recipes {
            for command in targets::commands(self, recipe)? {
                if tried.contains(&command) {
                    continue;
                }
                let found = self.attempt(command.clone(), &programs, given)?;
                if found.problem.is_none() {
                    return Ok(found);
                }
                first_failure.get_or_insert(found);
                tried.push(command);
            }
        }
        let unknown = anyhow!(
            "git tracks no Makefile, Cargo.toml, CMakeLists.txt or go.mod that tells how the engine \
             is built, and no script that says `uciok`"
        );
        let (engine, problem) = (self.engine(None, &earlier.files), Some((unknown, true)));
        Ok(first_failure.unwrap_or(FoundEngine { engine, checkout: None, problem }))
    }

    /// The build of a command that only asks a tool something, or the error with which it failed.
    pub fn ask(&self, command: &str) -> Result<Result<CacheEntry>> {
        let mut files = self.earlier.files.clone();
        loop {
            let built = self.build(Some(command), &files)?;
            if built.is_ok() || !self.add_lacking(built.as_ref().err(), None, &mut files)? {
                return Ok(built);
            }
        }
    }

    /// The build, or the error of a command that failed.
    fn build(&self, command: Option<&str>, files: &[String]) -> Result<Result<CacheEntry>> {
        let files = &self.repo.outside_files(&self.commit, files, &[])?;
        match self.repo.build(Build { commit: &self.commit, command, files, is_for_worker: false })
        {
            Err(error) if !error.is::<BuildFailed>() => Err(error),
            built => Ok(built),
        }
    }

    /// Tries `command` again for as long as it lacks a file that git ignores.
    fn attempt(
        &self,
        command: Option<String>,
        known: &[Program],
        given: &Given,
    ) -> Result<FoundEngine> {
        let mut files = self.earlier.files.clone();
        loop {
            let engine = self.engine(command.clone(), &files);
            let found = match self.build(command.as_deref(), &files)? {
                Ok(entry) => self.find_program(engine, &entry.checkout(), known, given)?,
                Err(error) => FoundEngine { engine, checkout: None, problem: Some((error, true)) },
            };
            let error = found.problem.as_ref().map(|(error, _)| error);
            if !self.add_lacking(error, found.checkout.as_deref(), &mut files)? {
                return Ok(found);
            }
        }
    }

    /// Adds a file that git ignores and that the engine needs, if there is one: one that the error
    /// names, or else a network that the code names.
    fn add_lacking(
        &self,
        error: Option<&Error>,
        checkout: Option<&Path>,
        files: &mut Vec<String>,
    ) -> Result<bool> {
        // One that is in the checkout was given to the build, or made by it.
        let is_absent = |path: &String| {
            !files.contains(path) && checkout.is_none_or(|top| !top.join(path).exists())
        };
        let complaint = error.map(|error| match error.downcast_ref() {
            Some(BuildFailed { log, .. }) => read_text(log, MAX_LOG_BYTES).unwrap_or_default(),
            None => format!("{error:#}"),
        });
        let mut lacking = Vec::new();
        for file in complaint.map_or(Ok(Vec::new()), |text| self.repo.missed_in(&text))? {
            if file.is_ignored && self.may_be_copied(build::file_name(&file.path))? {
                lacking.push(file.path);
            }
        }
        lacking.extend(self.repo.named_networks(&self.commit, files)?);
        let lacking = lacking.into_iter().find(is_absent);
        let Some(path) = lacking.filter(|_| files.len() < MAX_FILES) else { return Ok(false) };
        self.control.tell(format_args!("trying again with {path}, which git ignores"));
        files.push(path);
        Ok(true)
    }

    /// A file that a Makefile has a rule for is generated, and its copy would go stale.
    fn may_be_copied(&self, name: &str) -> Result<bool> {
        let rules = self.repo.files_with(&self.commit, &format!("{name}:"), &["*akefile*"])?;
        Ok(build::may_be_copied_unasked(name) && (rules.is_empty() || build::is_network(name)))
    }

    fn engine(&self, build: Option<String>, files: &[String]) -> External {
        let mut engine = External {
            git: Some(WORKING_TREE.into()),
            build,
            repo: Some(self.repo.root().into()),
            files: files.to_vec(),
            dir: self.earlier.dir.clone(),
            options: self.earlier.options.clone(),
            ..External::default()
        };
        engine.set_commit(self.commit.clone());
        engine
    }

    /// The first program that plays, or else why the likeliest does not.
    fn find_program(
        &self,
        built: External,
        checkout: &Path,
        known: &[Program],
        given: &Given,
    ) -> Result<FoundEngine> {
        let mut programs = known.to_vec();
        // Another build command may call its program otherwise.
        if given.cmd.is_none() && (known.is_empty() || given.build.is_some()) {
            let made = self.likeliest_first(build::programs_made(checkout)?);
            programs.extend(made.into_iter().map(|cmd| Program { cmd, args: Vec::new() }));
            if programs.len() == known.len() {
                programs.extend(recipes::scripts(self)?);
            }
        }
        let (checkout, mut first_error) = (Some(checkout.into()), None);
        for Program { cmd, args } in programs.into_iter().take(MAX_PROGRAMS_TRIED) {
            let name = [&[cmd.clone()][..], &args].concat().join(" ");
            self.control.tell(format_args!("trying {name}"));
            // A program with several commands may speak UCI under that name, as plylab does.
            for args in [args.clone(), [args, vec!["uci".into()]].concat()] {
                let mut engine = External { cmd: cmd.clone(), args, ..built.clone() };
                let Err(error) = trial::plays(&mut engine, self.control) else {
                    return Ok(FoundEngine { engine, checkout, problem: None });
                };
                self.control.cancel.check()?;
                first_error.get_or_insert(error.context(format!("{name} does not play")));
            }
        }
        let error = first_error.unwrap_or(anyhow!("the build succeeded, and made no program"));
        Ok(FoundEngine { engine: built, checkout, problem: Some((error, false)) })
    }

    /// Those of these programs or targets that may be the engine.
    pub fn likeliest_first(&self, programs: Vec<String>) -> Vec<String> {
        let project = self.repo.root().file_name().unwrap_or_default().to_string_lossy();
        recipes::likeliest_first(programs, &project)
    }
}
