//! `plylab.toml`: a config as for `test`, with stages, that says how this engine is built and tested.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::engines::Inherited;
use super::sprt::{bounds, written_bounds};
use super::{
    Assignments, Each, EngineSetting, KeyShape, Keyed, Origin, Setting, TestSpec, Tokens, Word,
    keys,
};
pub use crate::build::PROJECT_FILE;
use crate::build::listed_files;
use crate::input::{Entry, Item, Value, read_toml};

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

keys! {
    /// The keys of the file's top, and of a stage.
    pub struct StageSpec {
        /// The bounds under --simplify
        pub simplify: Setting<(f64, f64)> = written("ELO0,ELO1", bounds, written_bounds),
        /// Let the queue's changes share their games
        pub share: bool = switch(),
        pub test: TestSpec = part().without(&["candidate", "out"]),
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
        let files = listed_files(&entries)?.unwrap_or_default();
        entries.retain(|entry| !entry.key.eq_ignore_ascii_case("files"));
        let tables: Vec<_> =
            entries.extract_if(.., |entry| entry.key.eq_ignore_ascii_case("stage")).collect();
        let mut top = read_keys(&entries)?;
        let mut each = top.remove("each");
        for (path, line) in files {
            let text = EngineSetting::OutsideFile(path).to_string();
            each.push(Word { text, origin: Origin::File(line) });
        }
        top.assign("each", vec![each]);
        let mut stages: Vec<(String, Assignments)> = Vec::new();
        for item in tables.iter().flat_map(|entry| entry.item.items()) {
            let (name, keys) = read_stage(item, stages.len() + 1)?;
            let (place, is_new) = (&item.origin, stages.iter().all(|it| it.0 != name));
            ensure!(is_new, "{place}: a second stage is named \"{name}\"");
            ensure!(
                stages.len() < MAX_STAGES,
                "{place}: a project has at most {MAX_STAGES} stages"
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
        let (keys, mut tokens) = self.layered(index, flags)?;
        if tokens.has(EngineSetting::is_git) {
            tokens = self.in_repository(tokens);
        }
        let mut stage: StageSpec = keys.read()?;
        stage.test.run.each = Each { inherited: self.build()?, tokens };
        Ok(stage)
    }

    /// Any spec from `given`, and from the first stage for what that leaves open but for engines.
    pub fn first_stage<T: Keyed>(&self, given: &Assignments) -> Result<T> {
        let (stage, _) = self.layered(0, &Assignments::default())?;
        let mut below = Assignments::default();
        for key in T::default().keys().into_iter().filter(|key| key.shape != KeyShape::Tokens) {
            if let Some(uses) = key.in_stage.and_then(|name| stage.get(name)) {
                below.assign(key.name, uses.to_vec());
            }
        }
        given.over(&below).read()
    }

    /// As it plays the first stage.
    pub(super) fn baseline(&self) -> Result<Tokens> {
        let (_, tokens) = self.layered(0, &Assignments::default())?;
        Ok(self.in_repository(tokens))
    }

    pub(super) fn build(&self) -> Result<Inherited> {
        Ok(Inherited::Build(self.baseline()?.only(EngineSetting::is_of_a_program)))
    }

    /// All keys but the tokens, and the whole baseline: the top's `each`, `baseline`, and the later
    /// lists of `each`.
    fn layered(&self, index: usize, flags: &Assignments) -> Result<(Assignments, Tokens)> {
        let (_, stage) = self.stages.get(index).context("the project file has no such stage")?;
        let [mut top, mut stage, mut flags] = [&self.top, stage, flags].map(Assignments::clone);
        let first = top.remove("each");
        let last = [stage.remove("each"), flags.remove("each")].concat();
        let has_limit = stage.has_limit() || flags.has_limit();
        let mut keys = flags.over(&stage.over(&top));
        let below = Tokens::read(&[first, keys.remove("baseline")].concat())?;
        let tokens = below.without(|it| it.is_limit() && has_limit).then(&Tokens::read(&last)?);
        Ok((keys, tokens.without_replaced()))
    }

    /// A revision is of the file's own repository, unless it names another.
    fn in_repository(&self, tokens: Tokens) -> Tokens {
        if self.root().as_os_str().is_empty() || tokens.has(EngineSetting::is_repo) {
            return tokens;
        }
        tokens.with(EngineSetting::Repo(self.root().display().to_string()))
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
    Ok((name, read_keys(&keys)?))
}

fn read_keys(entries: &[Entry]) -> Result<Assignments> {
    let mut keys = Assignments::from_entries::<StageSpec>(entries, "try")?;
    super::earlier_keys::translate_project(&mut keys);
    Ok(keys)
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
    fn a_stages_clock_replaces_a_limit_among_the_baselines_tokens() {
        let project = project("each = ['cmd=e', 'nodes=9']\n[[stage]]\n[[stage]]\ntc = '1+0.1'");
        let project = project.unwrap();
        let limit = |stage| {
            let run = project.stage(stage, &Assignments::default()).unwrap().test.run;
            run.each.baseline(run.limit.resolve()).unwrap().limit.to_string()
        };
        assert_eq!([limit(0), limit(1)], ["nodes=9", "tc=1+0.1"]);
    }

    #[test]
    fn a_stage_wins_over_the_top_and_flags_win_over_both() {
        let project = project(SAMPLE).unwrap();
        assert_eq!(project.stage_names(), ["stc", "stage 2"]);
        let mut flags = Assignments::default();
        let long = project.stage(1, &flags).unwrap().into_test(true);
        assert_eq!(long.run.each.tokens.texts()[..3], ["cmd=e", "git=master", "option.Hash=64"]);
        assert_eq!(long.run.limit.resolve().to_string(), "tc=40+0.4");
        assert_eq!(long.sprt.bounds.get(), Some((-5.0, 0.0)));
        flags.assign("depth", vec![Word::list(["3"])]);
        let flagged = project.stage(1, &flags).unwrap().into_test(false);
        assert_eq!(flagged.run.limit.resolve().to_string(), "depth=3");
        assert_eq!(flagged.sprt.bounds.get(), Some((0.0, 4.0)));
    }

    #[test]
    fn a_file_with_keys_that_have_since_been_renamed_or_split_opens() {
        let text = "baseline = ['quiescence.delta=0']\n[[stage]]\neach = ['time.overhead_ms=7']";
        let stage = project(text).unwrap().stage(0, &Assignments::default()).unwrap();
        let expected = [
            "quiescence.delta_margin=0",
            "quiescence.evasion_pruning=false",
            "time.move_overhead_ms=7",
        ];
        assert_eq!(stage.test.run.each.tokens.texts(), expected);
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
