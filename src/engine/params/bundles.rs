//! Keys that set several parameters at once. Configs, scripts and stored runs hold them, so each
//! keeps its meaning.

use super::values::ParamValue;
use super::{ParamKind, ParamSpec, same_key};

const DELTA: ParamKind = ParamKind::Integer { min: 0, max: 2000 };

/// The parameters that each bundle sets.
const PARTS: [(&str, &[&str]); 3] = [
    ("search.pvs", &["pvs.enabled", "pvs.no_hash_cutoff", "pvs.no_null_move", "pvs.no_pruning"]),
    ("lmr.by_node", &["lmr.less_at_pv_node", "lmr.more_at_cut_node", "lmr.more_if_not_improving"]),
    ("quiescence.delta", &["quiescence.delta_margin", "quiescence.evasion_pruning"]),
];

/// Whether setting `key` replaces the value of `other`: it is the same setting, or its bundle.
pub fn replaces(key: &str, other: &str) -> bool {
    let is_part = |parts: &[&str]| parts.iter().any(|part| same_key(part, other));
    same_key(key, other)
        || PARTS.iter().any(|(bundle, parts)| same_key(bundle, key) && is_part(parts))
}

/// Whether two keys set a value in common.
pub fn keys_overlap(first: &str, second: &str) -> bool {
    replaces(first, second) || replaces(second, first)
}

pub const BUNDLES: &[ParamSpec] = &[
    ParamSpec {
        key: "search.pvs",
        help: "Sets pvs.enabled, pvs.no_hash_cutoff, pvs.no_null_move and pvs.no_pruning",
        kind: ParamKind::Bool,
        step: None,
        read: |params| params.pvs.show(),
        write: |params, text| {
            params.pvs = bool::parse(text, ParamKind::Bool)?;
            params.pv_skips_hash_cutoff = params.pvs;
            params.pv_skips_null_move = params.pvs;
            params.pv_skips_pruning = params.pvs;
            Ok(())
        },
    },
    ParamSpec {
        key: "lmr.by_node",
        help: "Sets lmr.less_at_pv_node and lmr.more_at_cut_node to 100 and lmr.more_if_not_improving to 50, or all to 0",
        kind: ParamKind::Bool,
        step: None,
        read: |params| {
            (params.lmr_pv_node + params.lmr_cut_node + params.lmr_not_improving > 0).show()
        },
        write: |params, text| {
            let is_on = bool::parse(text, ParamKind::Bool)?;
            [params.lmr_pv_node, params.lmr_cut_node, params.lmr_not_improving] =
                if is_on { [100, 100, 50] } else { [0; 3] };
            Ok(())
        },
    },
    ParamSpec {
        key: "quiescence.delta",
        help: "Sets quiescence.delta_margin, and quiescence.evasion_pruning unless it is 0",
        kind: DELTA,
        step: Some(20.0),
        read: |params| params.delta_margin.show(),
        write: |params, text| {
            params.delta_margin = i32::parse(text, DELTA)?;
            params.evasion_pruning = params.delta_margin > 0;
            Ok(())
        },
    },
];

#[cfg(test)]
mod tests {
    use super::replaces;
    use crate::engine::testing::params;
    use crate::engine::{PARAMETERS, bench};

    #[test]
    fn a_bundle_sets_its_parts_and_takes_them_back() {
        for (key, value, parts) in [
            (
                "search.pvs",
                "true",
                "pvs.enabled=on pvs.no_hash_cutoff=on pvs.no_null_move=on pvs.no_pruning=on",
            ),
            (
                "lmr.by_node",
                "true",
                "lmr.less_at_pv_node=100 lmr.more_at_cut_node=100 lmr.more_if_not_improving=50",
            ),
            ("quiescence.delta", "90", "quiescence.delta_margin=90 quiescence.evasion_pruning=on"),
        ] {
            let by_parts = params(&format!("textbook {parts}"));
            assert_eq!(params(&format!("textbook {key}={value}")), by_parts);
            assert_eq!(by_parts.get(key).unwrap(), value);
            for known in PARAMETERS {
                assert_eq!(replaces(key, known.key), parts.contains(known.key), "{}", known.key);
                assert!(!replaces(known.key, key));
            }
            assert_eq!(params(&format!("textbook {parts} {key}=0")), params("textbook"));
        }
    }

    /// Runs resume only on an engine that plays as theirs did.
    #[test]
    fn the_values_that_release_a63ced9_stored_for_default_give_its_bench_signature() {
        let stored = "textbook search.pvs=true search.aspiration=14 search.check_extension=true \
            search.single_reply_extension=true search.king_guard=true search.unhashed_reduction=4 \
            hash.refines_eval=true null_move.r=3 null_move.depth_divisor=4 \
            null_move.eval_divisor=200 null_move.above_beta=true lmr.base=1.5077 \
            lmr.divisor=1.5487 lmr.spare_tactics=true lmr.capture_percent=40 \
            lmr.spare_sacrifices=true lmr.by_node=true lmr.history_divisor=3250 \
            ordering.history=butterfly+capture+continuation ordering.threats=true \
            reverse_futility.enabled=true reverse_futility.margin=71 futility.enabled=true \
            futility.base=51 futility.margin=74 late_pruning.enabled=true see_pruning.enabled=true \
            see_pruning.quiet_margin=58 see_pruning.capture_margin=135 \
            see_pruning.spare_checks=true quiescence.hash=true quiescence.delta=115 \
            eval.correction=true time.adaptive=true";
        assert_eq!(bench(&params(stored)).unwrap().nodes, 1_064_838);
    }
}
