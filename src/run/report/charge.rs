//! What a run was charged for speed, and the figures of any comparison of speeds.

use serde_json::{Value, json};

use super::Report;
use crate::input::words;
use crate::render::{Block, Section, Table};
use crate::run::Run;
use crate::run::experiment::charge::{Charge, Factor};
use crate::run::experiment::speed::{Speed, elo_of_speed};
use crate::stats::Ratio;

pub fn measured_json(speed: &Speed) -> Value {
    let Ratio { ratio, low, high } = speed.ratio;
    json!({
        "ratio": ratio,
        "low": low,
        "high": high,
        "same_search": speed.same_search,
        "elo": elo_of_speed(ratio),
        "elo_error": elo_of_speed(high / low) / 2.0,
        "nodes": speed.nodes,
        "rounds": speed.rounds,
        "search_seconds": speed.seconds[0] + speed.seconds[1],
    })
}

pub fn interval(Ratio { ratio, low, high }: &Ratio) -> String {
    format!("{ratio:.3} ({low:.3} to {high:.3}, 95%)")
}

pub fn likeness(speed: &Speed) -> &'static str {
    match (speed.same_search, speed.same_moves) {
        (true, _) => "the same tree: every move, score, depth and node count was equal",
        (false, true) => "the same moves, but other scores, depths or node counts",
        (false, false) => "different trees",
    }
}

pub fn effort(speed: &Speed) -> String {
    format!(
        "{} of about {}, in {}",
        words::many(speed.searches, "position"),
        words::many(speed.nodes, "node"),
        words::many(speed.rounds, "round")
    )
}

/// Adds the charges of a run, if it has any, to its report.
pub(super) fn add_charges(run: &Run, report: &mut Report) {
    let Some(main) = run.main_charge() else { return };
    let baseline = &run.settings.engines()[run.settings.speed_baseline()];
    let is_in_use = |it: &&Charge| it.is_known() && (!it.is_closing || std::ptr::eq(*it, main));
    let charges: Vec<&Charge> = run.settings.charges.iter().filter(is_in_use).collect();
    // No change of a shared run comes first, so the one whose error matters most speaks for all.
    let by_error = |a: &&Charge, b: &&Charge| a.factor.elo_error().total_cmp(&b.factor.elo_error());
    let shown = run
        .settings
        .plan
        .design()
        .and(charges.iter().copied().rev().max_by(by_error))
        .unwrap_or(main);
    let sentence = sentence(shown, &name(run, shown), &baseline.name);
    report.document.summary.push(Block::Paragraph(sentence));
    if charges.len() > 1 {
        let mut table = Table::new(["Engine", "Speed", "Share of the nodes", "Error in Elo"]);
        for &charge in &charges {
            let (speed, factor) = (interval(&speed_of(charge)), charge.factor);
            let [share, error] =
                [format!("{:.4}", factor.0.ratio), format!("{:.1}", factor.elo_error())];
            table.push([name(run, charge), speed, share, error]);
        }
        let heading = format!("Speed against {}", baseline.name);
        report.document.sections.push(Section::new(heading, vec![Block::Table(table)]));
    }
    let entry = |charge: &Charge| charge_json(charge, name(run, charge));
    report.json.insert("speed".into(), entry(main));
    report.json.insert("charges".into(), charges.into_iter().map(entry).collect());
}

fn sentence(charge: &Charge, name: &str, baseline: &str) -> String {
    let (Factor(Ratio { ratio, .. }), error) = (charge.factor, charge.factor.elo_error());
    let speed = interval(&speed_of(charge));
    let charged = match &charge.measured {
        None if error == 0.0 => {
            return format!("As --speed-ratio asked, {name} had {ratio} times its node limit.");
        }
        None => format!("As --speed-ratio asked, {name} had {ratio} times its node limit"),
        Some(_) if ratio == 1.0 => format!(
            "The speed of {name} over that of {baseline} is {speed}, which is too close to 1 to charge for"
        ),
        Some(_) => format!(
            "The speed of {name} over that of {baseline} is {speed}, and its node limit was scaled by that"
        ),
    };
    format!(
        "{charged}. The ratio's error is worth about {error:.1} Elo, or twice that at few nodes, and more games do not reduce it."
    )
}

fn speed_of(charge: &Charge) -> Ratio {
    charge.measured.as_ref().map_or(charge.factor.0, |speed| speed.ratio)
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

fn charge_json(charge: &Charge, name: String) -> Value {
    let Ratio { ratio, low, high } = charge.factor.0;
    let given = || json!({ "ratio": ratio, "low": low, "high": high, "same_search": null });
    let mut json = charge.measured.as_ref().map_or_else(given, measured_json);
    json["engine"] = name.into();
    json["factor"] = ratio.into();
    json["elo"] = elo_of_speed(speed_of(charge).ratio).into();
    json["elo_error"] = charge.factor.elo_error().into();
    json
}
