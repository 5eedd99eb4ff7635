//! `plylab init`: finds out how the engine in a repository is built, and writes its project file.

mod earlier;
mod networks;
mod recipes;
mod savings;
mod search;
mod targets;
mod template;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::build::Repo;
use crate::control::Control;
use crate::game::external::External;
use crate::spec::PROJECT_FILE;
use earlier::EarlierFile;
use search::{Found, Search};
use template::Contents;

/// What the user says where `init` cannot tell.
#[derive(Clone, Default)]
pub struct Given {
    pub build: Option<String>,
    pub cmd: Option<String>,
}

/// What `init` wrote.
#[derive(Serialize)]
pub struct NewProject {
    pub file: PathBuf,
    pub baseline: String,
    /// The tokens that build and start the engine.
    pub each: Vec<String>,
    /// Those outside git that its build needs.
    pub files: Vec<String>,
    /// Its `id name`, if it was found.
    pub engine: Option<String>,
    /// A sentence on what a compiler cache would save.
    pub advice: Option<String>,
    pub to_fill_in: Option<FillIn>,
}

/// The line that `init` could not write.
#[derive(Serialize)]
pub struct FillIn {
    pub line: usize,
    pub reason: String,
}

/// Writes the file at the top of the repository that holds `folder`, or mends the one that is there.
pub fn init(folder: &Path, given: &Given, control: &Control) -> Result<NewProject> {
    let no_repository = "plylab init works in the git repository of an engine";
    let repo = Repo::open(folder, control).context(no_repository)?;
    let (root, folder) = (repo.root().canonicalize()?, folder.canonicalize()?);
    let no_commit = "has no commit to be the baseline; make one";
    ensure!(repo.find("HEAD")?.is_some(), "{} {no_commit}", root.display());
    let nearby = folder.ancestors().filter(|dir| dir.starts_with(&root));
    let existing = nearby.map(|dir| dir.join(PROJECT_FILE)).find(|file| file.exists());
    let earlier = existing.as_deref().map(EarlierFile::read).transpose()?;
    let file = existing.unwrap_or(repo.root().join(PROJECT_FILE));

    let before = earlier.as_ref().map(|it| it.contents.clone()).unwrap_or_default();
    let search = Search::new(&repo, before.engine(), control)?;
    let Found { mut engine, checkout, problem } = search.run(folder.strip_prefix(&root)?, given)?;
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
    let contents = Contents {
        baseline,
        each: before.each_with(&engine),
        files: engine.files.clone(),
        takes_nodes: problem.is_none() && trial::takes_nodes(&engine, control)?,
    };
    let text = match &earlier {
        Some(earlier) => earlier.updated(&contents)?,
        None => contents.to_string(),
    };
    fs::write(&file, &text).with_context(|| format!("cannot write {}", file.display()))?;

    let checkout = checkout.filter(|_| problem.is_none());
    let advice = checkout.map(|it| savings::advice(&it, engine.build_seconds())).transpose()?;
    let to_fill_in = problem.map(|(error, is_in_build)| FillIn {
        line: template::line_of(&text, if is_in_build { "build=" } else { "cmd=" }),
        reason: format!("{error:#}"),
    });
    let Contents { baseline, each, files, .. } = contents;
    let (engine, advice) = (id_name(&engine), advice.flatten());
    Ok(NewProject { file, baseline, each, files, engine, advice, to_fill_in })
}

fn id_name(engine: &External) -> Option<String> {
    engine.facts().into_iter().find(|(key, _)| key == "id name").map(|(_, name)| name)
}
