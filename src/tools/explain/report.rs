//! What `explain` found, as a document and as JSON.

mod json;

use super::Explained;
use crate::engine::explain::{
    Audit, DepthStats, LATE_MOVES, Mistake, NodeOutcome, SOURCES, SearchStats,
};
use crate::input::words::count;
use crate::render::{Block, Board, Chart, Document, HeatMap, Point, Section, Series, Table, Tone};
pub use json::json;

/// A cell of the heat map stays blank with fewer reductions than this.
const MIN_REDUCTIONS: u64 = 20;

/// Each outcome with its JSON field and its words.
const OUTCOMES: [(NodeOutcome, &str, &str); 10] = [
    (NodeOutcome::TtCutoff, "hash", "ended by the hash table"),
    (NodeOutcome::ReverseFutility, "reverse_futility", "ended by reverse futility"),
    (NodeOutcome::Razoring, "razoring", "ended by razoring"),
    (NodeOutcome::NullMove, "null_move", "ended by null move"),
    (NodeOutcome::ProbCut, "probcut", "ended by ProbCut"),
    (NodeOutcome::MultiCut, "multi_cut", "ended by multi-cut"),
    (NodeOutcome::BetaCutoff, "beta_cut", "ended by a beta cut"),
    (NodeOutcome::Reduced, "reduced", "no cut, moves reduced by LMR"),
    (NodeOutcome::Pruned, "pruned", "no cut, moves only pruned"),
    (NodeOutcome::Untouched, "untouched", "touched by none of these"),
];

/// `conditions` names the positions and the limit.
pub fn document(engines: &[Explained], conditions: &str) -> Document {
    let mut sections = vec![growth(engines), outcomes(engines), cutoffs(engines)];
    sections.extend(engines.iter().filter_map(researches));
    sections.extend(engines.iter().filter_map(mistakes));
    let clause = |engine: &Explained| {
        format!("{} searched {} nodes", engine.name, count(engine.stats.nodes()))
    };
    Document {
        title: format!("The search tree on {conditions}"),
        headline: format!(
            "On {conditions}, {}.",
            engines.iter().map(clause).collect::<Vec<_>>().join("; ")
        ),
        tone: Tone::Neutral,
        summary: vec![overview(engines)],
        sections,
        ..Document::default()
    }
}

/// A table with a column for each engine.
struct EngineColumns<'a>(Table, &'a [Explained]);

impl<'a> EngineColumns<'a> {
    fn new(corner: &str, engines: &'a [Explained]) -> Self {
        let names = engines.iter().map(|engine| engine.name.as_str());
        Self(Table::new([corner].into_iter().chain(names)), engines)
    }

    fn row(&mut self, label: &str, cell: impl Fn(&SearchStats) -> String) {
        let cells = self.1.iter().map(|engine| cell(&engine.stats));
        self.0.push([label.to_owned()].into_iter().chain(cells));
    }
}

