//! What changes the meaning of a result, as the sentences that follow its headline.

use serde::Serialize;

use super::figures;
use crate::input::words::{count, many};
use crate::run::experiment::Doubt;
use crate::run::experiment::rung_above::DEEP_NODES;
use crate::run::speed::Uncharged;

/// What a sentence calls the two sides, where it does not name the engines.
pub const ROLES: [&str; 2] = ["The candidate", "The baseline"];

/// Something that changes the meaning of a result. It has a `kind`, and may have figures.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StatedDoubt {
    #[serde(flatten)]
    doubt: Doubt,
    /// Its sentence, as in the headline.
    pub text: String,
}

pub fn stated(doubts: &[Doubt], sides: [&str; 2]) -> Vec<StatedDoubt> {
    doubts.iter().map(|&doubt| StatedDoubt { doubt, text: sentence(doubt, sides) }).collect()
}

/// The headline, a sentence if speed does not count in it, and one for each doubt.
pub fn qualify(headline: &str, uncharged: Option<Uncharged>, doubts: &[StatedDoubt]) -> String {
    let limit = uncharged.map(|uncharged| match uncharged {
        Uncharged::EqualNodes => "This is at equal nodes, where speed does not count.",
        Uncharged::EqualDepth => {
            "This is at equal depth, where speed counts no more than at equal nodes."
        }
        Uncharged::UnequalLimits => "This is at unequal limits, with no charge for speed.",
    });
    let doubts = doubts.iter().map(|doubt| doubt.text.as_str());
    [headline].into_iter().chain(limit).chain(doubts).collect::<Vec<_>>().join(" ")
}

fn sentence(doubt: Doubt, [first, second]: [&str; 2]) -> String {
    match doubt {
        Doubt::BookRanOut { openings } => format!(
            "The book has only {}, and more games from it would be no new evidence.",
            many(openings, "opening")
        ),
        Doubt::BookCameRound { openings } => format!(
            "The book of {} came round, so its pairs weigh less than new ones.",
            many(openings, "opening")
        ),
        Doubt::RepeatedPairs { pairs } => format!(
            "{} repeated earlier ones move for move and did not count.",
            many(pairs, "pair")
        ),
        Doubt::BaselineFaults { pairs } => format!("{second} faulted in {}.", many(pairs, "pair")),
        Doubt::CandidateFaults { pairs } => format!("{first} faulted in {}.", many(pairs, "pair")),
        Doubt::SpeedNotTested => {
            "The engines play the same moves, so only their speed can differ.".into()
        }
        Doubt::SpeedCouldOverturn { elo_error } => format!(
            "The error of the speed ratio, about {elo_error:.1} Elo, could overturn this verdict."
        ),
        Doubt::ChargeChangedNoGame { ratio } => format!(
            "{ratio} times the node limit changed no game, so only the measured speed tells them apart."
        ),
        Doubt::UnpaidTime { ratio } => format!(
            "Despite the charge for speed, the candidate's moves took {ratio:.2} times as long; use a clock, or more nodes."
        ),
        Doubt::AwaitsDepthCheck { nodes } => format!(
            "So large an effect must also hold at {} nodes, and that depth check has not ended.",
            count(nodes)
        ),
        Doubt::DepthCouldOverturn { nodes, elo, elo_error } => format!(
            "At {} nodes {}, so this verdict may not hold in a deeper search; test at {} nodes or more, or under a clock.",
            count(nodes),
            match elo_error {
                Some(_) => format!("the effect is {} Elo", figures::elo(elo, elo_error)),
                None => "the effect is gone".into(),
            },
            count(DEEP_NODES.max(nodes))
        ),
        Doubt::FaultsInDepthCheck { pairs } => format!(
            "In the depth check, {} had an engine's fault; its run is under rungs/ in the test's folder.",
            many(pairs, "pair")
        ),
        Doubt::Faults { games } => {
            format!("An engine's fault ended at least {}.", many(games, "game"))
        }
        Doubt::ShardStandsApart { shard } => format!(
            "The results of shard {shard} stand apart from the others', so its machine may be at fault."
        ),
        Doubt::FewPairs { pairs } => {
            format!("{} are too few for sound error bars.", many(2 * pairs, "game"))
        }
    }
}
