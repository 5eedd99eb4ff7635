//! `plylab speed`.

use anyhow::Result;

use super::flags::Configured;
use super::{Exit, output, signals};
use crate::render;
use crate::tools::speed::keys::SpeedSpec;
use crate::tools::speed::{compare, report as speed};

pub fn run(args: Configured<SpeedSpec>) -> Result<Exit> {
    let spec = SpeedSpec::of_command(&args.assignments("speed")?)?;
    let result = compare(&spec, &signals::control(spec.run.session.quiet)?)?;
    if spec.run.session.json {
        output::print_json(&speed::json(&result))?;
    } else {
        output::print(render::text(&speed::document(&result)))?;
    }
    Ok(if result.is_too_slow() { Exit::Rejected } else { Exit::Done })
}
