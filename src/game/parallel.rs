//! The pool of threads on which engines search, for games and for batches of positions.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::engine::STACK_BYTES;

/// Threads with room for the built-in engine's recursion.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    let pool = builder.thread_name(|index| format!("engine-{index}")).build();
    pool.with_context(|| format!("cannot start {threads} threads"))
}

/// `work` on every item, on one thread for each of `states`, with the results in order.
pub fn in_parallel<S: Send, T: Sync, R: Send>(
    states: &mut [S],
    items: &[T],
    work: impl Fn(&mut S, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
    let mut results: Vec<_> = thread_pool(states.len())?.install(|| {
        let share = |state: &mut S| -> Vec<_> {
            std::iter::from_fn(take).map(|index| (index, work(state, &items[index]))).collect()
        };
        states.par_iter_mut().flat_map_iter(share).collect()
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
