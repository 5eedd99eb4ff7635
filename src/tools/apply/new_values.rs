//! The values that a tune or a sweep found, for `plylab apply`.

use anyhow::{Context, Result, bail, ensure};

use super::NewValue;
use crate::kinds::sweep::experiment::Sweep;
use crate::kinds::tune::experiment::Tune;
use crate::run::Run;
use crate::run::varied_engine::{VariedEngine, option_name};

impl Run {
    pub fn new_values(&self) -> Result<Vec<NewValue>> {
        let dir = self.dir.display();
        let engine =
            self.settings.engines().get(1).and_then(|engine| VariedEngine::new(engine).ok());
        let value = |key: &str, from, to| {
            let range = engine.as_ref().and_then(|it| it.numeric(key).ok()?.range);
            NewValue { name: option_name(key).into(), from, to, range }
        };
        ensure!(!self.is_playing, "{dir} is still playing; let it end, or stop it first");
        match (self.experiment_as::<Tune>(), self.experiment_as::<Sweep>()) {
            (Some(tune), _) if tune.plan.table.is_some() => bail!(
                "{dir} tuned a whole LMR table, which has no one value to replace; `plylab params \
                 {dir}/tuned.toml` lists its values, and with `--lmr-table --format c` or `rust` \
                 prints the table as an array"
            ),
            (Some(tune), _) => {
                let values = tune.plan.parameters.iter().zip(tune.tuning.values());
                let values = values.map(|(parameter, to)| {
                    value(&parameter.key, parameter.usable_start().to_string(), to.to_string())
                });
                Ok(values.collect())
            }
            (_, Some(sweep)) => {
                let winner = (sweep.winner())
                    .with_context(|| format!("the sweep in {dir} has no winner to apply"))?;
                let baseline = VariedEngine::new(&self.settings.engines()[1])?;
                let values = sweep.overrides(winner).into_iter();
                values.map(|(key, to)| Ok(value(&key, baseline.in_force(&key)?, to))).collect()
            }
            _ => bail!(
                "{dir} is a run of `plylab {}`; only a tune or a sweep has values to apply",
                self.settings.plan.command()
            ),
        }
    }
}
