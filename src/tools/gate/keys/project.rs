//! The gate of a project that has no gate file: no regression, and the signature in its log.

use std::path::Path;

use anyhow::{Context, Result};

use super::pull_request::{FIRST_PARENT, OWN_HEAD};
use super::{GateBench, GateCheck, GateCommand, GateFile, GateTest, Signature};
use crate::build::{Repo, WORKING_TREE};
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
    let (candidate, baseline) = match is_pull_request {
        true => ("HEAD", FIRST_PARENT.into()),
        false => change_on(&branch, &repo)?,
    };

    let revision = |name: &str| Tokens::from(EngineSetting::Git(name.into()));
    let each = &mut test.run.each.tokens;
    *each = each.without(|it| it.is_git() || it.is_name() || it.is_bench());
    (test.candidate, test.baseline) = (revision(candidate), revision(&baseline));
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

/// The change, and the commit that it was made on. What `branch` has gained or lost since then is
/// not the change's doing.
fn change_on(branch: &str, repo: &Repo) -> Result<(&'static str, String)> {
    let head = repo.pin("HEAD")?;
    let fork = repo.merge_base(&head, &repo.pin(branch)?)?;
    let fork =
        fork.with_context(|| format!("HEAD and {branch} share no commit; fetch all history"))?;
    if repo.has_uncommitted_changes()? {
        return Ok((WORKING_TREE, fork));
    }
    let before = if fork == head { commit_before_push() } else { Some(fork) };
    let before = before.with_context(|| {
        format!(
            "there is no change to judge, as HEAD is part of {branch} and nothing is edited; check \
             out a branch, or name both sides in a gate's file"
        )
    })?;
    Ok(("HEAD", before))
}

/// As GitHub and GitLab tell it. For a new branch they give zeros.
fn commit_before_push() -> Option<String> {
    let of_github = || {
        let event = std::fs::read(std::env::var_os("GITHUB_EVENT_PATH")?).ok()?;
        let event: serde_json::Value = serde_json::from_slice(&event).ok()?;
        Some(event["before"].as_str()?.to_owned())
    };
    let before = of_github().or(std::env::var("CI_COMMIT_BEFORE_SHA").ok());
    before.filter(|commit| commit.contains(|digit| digit != '0'))
}
