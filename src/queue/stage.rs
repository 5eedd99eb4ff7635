//! A stage of the project, and the test that it makes of some changes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Change, ChangeFailed};
use crate::build::Repo;
use crate::control::Control;
use crate::game::Limit;
use crate::run::{self, Launch, NewRun, engines};
use crate::spec::{Assignments, Project, Roster, Spec, StageSpec, TestSpec, Token};

#[derive(Clone)]
pub struct Stage {
    pub name: String,
    /// Its `each` is the whole baseline.
    pub spec: StageSpec,
    /// The baseline's repository and ref, if it is a revision.
    baseline: Option<(PathBuf, String)>,
}

impl Stage {
    pub(super) fn all(project: &Project, flags: &Assignments) -> Result<Vec<Self>> {
        let stage = |(index, name)| {
            let mut spec = project.stage(index, flags)?;
            // A later stage must not replay the openings on which a change was lucky.
            let seed = &mut spec.test.games.seed;
            *seed = seed.get().map(|seed| seed.wrapping_add(index as u64)).into();
            spec.test.sprt.resolve()?;
            let engine = Roster::read(&spec.test.run.each, &[Vec::new()], Limit::default())?
                .engines
                .remove(0);
            let (repo, git) = (engine.external.repo.unwrap_or(".".into()), engine.external.git);
            Ok(Self {
                name,
                spec,
                baseline: git.filter(|_| engine.is_external).map(|git| (repo, git)),
            })
        };
        project.stage_names().into_iter().enumerate().map(stage).collect()
    }

    /// Its limit, its bounds, and whether it is charged for speed.
    pub(super) fn terms(&self, is_simplification: bool) -> String {
        let test = self.spec.clone().into_test(is_simplification);
        let bounds =
            test.sprt.bounds.get().map_or(String::new(), |(low, high)| format!("{low},{high}"));
        let uncharged = if test.games.is_charged() { "" } else { " uncharged" };
        format!("{} {bounds}{uncharged};", test.run.limit.resolve())
    }

    pub fn is_baseline(&self, branch: &str) -> bool {
        self.baseline.as_ref().is_some_and(|(_, git)| git == branch)
    }

    /// The commit that the baseline's ref means now, if the baseline is a revision.
    pub fn pin_baseline(&self, control: &Control) -> Result<Option<String>> {
        let pin = |(repo, git): &(PathBuf, String)| Repo::open(repo, control)?.pin(git);
        self.baseline.as_ref().map(pin).transpose().context("the baseline")
    }

    /// The baseline's tokens, at the commit `base`.
    pub fn baseline_tokens(&self, base: Option<&str>) -> Vec<Token> {
        let mut tokens = self.spec.test.run.each.clone();
        if let Some(base) = base.filter(|_| self.baseline.is_some()) {
            tokens.retain(|token| token.setting().0 != "git");
            tokens.push(Token::new(format!("git={base}")));
        }
        tokens
    }

    /// The tokens that follow the baseline's, with the changes' revisions merged onto `base`.
    pub fn change_tokens(
        &self,
        changes: &[Change],
        base: Option<&str>,
        control: &Control,
    ) -> Result<Vec<Token>> {
        let mut tokens = Token::list(changes.iter().flat_map(|change| &change.tokens));
        let revisions: Vec<_> =
            changes.iter().filter_map(|change| change.revision.as_ref()).collect();
        let Some(last) = revisions.last() else { return Ok(tokens) };
        let repo = Repo::open(&last.repo, control)?;
        let is_own =
            |folder: &Path| Repo::open(folder, control).map(|own| own.root() == repo.root());
        let commit = match self.baseline.as_ref().zip(base) {
            Some(((folder, git), base)) if is_own(folder)? => {
                let commits: Vec<&str> =
                    revisions.iter().map(|revision| revision.commit.as_str()).collect();
                let merged = repo
                    .merge(base, &commits)
                    .with_context(|| format!("it cannot be merged onto {git}"))?;
                if tokens.is_empty() && repo.diff(base, &merged)?.files == 0 {
                    return Err(ChangeFailed(format!(
                        "it changes nothing, as {git} already holds it"
                    ))
                    .into());
                }
                merged
            }
            _ => {
                tokens.push(Token::new(format!("repo={}", last.repo.display())));
                last.commit.clone()
            }
        };
        tokens.push(Token::new(format!("git={commit}")));
        Ok(tokens)
    }

    /// Whether the baseline at `base` already has all of the change.
    pub(super) fn holds(&self, change: &Change, base: Option<&str>, control: &Control) -> bool {
        let tokens = self.change_tokens(std::slice::from_ref(change), base, control);
        tokens.is_err_and(|error| error.is::<ChangeFailed>())
    }

    /// These changes together against the baseline. Only simplifications get their bounds.
    pub fn test_of(
        &self,
        changes: &[Change],
        base: Option<&str>,
        control: &Control,
    ) -> Result<TestSpec> {
        let mut test = self.spec.clone().into_test(changes.iter().all(|change| change.simplify));
        let name =
            changes.iter().map(|change| change.name.as_str()).collect::<Vec<_>>().join(" + ");
        test.run.each = self.baseline_tokens(base);
        test.candidate = self.change_tokens(changes, base, control)?;
        test.candidate.push(Token::new(format!("name={name:.100}")));
        if let Some(((_, git), base)) = self.baseline.as_ref().zip(base)
            && !test.run.each.iter().any(|token| token.setting().0 == "name")
        {
            test.baseline.push(Token::new(format!("name={git:.80}@{base:.7}")));
        }
        Ok(test)
    }

    /// Merges, builds and checks. An error that is the changes' own is a [`ChangeFailed`].
    pub fn prepare(
        &self,
        changes: &[Change],
        base: Option<&str>,
        control: &Control,
    ) -> Result<NewRun> {
        let prepared = self
            .test_of(changes, base, control)
            .and_then(|test| run::prepare(&Spec::Test(test), control));
        prepared.map_err(|error| self.blame(error, base, control))
    }

    /// A missing book or a baseline that does not build would otherwise fail every change in turn.
    pub fn blame(
        &self,
        error: anyhow::Error,
        base: Option<&str>,
        control: &Control,
    ) -> anyhow::Error {
        let TestSpec { mut run, games, .. } = self.spec.test.clone();
        run.each = self.baseline_tokens(base);
        let silent = Control::new(control.cancel.clone(), |_| {});
        match Launch::of_games(&run, &games, &[Vec::new()], &silent) {
            Ok(_) => ChangeFailed::unless_of_the_machine(error),
            Err(of_baseline) => of_baseline
                .context(format!("stage {} cannot be played even by the baseline", self.name)),
        }
    }

    pub(super) fn bench(&self, change: &Change, control: &Control) -> Result<u64> {
        let base = change.base.as_deref();
        let own = self.change_tokens(std::slice::from_ref(change), base, control)?;
        let quiet = Control::new(control.cancel.clone(), |_| {});
        engines::prepare_one(&[self.baseline_tokens(base), own].concat(), &quiet)?
            .bench_nodes(control)
    }
}
