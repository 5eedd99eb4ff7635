//! The values that a tune or a sweep found, for `plylab apply`.

use anyhow::{Context, Result, ensure};

use super::NewValue;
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
        if let Some(tune) = self.experiment_as::<Tune>() {
            ensure!(
                tune.plan.table.is_none(),
                "{dir} tuned a whole LMR table, which has no one value to replace; `plylab params \
                 {dir}/tuned.toml` lists its values, and with `--lmr-table --format c` or `rust` \
                 prints the table as an array"
            );
            let values = tune.plan.parameters.iter().zip(tune.tuning.values());
            let values = values.map(|(parameter, to)| {
                value(&parameter.key, parameter.usable_start().to_string(), to.to_string())
            });
            return Ok(values.collect());
        }
        let command = self.settings.plan.command();
        ensure!(
            command == "sweep",
            "{dir} is a run of `plylab {command}`; only a tune or a sweep has values to apply"
        );
        let winner = (self.fold.experiment.winning_values())
            .with_context(|| format!("the sweep in {dir} has no winner to apply"))?;
        let baseline = VariedEngine::new(&self.settings.engines()[1])?;
        winner.into_iter().map(|(key, to)| Ok(value(&key, baseline.in_force(&key)?, to))).collect()
    }
}
