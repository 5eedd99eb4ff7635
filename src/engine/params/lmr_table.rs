//! The reduction for each depth and move number: a formula, or a grid that the user gives.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::ParamKind;
use super::lmr_csv::LmrGrid;
use super::values::{LmrFormula, NamedChoice, ParamValue};
use crate::input::{did_you_mean, read_text};

/// Reductions are kept in these parts of a ply, so that a small change changes something.
pub const PLY: i32 = 1024;
/// Depths and move numbers from here on share the table's last row and column.
pub const LMR_SIZE: u32 = 64;
pub const MAX_PLIES: f64 = 64.0;
pub const LMR_TABLE: &str = "lmr.table";
/// The ranges of `lmr.base` and `lmr.divisor`.
pub const LMR_BASES: (f64, f64) = (-2.0, 8.0);
pub const LMR_DIVISORS: (f64, f64) = (0.1, 20.0);
const MAX_FILE_BYTES: u64 = 1 << 20;
/// Starts a grid on one line, with `/` between rows and `:` between cells.
const INLINE: &str = "table:";

#[derive(Clone, Debug, PartialEq)]
pub enum LmrTable {
    Formula(LmrFormula),
    LmrGrid(Arc<LmrGrid>),
}

impl LmrTable {
    pub const LOG: Self = Self::Formula(LmrFormula::Log);
    pub const FORMULAS: &[&str] = LmrFormula::NAMES;

    pub fn is_path(text: &str) -> bool {
        LmrFormula::named(text).is_err() && !text.starts_with(INLINE)
    }

    pub fn plies(&self, depth: u32, move_number: u32, base: f64, divisor: f64) -> f64 {
        let (depth, move_number) = (depth.clamp(1, LMR_SIZE), move_number.clamp(1, LMR_SIZE));
        match self {
            Self::LmrGrid(grid) => grid.at(depth, move_number),
            Self::Formula(formula) => {
                (base + Self::shape(*formula, depth, move_number) / divisor).min(MAX_PLIES)
            }
        }
    }

    /// `sqrt` and `linear` are scaled to meet `log` near depth 8 and move 12, so that the same
    /// base and divisor compare shapes and not sizes.
    pub fn shape(formula: LmrFormula, depth: u32, move_number: u32) -> f64 {
        let (d, m) = (f64::from(depth), f64::from(move_number));
        match formula {
            LmrFormula::Log => libm::log(d) * libm::log(m),
            LmrFormula::Sqrt => libm::sqrt(d * m) / 2.0,
            LmrFormula::Linear => (d + m) / 4.0,
            LmrFormula::Fixed => 1.0,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Formula(formula) => formula.show(),
            Self::LmrGrid(_) => {
                format!("table-{:06x}", xxhash_rust::xxh3::xxh3_64(self.show().as_bytes()) >> 40)
            }
        }
    }
}

impl ParamValue for LmrTable {
    fn parse(text: &str, kind: ParamKind) -> Result<Self> {
        if let Ok(formula) = LmrFormula::named(text) {
            return Ok(Self::Formula(formula));
        }
        let grid = if text.starts_with(INLINE) {
            LmrGrid::parse(&text.replace('/', "\n").replace(':', ","), "the table")?
        } else if Path::new(text).exists() || text.contains('.') {
            LmrGrid::parse(&read_text(Path::new(text), MAX_FILE_BYTES)?, text)?
        } else {
            let name = text.rsplit(['/', '\\']).next().unwrap_or(text);
            bail!("expected {kind}, not {name:?}{}", did_you_mean(name, Self::FORMULAS));
        };
        Ok(Self::LmrGrid(Arc::new(grid)))
    }

    fn show(&self) -> String {
        let grid = match self {
            Self::Formula(formula) => return formula.show(),
            Self::LmrGrid(grid) => grid,
        };
        let numbers: Vec<_> = grid.move_numbers.iter().map(u32::to_string).collect();
        let rows = grid.rows.iter().map(|(depth, cells)| {
            let cells: Vec<_> = cells.iter().map(f64::to_string).collect();
            format!("/{depth}:{}", cells.join(":"))
        });
        format!("{INLINE}{}{}", numbers.join(":"), rows.collect::<String>())
    }
}
