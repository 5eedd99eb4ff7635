//! A problem as a run stores it, so that the run needs its suite files no more.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::{Move, Position};

use super::Problem;
use crate::chess::{fen, parse_fen, parse_move, uci};

/// Moves are in UCI form. No field may be renamed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredProblem {
    id: String,
    theme: String,
    fen: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    chess960: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    best: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    avoid: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mate: Option<i32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    points: Vec<(String, u32)>,
}

impl From<Problem> for StoredProblem {
    fn from(Problem { id, theme, position, best, avoid, mate, points }: Problem) -> Self {
        let text = |played: Move| uci(&position, played).to_string();
        Self {
            id,
            theme,
            fen: fen(&position),
            chess960: position.castles().mode().is_chess960(),
            best: best.into_iter().map(text).collect(),
            avoid: avoid.into_iter().map(text).collect(),
            mate,
            points: points.into_iter().map(|(played, points)| (text(played), points)).collect(),
        }
    }
}

impl TryFrom<StoredProblem> for Problem {
    type Error = anyhow::Error;

    fn try_from(stored: StoredProblem) -> Result<Self> {
        let position = parse_fen(&stored.fen, stored.chess960)?;
        let legal = |text: &String| parse_move(&position, text);
        let points = stored.points.iter().map(|(text, points)| Ok((legal(text)?, *points)));
        Ok(Self {
            id: stored.id,
            theme: stored.theme,
            best: stored.best.iter().map(legal).collect::<Result<_>>()?,
            avoid: stored.avoid.iter().map(legal).collect::<Result<_>>()?,
            mate: stored.mate,
            points: points.collect::<Result<_>>()?,
            position,
        })
    }
}
