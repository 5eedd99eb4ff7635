//! The values of one `--vary`: a list of single values and ranges.

use anyhow::{Context, Result, ensure};

const MAX_VALUES: usize = 2000;

/// `a,b,1..4,1.5..3:0.5` as its values, in order. A range includes both its ends.
pub fn expand(list: &str) -> Result<Vec<String>> {
    let mut values = Vec::new();
    for item in list.split(',').map(str::trim) {
        ensure!(!item.is_empty(), "a value is missing; write a list as 1,2,4 and a range as 1..4");
        match item.split_once("..") {
            // A path may hold two dots as well.
            Some((first, rest)) if first.trim().parse::<f64>().is_ok() && !rest.contains('/') => {
                values.extend(range(first, rest).with_context(|| format!("the range {item}"))?);
            }
            _ => values.push(item.to_owned()),
        }
        ensure!(values.len() <= MAX_VALUES, "more than the limit of {MAX_VALUES} values");
    }
    Ok(values)
}

fn range(first: &str, rest: &str) -> Result<Vec<String>> {
    ensure!(!rest.starts_with('.'), "write it with two dots, as in 1..4 or 0..0.5:0.1");
    let rest = rest.strip_prefix('=').unwrap_or(rest);
    let (last, step) = rest.split_once(':').map_or((rest, None), |(a, b)| (a, Some(b)));
    let (first, last, given_step) = (number(first)?, number(last)?, step.map(number).transpose()?);
    ensure!(first <= last, "it is empty; put the smaller end first");
    ensure!(
        given_step.is_some() || (first.fract() == 0.0 && last.fract() == 0.0),
        "it needs a step, as in 1.5..3:0.5"
    );
    let step = given_step.unwrap_or(1.0);
    ensure!(step > 0.0, "its step must be above zero");
    // The slack keeps the last value of 0..0.3:0.1, which binary fractions would lose.
    let steps = ((last - first) / step + 1e-9).floor();
    ensure!(steps < MAX_VALUES as f64, "more than the limit of {MAX_VALUES} values");
    let decimals = decimals(first).max(decimals(step));
    let value = |n: u32| number(&format!("{:.decimals$}", first + f64::from(n) * step));
    (0..=steps as u32).map(|n| Ok((value(n)? + 0.0).to_string())).collect()
}

fn number(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.with_context(|| format!("\"{}\" is no number", text.trim()))
}

fn decimals(number: f64) -> usize {
    number.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn lists_and_ranges_give_the_values_that_a_person_would_write() {
        for (list, values) in [
            ("1..4", "1 2 3 4"),
            ("1..=2, 8", "1 2 8"),
            ("1.5..3:0.5", "1.5 2 2.5 3"),
            ("-0.3..0.3:0.1", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"),
            ("0..10:4", "0 4 8"),
            ("log,../a.csv,b..csv,hash+killers", "log ../a.csv b..csv hash+killers"),
        ] {
            assert_eq!(expand(list).unwrap().join(" "), values);
        }
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_damaged_list_is_refused_or_gives_a_few_values(list in damaged("-1.5..3e1:0.5,see,10..12")) {
            if let Ok(values) = expand(&list) {
                prop_assert!((1..=MAX_VALUES).contains(&values.len()));
                prop_assert!(values.iter().all(|value| !value.is_empty() && value != "NaN"));
            }
        }
    }
}
