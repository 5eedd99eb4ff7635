//! The built-in engine's parameters, as a table and as JSON, and its LMR table as CSV or code.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::engine::{LMR_SIZE, PARAMETERS, PLY, ParamKind, ParamSpec, Params};
use crate::render::Table;

/// It prints a list, with these fields for each parameter.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Parameter {
    /// Its name, its value under the tokens given, its value in `default`, and its meaning.
    key: &'static str,
    value: Value,
    default: Value,
    help: &'static str,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Kind {
    /// A switch.
    Bool { choices: [bool; 2] },
    /// A whole number, and its range.
    Integer { min: i32, max: i32 },
    /// Any number, and its range.
    Float { min: f64, max: f64 },
    /// One of these names.
    Choice { choices: &'static [&'static str] },
    /// Any of these names, joined by `+`.
    List { choices: &'static [&'static str] },
    /// One of these names, or a CSV file.
    Table { choices: &'static [&'static str] },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableFormat {
    Csv,
    C,
    Rust,
}

pub const TABLE_FORMATS: &[(&str, TableFormat)] =
    &[("csv", TableFormat::Csv), ("c", TableFormat::C), ("rust", TableFormat::Rust)];

pub fn table(params: &Params) -> Result<Table> {
    let mut table = Table::new(["parameter", "value", "meaning"]);
    for known in PARAMETERS {
        table.push([known.key, &params.describe(known.key)?, known.help]);
    }
    Ok(table)
}

pub fn list(params: &Params) -> Result<Vec<Parameter>> {
    PARAMETERS.iter().map(|known| entry(known, params)).collect()
}

pub fn lmr_table(params: &Params, format: TableFormat) -> String {
    let size = LMR_SIZE + 1;
    let (declaration, [open, close]) = match format {
        TableFormat::Csv => return params.lmr_csv(),
        TableFormat::C => (format!("static const int LMR_TABLE[{size}][{size}]"), ['{', '}']),
        TableFormat::Rust => (format!("pub static LMR_TABLE: [[i32; {size}]; {size}]"), ['[', ']']),
    };
    let row = |depth| {
        let cells = (0..size).map(|number| params.lmr_fraction(depth, number).to_string());
        format!("    {open}{}{close},\n", cells.collect::<Vec<_>>().join(", "))
    };
    let rows: String = (0..size).map(row).collect();
    format!(
        "// LMR_TABLE[min(depth, {LMR_SIZE})][min(move number, {LMR_SIZE})] / {PLY} is the reduction \
         in plies.\n// The first move has number 1.\n{declaration} = {open}\n{rows}{close};"
    )
}

fn entry(known: &ParamSpec, params: &Params) -> Result<Parameter> {
    let typed = |params: &Params| -> Result<Value> {
        let text = params.get(known.key)?;
        Ok(match known.kind {
            ParamKind::Bool | ParamKind::Integer { .. } | ParamKind::Float { .. } => {
                text.parse()?
            }
            _ => text.into(),
        })
    };
    let (value, default) = (typed(params)?, typed(&Params::default())?);
    let kind = match known.kind {
        ParamKind::Bool => Kind::Bool { choices: [false, true] },
        ParamKind::Integer { min, max } => Kind::Integer { min, max },
        ParamKind::Float { min, max } => Kind::Float { min, max },
        ParamKind::Choice(choices) => Kind::Choice { choices },
        ParamKind::List(choices) => Kind::List { choices },
        ParamKind::Table(choices) => Kind::Table { choices },
    };
    Ok(Parameter { key: known.key, value, default, help: known.help, kind })
}