fn rate(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn percent(part: u64, whole: u64) -> String {
    rate(part, whole).map_or("-".into(), |rate| format!("{:.1}%", 100.0 * rate))
}

fn factor(factor: Option<f64>) -> String {
    factor.map_or("-".into(), |factor| format!("{factor:.2}"))
}

fn move_label(number: usize) -> String {
    if number < LATE_MOVES { number.to_string() } else { format!("{number}+") }
}

fn overview(engines: &[Explained]) -> Block {
    let mut table = EngineColumns::new("", engines);
    table.row("nodes", |stats| count(stats.nodes()));
    table.row("effective branching factor", |stats| factor(stats.branching_factor()));
    table.row("beta cuts on the first move", |stats| {
        percent(stats.cuts_by_move[0], stats.with_outcome(NodeOutcome::BetaCutoff))
    });
    table.row("null moves tried", |stats| count(stats.null_moves));
    table.row("null moves that cut", |stats| {
        percent(stats.with_outcome(NodeOutcome::NullMove), stats.null_moves)
    });
    table.row("null-move cuts audited", |stats| count(stats.null_audit.audited));
    table.row("null-move cuts wrong", |stats| {
        percent(stats.null_audit.wrong, stats.null_audit.audited)
    });
    table.row("moves reduced", |stats| count(stats.reductions.all));
    table.row("reduced moves searched again", |stats| {
        percent(stats.reductions.researched, stats.reductions.all)
    });
    table.row("reductions audited", |stats| count(stats.reduction_audit.audited));
    table.row("reductions wrong", |stats| {
        percent(stats.reduction_audit.wrong, stats.reduction_audit.audited)
    });
    Block::Table(table.0)
}

fn growth(engines: &[Explained]) -> Section {
    let mean = |level: &DepthStats| level.nodes as f64 / level.positions as f64;
    let minimal = |level: &DepthStats| level.minimal_nodes / level.positions as f64;
    let levels = engines.iter().map(|engine| engine.stats.typical_depths());
    let deepest = levels.max_by_key(|levels| levels.len()).unwrap_or_default();

    let columns = engines.iter().flat_map(|engine| [engine.name.as_str(), "factor"]);
    let mut table = Table::new(["depth", "minimal alpha-beta"].into_iter().chain(columns));
    for (index, level) in deepest.iter().enumerate() {
        let least = match minimal(level) {
            nodes @ ..1e12 => count(nodes.round() as u64),
            nodes => format!("{nodes:.1e}"),
        };
        let cells =
            engines.iter().flat_map(|engine| match engine.stats.typical_depths().get(index) {
                Some(level) => {
                    [count(mean(level).round() as u64), factor(level.branching_factor())]
                }
                None => ["-".into(), "-".into()],
            });
        table.push([(index + 1).to_string(), least].into_iter().chain(cells));
    }

    let series = |name: &str, levels: &[DepthStats], y: &dyn Fn(&DepthStats) -> f64| {
        let point = |(depth, level)| Point { x: f64::from(depth), y: y(level), error: None };
        Series {
            name: name.into(),
            points: (1..).zip(levels).map(point).collect(),
            ..Series::default()
        }
    };
    let curves =
        engines.iter().map(|engine| series(&engine.name, engine.stats.typical_depths(), &mean));
    let chart = Chart {
        title: "Nodes to reach each depth".into(),
        x_label: "depth".into(),
        y_label: "nodes".into(),
        log_y: true,
        series: curves.chain([series("minimal alpha-beta", deepest, &minimal)]).collect(),
        ..Chart::default()
    };
    let about = "Mean nodes to finish each depth, and the factor over the depth before. The minimal tree \
        is an estimate for alpha-beta with perfect ordering, no hash table and no capture search.";
    Section::new(
        "Nodes by depth",
        vec![Block::Paragraph(about.into()), Block::Chart(chart), Block::Table(table)],
    )
}

fn outcomes(engines: &[Explained]) -> Section {
    let mut table = EngineColumns::new("", engines);
    table.row("inner nodes", |stats| count(stats.inner_nodes()));
    for (outcome, _, words) in OUTCOMES {
        table.row(words, |stats| percent(stats.with_outcome(outcome), stats.inner_nodes()));
    }
    Section::new("What became of the inner nodes", vec![Block::Table(table.0)])
}

fn cutoffs(engines: &[Explained]) -> Section {
    let share =
        |cuts: u64, stats: &SearchStats| percent(cuts, stats.with_outcome(NodeOutcome::BetaCutoff));
    let mut by_move = EngineColumns::new("move number", engines);
    for (first, last, label) in
        [(1, 1, "1"), (2, 2, "2"), (3, 3, "3"), (4, 7, "4-7"), (8, LATE_MOVES, "8+")]
    {
        by_move.row(label, |stats| share(stats.cuts_by_move[first - 1..last].iter().sum(), stats));
    }
    let mut by_stage = EngineColumns::new("stage", engines);
    for (index, source) in SOURCES.iter().enumerate() {
        by_stage.row(source, |stats| share(stats.cuts_by_source[index], stats));
    }
    Section::new(
        "Which move made the beta cut",
        vec![Block::Table(by_move.0), Block::Table(by_stage.0)],
    )
}

fn researches(engine: &Explained) -> Option<Section> {
    let mut cells = engine.stats.reductions_at.clone();
    cells.retain(|_, cell| cell.all >= MIN_REDUCTIONS);
    let depths = cells.first_key_value()?.0.0..=cells.last_key_value()?.0.0;
    let percent = |depth, number| {
        cells.get(&(depth, number)).and_then(|cell| rate(100 * cell.researched, cell.all))
    };
    let row = |depth| (2..=LATE_MOVES).map(|number| percent(depth, number)).collect();
    let cells: Vec<Vec<_>> = depths.clone().map(row).collect();
    let map = HeatMap {
        title: format!("Per cent of reduced moves, where there are {MIN_REDUCTIONS} or more"),
        row_label: "depth".into(),
        column_label: "move number".into(),
        rows: depths.map(|depth| depth.to_string()).collect(),
        columns: (2..=LATE_MOVES).map(move_label).collect(),
        range: (0.0, cells.iter().flatten().flatten().copied().fold(1.0, f64::max)),
        cells,
        decimals: 0,
    };
    Some(Section::new(format!("LMR re-searches: {}", engine.name), vec![Block::HeatMap(map)]))
}

fn mistakes(engine: &Explained) -> Option<Section> {
    let boards = |audit: &Audit| audit.examples.iter().map(board).collect::<Vec<_>>();
    let audits = [&engine.stats.null_audit, &engine.stats.reduction_audit];
    let blocks: Vec<_> =
        audits.into_iter().filter(|audit| audit.wrong > 0).map(boards).map(Block::Boards).collect();
    (!blocks.is_empty()).then(|| Section::new(format!("Wrong shortcuts: {}", engine.name), blocks))
}

fn board(mistake: &Mistake) -> Board {
    let Mistake { depth, bound, score, .. } = mistake;
    let caption = match &mistake.reduced {
        None => format!(
            "Null move cut at depth {depth}; beta is {bound}, the moves reach at most {score}"
        ),
        Some(late) => {
            let side = if score > bound { "at least" } else { "at most" };
            format!(
                "{late} reduced at depth {depth}; alpha is {bound}, in full it scores {side} {score}"
            )
        }
    };
    let arrows = mistake.reduced.iter().map(|late| (late.clone(), Tone::Neutral)).collect();
    Board { fen: mistake.fen.clone(), caption, arrows }
}
