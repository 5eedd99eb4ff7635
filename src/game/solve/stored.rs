//! A solution as runs store it.
//!
//! The stored fields are fixed, so what else a solution has to say goes into a last variant of its
//! fault. The other variants are those of an `Option`, and are only read, from earlier runs.

use serde::{Deserialize, Serialize};

use super::{Diagnosis, MateClaims, Solution, SolveStep};
use crate::game::{Fault, PackedMove};

#[derive(Serialize, Deserialize)]
pub struct StoredSolution {
    changes: Vec<SolveStep>,
    answer: Option<SolveStep>,
    fault: StoredFault,
    transcript: String,
}

#[derive(Serialize, Deserialize)]
enum StoredFault {
    None,
    Some(Fault),
    Detailed {
        fault: Option<Fault>,
        line: Vec<PackedMove>,
        mates: MateClaims,
        why: Option<Box<Diagnosis>>,
    },
}

impl From<Solution> for StoredSolution {
    fn from(Solution { changes, answer, fault, transcript, line, mates, why }: Solution) -> Self {
        Self {
            changes,
            answer,
            fault: StoredFault::Detailed { fault, line, mates, why },
            transcript,
        }
    }
}

impl From<StoredSolution> for Solution {
    fn from(StoredSolution { changes, answer, fault, transcript }: StoredSolution) -> Self {
        let plain = Self { changes, answer, transcript, ..Self::default() };
        match fault {
            StoredFault::None => Self { mates: MateClaims::of_steps(&plain), ..plain },
            StoredFault::Some(fault) => Self { fault: Some(fault), ..plain },
            StoredFault::Detailed { fault, line, mates, why } => {
                Self { fault, line, mates, why, ..plain }
            }
        }
    }
}
