//! Builds, starts and checks the engines that tokens ask for.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::experiment::SourceChange;
use crate::build::{Repo, WORKING_TREE};
use crate::control::Control;
use crate::engine::{self, Params};
use crate::game::external::External;
use crate::game::{Builtin, EngineKind, EngineSpec, Limit, Rules, Start};
use crate::request::{Each, EngineRequest, Roster, Tokens};

pub const ONLY_NEW_FILES: &str =
    "the only change is new files, which git=. leaves out until `git add -N FILE` adds them";
/// What a built-in engine searches a move when nobody says.
const DEFAULT_NODES: u64 = 5_000;

/// Each is tried as in a game from `start`.
pub fn prepare(
    mut roster: Roster,
    start: &Start,
    rules: &Rules,
    control: &Control,
) -> Result<Vec<EngineSpec>> {
    roster.warnings.iter().for_each(|warning| control.warn(warning));
    let names = roster.names();
    for (request, name) in roster.engines.iter_mut().zip(&names) {
        settle_limit(request).with_context(|| format!("engine \"{name}\""))?;
    }
    warn_of_uncommitted(&roster, control);
    refuse_new_files_alone(&roster, control)?;
    let specs = roster.engines.into_iter().zip(names).map(|(request, name)| {
        control.cancel.check()?;
        let kind = if request.is_external {
            let mut external = Box::new(request.external);
            external.prepare(&request.limit, start, request.bench, rules, control)?;
            EngineKind::External(external)
        } else {
            check_bench(&request).with_context(|| format!("engine \"{name}\""))?;
            EngineKind::Builtin(Builtin::new(&request.params)?)
        };
        Ok(EngineSpec { name, tokens: request.tokens.texts(), limit: request.limit, kind })
    });
    specs.collect()
}

/// An author who names their branch may believe that their latest edit plays. One who gives
/// `git=.` too, or a hash, does not.
fn warn_of_uncommitted(roster: &Roster, control: &Control) {
    let externals = || roster.engines.iter().map(|request| &request.external);
    if externals().any(|it| it.git.as_deref() == Some(WORKING_TREE)) {
        return;
    }
    // A repository that cannot be read is reported when its engine is prepared.
    let warning = externals().filter(|it| it.commit().is_none()).find_map(|external| {
        let name = external.git.as_deref()?;
        let repo = Repo::open(external.repo.as_deref().unwrap_or(Path::new(".")), control).ok()?;
        let commit = repo.find(name).ok()?.filter(|commit| !commit.starts_with(name))?;
        let root = repo.root().display();
        (repo.find("HEAD").ok()? == Some(commit) && repo.has_uncommitted_changes().ok()?).then(
            || format!("git={name} leaves out the uncommitted changes in {root}; git=. has them"),
        )
    });
    warning.into_iter().for_each(|warning| control.warn(warning));
}

/// An author whose only change is a file that git does not track would play their engine against
/// itself.
fn refuse_new_files_alone(roster: &Roster, control: &Control) -> Result<()> {
    let [first, second] = &roster.engines[..] else { return Ok(()) };
    let (one, other) = (&first.external, &second.external);
    let (Some(a), Some(b)) = (one.git.as_deref(), other.git.as_deref()) else { return Ok(()) };
    let is_alike = *one == External { git: one.git.clone(), ..other.clone() };
    if !is_alike || first.limit != second.limit || (a == WORKING_TREE) == (b == WORKING_TREE) {
        return Ok(());
    }
    let repo = Repo::open(one.repo.as_deref().unwrap_or(Path::new(".")), control)?;
    if !repo.new_files()?.is_empty() && repo.changed_files(&repo.pin(a)?, &repo.pin(b)?)?.is_empty()
    {
        bail!("there is nothing to test: {ONLY_NEW_FILES}");
    }
    Ok(())
}

/// One engine outside any run, tried by a short search from the initial position.
pub fn prepare_one(each: &Each, own: &Tokens, control: &Control) -> Result<EngineSpec> {
    let roster = each.engine(own, Limit { depth: Some(1), ..Limit::default() })?.into();
    Ok(prepare(roster, &Start::new(&Default::default(), &[]), &Rules::default(), control)?
        .remove(0))
}

