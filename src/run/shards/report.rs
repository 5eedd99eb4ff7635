//! What is said of shards: by a prepared run, by a shard itself, and by the run that has joined them.

use std::path::Path;

use serde::Serialize;

use super::plan::{ShardJobs, ShardPlan};
use super::{JoinedShard, Runner};
use crate::input::words;
use crate::render::{Block, Document, Section, Table};
use crate::run::experiment::Doubt;
use crate::run::report::command::shell_line;
use crate::run::report::{Findings, Reportable, Status};
use crate::run::{Run, State};
use crate::stats::{self, Pentanomial};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShardFindings {
    /// Always `null`.
    verdict: (),
    /// Those of this shard.
    games: u64,
    /// As in `3/20`.
    shard: String,
}

/// One shard that a run has taken games from.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShardFigures<'a> {
    /// As in `3/20`, and the machine that played it.
    shard: String,
    host: &'a str,
    processor: &'a str,
    /// By which its clocks were scaled.
    clock_factor: Option<f64>,
    /// Those taken from it, and their faults.
    games: u64,
    faults: u64,
    /// Of the first of two engines.
    pentanomial: Option<Pentanomial>,
}

impl Reportable for ShardJobs {
    fn status(&self) -> Status {
        Status::of_jobs(self.played, Some(self.plan.length), format!("shard {}", self.plan.shard))
    }

    fn findings<'a>(&'a self, _: &'a Run) -> Box<dyn Findings + 'a> {
        let shard = self.plan.shard.to_string();
        Box::new(ShardFindings { verdict: (), games: 2 * self.played, shard })
    }
}

impl Findings for ShardFindings {
    fn document(&self, run: &Run) -> Document {
        let (shard, games) = (&self.shard, words::many(self.games, "game"));
        let headline = match run.state() {
            State::Finished if self.games == 0 => format!("Shard {shard} has nothing to play."),
            State::Finished => format!("Shard {shard} has played its {games}."),
            State::OutOfTime => format!("Shard {shard} is out of time, after {games}."),
            State::Playing | State::Stopped => format!("Shard {shard} has played {games} so far."),
        };
        let way_on = shell_line(&["--from".into(), run.dir.display().to_string()]);
        Document::new(format!("Shard {shard}"), headline)
            .block(format!("To take them in: plylab resume RUN {way_on}"))
    }
}

/// What to do with a folder that `--prepare` has made.
pub fn prepared(dir: &Path) -> Document {
    let resume = shell_line(&["plylab".into(), "resume".into(), dir.display().to_string()]);
    Document::new("Prepared", format!("Prepared {}; nothing has been played.", dir.display()))
        .block(
            "Play a shard on each machine, in this folder or in a copy, and then join them:"
                .to_owned(),
        )
        .block(Block::Code(format!("{resume} --shard 1/20\n{resume} --from COPY...")))
}

impl Run {
    /// Those from which it has taken a game.
    fn joined_shards(&self) -> Vec<&JoinedShard> {
        let all = self.settings.sharding.iter().flat_map(|it| &it.joined);
        let mut shards = Vec::from_iter(all.filter(|it| it.pairs.pairs() > 0));
        shards.sort_by_key(|it| (it.shard.number, it.first));
        shards
    }

    /// Of a shard, the command that plays it.
    pub(in crate::run) fn shard_command(&self) -> Option<String> {
        let shard = self.settings.plan_as::<ShardPlan>()?.shard.to_string();
        let whole = self.dir.ancestors().nth(2).map_or("RUN".into(), Path::to_string_lossy);
        Some(shell_line(&["plylab", "resume", &whole, "--shard", &shard].map(String::from)))
    }

    fn has_one_pairing(&self) -> bool {
        self.fold.experiment.pairings().len() == 1
    }

    pub(in crate::run) fn shard_figures(&self) -> Vec<ShardFigures<'_>> {
        let figures = self.joined_shards().into_iter().map(|joined| {
            let Runner { host, processor, clock_factor } = &joined.runner;
            ShardFigures {
                shard: joined.shard.to_string(),
                host,
                processor,
                clock_factor: *clock_factor,
                games: 2 * joined.pairs.pairs(),
                faults: joined.faults,
                pentanomial: self.has_one_pairing().then_some(joined.pairs),
            }
        });
        figures.collect()
    }

    pub(in crate::run) fn shard_problems(&self) -> &[String] {
        self.settings.sharding.as_ref().map_or(&[], |it| &it.problems)
    }

    /// Only under a clock can the machine change a game.
    pub(in crate::run) fn shard_doubt(&self) -> Option<Doubt> {
        let shards = Some(self.joined_shards()).filter(|_| self.settings.setup.is_timed())?;
        let scores = Vec::from_iter(shards.iter().map(|it| it.pairs));
        let faults = Vec::from_iter(shards.iter().map(|it| (it.faults, it.pairs.pairs())));
        let by_score = stats::outlying_score(&scores).filter(|_| self.has_one_pairing());
        let place = stats::outlying_rate(&faults).or(by_score)?;
        Some(Doubt::ShardStandsApart { shard: shards[place].shard.number })
    }
}

pub fn section(shards: &[ShardFigures]) -> Section {
    let has_clocks = shards.iter().any(|it| it.clock_factor.is_some());
    let has_elo = shards.iter().any(|it| it.pentanomial.is_some());
    let elo = |pairs: Pentanomial| {
        let estimate = pairs.estimate().filter(|_| !pairs.is_one_sided())?;
        Some(format!("{:+.1} ± {:.1}", words::Figure(estimate.elo), estimate.elo_error))
    };
    let table = Table::of(shards)
        .column("Shard", |it| &it.shard)
        .column("Host", |it| it.host)
        .column("Processor", |it| it.processor)
        .column_if(has_clocks, "Clock", |it| format!("× {:.2}", it.clock_factor.unwrap_or(1.0)))
        .column("Games", |it| words::count(it.games))
        .column("Faults", |it| words::count(it.faults))
        .column_if(has_elo, "Elo", |it| it.pentanomial.and_then(elo).unwrap_or("-".into()));
    Section::new("Who played what", [table])
}
