//! The spec of `measure`.

use std::path::PathBuf;

use anyhow::Result;

use crate::request::{
    Assignments, GamesSpec, Key, Keyed, Project, RunSpec, Setting, Token, joined, project_key,
};

#[derive(Clone, Debug, Default)]
pub struct MeasureSpec {
    pub changes: Vec<Vec<Token>>,
    /// Its `each` is the whole engine, for a change's tokens to follow.
    pub run: RunSpec,
    pub games: GamesSpec,
    project: Setting<PathBuf>,
}

impl Keyed for MeasureSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::token_lists(
                "change",
                &mut self.changes,
                "A change, as tokens that follow the engine's; repeat the flag for each change",
            ),
            project_key(&mut self.project),
        ];
        let mut keys = joined([own, self.run.keys(), self.games.keys()]);
        keys.retain(|key| key.name != "count_faults");
        for key in &mut keys {
            match key.name {
                "each" => key.help = "The engine that is changed [default: the project's baseline]",
                "games" => key.help = "Games in all, which every change shares [default: 4000]",
                _ => {}
            }
        }
        keys
    }
}

impl MeasureSpec {
    /// `given` over the project's first stage. Its `each` follows the project's baseline, unless it
    /// names a preset or a program of its own.
    pub fn in_project(given: &Assignments) -> Result<Self> {
        let own: Self = given.read()?;
        let project = Project::find(own.project.get())?;
        let mut spec: Self = project.read(given)?;
        let names_engine = |token: &Token| {
            !token.is_file() && ["preset", "cmd"].contains(&token.setting().0.as_str())
        };
        spec.run.each = match own.run.each.iter().any(names_engine) {
            true => own.run.each,
            false => project.stage(0, given)?.test.run.each,
        };
        Ok(spec)
    }
}
