//! The engine's parameters, set and read by key. Tokens, TOML and UCI options all come here.

mod lmr_csv;
mod lmr_fit;
mod lmr_offsets;
mod lmr_table;
mod lossy;
mod presets;
mod registry;
mod values;

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::input::did_you_mean;
pub use lmr_fit::LmrFit;
pub use lmr_offsets::{LmrCell, LmrOffsets, LmrReach};
use lmr_table::LmrTable;
pub use lmr_table::{LMR_SIZE, LMR_TABLE, PLY};
pub use lossy::Lossy;
pub use presets::PRESETS;
pub use registry::{PARAMETERS, Params};
pub use values::{CaptureOrder, Histories, HistoryTable, LeafSearch, PickerStage, ZugzwangGuard};

#[derive(Debug)]
pub struct ParamSpec {
    pub key: &'static str,
    pub help: &'static str,
    pub kind: ParamKind,
    /// For a number, a change that is worth a few Elo: where SPSA's probes end up.
    pub step: Option<f64>,
    read: fn(&Params) -> String,
    write: fn(&mut Params, &str) -> Result<()>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParamKind {
    Bool,
    Integer {
        min: i32,
        max: i32,
    },
    Float {
        min: f64,
        max: f64,
    },
    /// One of these names.
    Choice(&'static [&'static str]),
    /// Any of these names joined by `+`, or `none`.
    List(&'static [&'static str]),
    /// One of these names, or a CSV file.
    Table(&'static [&'static str]),
}

impl ParamKind {
    /// The least and the greatest value of a number.
    pub fn range(self) -> Option<(f64, f64)> {
        match self {
            Self::Integer { min, max } => Some((min.into(), max.into())),
            Self::Float { min, max } => Some((min, max)),
            _ => None,
        }
    }
}

impl fmt::Display for ParamKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "true or false"),
            Self::Integer { min, max } => write!(f, "a whole number from {min} to {max}"),
            Self::Float { min, max } => write!(f, "a number from {min} to {max}"),
            Self::Choice(names) => write!(f, "one of {}", names.join(", ")),
            Self::List(names) => write!(f, "any of {}, or none", names.join("+")),
            Self::Table(names) => write!(f, "{}, or a CSV file", names.join(", ")),
        }
    }
}

/// The parameter with this key, in any case.
pub fn parameter(key: &str) -> Result<&'static ParamSpec> {
    let found = PARAMETERS.iter().find(|known| known.key.eq_ignore_ascii_case(key.trim()));
    found.with_context(|| format!("unknown parameter {key:?}{}", nearest_key(key)))
}

/// A key that alone shares the most words comes first. By letters, `late_pruning` would be
/// nearer to `see_pruning` than to `late_move_pruning`.
fn nearest_key(typed: &str) -> String {
    let keys = || PARAMETERS.iter().map(|known| known.key);
    let is_typed = |word: &&str| typed.split(['.', '_']).any(|own| own.eq_ignore_ascii_case(word));
    let shared_words = |key: &str| key.split(['.', '_']).filter(is_typed).count();
    let most = keys().map(shared_words).max().unwrap_or(0);
    match keys().filter(|key| shared_words(key) == most).collect::<Vec<_>>()[..] {
        [key] if most >= 2 => format!("; did you mean \"{key}\"?"),
        _ => did_you_mean(typed, keys()),
    }
}

/// A value as written in a file in `dir`: one that is a path is taken from there.
pub fn rebase_value(key: &str, value: &str, dir: &Path) -> String {
    let takes_files = parameter(key).is_ok_and(|known| matches!(known.kind, ParamKind::Table(_)));
    if takes_files && LmrTable::is_path(value.trim()) {
        dir.join(value.trim()).to_string_lossy().into_owned()
    } else {
        value.into()
    }
}

