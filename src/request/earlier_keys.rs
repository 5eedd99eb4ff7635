//! The built-in engine's keys that have since been renamed, or split into several. They are
//! translated in what was stored: runs, queues, project files and files of tokens.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{Assignments, Origin, Word};
use crate::game::Override;

const RENAMED: [(&str, &str); 7] = [
    ("search.aspiration", "search.aspiration_window"),
    ("search.unhashed_reduction", "search.internal_iterative_reduction"),
    ("late_pruning.enabled", "late_move_pruning.enabled"),
    ("late_pruning.base", "late_move_pruning.base"),
    ("eval.correction", "eval.correction_history"),
    ("time.adaptive", "time.soft_limit"),
    ("time.overhead_ms", "time.move_overhead_ms"),
];
const PVS: &str = "search.pvs";
const BY_NODE: &str = "lmr.by_node";
const DELTA: &str = "quiescence.delta";
const DELTA_MARGIN: &str = "quiescence.delta_margin";
const EVASION_PRUNING: &str = "quiescence.evasion_pruning";

/// False if there is surely nothing to translate.
pub fn may_be_in(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let is_in =
        |key: &str| text.match_indices(key).any(|(at, _)| !text[at + key.len()..].starts_with('_'));
    RENAMED.map(|(old, _)| old).into_iter().chain([PVS, BY_NODE, DELTA]).any(is_in)
}

/// An external engine's options begin with `option.`, and so stay as they are.
pub fn translate(stored: &mut Value) {
    match stored {
        Value::Array(items) => items.iter_mut().for_each(translate),
        Value::Object(fields) => {
            for (field, value) in fields {
                if let Value::Array(items) = value {
                    translate_list(field, items);
                }
                translate(value);
            }
        }
        _ => {}
    }
}

/// For a key that is typed, where the nearest present key could be another heuristic.
pub fn refuse(key: &str) -> Result<()> {
    let Some(parts) = today(key, "") else { return Ok(()) };
    let keys: Vec<String> = parts.into_iter().map(|(key, _)| format!("\"{key}\"")).collect();
    bail!("\"{key}\" has become {}; CHANGELOG.md gives the values", keys.join(" and "))
}

/// The tokens of a project file's top, or of one of its stages.
pub(super) fn translate_project(keys: &mut Assignments) {
    let words = |Word { text, origin }| {
        let texts = token_today(&text).unwrap_or(vec![text]);
        texts.into_iter().map(move |text| Word { text, origin: Origin::clone(&origin) })
    };
    for key in ["baseline", "each"] {
        if keys.has(key) {
            let translated = keys.remove(key).into_iter().flat_map(words).collect();
            keys.assign(key, vec![translated]);
        }
    }
}

fn translate_list(field: &str, items: &mut Vec<Value>) {
    let replacements: fn(&Value) -> Option<Vec<Value>> = match field {
        "tokens" => {
            |token| Some(token_today(token.as_str()?)?.into_iter().map(Value::from).collect())
        }
        "values" | "overrides" | "engine" => pairs,
        "grid" => axis,
        "parameters" => tuned_parameter,
        _ => return,
    };
    let old = std::mem::take(items).into_iter();
    items.extend(old.flat_map(|item| replacements(&item).unwrap_or_else(|| vec![item])));
}

fn token_today(token: &str) -> Option<Vec<String>> {
    let (key, value) = token.split_once('=')?;
    Some(today(key, value)?.iter().map(|(key, value)| format!("{key}={value}")).collect())
}

/// `["key", "value"]`.
fn pairs(pair: &Value) -> Option<Vec<Value>> {
    Some(today(pair[0].as_str()?, pair[1].as_str()?)?.iter().map(|pair| json!(pair)).collect())
}

/// An axis that set several parameters keeps its name, and each value gets its parts.
fn axis(axis: &Value) -> Option<Vec<Value>> {
    let mut axis = axis.clone();
    let key = axis["key"].as_str()?.to_owned();
    match renamed(&key) {
        Some(new) => axis["key"] = new.into(),
        None => {
            for value in axis["values"].as_array_mut()? {
                value["parts"] = json!(today(&key, value["setting"].as_str()?)?);
            }
        }
    }
    Some(vec![axis])
}

fn tuned_parameter(parameter: &Value) -> Option<Vec<Value>> {
    let mut parameter = parameter.clone();
    match parameter["key"].as_str()? {
        DELTA => {
            parameter["key"] = DELTA_MARGIN.into();
            parameter["switch"] = EVASION_PRUNING.into();
        }
        key => parameter["key"] = renamed(key)?.into(),
    }
    Some(vec![parameter])
}

fn renamed(key: &str) -> Option<&'static str> {
    RENAMED.iter().find(|(old, _)| *old == key).map(|(_, new)| *new)
}

/// What stands for this setting today; `None` if it needs no change.
pub(super) fn today(key: &str, value: &str) -> Option<Vec<Override>> {
    let [key, word] = [key, value].map(|text| text.trim().to_ascii_lowercase());
    let is_off = ["false", "off", "no"].contains(&word.as_str()) || word.parse() == Ok(0.0);
    let if_on = |on, off| if is_off { off } else { on };
    let parts = match key.as_str() {
        PVS => ["pvs.enabled", "pvs.no_hash_cutoff", "pvs.no_null_move", "pvs.no_pruning"]
            .map(|part| (part, value))
            .to_vec(),
        BY_NODE => vec![
            ("lmr.less_at_pv_node", if_on("100", "0")),
            ("lmr.more_at_cut_node", if_on("100", "0")),
            ("lmr.more_if_not_improving", if_on("50", "0")),
        ],
        DELTA => vec![(DELTA_MARGIN, value), (EVASION_PRUNING, if_on("true", "false"))],
        key => vec![(renamed(key)?, value)],
    };
    Some(parts.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
}
