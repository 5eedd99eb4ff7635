//! One game: its players, its opening, its clocks and its referee.

mod adjudication;
pub mod book;
mod builtin;
mod clock;
mod deepening;
pub mod external;
mod limit;
mod openings;
mod parallel;
mod player;
mod record;
mod referee;
mod rules;
mod solve;
mod spec;
pub mod speed;

pub use builtin::Builtin;
pub use limit::{Limit, TimeControl};
pub use openings::{BookOrder, BookSpec, Openings, PackedMove, Start, unpack_line};
pub use parallel::{in_parallel, thread_pool};
pub use player::{Fault, FaultKind, IllegalPvs, Override, PlayError, Player, Turn};
pub use record::{Effort, Ending, Game, GameSummary, Ply};
pub use referee::{Referee, Side};
pub use rules::{DrawRule, ResignRule, Rules, Taps};
pub use solve::{Solution, SolveStep, mate_claim, solve, why};
pub use spec::{EngineKind, EngineSpec};
