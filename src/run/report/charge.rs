//! What a run was charged for speed, and the figures of any comparison of speeds.

use serde::Serialize;

use super::figures::tenths;
use crate::render::{Document, Table};
use crate::run::Run;
use crate::run::experiment::charge::Charge;
use crate::run::experiment::speed::{Speed, elo_of_speed};
use crate::stats::Ratio;

/// One engine's speed against another's.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SpeedFigures {
    #[serde(flatten)]
    ratio: Ratio,
    /// Whether every move, score, depth and node count was equal. Under `--speed-ratio` it is `null`.
    same_search: Option<bool>,
    /// What the ratio is worth, at 140 Elo for twice the speed.
    elo: f64,
    elo_error: f64,
    /// The limit of each search, and how much was timed. They are absent under `--speed-ratio`.
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rounds: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    search_seconds: Option<f64>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Charged {
    /// The charged engine, and the factor by which its limit was multiplied.
    engine: String,
    factor: f64,
    #[serde(flatten)]
    speed: SpeedFigures,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Charges {
    /// The charge of the closing test, of a sweep's best candidate, or else of the first engine.
    speed: Charged,
    /// One for each engine that is charged for speed. Both are absent until some ratio is known.
    charges: Vec<Charged>,
}

impl SpeedFigures {
    pub fn new(ratio: Ratio, measured: Option<&Speed>) -> Self {
        Self {
            ratio,
            same_search: measured.map(|speed| speed.same_search),
            elo: elo_of_speed(ratio.ratio),
            elo_error: elo_of_speed(ratio.high / ratio.low) / 2.0,
            nodes: measured.map(|speed| speed.nodes),
            rounds: measured.map(|speed| speed.rounds),
            search_seconds: measured.map(|speed| speed.seconds[0] + speed.seconds[1]),
        }
    }
}

pub fn interval(Ratio { ratio, low, high }: &Ratio) -> String {
    format!("{ratio:.3} ({low:.3} to {high:.3}, 95%)")
}

impl Charges {
    pub fn of(run: &Run) -> Option<Self> {
        let main = run.main_charge()?;
        let charged = |charge: &Charge| {
            let measured = charge.measured.as_ref();
            let ratio = measured.map_or(charge.factor.0, |speed| speed.ratio);
            let elo_error = charge.factor.elo_error();
            let speed = SpeedFigures { elo_error, ..SpeedFigures::new(ratio, measured) };
            Charged { engine: name(run, charge), factor: charge.factor.0.ratio, speed }
        };
        let is_in_use = |it: &&Charge| it.is_known() && (!it.is_closing || std::ptr::eq(*it, main));
        let charges = run.settings.charges.iter().filter(is_in_use).map(charged).collect();
        Some(Self { speed: charged(main), charges })
    }

    pub fn add_to(&self, document: Document, run: &Run) -> Document {
        let baseline = &run.settings.engines()[run.settings.speed_baseline()].name;
        // No change of a shared run comes first, so the one whose error matters most speaks for all.
        let by_error = |a: &&Charged, b: &&Charged| a.speed.elo_error.total_cmp(&b.speed.elo_error);
        let least_known = self.charges.iter().rev().max_by(by_error);
        let shown = run.settings.plan.design().and(least_known).unwrap_or(&self.speed);
        let table = Table::of(&self.charges)
            .column("Engine", |it| &it.engine)
            .column("Speed", |it| interval(&it.speed.ratio))
            .column("Share of the nodes", |it| format!("{:.4}", it.factor))
            .column("Error in Elo", |it| tenths(it.speed.elo_error));
        let table = (self.charges.len() > 1).then_some(table);
        document
            .block(sentence(shown, baseline))
            .section(&format!("Speed against {baseline}"), table)
    }
}

fn sentence(Charged { engine: name, factor: ratio, speed }: &Charged, baseline: &str) -> String {
    let (error, interval) = (speed.elo_error, interval(&speed.ratio));
    let measured = format!("The speed of {name} over that of {baseline} is {interval}");
    let charged = match speed.rounds {
        None => format!("As --speed-ratio asked, {name} had {ratio} times its node limit"),
        Some(_) if *ratio == 1.0 => format!("{measured}, which is too close to 1 to charge for"),
        Some(_) => format!("{measured}, and its node limit was scaled by that"),
    };
    if speed.rounds.is_none() && error == 0.0 {
        return charged + ".";
    }
    format!(
        "{charged}. The ratio's error is worth about {error:.1} Elo, or twice that at few nodes, and more games do not reduce it."
    )
}

fn name(run: &Run, charge: &Charge) -> String {
    let changes = run.settings.plan.design().into_iter().flat_map(|design| &design.changes);
    if let Some((change, _)) =
        changes.zip(&run.settings.charges).find(|it| std::ptr::eq(it.1, charge))
    {
        return change.name.clone();
    }
    let of_engine = || run.settings.engines()[charge.seat.engine].name.clone();
    run.fold.experiment.name_of_charged(charge).unwrap_or_else(of_engine)
}
