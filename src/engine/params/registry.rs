//! Every parameter of the engine: its key, type, `textbook` value, range and help.

use super::lmr_table::LmrTable;
use super::values::{
    CaptureOrder, Histories, HistoryTable, LeafSearch, NamedChoice, ParamValue, PickerStage,
    PickerStages, ZugzwangGuard,
};
use super::{Kind, Parameter};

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

        pub const PARAMETERS: &[Parameter] = &[$(Parameter {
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
type KindAndStep = (Kind, Option<f64>);

const TABLE: KindAndStep = (Kind::Table(LmrTable::FORMULAS), None);
const SWITCH: KindAndStep = (Kind::Bool, None);

const fn integer(min: i32, max: i32, step: i32) -> KindAndStep {
    (Kind::Integer { min, max }, Some(step as f64))
}

const fn float(min: f64, max: f64, step: f64) -> KindAndStep {
    (Kind::Float { min, max }, Some(step))
}

const fn one_of<T: NamedChoice>() -> KindAndStep {
    (Kind::Choice(T::NAMES), None)
}

const fn any_of<T: NamedChoice>() -> KindAndStep {
    (Kind::List(T::NAMES), None)
}

registry! {
    "search.alpha_beta", alpha_beta: bool = true, SWITCH,
        "Stop at a move that refutes the line; off, the search is full minimax";
    "search.pv_first", pv_first: bool = true, SWITCH,
        "Search the best line of the previous iteration first, before any null move";
    "search.pvs", pvs: bool = false, SWITCH,
        "Probe later moves with a null window, and take no shortcut at nodes with an open one";
    "search.leaf", leaf: LeafSearch = LeafSearch::Quiescence, one_of::<LeafSearch>(),
        "What settles a leaf: a capture search, the best exchange by SEE, or nothing";
    "search.aspiration", aspiration_window: i32 = 0, integer(0, 500, 4),
        "Start an iteration this many centipawns either side of the last score; 0 is off";
    "search.check_extension", check_extension: bool = false, SWITCH,
        "Search a move that gives check one ply deeper";
    "search.single_reply_extension", single_reply_extension: bool = false, SWITCH,
        "Search a check that has only one answer one ply deeper";
    "search.king_guard", king_guard: bool = false, SWITCH,
        "While a check would all but mate, take no reverse futility cut, and keep a ply after a pass";
    "search.unhashed_reduction", internal_iterative_reduction: i32 = 0, integer(0, 32, 1),
        "From this depth, search a node with no hash move one ply shallower; 0 is off";

    "hash.size_mb", hash_size_mb: i32 = 4, integer(1, 4096, 1),
        "The size of the hash table, in MiB";
    "hash.cutoffs", hash_cutoffs: bool = true, SWITCH,
        "Let a stored score end a node";
    "hash.refines_eval", hash_refines_eval: bool = false, SWITCH,
        "Prune by a stored score in place of the evaluation, where its bound allows";

    "null_move.enabled", null_move: bool = true, SWITCH,
        "Pass, and cut if a shallower search still holds beta";
    "null_move.r", null_r: i32 = 2, integer(0, 16, 1),
        "The reduction R: the probe searches depth - 1 - R";
    "null_move.min_depth", null_min_depth: i32 = 2, integer(1, 32, 1),
        "The least depth at which to pass";
    "null_move.depth_divisor", null_depth_divisor: i32 = 0, integer(0, 32, 1),
        "Add depth / divisor to R; 0 is off";
    "null_move.eval_divisor", null_eval_divisor: i32 = 0, integer(0, 2000, 25),
        "Add (eval - beta) / divisor to R when eval is above beta; 0 is off";
    "null_move.zugzwang", zugzwang: ZugzwangGuard = ZugzwangGuard::Pieces, one_of::<ZugzwangGuard>(),
        "The guard: none, never pass with pawns alone, or a verification search as well";
    "null_move.above_beta", null_above_beta: bool = false, SWITCH,
        "Pass only when the evaluation already holds beta";

    "lmr.enabled", lmr: bool = true, SWITCH,
        "Search late moves shallower";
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
        "Reduce less under an open window, more where a cut is expected or the evaluation falls";
    "lmr.history_divisor", lmr_history_divisor: i32 = 0, integer(0, 32768, 600),
        "Reduce a quiet move one ply less for each so many points of history; 0 is off";

    "ordering.stages", stages: PickerStages = PickerStages::classic(), any_of::<PickerStage>(),
        "The order in which moves are tried; those that no stage takes come last";
    "ordering.captures", captures: CaptureOrder = CaptureOrder::See, one_of::<CaptureOrder>(),
        "Largest victim first, with those that lose by SEE as bad_captures; MVV/LVA alone; unsorted";
    "ordering.killers", killers: i32 = 2, integer(0, 3, 1),
        "How many quiet moves that cut are kept for each ply";
    "ordering.history", histories: Histories = Histories::CLASSIC, any_of::<HistoryTable>(),
        "The history tables: by squares, for captures, and by the two moves before";
    "ordering.threats", threats: bool = false, SWITCH,
        "Among quiet moves, favour checks and escapes from a lesser piece, and put off walking into one";

    "reverse_futility.enabled", reverse_futility: bool = false, SWITCH,
        "Cut when the evaluation is far above beta";
    "reverse_futility.margin", reverse_futility_margin: i32 = 75, integer(0, 1000, 10),
        "How far, in centipawns for each ply of depth";
    "reverse_futility.max_depth", reverse_futility_max_depth: i32 = 8, integer(1, 32, 1),
        "The greatest depth at which to cut";
    "futility.enabled", futility: bool = false, SWITCH,
        "Skip quiet moves that give no check when the evaluation is far below alpha";
    "futility.base", futility_base: i32 = 80, integer(0, 1000, 15),
        "How far at least, in centipawns";
    "futility.margin", futility_margin: i32 = 90, integer(0, 1000, 12),
        "How much further for each ply that the move would be searched";
    "late_pruning.enabled", late_move_pruning: bool = false, SWITCH,
        "Skip the last quiet moves that give no check, near the leaves";
    "late_pruning.base", late_move_pruning_base: i32 = 4, integer(1, 64, 1),
        "Try this many moves plus depth squared, which counts twice when the evaluation rises";
    "see_pruning.enabled", see_pruning: bool = false, SWITCH,
        "Skip moves that lose material by SEE near the leaves";
    "see_pruning.quiet_margin", see_quiet_margin: i32 = 50, integer(0, 1000, 8),
        "The loss that a quiet move may risk, in centipawns for each ply of depth";
    "see_pruning.capture_margin", see_capture_margin: i32 = 95, integer(0, 1000, 12),
        "The same for a capture";
    "see_pruning.spare_checks", see_spare_checks: bool = false, SWITCH,
        "Keep a sacrifice that gives a direct check";

    "quiescence.hash", quiescence_hash: bool = false, SWITCH,
        "Use the hash table in the capture search too";
    "quiescence.delta", quiescence_delta: i32 = 0, integer(0, 2000, 20),
        "Skip captures that stay this many centipawns short of alpha, and spare evasions; 0 is off";
    "quiescence.checks", quiescence_checks: bool = false, SWITCH,
        "Try quiet checks too at the first ply of the capture search";
    "eval.correction", correction_history: bool = false, SWITCH,
        "Correct the evaluation by what searches found with the same pawns";

    "time.adaptive", soft_time_limit: bool = false, SWITCH,
        "On a clock, stop between iterations, and sooner when one move takes most of the nodes";
    "time.overhead_ms", move_overhead_ms: i32 = 10, integer(0, 10000, 2),
        "Time on the clock that is never spent, for delays outside the engine";
}
