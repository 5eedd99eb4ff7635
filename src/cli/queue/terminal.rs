//! Shows a queue while it plays: on the terminal, on its page, and to the `notify` command.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crate::cli::notify::Notifier;
use crate::cli::output;
use crate::cli::play::Terminal;
use crate::queue::report::findings::ChangeFindings;
use crate::queue::{ChangeId, ChangeState, Overview, Queue, QueueListener, Row};
use crate::render;
use crate::request::SessionSpec;
use crate::run::{Listener, report};

/// The page is written at most this often, and takes at most a hundredth of the time.
const PAGE_EVERY: Duration = Duration::from_secs(2);

/// The page can be made again, so a failure is only worth a warning.
pub fn write_page(queue: &Queue, overview: &Overview) {
    let Some(file) = queue.page() else { return };
    let page = render::html(&crate::queue::report::document(overview));
    report::replace_file(&file, &page)
        .unwrap_or_else(|error| output::warn(format_args!("{error:#}")));
}

/// Follows the runs as any command does, tells of each change's end, and keeps the page up to date.
pub struct QueueTerminal {
    runs: Terminal,
    pub notifier: Notifier,
    quiet: bool,
    /// `try` has its own last word.
    is_trying: bool,
    /// The changes that were last seen with more to play.
    open: HashSet<ChangeId>,
    /// The last change that has been seen.
    newest: Option<ChangeId>,
    next_page: Instant,
}

impl QueueTerminal {
    pub fn new(session: &SessionSpec, is_trying: bool) -> Self {
        Self {
            runs: Terminal::new(session.quiet),
            notifier: Notifier::new(session.notify.get()),
            quiet: session.quiet,
            is_trying,
            open: HashSet::new(),
            newest: None,
            next_page: Instant::now(),
        }
    }

    fn tell_ends(&mut self, overview: &Overview) {
        let is_new = |row: &Row| self.newest.is_some_and(|newest| row.change.id > newest);
        let has_ended = |row: &&Row| {
            !row.has_games_left
                && row.state != ChangeState::Dropped
                && (self.open.contains(&row.change.id) || (is_new(row) && !row.change.is_tried))
        };
        for row in overview.rows.iter().filter(has_ended).filter(|_| !self.is_trying) {
            if !self.quiet {
                output::tell(crate::queue::report::headline_of(row));
            }
            self.notifier.send(|| Ok(ChangeFindings::new(row, overview.root)), None);
        }
        let open = overview.rows.iter().filter(|row| row.is_mine);
        self.open = open.map(|row| row.change.id).collect();
        self.newest = overview.rows.iter().map(|row| row.change.id).max().or(Some(0));
    }
}

impl QueueListener for QueueTerminal {
    fn runs(&mut self) -> &mut dyn Listener {
        &mut self.runs
    }

    /// A store that cannot be read stops the queue by itself.
    fn queue_changed(&mut self, queue: &Queue) {
        let (began, had_work) = (Instant::now(), !self.open.is_empty());
        let Ok(overview) = queue.overview() else { return };
        self.tell_ends(&overview);
        if began >= self.next_page || (had_work && self.open.is_empty()) {
            write_page(queue, &overview);
            self.next_page = began + PAGE_EVERY.max(100 * began.elapsed());
        }
    }
}
