//! The one rule by which a command's flags and config meet `plylab.toml`.
//!
//! A command starts from the project's baseline and first stage: each engine's tokens follow the
//! baseline's, and a flag wins over a config, which wins over the project. An engine with a preset
//! or `cmd=` stands alone, and a command with only such engines does not read the project.

use std::path::PathBuf;

use anyhow::Result;

use super::engines::Inherited;
use super::key::KeyRole;
use super::{Assignments, EngineSetting, Keyed, Project, Tokens, keys};

keys! {
    pub struct ProjectSpec {
        /// The project file [default: plylab.toml, here or in a folder above]
        pub file: Option<PathBuf> = path("FILE").named("project"),
        /// Take nothing from a project file
        no_project: bool = switch().not_with(&["project"]),
    }
}

/// The spec of a command, from its flags and config and then from its project.
pub fn read<T: Keyed>(given: &Assignments) -> Result<T> {
    let Some(project) = project_of::<T>(given)? else { return given.read() };
    let mut spec: T = project.first_stage(given)?;
    let baseline = project.baseline()?;
    let baseline = baseline.without(|it| it.is_limit() && given.has_limit());
    inherit(&mut spec, Inherited::Baseline(baseline));
    Ok(spec)
}

/// The project that a command reads, if any. One that is named is read whatever the engines are.
pub fn project_of<T: Keyed>(given: &Assignments) -> Result<Option<Project>> {
    let (mut spec, ProjectSpec { file, no_project }): (T, _) = given.read()?;
    let stands_alone = |tokens: &Tokens| tokens.has(EngineSetting::names_an_engine);
    if no_project || (file.is_none() && engines_of(&mut spec).iter().all(stands_alone)) {
        return Ok(None);
    }
    Ok(Some(Project::find(file)?).filter(|project| project.file.is_some()))
}

/// As [`read`], but all that the project gives is how to build and start a revision. A gate reads
/// its checks so, since a pull request may have changed the project: it must not choose its own
/// opponent, limit or bounds, nor have its `notify` or `worker` run.
pub fn read_with_build<T: Keyed>(given: &Assignments) -> Result<T> {
    let mut spec: T = given.read()?;
    if engines_of(&mut spec).iter().any(Inherited::needs_build) {
        inherit(&mut spec, Project::find(None)?.build()?);
    }
    Ok(spec)
}

/// The tokens that are given for each engine, also for one that is left to its default.
fn engines_of(spec: &mut impl Keyed) -> Vec<Tokens> {
    let (mut each, mut engines) = (Tokens::default(), Vec::new());
    for key in spec.keys() {
        match key.role {
            KeyRole::Each(tokens, _) => each = tokens,
            KeyRole::Engines(lists) => engines.extend(lists),
            KeyRole::Plain => {}
        }
    }
    if engines.is_empty() { vec![each] } else { engines.iter().map(|own| each.then(own)).collect() }
}

fn inherit(spec: &mut impl Keyed, inherited: Inherited) {
    for key in spec.keys() {
        if let KeyRole::Each(_, place) = key.role {
            *place = inherited.clone();
        }
    }
}
