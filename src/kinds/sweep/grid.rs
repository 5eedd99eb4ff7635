//! The keys that a sweep varies, and the values of each.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::model::{Key, Variant};
use crate::game::Override;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grid(pub Vec<GridAxis>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GridAxis {
    pub key: String,
    pub values: Vec<GridValue>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GridValue {
    /// As people know it; for an LMR table, the name of its file.
    pub label: String,
    /// As the engine takes it, with no need of a file.
    pub setting: String,
    /// The baseline's value, where the user's list lacks it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_added: bool,
    /// What it sets, on a stored axis whose key has since been split into several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<Vec<Override>>,
}

impl Grid {
    pub fn keys(&self) -> Vec<Key> {
        self.0.iter().map(GridAxis::model_key).collect()
    }

    /// Every combination of the values that the user listed, unless they are more than `most`.
    pub fn listed_variants(&self, most: usize) -> Option<Vec<Variant>> {
        self.0.iter().try_fold(vec![Variant::new()], |variants, axis| {
            let listed = (0..axis.values.len()).filter(|&value| !axis.values[value].is_added);
            let longer = variants.iter().flat_map(|start| {
                listed.clone().map(move |value| [start.as_slice(), &[value]].concat())
            });
            Some(Vec::from_iter(longer.take(most + 1))).filter(|longer| longer.len() <= most)
        })
    }
}

impl GridAxis {
    /// Its values, if all are numbers.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        self.values.iter().map(|value| number(&value.setting)).collect()
    }

    fn model_key(&self) -> Key {
        let Some(numbers) = self.numbers() else {
            return Key { ranks: (0..self.values.len()).collect(), is_ordered: false };
        };
        let rank = |number: &f64| numbers.iter().filter(|other| *other < number).count();
        Key { ranks: numbers.iter().map(rank).collect(), is_ordered: true }
    }

    /// A file is known by its name alone, where a whole path would not fit.
    pub fn short_labels(&self) -> Vec<String> {
        let short = |label: &String| Some(Path::new(label).file_name()?.to_str()?.to_owned());
        self.values.iter().map(|value| short(&value.label).unwrap_or(value.label.clone())).collect()
    }
}
