//! Lines a change up: checks its tokens, fixes its revision and finds it a name.

use std::fs::File;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::change::Revision;
use super::keys::ChangeSpec;
use super::line::Standing;
use super::stage::Stage;
use super::{Change, ChangeId, Queue};
use crate::build::{Repo, WORKING_TREE, hash_of_facts};
use crate::game::Limit;
use crate::request::{ChangeRequest, ChangeScope, EngineSetting, Tokens};
use crate::run::engines::ONLY_NEW_FILES;

/// Finished ones included.
const MAX_CHANGES: usize = 5000;
/// Leaves room for a number after it in an engine's name.
const MAX_NAME_CHARACTERS: usize = 90;

impl Queue {
    pub fn add(&mut self, spec: &ChangeSpec) -> Result<ChangeId> {
        let change = self.read_change(spec)?;
        self.create()?;
        self.transaction(|queue| queue.insert(change, spec, false))
    }

    /// As [`Self::add`], with a lock that keeps `queue run` away from the change.
    pub(super) fn add_tried(&mut self, spec: &ChangeSpec) -> Result<(ChangeId, File)> {
        let change = self.read_change(spec)?;
        self.create()?;
        self.transaction(|queue| {
            let id = queue.insert(change, spec, true)?;
            queue.update(id, |change| change.is_tried = true)?;
            let lock = queue.store.lock(Some(id))?;
            let taken = || format!("another plylab is already trying \"{}\"", queue.names(&[id]));
            Ok((id, lock.with_context(taken)?))
        })
    }

    fn read_change(&self, spec: &ChangeSpec) -> Result<Change> {
        let working_tree = EngineSetting::Git(WORKING_TREE.into()).into();
        let typed = if spec.tokens.is_empty() { &working_tree } else { &spec.tokens };
        let stages = &self.asked.list;
        let engines = stages.iter().map(|stage| stage.each().engine(typed, Limit::default()));
        let engine = engines.collect::<Result<Vec<_>>>()?.remove(0);
        let is_baseline = |stage: &Stage| {
            ChangeRequest::read(&stage.spec.test.run, typed).is_ok_and(|it| it.changes_nothing())
        };
        if !engine.is_external && stages.iter().all(is_baseline) {
            self.control.warn(format_args!("{typed} changes nothing in the baseline"));
        }
        let git = engine.external.git.clone().filter(|_| typed.has(EngineSetting::is_git));
        let own_name = engine.name.filter(|_| typed.has(EngineSetting::is_name));
        let tokens = typed.portable(engine.external.git.is_some())?;
        let tokens =
            tokens.without(|it| it.is_git() || it.is_name() || (it.is_repo() && git.is_some()));
        let (mut revision, mut branch, mut has_new_files) = (None, None, false);
        if let Some(git) = git {
            let repo =
                Repo::open(&engine.external.repo.unwrap_or(self.root.join(".")), &self.control)?;
            revision = Some(Revision { commit: repo.pin(&git)?, repo: repo.root().into() });
            branch = Some(if git == WORKING_TREE {
                has_new_files = !repo.new_files()?.is_empty();
                let is_own = |branch: &String| self.asked.baseline.name() != Some(branch);
                repo.branch()?.filter(is_own).unwrap_or("working-tree".into())
            } else {
                git
            });
        }
        let name = spec.name.get().or(own_name).or(branch);
        let name = name.unwrap_or_else(|| typed.to_string());
        let terms: Vec<_> = stages.iter().map(|stage| stage.terms(spec.simplify)).collect();
        let mut change = Change {
            name: format!("{:.MAX_NAME_CHARACTERS$}", crate::input::printable(&name)),
            added: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            tokens: tokens.texts(),
            revision,
            root: self.store.root.clone(),
            simplify: spec.simplify,
            asked: hash_of_facts(&serde_json::to_string(&terms)?),
            priority: spec.priority.get().unwrap_or(0),
            ..Change::default()
        };
        change.scope = self.scope(&change);
        self.compare_with_baseline(&mut change, has_new_files).map(|()| change)
    }

