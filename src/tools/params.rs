//! The built-in engine's parameters, as a table and as JSON, and its LMR table as CSV.

use anyhow::Result;
use serde_json::{Value, json};

use crate::engine::{LMR_SIZE, PARAMETERS, ParamKind, ParamSpec, Params};
use crate::render::Table;

pub fn table(params: &Params) -> Result<Table> {
    let mut table = Table::new(["parameter", "value", "meaning"]);
    for known in PARAMETERS {
        table.push([known.key, &params.describe(known.key)?, known.help]);
    }
    Ok(table)
}

pub fn json(params: &Params) -> Result<Vec<Value>> {
    PARAMETERS.iter().map(|known| entry(known, params)).collect()
}

/// Four decimals tell every part of a ply apart, so the table reads back as the same search.
pub fn lmr_csv(params: &Params) -> String {
    let row = |label: String, cell: &dyn Fn(u32) -> String| {
        [label].into_iter().chain((1..=LMR_SIZE).map(cell)).collect::<Vec<_>>().join(",")
    };
    let mut rows = vec![row("depth".into(), &|number| number.to_string())];
    for depth in 1..=LMR_SIZE {
        let plies = |number| (params.lmr_table(depth, number) * 1e4).round() / 1e4;
        rows.push(row(depth.to_string(), &|number| plies(number).to_string()));
    }
    rows.join("\n")
}

fn entry(known: &ParamSpec, params: &Params) -> Result<Value> {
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
    let mut entry =
        json!({ "key": known.key, "value": value, "default": default, "help": known.help });
    let details = match known.kind {
        ParamKind::Bool => json!({ "type": "bool", "choices": [false, true] }),
        ParamKind::Integer { min, max } => json!({ "type": "integer", "min": min, "max": max }),
        ParamKind::Float { min, max } => json!({ "type": "float", "min": min, "max": max }),
        ParamKind::Choice(names) => json!({ "type": "choice", "choices": names }),
        ParamKind::List(names) => json!({ "type": "list", "choices": names }),
        ParamKind::Table(names) => json!({ "type": "table", "choices": names }),
    };
    for (name, detail) in details.as_object().into_iter().flatten() {
        entry[name] = detail.clone();
    }
    Ok(entry)
}
