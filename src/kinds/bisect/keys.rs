//! The spec of `plylab bisect`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use crate::request::{
    Assignments, GamesSpec, Key, Keyed, Project, RunSpec, Setting, SprtSpec, joined, project_key,
};
use crate::stats::Sprt;

#[derive(Clone, Debug, Default)]
pub struct BisectSpec {
    good: Setting<String>,
    bad: Setting<String>,
    project: Setting<PathBuf>,
    /// Its `each` is the whole engine but for `git=`.
    pub run: RunSpec,
    sprt: SprtSpec,
    pub games: GamesSpec,
}

impl Keyed for BisectSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let name = |text: &str| Ok(text.strip_prefix("git=").unwrap_or(text).to_owned());
        let own = vec![
            Key::one("good", "REF", &mut self.good, name, "An earlier commit, which was stronger"),
            Key::one("bad", "REF", &mut self.bad, name, "A later one, or . for the working tree"),
            project_key(&mut self.project),
        ];
        joined([own, self.run.keys(), self.sprt.keys(), self.games.keys()])
    }
}

impl BisectSpec {
    /// The project's first stage and its baseline's settings, under `flags`.
    pub fn of_project(flags: &Assignments) -> Result<Self> {
        let project = Project::find(flags.read::<Self>()?.project.get())?;
        let mut spec: Self = project.read(flags)?;
        spec.run.each = project.stage(0, flags)?.test.run.each;
        spec.run.each.retain(|token| token.setting().0 != "git");
        Ok(spec)
    }

    /// The good and the bad revision.
    pub fn ends(&self) -> Result<[String; 2]> {
        let both = self.good.get().zip(self.bad.get()).map(<[String; 2]>::from);
        both.context("name both ends, as in: plylab bisect --good v36 --bad master")
    }

    /// The test of the good end against the bad one. A lower bound below 0 is raised to it, since
    /// an accept would show no drop otherwise.
    pub fn sprt(&self) -> Result<Sprt> {
        let Sprt { elo0, elo1, alpha, beta, model } = self.sprt.resolve()?;
        self.sprt.bounds.locate(match elo1 > 0.0 {
            true => Sprt::new(elo0.max(0.0), elo1, alpha, beta, model),
            false => {
                Err(anyhow!("bisect looks for a drop, so its upper bound is above 0, as in 0,5"))
            }
        })
    }
}
