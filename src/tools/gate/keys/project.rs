//! The gate of a project that has no gate file: no regression, and the signature in its log.

use std::path::Path;

use anyhow::{Context, Result};

use super::pull_request::{FIRST_PARENT, OWN_HEAD};
use super::{GateBench, GateCheck, GateCommand, GateFile, GateTest, Signature};
use crate::build::Repo;
use crate::control::Control;
use crate::request::{Assignments, EngineSetting, Project, SessionSpec, SprtSpec, Tokens};
use crate::tools::gate::power;

const NO_PROJECT: &str = "name a gate's file, or give this in an engine's repository whose \
                          plylab.toml has a git= baseline; `plylab init` writes one";

/// The first stage gives the engine, the limit and the openings. It gives no command to run beside
/// the build, and no bounds or caps, which are those for a gain.
pub fn of_project(is_pull_request: bool, control: &Control) -> Result<GateFile> {
    let project = Project::find(None)?;
    let mut test = project.stage(0, &Assignments::default())?.test;
    let external = test.run.each.baseline(Default::default())?.external;
    let branch = external.git.context(NO_PROJECT)?;
    let repo = Repo::open(external.repo.as_deref().unwrap_or(Path::new(".")), control)?;
    let head = repo.pin("HEAD")?;
    // A push to the baseline's branch is judged against what it was.
    let is_merged = || repo.pin(&branch).is_ok_and(|tip| repo.is_ancestor(&head, &tip));
    let baseline = if is_pull_request || is_merged() { FIRST_PARENT } else { &branch };

    let revision = |name: &str| Tokens::from(EngineSetting::Git(name.into()));
    let each = &mut test.run.each.tokens;
    *each = each.without(|it| it.is_git() || it.is_name() || it.is_bench());
    (test.candidate, test.baseline) = (revision("HEAD"), revision(baseline));
    (test.run.session, test.sprt) = (SessionSpec::default(), SprtSpec::default());
    test.games.games = None.into();
    test.games.seed = test.games.seed.get().or(Some(1)).into();
    power::fill_in_defaults(&mut test)?;

    let own_head = if is_pull_request { OWN_HEAD } else { "HEAD" };
    let bench = GateBench {
        engines: vec![revision(own_head)],
        each: test.run.each.clone(),
        signature: Some(Signature::Commit).into(),
    };
    let test = GateTest { undecided_passes: None.into(), test };
    let mut checks = vec![("no regression", GateCommand::Test(Box::new(test)))];
    if repo.last_bench(&repo.pin(own_head)?)?.is_some() {
        checks.push(("signature", GateCommand::Bench(bench)));
    }
    let checks = checks.into_iter().map(|(name, command)| GateCheck { name: name.into(), command });
    Ok(GateFile { time: None, checks: checks.collect() })
}
