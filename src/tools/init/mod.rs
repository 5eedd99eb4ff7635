//! `plylab init`: finds out how the engine in a repository is built, and writes its project file.

mod draws;
mod earlier;
mod night;
mod recipes;
pub mod report;
mod savings;
mod search;
mod targets;
mod template;
mod trial;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::plan::plan_stages;
use super::plan::report::StageFindings;
use crate::build::Repo;
use crate::control::Control;
use crate::game::book::BookName;
use crate::request::{Assignments, PROJECT_FILE, Project};
use earlier::EarlierFile;
use report::{FillIn, InitFindings};
use search::{BuildFinder, FoundEngine};
use template::Contents;

/// What the user says where `init` cannot tell.
#[derive(Clone, Default)]
pub struct Given {
    pub build: Option<String>,
    pub cmd: Option<String>,
}

/// Writes the file at the top of the repository that holds `folder`, or mends the one that is there.
pub fn init(folder: &Path, given: &Given, control: &Control) -> Result<InitFindings> {
    let no_repository = "plylab init works in the git repository of an engine";
    let repo = Repo::open(folder, control).context(no_repository)?;
    let (root, folder) = (dunce::canonicalize(repo.root())?, dunce::canonicalize(folder)?);
    let no_commit = "has no commit to be the baseline; make one";
    ensure!(repo.find("HEAD")?.is_some(), "{} {no_commit}", root.display());
    let nearby = folder.ancestors().filter(|dir| dir.starts_with(&root));
    let existing = nearby.map(|dir| dir.join(PROJECT_FILE)).find(|file| file.exists());
    let earlier = existing.as_deref().map(EarlierFile::read).transpose()?;
    let file = existing.unwrap_or(repo.root().join(PROJECT_FILE));

    let before = earlier.as_ref().map(|it| it.contents.clone()).unwrap_or_default();
    let search = BuildFinder::new(&repo, before.engine(), control)?;
    let FoundEngine { mut engine, checkout, problem } =
        search.run(folder.strip_prefix(&root)?, given)?;
    if before.is_finished()
        && let Some((error, _)) = problem
    {
        return Err(error.context(format!("{} is left as it was", file.display())));
    }
    if problem.is_none() && !before.is_finished() {
        trial::set_usual_options(&mut engine);
    }
    let baseline = match before.baseline.as_str() {
        "" => format!("git={}", repo.main_branch()?.as_deref().unwrap_or("HEAD")),
        earlier => earlier.into(),
    };
    let mut contents = Contents {
        baseline,
        each: before.each_with(&engine),
        files: engine.files.clone(),
        takes_nodes: problem.is_none() && trial::takes_nodes(&engine, control)?,
        wider_bounds: None,
        draws_often: false,
    };
    let write = |text: &str| {
        fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))
    };
    let mut text = match &earlier {
        Some(earlier) => earlier.updated(&contents)?,
        None => contents.to_string(),
    };
    write(&text)?;
    let mut stages = if problem.is_none() { costs(&file, &[], control)? } else { Vec::new() };
    // The bounds and the book that the user has seen in a finished file, or has written, stay.
    if let Some(first) = stages.first()
        && !before.is_finished()
        && text == contents.to_string()
    {
        contents.wider_bounds = first.plan.pace.and_then(night::wider_bounds);
        let project = Project::find(Some(file.clone()))?;
        contents.draws_often = draws::draws_often(&project, contents.takes_nodes, control)?;
    }
    if contents.wider_bounds.is_some() || contents.draws_often {
        text = contents.to_string();
        write(&text)?;
        stages = costs(&file, &stages, control)?;
    }

    let checkout = checkout.filter(|_| problem.is_none());
    let advice =
        checkout.map(|it| savings::advice(&it, engine.build_seconds())).transpose()?.flatten();
    let to_fill_in = problem.map(|(error, is_in_build)| FillIn {
        line: template::line_of(&text, if is_in_build { "build=" } else { "cmd=" }),
        reason: format!("{error:#}"),
    });
    let Contents { baseline, each, files, wider_bounds, draws_often, .. } = contents;
    let engine = engine.facts().into_iter().find(|(key, _)| key == "id name").map(|(_, name)| name);
    Ok(InitFindings {
        file,
        baseline,
        each,
        files,
        engine,
        advice,
        to_fill_in,
        wider_bounds,
        book: draws_often.then(|| BookName::Unbalanced.to_string()),
        stages,
    })
}

/// The file is of use even if its baseline cannot be timed, as on a branch that lacks the engine.
fn costs(file: &Path, earlier: &[StageFindings], control: &Control) -> Result<Vec<StageFindings>> {
    let project = Project::find(Some(file.into()));
    let costs = project.and_then(|it| plan_stages(&it, &Assignments::default(), earlier, control));
    control.cancel.check()?;
    let warn =
        |error: &anyhow::Error| control.warn(format_args!("cannot time the stages: {error:#}"));
    Ok(costs.inspect_err(warn).unwrap_or_default())
}