    pub(super) fn scope(&self, change: &Change) -> ChangeScope {
        let git = change.revision.iter().map(|it| EngineSetting::Git(it.commit.clone()));
        let tokens = Tokens::stored(&change.tokens).then(&git.collect());
        let request = ChangeRequest::read(&self.asked.list[0].spec.test.run, &tokens);
        let unknown = ChangeScope { is_another_engine: true, ..ChangeScope::default() };
        request.map_or(unknown, |request| request.scope)
    }

    /// Refuses a revision that changes nothing, and notes the files that the change brings. A
    /// conflict is left for its turn: the baseline may have moved by then.
    fn compare_with_baseline(&self, change: &mut Change, has_new_files: bool) -> Result<()> {
        let baseline = &self.asked.baseline;
        let Ok([with, without]) = baseline.sides(baseline.commit()?.as_deref(), &[], change) else {
            return Ok(self.control.cancel.check()?);
        };
        let why =
            if has_new_files { ONLY_NEW_FILES } else { "the baseline already holds all of it" };
        ensure!(
            !(change.tokens.is_empty() && with.is_same_as(&without)),
            "there is nothing to test in \"{}\": {why}",
            change.name
        );
        change.files = with.fingerprint.files;
        change.files.retain(|file| !without.fingerprint.files.contains(file));
        Ok(())
    }

    /// The same change is taken up where it stands. Any other takes the name from one that has no
    /// more stages to play, so that a name means the latest version of a branch.
    fn insert(
        &mut self,
        mut change: Change,
        spec: &ChangeSpec,
        is_tried: bool,
    ) -> Result<ChangeId> {
        let standings = self.line().standings;
        let is_in_stages = |earlier: &Change| standings[&earlier.id] == Standing::InStages;
        let namesake = self.store.changes().find(|earlier| earlier.name == change.name).cloned();
        let is_twin = |earlier: &&Change| {
            use Standing::{Accepted, Blocked, FirstLook, InStages, NeedsRecheck};
            let is_named_so = namesake.as_ref().map(|it| it.first_version);
            matches!(
                standings[&earlier.id],
                InStages | FirstLook | NeedsRecheck | Blocked(_) | Accepted
            ) && is_named_so == Some(earlier.first_version)
                && (earlier.name == change.name || is_in_stages(earlier))
                && (&earlier.tokens, &earlier.revision, &earlier.files, &earlier.asked)
                    == (&change.tokens, &change.revision, &change.files, &change.asked)
        };
        let twin = self.store.changes().find(is_twin);
        let is_taken =
            |earlier: &Change| is_in_stages(earlier) && (twin.is_some() || spec.name.is_set());
        ensure!(
            (is_tried && twin.is_some()) || !namesake.as_ref().is_some_and(is_taken),
            "\"{}\" is already in the queue; drop it first, or choose another --name",
            change.name
        );
        if let Some(twin) = twin {
            return Ok(twin.id);
        }
        ensure!(
            standings.len() < MAX_CHANGES,
            "the queue holds its limit of {MAX_CHANGES} changes; move results/queue away to begin a new one"
        );
        let id = self.store.changes().next_back().map_or(1, |last| last.id + 1);
        change.first_version = namesake.as_ref().map_or(id, |earlier| earlier.first_version);
        if let Some(namesake) = namesake {
            let keeps_name = is_in_stages(&namesake);
            let is_free = |name: &String| self.store.changes().all(|it| it.name != *name);
            let numbers = 1 + u32::from(keeps_name)..;
            let mut numbered = numbers.map(|number| format!("{} #{number}", change.name));
            let name = numbered.find(is_free).unwrap_or_default();
            match keeps_name {
                true => change.name = name,
                false => self.store.put(Change { name, ..namesake })?,
            }
        }
        self.store.put(Change { id, ..change }).map(|()| id)
    }
}
