//! The result of `plylab speed`.

use serde::Serialize;

use crate::input::words;
use crate::render::{Block, Document, Table, Tone};
use crate::run::experiment::speed::{ELO_PER_DOUBLING, Speed, elo_of_speed};
use crate::run::report::charge::{SpeedFigures, interval};
use crate::run::report::figures::{hundredths, signed};
use crate::stats::Ratio;

/// Engines whose reported nodes differ by more than this do not keep or report a limit alike.
const NOTABLE_NODE_GAP: f64 = 1.03;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SpeedFindings {
    /// The engines' names.
    candidate: String,
    baseline: String,
    #[serde(flatten)]
    figures: SpeedFigures,
    /// Whether it passed `--min-ratio`. Without the flag it is `null`.
    pub passed: Option<bool>,
    /// Remarks, as sentences.
    notes: Vec<String>,
    /// The seed, whether it was given or drawn.
    seed: u64,
    #[serde(skip)]
    speed: Speed,
    /// Without its full stop, for a headline and for a gate's line.
    #[serde(skip)]
    pub sentence: String,
}

impl SpeedFindings {
    pub fn new(
        [candidate, baseline]: [String; 2],
        speed: Speed,
        precision: f64,
        least: Option<f64>,
        seed: u64,
    ) -> Self {
        Self {
            sentence: sentence(&candidate, &baseline, speed.ratio, least),
            candidate,
            baseline,
            figures: SpeedFigures::new(speed.ratio, Some(&speed)),
            passed: least.map(|least| speed.ratio.high >= least),
            notes: caveats(&speed, precision),
            seed,
            speed,
        }
    }

    pub fn document(&self) -> Document {
        let Self { candidate, baseline, speed, seed, sentence, .. } = self;
        let Speed { ratio, seconds, reported_nodes: nodes, searches, .. } = *speed;
        let [elo, low, high] = [ratio.ratio, ratio.low, ratio.high].map(elo_of_speed).map(signed);
        let lines = [
            format!("Speed  | {}", interval(&ratio)),
            format!(
                "Elo    | about {elo} ({low} to {high}), at {ELO_PER_DOUBLING} Elo for twice the speed"
            ),
            format!("Search | {}", likeness(speed)),
            format!("Timed  | {}, seed {seed}", effort(speed)),
        ];
        let table = Table::of([0, 1])
            .column("Engine", |side| [candidate, baseline][side])
            .column("ms/search", |side| hundredths(1e3 * seconds[side] / searches as f64))
            .column("Nodes/search", |side| words::count(nodes[side] / searches))
            .column("Nodes/s", |side| words::count((nodes[side] as f64 / seconds[side]) as u64));
        let tone = match ratio {
            _ if self.passed == Some(false) => Tone::Bad,
            Ratio { low, .. } if low > 1.0 => Tone::Good,
            Ratio { high, .. } if high < 1.0 => Tone::Bad,
            _ => Tone::Neutral,
        };
        Document::new(
            format!("The speed of {candidate} against {baseline}"),
            format!("{sentence}."),
        )
        .tone(tone)
        .block(Block::Code(lines.join("\n")))
        .block(table)
        .notes(&self.notes)
    }
}

fn sentence(candidate: &str, baseline: &str, ratio: Ratio, least: Option<f64>) -> String {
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
    match least {
        Some(least) if ratio.high < least => {
            format!("{found}, which is below a ratio of {least}")
        }
        Some(least) if ratio.low < least => {
            format!("{found}, so a ratio below {least} is neither shown nor ruled out")
        }
        Some(least) => format!("{found}, which meets a ratio of {least}"),
        None => found,
    }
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

fn caveats(speed: &Speed, precision: f64) -> Vec<String> {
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
        (speed.ratio.error() > precision).then(|| {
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
