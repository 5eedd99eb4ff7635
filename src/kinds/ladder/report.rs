//! The report of a ladder.

use std::any::Any;

use serde::Serialize;
use serde_json::json;

use super::experiment::{Ladder, LadderRung};
use crate::input::words;
use crate::kinds::measure::experiment::{Effect, Measure};
use crate::kinds::measure::report::MEAN_EFFECT;
use crate::render::{Document, Table, csv_table};
use crate::run::experiment::Experiment;
use crate::run::report::figures::Figures;
use crate::run::report::rungs::{Rung, Rungs};
use crate::run::report::{Findings, Reportable, Status, engines, notes};
use crate::run::{Run, State};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LadderFindings {
    /// `null`, and the games of all rungs.
    verdict: (),
    games: u64,
    /// Of two engines, or of one change.
    #[serde(flatten)]
    only: Option<Rungs>,
    /// Of a match: each two engines that met, from the side of the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pairings: Vec<Comparison>,
    /// Of a measurement: each change, in the order given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Comparison>,
    /// For each rung, the mean depth of all sides in plies.
    depths: Vec<Option<f64>>,
    /// A note for each rung whose limit is not kept.
    #[serde(skip)]
    overshoots: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Comparison {
    name: String,
    #[serde(flatten)]
    rungs: Rungs,
}

impl LadderRung {
    fn as_measure(&self) -> Option<&Measure> {
        (&*self.experiment as &dyn Any).downcast_ref()
    }

    /// For each change, or else for each pairing.
    fn figures(&self) -> Vec<Rung> {
        let nodes = self.nodes;
        let Some(measure) = self.as_measure() else {
            let scores = self.experiment.pairings().into_iter().map(|(_, score)| score);
            return scores.map(|score| Rung::new(nodes, &Figures::of(score, None, None))).collect();
        };
        let rung = |Effect { pairs, elo, elo_error }| Rung {
            nodes,
            games: 2 * pairs,
            elo,
            elo_error,
            pairs: None,
        };
        measure.effects().into_iter().map(rung).collect()
    }

    fn overshoot(&self) -> Option<String> {
        notes::overshoot("On average an engine", self.effort, self.nodes)
    }

    fn mean_depth(&self) -> Option<f64> {
        (self.effort.depth > 0).then(|| self.effort.depth as f64 / self.effort.moves as f64)
    }
}

impl Ladder {
    pub(super) fn comparisons(&self) -> Vec<Rungs> {
        let by_rung = Vec::from_iter(self.rungs.iter().map(LadderRung::figures));
        let comparison = |place| Rungs::new(by_rung.iter().map(|all| all[place]).collect());
        (0..by_rung[0].len()).map(comparison).collect()
    }

    fn names(&self, run: &Run) -> Vec<String> {
        let name = |engine: usize| &run.settings.engines()[engine].name;
        let pairings = self.rungs[0].experiment.pairings().into_iter();
        match run.settings.plan.design() {
            Some(design) => design.changes.iter().map(|change| change.name.clone()).collect(),
            None => {
                pairings.map(|([a, b], _)| format!("{} against {}", name(a), name(b))).collect()
            }
        }
    }
}

impl Reportable for Ladder {
    fn status(&self) -> Status {
        let of_one_rung = self.rungs[0].experiment.status();
        let all = of_one_rung.jobs_left.and(self.fixed_jobs());
        Status::of_jobs(self.played, all, words::many(self.rungs.len() as u64, "rung"))
    }

    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a> {
        let named = self.names(run).into_iter().zip(self.comparisons());
        let all = Vec::from_iter(named.map(|(name, rungs)| Comparison { name, rungs }));
        let only = (all.len() == 1).then(|| all[0].rungs.clone());
        let is_match = run.settings.plan.design().is_none();
        let (pairings, changes) = if is_match { (all, Vec::new()) } else { (Vec::new(), all) };
        Box::new(LadderFindings {
            verdict: (),
            games: run.totals().games,
            only,
            pairings,
            changes,
            depths: self.rungs.iter().map(LadderRung::mean_depth).collect(),
            overshoots: self.rungs.iter().filter_map(LadderRung::overshoot).collect(),
        })
    }
}

impl Findings for LadderFindings {
    fn document(&self, run: &Run) -> Document {
        let all = self.comparisons();
        let (title, finding) = match all {
            [only] => (only.name.clone(), only.finding()),
            _ => (format!("A ladder of {} comparisons", all.len()), trends_among(all)),
        };
        let charts = all.iter().map(|it| it.rungs.chart(&it.name));
        Document::new(title, format!("{}: {finding}.", notes::progress(run)))
            .block(self.table())
            .block(format!("Elo with 95% error bars; {}.", engines::limits(run)))
            .notes(self.caveats(run))
            .section("Elo at each node limit", charts)
    }

    fn csv(&self) -> Option<Table> {
        let rows = self.comparisons().iter().flat_map(|Comparison { name, rungs }| {
            rungs.rungs.iter().map(move |rung| json!({"name": name, "rung": rung}))
        });
        Some(csv_table("name,rung/nodes,rung/games,rung/elo,rung/elo_error", rows))
    }
}

impl LadderFindings {
    fn comparisons(&self) -> &[Comparison] {
        if self.changes.is_empty() { &self.pairings } else { &self.changes }
    }

    fn table(&self) -> Table {
        let all = self.comparisons();
        let limits = all[0].rungs.rungs.iter().map(|rung| words::count(rung.nodes));
        let header = ["Nodes".to_owned()].into_iter().chain(limits);
        let mut table = Table::new(header.chain(["Each doubling".into()]));
        for Comparison { name, rungs } in all {
            let row = [name.clone()].into_iter().chain(rungs.rungs.iter().map(Rung::elo));
            table.push(row.chain([rungs.elo_per_doubling()]));
        }
        let depth = |depth: &Option<f64>| depth.map_or("-".into(), |plies| format!("{plies:.1}"));
        let depths = ["Depth in plies".to_owned()].into_iter().chain(self.depths.iter().map(depth));
        table.push(depths.chain([String::new()]));
        table
    }

    fn caveats(&self, run: &Run) -> Vec<String> {
        let mut caveats = self.overshoots.clone();
        if self.changes.len() > 1 {
            caveats.push(MEAN_EFFECT.to_owned());
        }
        let mut rungs = self.comparisons().iter().flat_map(|it| &it.rungs.rungs);
        if rungs.any(|rung| rung.elo_error.is_none()) {
            caveats.push(
                "A - or a score stands where the pairs are too few, or too much alike, for an Elo."
                    .into(),
            );
        }
        match (run.state(), run.settings.games) {
            (State::OutOfTime, _) => caveats.push(notes::more_time(run)),
            (State::Finished, Some(games)) if run.doubts().is_empty() => {
                caveats.push(notes::more_games(run, games));
            }
            _ => {}
        }
        caveats
    }
}

impl Comparison {
    fn has_trend(&self, among: usize) -> bool {
        self.rungs.trend.is_some_and(|trend| trend.is_beyond_chance(among))
    }

    /// The end of the headline, where it is the only one.
    fn finding(&self) -> String {
        let (name, slope) = (&self.name, self.rungs.elo_per_doubling());
        match self.rungs.trend {
            None => format!("the games are too few or too one-sided to give a trend for {name}"),
            Some(_) if self.has_trend(1) => {
                format!("each doubling of the nodes is worth {slope} Elo to {name}")
            }
            Some(_) => {
                format!("{name} shows no trend beyond chance, at {slope} Elo for each doubling")
            }
        }
    }
}

fn trends_among(all: &[Comparison]) -> String {
    let names =
        Vec::from_iter(all.iter().filter(|it| it.has_trend(all.len())).map(|it| it.name.as_str()));
    match names.is_empty() {
        true => format!("none of the {} comparisons shows a trend beyond chance", all.len()),
        false => format!("the Elo depends on the nodes for {}", words::some_of(&names, 3)),
    }
}
