//! Finds the shards that have come back for a run, and names those that cannot be used.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::numbers::JobNumbers;
use super::plan::ShardPlan;
use super::play::{not_prepared, of_another_run};
use super::{SHARDS, Sharding};
use crate::run::experiment::Settings;
use crate::store::{DATABASE, Reader};

/// All that one join has to take in.
#[derive(Default)]
pub struct Arrivals {
    pub(super) sources: Vec<Source>,
    pub(super) problems: Vec<String>,
    /// The highest cap under which a shard played.
    pub games: Option<u64>,
}

/// A store with games of the run.
pub(super) struct Source {
    pub store: Reader,
    /// `None` for a copy of the run itself, which may have played on.
    pub plan: Option<ShardPlan>,
    pub numbers: JobNumbers,
    pub results: u64,
    pub seconds: f64,
    pub is_out_of_time: bool,
    games: Option<u64>,
}

impl Arrivals {
    /// From each of `given`, which is a shard or a copy of the run, and from the run's own folder.
    pub fn gather(run: &Reader, given: &[PathBuf]) -> Result<Self> {
        let settings = Settings::stored_in(run)?;
        let mut arrivals = Self::default();
        if settings.sharding.is_none() && given.is_empty() {
            return Ok(arrivals);
        }
        let sharding = settings.sharding.as_ref().with_context(|| not_prepared(run.dir()))?;
        let mut seen = Vec::new();
        for path in given {
            let before = arrivals.shards().count() + arrivals.problems.len();
            let mut has_shards = false;
            for dir in stores_in(path).filter(|dir| !is_same(dir, run.dir())) {
                has_shards |= arrivals.add(&dir, sharding)?;
                seen.push(dir);
            }
            if arrivals.shards().count() + arrivals.problems.len() == before {
                let what = if has_shards { "was joined before" } else { "holds no shard" };
                arrivals.problems.push(format!("{} {what}.", path.display()));
            }
        }
        seen.push(run.dir().into());
        for dir in stores_in(run.dir()).filter(|dir| !seen.iter().any(|it| is_same(it, dir))) {
            arrivals.add(&dir, sharding)?;
        }
        Ok(arrivals)
    }

    pub(super) fn shards(&self) -> impl Iterator<Item = (&ShardPlan, &Source)> {
        self.sources.iter().filter_map(|source| Some((source.plan.as_ref()?, source)))
    }

    /// Says whether it is a shard, new or not.
    fn add(&mut self, dir: &Path, sharding: &Sharding) -> Result<bool> {
        let (source, run_id) = match Source::open(dir) {
            Ok(opened) => opened,
            Err(error) => {
                self.problems.push(format!("{error:#}. Its games are left out."));
                return Ok(true);
            }
        };
        ensure!(run_id.as_ref() == Some(&sharding.id), of_another_run(dir));
        let Some(plan) = &source.plan else {
            self.sources.push(source);
            return Ok(false);
        };
        let is_this = |shard, first| shard == plan.shard && first == plan.numbers.first;
        let mut joined = sharding.joined.iter().filter(|it| is_this(it.shard, it.first));
        if joined.any(|it| it.read >= source.results) {
            return Ok(true);
        }
        if self.shards().any(|(other, _)| is_this(other.shard, other.numbers.first)) {
            let shard = plan.shard;
            self.problems
                .push(format!("Shard {shard} was given twice, again as {}.", dir.display()));
        }
        self.games = self.games.max(source.games);
        self.sources.push(source);
        Ok(true)
    }
}

/// Whether `path` holds a shard or a copy of this run.
pub fn belongs_to(run: &Reader, path: &Path) -> bool {
    let id = Settings::stored_in(run).ok().and_then(|it| it.sharding).map(|it| it.id);
    stores_in(path).any(|dir| Source::open(&dir).is_ok_and(|(_, own)| own == id))
}

impl Source {
    /// With the id of the prepared run that it belongs to, if any.
    fn open(dir: &Path) -> Result<(Self, Option<String>)> {
        let store = Reader::open(dir)?;
        let settings = Settings::stored_in(&store)?;
        let plan = settings.plan_as::<ShardPlan>().cloned();
        let run_id = plan.as_ref().map(|it| it.run_id.clone());
        let run_id = run_id.or(settings.sharding.map(|it| it.id));
        let numbers = plan.as_ref().map_or(JobNumbers::ALL, |it| it.numbers.clone());
        let results = store.count_results()?;
        let seconds = store.header()?.standing.seconds;
        let is_out_of_time = settings.seconds.is_some_and(|cap| seconds >= cap);
        let games = settings.games;
        Ok((Self { store, plan, numbers, results, seconds, is_out_of_time, games }, run_id))
    }
}

/// The folder itself, and the shards in it.
fn stores_in(path: &Path) -> impl Iterator<Item = PathBuf> {
    let path = path.parent().filter(|_| path.ends_with(DATABASE)).unwrap_or(path);
    let inside = |dir: PathBuf| dir.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let shards = if path.ends_with(SHARDS) { path.into() } else { path.join(SHARDS) };
    let mut dirs = Vec::from_iter(inside(shards));
    dirs.sort();
    [path.to_path_buf()].into_iter().chain(dirs).filter(|dir| dir.join(DATABASE).is_file())
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
