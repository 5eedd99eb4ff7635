//! What `plylab check` is asked.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::request::values::seconds;
use crate::request::{
    Assignments, DocumentSpec, Key, KeyShape, Keyed, Project, Setting, Token, joined, project_key,
};

#[derive(Clone, Debug, Default)]
pub struct CheckSpec {
    pub engine: Vec<Token>,
    pub project: Setting<PathBuf>,
    pub timeout: Setting<Duration>,
    pub document: DocumentSpec,
}

impl Keyed for CheckSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let mut engine = Key::tokens(
            "engine",
            &mut self.engine,
            "The engine; these follow the project's baseline",
        );
        engine.shape = KeyShape::Positional;
        let own = vec![engine, project_key(&mut self.project), timeout_key(&mut self.timeout)];
        joined([own, self.document.keys()])
    }
}

pub fn timeout_key(field: &mut Setting<Duration>) -> Key<'_> {
    Key::one(
        "timeout",
        "SECONDS",
        field,
        seconds,
        "The longest silence before a reply [default: 10]",
    )
}

impl CheckSpec {
    /// The project's baseline followed by the tokens, and the timeout. A program that is named
    /// without a revision is one that exists, so the project's revision does not apply to it.
    pub fn in_project(&self) -> Result<(Vec<Token>, Option<Duration>)> {
        let mut flags = Assignments::default();
        flags.assign("each", vec![self.engine.clone()]);
        let run = Project::find(self.project.get())?.stage(0, &flags)?.test.run;
        let names = |key: &str| self.engine.iter().any(|token| token.setting().0 == key);
        let mut tokens = run.each;
        if names("cmd") && !names("git") {
            let is_of_revision = |key: &str| ["git", "build", "repo"].contains(&key) && !names(key);
            tokens.retain(|token| !is_of_revision(&token.setting().0));
        }
        Ok((tokens, self.timeout.get().or(run.timeout.get())))
    }
}
