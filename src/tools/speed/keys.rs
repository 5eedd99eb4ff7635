//! The keys of `plylab speed`, and the readers of those that charge a run for speed.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::game::Limit;
use crate::request::{
    Assignments, GamesSpec, Key, Keyed, Project, Roster, RunSpec, Setting, Token, joined,
    project_key,
};

const DEFAULT_NODES: u64 = 10_000;
/// The keys of a run that a comparison has too, with their help where it differs.
const SHARED_KEYS: [(&str, Option<&str>); 11] = [
    ("each", None),
    ("nodes", Some("Nodes of each timed search [default: 10000]")),
    ("timeout", None),
    ("for", Some("Stop after this long, even if the ratio is not yet precise [default: 60s]")),
    ("json", None),
    ("quiet", None),
    ("threads", Some("Has no effect: the two engines take turns on one core")),
    ("seed", Some("Decides the positions [default: drawn at random]")),
    ("book", None),
    ("book_plies", None),
    ("chess960", None),
];

#[derive(Clone, Debug, Default)]
pub struct SpeedSpec {
    pub candidate: Vec<Token>,
    pub baseline: Vec<Token>,
    /// As a share: 0.005 is ±0.5%.
    pub precision: Setting<f64>,
    pub min_ratio: Setting<f64>,
    pub run: RunSpec,
    pub games: GamesSpec,
}

/// The command, which unlike a gate's check reads the project file.
#[derive(Default)]
pub struct SpeedCommand {
    speed: SpeedSpec,
    project: Setting<PathBuf>,
}

impl Keyed for SpeedSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::tokens("candidate", &mut self.candidate, "The engine with the change"),
            Key::tokens("baseline", &mut self.baseline, "The engine without it"),
            Key::one(
                "precision",
                "PERCENT",
                &mut self.precision,
                percent,
                "Stop once the ratio is known to within this [default: 0.5]",
            ),
            Key::one(
                "min_ratio",
                "RATIO",
                &mut self.min_ratio,
                ratio,
                "Exit with 1 if the ratio is shown to be below this, as in 0.98",
            ),
        ];
        let shared =
            joined([self.run.keys(), self.games.keys()]).into_iter().filter_map(|mut key| {
                let (_, help) = SHARED_KEYS.iter().find(|(name, _)| *name == key.name)?;
                (key.help, key.heading) = (help.unwrap_or(key.help), None);
                Some(key)
            });
        own.into_iter().chain(shared).collect()
    }
}

impl Keyed for SpeedCommand {
    fn keys(&mut self) -> Vec<Key<'_>> {
        joined([self.speed.keys(), vec![project_key(&mut self.project)]])
    }
}

impl SpeedSpec {
    /// `given` over the project file. Against the project's baseline, a candidate that names no
    /// engine of its own is a change to that baseline, and no candidate is the working tree.
    /// Where the flags make both sides presets, the project's engine has no part in it.
    pub fn in_project(given: &Assignments) -> Result<Self> {
        let SpeedCommand { speed: own, project } = given.read()?;
        let mut spec: Self = Project::find(project.get())?.read(given)?;
        // A stage's limit may be far higher, and would leave few rounds in a minute.
        if !given.has("nodes") {
            spec.run.limit.nodes = Some(spec.nodes().min(DEFAULT_NODES)).into();
        }
        let sets = |tokens: &[Token], keys: &[&str]| {
            tokens.iter().any(|token| !token.is_file() && keys.contains(&&*token.setting().0))
        };
        let has_preset = |tokens: &[Token]| sets(tokens, &["preset"]);
        if has_preset(&own.run.each) || has_preset(&own.candidate) && has_preset(&own.baseline) {
            (spec.run.each, spec.baseline) = (own.run.each, own.baseline);
            return Ok(spec);
        }
        if given.has("baseline") || sets(&spec.candidate, &["git", "cmd", "preset"]) {
            return Ok(spec);
        }
        if !spec.candidate.is_empty() {
            let is_inherited = |token: &&Token| {
                let key = token.setting().0;
                key != "name" && (key == "arg" || !sets(&spec.candidate, &[&key]))
            };
            let inherited = spec.baseline.iter().filter(is_inherited);
            spec.candidate = inherited.chain(&spec.candidate).cloned().collect();
        } else if sets(&spec.baseline, &["git"]) {
            let rest = spec
                .baseline
                .iter()
                .filter(|it| !["git", "name", "bench"].contains(&&*it.setting().0));
            spec.candidate = rest.cloned().chain([Token::new("git=.")]).collect();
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

fn percent(text: &str) -> Result<f64> {
    let percent = text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    let percent = percent.filter(|percent| (0.01..=100.0).contains(percent));
    Ok(percent.context("expected a percentage from 0.01 to 100, as in 0.5")? / 100.0)
}

fn ratio(text: &str) -> Result<f64> {
    let ratio = text.trim().parse().ok().filter(|ratio| (0.001..=50.0).contains(ratio));
    ratio.context("expected a ratio from 0.001 to 50, as in 0.98 for at most 2% slower")
}
