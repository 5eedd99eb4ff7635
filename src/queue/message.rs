//! Makes sure that the commit which is about to be made is code that a change's tests played.

use anyhow::{Context, Result, bail, ensure};

use super::baseline::Engine;
use super::{Change, ChangeId, Queue, Test};
use crate::build::Repo;
use crate::control::Control;
use crate::game::external::is_document;
use crate::input::words::some_of;
use crate::request::Tokens;
use crate::run::engines;

const FILES_SHOWN: usize = 10;

impl Queue {
    /// The tokens of the engine that the next commit makes, if the change's tests played that.
    pub fn engine_to_commit(&self, id: ChangeId) -> Result<Tokens> {
        let (change, baseline) = (self.store.change(id)?, &self.project.baseline);
        let name = &change.name;
        let tests = self.store.tests_of(&[&change.tests[..], &change.rechecks].concat());
        let last = tests
            .last()
            .with_context(|| format!("\"{name}\" has played no game, so it has no result"))?;
        let repo = match &change.revision {
            Some(revision) if baseline.repo_of(revision)?.is_none() => {
                Some(Repo::open(&revision.repo, &self.control)?)
            }
            _ => baseline.repo()?.filter(|_| last.matchup.candidate.commit.is_some()),
        };
        let commit = repo.as_ref().map(|repo| self.commit_to_describe(repo, change)).transpose()?;
        let engine = baseline.at(commit.as_deref(), &[change])?;
        let mut played = tests.clone();
        if let Some((repo, commit)) = repo.as_ref().zip(commit.as_deref()) {
            played = tests_of_commit(repo, commit, &tests, name)?;
            self.check_holds_no_other_winner(repo, commit, &played)?;
        }
        ensure!(
            played.iter().any(|test| self.has_same_settings(test, change, &engine)),
            "the engine's tokens or its files outside git are not those with which \"{name}\" played; \
             `plylab queue run` tests it again"
        );
        Ok(engine.tokens)
    }

    pub fn bench(&self, tokens: &Tokens) -> Result<u64> {
        let quiet = Control::new(self.control.cancel.clone(), drop);
        engines::prepare_one(self.project.list[0].each(), tokens, &quiet)?
            .bench_nodes(&self.control)
    }

    /// What is staged; else what is edited; else the last commit, if that is the change's, to be
    /// amended; else the merge of the change onto the baseline.
    fn commit_to_describe(&self, repo: &Repo, change: &Change) -> Result<String> {
        if let Some(pending) = repo.pin_pending()? {
            return Ok(pending);
        }
        let head = repo.pin("HEAD")?;
        let is_in_head = |commit: &String| {
            repo.merge(&head, &[commit])
                .and_then(|it| repo.changed_files(&head, &it))
                .is_ok_and(|it| it.is_empty())
        };
        if change.revision.as_ref().is_some_and(|revision| is_in_head(&revision.commit))
            || repo.branch()?.as_ref() == Some(&change.name)
        {
            return Ok(head);
        }
        let baseline = &self.project.baseline;
        let merged = baseline.with(baseline.commit()?.as_deref(), &[change]);
        Ok(merged.with_context(|| format!("\"{}\"", change.name))?.version.commit.unwrap_or(head))
    }

    fn check_holds_no_other_winner(
        &self,
        repo: &Repo,
        commit: &str,
        played: &[&Test],
    ) -> Result<()> {
        let head = repo.pin("HEAD")?;
        let mut ahead = &[][..];
        for test in played {
            ahead = test.ahead();
            let below = test.matchup.baseline.commit.as_deref().unwrap_or(&head);
            if ahead.is_empty() || commit == head || differences(repo, below, &head)?.is_empty() {
                return Ok(());
            }
        }
        bail!("the commit would also hold {}; commit each change by itself", self.names(ahead))
    }

    /// A recheck had the tokens of the winners before it, which the project may lack as yet.
    fn has_same_settings(&self, test: &Test, change: &Change, engine: &Engine) -> bool {
        let changes = [self.store.changes_of(test.ahead()), vec![change]].concat();
        let on_top = self.project.baseline.at(engine.version.commit.as_deref(), &changes);
        let key = &test.matchup.candidate.key;
        key.is_empty()
            || *key == engine.version.key
            || on_top.is_ok_and(|it| it.version.key == *key)
    }
}

/// Those that played this commit's sources.
fn tests_of_commit<'a>(
    repo: &Repo,
    commit: &str,
    tests: &[&'a Test],
    name: &str,
) -> Result<Vec<&'a Test>> {
    let (mut played, mut nearest) = (Vec::new(), None::<Vec<String>>);
    for &test in tests {
        let Some(tested) = &test.matchup.candidate.commit else { continue };
        let files = differences(repo, tested, commit)?;
        if files.is_empty() {
            played.push(test);
        } else if nearest.as_ref().is_none_or(|nearest| files.len() < nearest.len()) {
            nearest = Some(files);
        }
    }
    let files: Vec<&str> = nearest.iter().flatten().map(String::as_str).collect();
    ensure!(
        !played.is_empty(),
        "the commit would hold code that \"{name}\" never played, as it differs in {}; test that \
         with `plylab try`, or with `plylab queue run` if the baseline has moved",
        some_of(&files, FILES_SHOWN)
    );
    Ok(played)
}

fn differences(repo: &Repo, from: &str, to: &str) -> Result<Vec<String>> {
    let mut files = repo.changed_files(from, to)?;
    files.retain(|path| !is_document(path));
    Ok(files)
}
