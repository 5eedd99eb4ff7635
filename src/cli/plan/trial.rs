//! A few pairs, kept nowhere, that measure how fast a test would play.

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::cli::flags::SittingFlags;
use crate::cli::play::Launch;
use crate::game::Openings;
use crate::report::{figures, words};
use crate::runner::{Job, Outcome, Seat, Ticket};
use crate::stats::{Pentanomial, Tally};

pub struct Trial {
    pub pairs: Pentanomial,
    pub games_per_second: f64,
    pub slots: usize,
    limit: String,
}

/// Pairs start until `length` has passed and all are finished, or short games would count double.
pub fn play(launch: Launch, sitting: &SittingFlags, length: Duration) -> Result<Trial> {
    let (book, spec) = launch.book.context("a trial needs a book")?;
    let openings = Openings::new(book, &spec, launch.seed)?;
    let (mut executor, run) = sitting.executor(&launch.setup, Path::new("."))?;
    let (mut tally, mut issued, mut busy_seconds) = (Tally::default(), 0, 0.0);
    let began = Instant::now();
    let mut counted_to = began;
    loop {
        let (done, slots) = (tally.pentanomial.pairs(), executor.slots(run).max(1) as u64);
        // As in a run, a job waits for each thread, so that none idles between pairs.
        let wanted = if done < slots { slots } else { 2 * slots };
        while issued - done < wanted && (issued == 0 || began.elapsed() < length) {
            let job = Job::Pair { seats: [0, 1].map(Seat::plain), opening: openings.get(issued) };
            executor.submit(run, Ticket { index: issued, job });
            issued += 1;
        }
        if issued == done {
            break;
        }
        let result =
            executor.receive(Duration::from_millis(100)).map(|(_, done)| done).transpose()?;
        let since = std::mem::replace(&mut counted_to, Instant::now());
        busy_seconds += (counted_to - since).as_secs_f64() * slots.min(issued - done) as f64;
        if let Some(Outcome::Pair(pair)) = result.map(|done| done.played.outcome()) {
            if let Some((_, kind)) = pair.0.iter().find_map(|game| game.fault()) {
                bail!(
                    "a game of the trial ended in a fault ({}); `plylab match` shows why",
                    kind.name()
                );
            }
            tally.add_pair(pair.half_points());
        }
    }
    let slots = executor.slots(run);
    let games_per_second = tally.games() as f64 * slots as f64 / busy_seconds;
    let mut limits: Vec<_> = launch.setup.engines.iter().map(|e| e.limit.to_string()).collect();
    limits.dedup();
    Ok(Trial { pairs: tally.pentanomial, games_per_second, slots, limit: limits.join(" against ") })
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "The trial of {} at {} ran at {} an hour on {}.",
            words::many(2 * self.pairs.pairs(), "game"),
            self.limit,
            figures::roughly(3600.0 * self.games_per_second),
            words::many(self.slots as u64, "thread")
        )
    }
}
