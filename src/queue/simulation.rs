//! A whole queue played with drawn results: through its policy, its experiments and its store.

mod depth;
mod error_rates;
mod order_of_play;

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::line::Standing;
use super::policy::{Step, StepKind};
use super::store::SEED;
use super::{Change, ChangeId, Queue};
use crate::control::Control;
use crate::game::{BookSpec, Ending, EngineKind, EngineSpec, FaultKind};
use crate::kinds::shared_stage::experiment::SharedStage;
use crate::kinds::test::experiment::SprtTest;
use crate::kinds::test::plan::TestPlan;
use crate::request::{Assignments, ChangeScope, PROJECT_FILE, Project};
use crate::run::experiment::rung_above::{DEEP_NODES, RungAbove, nodes_above};
use crate::run::experiment::{Counting, Experiment, Settings};
use crate::run::shared::{ChangeSet, SharedChange, Sides};
use crate::run::{Plan, Run};
use crate::runner::{Outcome, PairSummary, Setup};
use crate::stats::Model;
use crate::stats::simulation::{PairSource, TYPICAL, rng};

const MAX_FAULTS: u64 = 10;
const OPENINGS: u64 = 1 << 40;
/// A limit at which large effects get the depth check.
const FEW_NODES: u64 = DEEP_NODES / 5;

/// The truth about some changes, which are numbered from 0.
#[derive(Clone, Default)]
struct TrueEffects {
    /// The gain of each alone.
    nelos: Vec<f64>,
    /// What the first two changes gain beyond that when they are in one engine.
    interaction: f64,
    /// What the first change seems to gain beyond that in shared games.
    in_shared_games: f64,
    /// What the first change gains beyond that with more than [`FEW_NODES`].
    with_more_nodes: f64,
    /// The first change crashes in this share of its pairs.
    crash_rate: f64,
    /// This share of the first change's pairs against the baseline are the same game twice.
    same_game_rate: f64,
    are_branches: bool,
}

struct Simulator {
    /// It holds the project file.
    folder: tempfile::TempDir,
    rng: Pcg64Mcg,
    /// By the lead in tenths of a normalized Elo.
    sources: BTreeMap<i64, PairSource>,
}

/// A queue in play.
struct Simulated {
    queue: Queue,
    truth: TrueEffects,
    /// Its pairs, each weighed by its nodes over [`DEEP_NODES`].
    cost: f64,
    depth_checks: u32,
    /// As in "shared 0 1 at short".
    steps: Vec<String>,
}

impl TrueEffects {
    fn of(nelos: &[f64]) -> Self {
        Self { nelos: nelos.to_vec(), ..Self::default() }
    }

    fn strength(&self, changes: ChangeSet) -> f64 {
        let both = changes.contains(0) && changes.contains(1);
        changes.iter().map(|change| self.nelos[change]).sum::<f64>()
            + if both { self.interaction } else { 0.0 }
    }
}

impl Simulator {
    /// Two stages whose pairs cost 1 and 5, with bounds so far apart.
    fn new(width: f64, seed: u64) -> Self {
        Self::with_first_limit(width, seed, DEEP_NODES)
    }

    /// The second stage has five times the nodes of the first.
    fn with_first_limit(width: f64, seed: u64, nodes: u64) -> Self {
        let stage = |name, nodes| format!("[[stage]]\nname = '{name}'\nnodes = {nodes}\n");
        Self::with_stages(width, seed, &(stage("short", nodes) + &stage("long", 5 * nodes)))
    }

    fn with_stages(width: f64, seed: u64, stages: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let bounds = format!("sprt = [0, {width}]\nsimplify = [-{width}, 0]");
        let text =
            format!("baseline = ['cmd=simulated']\nnodes = {DEEP_NODES}\n{bounds}\n{stages}");
        std::fs::write(folder.path().join(PROJECT_FILE), text).unwrap();
        Self { folder, rng: rng(seed), sources: BTreeMap::new() }
    }

    /// By the method of Box and Muller.
    fn normal(&mut self, mean: f64, deviation: f64) -> f64 {
        let (radius, turn): (f64, f64) = self.rng.random();
        let normal = (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * turn).cos();
        mean + deviation * normal
    }

