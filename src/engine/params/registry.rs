//! Every parameter of the engine: its key, type, `textbook` value, range and help.

use super::lmr_table::{LMR_BASES, LMR_DIVISORS, LmrTable};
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
    "search.leaf", leaf: LeafSearch = LeafSearch::Quiescence, one_of::<LeafSearch>(),
        "How a leaf is scored: by quiescence search, by the best exchange (SEE), or by the evaluation alone";
    "search.aspiration_window", aspiration_window: i32 = 0, integer(0, 500, 4),
        "Aspiration window: centipawns on either side of the last iteration's score; 0 is off";
    "search.aspiration_min_depth", aspiration_min_depth: i32 = 4, integer(2, 32, 1),
        "The least depth with an aspiration window; scores swing too much below it";
    "search.aspiration_growth", aspiration_growth_percent: i32 = 200, integer(110, 1000, 20),
        "The window's width after a fail low or fail high, in percent of its last";
    "search.check_extension", check_extension: bool = false, SWITCH,
        "Check extension: search a move that gives check one ply deeper";
    "search.single_reply_extension", single_reply_extension: bool = false, SWITCH,
        "Single reply extension: search a check that has only one answer one ply deeper";
    "search.extension_cap", extension_cap_percent: i32 = 200, integer(50, 400, 20),
        "Extend no move beyond this ply, in percent of the iteration's depth";
    "search.king_guard", king_guard: bool = false, SWITCH,
        "Under a mate threat, skip reverse futility pruning and keep one ply after a null move";
    "search.internal_iterative_reduction", internal_iterative_reduction: i32 = 0, integer(0, 32, 1),
        "Internal iterative reduction (IIR): from this depth, search a node with no hash move one ply shallower; 0 is off";

    "pvs.enabled", pvs: bool = false, SWITCH,
        "Principal variation search (PVS): a null window for later moves. Nodes with a wider window are PV nodes";
    "pvs.no_hash_cutoff", pv_skips_hash_cutoff: bool = false, SWITCH,
        "No transposition table cutoff at a PV node";
    "pvs.no_null_move", pv_skips_null_move: bool = false, SWITCH,
        "No null move at a PV node";
    "pvs.no_pruning", pv_skips_pruning: bool = false, SWITCH,
        "No reverse futility pruning, razoring, ProbCut or late move pruning at a PV node";
    "pvs.keep_fail_high", keep_fail_high: bool = false, SWITCH,
        "When a limit ends the search of a root move that has already beaten alpha in its null window, play that move";

    "singular.enabled", singular: bool = false, SWITCH,
        "Singular extension: search the hash move one ply deeper if a shallow search finds no other move near its score";
    "singular.min_depth", singular_min_depth: i32 = 6, integer(3, 32, 1),
        "The least depth at which to test for a singular move";
    "singular.hash_depth", singular_hash_depth: i32 = 3, integer(0, 16, 1),
        "How many plies shallower than the node the hash move's score may be";
    "singular.margin", singular_margin: i32 = 24, integer(0, 160, 4),
        "How far below that score the other moves must stay, in sixteenths of a centipawn for each ply of depth";
    "singular.double_extension", double_extension: bool = false, SWITCH,
        "Double extension: two plies if the other moves are far below, except at a PV node";
    "singular.double_margin", double_extension_margin: i32 = 20, integer(0, 500, 5),
        "The further centipawns by which they must stay below for that";
    "singular.multi_cut", multi_cut: bool = false, SWITCH,
        "Multi-cut: cut off if the shallow search fails high even without the hash move";
    "singular.negative_extension", negative_extension: bool = false, SWITCH,
        "Negative extension: search a hash move that is not singular one ply shallower, where a cutoff is likely";

    "hash.size_mb", hash_size_mb: i32 = 4, integer(1, 4096, 1),
        "The size of the transposition table (hash table), in MiB";
    "hash.cutoffs", hash_cutoffs: bool = true, SWITCH,
        "Transposition table cutoffs: let a stored score end a node";
    "hash.halfmove_limit", hash_halfmove_limit: i32 = 90, integer(0, 100, 4),
        "No such cutoff from this many plies after a capture or pawn move, as stored scores ignore the fifty-move rule";
    "hash.replace_margin", hash_replace_margin: i32 = 3, integer(0, 32, 1),
        "A bound replaces its position's entry unless that is deeper by more than this many plies";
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
    "lmr.base", lmr_base: f64 = 0.75, float(LMR_BASES.0, LMR_BASES.1, 0.15),
        "The plies that a formula adds to every reduction";
    "lmr.divisor", lmr_divisor: f64 = 2.25, float(LMR_DIVISORS.0, LMR_DIVISORS.1, 0.25),
        "What a formula is divided by; larger reduces less";
    "lmr.spare_tactics", lmr_spare_tactics: bool = false, SWITCH,
        "Never reduce a good capture, and reduce checks and killers one ply less";
    "lmr.capture_percent", lmr_capture_percent: i32 = 100, integer(0, 200, 15),
        "The share of the table's reduction that a capture or queen promotion gets";
    "lmr.spare_sacrifices", lmr_spare_sacrifices: bool = false, SWITCH,
        "Never reduce a capture or queen promotion that gives check, sound or not";
    "lmr.less_at_pv_node", lmr_pv_node: i32 = 0, integer(0, 400, 25),
        "Reduce this many hundredths of a ply less at a PV node";
    "lmr.more_at_cut_node", lmr_cut_node: i32 = 0, integer(0, 400, 25),
        "Reduce this many hundredths of a ply more at a node that is expected to fail high";
    "lmr.more_if_not_improving", lmr_not_improving: i32 = 0, integer(0, 400, 25),
        "Reduce this many hundredths of a ply more when the evaluation has not risen since the last turn";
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
    "ordering.escape_bonus", escape_bonus: i32 = 5000, integer(0, 16000, 800),
        "The points of history that such an escape gains, and a move into attack loses";
    "ordering.check_bonus", check_bonus: i32 = 3000, integer(0, 16000, 800),
        "The points of history that such a check gains";
    "ordering.capture_history_weight", capture_history_weight: i32 = 8, integer(0, 64, 2),
        "The weight of capture history beside MVV/LVA, in 64ths; a pawn counts 800";

    "history.bonus_per_ply", history_bonus_per_ply: i32 = 150, integer(0, 2000, 25),
        "What a cutoff adds to its move's history, for each ply of depth; an entry holds up to 8192";
    "history.bonus_offset", history_bonus_offset: i32 = 60, integer(0, 2000, 25),
        "What is taken off that bonus";
    "history.max_bonus", history_max_bonus: i32 = 1200, integer(0, 8192, 200),
        "The greatest bonus";
    "history.deep_continuation", deep_continuation: bool = false, SWITCH,
        "Keep continuation history for the move four plies back too, beside those one and two plies back";

    "reverse_futility.enabled", reverse_futility: bool = false, SWITCH,
        "Reverse futility pruning: cut off when the evaluation is far above beta";
    "reverse_futility.margin", reverse_futility_margin: i32 = 75, integer(0, 1000, 10),
        "The margin above beta, in centipawns for each ply of depth";
    "reverse_futility.max_depth", reverse_futility_max_depth: i32 = 8, integer(1, 32, 1),
        "The greatest depth at which reverse futility pruning applies";
    "razoring.enabled", razoring: bool = false, SWITCH,
        "Razoring: when the evaluation is far below alpha, fail low if quiescence search does";
    "razoring.margin", razoring_margin: i32 = 200, integer(0, 2000, 25),
        "The margin below alpha, in centipawns for each ply of depth";
    "razoring.max_depth", razoring_max_depth: i32 = 4, integer(1, 32, 1),
        "The greatest depth at which razoring applies";
    "probcut.enabled", probcut: bool = false, SWITCH,
        "ProbCut: cut off if a capture beats beta by a margin in a shallower search";
    "probcut.margin", probcut_margin: i32 = 170, integer(0, 2000, 20),
        "The margin above beta, in centipawns";
    "probcut.min_depth", probcut_min_depth: i32 = 5, integer(2, 32, 1),
        "The least depth at which to try ProbCut";
    "probcut.r", probcut_r: i32 = 3, integer(1, 16, 1),
        "The plies by which its search is shallower";

    "pruning.max_depth", pruning_max_depth: i32 = 8, integer(1, 32, 1),
        "The greatest depth for futility, late move, history and SEE pruning";
    "futility.enabled", futility: bool = false, SWITCH,
        "Futility pruning: skip quiet moves that give no check when the evaluation is far below alpha";
    "futility.base", futility_base: i32 = 80, integer(0, 1000, 15),
        "The fixed part of the margin below alpha, in centipawns";
    "futility.margin", futility_margin: i32 = 90, integer(0, 1000, 12),
        "The centipawns added to the margin for each ply of depth that the LMR table would leave the move, also with LMR off";
    "late_move_pruning.enabled", late_move_pruning: bool = false, SWITCH,
        "Late move pruning: near the leaves, skip the last quiet moves that give no check";
    "late_move_pruning.base", late_move_pruning_base: i32 = 4, integer(1, 64, 1),
        "Prune after this many moves plus depth squared, or plus twice that when improving";
    "history_pruning.enabled", history_pruning: bool = false, SWITCH,
        "History pruning: near the leaves, skip quiet moves that give no check and have a bad history";
    "history_pruning.margin", history_pruning_margin: i32 = 1000, integer(0, 16000, 200),
        "How far below zero the history must be, in points for each ply of depth";
    "history_pruning.max_depth", history_pruning_max_depth: i32 = 4, integer(1, 32, 1),
        "The greatest depth at which history pruning applies";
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
    "quiescence.delta_margin", delta_margin: i32 = 0, integer(0, 2000, 20),
        "Delta pruning: skip captures that stay this many centipawns short of alpha; 0 is off";
    "quiescence.evasion_pruning", evasion_pruning: bool = false, SWITCH,
        "In check, skip the quiet evasions once one move has escaped mate";
    "quiescence.checks", quiescence_checks: bool = false, SWITCH,
        "Try quiet checks too at the first ply of quiescence search";

    "eval.network", network: bool = false, SWITCH,
        "Add a small neural network (NNUE) to the classical evaluation";
    "eval.fifty_move_fade", fifty_move_fade: i32 = 16, integer(0, 40, 3),
        "Scale the evaluation down by this many 4096ths for each ply since a capture or pawn move";
    "eval.correction_history", correction_history: bool = false, SWITCH,
        "Correction history: adjust the evaluation by what searches found with the same pawn structure";
    "correction_history.non_pawn", correction_non_pawn: bool = false, SWITCH,
        "Correction history by the placement of each side's king and pieces";
    "correction_history.continuation", correction_continuation: bool = false, SWITCH,
        "Correction history by the last two moves";
    "correction_history.max", correction_max: i32 = 100, integer(0, 250, 15),
        "The greatest error that correction history follows, in centipawns";
    "correction_history.rate", correction_rate: i32 = 8, integer(0, 32, 1),
        "How far an entry moves towards a search's result, in 1024ths for each ply of depth";

    "time.soft_limit", soft_time_limit: bool = false, SWITCH,
        "A soft time limit: on a clock, stop between iterations, and sooner when one move takes most of the nodes";
    "time.moves_left", time_moves_left: i32 = 22, integer(1, 100, 2),
        "A move's share of the clock is the time left over this many moves, plus three quarters of the increment";
    "time.soft_percent", soft_limit_percent: i32 = 75, integer(10, 400, 8),
        "The soft limit, in percent of that share";
    "time.hard_percent", hard_limit_percent: i32 = 300, integer(100, 1000, 30),
        "With a soft limit, a search is broken off at this percentage of the share";
    "time.node_share_weight", node_share_weight: f64 = 1.45, float(0.0, 1.9, 0.1),
        "The soft limit is multiplied by 2 less this weight times the best move's share of the nodes";
    "time.move_overhead_ms", move_overhead_ms: i32 = 10, integer(0, 10000, 2),
        "Move overhead: time on the clock that is never spent, for delays outside the engine";
}
