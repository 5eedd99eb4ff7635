//! What `suite --why` switches off in each engine, one at a time.

use anyhow::{Context, Result, ensure};

use crate::control::Control;
use crate::engine::{Lossy, Params};
use crate::game::external::External;
use crate::game::why::Heuristic;
use crate::game::{EngineKind, EngineSpec};
use crate::request::Word;

/// By engine. Each of `options` must be that of some UCI engine.
pub fn of(
    engines: &[EngineSpec],
    options: &[Word],
    control: &Control,
) -> Result<Vec<Vec<Heuristic>>> {
    let externals = || {
        engines.iter().filter_map(|engine| match &engine.kind {
            EngineKind::External(external) => Some(external),
            EngineKind::Builtin(_) => None,
        })
    };
    for word in options {
        let tried = externals().map(|external| of_option(external, &word.text));
        let no_engine = "it is for a UCI engine; the built-in one needs only --why";
        let found = tried.reduce(Result::or).context(no_engine).flatten();
        found.with_context(|| word.place("why-option"))?;
    }
    let of_engine = |engine: &EngineSpec| match &engine.kind {
        EngineKind::Builtin(builtin) => Ok(of_builtin(&builtin.params()?)),
        EngineKind::External(external) => {
            let mut own =
                Vec::from_iter(options.iter().flat_map(|it| of_option(external, &it.text)));
            own.sort_by(|a, b| a.name.cmp(&b.name));
            own.dedup();
            if own.is_empty() {
                control.warn(format_args!(
                    "--why finds only how deep {} must search; name the check options that switch \
                     its heuristics with --why-option NAME",
                    engine.name
                ));
            }
            Ok(own)
        }
    };
    engines.iter().map(of_engine).collect()
}

fn of_builtin(params: &Params) -> Vec<Heuristic> {
    let heuristic = |lossy: &Lossy| Heuristic {
        name: lossy.name.into(),
        without: lossy.off.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
    };
    Lossy::ALL.iter().filter(|it| it.is_on(params)).map(heuristic).collect()
}

/// It gets the value that it does not have, since an option may as well be `DisableLMR`.
fn of_option(engine: &External, name: &str) -> Result<Heuristic> {
    let (option, value) = engine.option(crate::run::varied_engine::option_name(name))?;
    let (name, kind) = (&option.name, &option.kind);
    ensure!(kind == "check", "{name} is a {kind} option, and only a check option can be switched");
    let other = (option.accept(value)? != "true").to_string();
    engine.check_option(name, &other)?;
    Ok(Heuristic { name: name.clone(), without: vec![(format!("option.{name}"), other)] })
}
