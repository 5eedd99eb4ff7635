//! The report of `plylab tune`.

use super::Study;
use crate::experiment::{Settings, tune::Plan};

pub fn study(_: &Plan, _: &Settings) -> anyhow::Result<Box<dyn Study>> {
    anyhow::bail!("this kind of run is not built yet")
}
