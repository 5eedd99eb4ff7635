//! What a gate's revisions mean when CI has checked out a pull request, merged into its base.
//!
//! The base branch may have moved since that merge was made, so the baseline is the merge's first
//! parent. A `Bench:` line is true only of the pull request's own head, the second parent.

use std::path::Path;

use crate::build::Repo;
use crate::control::Control;
use crate::input::{Entry, Item, Value};

pub const FIRST_PARENT: &str = "HEAD^1";
pub const OWN_HEAD: &str = "HEAD^2";

pub struct PullRequest {
    base_branch: String,
}

impl PullRequest {
    /// By the variables of GitHub Actions. A workflow may have checked out another commit.
    pub fn checked_out(control: &Control) -> Option<Self> {
        let [name, merge, base_branch] =
            ["GITHUB_REF", "GITHUB_SHA", "GITHUB_BASE_REF"].map(|it| std::env::var(it).ok());
        name.filter(|name| name.starts_with("refs/pull/") && name.ends_with("/merge"))?;
        let head = Repo::open(Path::new("."), control).ok()?.find("HEAD").ok()??;
        (head == merge?).then_some(Self { base_branch: base_branch? })
    }

    /// Gives the keys of a check the revisions that they mean.
    pub fn rewrite(&self, check: &mut [Entry]) {
        let has = |key: &str, word: &str| {
            let says = |item: &Item| item.text().is_ok_and(|it| it.eq_ignore_ascii_case(word));
            check.iter().any(|entry| entry.key.eq_ignore_ascii_case(key) && says(&entry.item))
        };
        let checks_log = has("signature", "commit");
        let is_elsewhere = check.iter_mut().any(|entry| names_a_repository(&entry.item));
        let meant = |name: &str| {
            let branch = name.trim_start_matches("refs/remotes/").trim_start_matches("origin/");
            match name {
                _ if is_elsewhere => None,
                "HEAD" | "." => checks_log.then_some(OWN_HEAD),
                _ => (branch == self.base_branch).then_some(FIRST_PARENT),
            }
        };
        check.iter_mut().for_each(|entry| rename_revisions(&mut entry.item, &meant));
    }
}

fn names_a_repository(item: &Item) -> bool {
    match &item.value {
        Value::Text(text) => {
            text.split(' ').filter_map(|it| it.strip_prefix("repo=")).any(|path| {
                let top = |path: &Path| {
                    Repo::open(path, &Control::default()).ok().map(|it| it.root().to_owned())
                };
                top(&item.origin.dir().join(path)) != top(Path::new("."))
            })
        }
        Value::List(items) => items.iter().any(names_a_repository),
        Value::Table(_) => false,
    }
}

fn rename_revisions(item: &mut Item, meant: &impl Fn(&str) -> Option<&'static str>) {
    match &mut item.value {
        Value::Text(text) => {
            let renamed = |word: &str| Some(format!("git={}", meant(word.strip_prefix("git=")?)?));
            let words = text.split(' ').map(|word| renamed(word).unwrap_or(word.into()));
            *text = words.collect::<Vec<_>>().join(" ");
        }
        Value::List(items) => items.iter_mut().for_each(|item| rename_revisions(item, meant)),
        Value::Table(_) => {}
    }
}
