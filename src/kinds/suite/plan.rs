//! A suite as a kind of run: how it starts, and what it stores.

use std::collections::BTreeSet;

use anyhow::Result;

use super::experiment::{SuitePlan, SuiteRun};
use super::heuristics;
use super::keys::SuiteSpec;
use crate::chess::suite::Suite;
use crate::control::Control;
use crate::game::Start;
use crate::request::{Keyed, SessionSpec, Tokens, Word};
use crate::run::experiment::{Counting, Settings};
use crate::run::launch::roster;
use crate::run::{AnyExperiment, Launch, NewRun, Plan, Spec, engines};
use crate::runner::Setup;

/// A file that is wrong throughout must not flood the terminal.
const WARNINGS_SHOWN: usize = 20;

#[typetag::serde(name = "suite")]
impl Plan for SuitePlan {
    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let switched = self.why.iter().flatten().flatten().flat_map(|it| &it.without);
        let options =
            BTreeSet::from_iter(switched.filter_map(|(key, _)| key.strip_prefix("option.")));
        let spec = SuiteSpec {
            files: self.files.clone(),
            engines: settings.tokens_of_all(),
            min_solved: self.min_solved.into(),
            why: self.why.is_some(),
            why_option: Word::list(options),
            chess960: self.chess960,
            run: settings.run_spec(Tokens::default()),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        Box::new(SuiteRun::new(self.clone(), settings.engines().len()))
    }

    fn plays_games(&self) -> bool {
        false
    }
}

impl Spec for SuiteSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    /// A suite has no book, no adjudication and nothing random.
    fn prepare(&self, control: &Control) -> Result<NewRun> {
        let SuiteSpec { files, engines, min_solved, why, why_option, chess960, run } = self.clone();
        let Suite { problems, skipped, warnings } = Suite::load(&files, chess960)?;
        let roster = roster(&run, &engines, control)?;
        let (first, rules) = (Start::new(&problems[0].position, &[]), run.rules());
        let setup = Setup { engines: engines::prepare(roster, &first, &rules, control)?, rules };
        let is_asked_why = why || !why_option.is_empty();
        let why = is_asked_why.then(|| heuristics::of(&setup.engines, &why_option, control));
        let why = why.transpose()?;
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
        .with_plan(SuitePlan { files, chess960, min_solved, skipped, problems, why })
    }
}

fn warn_of_first(mut warnings: impl ExactSizeIterator<Item = String>, control: &Control) {
    warnings.by_ref().take(WARNINGS_SHOWN).for_each(|warning| control.warn(warning));
    if warnings.len() > 0 {
        control.warn(format_args!("and {} more like these", warnings.len()));
    }
}
