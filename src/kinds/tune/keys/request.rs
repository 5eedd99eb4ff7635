//! One number that the user asks to tune, before the engine has had its say.

use anyhow::{Context, Result, bail, ensure};

use crate::engine::LMR_TABLE;
use crate::input::cell_number;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterRequest {
    /// The start of a message about it.
    pub place: String,
    pub key: String,
    /// Only OpenBench's lines say.
    pub is_integer: Option<bool>,
    /// Start, min, max, c_end and r_end.
    pub numbers: [Option<f64>; 5],
}

impl ParameterRequest {
    /// `KEY[=START,MIN,MAX[,C_END[,R_END]]]`; an empty field keeps its default.
    pub fn from_flag(text: &str, place: String) -> Result<Self> {
        let (key, list) = text.split_once('=').unwrap_or((text, ""));
        let fields: Vec<&str> = list.split(',').map(str::trim).collect();
        ensure!(
            list.is_empty() || !key.trim().eq_ignore_ascii_case(LMR_TABLE),
            "{place}: {LMR_TABLE} takes no value here; to start from a table, give --engine {LMR_TABLE}=FILE"
        );
        ensure!(
            matches!(fields.len(), 1 | 3..=5),
            "{place}: expected KEY=START,MIN,MAX[,C_END[,R_END]], as in lmr.divisor=2.25,1,4"
        );
        let numbers = numbers(&fields).with_context(|| place.clone())?;
        Ok(Self { place, key: key.trim().into(), is_integer: None, numbers })
    }
}

/// Up to five fields, of which any may be empty.
pub fn numbers(fields: &[impl AsRef<str>]) -> Result<[Option<f64>; 5]> {
    let has_commas = fields.iter().any(|field| field.as_ref().contains(','));
    if let Some(field) =
        fields.iter().map(AsRef::as_ref).find(|field| has_commas && may_be_thousands(field))
    {
        bail!("\"{field}\" may be thousands or a fraction; write it as in 1500 or 1.5");
    }
    let mut numbers = [None; 5];
    for (slot, field) in numbers.iter_mut().zip(fields) {
        *slot = Some(field.as_ref()).filter(|field| !field.is_empty()).map(number).transpose()?;
    }
    Ok(numbers)
}

fn may_be_thousands(field: &str) -> bool {
    field.trim_start_matches(['-', '−', '+']).split_once([',', '.']).is_some_and(|(whole, rest)| {
        matches!(whole.parse(), Ok(1..1000)) && rest.len() == 3 && rest.parse::<u16>().is_ok()
    })
}

/// With a decimal point or comma, and a hyphen or a typographic minus.
pub fn number(text: &str) -> Result<f64> {
    cell_number(text.trim()).with_context(|| format!("\"{text}\" is no number"))
}
