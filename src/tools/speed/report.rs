//! The result of `plylab speed`.

use serde_json::{Value, json};

use super::SpeedResult;
use crate::input::words;
use crate::render::{Block, Document, Table, Tone};
use crate::run::experiment::speed::{ELO_PER_DOUBLING, Speed, elo_of_speed};
use crate::run::report::charge::{effort, interval, likeness, measured_json};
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
