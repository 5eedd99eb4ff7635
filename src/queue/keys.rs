//! What `plylab try` and the commands of `plylab queue` are asked.

use anyhow::{Result, ensure};

use crate::request::values::whole;
use crate::request::{Assignments, ProjectSpec, Setting, TestSpec, Tokens, keys};

keys! {
    /// A change to line up.
    pub struct ChangeSpec {
        /// The change, as tokens that follow the baseline's [default: git=., the working tree]
        pub tokens: Tokens = engine().positional(),
        /// It need only not lose: test it under the project's `simplify` bounds
        pub simplify: bool = switch(),
        /// Its name [default: its branch, else its tokens]
        pub name: Setting<String> = one("NAME", name),
        /// A higher priority plays first [default: 0]
        pub priority: Setting<i64> = one("N", whole(-1_000_000..=1_000_000)),
    }

    /// What every command of the queue takes.
    pub struct QueueSpec {
        pub project: ProjectSpec = part().only(&["project"]),
        /// Print one JSON object in place of the text
        pub json: bool = switch(),
    }

    /// The keys of a test that, as flags, win over every stage. `for` is the time of the whole command.
    pub struct StageFlags {
        pub project: ProjectSpec = part().only(&["project"]),
        pub test: TestSpec = part().without(&["candidate", "out"]),
    }
}

fn name(text: &str) -> Result<String> {
    ensure!((1..=90).contains(&text.trim().chars().count()), "a name has 1 to 90 characters");
    Ok(text.trim().to_owned())
}

/// `try` has one change, so its `--sprt` is meant for that also if it is a simplification.
pub fn sprt_for_either_kind(flags: &Assignments) -> Assignments {
    let (mut flags, bounds) = (flags.clone(), flags.clone().remove("sprt"));
    if !bounds.is_empty() {
        flags.assign("simplify", vec![bounds]);
    }
    flags
}
