//! Killer moves: the last quiet moves that cut at one ply, newest first.

use crate::engine::board::Move;

#[derive(Clone, Copy, Debug, Default)]
pub struct Killers(pub [Move; 3]);

impl Killers {
    #[inline(always)]
    pub fn remember(&mut self, cutter: Move) {
        let [first, second, third] = self.0;
        if cutter != first {
            self.0 = [cutter, first, if cutter == second { third } else { second }];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn killers_are_distinct_and_newest_first() {
        let mut killers = Killers::default();
        for (cutter, expected) in [
            (1, [1, 0, 0]),
            (2, [2, 1, 0]),
            (3, [3, 2, 1]),
            (2, [2, 3, 1]),
            (2, [2, 3, 1]),
            (4, [4, 2, 3]),
        ] {
            killers.remember(Move(cutter));
            assert_eq!(killers.0, expected.map(Move));
        }
    }
}
