//! What `plylab try` and the commands of `plylab queue` are asked.

use std::path::PathBuf;

use anyhow::ensure;

use crate::kinds::test::keys::TestSpec;
use crate::request::values::whole;
use crate::request::{Key, KeyShape, Keyed, Setting, Token, joined, project_key};

/// A change to line up.
#[derive(Clone, Debug, Default)]
pub struct ChangeSpec {
    pub tokens: Vec<Token>,
    pub simplify: bool,
    pub name: Setting<String>,
    pub priority: Setting<i64>,
}

/// What every command of the queue takes.
#[derive(Clone, Debug, Default)]
pub struct QueueSpec {
    pub project: Setting<PathBuf>,
    pub json: bool,
}

/// The keys of a test that, as flags, win over every stage. `for` is the time of the whole command.
#[derive(Clone, Debug, Default)]
pub struct StageFlags {
    pub project: Setting<PathBuf>,
    pub test: TestSpec,
}

impl Keyed for ChangeSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let name = |text: &str| {
            ensure!(
                (1..=90).contains(&text.trim().chars().count()),
                "a name has 1 to 90 characters"
            );
            Ok(text.trim().to_owned())
        };
        let mut tokens = Key::many(
            "tokens",
            "TOKEN",
            &mut self.tokens,
            "The change, as tokens that follow the baseline's [default: git=., the working tree]",
        );
        tokens.shape = KeyShape::Positional;
        vec![
            tokens,
            Key::switch(
                "simplify",
                &mut self.simplify,
                "It need only not lose: test it under the project's `simplify` bounds",
            ),
            Key::one(
                "name",
                "NAME",
                &mut self.name,
                name,
                "Its name [default: its branch, else its tokens]",
            ),
            Key::one(
                "priority",
                "N",
                &mut self.priority,
                whole(-1_000_000..=1_000_000),
                "A higher priority plays first [default: 0]",
            ),
        ]
    }
}

impl Keyed for QueueSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            project_key(&mut self.project),
            Key::switch("json", &mut self.json, "Print one JSON object in place of the text"),
        ]
    }
}

impl Keyed for StageFlags {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let mut keys = joined([vec![project_key(&mut self.project)], self.test.keys()]);
        keys.retain(|key| !["candidate", "out"].contains(&key.name));
        keys
    }
}

/// `try` has one change, so its `--sprt` is meant for that also if it is a simplification.
pub fn sprt_for_either_kind(flags: &crate::request::Assignments) -> crate::request::Assignments {
    let (mut flags, bounds) = (flags.clone(), flags.clone().remove("sprt"));
    if !bounds.is_empty() {
        flags.assign("simplify", vec![bounds]);
    }
    flags
}
