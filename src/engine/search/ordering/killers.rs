//! Killer moves: the last quiet moves that caused a beta cutoff at one ply, newest first.

use crate::engine::board::SearchMove;

#[derive(Clone, Copy, Debug, Default)]
pub struct Killers(pub [SearchMove; 3]);

impl Killers {
    #[inline]
    pub fn insert(&mut self, cutoff_move: SearchMove) {
        let [first, second, third] = self.0;
        if cutoff_move != first {
            self.0 = [cutoff_move, first, if cutoff_move == second { third } else { second }];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn killers_are_distinct_and_newest_first() {
        let mut killers = Killers::default();
        for (cutoff_move, expected) in [
            (1, [1, 0, 0]),
            (2, [2, 1, 0]),
            (3, [3, 2, 1]),
            (2, [2, 3, 1]),
            (2, [2, 3, 1]),
            (4, [4, 2, 3]),
        ] {
            killers.insert(SearchMove(cutoff_move));
            assert_eq!(killers.0, expected.map(SearchMove));
        }
    }
}
