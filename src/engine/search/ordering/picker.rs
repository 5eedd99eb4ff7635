//! The staged move picker: it gives each legal move once, and generates none before it is wanted.

use super::threats::Threats;
use super::{History, Killers, MoveList, PreviousMoves};
use crate::engine::board::{SearchMove, SearchPosition};
use crate::engine::params::{CaptureOrder, Params, PickerStage};
use crate::engine::search::see;

/// Where a move came from. It belongs to the first stage that takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoveSource {
    PrincipalVariation,
    Stage(PickerStage),
    /// No stage took it.
    Rest,
}

/// The moves that may be worth trying before any is generated; each may be `SearchMove::NONE`.
#[derive(Clone, Copy)]
pub struct PickerHints {
    pub pv_move: SearchMove,
    pub tt_move: SearchMove,
    pub killers: Killers,
    pub previous_moves: PreviousMoves,
}

pub struct MovePicker {
    hints: PickerHints,
    /// The source of the move last handed out.
    pub source: MoveSource,
    stages_begun: usize,
    /// How many of this stage's hints have been looked at.
    hints_seen: usize,
    /// The hints that were handed out: the PV move, the hash move (TT move) and the killers.
    given: [SearchMove; 5],
    list: MoveList,
    has_noisy: bool,
    has_quiet: bool,
    /// One capture stage is over, so all captures that are left belong to the other.
    captures_split: bool,
    skips_quiet: bool,
}

impl MovePicker {
    #[inline]
    pub fn new(hints: PickerHints) -> Self {
        Self {
            hints,
            source: MoveSource::PrincipalVariation,
            stages_begun: 0,
            hints_seen: 0,
            given: [SearchMove::NONE; 5],
            list: MoveList::new(),
            has_noisy: false,
            has_quiet: false,
            captures_split: false,
            skips_quiet: false,
        }
    }

    /// From now on, the history stage gives only checks.
    #[inline]
    pub fn skip_quiet(&mut self, position: &SearchPosition) {
        self.skips_quiet = true;
        if self.source == MoveSource::Stage(PickerStage::History) {
            self.list.keep_checks(position);
        }
    }

    #[inline(always)]
    pub fn next(
        &mut self,
        position: &SearchPosition,
        params: &Params,
        history: &History,
    ) -> Option<SearchMove> {
        loop {
            let found = match self.source {
                MoveSource::PrincipalVariation
                | MoveSource::Stage(PickerStage::Hash | PickerStage::Killers) => {
                    self.next_hint(position, params)
                }
                _ => self.next_listed(position, params),
            };
            match found {
                Some(found) if position.is_legal(found) => return Some(found),
                Some(_) => {}
                None if self.source == MoveSource::Rest => return None,
                None => self.begin_stage(position, params, history),
            }
        }
    }

    #[inline(always)]
    fn begin_stage(&mut self, position: &SearchPosition, params: &Params, history: &History) {
        let stage = params.stages.0.get(self.stages_begun).copied();
        self.source = stage.map_or(MoveSource::Rest, MoveSource::Stage);
        (self.stages_begun, self.hints_seen) = (self.stages_begun + 1, 0);
        if matches!(stage, Some(PickerStage::GoodCaptures | PickerStage::BadCaptures) | None) {
            self.list.release();
            self.captures_split = self.has_noisy;
            if !std::mem::replace(&mut self.has_noisy, true) {
                self.list.add_noisy(position, params, history);
            }
        }
        if stage == Some(PickerStage::History) {
            self.list.hold_all();
        }
        if matches!(stage, Some(PickerStage::History) | None) && !self.has_quiet {
            self.has_quiet = true;
            if self.skips_quiet {
                position.quiet_checks(&mut self.list);
            } else {
                let threats =
                    if params.threats { Threats::of(position, params) } else { Threats::default() };
                self.list.add_quiet(
                    position,
                    history.quiets(position.turn, self.hints.previous_moves),
                    threats,
                );
            }
        }
        if stage.is_none() {
            self.list.unsort();
        }
    }

    #[inline(always)]
    fn next_hint(&mut self, position: &SearchPosition, params: &Params) -> Option<SearchMove> {
        loop {
            let (slot, hint) = match (self.source, self.hints_seen) {
                (MoveSource::PrincipalVariation, 0) => (0, self.hints.pv_move),
                (MoveSource::Stage(PickerStage::Hash), 0) => (1, self.hints.tt_move),
                (MoveSource::Stage(PickerStage::Killers), seen @ 0..3)
                    if seen < params.killers as usize =>
                {
                    (2 + seen, self.hints.killers.0[seen])
                }
                _ => return None,
            };
            self.hints_seen += 1;
            if hint != SearchMove::NONE && !self.was_given(hint) && position.is_pseudo_legal(hint) {
                let listed = if hint.is_noisy() { self.has_noisy } else { self.has_quiet };
                if !listed || self.list.contains(hint) {
                    self.given[slot] = hint;
                    return Some(hint);
                }
            }
        }
    }

