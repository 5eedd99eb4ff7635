//! Prepares a run of `plylab suite`.

use anyhow::Result;

use super::experiment::SuitePlan;
use super::keys::SuiteSpec;
use crate::chess::suite::Suite;
use crate::control::Control;
use crate::game::Start;
use crate::request::SessionSpec;
use crate::run::experiment::Counting;
use crate::run::launch::roster;
use crate::run::{Launch, NewRun, Spec, engines};
use crate::runner::Setup;

/// A file that is wrong throughout must not flood the terminal.
const WARNINGS_SHOWN: usize = 20;

impl Spec for SuiteSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        prepare(self, control)
    }
}

/// A suite has no book, no adjudication and nothing random.
fn prepare(spec: &SuiteSpec, control: &Control) -> Result<NewRun> {
    let SuiteSpec { files, engines, min_solved, chess960, run } = spec.clone();
    let Suite { problems, skipped, warnings } = Suite::load(&files, chess960)?;
    let roster = roster(&run, &engines, control)?;
    let (first, rules) = (Start::new(&problems[0].position, &[]), run.rules());
    let setup = Setup { engines: engines::prepare(roster, &first, &rules, control)?, rules };
    warn_of_first(skipped.iter().map(|line| format!("skipped {line}")), control);
    warn_of_first(warnings.into_iter(), control);
    let (problems, min_solved) = (problems.into(), min_solved.get());
    Launch {
        spec: &run,
        setup,
        book: None,
        first_start: first,
        seed: 0,
        games: None,
        counting: Counting::Checked,
        change: None,
        charge: None,
    }
    .with_plan(SuitePlan { files, chess960, min_solved, skipped, problems })
}

fn warn_of_first(mut warnings: impl ExactSizeIterator<Item = String>, control: &Control) {
    warnings.by_ref().take(WARNINGS_SHOWN).for_each(|warning| control.warn(warning));
    if warnings.len() > 0 {
        control.warn(format_args!("and {} more like these", warnings.len()));
    }
}