    /// Its store is in memory. Its own seed deals the changes to the sides of shared games.
    fn queue(&mut self, truth: &TrueEffects, share: bool) -> Simulated {
        let project = Project::find(Some(self.folder.path().join(PROJECT_FILE))).unwrap();
        let mut queue =
            Queue::open(&project, &Assignments::default(), &Control::default()).unwrap();
        queue.store.set_fact(SEED, &self.rng.random::<u64>()).unwrap();
        queue.asked.list.iter_mut().for_each(|stage| stage.spec.share |= share);
        let mut simulated = Simulated {
            queue,
            truth: truth.clone(),
            cost: 0.0,
            depth_checks: 0,
            steps: Vec::new(),
        };
        (0..truth.nelos.len()).for_each(|number| simulated.add(number));
        simulated
    }

    fn shared(&mut self, truth: &TrueEffects) -> Simulated {
        let queue = self.queue(truth, true);
        self.play_out(queue)
    }

    fn alone(&mut self, truth: &TrueEffects) -> Simulated {
        let queue = self.queue(truth, false);
        self.play_out(queue)
    }

    fn play_out(&mut self, mut simulated: Simulated) -> Simulated {
        while self.play_step(&mut simulated, u64::MAX) {}
        simulated
    }

    /// At most so many pairs of the next step, if there is one. All is then read back from the store.
    fn play_step(&mut self, simulated: &mut Simulated, most_pairs: u64) -> bool {
        let Some(step) = simulated.queue.steps(1).unwrap().pop() else { return false };
        simulated.steps.push(describe(&step));
        simulated.queue.begin(&step).unwrap();
        let mut run = Run::new(self.settings(&step), PathBuf::new()).unwrap();
        let is_alone = matches!(step.kind, StepKind::Alone { .. });
        // An ordinary run would replay its stored pairs.
        if let Some(test) = (&mut *run.fold.experiment as &mut dyn Any).downcast_mut::<SprtTest>() {
            let tally = step.entries[0].test.results.tally;
            test.score = crate::run::experiment::Score::of_faultless(test.score.rules, tally);
        }
        let has_failed = |run: &Run| is_alone && run.totals().fault_count() > MAX_FAULTS;
        let nodes = step.entries[0].test.terms.limit.nodes.unwrap();
        while run.totals().jobs < most_pairs
            && !has_failed(&run)
            && let Some((index, _)) = run.fold.issue(1)
        {
            let pair = self.pair(simulated, &step, sides(&step, &run), nodes);
            run.fold.put(index, Outcome::Pair(pair));
            run.fold.count().unwrap();
        }
        self.check_depth(simulated, &step, &mut run);
        simulated.queue.record(&step, &run).unwrap();
        if has_failed(&run) {
            simulated.queue.fail(step.entries[0].change.id, &[], "faults".into()).unwrap();
        }
        simulated.queue.store.read_again().unwrap();
        true
    }

    /// Plays the whole depth check, if the run wants one.
    fn check_depth(&mut self, simulated: &mut Simulated, step: &Step, run: &mut Run) {
        let Some(plan) = run.fold.experiment.wanted_rung() else { return };
        let mut rung = RungAbove::new(plan, run.settings.counting_rules());
        let sides = sides(step, run);
        while !rung.is_finished() {
            rung.record(&Outcome::Pair(self.pair(simulated, step, sides, plan.nodes)));
        }
        run.settings.rung_above = Some(rung.result());
        run.fold.experiment.take_rung(rung.result());
        simulated.depth_checks += 1;
    }

    fn settings(&mut self, step: &Step) -> Settings {
        let first = &step.entries[0].test;
        let plan: Arc<dyn Plan> = if let StepKind::Alone { .. } = step.kind {
            let is_checked = !step.stage.spec.test.no_depth_check;
            let nodes_above = nodes_above(first.terms.limit).filter(|_| is_checked);
            Arc::new(TestPlan { sprt: first.terms.sprt, is_same_build: false, nodes_above })
        } else {
            let changes = step.entries.iter().map(|entry| SharedChange {
                needs_engine: entry.change.scope.needs_engine,
                ..SharedChange::default()
            });
            Arc::new(step.plan(step.design(changes.collect()), OPENINGS))
        };
        let kind = EngineKind::External(Default::default());
        let engine =
            EngineSpec { name: String::new(), tokens: Vec::new(), limit: first.terms.limit, kind };
        let engines = vec![engine; plan.design().map_or(2, |design| design.engines.len())];
        let mut settings = Settings {
            version: String::new(),
            started: String::new(),
            seed: first.seed,
            plan,
            setup: Setup { engines, rules: Default::default() },
            book: Some(BookSpec { len: OPENINGS, ..BookSpec::default() }),
            games: None,
            seconds: None,
            max_faults: MAX_FAULTS,
            counting: Counting::Checked,
            charges: Vec::new(),
            machines: Default::default(),
            change: None,
            sharding: None,
            rung_above: None,
        };
        step.set_caps(&mut settings, 0);
        settings
    }

