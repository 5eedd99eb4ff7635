//! What one source, such as the flags or a config file, gives to keys, and how sources are layered.

use anyhow::{Context, Result, bail, ensure};

use super::{KeyShape, Keyed, Origin, Word};
use crate::input::{Entry, Item, Value, did_you_mean};
use crate::process::command_line;

/// One of these replaces all of them in the sources below.
const LIMITS: [&str; 5] = ["nodes", "depth", "movetime", "tc", "ladder"];
const CHARGES: [&str; 3] = ["charge_speed", "no_charge_speed", "speed_ratio"];
const PROJECTS: [&str; 2] = ["project", "no_project"];

/// Each key with its values: a list for each use of a flag.
#[derive(Clone, Debug, Default)]
pub struct Assignments(Vec<(&'static str, Vec<Vec<Word>>)>);

impl Assignments {
    pub fn assign(&mut self, key: &'static str, values: Vec<Vec<Word>>) {
        self.remove(key);
        self.0.push((key, values));
    }

    /// Takes the key out, and gives its values as one list.
    pub fn remove(&mut self, key: &str) -> Vec<Word> {
        self.0
            .extract_if(.., |(name, _)| *name == key)
            .flat_map(|(_, lists)| lists.concat())
            .collect()
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn get(&self, key: &str) -> Option<&[Vec<Word>]> {
        self.0.iter().find(|(name, _)| *name == key).map(|(_, uses)| uses.as_slice())
    }

    pub fn has_limit(&self) -> bool {
        LIMITS.iter().any(|limit| self.has(limit))
    }

    /// These, and those of `below` that they leave open.
    pub fn over(&self, below: &Self) -> Self {
        let has_limit = self.has_limit();
        // A charge for speed belongs to a node limit.
        let ends_charge = has_limit && !self.has("nodes") && !self.has("ladder");
        let says_if_charged = CHARGES.iter().any(|key| self.has(key));
        let names_project = PROJECTS.iter().any(|key| self.has(key));
        let stands = |key: &&str| {
            !(self.has(key)
                || has_limit && LIMITS.contains(key)
                || names_project && PROJECTS.contains(key)
                || ends_charge && CHARGES.contains(key)
                || says_if_charged && ["charge_speed", "no_charge_speed"].contains(key))
        };
        Self(below.0.iter().filter(|(key, _)| stands(key)).chain(&self.0).cloned().collect())
    }

    /// The typed spec. Keys that it does not have are passed over.
    pub fn read<T: Keyed>(&self) -> Result<T> {
        let mut spec = T::default();
        for mut key in spec.keys() {
            if let Some(uses) = self.get(key.name) {
                key.set(uses)?;
            } else if let Some(default) = key.default {
                key.set(&[Word::list([default])])?;
            }
        }
        Ok(spec)
    }

    /// Those of a config file for `plylab COMMAND`.
    pub fn from_entries<T: Keyed>(entries: &[Entry], command: &str) -> Result<Self> {
        let (mut spec, mut assignments) = (T::default(), Self::default());
        let keys = Vec::from_iter(spec.keys());
        for (index, Entry { key: typed, item }) in entries.iter().enumerate() {
            let (name, place) = (normal_key(typed), &item.origin);
            let is_repeat = entries[..index].iter().any(|earlier| normal_key(&earlier.key) == name);
            ensure!(!is_repeat, "{place}: \"{name}\" is set twice");
            if name == "command" {
                let meant = item.text()?;
                let fits =
                    meant == command || (meant == "test" && ["plan", "try"].contains(&command));
                ensure!(fits, "{place}: this config is for `plylab {meant}`, not `{command}`");
                continue;
            }
            let key = keys.iter().find(|key| key.name == name).with_context(|| {
                let nearest = did_you_mean(&name, keys.iter().map(|key| key.name));
                format!("{place}: unknown key \"{typed}\" for `plylab {command}`{nearest}")
            })?;
            assignments.assign(key.name, values(item, key.shape)?);
        }
        Ok(assignments)
    }
}

pub(super) fn normal_key(key: &str) -> String {
    key.to_lowercase().replace('-', "_")
}

fn word(text: &str, item: &Item) -> Word {
    Word { text: text.into(), origin: Origin::File(item.origin.clone()) }
}

fn words(items: &[Item]) -> Result<Vec<Word>> {
    items.iter().map(|item| Ok(word(item.text()?, item))).collect()
}

fn values(item: &Item, shape: KeyShape) -> Result<Vec<Vec<Word>>> {
    Ok(match shape {
        KeyShape::Switch => vec![vec![word(item.text()?, item)]],
        KeyShape::One => vec![vec![word(&item.joined(",")?, item)]],
        KeyShape::Many => vec![words(item.items())?],
        KeyShape::Tokens => token_lists(item)?,
    })
}

/// A list of tokens is one engine and a list of lists is several; a string is split into words.
fn token_lists(item: &Item) -> Result<Vec<Vec<Word>>> {
    let is_nested = item.items().iter().any(|inner| matches!(inner.value, Value::List(_)));
    let mut lists = Vec::new();
    for list in if is_nested { item.items() } else { std::slice::from_ref(item) } {
        lists.push(match &list.value {
            Value::Text(line) => {
                let texts = command_line::split(line).with_context(|| list.origin.to_string())?;
                texts.iter().map(|text| word(text, list)).collect()
            }
            Value::List(items) => words(items)?,
            Value::Table(_) => bail!(
                "{}: expected a list of tokens, such as [\"textbook\", \"null_move.r=3\"]",
                list.origin
            ),
        });
    }
    lists.retain(|list| !list.is_empty());
    Ok(lists)
}
