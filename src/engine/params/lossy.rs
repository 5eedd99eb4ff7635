//! The heuristics that can hide a good move, and how each is switched off.

use super::Params;

#[derive(Debug, PartialEq)]
pub struct Lossy {
    /// The start of its keys.
    pub name: &'static str,
    /// As the subject of a sentence.
    pub words: &'static str,
    pub off: &'static [(&'static str, &'static str)],
}

macro_rules! enabled_by_key {
    ($name:literal, $words:literal) => {
        Lossy { name: $name, words: $words, off: &[(concat!($name, ".enabled"), "false")] }
    };
}

impl Lossy {
    pub const NULL_MOVE: Self = enabled_by_key!("null_move", "the null move");
    pub const LMR: Self = enabled_by_key!("lmr", "LMR");
    pub const REVERSE_FUTILITY: Self =
        enabled_by_key!("reverse_futility", "reverse futility pruning");
    pub const RAZORING: Self = enabled_by_key!("razoring", "razoring");
    pub const PROBCUT: Self = enabled_by_key!("probcut", "ProbCut");
    pub const SINGULAR: Self = enabled_by_key!("singular", "multi-cut");
    pub const FUTILITY: Self = enabled_by_key!("futility", "futility pruning");
    pub const LATE_MOVES: Self = enabled_by_key!("late_move_pruning", "late move pruning");
    pub const HISTORY: Self = enabled_by_key!("history_pruning", "history pruning");
    pub const SEE: Self = enabled_by_key!("see_pruning", "SEE pruning");
    const IIR: Self = Self {
        name: "search.internal_iterative_reduction",
        words: "internal iterative reduction",
        off: &[("search.internal_iterative_reduction", "0")],
    };
    pub const QUIESCENCE: Self = Self {
        name: "quiescence",
        words: "quiescence search",
        off: &[("quiescence.delta_margin", "0"), ("quiescence.evasion_pruning", "false")],
    };

    pub const ALL: [Self; 12] = [
        Self::NULL_MOVE,
        Self::LMR,
        Self::REVERSE_FUTILITY,
        Self::RAZORING,
        Self::PROBCUT,
        Self::SINGULAR,
        Self::FUTILITY,
        Self::LATE_MOVES,
        Self::HISTORY,
        Self::SEE,
        Self::IIR,
        Self::QUIESCENCE,
    ];

    pub fn is_on(&self, params: &Params) -> bool {
        self.off.iter().any(|(key, off)| params.get(key).is_ok_and(|value| value != *off))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_switched_off_by_keys_that_start_with_its_name() {
        let mut params = Params::default();
        for (lossy, (key, off)) in
            Lossy::ALL.iter().flat_map(|it| it.off.iter().map(move |off| (it, off)))
        {
            assert!(key.starts_with(lossy.name));
            params.set(key, off).unwrap();
        }
        let on = |params| Vec::from_iter(Lossy::ALL.into_iter().filter(|it| it.is_on(params)));
        assert_eq!(on(&params), []);
        let textbook = Params::preset("textbook").unwrap();
        assert_eq!(on(&textbook), [Lossy::NULL_MOVE, Lossy::LMR]);
    }
}
