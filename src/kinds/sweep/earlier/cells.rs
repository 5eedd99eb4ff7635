//! Every combination of a grid's values, each numbered as a cell. The last axis changes fastest.

use crate::game::Override;
use crate::kinds::sweep::grid::{Grid, GridAxis, GridValue};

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
