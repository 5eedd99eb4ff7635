//! Lines a change up: checks its tokens, fixes its revision and finds it a name.

use std::fs::File;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::change::Revision;
use super::store::QueueStore;
use super::{Change, ChangeId, Queue};
use crate::build::{Repo, WORKING_TREE};
use crate::game::Limit;
use crate::run::engines::ONLY_NEW_FILES;
use crate::spec::queue::ChangeSpec;
use crate::spec::{ChangeRequest, Roster, Token};

/// Finished ones included.
const MAX_CHANGES: usize = 5000;
/// Leaves room for a number after it in an engine's name.
const MAX_NAME_CHARACTERS: usize = 90;

impl Queue {
    pub fn add(&mut self, spec: &ChangeSpec) -> Result<ChangeId> {
        let change = self.read_change(spec)?;
        self.store.create()?;
        self.store.transaction(|store| insert(store, change, spec.name.is_set()))
    }

    /// As [`Self::add`], with a lock that keeps `queue run` away from the change. The same change,
    /// if it is unfinished and nothing plays it, is taken up where it stopped.
    pub(super) fn add_tried(&mut self, spec: &ChangeSpec) -> Result<(ChangeId, File)> {
        let change = self.read_change(spec)?;
        self.store.create()?;
        self.store.transaction(|store| {
            let earlier =
                store.changes().find(|earlier| is_twin(earlier, &change) && !store.is_locked(None));
            let id = match earlier {
                Some(earlier) => earlier.id,
                None => insert(store, change, spec.name.is_set())?,
            };
            let name = &store.update(id, |change| change.is_tried = true)?.name.clone();
            Ok((
                id,
                store
                    .lock(Some(id))?
                    .with_context(|| format!("another plylab is already trying \"{name}\""))?,
            ))
        })
    }

    fn read_change(&self, spec: &ChangeSpec) -> Result<Change> {
        let working_tree = vec![Token::new(format!("git={WORKING_TREE}"))];
        let typed = if spec.tokens.is_empty() { &working_tree } else { &spec.tokens };
        let read = |stage: &super::Stage| {
            Roster::read(&stage.spec.test.run.each, std::slice::from_ref(typed), Limit::default())
        };
        let engine =
            self.stages.iter().map(read).collect::<Result<Vec<_>>>()?.remove(0).engines.remove(0);
        let is_baseline = |stage: &super::Stage| {
            ChangeRequest::read(&stage.spec.test.run, typed).is_ok_and(|it| it.changes_nothing())
        };
        if !engine.is_external && self.stages.iter().all(is_baseline) {
            let tokens = Token::texts(typed).join(" ");
            self.control.warn(format_args!("{tokens} changes nothing in the baseline"));
        }
        let mut tokens = Token::portable(typed, engine.external.git.is_some())?;
        let mut take = |key: &str| {
            tokens
                .extract_if(.., |token| token.setting().0 == key)
                .last()
                .map(|it| it.setting().1.to_owned())
        };
        let (git, own_name) = (take("git"), take("name"));
        let (mut revision, mut branch, mut has_new_files) = (None, None, false);
        if let Some(git) = git {
            take("repo");
            let repo =
                Repo::open(&engine.external.repo.unwrap_or(self.root.join(".")), &self.control)?;
            revision = Some(Revision { commit: repo.pin(&git)?, repo: repo.root().into() });
            branch = Some(if git == WORKING_TREE {
                has_new_files = !repo.new_files()?.is_empty();
                let own_branch = repo.branch()?.filter(|it| !self.stages[0].is_baseline(it));
                own_branch.unwrap_or("working-tree".into())
            } else {
                git
            });
        }
        let name = spec
            .name
            .get()
            .or(own_name)
            .or(branch)
            .unwrap_or_else(|| Token::texts(typed).join(" "));
        let change = Change {
            name: format!("{:.MAX_NAME_CHARACTERS$}", crate::input::printable(&name)),
            added: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            tokens: Token::texts(&tokens),
            revision,
            simplify: spec.simplify,
            asked: self.stages.iter().map(|stage| stage.terms(spec.simplify)).collect(),
            priority: spec.priority.get().unwrap_or(0),
            ..Change::default()
        };
        self.check_changes_something(&change, has_new_files).map(|()| change)
    }

    /// A conflict is left for the change's turn: the baseline may have moved by then.
    fn check_changes_something(&self, change: &Change, has_new_files: bool) -> Result<()> {
        let (stage, control) = (&self.stages[0], &self.control);
        let base = stage.pin_baseline(control)?;
        let why =
            if has_new_files { ONLY_NEW_FILES } else { "the baseline already holds all of it" };
        ensure!(
            !stage.holds(change, base.as_deref(), control),
            "there is nothing to test in \"{}\": {why}",
            change.name
        );
        Ok(())
    }
}

fn is_twin(earlier: &Change, new: &Change) -> bool {
    earlier.is_open()
        && earlier.asked == new.asked
        && (&earlier.tokens, &earlier.revision, earlier.simplify)
            == (&new.tokens, &new.revision, new.simplify)
}

/// A finished change gives up its name, so that the name always means the latest try of a branch.
fn insert(store: &mut QueueStore, mut change: Change, is_named: bool) -> Result<ChangeId> {
    ensure!(
        store.changes().count() < MAX_CHANGES,
        "the queue holds its limit of {MAX_CHANGES} changes; move results/queue away to begin a new one"
    );
    let namesake = store.changes().find(|earlier| earlier.name == change.name).cloned();
    if let Some(namesake) = namesake {
        ensure!(
            !namesake.is_open() || !(is_named || is_twin(&namesake, &change)),
            "\"{}\" is already in the queue; drop it first, or choose another --name",
            change.name
        );
        let is_free = |name: &String| store.changes().all(|earlier| earlier.name != *name);
        let mut numbered = (1 + u32::from(namesake.is_open())..)
            .map(|number| format!("{} #{number}", change.name));
        let name = numbered.find(is_free).unwrap_or_default();
        match namesake.is_open() {
            true => change.name = name,
            false => store.put(Change { name, ..namesake })?,
        }
    }
    let id = store.changes().last().map_or(1, |last| last.id + 1);
    store.put(Change { id, ..change }).map(|()| id)
}
