//! The keys that earlier releases used. Configs, scripts and stored runs hold them, so they stay.

use super::{ParamSpec, parameter};

/// Each old key with the present one.
const OLD_KEYS: &[(&str, &str)] = &[
    ("search.aspiration", "search.aspiration_window"),
    ("search.unhashed_reduction", "search.internal_iterative_reduction"),
    ("late_pruning.enabled", "late_move_pruning.enabled"),
    ("late_pruning.base", "late_move_pruning.base"),
    ("eval.correction", "eval.correction_history"),
    ("time.adaptive", "time.soft_limit"),
    ("time.overhead_ms", "time.move_overhead_ms"),
];

impl ParamSpec {
    pub fn old_keys(&self) -> impl Iterator<Item = &'static str> {
        OLD_KEYS.iter().filter(|(_, key)| *key == self.key).map(|(old, _)| *old)
    }

    /// Which of this parameter's keys, present or old, `typed` is.
    pub(super) fn key_like(&self, typed: &str) -> Option<&'static str> {
        self.old_keys().chain([self.key]).find(|key| key.eq_ignore_ascii_case(typed.trim()))
    }

    /// The key with which to answer a user who wrote `typed`: a script that gives an old key looks
    /// for the same key in the result.
    pub fn key_as_typed(&self, typed: &str) -> &'static str {
        self.key_like(typed).unwrap_or(self.key)
    }
}

/// Whether two keys name one setting. Keys that are not the engine's are compared as they stand.
pub fn same_key(first: &str, second: &str) -> bool {
    let present = |key| parameter(key).map_or(key, |known| known.key);
    present(first) == present(second)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::params;
    use crate::engine::{PARAMETERS, Params};

    #[test]
    fn an_old_key_sets_what_its_present_key_does() {
        for (old, key) in OLD_KEYS {
            let with = |key: &str| params(&format!("textbook {key}=1"));
            assert_eq!(with(&old.to_uppercase()), with(key));
            assert_ne!(with(old), params("textbook"), "{old}");
            assert!(same_key(old, key) && !same_key(old, "lmr.base"));
            assert!(PARAMETERS.iter().all(|known| known.key != *old), "{old} is in use");
        }
    }

    #[test]
    fn a_bad_value_is_refused_under_the_key_that_was_typed() {
        for key in ["late_pruning.base", "late_move_pruning.base"] {
            assert_eq!(Params::default().set(key, "many").unwrap_err().to_string(), key);
        }
    }
}
