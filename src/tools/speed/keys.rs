//! What `plylab speed` is asked.

use anyhow::{Context, Result, ensure};

use crate::build::WORKING_TREE;
use crate::game::Limit;
use crate::request::{
    Assignments, EngineSetting, GamesSpec, Roster, RunSpec, Setting, Tokens, keys,
};

const DEFAULT_NODES: u64 = 10_000;

keys! {
    pub struct SpeedSpec {
        /// The engine with the change [default: the working tree, if the baseline is a revision]
        pub candidate: Tokens = engine(),
        /// The engine without it [default: the project's baseline]
        pub baseline: Tokens = engine(),
        /// Stop once the ratio is known to within this [default: 0.5]
        pub precision: Setting<f64> =
            written("PERCENT", percent_as_share, |share| (share * 100.0).to_string()),
        /// Exit with 1 if the ratio is shown to be below this, as in 0.98
        pub min_ratio: Setting<f64> = one("RATIO", ratio),
        pub run: RunSpec = part()
            .only(&["each", "nodes", "timeout", "for", "json", "quiet", "threads"])
            .help("nodes", "Nodes of each timed search [default: 10000]")
            .help("for", "Stop after this long, even if the ratio is not yet precise [default: 60s]")
            .help("threads", "Has no effect: the two engines take turns on one core"),
        pub games: GamesSpec = part()
            .only(&["seed", "book", "book_plies", "chess960"])
            .help("seed", "Decides the positions [default: drawn at random]"),
    }
}

impl SpeedSpec {
    /// With the defaults of the command, which a gate's check does not have.
    pub fn of_command(given: &Assignments) -> Result<Self> {
        let mut spec: Self = crate::request::read(given)?;
        // A stage's limit may be far higher, and would leave few rounds in a minute.
        if !given.has("nodes") {
            spec.run.limit.nodes = Some(spec.nodes().min(DEFAULT_NODES)).into();
        }
        let is_revision = match spec.baseline.is_empty() {
            true => spec.run.each.baseline(Limit::default())?.external.git.is_some(),
            false => spec.baseline.has(EngineSetting::is_git),
        };
        if spec.candidate.is_empty() && is_revision {
            spec.candidate.set(EngineSetting::Git(WORKING_TREE.into()));
        }
        Ok(spec)
    }

    pub fn nodes(&self) -> u64 {
        self.run.limit.nodes.get().unwrap_or(DEFAULT_NODES)
    }

    /// The candidate and the baseline.
    pub fn roster(&self) -> Result<Roster> {
        ensure!(
            !self.candidate.is_empty() || !self.baseline.is_empty(),
            "name what to compare, as in: plylab speed --candidate cmd=./new --baseline cmd=./old"
        );
        let limit = Limit { nodes: Some(self.nodes()), ..Limit::default() };
        let lists = [self.candidate.clone(), self.baseline.clone()];
        let roster = Roster::read(&self.run.each, &lists, limit)?;
        for own in roster.limits() {
            ensure!(
                own == limit,
                "speed times both engines at one node limit; drop {own}, or give --nodes"
            );
        }
        Ok(roster)
    }
}

fn percent_as_share(text: &str) -> Result<f64> {
    let percent = text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    let percent = percent.filter(|percent| (0.01..=100.0).contains(percent));
    Ok(percent.context("expected a percentage from 0.01 to 100, as in 0.5")? / 100.0)
}

fn ratio(text: &str) -> Result<f64> {
    let ratio = text.trim().parse().ok().filter(|ratio| (0.001..=50.0).contains(ratio));
    ratio.context("expected a ratio from 0.001 to 50, as in 0.98 for at most 2% slower")
}
