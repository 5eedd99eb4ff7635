//! A game's summary as runs store it.
//!
//! The stored fields are fixed, so what else a summary has to say goes into a last variant of its
//! ending. The other variants are only read, from earlier runs.

use serde::{Deserialize, Serialize};

use super::{Effort, Ending, FaultKind, GameSummary};

#[derive(Serialize, Deserialize)]
pub struct StoredSummary {
    white_half_points: u8,
    ending: StoredEnding,
    effort: [Effort; 2],
    hash: u64,
}

#[derive(Serialize, Deserialize)]
enum StoredEnding {
    Checkmate,
    Stalemate,
    Repetition,
    FiftyMoves,
    InsufficientMaterial,
    Resignation,
    DrawnScores,
    MaxMoves,
    Tablebase,
    Fault(FaultKind),
    Detailed { ending: Ending, drawn_fault: Option<u8>, illegal_pvs: [u32; 2] },
}

impl From<GameSummary> for StoredSummary {
    fn from(summary: GameSummary) -> Self {
        let GameSummary { ending, effort, hash, drawn_fault, illegal_pvs, .. } = summary;
        let ending = StoredEnding::Detailed { ending, drawn_fault, illegal_pvs };
        Self { white_half_points: summary.white_half_points, ending, effort, hash }
    }
}

impl From<StoredSummary> for GameSummary {
    fn from(StoredSummary { white_half_points, ending, effort, hash }: StoredSummary) -> Self {
        let plain = Self { white_half_points, effort, hash, ..Self::default() };
        let ending = match ending {
            StoredEnding::Detailed { ending, drawn_fault, illegal_pvs } => {
                return Self { ending, drawn_fault, illegal_pvs, ..plain };
            }
            StoredEnding::Checkmate => Ending::Checkmate,
            StoredEnding::Stalemate => Ending::Stalemate,
            StoredEnding::Repetition => Ending::Repetition,
            StoredEnding::FiftyMoves => Ending::FiftyMoves,
            StoredEnding::InsufficientMaterial => Ending::InsufficientMaterial,
            StoredEnding::Resignation => Ending::Resignation,
            StoredEnding::DrawnScores => Ending::DrawnScores,
            StoredEnding::MaxMoves => Ending::MaxMoves,
            StoredEnding::Tablebase => Ending::Tablebase,
            StoredEnding::Fault(kind) => Ending::Fault(kind),
        };
        Self { ending, ..plain }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ending_of_format_1_is_read() {
        let endings = (0..9).map(|code| vec![code]).chain((0..4).map(|kind| vec![9, kind]));
        for ending in endings {
            let bytes = [&[2][..], &ending, &[1, 2, 3, 4, 5, 6, 7, 8, 99]].concat();
            let summary: GameSummary = postcard::from_bytes(&bytes).unwrap();
            assert_eq!(summary.ending, postcard::from_bytes(&ending).unwrap());
            assert_eq!((summary.effort[1].micros, summary.hash), (8, 99));
        }
    }

    #[test]
    fn a_drawn_time_loss_and_illegal_lines_are_read_back() {
        let late = GameSummary {
            white_half_points: 1,
            ending: Ending::Fault(FaultKind::TimeLoss),
            drawn_fault: Some(1),
            ..GameSummary::default()
        };
        for summary in [late, GameSummary { illegal_pvs: [0, 300], ..GameSummary::default() }] {
            let bytes = postcard::to_stdvec(&summary).unwrap();
            assert_eq!(postcard::from_bytes::<GameSummary>(&bytes).unwrap(), summary);
        }
    }
}
