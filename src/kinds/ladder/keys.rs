//! What `--ladder` is asked.

use anyhow::{Result, ensure};

use crate::request::values::{items, nodes};
use crate::request::{Setting, keys};

const MAX_RUNGS: usize = 12;

keys! {
    pub struct LadderSpec under "Limit" {
        /// Play at each of these node limits, and give the Elo for each doubling; --games is for each
        pub ladder: Setting<Vec<u64>> = written("N,N,...", limits, |it| written_limits(it)),
    }
}

/// The lowest first.
fn limits(text: &str) -> Result<Vec<u64>> {
    let limits = items(text).map(nodes).collect::<Result<_>>();
    let mut limits: Vec<u64> = limits.unwrap_or_default();
    limits.sort_unstable();
    let are_distinct = limits.windows(2).all(|two| two[0] < two[1]);
    ensure!(
        are_distinct && (2..=MAX_RUNGS).contains(&limits.len()),
        "expected 2 to {MAX_RUNGS} different node limits, as in 5000,20000,80000"
    );
    Ok(limits)
}

fn written_limits(limits: &[u64]) -> String {
    Vec::from_iter(limits.iter().map(u64::to_string)).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn limits_come_in_any_order_but_not_twice_nor_with_commas_inside() {
        for text in ["80000,5000,20000", "[5000, 20000, 80000]", "5000 20000 80000"] {
            assert_eq!(limits(text).unwrap(), [5_000, 20_000, 80_000]);
        }
        for text in
            ["", "5000", "5000,5000", "5,000,20,000", "5k,20k", "1,2,3,4,5,6,7,8,9,10,11,12,13"]
        {
            assert!(limits(text).is_err(), "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_damaged_ladder_is_refused_or_is_written_as_it_was_read(text in damaged("50,200,800")) {
            if let Ok(read) = limits(&text) {
                assert!(read.len() >= 2 && read[0] > 0);
                assert_eq!(limits(&written_limits(&read)).unwrap(), read);
            }
        }
    }
}
