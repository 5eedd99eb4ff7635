//! The named sets of values, each written as its differences from `textbook`.

use super::registry::{Params, textbook};
use super::values::Histories;

pub const PRESETS: &[&str] = &["default", "textbook", "alpha-beta", "minimax"];

impl Params {
    pub fn preset(name: &str) -> Option<Self> {
        let lossless = Self { null_move: false, lmr: false, hash_cutoffs: false, ..textbook() };
        match name {
            "default" => Some(Self::default()),
            "textbook" => Some(textbook()),
            "alpha-beta" => Some(lossless),
            "minimax" => Some(Self { alpha_beta: false, ..lossless }),
            _ => None,
        }
    }
}

/// A value enters here only by an accepted test; configs/engine-queue.toml has the stages.
impl Default for Params {
    fn default() -> Self {
        Self {
            pvs: true,
            pv_skips_hash_cutoff: true,
            pv_skips_null_move: true,
            pv_skips_pruning: true,
            aspiration_window: 14,
            check_extension: true,
            internal_iterative_reduction: 4,
            hash_refines_eval: true,
            null_r: 3,
            null_depth_divisor: 4,
            null_eval_divisor: 200,
            null_above_beta: true,
            lmr_base: 1.5077,
            lmr_divisor: 1.5487,
            lmr_spare_tactics: true,
            lmr_capture_percent: 40,
            lmr_spare_sacrifices: true,
            lmr_pv_node: 100,
            lmr_cut_node: 100,
            lmr_not_improving: 50,
            lmr_history_divisor: 3250,
            histories: Histories::ALL,
            threats: true,
            reverse_futility: true,
            reverse_futility_margin: 71,
            razoring: true,
            futility: true,
            futility_base: 51,
            futility_margin: 74,
            late_move_pruning: true,
            see_pruning: true,
            see_quiet_margin: 58,
            see_capture_margin: 135,
            quiescence_hash: true,
            delta_margin: 115,
            evasion_pruning: true,
            network: true,
            correction_history: true,
            correction_non_pawn: true,
            correction_continuation: true,
            soft_time_limit: true,
            ..textbook()
        }
    }
}
