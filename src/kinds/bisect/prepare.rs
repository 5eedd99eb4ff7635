//! Starts a bisection, and builds its commits as it comes to need them.

use std::path::Path;
use std::thread;

use anyhow::{Context, Result, bail, ensure};

use super::experiment::{BisectCommit, BisectPlan, BisectStop, CommitState, short_hash};
use super::keys::BisectSpec;
use crate::build::{Commit, Repo};
use crate::control::Control;
use crate::game::external::{External, Resolved};
use crate::game::{EngineKind, EngineSpec, Openings};
use crate::request::{EngineSetting, Tokens};
use crate::run::experiment::charge::Charge;
use crate::run::experiment::{AnyExperiment, Plan, Settings};
use crate::run::resume::openings;
use crate::run::{
    Cause, Driver, Ended, Launch, Listener, NewRun, Run, StoppedRun, is_trouble_with_the_machine,
    speed,
};
use crate::runner::Seat;
use crate::store::Writer;

const MAX_COMMITS: usize = 2000;
/// A commit that always faults is left out only after two rounds of its games.
const DEFAULT_MAX_FAULTS: u64 = 500;

/// Takes no notice of the pause in which a run gets one more engine.
struct SilentListener;

impl Listener for SilentListener {}

pub fn prepare(spec: &BisectSpec, control: &Control) -> Result<NewRun> {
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
    let mut new = launch.with_plan(Plan::Bisect(plan))?;
    // The ends are no candidate and baseline, and the report's `commit` is the culprit.
    new.run.settings.change = None;
    new.run.settings.max_faults = spec.run.session.max_faults.get().unwrap_or(DEFAULT_MAX_FAULTS);
    Ok(new)
}

impl Run {
    /// The index of the commit that a bisection waits for.
    pub fn commit_to_build(&self) -> Option<usize> {
        let AnyExperiment::Bisect(bisect) = &*self.fold.experiment else { return None };
        if let Some(BisectStop::NeedsBuild(commit)) = bisect.stop { Some(commit) } else { None }
    }
}

impl Driver {
    /// Plays its one run to the end, with the builds that it asks for on the way.
    pub fn play_alone(&mut self, control: &Control, listener: &mut dyn Listener) -> Result<Ended> {
        loop {
            if let Some(ended) = self.step(listener).pop() {
                return Ok(ended);
            }
            let waiting = self.runs().find_map(|run| Some((run.commit_to_build()?, run)));
            let Some((commit, run)) = waiting else { continue };
            let (settings, dir, building) =
                (run.settings.clone(), run.dir.clone(), control.part(None));
            // Meanwhile the pairs in play are stored, and the workers are kept alive.
            let (ended, built) = thread::scope(|scope| {
                let builder = scope.spawn(|| with_commit(settings, commit, &dir, &building));
                let mut ended = None;
                while ended.is_none() && !builder.is_finished() {
                    ended = self.step(listener).pop();
                }
                building.cancel.set();
                (ended, builder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
            if let Some(ended) = ended.or_else(|| self.step(listener).pop()) {
                return Ok(ended);
            }
            let paused = self.stop(&dir, &mut SilentListener).context("the run has gone")?;
            if let Some(ended) = self.go_on_with(paused, built)? {
                listener.ended(&ended);
                return Ok(ended);
            }
        }
    }

    /// Replays the run under its new settings, and plays on; or gives it back as broken off.
    fn go_on_with(
        &mut self,
        paused: Ended,
        built: Result<(Settings, Openings)>,
    ) -> Result<Option<Ended>> {
        let Cause::Cancelled = paused.cause else { return Ok(Some(paused)) };
        let reloaded = built.and_then(|(settings, openings)| {
            Ok((Run::load_with(paused.store.reader(), |stored| *stored = settings)?, openings))
        });
        let (run, openings) = match reloaded {
            Ok(reloaded) => reloaded,
            Err(error) => return Ok(Some(Ended { cause: Cause::BrokeOff(error), ..paused })),
        };
        let stopped = StoppedRun { run, store: paused.store, openings: Some(openings) };
        let Err(error) = self.go_on(stopped, &mut SilentListener) else { return Ok(None) };
        let store = Writer::open(&paused.run.dir)?;
        Ok(Some(Ended { run: paused.run, store, cause: Cause::BrokeOff(error) }))
    }
}

/// `settings` with an engine for one more commit, or with the reason why there is none.
fn with_commit(
    mut settings: Settings,
    index: usize,
    dir: &Path,
    control: &Control,
) -> Result<(Settings, Openings)> {
    let openings = openings(&settings)?.context("the run has no book")?;
    let (Plan::Bisect(mut plan), EngineKind::External(good)) =
        (settings.plan.clone(), &settings.engines()[0].kind)
    else {
        bail!("the run is no bisection")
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
    Ok((Settings { plan: Plan::Bisect(plan), ..settings }, openings))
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
