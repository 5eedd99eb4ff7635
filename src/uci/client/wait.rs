//! How long a reply is waited for, and why it may not come.

use std::io;
use std::time::Duration;

/// An engine that keeps printing has this many timeouts in which to reply.
const TIMEOUTS_WHILE_PRINTING: u32 = 20;

#[derive(Clone, Copy)]
pub struct Wait {
    /// From the command to the reply.
    pub total: Duration,
    /// From one line of output to the next.
    pub silence: Duration,
}

impl Wait {
    pub fn at_most(total: Duration) -> Self {
        Self { total, silence: Duration::MAX }
    }

    /// For a reply that no clock covers.
    pub fn timeout(silence: Duration) -> Self {
        Self { total: silence.saturating_mul(TIMEOUTS_WHILE_PRINTING), silence }
    }
}

#[derive(Debug)]
pub enum NoReply {
    /// The program is gone; the text says how, as in "ended with exit status: 3".
    Ended(String),
    /// It printed nothing for this long.
    Silent(Duration),
    /// The whole of this time has passed.
    Late(Duration),
    Cancelled,
    /// The system failed, not the program.
    Io(io::Error),
}

impl NoReply {
    /// What the engine did in place of sending `awaited`, to follow "it".
    pub fn describe(&self, awaited: &str) -> String {
        match self {
            Self::Ended(how) => format!("{how} before it sent {awaited}"),
            Self::Silent(time) => format!("sent no {awaited} and was silent for {time:?}"),
            Self::Late(time) => format!("sent no {awaited} within {time:.0?}"),
            Self::Cancelled => format!("was cancelled before it sent {awaited}"),
            Self::Io(error) => format!("could not be read: {error}"),
        }
    }
}