    fn pair(
        &mut self,
        simulated: &mut Simulated,
        step: &Step,
        sides: Sides,
        nodes: u64,
    ) -> PairSummary {
        simulated.cost += nodes as f64 / DEEP_NODES as f64;
        let truth = &simulated.truth;
        let is_shared = matches!(step.kind, StepKind::Shared { .. });
        let by_sharing = if is_shared { truth.in_shared_games } else { 0.0 };
        let by_depth = if nodes > FEW_NODES { truth.with_more_nodes } else { 0.0 };
        let strength = |side: ChangeSet| {
            truth.strength(side) + if side.contains(0) { by_sharing + by_depth } else { 0.0 }
        };
        let lead = (10.0 * (strength(sides[0]) - strength(sides[1]))).round();
        let source = || PairSource::new(TYPICAL, Model::Normalized, lead / 10.0);
        let points =
            self.sources.entry(lead as i64).or_insert_with(source).draw(&mut self.rng) as u8;
        let mut pair = PairSummary::drawn_up([points / 2, points.div_ceil(2)]);
        // Each game has a hash of its own, as real games do.
        pair.0.iter_mut().for_each(|game| game.hash = self.rng.random());
        let Some(seat) = sides.iter().position(|side| side.contains(0)) else { return pair };
        if self.rng.random_bool(truth.crash_rate) {
            pair.0[0].white_half_points = 2 * seat as u8;
            pair.0[0].ending = Ending::Fault(FaultKind::Crash);
        } else if (sides[0] | sides[1]).len() == 1 && self.rng.random_bool(truth.same_game_rate) {
            pair.0[1] = pair.0[0];
        }
        pair
    }
}

impl Simulated {
    fn add(&mut self, number: usize) {
        let id = number as ChangeId + 1;
        let change = Change {
            id,
            first_version: id,
            name: number.to_string(),
            tokens: vec![format!("option.Change{number}=1")],
            scope: ChangeScope { needs_engine: self.truth.are_branches, ..ChangeScope::default() },
            ..Change::default()
        };
        self.queue.store.put(change).unwrap();
    }

    fn edit(&mut self, number: usize, edit: impl FnOnce(&mut Change)) {
        self.queue.update(number as ChangeId + 1, edit).unwrap();
    }

    /// In the order to merge in.
    fn accepted(&self) -> Vec<usize> {
        self.queue.line().accepted.into_iter().map(number_of).collect()
    }

    fn standing(&self, number: usize) -> Standing {
        self.queue.line().standings[&(number as ChangeId + 1)].clone()
    }
}

fn number_of(id: ChangeId) -> usize {
    id as usize - 1
}

/// The changes on each side of the run's next pair.
fn sides(step: &Step, run: &Run) -> Sides {
    let number = |place: usize| number_of(step.entries[place].change.id);
    if let Some(stage) = run.experiment_as::<SharedStage>() {
        return stage.next_sides().map(|side| side.iter().map(number).collect());
    }
    let ahead: ChangeSet = step.entries[0].test.ahead().iter().map(|&id| number_of(id)).collect();
    [ahead | ChangeSet::only(number(0)), ahead]
}

fn describe(step: &Step) -> String {
    let kind = match step.kind {
        StepKind::Pretest => "pretest",
        StepKind::Shared { .. } => "shared",
        StepKind::Alone { .. } if step.entries[0].test.on_top_of.is_some() => "recheck",
        StepKind::Alone { .. } => "alone",
    };
    let names: Vec<&str> = step.entries.iter().map(|entry| entry.change.name.as_str()).collect();
    format!("{kind} {} at {}", names.join(" "), step.stage.name)
}
