//! Brings a queue of format 1 up to date. That kept each change's state and figures in the change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::baseline::Engine;
use super::change::{Sharing, WhyAlone};
use super::evidence::{Matchup, Results, Version};
use super::policy::{SharedRun, shared_run_fact};
use super::stage::{CHARGED, Terms};
use super::store::SEED;
use super::{Change, ChangeId, Queue, Test};
use crate::game::{EngineKind, EngineSpec, Limit};
use crate::request::{EngineSetting, Tokens};
use crate::run::experiment::{Doubt, Settings};
use crate::stats::{Sprt, Verdict};
use crate::store::Reader;

/// The name under which the store keeps its list of [`ClosingTest`]s.
pub const CLOSING_TESTS: &str = "closing_tests";

/// A test of several changes together against the baseline, which is only shown.
#[derive(Serialize, Deserialize)]
pub struct ClosingTest {
    pub changes: Vec<ChangeId>,
    pub test: Test,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldChange {
    state: String,
    reason: Option<String>,
    base: Option<String>,
    stages: Vec<OldStage>,
    is_merged: bool,
    sharing: Option<OldSharing>,
    remarks: Vec<String>,
    #[serde(flatten)]
    change: Change,
}

#[derive(Deserialize)]
struct OldStage {
    name: String,
    run_dir: PathBuf,
    shared: bool,
    verdict: Verdict,
    sprt: Sprt,
    #[serde(flatten)]
    results: Results,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldSharing {
    has_pretested: bool,
    unfit: Option<WhyAlone>,
    separated: BTreeSet<ChangeId>,
    carried: Option<OldCounts>,
}

#[derive(Deserialize)]
struct OldCounts {
    next_opening: u64,
    end_of_book: u64,
}

#[derive(Deserialize)]
struct OldClosingTest {
    changes: Vec<ChangeId>,
    record: OldStage,
}

impl Queue {
    pub(super) fn migrate(&mut self) -> Result<()> {
        if !self.store.is_of_format_1()? {
            return Ok(());
        }
        ensure!(
            !self.store.is_locked(None),
            "an earlier plylab is playing this queue; stop it first"
        );
        self.transaction(|queue| {
            let Some(changes) = queue.store.leave_format_1::<OldChange>()? else { return Ok(()) };
            let schedule: Value = queue.store.fact("shared_schedule")?;
            let seed = crate::run::seed_or_drawn(schedule["seed"].as_u64())?;
            queue.store.set_fact(SEED, &seed)?;
            changes.into_iter().try_for_each(|old| queue.migrate_change(old))?;
            queue.migrate_shared_run(&schedule)?;
            let mut closing = Vec::new();
            for OldClosingTest { changes, record } in queue.store.fact::<Vec<_>>(CLOSING_TESTS)? {
                let test = queue.migrated_test(record, &Change::default(), Matchup::default())?;
                closing.push(ClosingTest { changes, test });
            }
            queue.store.set_fact(CLOSING_TESTS, &closing)
        })
    }

    fn migrate_change(&mut self, old: OldChange) -> Result<()> {
        let is_open = ["waiting", "playing"].contains(&old.state.as_str());
        let matchup = self.old_matchup(&old, is_open);
        let OldChange { mut change, sharing, mut remarks, .. } = old;
        let OldSharing { has_pretested, unfit, separated, carried } = sharing.unwrap_or_default();
        remarks.retain(|remark| !remark.contains(" plays alone: "));
        change.sharing = Sharing {
            has_pretested,
            why_alone: unfit,
            clashes: separated,
            remarks,
            ..change.sharing
        };
        change.first_version = change.id;
        change.root.clone_from(&self.store.root);
        change.scope = self.scope(&change);
        change.is_dropped = old.state == "dropped";
        change.failure = old.reason;
        change.merged_in = old.is_merged.then(String::new);
        let names: Vec<String> = old.stages.iter().map(|stage| stage.name.clone()).collect();
        for (index, stage) in old.stages.into_iter().enumerate() {
            let mut test = self.migrated_test(stage, &change, matchup.clone())?;
            if test.verdict == Some(Verdict::Undecided) && old.state != "undecided" {
                test.verdict = None;
            }
            if let Some(counts) = carried.as_ref().filter(|_| test.verdict.is_none()) {
                test.results.fresh_openings = counts.next_opening..counts.end_of_book;
            }
            // These stay the change's own, and no other comes to them: a stage that was played
            // twice, a test that another change had played, and one that said nothing.
            if names[index + 1..].contains(&test.stage)
                || self.store.test(&test.key).is_some()
                || (test.results.identical && test.verdict.is_some())
            {
                test.key = format!("{} {} {index}", test.key, change.id);
            }
            change.tests.push(test.key.clone());
            self.store.put_test(test)?;
        }
        self.store.put(change)
    }

