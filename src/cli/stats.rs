//! `plylab stats`.

mod flags;

use super::Exit;
pub use flags::SprtFlags;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<Exit> {
    anyhow::bail!("this command is not built yet")
}
