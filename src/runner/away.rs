//! Sets a run's engines up on another machine than the one that began it, as a worker or a shard does.

use std::path::Path;

use anyhow::{Context, Result};

use super::Setup;
use crate::control::Control;
use crate::game::external::{EngineFiles, Fetch};
use crate::game::{EngineKind, EngineSpec};

/// Where this machine gets what it lacks.
pub struct EngineSource<'a> {
    pub run_dir: &'a Path,
    /// By the engine's place in the setup.
    pub needs: &'a dyn Fn(usize) -> Result<EngineFiles>,
    pub fetch: Fetch<'a>,
}

impl EngineSource<'_> {
    /// Each engine, proved, and whether it runs from another place than it did. If one revision
    /// must be built here, all are, since builds for different processors would differ in speed.
    pub fn engines(&self, setup: &Setup, control: &Control) -> Result<Vec<(EngineSpec, bool)>> {
        let all = |builds| {
            let each = |index| self.engine(setup, index, builds, control).map_err(|e| (index, e));
            (0..setup.engines.len()).map(each).collect::<Result<Vec<_>, _>>()
        };
        all(false).or_else(|(index, error)| {
            control.cancel.check()?;
            if !setup.engines[index].is_revision() {
                return Err(error);
            }
            control.tell(format_args!("{error:#}; building the engines here"));
            let context = format!("{error:#}; nor does a build on this worker serve");
            all(true).map_err(|(_, error)| error.context(context))
        })
    }

    fn engine(
        &self,
        setup: &Setup,
        index: usize,
        may_build: bool,
        control: &Control,
    ) -> Result<(EngineSpec, bool)> {
        control.cancel.check()?;
        let mut engine = setup.engines[index].clone();
        let builds = may_build && engine.is_revision();
        let is_in_place = !builds && engine.is_in_place();
        if is_in_place {
            engine.verify(Some(self.run_dir), control)?;
        }
        if matches!(engine.kind, EngineKind::Builtin(_)) {
            return Ok((engine, false));
        }
        let context = format!("engine \"{}\"", engine.name);
        let set_up = |needs| {
            if !is_in_place {
                engine.install(&needs, builds, self.fetch, control)?;
            }
            engine.prove(&needs, &setup.rules, control)
        };
        (self.needs)(index).and_then(set_up).context(context)?;
        Ok((engine, !is_in_place))
    }
}
