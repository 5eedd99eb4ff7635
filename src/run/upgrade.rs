//! Turns the JSON that an earlier plylab stored into today's. No other code knows its rules.

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::experiment::Settings;
use crate::request::earlier_keys;

/// The fields that earlier runs lack, each with its object and the rule by which they were played.
fn earlier_rules() -> [(&'static str, &'static str, Value); 4] {
    [
        ("", "counting", json!("every_pair")),
        ("/setup/rules", "overruns_are_debts", json!(false)),
        ("/plan/sweep", "closing_pairs", json!(0)),
        ("/plan/bisect", "finds_every_drop", json!(false)),
    ]
}

/// The settings of a run.
pub fn read_settings(text: &str) -> Result<Settings> {
    // Those of a suite can be large, so what needs no change is spared a tree of values.
    if !earlier_keys::may_be_in(text)
        && let Ok(settings) = serde_json::from_str(text)
    {
        return Ok(settings);
    }
    let mut stored: Value = serde_json::from_str(text)?;
    for (place, field, rule) in earlier_rules() {
        if let Some(Value::Object(fields)) = stored.pointer_mut(place) {
            fields.entry(field).or_insert(rule);
        }
    }
    earlier_keys::translate(&mut stored);
    Ok(serde_json::from_value(stored)?)
}

/// Anything else that may hold an engine's tokens, such as a change in a queue.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<T> {
    if !earlier_keys::may_be_in(text) {
        return Ok(serde_json::from_str(text)?);
    }
    let mut stored = serde_json::from_str(text)?;
    earlier_keys::translate(&mut stored);
    Ok(serde_json::from_value(stored)?)
}

#[cfg(test)]
mod tests;
