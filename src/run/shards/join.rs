//! Takes the games of shards into their run in the order of its jobs, so that it stops where one
//! machine would have.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;

use super::gather::{Arrivals, Source};
use super::{JoinedShard, Sharding};
use crate::control::Control;
use crate::input::words;
use crate::request::Shard;
use crate::run::Run;
use crate::runner::Outcome;
use crate::stats::Pentanomial;
use crate::store::{StoredResult, Writer};

/// So many of the run's jobs are read and saved at a time, which bounds the memory.
const JOBS_AT_ONCE: u64 = 8192;
const SHARDS_NAMED: usize = 20;

/// What one source has given.
#[derive(Clone, Default)]
struct Taken {
    pairs: Pentanomial,
    faults: u64,
    is_damaged: bool,
}

impl Arrivals {
    pub fn join(mut self, run: &mut Run, store: &mut Writer, control: &Control) -> Result<()> {
        if self.sources.is_empty() && self.problems.is_empty() {
            return Ok(());
        }
        let Some(mut sharding) = run.settings.sharding.clone() else { return Ok(()) };
        let mut taken = vec![Taken::default(); self.sources.len()];
        for start in (run.totals().jobs..).step_by(JOBS_AT_ONCE as usize) {
            self.take(start..start + JOBS_AT_ONCE, run, store, &mut taken)?;
            store.save(run.standing())?;
            // Every shard has jobs among so many, so with no result here there is none later.
            if run.fold.handed_out() <= start || run.fold.experiment.is_finished() {
                break;
            }
        }

        let missing = self.missing(run);
        let seconds =
            self.sources.iter().zip(&taken).filter_map(|(it, taken)| sharding.note(it, taken));
        let least_seconds = seconds.reduce(f64::min);
        // This machine has the time that the slowest shard has left, in which to fill the gaps.
        // A shard that is missing or damaged has all of it left.
        let is_whole = missing.is_empty() && taken.iter().all(|it| !it.is_damaged);
        // Shards cannot play the rung above, so it gets the time that they spent past the verdict.
        let played: u64 = self.sources.iter().map(|source| source.results).sum();
        let share = match run.fold.experiment.wanted_rung() {
            Some(_) => (run.totals().jobs as f64 / played as f64).min(1.0),
            None => 1.0,
        };
        run.seconds += share * least_seconds.filter(|_| is_whole).unwrap_or(0.0);
        for (source, _) in self.sources.iter().zip(&taken).filter(|(_, it)| it.is_damaged) {
            self.problems
                .push(format!("{}, and only its sound games count.", source.store.damaged()));
        }
        self.problems.extend(naming(&missing, "missing"));
        self.problems.extend(naming(&self.cut_short(), "cut short"));
        self.problems.iter().for_each(|problem| control.tell(problem));
        sharding.problems = self.problems;
        run.settings.sharding = Some(sharding);
        store.replace_settings(serde_json::to_string(&run.settings)?);
        store.save(run.standing())
    }

    /// Of a job that several have played, the first source's result counts, whatever it is.
    fn take(
        &self,
        jobs: Range<u64>,
        run: &mut Run,
        store: &mut Writer,
        taken: &mut [Taken],
    ) -> Result<()> {
        let mut results = BTreeMap::<u64, (usize, StoredResult)>::new();
        for (place, source) in self.sources.iter().enumerate() {
            let own =
                source.numbers.count_before(jobs.start)..source.numbers.count_before(jobs.end);
            let is_sound = source.store.sound_results(own, |own, result| {
                results.entry(source.numbers.in_run(own)).or_insert((place, result));
            });
            taken[place].is_damaged |= !is_sound;
        }
        for (job, (place, result)) in results {
            if run.fold.experiment.is_finished() || run.fold.has_result(job) {
                continue;
            }
            store.add_stored(job, &result)?;
            if let Outcome::Pair(pair) = &result.outcome {
                taken[place].pairs.add(pair.half_points().iter().sum::<u8>().into());
                taken[place].faults += pair.0.iter().filter_map(|it| it.fault()).count() as u64;
            }
            run.fold.put(job, result.outcome);
            while run.fold.count()?.is_some() {}
        }
        Ok(())
    }

    /// Those that have not come, and whose next pair the run needs.
    fn missing(&self, run: &Run) -> Vec<Shard> {
        let experiment = &run.fold.experiment;
        let end = experiment.fixed_jobs().filter(|_| !experiment.is_finished());
        let is_needed = |shard: &Shard| {
            let next = shard.first_from(run.totals().jobs);
            Some(next) < end && !run.fold.has_result(next)
        };
        let counts = BTreeSet::from_iter(self.shards().map(|(plan, _)| plan.shard.count));
        let all = counts
            .into_iter()
            .flat_map(|count| (1..=count).map(move |number| Shard { number, count }));
        all.filter(|&shard| self.shards().all(|(plan, _)| plan.shard != shard))
            .filter(is_needed)
            .collect()
    }

    /// Those that stopped before their cap, unless a time limit has stopped them all.
    fn cut_short(&self) -> Vec<Shard> {
        let short =
            Vec::from_iter(self.shards().filter(|(plan, source)| source.results < plan.length));
        let is_wave = short.len() == self.shards().count();
        let named = short.iter().filter(|(_, source)| !(is_wave && source.is_out_of_time));
        named.map(|(plan, _)| plan.shard).collect()
    }
}

impl Sharding {
    /// Records a source that is a shard, and gives the seconds that it has played since its last join.
    fn note(&mut self, source: &Source, taken: &Taken) -> Option<f64> {
        let plan = source.plan.as_ref()?;
        let shard = plan.shard;
        let first = plan.numbers.first;
        let earlier = self.joined.iter().filter(|it| it.shard == shard && it.first == first);
        let seconds_before = earlier.map(|it| it.seconds).fold(0.0, f64::max);
        self.joined.push(JoinedShard {
            shard,
            first,
            runner: plan.runner.clone(),
            // A sound copy of it may yet come.
            read: if taken.is_damaged { 0 } else { source.results },
            pairs: taken.pairs,
            faults: taken.faults,
            seconds: source.seconds,
        });
        Some(source.seconds - seconds_before)
            .filter(|&seconds| seconds > 0.0 || seconds_before == 0.0)
    }
}

/// `Shards 3/20, 7/20 are missing.`
fn naming(shards: &[Shard], state: &str) -> Option<String> {
    let names = Vec::from_iter(shards.iter().map(Shard::to_string));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    match names[..] {
        [] => None,
        [only] => Some(format!("Shard {only} was {state}.")),
        _ => Some(format!("Shards {} were {state}.", words::some_of(&names, SHARDS_NAMED))),
    }
}
