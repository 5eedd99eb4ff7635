//! Starts a bisection, and builds its commits as it comes to need them.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::experiment::{BisectCommit, BisectPlan, CommitState, short_hash};
use super::keys::BisectSpec;
use crate::build::{Commit, Repo};
use crate::control::Control;
use crate::game::external::{External, Resolved};
use crate::game::{EngineKind, EngineSpec, Openings};
use crate::request::{EngineSetting, SessionSpec, Tokens};
use crate::run::experiment::Settings;
use crate::run::experiment::charge::Charge;
use crate::run::resume::openings;
use crate::run::{Launch, NewRun, Spec, is_trouble_with_the_machine, speed};
use crate::runner::Seat;

const MAX_COMMITS: usize = 2000;
/// A commit that always faults is left out only after two rounds of its games.
const DEFAULT_MAX_FAULTS: u64 = 500;

impl Spec for BisectSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        prepare(self, control)
    }
}

fn prepare(spec: &BisectSpec, control: &Control) -> Result<NewRun> {
    let (names, sprt) = (spec.ends()?, spec.sprt()?);
    let engine =
        spec.run.each.engine(&EngineSetting::Git(names[0].clone()).into(), Default::default())?;
    let repo = Repo::open(engine.external.repo.as_deref().unwrap_or(Path::new(".")), control)?;
    let [good, bad] = [repo.pin(&names[0])?, repo.pin(&names[1])?];
    ensure!(good != bad, "--good {} and --bad {} are the same commit", names[0], names[1]);
    let line = repo.first_parents(&good, &bad).with_context(|| {
        format!("--good {} must be an earlier commit on the way to --bad {}", names[0], names[1])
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
        (spec.games.clone(), spec.games.speed_ratio.get().unwrap_or_default());
    games.speed_ratio = speed_ratios.first().map(|&of_good| vec![of_good]).into();
    let launch = Launch::of_games(&spec.run, &games, &engines, control)?;
    let untried =
        |Commit { hash, subject }| BisectCommit { hash, subject, state: CommitState::NotTried };
    let mut commits: Vec<_> = line.into_iter().map(untried).collect();
    commits[0].state = CommitState::Built { engine: 0 };
    commits[last].state = CommitState::Built { engine: 1 };
    let plan = BisectPlan { commits, sprt, speed_ratios, finds_every_drop: true };
    let mut new = launch.with_plan(plan)?;
    // The ends are no candidate and baseline, and the report's `commit` is the culprit.
    new.run.settings.change = None;
    new.run.settings.max_faults = spec.run.session.max_faults.get().unwrap_or(DEFAULT_MAX_FAULTS);
    Ok(new)
}

/// `settings` with an engine for one more commit, or with the reason why there is none.
pub(super) fn with_commit(
    mut plan: BisectPlan,
    mut settings: Settings,
    index: usize,
    dir: &Path,
    control: &Control,
) -> Result<Settings> {
    let openings = openings(&settings)?.context("the run has no book")?;
    let EngineKind::External(good) = &settings.engines()[0].kind else {
        bail!("the good end is no revision")
    };
    // Without the repository and the same tools no commit could be built, by no fault of its own.
    Repo::open(good.repo.as_deref().unwrap_or(Path::new(".")), control)?;
    good.check_builds_alike(control)?;
    let tried = engine_of(&plan.commits[index].hash, good, &settings, &openings, control)
        .and_then(|engine| Ok((charge_of(&engine, &settings, &plan, &openings, control)?, engine)));
    control.cancel.check()?;
    plan.commits[index].state = match tried {
        Ok((charge, mut engine)) => {
            if let EngineKind::External(external) = &mut engine.kind {
                external.keep_in(dir)?;
            }
            settings.charges.extend(charge);
            settings.setup.engines.push(engine);
            CommitState::Built { engine: settings.engines().len() - 1 }
        }
        Err(error) if is_trouble_with_the_machine(&error) => return Err(error),
        Err(error) => {
            let reason = format!("{error:#}");
            control.warn(format_args!("leaving out {}", reason.lines().next().unwrap_or_default()));
            CommitState::Unusable { reason }
        }
    };
    Ok(Settings { plan: Arc::new(plan), ..settings })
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

/// In a charged run: that of the next engine. Like the good end, it is charged against the bad one.
fn charge_of(
    engine: &EngineSpec,
    settings: &Settings,
    plan: &BisectPlan,
    openings: &Openings,
    control: &Control,
) -> Result<Option<Charge>> {
    if settings.charges.is_empty() {
        return Ok(None);
    }
    let given = plan.speed_ratios.get(settings.charges.len()).copied();
    if given.is_none() {
        let two = [engine.clone(), settings.engines()[1].clone()];
        speed::check_measurable(&two, &settings.setup.rules, openings, control)?;
    }
    Ok(Some(Charge::new(Seat::plain(settings.engines().len()), given)))
}
