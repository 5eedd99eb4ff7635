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

/// A value enters here only by an accepted `plylab test`.
impl Default for Params {
    fn default() -> Self {
        Self {
            reverse_futility: true,
            check_extension: true,
            threats: true,
            lmr_spare_tactics: true,
            histories: Histories::ALL,
            lmr_history_divisor: 6000,
            futility: true,
            see_pruning: true,
            quiescence_hash: true,
            quiescence_delta: 150,
            hash_refines_eval: true,
            late_pruning: true,
            pvs: true,
            aspiration: 20,
            lmr_by_node: true,
            null_r: 3,
            null_depth_divisor: 4,
            null_eval_divisor: 200,
            null_above_beta: true,
            unhashed_reduction: 4,
            correction: true,
            adaptive_time: true,
            single_reply_extension: true,
            king_guard: true,
            see_spare_checks: true,
            lmr_capture_percent: 40,
            ..textbook()
        }
    }
}
