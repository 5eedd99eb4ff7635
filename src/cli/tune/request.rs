//! What the user asks to tune, and the parameter that it becomes once the engine has had its say.

use anyhow::{Context, Result, bail, ensure};

use crate::cli::subject::Subject;
use crate::experiment::tune::Parameter;

/// Keeps every product in the schedule finite, and whole numbers exact.
const LARGEST: f64 = 1e15;
const SMALLEST_STEP: f64 = 1e-12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The start of a message about it.
    pub place: String,
    pub key: String,
    /// Only OpenBench's lines say.
    pub is_integer: Option<bool>,
    /// Start, min, max, c_end and r_end.
    pub numbers: [Option<f64>; 5],
}

impl Request {
    /// `KEY[=START,MIN,MAX[,C_END[,R_END]]]`; an empty field keeps its default.
    pub fn from_flag(text: &str, place: String) -> Result<Self> {
        let (key, list) = text.split_once('=').unwrap_or((text, ""));
        let fields: Vec<&str> = list.split(',').map(str::trim).collect();
        ensure!(
            matches!(fields.len(), 1 | 3..=5),
            "{place}: expected KEY=START,MIN,MAX[,C_END[,R_END]], as in lmr.divisor=2.25,1,4"
        );
        let numbers = numbers(&fields).with_context(|| place.clone())?;
        Ok(Self { place, key: key.trim().into(), is_integer: None, numbers })
    }

    /// For a tuning of `pairs`.
    pub fn resolve(&self, subject: &Subject, pairs: u64) -> Result<Parameter> {
        let key = subject.key(&self.key)?;
        let numeric = subject.numeric(&key)?;
        ensure!(
            !numeric.is_integer || self.is_integer != Some(false),
            "{key} takes whole numbers, so its type is int"
        );
        let [start, min, max, c_end, r_end] = self.numbers;
        let unknown =
            || format!("the engine gives no number or range for {key}; give START,MIN,MAX");
        let start = start.or(number(&subject.in_force(&key)?).ok()).with_context(unknown)?;
        let min = min.or(numeric.range.map(|range| range.0)).with_context(unknown)?;
        let max = max.or(numeric.range.map(|range| range.1)).with_context(unknown)?;
        let is_integer = self.is_integer.unwrap_or(numeric.is_integer);
        // Fishtest's lines often hold fractional ends, and a fractional start from an earlier tune.
        let (min, max) = if is_integer { (min.ceil(), max.floor()) } else { (min, max) };
        // A twentieth of the range is fishtest's habit; the registry's ranges are too wide for it.
        let usual_step =
            numeric.step.map_or((max - min) / 20.0, |step| step.min((max - min) / 4.0));
        let (c_end, r_end) = (c_end.unwrap_or(usual_step), r_end.unwrap_or(usual_rate(pairs)));
        let parameter = Parameter { key, is_integer, start, min, max, c_end, r_end };
        check(&parameter)?;
        for end in [min, max] {
            subject.setting(&parameter.key, &end.to_string())?;
        }
        Ok(parameter)
    }
}

/// Fishtest's 0.002 suits 10,000 pairs and more; a shorter tune must learn faster to get anywhere.
fn usual_rate(pairs: u64) -> f64 {
    (20.0 / pairs as f64 * 1e4).round().clamp(20.0, 200.0) / 1e4
}

fn check(&Parameter { start, min, max, c_end, r_end, .. }: &Parameter) -> Result<()> {
    ensure!(min < max, "the range {min} to {max} is empty; the order is START,MIN,MAX");
    ensure!(
        (min..=max).contains(&start),
        "the start {start} is outside its range, {min} to {max}; the order is START,MIN,MAX"
    );
    ensure!(min >= -LARGEST && max <= LARGEST, "a range must lie within ±{LARGEST:e}");
    ensure!(c_end >= SMALLEST_STEP, "the step C_END is {c_end}; it must be above zero");
    ensure!(c_end <= max - min, "the step C_END, {c_end}, is wider than the range {min} to {max}");
    ensure!(
        r_end > 0.0 && r_end <= 1.0,
        "the rate R_END is {r_end}; it must be above zero and at most 1"
    );
    Ok(())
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
    let plain = text.trim().replace(',', ".").replace('−', "-");
    let number = plain.parse().ok().filter(|number: &f64| number.is_finite());
    number.with_context(|| format!("\"{text}\" is no number"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::Params;
    use crate::input::{damaged, seeded};

    fn resolve(text: &str, pairs: u64) -> Result<Parameter> {
        let params = Box::new(Params::preset("textbook").unwrap());
        let subject = Subject::Builtin { params };
        Request::from_flag(text, String::new())?.resolve(&subject, pairs)
    }

    #[test]
    fn what_is_left_out_comes_from_the_engine() {
        let r = resolve("Null_Move.R", 10_000).unwrap();
        assert_eq!((r.key.as_str(), r.is_integer, r.start, r.min), ("null_move.r", true, 2.0, 0.0));
        assert_eq!((r.c_end, r.r_end), (1.0, 0.002));
        let divisor = resolve("lmr.divisor=,1,4,0.5", 2000).unwrap();
        assert_eq!(
            (divisor.start, divisor.max, divisor.c_end, divisor.r_end),
            (2.25, 4.0, 0.5, 0.01)
        );
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_damaged_flag_is_refused_or_usable(text in damaged("lmr.base=0.75,-1,3e0,0.25,0.002")) {
            if let Ok(p) = resolve(&text, 100) {
                prop_assert!(p.min < p.max && (p.min..=p.max).contains(&p.usable(p.start)));
                prop_assert!(p.c_end > 0.0 && p.r_end > 0.0);
            }
        }
    }
}
