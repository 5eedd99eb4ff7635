//! Games that judge many changes at once.
//!
//! In each pair a change is on one side or the other, as a coin decides. Each change counts the pair
//! from its own side, so the effects of the others cancel.

mod blame;
mod change_set;
pub mod combine;
pub mod design;

pub use blame::Blame;
pub use change_set::{ChangeSet, MAX_CHANGES};
pub use design::{Design, SharedChange, Sides};
