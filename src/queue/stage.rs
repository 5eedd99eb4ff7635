//! A stage of the project, and the settings that a test must have to count for it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::build::hash_of;
use crate::game::Limit;
use crate::game::book::BookName;
use crate::kinds::test::pace::baseline_limit;
use crate::request::{Assignments, Each, Project, StageSpec, TestSpec, Token, Tokens};
use crate::run::experiment::rung_above::nodes_above;
use crate::stats::Sprt;

/// Settings that can win a test for its candidate, and so count even where a stage has none.
const FAVOUR_A_SIDE: [&str; 2] = ["speed_ratio", "count_faults"];
/// A pass without this setting is the harder one.
const UNCHECKED: &str = "no_depth_check";

#[derive(Clone)]
pub struct Stage {
    pub name: String,
    /// Its `each` is the whole baseline.
    pub spec: StageSpec,
    /// For a gain, and for a simplification.
    terms: [Terms; 2],
    /// Those of the terms' settings that are not left to their defaults.
    stated: Vec<&'static str>,
}

/// All that decides what a test shows. Its seed and its caps are not among that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub limit: Limit,
    pub sprt: Sprt,
    pub settings: BTreeMap<String, Value>,
}

impl Stage {
    /// `first` is the project's own first stage, whose tokens are the baseline.
    pub fn all(project: &Project, flags: &Assignments, first: Option<&Self>) -> Result<Vec<Self>> {
        let own_first = project.stage(0, flags)?.test.run.each.tokens;
        let is_another_baseline = first.is_some_and(|first| *first.tokens() != own_first);
        let in_baseline = if is_another_baseline { &[][..] } else { &own_first };
        let stage = |(index, name)| {
            let mut spec = project.stage(index, flags)?;
            // A later stage must not replay the openings on which a change was lucky.
            let seed = &mut spec.test.games.seed;
            *seed = seed.get().map(|seed| seed.wrapping_add(index as u64)).into();
            let settings = settings(&spec.test, in_baseline);
            let terms = |simplify| {
                anyhow::Ok(Terms {
                    limit: spec.test.run.limit.resolve(),
                    sprt: spec.clone().into_test(simplify).sprt.resolve()?,
                    settings: settings.iter().map(|it| (it.0.into(), it.2.clone())).collect(),
                })
            };
            Ok(Self {
                name,
                terms: [terms(false)?, terms(true)?],
                stated: settings.iter().filter(|it| it.1).map(|it| it.0).collect(),
                spec,
            })
        };
        project.stage_names().into_iter().enumerate().map(stage).collect()
    }

    pub fn each(&self) -> &Each {
        &self.spec.test.run.each
    }

    pub fn tokens(&self) -> &Tokens {
        &self.each().tokens
    }

    pub fn terms(&self, simplify: bool) -> &Terms {
        &self.terms[usize::from(simplify)]
    }

    /// Whether a pass under `terms` is at least as hard as this stage's bounds, and as all else
    /// that it states.
    pub fn is_met_by(&self, terms: &Terms, simplify: bool) -> bool {
        let own = self.terms(simplify);
        let is_one_scale = terms.sprt.model == own.sprt.model || own.sprt.elo0 == 0.0;
        let agree = |key: &str| terms.settings.get(key) == own.settings.get(key);
        (!own.limit.is_set() || terms.limit.is_at_least(&own.limit))
            && (is_one_scale && terms.sprt.elo0 >= own.sprt.elo0)
            && terms.sprt.alpha <= own.sprt.alpha
            && (agree(UNCHECKED) || !terms.settings.contains_key(UNCHECKED))
            && FAVOUR_A_SIDE.into_iter().all(agree)
            && self.stated.iter().copied().all(agree)
    }

    /// A clock or a depth is taken to be deep enough.
    pub fn searches_at_least(&self, nodes: u64) -> bool {
        let limit = baseline_limit(&self.spec.test).unwrap_or_default();
        limit.is_set() && limit.nodes.is_none_or(|own| own >= nodes)
    }

    pub fn has_few_nodes(&self) -> bool {
        has_few_nodes(&self.spec.test)
    }

    /// The cap on one test, in pairs.
    pub fn pair_cap(&self) -> Option<u64> {
        self.spec.test.games.games.get().map(|games| games.div_ceil(2))
    }

    pub fn seconds_cap(&self) -> Option<f64> {
        self.spec.test.run.session.time.get().map(|time| time.as_secs_f64())
    }
}

/// Each one's name, whether it is stated, and its value.
fn settings(test: &TestSpec, in_baseline: &[Token]) -> Vec<(&'static str, bool, Value)> {
    let games = &test.games;
    let is_own = |token: &&Token| {
        !in_baseline.contains(token) && !token.setting.is_repo() && !token.setting.is_name()
    };
    let tokens: Vec<_> =
        test.run.each.tokens.iter().filter(is_own).map(|token| &token.text).collect();
    let states_charge = games.charge_speed.is_some() || games.no_charge_speed;
    let is_charged = games.is_charged() && test.run.limit.tc.get().is_none();
    let optional = [
        ("book", json!(games.book.get().map(book_by_content))),
        ("book_plies", json!(games.book_plies.get())),
        ("book_order", json!(games.book_order.get())),
        ("book_skip", json!(games.book_skip.get())),
        ("chess960", json!(games.chess960.then_some(true))),
        ("count_faults", json!(games.count_faults.then_some(true))),
        ("speed_ratio", json!(games.speed_ratio.get())),
        ("resign", json!(games.resign.get())),
        ("draw", json!(games.draw.get())),
        ("max_moves", json!(games.max_moves.get())),
        ("syzygy", json!(games.syzygy.is_set().then_some(true))),
        ("adjudicate", json!(games.adjudicate.get())),
    ];
    let given = optional.into_iter().filter(|(_, value)| !value.is_null());
    let is_unchecked = test.no_depth_check && has_few_nodes(test);
    [("tokens", true, json!(tokens)), (CHARGED, states_charge, json!(is_charged))]
        .into_iter()
        .chain(is_unchecked.then_some((UNCHECKED, false, json!(true))))
        .chain(given.map(|(key, value)| (key, true, value)))
        .collect()
}

/// Whether a large effect would be checked at more nodes, as under the built-in engine's default.
fn has_few_nodes(test: &TestSpec) -> bool {
    baseline_limit(test).is_ok_and(|limit| !limit.is_set() || nodes_above(limit).is_some())
}

fn book_by_content(book: BookName) -> String {
    book.file().map_or(book.to_string(), |file| hash_of(file).unwrap_or_default())
}

/// The setting that says whether a node limit is charged for speed.
pub const CHARGED: &str = "charged";
