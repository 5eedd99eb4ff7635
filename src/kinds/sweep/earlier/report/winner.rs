//! What the report of a sweep says of its winner: its figures, its rivals and its caveats.

use super::{SweepFindings, WINNER_FILE};
use crate::kinds::sweep::earlier::{Candidate, Sweep};
use crate::render::Block;
use crate::run::report::{engines, notes};
use crate::run::{Run, slowdown};

const RIVALS_NAMED: usize = 6;

impl SweepFindings<'_> {
    pub(super) fn winner_blocks(&self, run: &Run) -> Vec<Block> {
        let sweep = self.sweep;
        let Some(winner) = sweep.winner() else { return Vec::new() };
        let limits = engines::limits(run);
        let (figures, bias) = match sweep.closing_test() {
            Some(_) => (
                self.test.map(|test| test.block(&limits)),
                "The table's Elo for the best of many is too high on average; the figures below \
                 it are the closing test's, from fresh openings.",
            ),
            None => {
                let conditions = format!("{limits}, best of {}", self.candidates.len());
                let bias = "The Elo of the best of many is too high on average; without --confirm 0, \
                    a sweep tests its winner again on fresh openings.";
                (Some(sweep.ranked(winner).figures.block(&conditions)), bias)
            }
        };
        let file = run.dir.join(WINNER_FILE).display().to_string();
        let mut blocks = vec![Block::Paragraph(sweep.rivals())];
        blocks.extend(figures.map(Block::Code));
        blocks.extend([format!("The winner is in {file}.").into(), Block::Note(bias.into())]);
        let may_be_better = |other: &&Candidate| {
            other.is_undecided()
                && (other.pairs() == 0 || other.evidence.is_clearly_above(&winner.evidence))
        };
        if let Some(other) = sweep.ranking().into_iter().find(may_be_better) {
            blocks.push(Block::Note(format!(
                "The winner passed first, but {} scored higher or has not played; sweep again \
                 with --each {file}.",
                sweep.plan.grid.name(other.cell)
            )));
        }
        let slower = slowdown(&winner.test.score, run.settings.engines()[1].limit);
        if let Some((0, ratio)) = slower.filter(|_| run.settings.charges.is_empty()) {
            blocks.push(Block::Note(notes::hidden_cost(["The winner", "the baseline"], ratio)));
        }
        blocks
    }
}

impl Sweep {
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
