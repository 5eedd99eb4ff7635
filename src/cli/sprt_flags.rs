//! The flags that set up an SPRT, for every command that has one.

use anyhow::{Context, Result, ensure};

use crate::stats::{Model, Sprt};

#[derive(clap::Args, Clone, Debug, Default)]
pub struct SprtFlags {
    /// Tell a gain of ELO0 or less from one of ELO1 or more [default: 0,5]
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true, value_parser = bounds)]
    #[arg(help_heading = "SPRT")]
    pub sprt: Option<(f64, f64)>,
    /// The chance to accept a change that gains only ELO0 [default: 0.05]
    #[arg(long, value_name = "CHANCE", allow_negative_numbers = true, value_parser = chance)]
    #[arg(help_heading = "SPRT")]
    pub alpha: Option<f64>,
    /// The chance to reject a change that gains ELO1 [default: 0.05]
    #[arg(long, value_name = "CHANCE", allow_negative_numbers = true, value_parser = chance)]
    #[arg(help_heading = "SPRT")]
    pub beta: Option<f64>,
    /// The Elo scale of the bounds [default: normalized]
    #[arg(long, value_name = "normalized|logistic", help_heading = "SPRT")]
    pub model: Option<Model>,
}

impl SprtFlags {
    pub fn resolve(&self) -> Result<Sprt> {
        let (elo0, elo1) = self.sprt.unwrap_or((0.0, 5.0));
        let [alpha, beta] = [self.alpha, self.beta].map(|rate| rate.unwrap_or(0.05));
        Sprt::new(elo0, elo1, alpha, beta, self.model.unwrap_or_default())
    }
}

/// The items of a list as other tools print it: `1,2`, `[1, 2]`, `<1,2>` or `1 2`.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let list = list.trim().trim_start_matches(['[', '(', '{', '<']);
    let list = list.trim_end_matches([']', ')', '}', '>']);
    list.split([',', ';']).flat_map(|item| match item.trim() {
        "" => vec![""],
        item => item.split_whitespace().collect(),
    })
}

fn bounds(text: &str) -> Result<(f64, f64)> {
    let numbers: Option<Vec<f64>> = items(text).map(|item| item.parse().ok()).collect();
    let pair = numbers.and_then(|numbers| <[f64; 2]>::try_from(numbers).ok());
    let [low, high] = pair.context("expected two numbers, as in 0,5 or -1.75,0.25")?;
    ensure!(low.is_finite() && high.is_finite(), "the SPRT bounds are out of range");
    ensure!(low < high, "the SPRT bounds must rise, as in 0,5");
    Ok((low, high))
}

/// Checked as it is read, so that a config's slip is named with its line.
fn chance(text: &str) -> Result<f64> {
    let chance = text.parse().ok().filter(|&chance| 0.0 < chance && chance <= 0.5);
    chance.context("it is out of range; give a chance above 0 and up to 0.5, as in --alpha 0.05")
}
