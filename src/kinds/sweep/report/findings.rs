//! What a sweep found: the best variant and its test, and what each value is worth.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::kinds::sweep::experiment::{Effects, KeyState, Lead, Sweep};
use crate::kinds::sweep::model::Variant;
use crate::run::experiment::{Experiment, Score};
use crate::run::report::engine_file::json;
use crate::run::report::figures::{Figures, signed};
use crate::stats::Verdict;

/// Of a larger grid, only the best variant is a candidate.
const MAX_CANDIDATES: usize = 2000;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SweepFindings<'a> {
    /// That of the closing test. Under `--confirm 0` it is the model's.
    pub verdict: Option<Verdict>,
    /// Those of the search and of the closing test.
    pub games: u64,
    /// The closing test. It is `null` only under `--confirm 0`.
    pub test: Option<Figures>,
    /// The best variant's value for each key, once the search has ended; `null` if the baseline is
    /// best. It stays when the closing test rejects it.
    winner: Option<Map<String, Value>>,
    /// By how much the truly best variant is expected to beat the one that was found.
    pub elo_left: f64,
    /// In the order given.
    pub keys: Vec<KeyFindings<'a>>,
    /// One for each value, against the baseline's value and with the other keys at their best.
    pub effects: Vec<Effect<'a>>,
    /// Those that the games show, the clearest first.
    pub interactions: Vec<Interaction<'a>>,
    /// Each combination of the values, best first. Of more than 2,000, only the best.
    candidates: Vec<Candidate>,
    #[serde(skip)]
    pub sweep: &'a Sweep,
    #[serde(skip)]
    pub model: Effects<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct KeyFindings<'a> {
    pub key: &'a str,
    /// The baseline's value, and the one to take.
    baseline: Value,
    best: Value,
    /// A key that makes `no_difference` keeps the baseline's value.
    pub state: KeyState,
    #[serde(skip)]
    pub baseline_label: &'a str,
    #[serde(skip)]
    pub best_label: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Effect<'a> {
    pub key: &'a str,
    value: Value,
    #[serde(flatten)]
    pub lead: Lead,
    #[serde(skip)]
    pub label: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Interaction<'a> {
    /// Two keys, and a value of each. `elo` is what the two give together beyond their sum.
    keys: [&'a str; 2],
    values: [Value; 2],
    #[serde(flatten)]
    lead: Lead,
    #[serde(skip)]
    labels: [&'a str; 2],
    #[serde(skip)]
    pub places: [usize; 2],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Candidate {
    /// Its value for each key.
    values: Map<String, Value>,
    /// A `rival` may be as strong as the winner. Without a winner, those not `behind` are `open`.
    status: Standing,
    /// Those of the search in which it played. Its Elo is against the baseline.
    games: u64,
    #[serde(flatten)]
    lead: Lead,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Standing {
    Winner,
    Rival,
    Behind,
    Open,
}

impl<'a> SweepFindings<'a> {
    pub fn new(sweep: &'a Sweep) -> Self {
        let (plan, model) = (&sweep.plan, Effects::new(sweep));
        let axes = &plan.grid.0;
        let label = |key: usize, value: usize| axes[key].values[value].label.as_str();
        let key_findings = |key: usize| {
            let baseline_label = label(key, plan.baseline[key]);
            let best_label = label(key, model.best[key]);
            KeyFindings {
                key: &axes[key].key,
                baseline: json(baseline_label),
                best: json(best_label),
                state: model.state(key),
                baseline_label,
                best_label,
            }
        };
        let mut effects = Vec::new();
        for (key, axis) in axes.iter().enumerate() {
            for value in 0..axis.values.len() {
                let (label, lead) = (label(key, value), model.of_value(key, value));
                effects.push(Effect { key: &axis.key, value: json(label), lead, label });
            }
        }
        let interactions = model.interactions().into_iter().map(|found| {
            let labels = [0, 1].map(|side| label(found.keys[side], found.values[side]));
            let keys = found.keys.map(|key| axes[key].key.as_str());
            Interaction {
                keys,
                values: labels.map(json),
                lead: found.lead,
                labels,
                places: found.keys,
            }
        });
        let unplayed = Score::new(sweep.rules);
        let score = sweep.closing_test().map_or(&unplayed, |closing| &closing.test.score);
        let test = Figures::of(score, Some(&plan.sprt), sweep.verdict());
        Self {
            verdict: sweep.verdict(),
            games: 2 * sweep.search.pairs() + test.games,
            test: (plan.closing_pairs > 0).then_some(test),
            winner: sweep.winner().map(|winner| values(sweep, winner)),
            elo_left: sweep.search.outlook.elo_left,
            keys: (0..axes.len()).map(key_findings).collect(),
            effects,
            interactions: interactions.collect(),
            candidates: candidates(sweep, &model),
            sweep,
            model,
        }
    }
}

impl Interaction<'_> {
    pub fn sentence(&self) -> String {
        let [a, b] = [0, 1].map(|side| format!("{}={}", self.keys[side], self.labels[side]));
        let (elo, error) = (signed(self.lead.elo), self.lead.elo_error);
        format!("{a} and {b} interact: together they give {elo} ± {error:.1} Elo beyond their sum.")
    }
}

fn values(sweep: &Sweep, variant: &[usize]) -> Map<String, Value> {
    let axes = sweep.plan.grid.0.iter().zip(variant);
    axes.map(|(axis, &value)| (axis.key.clone(), json(&axis.values[value].label))).collect()
}

fn candidates(sweep: &Sweep, model: &Effects) -> Vec<Candidate> {
    let (grid, baseline) = (&sweep.plan.grid, &sweep.plan.baseline);
    let mut variants = grid.listed_variants(MAX_CANDIDATES).unwrap_or_default();
    variants.retain(|variant| variant != model.best);
    variants.push(model.best.clone());
    variants.retain(|variant| variant != baseline);
    let mut games = HashMap::<&Variant, u64>::new();
    for side in sweep.search.model.pairs.iter().flat_map(|pair| &pair.sides) {
        *games.entry(side).or_default() += 2;
    }
    let candidate = |variant: &Variant| {
        let gap = model.lead(model.best, variant);
        let status = match sweep.winner() {
            Some(winner) if winner == variant => Standing::Winner,
            _ if gap.elo > gap.elo_error => Standing::Behind,
            Some(_) => Standing::Rival,
            None => Standing::Open,
        };
        let (games, lead) =
            (games.get(variant).copied().unwrap_or(0), model.lead(variant, baseline));
        Candidate { values: values(sweep, variant), status, games, lead }
    };
    let mut candidates: Vec<Candidate> = variants.iter().map(candidate).collect();
    candidates.sort_by(|a, b| b.lead.elo.total_cmp(&a.lead.elo));
    candidates.sort_by_key(|candidate| candidate.status != Standing::Winner);
    candidates
}
