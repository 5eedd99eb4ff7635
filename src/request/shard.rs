//! One of the parts into which a run is shared out, as in `3/20`.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

const MAX_SHARDS: u64 = 1000;

/// It has the pairs whose number is `number` modulo `count`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, derive_more::Display)]
#[display("{number}/{count}")]
pub struct Shard {
    /// From 1 to `count`.
    pub number: u64,
    pub count: u64,
}

impl Shard {
    /// The first of its pairs from `start` on.
    pub fn first_from(self, start: u64) -> u64 {
        start + (self.number + self.count - start % self.count) % self.count
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    /// Job arrays count from 0 or from 1, so `0/20` is `20/20`.
    fn from_str(text: &str) -> Result<Self> {
        let whole = |part: &str| part.trim().parse::<u64>().ok();
        let parts = text.split_once('/').and_then(|(one, all)| whole(one).zip(whole(all)));
        let (number, count) = parts.context("expected a shard and their number, as in 3/20")?;
        ensure!((1..=MAX_SHARDS).contains(&count), "a run has from 1 to {MAX_SHARDS} shards");
        ensure!(number <= count, "there is no shard {number} among {count}");
        Ok(Self { number: if number == 0 { count } else { number }, count })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn shards_are_counted_from_0_or_from_1() {
        let first = |text: &str, start| text.parse::<Shard>().unwrap().first_from(start);
        assert_eq!([first("3/20", 0), first("3/20", 3), first("3/20", 4)], [3, 3, 23]);
        assert_eq!([first("0/20", 0), first("20/20", 0), first("1/1", 7)], [0, 0, 7]);
        assert!(["21/20", "0/0", "3", "-1/4"].iter().all(|it| it.parse::<Shard>().is_err()));
    }

    proptest::proptest! {
        #![proptest_config(seeded(128))]
        #[test]
        fn damaged_text_is_refused_or_is_a_shard_with_pairs(text in damaged("13/200")) {
            if let Ok(shard) = text.parse::<Shard>() {
                assert!(shard.first_from(0) < shard.count);
            }
        }
    }
}
