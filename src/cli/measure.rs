//! `plylab measure`.

use anyhow::Result;

use super::flags::Configured;
use super::play::{self, Terminal};
use super::{Exit, signals};
use crate::kinds::measure::keys::MeasureSpec;
use crate::kinds::measure::prepare as measure;

pub fn run(args: &Configured<MeasureSpec>) -> Result<Exit> {
    let spec = args.read("measure")?;
    let quiet = spec.run.session.quiet;
    let control = signals::control(quiet)?;
    let ended = measure::prepare(&spec, &control)?.play(&control, &mut Terminal::new(quiet))?;
    Ok(play::print(ended, &spec.run.session))
}