    #[inline(always)]
    fn next_listed(&mut self, position: &SearchPosition, params: &Params) -> Option<SearchMove> {
        loop {
            let found = self.list.pop_best()?;
            if self.was_given(found) {
                continue;
            }
            let wants_good = self.source == MoveSource::Stage(PickerStage::GoodCaptures);
            let wants_bad = self.source == MoveSource::Stage(PickerStage::BadCaptures);
            if self.captures_split || !(wants_good || wants_bad) {
                return Some(found);
            }
            if wants_good
                == (params.captures != CaptureOrder::See || see::at_least(position, found, 0))
            {
                return Some(found);
            }
            self.list.hold(found);
        }
    }

    #[inline]
    fn was_given(&self, found: SearchMove) -> bool {
        self.given.iter().fold(false, |any, &given| any | (given == found))
    }
}

#[cfg(test)]
mod tests {

    use rand::{RngExt, SeedableRng, seq::IndexedRandom};
    use shakmaty::{CastlingMode, Position as _};

    use super::super::NO_MOVES;
    use super::*;
    use crate::chess::parse_move;
    use crate::engine::testing::{chess, params, random_positions};

    /// Every order of every subset of the stages.
    fn schemes(start: Vec<&str>) -> Vec<String> {
        let unused = ["hash", "good_captures", "killers", "history", "bad_captures"]
            .into_iter()
            .filter(|stage| !start.contains(stage));
        let longer = unused.flat_map(|stage| schemes([&start[..], &[stage]].concat()));
        longer.chain([if start.is_empty() { "none".into() } else { start.join("+") }]).collect()
    }

    fn picked(
        position: &SearchPosition,
        params: &Params,
        history: &History,
        hints: PickerHints,
    ) -> Vec<SearchMove> {
        let mut picker = MovePicker::new(hints);
        std::iter::from_fn(|| picker.next(position, params, history)).collect()
    }

    #[test]
    fn every_ordering_yields_each_legal_move_once() {
        let (positions, schemes) = (random_positions(12), schemes(Vec::new()));
        let mut random = rand_pcg::Pcg64::seed_from_u64(2);
        let history = History::new(&Params::default());
        assert_eq!(schemes.len(), 326);
        for scheme in schemes.iter().cycle().take(326 * 40) {
            let captures = ["see", "see", "mvv_lva", "none"].choose(&mut random).unwrap();
            let killers = random.random_range(0..=3);
            let params = params(&format!(
                "textbook ordering.stages={scheme} ordering.captures={captures} ordering.killers={killers}"
            ));
            // Hints come from this position or, as stale ones do, from one nearby.
            let nearby = &positions[random.random_range(0..positions.len() - 2)..][..3];
            let mut hint = || {
                SearchMove::of(
                    *nearby[2 * random.random_range(0..2)]
                        .legal_moves()
                        .choose(&mut random)
                        .unwrap(),
                )
            };
            let hints = PickerHints {
                pv_move: hint(),
                tt_move: hint(),
                killers: Killers([hint(), hint(), hint()]),
                previous_moves: NO_MOVES,
            };
            let mut ours = picked(&SearchPosition::of(&nearby[0]), &params, &history, hints);
            let mut legal: Vec<_> =
                nearby[0].legal_moves().into_iter().map(SearchMove::of).collect();
            ours.sort();
            legal.sort();
            assert_eq!(ours, legal, "{scheme} {:?}", nearby[0]);
        }
    }

    #[test]
    fn the_stages_come_in_the_order_given() {
        let referee = chess("7k/8/2p5/1p1r4/4P3/N7/8/K7 w - -");
        let named = |text| SearchMove::of(parse_move(&referee, text).unwrap());
        let killers = Killers([named("Nc2"), named("Nb1"), named("e5")]);
        let hints = PickerHints {
            pv_move: SearchMove::NONE,
            tt_move: named("Kb2"),
            killers,
            previous_moves: NO_MOVES,
        };
        let order = |tokens| {
            let params = params(tokens);
            let moves =
                picked(&SearchPosition::of(&referee), &params, &History::new(&params), hints);
            moves
                .iter()
                .map(|found| format!("{} ", found.to_uci(CastlingMode::Standard)))
                .collect::<String>()
        };
        assert!(order("textbook").starts_with("a1b2 e4d5 a3c2 a3b1 "));
        assert!(order("textbook").ends_with("a3b5 "));
        assert!(order("textbook ordering.captures=mvv_lva").starts_with("a1b2 e4d5 a3b5 a3c2 "));
        assert!(
            order("textbook ordering.stages=bad_captures+killers+hash")
                .starts_with("a3b5 a3c2 a3b1 a1b2 ")
        );
    }
}
