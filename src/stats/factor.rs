//! The factor by which a charge for speed scales a node limit, as a value and as text.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Ratio;

/// What a node limit is multiplied by, and the interval of the true ratio of speeds.
/// As text it is `RATIO` or `RATIO:LOW:HIGH`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factor(pub Ratio);

impl Factor {
    /// A ratio past this, or below its inverse, is surely a slip.
    pub const MAX: f64 = 1e4;
}

impl FromStr for Factor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<Vec<f64>> = text.split(':').map(|n| n.trim().parse().ok()).collect();
        let ratio = numbers.and_then(|numbers| match numbers[..] {
            [ratio] => Some(Ratio { ratio, low: ratio, high: ratio }),
            [ratio, low, high] => Some(Ratio { ratio, low, high }),
            _ => None,
        });
        let ratio = ratio.with_context(|| {
            format!("\"{text}\" is no speed ratio; write RATIO or RATIO:LOW:HIGH, as in 0.85")
        })?;
        ensure!(
            ratio.low >= 1.0 / Self::MAX && ratio.holds(ratio.ratio) && ratio.high <= Self::MAX,
            "the speed ratio {text} is out of range; it lies within its interval, and that \
             between {} and {}",
            1.0 / Self::MAX,
            Self::MAX
        );
        Ok(Self(ratio))
    }
}

impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Ratio { ratio, low, high } = self.0;
        if low == high { write!(f, "{ratio}") } else { write!(f, "{ratio}:{low}:{high}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn a_ratio_that_no_engine_has_is_refused() {
        for text in ["", "0", "-1", "nan", "inf", "1e9", "1:2:3", "1:0.9", "0,85", "1:nan:2"] {
            assert!(text.parse::<Factor>().is_err(), "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_damaged_factor_is_refused_or_reads_back(text in damaged("0.8312:0.827:0.8354")) {
            if let Ok(factor) = text.parse::<Factor>() {
                assert_eq!(factor.to_string().parse::<Factor>().unwrap(), factor);
            }
        }
    }
}
