//! A value as stored bytes, with a checksum: SQLite itself notices only damage to its own pages.

use anyhow::{Context, Result};
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub fn seal(job: u64, value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(seal_bytes(job, &postcard::to_stdvec(value)?))
}

pub fn seal_bytes(job: u64, bytes: &[u8]) -> Vec<u8> {
    [bytes, &checksum(job, bytes)].concat()
}

/// The postcard bytes inside a sound blob.
pub fn unseal(job: u64, blob: &[u8]) -> Result<&[u8]> {
    blob.split_last_chunk()
        .filter(|(bytes, stored)| checksum(job, bytes) == **stored)
        .map(|(bytes, _)| bytes)
        .with_context(|| format!("result {job} fails its checksum"))
}

fn checksum(job: u64, bytes: &[u8]) -> [u8; 4] {
    (xxh3_64_with_seed(bytes, job) as u32).to_le_bytes()
}

pub fn text_hash(text: &str) -> i64 {
    xxh3_64(text.as_bytes()) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_flipped_bit_or_another_jobs_number_is_noticed() {
        let blob = seal(7, &"a result").unwrap();
        assert_eq!(unseal(7, &blob).unwrap(), b"\x08a result");
        assert!(unseal(8, &blob).is_err());
        for bit in 0..blob.len() * 8 {
            let mut damaged = blob.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(unseal(7, &damaged).is_err(), "bit {bit}");
        }
    }
}
