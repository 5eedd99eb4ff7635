//! The report of `plylab suite`.

use super::Study;
use crate::experiment::{Settings, suite::Plan};

pub fn study(_: &Plan, _: &Settings) -> anyhow::Result<Box<dyn Study>> {
    anyhow::bail!("this kind of run is not built yet")
}
