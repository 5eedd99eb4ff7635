//! The measurements of a run in play. They go on beside the run's loop, which stores their rounds.

use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};

use super::charging::with_ways_out;
use super::meter::{Comparison, SpeedMeter};
use crate::control::Control;
use crate::game::Openings;
use crate::game::speed::Variant;
use crate::run::background::Background;
use crate::run::experiment::charge::Charge;
use crate::run::experiment::speed::SpeedSample;
use crate::run::experiment::speed_goal::{ExpectedGames, SpeedGoal};
use crate::run::experiment::{ClosingPhase, Settings};
use crate::run::{ChargedTest, Run};
use crate::runner::{Seat, cores};

/// Longer searches would leave too few rounds in the time that a comparison has.
const MOST_TIMED_NODES: u64 = 100_000;
/// Up to this limit a comparison has its usual time, and above it more in proportion.
const NODES_IN_USUAL_TIME: f64 = 20_000.0;
/// On the low side, for games that are played out.
const PLIES_A_GAME: u32 = 100;

/// Dropping it ends the work.
pub struct Measuring {
    /// Each charge as it now stands, with its place.
    news: mpsc::Receiver<(usize, Charge)>,
    work: Background<()>,
}

/// A charge to measure.
struct Task {
    place: usize,
    charge: Charge,
    seats: [Seat; 2],
    goal: SpeedGoal,
}

impl Run {
    /// Whether its next pairs need a ratio that is not known yet.
    pub fn needs_measuring(&self) -> bool {
        self.due_charges().next().is_some() && !self.fold.experiment.is_finished()
    }

    fn due_charges(&self) -> impl Iterator<Item = (usize, &Charge)> {
        let is_due = |charge: &Charge| {
            !charge.is_known()
                && (!charge.is_closing || self.fold.experiment.closing_phase().is_some())
        };
        self.settings.charges.iter().enumerate().filter(move |(_, charge)| is_due(charge))
    }
}

impl Measuring {
    pub fn start(run: &Run, openings: Arc<Openings>, control: &Control) -> Result<Self> {
        let settings = &run.settings;
        let threads = settings.machines.threads.map_or_else(cores, usize::from).max(1);
        let task = |(place, charge): (usize, &Charge)| {
            let closing = run.fold.experiment.closing_phase().filter(|_| charge.is_closing);
            let usual = [charge.seat.clone(), Seat::plain(settings.speed_baseline())];
            let goal = goal(settings, place, closing.as_ref(), threads);
            let seats = closing.map_or(usual, |closing| closing.seats);
            Task { place, charge: charge.clone(), seats, goal }
        };
        let tasks: Vec<Task> = run.due_charges().map(task).collect();
        let settings = settings.clone();
        let (sender, news) = mpsc::channel();
        let work = Background::start(control, move |control| {
            let meter = SpeedMeter {
                nodes: timed_nodes(&settings),
                threads: threads / settings.setup.cores_per_job(),
                bears_faults: true,
                rules: &settings.setup.rules,
                openings: &openings,
                seed: settings.seed,
                control,
            };
            measure(&meter, &tasks, &settings, &sender).map_err(with_ways_out)
        })?;
        Ok(Self { news, work })
    }

    /// Puts the rounds so far into the run's settings, and says whether there were new ones.
    pub fn update(&mut self, run: &mut Run) -> bool {
        let news: Vec<_> = self.news.try_iter().collect();
        let has_news = !news.is_empty();
        news.into_iter().for_each(|(place, charge)| run.settings.charges[place] = charge);
        run.fold.experiment.take_charges(&run.settings.charges);
        has_news
    }

    /// The error that has ended the work, if any.
    pub fn check(&mut self) -> Result<()> {
        self.work.take().map(drop)
    }
}

fn measure<'a>(
    meter: &SpeedMeter<'a>,
    tasks: &'a [Task],
    settings: &'a Settings,
    sender: &mpsc::Sender<(usize, Charge)>,
) -> Result<()> {
    let variant = |seat: &'a Seat| Variant {
        engine: &settings.engines()[seat.engine],
        overrides: &seat.overrides,
    };
    let comparison = |task: &'a Task| Comparison {
        pair: task.seats.each_ref().map(variant),
        goal: task.goal,
        sample: task.charge.unfinished.clone().unwrap_or_default(),
    };
    let baseline = &tasks.first().context("there is no speed to measure")?.seats[1];
    meter.control.tell(format_args!("measuring speed against {}", variant(baseline).engine.name));
    let mut finished = 0;
    meter.compare(tasks.iter().map(comparison).collect(), |index, sample, speed| {
        let Task { place, charge, seats, goal } = &tasks[index];
        let mut charge = Charge { unfinished: Some(SpeedSample::clone(sample)), ..charge.clone() };
        if let Some(speed) = speed {
            finished += 1;
            if let count @ 2.. = tasks.len() {
                let (name, ratio) = (variant(&seats[0]).name(), speed.ratio.ratio);
                meter.control.tell(format_args!("speed {finished} of {count}, {name}: {ratio:.3}"));
            }
            charge.finish(speed, goal.precision);
        }
        // The run has ended if nobody listens, and the work is then being cancelled.
        let _ = sender.send((*place, charge));
    })
}

fn timed_nodes(settings: &Settings) -> u64 {
    let nodes = settings.engines()[settings.speed_baseline()].limit.nodes;
    nodes.unwrap_or(MOST_TIMED_NODES).min(MOST_TIMED_NODES)
}

/// For the charge at this place, or for the closing test.
pub(super) fn goal(
    settings: &Settings,
    place: usize,
    closing: Option<&ClosingPhase>,
    threads: usize,
) -> SpeedGoal {
    let ChargedTest { sprt, pair_cap, ratios } = match closing {
        Some(closing) => {
            ChargedTest { sprt: Some(*closing.sprt), pair_cap: closing.most_pairs, ratios: 1 }
        }
        None => settings.plan.charged_test(place, settings.pair_cap()),
    };
    let (timed, baseline) = (timed_nodes(settings), &settings.engines()[settings.speed_baseline()]);
    let plies = settings.setup.rules.max_moves.map_or(PLIES_A_GAME, |it| it.saturating_mul(2));
    let games = ExpectedGames {
        sprt,
        most: 2.0 * pair_cap.unwrap_or(u64::MAX).min(settings.counting_rules().openings) as f64,
        most_core_seconds: settings.seconds.map_or(f64::MAX, |seconds| seconds * threads as f64),
        searches_a_game: f64::from(plies.min(PLIES_A_GAME))
            * baseline.limit.nodes.unwrap_or(timed) as f64
            / timed as f64,
        ratios: ratios as f64,
    };
    let time = SpeedGoal::USUAL_TIME.mul_f64((timed as f64 / NODES_IN_USUAL_TIME).max(1.0));
    SpeedGoal::for_games(games, time)
}
