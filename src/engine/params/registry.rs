//! Every parameter of the engine: its key, type, `textbook` value, range and help.

use super::lmr_table::LmrTable;
use super::values::{
    CaptureOrder, Histories, HistoryTable, LeafSearch, NamedChoice, ParamValue, PickerStage,
    PickerStages, ZugzwangGuard,
};
use super::{ParamKind, ParamSpec};

macro_rules! registry {
    ($($key:literal, $field:ident: $type:ty = $textbook:expr, $values:expr, $help:literal;)*) => {
        /// One value for each parameter.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Params {
            $(pub(in crate::engine) $field: $type,)*
        }

        pub(super) fn textbook() -> Params {
            Params { $($field: $textbook,)* }
        }

        pub const PARAMETERS: &[ParamSpec] = &[$(ParamSpec {
            key: $key,
            help: $help,
            kind: $values.0,
            step: $values.1,
            read: |params| params.$field.show(),
            write: |params, text| ParamValue::parse(text, $values.0).map(|value| params.$field = value),
        },)*];
    };
}

/// A kind, and for numbers the step by which SPSA probes.
type KindAndStep = (ParamKind, Option<f64>);

const TABLE: KindAndStep = (ParamKind::Table(LmrTable::FORMULAS), None);
const SWITCH: KindAndStep = (ParamKind::Bool, None);

const fn integer(min: i32, max: i32, step: i32) -> KindAndStep {
    (ParamKind::Integer { min, max }, Some(step as f64))
}

const fn float(min: f64, max: f64, step: f64) -> KindAndStep {
    (ParamKind::Float { min, max }, Some(step))
}

const fn one_of<T: NamedChoice>() -> KindAndStep {
    (ParamKind::Choice(T::NAMES), None)
}

const fn any_of<T: NamedChoice>() -> KindAndStep {
    (ParamKind::List(T::NAMES), None)
}

