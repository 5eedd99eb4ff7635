//! `plylab init`: finds out how the engine in a repository is built, and writes its project file.

mod recipes;
mod template;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use shakmaty::Chess;

use crate::build::{self, BuildFailed, Repo, WORKING_TREE};
use crate::control::Control;
use crate::game::external::External;
use crate::game::{Limit, Rules, Start};
use crate::spec::PROJECT_FILE;

const MAX_PROGRAMS_TRIED: usize = 6;
/// How long a program has to answer `uci`. The build may have made others, which never will.
const GREETING_MS: u64 = 20_000;
const TRIAL_CLOCK: &str = "1+0.01";
/// So few that even a slow engine soon passes them, if it ignores the limit.
const TRIAL_NODES: u64 = 10_000;
/// Each is set if the engine has it, so that games are cheap and repeat.
const USUAL_OPTIONS: [(&str, &str); 3] = [("Hash", "16"), ("Threads", "1"), ("OwnBook", "false")];

/// What `init` wrote.
#[derive(Serialize)]
pub struct NewProject {
    pub file: PathBuf,
    pub baseline: String,
    /// The tokens that build and start the engine.
    pub each: Vec<String>,
    /// Its `id name`, if it was found.
    pub engine: Option<String>,
    pub to_fill_in: Option<FillIn>,
}

/// The line that `init` could not write.
#[derive(Serialize)]
pub struct FillIn {
    pub line: usize,
    pub reason: String,
}

/// As much as is known of the engine.
#[derive(Default)]
struct Detected {
    engine: External,
    takes_nodes: bool,
    /// Why `cmd=` is empty, and whether the build command is in doubt too.
    problem: Option<(anyhow::Error, bool)>,
}

/// Writes the file at the top of the repository that holds `folder`.
pub fn init(folder: &Path, control: &Control) -> Result<NewProject> {
    let no_repository = "plylab init works in the git repository of an engine";
    let repo = Repo::open(folder, control).context(no_repository)?;
    let (root, folder) = (repo.root().canonicalize()?, folder.canonicalize()?);
    for file in
        folder.ancestors().filter(|dir| dir.starts_with(&root)).map(|dir| dir.join(PROJECT_FILE))
    {
        let advice = "edit it, or delete it to start again";
        ensure!(file.symlink_metadata().is_err(), "{} exists; {advice}", file.display());
    }
    ensure!(
        repo.find("HEAD")?.is_some(),
        "{} has no commit to be the baseline; make one",
        root.display()
    );
    let baseline = format!("git={}", repo.main_branch()?.as_deref().unwrap_or("HEAD"));
    let Detected { engine, takes_nodes, problem } =
        detect(&repo, folder.strip_prefix(&root)?, control)?;

    let mut each = vec![
        format!("build={}", engine.build.as_deref().unwrap_or("")),
        format!("cmd={}", engine.cmd),
    ];
    each.extend(engine.args.iter().map(|arg| format!("arg={arg}")));
    each.extend(engine.options.iter().map(|(name, value)| format!("option.{name}={value}")));
    let (file, text) =
        (repo.root().join(PROJECT_FILE), template::project_file(&baseline, &each, takes_nodes));
    (File::create_new(&file).and_then(|mut new| new.write_all(text.as_bytes())))
        .with_context(|| format!("cannot write {}", file.display()))?;
    let to_fill_in = problem.map(|(error, is_in_build)| FillIn {
        line: template::line_of(&text, if is_in_build { "build=" } else { "cmd=" }),
        reason: format!("{error:#}"),
    });
    let name = engine.facts().into_iter().find(|(key, _)| key == "id name").map(|(_, name)| name);
    Ok(NewProject { file, baseline, each, engine: name, to_fill_in })
}

/// Tries each likely build command, until one makes an engine. Otherwise it tells of the first.
fn detect(repo: &Repo, here: &Path, control: &Control) -> Result<Detected> {
    let commit = repo.pin(WORKING_TREE)?;
    let mut first_failure = None;
    for command in recipes::build_commands(repo.root(), here, &repo.files(&commit)?)? {
        let mut engine = External {
            git: Some(WORKING_TREE.into()),
            build: Some(command.clone()),
            repo: Some(repo.root().into()),
            ..External::default()
        };
        engine.set_commit(commit.clone());
        let problem = match build::built(repo.root(), &commit, Some(&command), control) {
            Ok(checkout) => match find_engine(&engine, &checkout, repo.root(), control)? {
                Ok(engine) => return configure(engine, control),
                Err(error) => (error, false),
            },
            Err(error) if error.is::<BuildFailed>() => (error, true),
            Err(error) => return Err(error),
        };
        first_failure.get_or_insert(Detected {
            engine,
            takes_nodes: false,
            problem: Some(problem),
        });
    }
    let unknown = anyhow!(
        "there is no Makefile, Cargo.toml or CMakeLists.txt to tell how the engine is built"
    );
    Ok(first_failure.unwrap_or(Detected { problem: Some((unknown, true)), ..Detected::default() }))
}

/// The first program of the build that plays, or else why the likeliest does not.
fn find_engine(
    built: &External,
    checkout: &Path,
    root: &Path,
    control: &Control,
) -> Result<Result<External>> {
    let project = root.file_name().unwrap_or_default().to_string_lossy();
    let programs = recipes::likeliest_first(build::programs_made(checkout)?, &project);
    let (clock, mut first_error) =
        (Limit { tc: Some(TRIAL_CLOCK.parse()?), ..Limit::default() }, None);
    for cmd in programs.into_iter().take(MAX_PROGRAMS_TRIED) {
        control.tell(format_args!("trying {cmd}"));
        // A program with several commands may speak UCI under that name, as plylab does.
        for args in [vec![], vec!["uci".into()]] {
            let mut engine = External { cmd: cmd.clone(), args, ..built.clone() };
            match try_out(&mut engine, &clock, &silent(control)) {
                Ok(()) => return Ok(Ok(engine)),
                Err(error) => {
                    _ = first_error.get_or_insert(error.context(format!("{cmd} does not play")))
                }
            }
            control.cancel.check()?;
        }
    }
    Ok(Err(first_error.unwrap_or_else(|| anyhow!("the build succeeded, and made no program"))))
}

fn configure(mut engine: External, control: &Control) -> Result<Detected> {
    let usual =
        USUAL_OPTIONS.iter().filter(|(name, value)| engine.check_option(name, value).is_ok());
    engine.options = usual.map(|&(name, value)| (name.into(), value.into())).collect();
    let nodes = Limit { nodes: Some(TRIAL_NODES), ..Limit::default() };
    let tried = try_out(&mut engine.clone(), &nodes, control);
    control.cancel.check()?;
    if let Err(error) = &tried {
        control.warn(format_args!("both stages get a clock, since a node limit failed: {error:#}"));
    }
    Ok(Detected { engine, takes_nodes: tried.is_ok(), problem: None })
}

fn try_out(engine: &mut External, limit: &Limit, control: &Control) -> Result<()> {
    let rules = Rules { timeout_ms: GREETING_MS, ..Rules::default() };
    engine.prepare(limit, &Start::new(&Chess::default(), &[]), None, &rules, control)
}

/// Before the options are chosen, the check would warn of their defaults.
fn silent(control: &Control) -> Control {
    Control::new(control.cancel.clone(), drop)
}
