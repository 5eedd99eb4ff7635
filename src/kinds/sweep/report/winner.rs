//! What the report of a sweep says of its winner: its figures, its rivals and its caveats.

use super::WINNER_FILE;
use crate::kinds::sweep::experiment::{Candidate, Sweep};
use crate::kinds::test::closing_report as closing;
use crate::render::Block;
use crate::run::report::figures::Figures;
use crate::run::report::{engines, notes};
use crate::run::{Run, slowdown};

const RIVALS_NAMED: usize = 6;

impl Sweep {
    pub(super) fn winner_blocks(&self, winner: &Candidate, run: &Run) -> Vec<Block> {
        let conditions = format!("{}, best of {}", engines::limits(run), self.candidates.len());
        let (figures, bias) = match self.closing_test() {
            Some(test) => (
                closing::figures(test, run),
                "The table's Elo for the best of many is too high on average; the figures below \
                 it are the closing test's, from fresh openings.",
            ),
            None => (
                Some(Block::Code(
                    Figures::new(&winner.test.score, Some(&self.sprt)).block(&conditions),
                )),
                "The Elo of the best of many is too high on average; without --confirm 0, a sweep \
                 tests its winner again on fresh openings.",
            ),
        };
        let file = format!("The winner is in {}.", run.dir.join(WINNER_FILE).display());
        let mut blocks = vec![Block::Paragraph(self.rivals())];
        blocks
            .extend(figures.into_iter().chain([Block::Paragraph(file), Block::Note(bias.into())]));
        let may_be_better = |other: &&Candidate| {
            other.is_undecided()
                && (other.pairs() == 0 || other.evidence.is_clearly_above(&winner.evidence))
        };
        blocks.extend(self.ranking().into_iter().find(may_be_better).map(|other| {
            Block::Note(format!(
                "The winner passed first, but {} scored higher or has not played; sweep again \
                 with --each {}.",
                self.plan.grid.name(other.cell),
                run.dir.join(WINNER_FILE).display()
            ))
        }));
        let slower = slowdown(&winner.test.score, run.settings.engines()[1].limit)
            .filter(|it| it.0 == 0 && run.settings.charges.is_empty());
        blocks.extend(slower.map(|(_, ratio)| {
            Block::Note(notes::hidden_cost(["The winner", "the baseline"], ratio))
        }));
        blocks
    }

    fn rivals(&self) -> String {
        let rivals: Vec<_> = self.ranking().into_iter().filter(|c| self.is_rival(c)).collect();
        let named = rivals.iter().take(RIVALS_NAMED).map(|rival| self.plan.grid.name(rival.cell));
        let more = rivals.len().checked_sub(RIVALS_NAMED).filter(|&more| more > 0);
        let names: Vec<String> = named.chain(more.map(|more| format!("and {more} more"))).collect();
        match rivals.len() {
            0 => "No rival is left that may be as strong.".into(),
            _ => format!("Not ruled out as equally strong: {}.", names.join("; ")),
        }
    }
}
