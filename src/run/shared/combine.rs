//! Makes engines that have several changes at once: merged, built and checked.

use std::collections::BTreeMap;

use anyhow::{Context, Error, Result};
use rayon::prelude::*;

use super::{ChangeSet, Design, SharedChange};
use crate::build::{Conflict, Repo};
use crate::control::Control;
use crate::game::{EngineKind, EngineSpec, Rules, Start, thread_pool};
use crate::request::{ChangeRequest, EngineSetting, Roster, RunSpec, Tokens};
use crate::run::{Launch, engines, is_trouble_with_the_machine};

pub struct Combiner<'a> {
    spec: &'a RunSpec,
    control: &'a Control,
    start: Start,
    rules: Rules,
    /// The baseline's repository and commit, if it is a revision.
    base: Option<(Repo, String)>,
    changes: Vec<NamedChange>,
    /// The same changes for a design, with the clashes that their keys show.
    pub described: Vec<SharedChange>,
    ready: BTreeMap<ChangeSet, EngineSpec>,
}

struct NamedChange {
    name: String,
    request: ChangeRequest,
    /// Of a branch, as it was before any merge.
    commit: Option<String>,
}

/// Why some changes cannot be in one engine.
pub enum Obstacle {
    /// It fails even alone.
    Change(usize, Error),
    Clash(Clash),
    /// No change is to blame.
    Other(Error),
}

/// Two changes that must take turns.
pub struct Clash {
    pub changes: [usize; 2],
    /// A sentence for the user.
    pub why: String,
}

impl Obstacle {
    pub fn of_change(change: usize, error: Error) -> Self {
        if is_trouble_with_the_machine(&error) {
            Self::Other(error)
        } else {
            Self::Change(change, error)
        }
    }
}

impl<'a> Combiner<'a> {
    /// The launch's only engine is the baseline, which `spec.each` describes.
    pub fn new(spec: &'a RunSpec, launch: &Launch, control: &'a Control) -> Result<Self> {
        let baseline = launch.setup.engines[0].clone();
        let mut base = None;
        if let EngineKind::External(external) = &baseline.kind
            && let Some((folder, commit)) = external.repo.as_ref().zip(external.commit())
        {
            base = Some((Repo::open(folder, control)?, commit.to_owned()));
        }
        let (start, rules) = (launch.first_start(), launch.setup.rules.clone());
        let ready = BTreeMap::from([(ChangeSet::EMPTY, baseline)]);
        let (changes, described) = Default::default();
        Ok(Self { spec, control, start, rules, base, changes, described, ready })
    }

    /// Takes the next change.
    pub fn add(&mut self, name: String, request: ChangeRequest) -> Result<()> {
        let needs_engine = request.scope.needs_engine;
        let overrides = if needs_engine { Vec::new() } else { request.overrides.clone() };
        check_options(&self.ready[&ChangeSet::EMPTY], &request)?;
        let mut tokens = request.tokens.clone();
        let mut commit = None;
        if let Some((repo, base)) = self.base.as_ref().filter(|_| request.is_branch) {
            let pinned = repo.pin(request.engine.external.git.as_deref().unwrap_or_default())?;
            if repo.merge(base, &[&pinned]).context("it does not merge onto the baseline")? == *base
            {
                self.control.warn(format_args!("the baseline already holds the commits of {name}"));
            }
            tokens.set(EngineSetting::Git(pinned.clone()));
            commit = Some(pinned);
        }
        let (clashes, speed) = (ChangeSet::EMPTY, None);
        self.described.push(SharedChange {
            name: name.clone(),
            tokens: tokens.texts(),
            overrides,
            needs_engine,
            clashes,
            speed,
        });
        for (earlier, change) in self.changes.iter().enumerate() {
            if change.request.scope.clashes_with(&request.scope) {
                SharedChange::separate(&mut self.described, [earlier, self.changes.len()]);
            }
        }
        self.changes.push(NamedChange { name, request, commit });
        Ok(())
    }

    /// In seconds, as it took even if the cache now has it.
    pub fn slowest_build_of_one_change(&mut self) -> Result<f64, Obstacle> {
        let built_in = (0..self.changes.len()).filter(|&it| self.described[it].needs_engine);
        self.make_all(&built_in.map(ChangeSet::only).collect::<Vec<_>>())?;
        let seconds = |engine: &EngineSpec| match &engine.kind {
            EngineKind::External(external) => external.build_seconds(),
            EngineKind::Builtin(_) => 0.0,
        };
        Ok(self.ready.values().map(seconds).fold(0.0, f64::max))
    }

