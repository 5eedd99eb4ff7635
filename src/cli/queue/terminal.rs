//! Shows a queue while it plays, on the terminal and on its page.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::cli::output;
use crate::cli::play::Terminal;
use crate::queue::{ChangeId, ChangeState, Queue, QueueListener};
use crate::report::{self, render};
use crate::run::{Ended, Listener, Run};
use crate::store::Reader;

/// The page is written at most this often, and takes at most a hundredth of the time.
const PAGE_EVERY: Duration = Duration::from_secs(2);

/// The page can be made again, so a failure is only worth a warning.
pub fn write_page(queue: &Queue) {
    let page = || Ok(render::html(&report::queue::document(&queue.overview()?)));
    if queue.store.is_on_disk()
        && let Err(error) = page().and_then(|page| report::replace_file(&queue.page(), &page))
    {
        output::warn(format_args!("{error:#}"));
    }
}

/// Follows the runs as any command does, tells of each change's end, and keeps the page up to date.
pub struct QueueTerminal {
    runs: Terminal,
    pub tells_states: bool,
    states: HashMap<ChangeId, ChangeState>,
    next_page: Instant,
}

impl QueueTerminal {
    pub fn new(queue: &Queue, quiet: bool) -> Self {
        let states = queue.store.changes().map(|change| (change.id, change.state)).collect();
        Self { runs: Terminal::new(quiet), tells_states: !quiet, states, next_page: Instant::now() }
    }
}

impl Listener for QueueTerminal {
    fn started(&mut self, run: &Run) {
        self.runs.started(run);
    }

    fn ticked(&mut self, run: &Run) {
        self.runs.ticked(run);
    }

    fn saved(&mut self, run: &Run, store: &Reader) {
        self.runs.saved(run, store);
    }

    fn ended(&mut self, ended: &Ended) {
        self.runs.ended(ended);
    }
}

impl QueueListener for QueueTerminal {
    fn began(&mut self, queue: &Queue) {
        queue.control.tell(format_args!("The queue's page is {}", queue.page().display()));
    }

    fn queue_changed(&mut self, queue: &Queue) {
        let (began, mut has_ended) = (Instant::now(), false);
        for change in queue.store.changes() {
            if self.states.insert(change.id, change.state) != Some(change.state)
                && !change.is_open()
            {
                has_ended = true;
                if self.tells_states {
                    output::tell(report::queue::headline_of(change));
                }
            }
        }
        if began >= self.next_page || (has_ended && queue.store.changes().all(|it| !it.is_open())) {
            write_page(queue);
            self.next_page = began + PAGE_EVERY.max(100 * began.elapsed());
        }
    }
}
