//! Move ordering: the move picker, and the tables by which it scores moves.

mod history;
mod killers;
mod list;
mod picker;
mod threats;

pub use history::{History, NO_MOVES, PieceTo, PreviousMoves, history_bonus};
pub use killers::Killers;
pub use list::MoveList;
pub use picker::{MovePicker, MoveSource, PickerHints};
