//! Drives another program as a UCI engine.

mod commands;
mod lines;
mod nap;
mod options;
#[cfg_attr(not(unix), path = "pipes_portable.rs")]
mod pipes;
mod process;
mod replies;
mod session;
mod transcript;

pub use commands::PositionLine;
pub use options::{Declared, find_option};
pub use process::{Launch, NoReply, Process};
pub use replies::{Reply, SearchReport};
pub use session::{Identity, Session};
pub use transcript::Transcript;
