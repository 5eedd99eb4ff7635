//! A bisection as a kind of run: how it starts, and how it builds its commits as it needs them.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::experiment::{Bisect, BisectCommit, BisectPlan, CommitState, short_hash};
use super::keys::BisectSpec;
use crate::build::{Commit, Repo};
use crate::control::Control;
use crate::game::external::{External, Resolved};
use crate::game::{EngineKind, EngineSpec, Openings};
use crate::request::{EngineSetting, Keyed, SessionSpec, Tokens};
use crate::run::experiment::Settings;
use crate::run::experiment::charge::Charge;
use crate::run::resume::openings;
use crate::run::{
    AnyExperiment, ChargedTest, Launch, NewRun, Plan, Spec, is_trouble_with_the_machine, speed,
};
use crate::runner::Seat;

/// About how many commits a bisection builds, for as many games as one test.
const BISECTED_COMMITS: usize = 8;
const MAX_COMMITS: usize = 2000;
/// A commit that always faults is left out only after two rounds of its games.
const DEFAULT_MAX_FAULTS: u64 = 500;

#[typetag::serde(name = "bisect")]
impl Plan for BisectPlan {
    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let engine = settings.tokens_of(0).without(|it| it.is_git() || it.is_name());
        let spec = BisectSpec {
            good: self.commits.first().map(|commit| commit.hash.clone()).into(),
            bad: self.commits.last().map(|commit| commit.hash.clone()).into(),
            run: settings.run_spec(engine),
            sprt: self.sprt.into(),
            games: settings.games_spec(),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        Box::new(Bisect::new(self.clone(), settings.pair_cap(), settings.counting_rules()))
    }

    /// The bad end; further commits are added after it.
    fn speed_baseline(&self, _: usize) -> usize {
        1
    }

    fn charged_test(&self, place: usize, pair_cap: Option<u64>) -> ChargedTest {
        let ratios = if place == 0 { 1 } else { BISECTED_COMMITS };
        ChargedTest { sprt: Some(self.sprt), pair_cap, ratios }
    }

    fn adds_engines(&self) -> bool {
        true
    }

    /// Gives `settings` an engine for one more commit, or the reason why there is none.
    fn build(
        &self,
        index: usize,
        mut settings: Settings,
        dir: &Path,
        control: &Control,
    ) -> Result<Settings> {
        let mut plan = self.clone();
        let openings = openings(&settings)?.context("the run has no book")?;
        let EngineKind::External(good) = &settings.engines()[0].kind else {
            bail!("the good end is no revision")
        };
        // Without the repository and the same tools no commit could be built, by no fault of its own.
        Repo::open(good.repo.as_deref().unwrap_or(Path::new(".")), control)?;
        good.check_builds_alike(control)?;
        let ratio = self.speed_ratios.get(settings.charges.len()).copied();
        let is_charged = !settings.charges.is_empty();
        let hash = &self.commits[index].hash;
        let tried = engine_of(hash, good, &settings, &openings, control).and_then(|engine| {
            if is_charged && ratio.is_none() {
                // Like the good end, it is charged against the bad one.
                let two = [engine.clone(), settings.engines()[1].clone()];
                speed::check_measurable(&two, &settings.setup.rules, &openings, control)?;
            }
            Ok(engine)
        });
        control.cancel.check()?;
        plan.commits[index].state = match tried {
            Ok(mut engine) => {
                if let EngineKind::External(external) = &mut engine.kind {
                    external.keep_in(dir)?;
                }
                let place = settings.engines().len();
                settings.charges.extend(is_charged.then(|| Charge::new(Seat::plain(place), ratio)));
                settings.setup.engines.push(engine);
                CommitState::Built { engine: place }
            }
            Err(error) if is_trouble_with_the_machine(&error) => return Err(error),
            Err(error) => {
                let reason = format!("{error:#}");
                let first_line = reason.lines().next().unwrap_or_default();
                control.warn(format_args!("leaving out {first_line}"));
                CommitState::Unusable { reason }
            }
        };
        Ok(Settings { plan: Arc::new(plan), ..settings })
    }
}

impl Spec for BisectSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        let ([older, newer], sprt) = (self.ends()?, self.sprt()?);
        let revision = EngineSetting::Git(older.clone()).into();
        let engine = self.run.each.engine(&revision, Default::default())?;
        let repo = Repo::open(engine.external.repo.as_deref().unwrap_or(Path::new(".")), control)?;
        let [good, bad] = [repo.pin(&older)?, repo.pin(&newer)?];
        ensure!(good != bad, "--good {older} and --bad {newer} are the same commit");
        let line = repo.first_parents(&good, &bad).with_context(|| {
            format!("--good {older} must be an earlier commit on the way to --bad {newer}")
        })?;
        let last = line.len() - 1;
        ensure!(
            last <= MAX_COMMITS,
            "the ends are {last} commits apart, and bisect takes at most {MAX_COMMITS}"
        );

        let engines = [good, bad].map(|hash| {
            let name = EngineSetting::Name(short_hash(&hash).into());
            Tokens::from(EngineSetting::Git(hash)).with(name)
        });
        let (mut games, speed_ratios) =
            (self.games.clone(), self.games.speed_ratio.get().unwrap_or_default());
        games.speed_ratio = speed_ratios.first().map(|&of_good| vec![of_good]).into();
        let launch = Launch::of_games(&self.run, &games, &engines, control)?;
        let untried =
            |Commit { hash, subject }| BisectCommit { hash, subject, state: CommitState::NotTried };
        let mut commits: Vec<_> = line.into_iter().map(untried).collect();
        commits[0].state = CommitState::Built { engine: 0 };
        commits[last].state = CommitState::Built { engine: 1 };
        let plan = BisectPlan { commits, sprt, speed_ratios, finds_every_drop: true };
        let mut new = launch.with_plan(plan)?;
        // The ends are no candidate and baseline, and the report's `commit` is the culprit.
        new.run.settings.change = None;
        new.run.settings.max_faults =
            self.run.session.max_faults.get().unwrap_or(DEFAULT_MAX_FAULTS);
        Ok(new)
    }
}

/// The good end's engine at another commit, built and checked.
fn engine_of(
    hash: &str,
    good: &External,
    settings: &Settings,
    openings: &Openings,
    control: &Control,
) -> Result<EngineSpec> {
    let EngineSpec { limit, tokens, .. } = &settings.engines()[0];
    let name = short_hash(hash).to_owned();
    let mut external =
        External { git: Some(name.clone()), resolved: Resolved::default(), ..good.clone() };
    external.set_commit(hash.into());
    external.prepare(limit, &openings.get(0), None, &settings.setup.rules, control)?;
    let shared = Tokens::stored(tokens).without(EngineSetting::is_name);
    let tokens = shared.with(EngineSetting::Git(hash.into())).texts();
    Ok(EngineSpec { name, tokens, limit: *limit, kind: EngineKind::External(external.into()) })
}
