//! The keys that set up an SPRT, for every command that has one.

use anyhow::{Context, Result, ensure};

use super::values::items;
use super::{Setting, keys};
use crate::stats::{Model, Sprt};

keys! {
    pub struct SprtSpec under "SPRT" {
        /// Tell a gain of ELO0 or less from one of ELO1 or more [default: 0,5]
        pub bounds: Setting<(f64, f64)> =
            written("ELO0,ELO1", bounds, written_bounds).named("sprt").with_hyphen(),
        /// The chance to accept a change that gains only ELO0 [default: 0.05]
        pub alpha: Setting<f64> = one("CHANCE", chance),
        /// The chance to reject a change that gains ELO1 [default: 0.05]
        pub beta: Setting<f64> = one("CHANCE", chance),
        /// The Elo scale of the bounds [default: normalized]
        pub model: Setting<Model> = one("normalized|logistic", str::parse::<Model>),
    }
}

impl From<Sprt> for SprtSpec {
    fn from(Sprt { elo0, elo1, alpha, beta, model }: Sprt) -> Self {
        Self {
            bounds: Some((elo0, elo1)).into(),
            alpha: Some(alpha).into(),
            beta: Some(beta).into(),
            model: Some(model).into(),
        }
    }
}

impl SprtSpec {
    pub fn resolve(&self) -> Result<Sprt> {
        let (elo0, elo1) = self.bounds.get().unwrap_or((0.0, 5.0));
        let [alpha, beta] = [&self.alpha, &self.beta].map(|rate| rate.get().unwrap_or(0.05));
        self.bounds.locate(Sprt::new(elo0, elo1, alpha, beta, self.model.get().unwrap_or_default()))
    }
}

pub(super) fn bounds(text: &str) -> Result<(f64, f64)> {
    let numbers: Option<Vec<f64>> = items(text).map(|item| item.parse().ok()).collect();
    let pair = numbers.and_then(|numbers| <[f64; 2]>::try_from(numbers).ok());
    let [low, high] = pair.context("expected two numbers, as in 0,5 or -1.75,0.25")?;
    ensure!(low.is_finite() && high.is_finite(), "the SPRT bounds are out of range");
    ensure!(low < high, "the SPRT bounds must rise, as in 0,5");
    Ok((low, high))
}

pub(super) fn written_bounds((low, high): &(f64, f64)) -> String {
    format!("{low},{high}")
}

fn chance(text: &str) -> Result<f64> {
    let chance = text.parse().ok().filter(|&chance| 0.0 < chance && chance <= 0.5);
    chance.context("it is out of range; give a chance above 0 and up to 0.5, as in --alpha 0.05")
}
