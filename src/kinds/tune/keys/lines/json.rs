//! Parameters in JSON: `{"Margin": {"value": 50, ...}}` as weather-factory keeps them, or a list of
//! such objects, each with its `name`.

use std::fmt;
use std::marker::PhantomData;

use anyhow::{Result, anyhow};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;

/// One parameter, as a row of a table under its own header.
pub struct JsonParameter {
    pub line: u64,
    pub headings: Vec<String>,
    pub cells: Vec<String>,
}

pub fn is_json(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '[').starts_with('{')
}

pub fn parameters(text: &str, file: &str) -> Result<Vec<JsonParameter>> {
    let objects: serde_json::Result<Vec<Members<Value>>> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::from_str(text).map(|Members::<Members<Value>>(named)| {
            let with_name = |(name, Members(fields)): (String, Members<Value>)| {
                Members([("name".into(), name.into())].into_iter().chain(fields).collect())
            };
            named.into_iter().map(with_name).collect()
        })
    };
    let objects = objects.map_err(|error| anyhow!("{file}:{}: {error}", error.line()))?;
    let (mut rest, mut line) = (text, 1);
    let parameter = |Members(fields): Members<Value>| {
        // serde_json gives no places, so each object is found by its first text.
        let first_text = fields.iter().find(|(_, value)| value.is_string());
        let quoted = first_text.map(|(_, value)| value.to_string());
        if let Some((before, after)) = quoted.and_then(|quoted| rest.split_once(&quoted)) {
            (rest, line) = (after, line + before.matches('\n').count() as u64);
        }
        let cell = |value: Value| match value {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        };
        let (headings, cells) = fields.into_iter().map(|(key, value)| (key, cell(value))).unzip();
        JsonParameter { line, headings, cells }
    };
    Ok(objects.into_iter().map(parameter).collect())
}

/// An object's members in order. A map would keep only the last of two with one name.
struct Members<T>(Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Members<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor(PhantomData))
    }
}

struct MembersVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for MembersVisitor<T> {
    type Value = Members<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"an object such as {"value": 50, "min_value": 0, "max_value": 200}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let members = std::iter::from_fn(|| map.next_entry().transpose());
        members.collect::<Result<_, _>>().map(Members)
    }
}
