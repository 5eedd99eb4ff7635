//! Drives another program as a UCI engine.

mod commands;
mod connection;
mod initial_sleep;
mod iterations;
mod line_buffer;
mod options;
#[cfg_attr(not(unix), path = "pipes_portable.rs")]
mod pipes;
mod process;
mod replies;
mod transcript;
mod wait;

pub use commands::{PositionLine, go_command};
pub use connection::{Identity, SearchEnd, UciConnection};
pub use iterations::Iterations;
pub use options::{UciOption, find_option};
pub use process::{EngineProcess, QUIT_GRACE};
pub use replies::{Info, SearchReport};
pub use transcript::{Stream, Tap, Transcript};
pub use wait::{NoReply, Wait};
