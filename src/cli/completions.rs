//! `plylab completions` and `plylab man`.

use super::Exit;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<Exit> {
    anyhow::bail!("this command is not built yet")
}

pub fn man() -> anyhow::Result<Exit> {
    anyhow::bail!("this command is not built yet")
}