impl Params {
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let parameter = parameter(key)?;
        if let (ParamKind::Table(_), Some(json)) =
            (parameter.kind, value.strip_prefix(lmr_offsets::ADD))
        {
            let offsets = LmrOffsets::parse(json).context(parameter.key)?;
            let grid = offsets.added_to(|depth, number| self.lmr_table(depth, number));
            self.lmr_table = LmrTable::LmrGrid(grid.into());
            return Ok(());
        }
        (parameter.write)(self, value.trim()).context(parameter.key)
    }

    /// One line that `set` takes back without any file.
    pub fn get(&self, key: &str) -> Result<String> {
        Ok((parameter(key)?.read)(self))
    }

    /// The value in a few words, for names and tables.
    pub fn describe(&self, key: &str) -> Result<String> {
        match parameter(key)?.kind {
            ParamKind::Table(_) => Ok(self.lmr_table.describe()),
            _ => self.get(key),
        }
    }

    /// The reduction in plies that the table in force gives; the first move has number 1.
    pub fn lmr_table(&self, depth: u32, move_number: u32) -> f64 {
        f64::from(self.lmr_fraction(depth, move_number)) / f64::from(PLY)
    }

    /// The same in parts of a `PLY`.
    pub fn lmr_fraction(&self, depth: u32, move_number: u32) -> i32 {
        let plies = self.lmr_table.plies(depth, move_number, self.lmr_base, self.lmr_divisor);
        (plies * f64::from(PLY)).round() as i32
    }

    /// Four decimals tell every part of a ply apart, so the table reads back as the same search.
    pub fn lmr_csv(&self) -> String {
        let row = |label: String, cell: &dyn Fn(u32) -> String| {
            [label].into_iter().chain((1..=LMR_SIZE).map(cell)).collect::<Vec<_>>().join(",")
        };
        let mut rows = vec![row("depth".into(), &|number| number.to_string())];
        for depth in 1..=LMR_SIZE {
            let plies = |number| (self.lmr_table(depth, number) * 1e4).round() / 1e4;
            rows.push(row(depth.to_string(), &|number| plies(number).to_string()));
        }
        rows.join("\n")
    }

    /// The least depth and move number that may be reduced; `None` if LMR is off.
    pub fn first_reduced_cell(&self) -> Option<LmrCell> {
        let first = [self.lmr_min_depth.max(2), self.lmr_full_moves + 1];
        self.lmr.then(|| first.map(|number| (number as u32).min(LMR_SIZE)))
    }

    pub(super) fn has_lmr_table_of(&self, other: &Self) -> bool {
        (&self.lmr_table, self.lmr_base, self.lmr_divisor)
            == (&other.lmr_table, other.lmr_base, other.lmr_divisor)
    }
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::*;
    use crate::engine::testing::params;
    use crate::input::{damaged, seeded};

    #[test]
    fn every_value_is_taken_back_as_it_is_shown() {
        let custom = params(
            "default lmr.table=table:1:4/3:0:0.5/8:1:2.25 ordering.history=none lmr.base=0.1",
        );
        for original in PRESETS.iter().map(|name| params(name)).chain([custom]) {
            let mut copy = params("minimax");
            for known in PARAMETERS {
                copy.set(known.key, &original.get(known.key).unwrap()).unwrap();
            }
            assert_eq!(copy, original);
        }
    }

    #[test]
    fn a_value_is_shown_in_one_spelling_however_it_was_typed() {
        for (key, typed, shown) in [
            ("pvs.enabled", "OFF", "false"),
            ("null_move.r", "4.0", "4"),
            ("lmr.base", " -1.2345678 ", "-1.2345678"),
            ("search.leaf", "SEE", "see"),
            ("ordering.stages", "killers, Hash", "killers+hash"),
            ("ordering.history", "continuation+butterfly", "butterfly+continuation"),
            ("lmr.table", "table:1:4/3:0:0.50", "table:1:4/3:0:0.5"),
        ] {
            let mut changed = Params::default();
            changed.set(key, typed).unwrap();
            assert_eq!(changed.get(key).unwrap(), shown);
        }
    }

    #[test]
    fn the_formulas_give_what_a_calculator_does() {
        for (formula, expected) in
            [("log", 3.0465), ("sqrt", 2.9273), ("linear", 2.9722), ("fixed", 1.1944)]
        {
            let plies = params(&format!("textbook lmr.table={formula}")).lmr_table(8, 12);
            assert!((plies - expected).abs() < 0.001, "{formula}: {plies}");
        }
    }

    #[test]
    fn an_unknown_key_is_answered_with_the_nearest_that_has_its_words() {
        for (typed, meant) in [
            ("late_pruning.enabled", "late_move_pruning.enabled"),
            ("search.unhashed_reduction", "search.internal_iterative_reduction"),
            ("quiescence.delta", "quiescence.delta_margin"),
            ("NULL_MOVE.reduction", "null_move.r"),
            ("lrm.divsor", "lmr.divisor"),
        ] {
            let message = parameter(typed).unwrap_err().to_string();
            assert!(message.ends_with(&format!("did you mean \"{meant}\"?")), "{message}");
        }
    }

    #[test]
    fn only_a_path_is_rebased() {
        let dir = Path::new("configs");
        assert_eq!(Path::new(&rebase_value("lmr.table", "a.csv", dir)), dir.join("a.csv"));
        for (key, value) in
            [("lmr.table", "sqrt"), ("lmr.table", "table:1/1:1"), ("lmr.base", "1.5")]
        {
            assert_eq!(rebase_value(key, value, dir), value);
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_damaged_value_is_refused_by_key_or_survives_a_round_trip(
            value in prop_oneof![damaged("hash+killers"), damaged("-1.25"), damaged("table:1:4/3:0:0.5")],
        ) {
            for known in PARAMETERS {
                let (mut changed, mut copy) = (Params::default(), Params::default());
                match changed.set(known.key, &value) {
                    Ok(()) => copy.set(known.key, &changed.get(known.key).unwrap()).unwrap(),
                    Err(error) => prop_assert_eq!(error.to_string(), known.key),
                }
                prop_assert_eq!(changed, copy);
            }
        }
    }
}
