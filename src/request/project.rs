//! `plylab.toml`: a config as for `test`, with stages, that says how this engine is built and tested.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::sprt::bounds;
use super::{Assignments, Key, Keyed, Origin, Setting, Token, joined, token};
pub use crate::build::PROJECT_FILE;
use crate::input::{Entry, Item, Value, read_toml};
use crate::kinds::test::keys::TestSpec;

const MAX_STAGES: usize = 10;
const DEFAULT_SIMPLIFY: (f64, f64) = (-5.0, 0.0);

#[derive(Clone, Debug)]
pub struct Project {
    /// `None` where there is no file, and the baseline is the built-in `default`.
    pub file: Option<PathBuf>,
    top: Assignments,
    /// Each one's name and keys; at least one.
    stages: Vec<(String, Assignments)>,
}

/// The keys of the file's top, and of a stage.
#[derive(Clone, Debug, Default)]
pub struct StageSpec {
    pub test: TestSpec,
    pub simplify: Setting<(f64, f64)>,
    pub share: bool,
}

impl Keyed for StageSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::one(
                "simplify",
                "ELO0,ELO1",
                &mut self.simplify,
                bounds,
                "The bounds under --simplify",
            ),
            Key::switch("share", &mut self.share, "Let the queue's changes share their games"),
        ];
        let mut keys = joined([own, self.test.keys()]);
        keys.retain(|key| !["candidate", "out"].contains(&key.name));
        keys
    }
}

impl StageSpec {
    /// The test, with the bounds of a simplification or those of a gain.
    pub fn into_test(mut self, is_simplification: bool) -> TestSpec {
        if is_simplification {
            self.test.sprt.bounds =
                if self.simplify.is_set() { self.simplify } else { Some(DEFAULT_SIMPLIFY).into() };
        }
        self.test
    }
}

/// `--project`, for each command that takes it.
pub fn project_key(field: &mut Setting<PathBuf>) -> Key<'_> {
    Key::path(
        "project",
        "FILE",
        field,
        "The project file [default: plylab.toml, here or in a folder above]",
    )
}

impl Project {
    /// The file that was named, or else the nearest one from the working folder upwards.
    pub fn find(named: Option<PathBuf>) -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let nearest = || {
            let level = here.ancestors().position(|dir| dir.join(PROJECT_FILE).is_file())?;
            Some(std::iter::repeat_n("..", level).chain([PROJECT_FILE]).collect())
        };
        let file = named.or_else(nearest);
        let entries = file.as_deref().map_or(Ok(Vec::new()), read_toml)?;
        let project = Self::of_entries(file, entries)?;
        for stage in 0..project.stages.len() {
            project.stage(stage, &Assignments::default())?.test.sprt.resolve()?;
        }
        Ok(project)
    }

    fn of_entries(file: Option<PathBuf>, mut entries: Vec<Entry>) -> Result<Self> {
        let mut take = |key: &str| -> Vec<_> {
            entries.extract_if(.., |entry| entry.key.eq_ignore_ascii_case(key)).collect()
        };
        let (tables, files) = (take("stage"), take("files"));
        let mut top = Assignments::from_entries::<StageSpec>(&entries, "try")?;
        let mut each = top.remove("each");
        for item in files.iter().flat_map(|entry| entry.item.items()) {
            let origin = Origin::File(item.origin.clone());
            each.push(Token { text: format!("file={}", item.text()?), origin });
        }
        top.assign("each", vec![each]);
        let mut stages: Vec<(String, Assignments)> = Vec::new();
        for item in tables.iter().flat_map(|entry| entry.item.items()) {
            let (name, keys) = read_stage(item, stages.len() + 1)?;
            ensure!(
                stages.iter().all(|it| it.0 != name),
                "{}: a second stage is named \"{name}\"",
                item.origin
            );
            ensure!(
                stages.len() < MAX_STAGES,
                "{}: a project has at most {MAX_STAGES} stages",
                item.origin
            );
            stages.push((name, keys));
        }
        if stages.is_empty() {
            stages.push(("test".into(), Assignments::default()));
        }
        Ok(Self { file, top, stages })
    }

    /// The folder of the file, as a path from the working folder, which is itself the empty path.
    pub fn root(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    pub fn stage_names(&self) -> Vec<String> {
        self.stages.iter().map(|(name, _)| name.clone()).collect()
    }

    /// A stage, under `flags`. The whole baseline is in `run.each`, for a change's tokens to follow.
    pub fn stage(&self, index: usize, flags: &Assignments) -> Result<StageSpec> {
        let (mut keys, [first, baseline, last]) = self.layered(index, flags)?;
        keys.assign("each", vec![self.in_repository([first, baseline, last].concat())]);
        keys.read()
    }

    /// Any command's spec from the first stage, under `flags`. `baseline` is the file's unless the
    /// flags give one, and `each` is the file's followed by theirs.
    pub fn read<T: Keyed>(&self, flags: &Assignments) -> Result<T> {
        let (mut keys, [first, baseline, last]) = self.layered(0, flags)?;
        let is_git = |token: &&Token| token.setting().0 == "git";
        let mut each = self.in_repository([first, last].concat());
        // A revision may be named by any of the command's lists, and all are of this repository.
        if !each.iter().any(|token| token.setting().0 == "repo")
            && baseline.iter().any(|it| is_git(&it))
        {
            each.extend(self.repository_token());
        }
        keys.assign("each", vec![each]);
        keys.assign("baseline", vec![baseline]);
        keys.read()
    }

    /// The tokens that build, start and set up a revision, from the project file of the working folder.
    pub(super) fn build_tokens_nearby() -> Result<Vec<Token>> {
        let project = Self::find(None)?;
        let mut tokens = Vec::new();
        for token in project.stage(0, &Assignments::default())?.test.run.each {
            match token.is_file() {
                true => tokens.extend(token::read_file(&token.origin.path(&token.text))?),
                false => tokens.push(token),
            }
        }
        tokens.retain(|token| {
            let key = token.setting().0;
            key.starts_with("option.")
                || ["build", "cmd", "arg", "dir", "repo", "restart", "file"].contains(&&*key)
        });
        Ok(tokens)
    }

    /// All keys but the tokens; and the top's `each`, the baseline, and the later lists of `each`.
    fn layered(&self, index: usize, flags: &Assignments) -> Result<(Assignments, [Vec<Token>; 3])> {
        let (_, stage) = self.stages.get(index).context("the project file has no such stage")?;
        let [mut top, mut stage, mut flags] = [&self.top, stage, flags].map(Assignments::clone);
        let (first, last) =
            (top.remove("each"), [stage.remove("each"), flags.remove("each")].concat());
        let mut keys = flags.over(&stage.over(&top));
        let baseline = keys.remove("baseline");
        Ok((keys, [first, baseline, last]))
    }

    /// Without the tokens that later ones replace on purpose, and with the file's own repository.
    fn in_repository(&self, tokens: Vec<Token>) -> Vec<Token> {
        let is_replaced = |index: usize, key: &str| {
            !["arg", "file", "preset"].contains(&key)
                && tokens[index + 1..].iter().any(|it| it.setting().0 == key)
        };
        let kept =
            tokens.iter().enumerate().filter(|(index, it)| !is_replaced(*index, &it.setting().0));
        let mut kept: Vec<Token> = kept.map(|(_, token)| token.clone()).collect();
        let has = |key: &str| kept.iter().any(|token| token.setting().0 == key);
        if has("git") && !has("repo") {
            kept.extend(self.repository_token());
        }
        kept
    }

    fn repository_token(&self) -> Option<Token> {
        let is_elsewhere = !self.root().as_os_str().is_empty();
        is_elsewhere.then(|| Token {
            text: format!("repo={}", self.root().display()),
            origin: Origin::CommandLine,
        })
    }
}

