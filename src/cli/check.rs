//! `plylab check`.

use anyhow::Result;

use super::{Exit, output, signals};
use crate::tools::check::keys::CheckSpec;
use crate::tools::check::prepare::check;
use crate::tools::check::report::CheckFindings;

pub fn run(spec: CheckSpec) -> Result<Exit> {
    let (format, file) = (spec.document.format()?, spec.document.output.get());

    let (name, result) = check(&spec.check, &signals::control(spec.document.quiet)?)?;
    let found = CheckFindings::new(name, result);
    output::write_document(file.as_deref(), format, &found.document(), &found)?;
    Ok(if found.passed { Exit::Done } else { Exit::Rejected })
}
