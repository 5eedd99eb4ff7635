//! The likeliest distribution of pair scores under a hypothesis about strength.
//!
//! The method is that of Michel Van den Bergh's generalized SPRT, which fishtest uses.

use std::array;

use super::pentanomial::{SCORES, moments};

type Shares = [f64; 5];

/// The distribution with this `mean` score that best explains the shares `seen`.
pub fn with_mean(seen: &Shares, mean: f64) -> Shares {
    constrained(seen, &SCORES.map(|score| score - mean))
}

/// The same for a mean that is `lead` standard deviations above a half.
///
/// That constraint is not linear, so it is linearised around the answer so far until that settles.
pub fn with_lead(seen: &Shares, lead: f64) -> Shares {
    let mut fit = [0.2; 5];
    for _ in 0..100 {
        let (mean, variance) = moments(&fit);
        let scale = lead / variance.sqrt() / 2.0;
        let excess = SCORES.map(|x| x - 0.5 - scale * (variance + (x - mean) * (x - mean)));
        let next = constrained(seen, &excess);
        let settled = next.iter().zip(fit).all(|(new, old)| (new - old).abs() <= 1e-6 * old);
        fit = next;
        if settled {
            break;
        }
    }
    fit
}

/// The likeliest distribution under which `excess` averages zero: `seen / (1 + L excess)`.
///
/// The multiplier `L` is the root of a falling function between two poles. Newton's method finds
/// it, and bisection takes over from any step that leaves the bracket.
fn constrained(seen: &Shares, excess: &Shares) -> Shares {
    let mut low = -1.0 / excess.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let mut high = -1.0 / excess.iter().copied().fold(-f64::MIN_POSITIVE, f64::min);
    let mut multiplier = 0.0;
    for _ in 0..200 {
        let ratios = excess.map(|a| a / (1.0 + multiplier * a));
        let value: f64 = seen.iter().zip(ratios).map(|(q, r)| q * r).sum();
        let slope: f64 = seen.iter().zip(ratios).map(|(q, r)| q * r * r).sum();
        *(if value > 0.0 { &mut low } else { &mut high }) = multiplier;
        let step = value / slope;
        let newton = multiplier + step;
        // The error after a step is about the square of this share, also beside a pole.
        if ratios.iter().all(|ratio| (step * ratio).abs() < 1e-7) {
            multiplier = newton;
            break;
        }
        let next = if low < newton && newton < high { newton } else { (low + high) / 2.0 };
        if next == multiplier || excess.iter().any(|a| 1.0 + next * a <= 0.0) {
            break;
        }
        multiplier = next;
    }
    array::from_fn(|i| seen[i] / (1.0 + multiplier * excess[i]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEEN: Shares = [0.01, 0.2, 0.5, 0.25, 0.04];

    #[test]
    fn a_fit_is_a_distribution_with_the_mean_asked_for() {
        let fit = with_mean(&SEEN, 0.4);
        assert!((fit.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        assert!((moments(&fit).0 - 0.4).abs() < 1e-12);
    }

    #[test]
    fn a_fit_has_the_lead_asked_for() {
        let (mean, variance) = moments(&with_lead(&SEEN, -0.3));
        assert!(((mean - 0.5) / variance.sqrt() + 0.3).abs() < 1e-6);
    }
}
