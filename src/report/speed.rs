//! The result of `plylab speed`, and what a run was charged for speed.

use serde_json::{Value, json};

use super::{Block, Document, Report, Run, Section, Table, Tone, words};
use crate::experiment::AnyExperiment;
use crate::experiment::charge::{Charge, Factor};
use crate::experiment::speed::{ELO_PER_DOUBLING, Speed, elo_of_speed};
use crate::run::speed::SpeedResult;
use crate::stats::Ratio;

/// Engines whose reported nodes differ by more than this do not keep or report a limit alike.
const NOTABLE_NODE_GAP: f64 = 1.03;

pub fn document(result: &SpeedResult) -> Document {
    let SpeedResult { names: [candidate, baseline], speed, .. } = result;
    let [elo, low, high] =
        [speed.ratio.ratio, speed.ratio.low, speed.ratio.high].map(elo_of_speed).map(words::Figure);
    let lines = [
        format!("Speed  | {}", interval(&speed.ratio)),
        format!(
            "Elo    | about {elo:+.1} ({low:+.1} to {high:+.1}), at {ELO_PER_DOUBLING} Elo for twice the speed"
        ),
        format!("Search | {}", likeness(speed)),
        format!("Timed  | {}, seed {}", effort(speed), result.seed),
    ];
    let mut table = Table::new(["Engine", "ms/search", "Nodes/search", "Nodes/s"]);
    for (side, name) in result.names.iter().enumerate() {
        let (seconds, nodes) = (speed.seconds[side], speed.reported_nodes[side]);
        table.push([
            name.clone(),
            format!("{:.2}", 1e3 * seconds / speed.searches as f64),
            words::count(nodes / speed.searches),
            words::count((nodes as f64 / seconds) as u64),
        ]);
    }
    let mut summary = vec![Block::Code(lines.join("\n")), Block::Table(table)];
    summary.extend(caveats(result).into_iter().map(Block::Note));
    Document {
        title: format!("The speed of {candidate} against {baseline}"),
        headline: format!("{}.", finding(result)),
        tone: match speed.ratio {
            _ if result.is_too_slow() => Tone::Bad,
            Ratio { low, .. } if low > 1.0 => Tone::Good,
            Ratio { high, .. } if high < 1.0 => Tone::Bad,
            _ => Tone::Neutral,
        },
        summary,
        ..Document::default()
    }
}

/// One sentence without its full stop, for a headline and for a gate's line.
pub fn finding(result: &SpeedResult) -> String {
    let SpeedResult { names: [candidate, baseline], speed: Speed { ratio, .. }, .. } = result;
    let (gap, error) = (100.0 * (ratio.ratio - 1.0), 50.0 * (ratio.high - ratio.low));
    let found = if ratio.holds(1.0) {
        format!(
            "No difference in speed is shown between {candidate} and {baseline}: {:+.1}% ± {error:.1}%",
            words::Figure(gap)
        )
    } else {
        let word = if gap > 0.0 { "faster" } else { "slower" };
        format!("{candidate} is {:.1}% ± {error:.1}% {word} than {baseline}", gap.abs())
    };
    match result.min_ratio {
        Some(least) if result.is_too_slow() => {
            format!("{found}, which is below a ratio of {least}")
        }
        Some(least) if ratio.low < least => {
            format!("{found}, so a ratio below {least} is neither shown nor ruled out")
        }
        Some(least) => format!("{found}, which meets a ratio of {least}"),
        None => found,
    }
}

pub fn json(result: &SpeedResult) -> Value {
    let mut json = measured_json(&result.speed);
    [json["candidate"], json["baseline"]] = result.names.clone().map(Value::from);
    json["passed"] = json!(result.min_ratio.map(|_| !result.is_too_slow()));
    json["notes"] = json!(caveats(result));
    json["seed"] = json!(result.seed);
    json
}

fn measured_json(speed: &Speed) -> Value {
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

fn interval(Ratio { ratio, low, high }: &Ratio) -> String {
    format!("{ratio:.3} ({low:.3} to {high:.3}, 95%)")
}

fn likeness(speed: &Speed) -> &'static str {
    match (speed.same_search, speed.same_moves) {
        (true, _) => "the same tree: every move, score, depth and node count was equal",
        (false, true) => "the same moves, but other scores, depths or node counts",
        (false, false) => "different trees",
    }
}

fn effort(speed: &Speed) -> String {
    format!(
        "{} of about {}, in {}",
        words::many(speed.searches, "position"),
        words::many(speed.nodes, "node"),
        words::many(speed.rounds, "round")
    )
}

fn caveats(SpeedResult { speed, precision, .. }: &SpeedResult) -> Vec<String> {
    let [first, second] = speed.reported_nodes.map(|nodes| nodes as f64);
    let caveats = [
        (!speed.same_moves).then(|| {
            "The engines search differently, so the Elo above is for the time of a node alone. \
             `plylab test` weighs that against the change in play."
                .into()
        }),
        (first.max(second) > NOTABLE_NODE_GAP * first.min(second)).then(|| {
            "The engines report different node counts for the same limit. The ratio compares \
             their time for that limit, and so differs from that of Nodes/s."
                .into()
        }),
        (speed.ratio.error() > *precision).then(|| {
            format!(
                "The time ran out before the ratio was known to ±{:.2}%; raise --for.",
                100.0 * precision
            )
        }),
        speed.by_wall_clock.then(|| {
            "This system does not give the engines' CPU time, so they were timed by the wall \
             clock, which other work disturbs."
                .into()
        }),
    ];
    caveats.into_iter().flatten().collect()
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
    if let AnyExperiment::Sweep(sweep) = &*run.fold.experiment
        && let Some(own) = (sweep.winner().filter(|_| charge.is_closing)).or_else(|| {
            sweep.candidates.iter().find(|it| sweep.overrides(it) == charge.seat.overrides)
        })
    {
        return sweep.plan.grid.name(own.cell);
    }
    run.settings.engines()[charge.seat.engine].name.clone()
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
