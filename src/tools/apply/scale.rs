//! A fraction in the source that the engine offers as a whole number, as 0.94 is offered as 94.

use std::ops::RangeInclusive;

use super::NewValue;
use super::literal::{Literal, LiteralValue, NumberForm, number};

/// A smaller number among a macro's arguments is more likely a step.
const LEAST_SCALE: f64 = 10.0;

/// A value in the source, and the numbers that stand beside it.
pub struct Site<'a> {
    pub literal: &'a Literal,
    pub range: Option<RangeInclusive<f64>>,
    pub others: &'a [f64],
}

impl Site<'_> {
    /// The factor by which the source's value becomes `setting`, if there is one.
    pub fn scale_to(&self, setting: &str, option: &NewValue) -> Option<f64> {
        let value = &self.literal.value;
        let gives_it = |&scale: &f64| match (value.as_number(), number(setting)) {
            (Some(value), Some(whole)) if scale != 1.0 => {
                // An engine may round the product or cut it off, in 64 bits or in 32.
                let narrow = f64::from(value as f32 * scale as f32);
                [(value * scale).round(), (value * scale).trunc(), narrow.trunc()].contains(&whole)
            }
            _ => value.equals(setting),
        };
        self.likely_scales(option).into_iter().find(gives_it)
    }

    /// The likeliest comes first, which decides for a value of 0.
    fn likely_scales(&self, option: &NewValue) -> Vec<f64> {
        let LiteralValue::Number { value, notation, .. } = self.literal.value else {
            return vec![1.0];
        };
        let ends = self.range.as_ref().map(|range| [*range.start(), *range.end()]);
        let is_fraction =
            notation == NumberForm::Float || ends.iter().flatten().any(|end| end.fract() != 0.0);
        let is_whole = |setting: &String| number(setting).is_some_and(|it| it.fract() == 0.0);
        if !(is_fraction && is_whole(&option.from) && is_whole(&option.to)) {
            return vec![1.0];
        }
        let given = self.others.iter().copied().filter(|&other| other >= LEAST_SCALE);
        let is_no_step = |scale: &f64| ends.is_some_and(|[min, max]| *scale > max - min);
        let is_exact = |scale: &f64| (value * scale - (value * scale).round()).abs() < 1e-6;
        // Between whole numbers, a factor of ten is more likely an edit.
        let powers = (if value.fract() == 0.0 { 2 } else { 1 }..=6).map(|n| 10_f64.powi(n));

        let mut scales = Vec::from_iter(ends.zip(option.range).and_then(scale_of_ranges));
        scales.extend(given.clone().filter(|scale| value == 0.0 && is_no_step(scale)));
        scales.push(1.0);
        scales.extend(given.chain(powers.filter(is_exact)));
        scales
    }
}

/// The factor that turns the range in the source into the one that the engine declares.
fn scale_of_ranges(([min, max], (its_min, its_max)): ([f64; 2], (f64, f64))) -> Option<f64> {
    let scale = ((its_max - its_min) / (max - min)).round();
    let agree = (min * scale - its_min).abs() < 1.0 && (max * scale - its_max).abs() < 1.0;
    (scale >= 1.0 && agree).then_some(scale)
}
