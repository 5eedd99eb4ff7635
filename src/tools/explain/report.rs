//! What `explain` found of built-in engines, as a document.

mod findings;

use super::deepening::{Depth, NODES, Searched, headline, nodes_by_depth, percent, rate, share};
use crate::engine::explain::{Audit, LATE_MOVES, Mistake, NodeOutcome, SOURCES};
use crate::input::words::count;
use crate::render::{Block, Board, Document, HeatMap, Point, Section, Table, Tone};
use crate::run::report::figures::hundredths;
use findings::Tree;
pub use findings::Trees;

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

impl Trees<'_> {
    /// `conditions` names the positions and the limit.
    pub fn document(&self, conditions: &str) -> Document {
        let engines = &self.engines;
        let all = &Vec::from_iter(engines.iter().map(|it| &it.searched));
        Document::new(format!("The search tree on {conditions}"), headline(all, conditions))
            .block(overview(engines))
            .sections([growth(all), outcomes(engines), cutoffs(engines)])
            .sections(engines.iter().filter_map(researches))
            .sections(engines.iter().map(mistakes))
    }
}

fn move_label(number: usize) -> String {
    if number < LATE_MOVES { number.to_string() } else { format!("{number}+") }
}

fn overview(engines: &[Tree]) -> Table {
    Table::of(engines)
        .column("", |it| it.searched.name)
        .column("nodes", |it| count(it.searched.nodes))
        .optional("effective branching factor", |it| it.searched.branching_factor.map(hundredths))
        .optional("beta cuts on the first move", |it| it.first_move_cutoff_rate.map(percent))
        .column("null moves tried", |it| count(it.null_move.tried))
        .optional("null moves that cut", |it| share(it.null_move.cutoffs, it.null_move.tried))
        .column("null-move cuts audited", |it| count(it.null_move.audit.audited))
        .optional("null-move cuts wrong", |it| wrong(it.null_move.audit))
        .column("moves reduced", |it| count(it.lmr.reduced))
        .optional("reduced moves searched again", |it| share(it.lmr.researched, it.lmr.reduced))
        .column("reductions audited", |it| count(it.lmr.audit.audited))
        .optional("reductions wrong", |it| wrong(it.lmr.audit))
        .transposed()
}

fn wrong(audit: &Audit) -> Option<String> {
    share(audit.wrong, audit.audited)
}

fn growth(all: &[&Searched]) -> Section {
    let deepest = all.iter().map(|it| &it.depths[..it.typical.len()]).max_by_key(|it| it.len());
    let deepest = deepest.unwrap_or_default();
    let minimal = |it: &Depth| it.minimal_nodes.unwrap_or(0.0) / it.positions as f64;
    let points = deepest.iter().map(|it| Point::at(it.depth.into(), minimal(it)));
    let (chart, table) = nodes_by_depth(all);
    let chart = chart.line("minimal alpha-beta", points);
    let table =
        table.column("minimal alpha-beta", |depth| match minimal(&deepest[depth as usize - 1]) {
            nodes @ ..1e12 => count(nodes.round() as u64),
            nodes => format!("{nodes:.1e}"),
        });
    let about = format!(
        "{NODES} The minimal tree is an estimate for alpha-beta with perfect ordering, no hash \
         table and no capture search."
    );
    Section::new("Nodes by depth", [Block::Paragraph(about), chart.into(), table.into()])
}

fn outcomes(engines: &[Tree]) -> Section {
    let mut table = Table::of(engines)
        .column("", |it| it.searched.name)
        .column("inner nodes", |it| count(it.stats.inner_nodes()));
    for (outcome, _, words) in OUTCOMES {
        table = table
            .optional(words, |it| share(it.stats.with_outcome(outcome), it.stats.inner_nodes()));
    }
    Section::new("What became of the inner nodes", [table.transposed()])
}

fn cutoffs(engines: &[Tree]) -> Section {
    let of_all = |cuts, it: &Tree| share(cuts, it.stats.with_outcome(NodeOutcome::BetaCutoff));
    let mut by_move = Table::of(engines).column("move number", |it| it.searched.name);
    for (label, moves) in
        [("1", 0..1), ("2", 1..2), ("3", 2..3), ("4-7", 3..7), ("8+", 7..LATE_MOVES)]
    {
        by_move = by_move
            .optional(label, |it| of_all(it.cutoffs_by_move[moves.clone()].iter().sum(), it));
    }
    let mut by_stage = Table::of(engines).column("stage", |it| it.searched.name);
    for (index, source) in SOURCES.iter().enumerate() {
        by_stage = by_stage.optional(source, |it| of_all(it.stats.cuts_by_source[index], it));
    }
    Section::new("Which move made the beta cut", [by_move.transposed(), by_stage.transposed()])
}

fn researches(engine: &Tree) -> Option<Section> {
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
    Some(Section::new(format!("LMR re-searches: {}", engine.searched.name), [Block::HeatMap(map)]))
}

fn mistakes(engine: &Tree) -> Section {
    let boards = |audit: &Audit| Block::Boards(audit.examples.iter().map(board).collect());
    let audits = [engine.null_move.audit, engine.lmr.audit].into_iter().filter(|it| it.wrong > 0);
    Section::new(format!("Wrong shortcuts: {}", engine.searched.name), audits.map(boards))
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
