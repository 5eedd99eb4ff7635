//! Ends a game early, by the engines' scores or by endgame tables.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use shakmaty::{ByColor, Chess, Color, Position};
use shakmaty_syzygy::{SyzygyError, Tablebase, Wdl};

use super::{Ending, Rules};
use crate::chess::SearchScore;

/// How a game ended, and who won it.
pub type Decision = (Ending, Option<Color>);

/// For how many moves in a row the scores have said the same.
#[derive(Default)]
pub struct Streaks {
    behind: ByColor<u32>,
    ahead: ByColor<u32>,
    level_plies: u32,
    plies: u32,
}

impl Streaks {
    /// Takes the score that came with the move to `position`. A missing score breaks every streak.
    pub fn judge(
        &mut self,
        rules: &Rules,
        position: &Chess,
        score: Option<SearchScore>,
    ) -> Option<Decision> {
        let mover = !position.turn();
        let centipawns = score.map(|score| match score {
            SearchScore::Centipawns(cp) => i64::from(cp),
            SearchScore::Mate(moves) if moves > 0 => i64::MAX,
            SearchScore::Mate(_) => -i64::MAX,
        });
        self.plies += 1;

        if let Some(rule) = rules.resign {
            let margin = i64::from(rule.centipawns);
            extend(&mut self.behind[mover], centipawns.is_some_and(|cp| cp <= -margin));
            extend(&mut self.ahead[mover], centipawns.is_some_and(|cp| cp >= margin));
            let loser = Color::ALL.into_iter().find(|&side| {
                self.behind[side] >= rule.moves
                    && (rule.one_sided || self.ahead[!side] >= rule.moves)
            });
            if let Some(loser) = loser {
                return Some((Ending::Resignation, Some(!loser)));
            }
        }

        if let Some(rule) = rules.draw {
            if position.halfmoves() == 0 {
                self.level_plies = 0;
            }
            let level = centipawns.is_some_and(|cp| cp.abs() <= rule.centipawns.into());
            extend(&mut self.level_plies, level);
            if position.fullmoves().get() > rule.from_move && self.level_plies / 2 >= rule.moves {
                return Some((Ending::DrawnScores, None));
            }
        }

        rules.max_moves.filter(|&moves| self.plies / 2 >= moves).map(|_| (Ending::MaxMoves, None))
    }
}

fn extend(streak: &mut u32, holds: bool) {
    *streak = if holds { *streak + 1 } else { 0 };
}

/// Syzygy win/draw/loss tables.
pub struct Syzygy(Tablebase<Chess>);

impl Syzygy {
    /// `folders` is one folder, or several joined as in PATH.
    pub fn open(folders: &Path) -> Result<Self> {
        let mut tables = Tablebase::new();
        for folder in std::env::split_paths(folders) {
            let found = tables.add_directory(&folder).with_context(|| {
                format!("cannot read the Syzygy tables in {}", folder.display())
            })?;
            ensure!(found > 0, "{} holds no Syzygy tables (.rtbw files)", folder.display());
        }
        Ok(Self(tables))
    }

    /// The tables assume a fresh fifty-move count, so a win is certain only just after a capture
    /// or a pawn move. A draw holds at any count.
    pub fn judge(&self, position: &Chess) -> Result<Option<Decision>> {
        if position.board().occupied().count() > self.0.max_pieces() {
            return Ok(None);
        }
        let winner = match self.0.probe_wdl_after_zeroing(position) {
            Ok(Wdl::Win | Wdl::Loss) if position.halfmoves() > 0 => return Ok(None),
            Ok(Wdl::Win) => Some(position.turn()),
            Ok(Wdl::Loss) => Some(!position.turn()),
            Ok(_) => None,
            Err(error @ SyzygyError::ProbeFailed { .. }) => {
                return Err(error).context("a Syzygy table is damaged");
            }
            Err(_) => return Ok(None),
        };
        Ok(Some((Ending::Tablebase, winner)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::parse_fen;

    /// The ply, counted from 1, at which the scores end a game at move 50; White moves first.
    fn ends_at(rules: &Rules, scores: &[Option<SearchScore>]) -> Option<(usize, Decision)> {
        let after = ["b", "w"]
            .map(|turn| parse_fen(&format!("r3k3/8/8/8/8/8/8/R3K3 {turn} - - 9 50"), false));
        let mut streaks = Streaks::default();
        scores.iter().enumerate().find_map(|(ply, &score)| {
            let decision = streaks.judge(rules, after[ply % 2].as_ref().unwrap(), score)?;
            Some((ply + 1, decision))
        })
    }

    fn resigning(rule: &str) -> Rules {
        Rules { resign: Some(rule.parse().unwrap()), ..Rules::default() }
    }

    fn cp(scores: &[i32]) -> Vec<Option<SearchScore>> {
        scores.iter().map(|&cp| Some(SearchScore::Centipawns(cp))).collect()
    }

    #[test]
    fn a_side_resigns_only_when_both_engines_agree() {
        let black_wins = (Ending::Resignation, Some(Color::Black));
        let rules = resigning("2,500");
        assert_eq!(ends_at(&rules, &cp(&[-500, 500, -600, 600])), Some((4, black_wins)));
        assert_eq!(ends_at(&rules, &cp(&[-500, 0, -600, 600])), None);
        assert_eq!(ends_at(&rules, &cp(&[-900; 8])), None);
        let one_sided = resigning("2,500,one-sided");
        assert_eq!(ends_at(&one_sided, &cp(&[-500, 0, -600])), Some((3, black_wins)));
    }

    #[test]
    fn level_scores_draw_from_the_given_move_and_a_missing_score_is_not_level() {
        let from = |rule: &str| Rules { draw: Some(rule.parse().unwrap()), ..Rules::default() };
        let scores = cp(&[11, 10, -10, 0, 3, 0]);
        assert_eq!(ends_at(&from("40,2,10"), &scores), Some((5, (Ending::DrawnScores, None))));
        assert_eq!(ends_at(&from("60,2,10"), &scores), None);
        assert_eq!(ends_at(&from("40,2,10"), &[None; 8]), None);
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn tables_decide_what_endgame_theory_knows() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/syzygy");
        let tables = Syzygy::open(&folder).unwrap();
        let winner = |fen| tables.judge(&parse_fen(fen, false).unwrap()).unwrap().map(|d| d.1);
        assert_eq!(winner("4k3/8/4K3/4P3/8/8/8/8 b - - 0 1"), Some(Some(Color::White)));
        assert_eq!(winner("k7/8/K7/P7/8/8/8/8 w - - 7 1"), Some(None));
        assert_eq!(winner("4k3/8/8/8/8/8/8/R3K3 w - - 98 1"), None);
        assert_eq!(winner("4k3/8/8/8/8/8/8/R3K2R w - - 0 1"), None);
    }
}