    /// The branches that conflict, or of which one holds the other. It builds nothing.
    pub fn clashing_branches(&self) -> Result<Vec<Clash>> {
        let Some((repo, base)) = &self.base else { return Ok(Vec::new()) };
        let branches = (0..self.changes.len()).filter(|&it| self.changes[it].commit.is_some());
        let alone = branches.map(|change| Ok((change, self.merged(ChangeSet::only(change))?)));
        let mut alone: Vec<(usize, String)> = alone.collect::<Result<_>>()?;
        alone.retain(|(_, commit)| commit != base);
        let mut clashes = Vec::new();
        for (index, (b, with_b)) in alone.iter().enumerate() {
            for (a, with_a) in &alone[..index] {
                self.control.cancel.check()?;
                let [first, second] = [*a, *b].map(|change| &self.changes[change].name);
                let why = match self.merged([*a, *b].into_iter().collect()) {
                    Ok(both) if repo.changed_files(with_b, &both)?.is_empty() => {
                        format!("{second} already holds all that {first} changes")
                    }
                    Ok(both) if repo.changed_files(with_a, &both)?.is_empty() => {
                        format!("{first} already holds all that {second} changes")
                    }
                    Ok(_) => continue,
                    Err(error) if error.is::<Conflict>() => {
                        format!("{first} and {second} cannot be merged together: {error}")
                    }
                    Err(error) => return Err(error),
                };
                clashes.push(Clash { changes: [*a, *b], why });
            }
        }
        Ok(clashes)
    }

    /// The design's engines.
    pub fn engines(&mut self, design: &Design) -> Result<Vec<EngineSpec>, Obstacle> {
        let sets = &design.engines;
        self.make_all(sets)?;
        // A branch may have taken away an option that another change sets.
        for (&set, change) in
            sets.iter().flat_map(|set| design.all().iter().map(move |it| (set, it)))
        {
            if !design.changes[change].clashes.overlaps(set)
                && let Err(error) = check_options(&self.ready[&set], &self.changes[change].request)
            {
                return Err(self.obstacle(set | ChangeSet::only(change), error));
            }
        }
        Ok(sets.iter().map(|set| self.ready[set].clone()).collect())
    }

    /// Side by side.
    fn make_all(&mut self, sets: &[ChangeSet]) -> Result<(), Obstacle> {
        let missing: Vec<_> = sets.iter().filter(|set| !self.ready.contains_key(set)).collect();
        let threads = crate::runner::cores();
        let threads = self.spec.session.machines.threads.get().map_or(threads, usize::from);
        for batch in missing.chunks(threads.max(1)) {
            let pool = thread_pool(batch.len()).map_err(Obstacle::Other)?;
            let made: Vec<_> =
                pool.install(|| batch.par_iter().map(|&&set| self.make(set)).collect());
            let mut failure = None;
            for (&&set, engine) in batch.iter().zip(made) {
                match engine {
                    Ok(engine) => _ = self.ready.insert(set, engine),
                    Err(error) => _ = failure.get_or_insert((set, error)),
                }
            }
            if let Some((set, error)) = failure {
                return Err(self.obstacle(set, error));
            }
        }
        Ok(())
    }

    /// Leaves out every change without which `failed` still fails. What is left is the cause.
    fn obstacle(&self, mut failed: ChangeSet, mut error: Error) -> Obstacle {
        for change in failed.iter() {
            let fewer = failed - ChangeSet::only(change);
            if !self.ready.contains_key(&fewer)
                && let Err(still) = self.make(fewer)
            {
                (failed, error) = (fewer, still);
            }
        }
        if self.control.cancel.is_set() || is_trouble_with_the_machine(&error) {
            return Obstacle::Other(error);
        }
        match failed.iter().collect::<Vec<_>>()[..] {
            [change] => Obstacle::Change(change, error),
            [.., a, b] => {
                let why = format!("{} do not work together: {error:#}", self.name(failed, " and "));
                Obstacle::Clash(Clash { changes: [a, b], why })
            }
            [] => Obstacle::Other(error),
        }
    }

    /// The baseline with all of these changes, which must not clash.
    fn make(&self, set: ChangeSet) -> Result<EngineSpec> {
        let changes = || set.iter().map(|change| &self.changes[change]);
        let tokens: Tokens = changes().flat_map(|change| change.request.tokens.to_vec()).collect();
        let mut request = self.spec.each.engine(&tokens, self.spec.limit.resolve())?;
        request.name = Some(self.name(set, " + "));
        // A signature is that of one change alone.
        request.bench =
            request.bench.filter(|_| set.len() == 1 && tokens.has(EngineSetting::is_bench));
        if self.base.is_some() && changes().all(|it| !it.request.scope.is_another_engine) {
            let commit = self.merged(set)?;
            request.tokens.set(EngineSetting::Git(commit.clone()));
            request.external.git = request.name.clone();
            request.external.set_commit(commit);
        }
        let roster = Roster { engines: vec![request], warnings: Vec::new() };
        Ok(engines::prepare(roster, &self.start, &self.rules, self.control)?.remove(0))
    }

    fn merged(&self, set: ChangeSet) -> Result<String> {
        let (repo, base) = self.base.as_ref().context("the baseline is no revision")?;
        let commits: Vec<_> =
            set.iter().filter_map(|it| self.changes[it].commit.as_ref()).collect();
        repo.merge(base, &commits)
    }

    fn name(&self, set: ChangeSet, between: &str) -> String {
        set.iter()
            .map(|change| self.changes[change].name.as_str())
            .collect::<Vec<_>>()
            .join(between)
    }
}

/// Whether a seat can give this engine the change's options.
fn check_options(engine: &EngineSpec, change: &ChangeRequest) -> Result<()> {
    let EngineKind::External(external) = &engine.kind else { return Ok(()) };
    let mut options = change.overrides.iter().filter(|_| !change.scope.needs_engine);
    options.try_for_each(|(key, value)| external.check_option(&key["option.".len()..], value))
}