impl EngineSpec {
    /// Runs its bench, and gives the node count.
    pub fn bench_nodes(&self, control: &Control) -> Result<u64> {
        match &self.kind {
            EngineKind::Builtin(builtin) => Ok(engine::bench(&builtin.params()?)?.nodes),
            EngineKind::External(external) => {
                external.bench_nodes(Rules::default().timeout(), &control.cancel)
            }
        }
    }

    /// Its commit, if it is a revision.
    pub fn commit(&self) -> Option<&str> {
        match &self.kind {
            EngineKind::Builtin(_) => None,
            EngineKind::External(external) => external.commit(),
        }
    }
}

/// The signature that the log of this revision's repository gives it.
pub fn logged_signature(engine: External, control: &Control) -> Result<u64> {
    let (repo, git) = (engine.repo.unwrap_or(".".into()), engine.git.unwrap_or("HEAD".into()));
    let repo = Repo::open(&repo, control)?;
    let logged = repo.last_bench(&repo.pin(&git)?)?;
    logged.with_context(|| {
        format!("no commit in the log of {git} has a line such as `Bench: 4712710`")
    })
}

/// What the first engine changes in the second, if they are revisions of one repository.
pub fn difference(engines: &[EngineSpec], control: &Control) -> Result<Option<SourceChange>> {
    let [EngineKind::External(new), EngineKind::External(old)] =
        engines.iter().map(|it| &it.kind).collect::<Vec<_>>()[..]
    else {
        return Ok(None);
    };
    let (Some(repo), Some(commit), Some(base)) = (&new.repo, new.commit(), old.commit()) else {
        return Ok(None);
    };
    if commit == base || new.repo != old.repo {
        return Ok(None);
    }
    let diff = Repo::open(repo, control)?.diff(base, commit)?;
    Ok(Some(SourceChange { base: base.into(), commit: commit.into(), diff }))
}

/// Whether two revisions cannot differ in play or speed. The same ref on both sides is a trial of
/// the set-up, whose games are wanted.
pub fn is_same_build(engines: &[EngineSpec], control: &Control) -> Result<bool> {
    let [first, second] = engines else { return Ok(false) };
    let (EngineKind::External(new), EngineKind::External(old)) = (&first.kind, &second.kind) else {
        return Ok(false);
    };
    let (Some(repo), Some(commit), Some(base)) = (&new.repo, new.commit(), old.commit()) else {
        return Ok(false);
    };
    if first.limit != second.limit || new.repo != old.repo || new.git == old.git {
        return Ok(false);
    }
    Ok(new.is_same_build(old, &Repo::open(repo, control)?.changed_files(base, commit)?))
}

/// For a command that works on the built-in engine alone.
pub fn builtin_params(roster: Roster, control: &Control) -> Result<Vec<Params>> {
    roster.warnings.iter().for_each(|warning| control.warn(warning));
    let params = roster.engines.into_iter().map(|request| {
        ensure!(!request.is_external, "this command takes the built-in engine, not cmd= or git=");
        check_bench(&request)?;
        Ok(request.params)
    });
    params.collect()
}

/// The built-in engine that the tokens of a command line make.
pub fn params(tokens: &Tokens, control: &Control) -> Result<Params> {
    let engine = Each::from(tokens.clone()).baseline(Limit::default())?;
    let limit = engine.limit;
    ensure!(!limit.is_set(), "{limit} has no effect on this command; drop it");
    Ok(builtin_params(engine.into(), control)?.remove(0))
}

fn settle_limit(request: &mut EngineRequest) -> Result<()> {
    let limit = &mut request.limit;
    ensure!(limit.tc.is_none() || limit.movetime_ms.is_none(), "give tc or movetime, not both");
    match (limit.is_set(), request.is_external) {
        (true, _) => {}
        (false, false) => limit.nodes = Some(DEFAULT_NODES),
        (false, true) => {
            bail!("an external engine needs a limit: add --tc, --movetime, --nodes or --depth")
        }
    }
    Ok(())
}

fn check_bench(request: &EngineRequest) -> Result<()> {
    let Some(expected) = request.bench else { return Ok(()) };
    let nodes = engine::bench(&request.params)?.nodes;
    ensure!(nodes == expected, "its bench signature is {nodes}, not bench={expected}");
    Ok(())
}
