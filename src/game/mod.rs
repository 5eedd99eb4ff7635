//! One game: its players, its opening, its clocks and its referee.

pub mod book;
pub mod external;
mod limit;
mod player;

pub use limit::{Limit, TimeControl};
pub use player::{Fault, FaultKind, Override, Player, Trouble, Turn};
