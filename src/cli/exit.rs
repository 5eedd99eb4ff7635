//! The exit codes, which scripts rely on.

use super::output;
use crate::stats::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, derive_more::From)]
pub enum Exit {
    /// Accepted, passed, or simply done.
    #[from]
    Done = 0,
    /// Rejected, or a check failed.
    Rejected = 1,
    /// Nothing was played. Any error that a command returns ends with this code.
    BadInput = 2,
    Undecided = 3,
    /// What was played is kept, and `resume` goes on.
    BrokeOff = 4,
    Interrupted = 130,
}

impl Exit {
    pub fn of(verdict: Option<Verdict>) -> Self {
        match verdict {
            None | Some(Verdict::Accept) => Self::Done,
            Some(Verdict::Reject) => Self::Rejected,
            Some(Verdict::Undecided) => Self::Undecided,
        }
    }

    /// This code, once the user has been told of `error`.
    pub fn because(self, error: anyhow::Error) -> Self {
        output::tell(format_args!("error: {error:#}"));
        self
    }
}