registry! {
    "search.alpha_beta", alpha_beta: bool = true, SWITCH,
        "Alpha-beta cutoffs; when off, the search is full minimax";
    "search.pv_first", pv_first: bool = true, SWITCH,
        "Search the previous iteration's principal variation first, with no null move along it";
    "search.pvs", pvs: bool = false, SWITCH,
        "Principal variation search: a null window for later moves, and no hash cutoff, null move or reverse futility at PV nodes";
    "search.leaf", leaf: LeafSearch = LeafSearch::Quiescence, one_of::<LeafSearch>(),
        "How a leaf is scored: by quiescence search, by the best exchange (SEE), or by the evaluation alone";
    "search.aspiration_window", aspiration_window: i32 = 0, integer(0, 500, 4),
        "Aspiration window: centipawns on either side of the last iteration's score; 0 is off";
    "search.check_extension", check_extension: bool = false, SWITCH,
        "Check extension: search a move that gives check one ply deeper";
    "search.single_reply_extension", single_reply_extension: bool = false, SWITCH,
        "Single reply extension: search a check that has only one answer one ply deeper";
    "search.king_guard", king_guard: bool = false, SWITCH,
        "Under a mate threat, skip reverse futility pruning and keep one ply after a null move";
    "search.internal_iterative_reduction", internal_iterative_reduction: i32 = 0, integer(0, 32, 1),
        "Internal iterative reduction (IIR): from this depth, search a node with no hash move one ply shallower; 0 is off";

    "hash.size_mb", hash_size_mb: i32 = 4, integer(1, 4096, 1),
        "The size of the transposition table (hash table), in MiB";
    "hash.cutoffs", hash_cutoffs: bool = true, SWITCH,
        "Transposition table cutoffs: let a stored score end a node";
    "hash.refines_eval", hash_refines_eval: bool = false, SWITCH,
        "Prune by a stored score in place of the evaluation, where its bound allows";

    "null_move.enabled", null_move: bool = true, SWITCH,
        "Null move pruning: pass, and cut off if a shallower search still fails high";
    "null_move.r", null_r: i32 = 2, integer(0, 16, 1),
        "The reduction R: the null move is searched to depth - 1 - R";
    "null_move.min_depth", null_min_depth: i32 = 2, integer(1, 32, 1),
        "The least depth at which to try a null move";
    "null_move.depth_divisor", null_depth_divisor: i32 = 0, integer(0, 32, 1),
        "Add depth / divisor to R; 0 is off";
    "null_move.eval_divisor", null_eval_divisor: i32 = 0, integer(0, 2000, 25),
        "Add (eval - beta) / divisor to R when eval is above beta; 0 is off";
    "null_move.zugzwang", zugzwang: ZugzwangGuard = ZugzwangGuard::Pieces, one_of::<ZugzwangGuard>(),
        "The zugzwang guard: none, no null move with pawns alone, or that and a verification search";
    "null_move.above_beta", null_above_beta: bool = false, SWITCH,
        "Try a null move only when the evaluation is at least beta";

    "lmr.enabled", lmr: bool = true, SWITCH,
        "Late move reductions: search late moves shallower";
    "lmr.research", lmr_research: bool = true, SWITCH,
        "Search a reduced move again at full depth when it beats alpha";
    "lmr.full_moves", lmr_full_moves: i32 = 1, integer(1, 64, 1),
        "How many first moves are never reduced";
    "lmr.min_depth", lmr_min_depth: i32 = 3, integer(1, 32, 1),
        "The least depth at which to reduce";
    "lmr.table", lmr_table: LmrTable = LmrTable::LOG, TABLE,
        "Plies by depth and move number: base + formula / divisor, or a CSV file";
    "lmr.base", lmr_base: f64 = 0.75, float(-2.0, 8.0, 0.15),
        "The plies that a formula adds to every reduction";
    "lmr.divisor", lmr_divisor: f64 = 2.25, float(0.1, 20.0, 0.25),
        "What a formula is divided by; larger reduces less";
    "lmr.spare_tactics", lmr_spare_tactics: bool = false, SWITCH,
        "Never reduce a good capture, and reduce checks and killers one ply less";
    "lmr.capture_percent", lmr_capture_percent: i32 = 100, integer(0, 200, 15),
        "The share of the table's reduction that a capture or queen promotion gets";
    "lmr.spare_sacrifices", lmr_spare_sacrifices: bool = false, SWITCH,
        "Never reduce a capture or queen promotion that gives check, sound or not";
    "lmr.by_node", lmr_by_node: bool = false, SWITCH,
        "Reduce less at PV nodes, and more at cut nodes and when not improving";
    "lmr.history_divisor", lmr_history_divisor: i32 = 0, integer(0, 32768, 600),
        "Reduce a quiet move one ply less for each so many points of history; 0 is off";

    "ordering.stages", stages: PickerStages = PickerStages::classic(), any_of::<PickerStage>(),
        "The stages of the move picker, in order; moves that no stage takes come last";
    "ordering.captures", captures: CaptureOrder = CaptureOrder::See, one_of::<CaptureOrder>(),
        "How captures are ordered: MVV/LVA with those that lose by SEE put off, MVV/LVA alone, or unsorted";
    "ordering.killers", killers: i32 = 2, integer(0, 3, 1),
        "How many killer moves are kept for each ply";
    "ordering.history", histories: Histories = Histories::CLASSIC, any_of::<HistoryTable>(),
        "The history tables in use: butterfly, capture and continuation history";
    "ordering.threats", threats: bool = false, SWITCH,
        "Order quiet checks and escapes from a lesser piece earlier, and moves into its attack later";

    "reverse_futility.enabled", reverse_futility: bool = false, SWITCH,
        "Reverse futility pruning: cut off when the evaluation is far above beta";
    "reverse_futility.margin", reverse_futility_margin: i32 = 75, integer(0, 1000, 10),
        "The margin above beta, in centipawns for each ply of depth";
    "reverse_futility.max_depth", reverse_futility_max_depth: i32 = 8, integer(1, 32, 1),
        "The greatest depth at which reverse futility pruning applies";
    "futility.enabled", futility: bool = false, SWITCH,
        "Futility pruning: skip quiet moves that give no check when the evaluation is far below alpha";
    "futility.base", futility_base: i32 = 80, integer(0, 1000, 15),
        "The fixed part of the margin below alpha, in centipawns";
    "futility.margin", futility_margin: i32 = 90, integer(0, 1000, 12),
        "The centipawns added to the margin for each ply that the move would be searched";
    "late_move_pruning.enabled", late_move_pruning: bool = false, SWITCH,
        "Late move pruning: near the leaves, skip the last quiet moves that give no check";
    "late_move_pruning.base", late_move_pruning_base: i32 = 4, integer(1, 64, 1),
        "Prune after this many moves plus depth squared, or plus twice that when improving";
    "see_pruning.enabled", see_pruning: bool = false, SWITCH,
        "SEE pruning: near the leaves, skip moves that lose material by static exchange evaluation";
    "see_pruning.quiet_margin", see_quiet_margin: i32 = 50, integer(0, 1000, 8),
        "The loss that a quiet move may risk, in centipawns for each ply of depth";
    "see_pruning.capture_margin", see_capture_margin: i32 = 95, integer(0, 1000, 12),
        "The loss that a capture may risk, in centipawns for each ply of depth";
    "see_pruning.spare_checks", see_spare_checks: bool = false, SWITCH,
        "Never prune by SEE a move that gives a direct check";

    "quiescence.hash", quiescence_hash: bool = false, SWITCH,
        "Use the transposition table in quiescence search too";
    "quiescence.delta", quiescence_delta: i32 = 0, integer(0, 2000, 20),
        "Delta pruning: skip captures that stay this many centipawns short of alpha, and quiet evasions once mate is escaped; 0 is off";
    "quiescence.checks", quiescence_checks: bool = false, SWITCH,
        "Try quiet checks too at the first ply of quiescence search";
    "eval.correction_history", correction_history: bool = false, SWITCH,
        "Correction history: adjust the evaluation by what searches found with the same pawn structure";

    "time.soft_limit", soft_time_limit: bool = false, SWITCH,
        "A soft time limit: on a clock, stop between iterations, and sooner when one move takes most of the nodes";
    "time.move_overhead_ms", move_overhead_ms: i32 = 10, integer(0, 10000, 2),
        "Move overhead: time on the clock that is never spent, for delays outside the engine";
}
