//! Every combination of some parameters' values, each numbered as a cell.

use serde::{Deserialize, Serialize};

use crate::game::Override;

/// The last axis changes fastest from cell to cell.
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
    /// What it sets, on a stored axis whose key has since been split into several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<Vec<Override>>,
}

impl Grid {
    pub fn cells(&self) -> usize {
        self.0.iter().fold(1, |cells, axis| cells.saturating_mul(axis.values.len()))
    }

    /// Which value a cell takes on each axis.
    pub fn coordinates(&self, cell: usize) -> impl Iterator<Item = usize> {
        self.0.iter().scan(self.cells(), move |stride, axis| {
            *stride /= axis.values.len();
            Some(cell / *stride % axis.values.len())
        })
    }

    pub fn values(&self, cell: usize) -> impl Iterator<Item = (&GridAxis, &GridValue)> {
        self.0.iter().zip(self.coordinates(cell)).map(|(axis, at)| (axis, &axis.values[at]))
    }

    pub fn overrides(&self, cell: usize) -> Vec<Override> {
        let of_value = |(axis, value): (&GridAxis, &GridValue)| {
            value.parts.clone().unwrap_or_else(|| vec![(axis.key.clone(), value.setting.clone())])
        };
        self.values(cell).flat_map(of_value).collect()
    }

    /// A cell as tokens, such as `null_move.r=3 lmr.divisor=2`.
    pub fn name(&self, cell: usize) -> String {
        let tokens = self.values(cell).map(|(axis, value)| format!("{}={}", axis.key, value.label));
        tokens.collect::<Vec<_>>().join(" ")
    }
}
