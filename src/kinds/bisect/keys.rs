//! The spec of `plylab bisect`.

use anyhow::{Context, Result, anyhow};

use crate::request::{GamesSpec, RunSpec, Setting, SprtSpec, keys};
use crate::stats::Sprt;

keys! {
    pub struct BisectSpec {
        /// An earlier commit, which was stronger
        pub good: Setting<String> = one("REF", revision),
        /// A later one, or . for the working tree
        pub bad: Setting<String> = one("REF", revision),
        pub run: RunSpec = part(),
        pub sprt: SprtSpec = part(),
        pub games: GamesSpec = part(),
    }
}

fn revision(text: &str) -> Result<String> {
    Ok(text.strip_prefix("git=").unwrap_or(text).to_owned())
}

impl BisectSpec {
    /// The good and the bad revision.
    pub fn ends(&self) -> Result<[String; 2]> {
        let both = self.good.get().zip(self.bad.get()).map(<[String; 2]>::from);
        both.context("name both ends, as in: plylab bisect --good v36 --bad master")
    }

    /// The test of the good end against the bad one. A lower bound below 0 is raised to it, since
    /// an accept would show no drop otherwise.
    pub fn sprt(&self) -> Result<Sprt> {
        let Sprt { elo0, elo1, alpha, beta, model } = self.sprt.resolve()?;
        self.sprt.bounds.locate(match elo1 > 0.0 {
            true => Sprt::new(elo0.max(0.0), elo1, alpha, beta, model),
            false => {
                Err(anyhow!("bisect looks for a drop, so its upper bound is above 0, as in 0,5"))
            }
        })
    }
}
