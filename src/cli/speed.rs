//! `plylab speed`.

use anyhow::Result;

use super::flags::Configured;
use super::{Exit, output, signals};
use crate::render;
use crate::tools::speed::compare;
use crate::tools::speed::keys::SpeedSpec;
use crate::tools::speed::report::SpeedFindings;

pub fn run(args: Configured<SpeedSpec>) -> Result<Exit> {
    let spec = SpeedSpec::of_command(&args.assignments("speed")?)?;
    let result = compare(&spec, &signals::control(spec.run.session.quiet)?)?;
    let found = SpeedFindings::new(&result);
    output::show(spec.run.session.json, &found, render::text(&found.document()))?;
    Ok(if result.is_too_slow() { Exit::Rejected } else { Exit::Done })
}