    /// Its keys are known if it may still matter, and its tokens and files are as they were.
    fn old_matchup(&self, old: &OldChange, is_open: bool) -> Matchup {
        let (baseline, base) = (&self.project.baseline, old.base.as_deref());
        let engines = old.stages.first().and_then(|stage| {
            let settings = self.settings_of(&stage.run_dir)?;
            let engines = settings.engines();
            Some((engines[0].clone(), engines.get(settings.speed_baseline())?.clone()))
        });
        let own = |tokens: &Tokens| {
            use EngineSetting::{Cmd, Dir, Git, Name, OutsideFile, Repo};
            let may_differ = |it: &EngineSetting| {
                matches!(it, Git(_) | Name(_) | Repo(_) | Cmd(_) | Dir(_) | OutsideFile(_))
            };
            tokens.without(may_differ).texts()
        };
        let today = self.project.list[0].each().baseline(Limit::default());
        let has_same_tokens = engines.as_ref().zip(today.ok()).is_none_or(|((_, then), today)| {
            own(&Tokens::stored(&then.tokens)) == own(&today.tokens)
        });
        let matters = is_open
            || (old.state == "accepted" && !old.is_merged)
            || baseline.commit().is_ok_and(|today| today == old.base);
        if has_same_tokens
            && matters
            && !old.stages.is_empty()
            && let Ok(sides) = baseline.sides(base, &[], &old.change)
            && engines.as_ref().is_none_or(|(candidate, baseline)| {
                has_same_files(baseline, &sides[1])
                    && (old.stages[0].shared || has_same_files(candidate, &sides[0]))
            })
        {
            return Matchup::from(&sides);
        }
        let unknown = |commit| Version { key: String::new(), commit };
        let is_alone = old.stages.first().is_some_and(|stage| !stage.shared);
        let tested = engines.filter(|_| is_alone).and_then(|(it, _)| it.commit().map(String::from));
        Matchup { candidate: unknown(tested), baseline: unknown(old.base.clone()) }
    }

    fn settings_of(&self, run_dir: &Path) -> Option<Settings> {
        let header = Reader::open(&self.root.join(run_dir)).ok()?.header().ok()?;
        crate::run::upgrade::read_settings(&header.settings).ok()
    }

    /// Settings that were not stored are taken to be the stage's.
    fn migrated_test(&self, old: OldStage, change: &Change, matchup: Matchup) -> Result<Test> {
        let OldStage { name, run_dir, shared, verdict, sprt, mut results } = old;
        let index = self.project.list.iter().position(|stage| stage.name == name).unwrap_or(0);
        let stage = &self.project.list[index];
        let mut terms = Terms { sprt, ..stage.terms(change.simplify).clone() };
        let tokens = stage.tokens().then(&Tokens::stored(&change.tokens));
        if terms.limit.is_set() && !tokens.limit().is_set() {
            terms.limit = Tokens::stored(results.conditions.split([' ', ','])).limit();
        }
        // An ordinary run goes on as it began, but shared counts would be pooled with new ones.
        if shared || verdict != Verdict::Undecided {
            let is_charged = results.conditions.contains("charged for speed");
            terms.settings.insert(CHARGED.into(), is_charged.into());
        }
        if let Some(Settings { setup, book, .. }) = self.settings_of(&run_dir) {
            let played = [
                ("max_moves", json!(setup.rules.max_moves)),
                ("resign", json!(setup.rules.resign)),
                ("draw", json!(setup.rules.draw)),
                ("book_plies", json!(book.and_then(|book| book.plies))),
            ];
            for (key, value) in played {
                terms.settings.entry(key.into()).and_modify(|stated| *stated = value);
            }
        }
        results.played = results.tally.pentanomial.pairs();
        results.is_capped = !results.doubts.iter().any(|doubt| {
            matches!(
                doubt,
                Doubt::BookRanOut { .. } | Doubt::BaselineFaults { .. } | Doubt::UnpaidTime { .. }
            )
        });
        Ok(Test {
            key: matchup.key(&name, &terms, false),
            matchup,
            stage: name,
            terms,
            on_top_of: None,
            run_dir,
            seed: self.seed(stage, index)?,
            is_shared: shared,
            verdict: Some(verdict),
            results,
        })
    }

    fn migrate_shared_run(&mut self, schedule: &Value) -> Result<()> {
        let in_progress = |planned: &Value| {
            let dir = PathBuf::from(planned["dir"].as_str()?);
            let test = |id: &Value| {
                let change = self.store.change(id.as_u64()?).ok()?;
                let tests = self.store.tests_of(&change.tests);
                Some((change.id, tests.into_iter().find(|test| test.run_dir == dir)?.key.clone()))
            };
            let changes = planned["step"]["shared"]["changes"].as_array()?;
            let tests = changes.iter().map(test).collect::<Option<_>>()?;
            Some(SharedRun { dir, tests, newest: self.store.changes().next_back()?.id })
        };
        let run = schedule["steps"].as_array().into_iter().flatten().find_map(in_progress);
        self.store.set_fact(&shared_run_fact(None), &run)
    }
}

/// Whether a program outside git is still the one that played.
fn has_same_files(then: &EngineSpec, now: &Engine) -> bool {
    let EngineKind::External(external) = &then.kind else { return true };
    let binary = external.facts().into_iter().filter(|(key, _)| key == "binary");
    let mut hashes = binary.map(|(_, hash)| hash).chain(external.input_hashes().map(String::from));
    external.git.is_some()
        || hashes.all(|hash| now.fingerprint.files.iter().any(|file| file.1 == hash))
}
