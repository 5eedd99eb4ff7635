//! Prepares a run of `measure`: its changes, which of them take turns, and their engines.

use anyhow::{Context, Result, ensure};

use super::keys::MeasureSpec;
use super::plan::MeasurePlan;
use crate::control::Control;
use crate::input::printable;
use crate::request::{ChangeRequest, RunSpec, SessionSpec, Tokens};
use crate::run::shared::combine::{Clash, Combiner, Obstacle};
use crate::run::shared::{Design, MAX_CHANGES, SharedChange};
use crate::run::{Launch, NewRun, Spec};

const DEFAULT_GAMES: u64 = 4_000;

impl Spec for MeasureSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        let under = |run: &RunSpec| prepare(&Self { run: run.clone(), ..self.clone() }, control);
        self.ladder.prepare(&self.run, &self.changes, under)
    }
}

fn prepare(spec: &MeasureSpec, control: &Control) -> Result<NewRun> {
    ensure!(
        !spec.changes.is_empty(),
        "name what to measure, as in: plylab measure --each textbook --change null_move.r=3 \
         --change lmr.enabled=false"
    );
    ensure!(
        spec.changes.len() <= MAX_CHANGES,
        "one set of games measures at most {MAX_CHANGES} changes, not {}; split them over two runs",
        spec.changes.len()
    );
    let requests = spec.changes.iter().map(|tokens| ChangeRequest::read(&spec.run, tokens));
    let requests: Vec<ChangeRequest> = requests.collect::<Result<_>>()?;

    let mut launch = Launch::of_games(&spec.run, &spec.games.for_no_verdict(), &[], control)?;
    let mut combiner = Combiner::new(&spec.run, &launch, control)?;
    for (tokens, request) in spec.changes.iter().zip(requests) {
        let name = unique(name(tokens, &request), &combiner.described);
        request.warnings.iter().for_each(|warning| control.warn(warning));
        if request.changes_nothing() {
            control.warn(format_args!("{name} changes nothing: the engine has that value already"));
        }
        let place = format!("change \"{name}\"");
        combiner.add(name, request).context(place)?;
    }

    let mut changes = combiner.described.clone();
    let mut clashes = combiner.clashing_branches()?;
    let design = loop {
        for Clash { changes: pair, why } in clashes.drain(..) {
            control.warn(format_args!("{why}\nThey take turns, so each gets fewer of the games."));
            SharedChange::separate(&mut changes, pair);
        }
        let mut design = Design::new(changes.clone());
        if launch.is_charged() {
            design.add_engines_of_one_change();
        }
        match combiner.engines(&design) {
            Ok(engines) => {
                launch.setup.engines = engines;
                break design;
            }
            Err(Obstacle::Clash(clash)) => clashes.push(clash),
            Err(Obstacle::Change(change, error)) => {
                return Err(error.context(format!("change \"{}\"", changes[change].name)));
            }
            Err(Obstacle::Other(error)) => return Err(error),
        }
    };
    launch.games = launch.games.or((!spec.run.session.time.is_set()).then_some(DEFAULT_GAMES));
    launch.with_plan(MeasurePlan(design))
}

/// Its `name=`, else its branch, else its tokens.
fn name(tokens: &Tokens, request: &ChangeRequest) -> String {
    let given = request.engine.name.clone().filter(|_| request.has_name);
    let branch = request.is_branch.then(|| request.engine.external.label());
    printable(&given.or(branch).unwrap_or_else(|| tokens.to_string()))
}

fn unique(name: String, earlier: &[SharedChange]) -> String {
    let numbered = (2..).map(|number| format!("{name} #{number}"));
    let mut names = std::iter::once(name.clone()).chain(numbered);
    names.find(|name| earlier.iter().all(|change| change.name != *name)).unwrap_or_default()
}
