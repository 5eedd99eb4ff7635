//! Move ordering: the stages that hand out moves, and the tables that they learn from.

mod history;
mod killers;
mod list;
mod picker;
mod threats;

pub use history::{History, Trail};
pub use killers::Killers;
pub use list::MoveList;
pub use picker::{Hints, Picker, Source};