fn read_stage(item: &Item, number: usize) -> Result<(String, Assignments)> {
    let Value::Table(entries) = &item.value else {
        bail!("{}: start each stage with [[stage]]", item.origin)
    };
    let (names, keys): (Vec<_>, Vec<_>) =
        entries.iter().cloned().partition(|entry| entry.key.eq_ignore_ascii_case("name"));
    let name = names.first().map(|entry| entry.item.text()).transpose()?.map(str::trim);
    ensure!(name != Some(""), "{}: this stage's name is empty", item.origin);
    let name = name.map_or_else(|| format!("stage {number}"), String::from);
    Ok((name, Assignments::from_entries::<StageSpec>(&keys, "try")?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    const SAMPLE: &str = "baseline = ['git=master']\neach = ['cmd=e', 'option.Hash=16']\nsprt = [0, 4]\n\
        nodes = 9\n[[stage]]\nname = 'stc'\n[[stage]]\ntc = '40+0.4'\neach = ['option.Hash=64']\n";

    fn project(text: &str) -> Result<Project> {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(PROJECT_FILE), text).unwrap();
        Project::find(Some(dir.path().join(PROJECT_FILE)))
    }

    #[test]
    fn a_stage_wins_over_the_top_and_flags_win_over_both() {
        let project = project(SAMPLE).unwrap();
        assert_eq!(project.stage_names(), ["stc", "stage 2"]);
        let mut flags = Assignments::default();
        let long = project.stage(1, &flags).unwrap().into_test(true);
        assert_eq!(Token::texts(&long.run.each)[..3], ["cmd=e", "git=master", "option.Hash=64"]);
        assert_eq!(long.run.limit.resolve().to_string(), "tc=40+0.4");
        assert_eq!(long.sprt.bounds.get(), Some((-5.0, 0.0)));
        flags.assign("depth", vec![Token::list(["3"])]);
        let flagged = project.stage(1, &flags).unwrap().into_test(false);
        assert_eq!(flagged.run.limit.resolve().to_string(), "depth=3");
        assert_eq!(flagged.sprt.bounds.get(), Some((0.0, 4.0)));
    }

    proptest::proptest! {
        #![proptest_config(seeded(128))]
        #[test]
        fn a_damaged_file_has_a_stage_or_is_refused_with_its_line(text in damaged(SAMPLE)) {
            match project(&text) {
                Ok(project) => assert!(!project.stage_names().is_empty()),
                Err(error) => assert!(format!("{error:#}").contains("plylab.toml:"), "{error:#}"),
            }
        }
    }
}
