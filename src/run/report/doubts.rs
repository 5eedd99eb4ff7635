//! The sentences that doubts add to a headline, and the same as JSON.

use serde_json::{Value, json};

use crate::input::words::many;
use crate::run::experiment::Doubt;
use crate::run::speed::Uncharged;

pub fn sentence(doubt: &Doubt) -> String {
    match *doubt {
        Doubt::BookRanOut { openings } => {
            format!(
                "The book has only {}, and more games from it would be no new evidence.",
                many(openings, "opening")
            )
        }
        Doubt::BookCameRound { openings } => {
            format!(
                "The book of {} came round, so its pairs weigh less than new ones.",
                many(openings, "opening")
            )
        }
        Doubt::RepeatedPairs { pairs } => {
            format!(
                "{} repeated earlier ones move for move and did not count.",
                many(pairs, "pair")
            )
        }
        Doubt::BaselineFaults { pairs } => {
            format!("The baseline faulted in {}.", many(pairs, "pair"))
        }
        Doubt::CandidateFaults { pairs } => {
            format!("The candidate faulted in {}.", many(pairs, "pair"))
        }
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
        Doubt::Faults { games } => {
            format!("An engine's fault ended at least {}.", many(games, "game"))
        }
        Doubt::FewPairs { pairs } => {
            format!("{} are too few for sound error bars.", many(2 * pairs, "game"))
        }
    }
}

/// The headline, and a sentence if speed does not count in it.
pub fn with_limit(headline: &str, uncharged: Option<Uncharged>) -> String {
    let limit = match uncharged {
        None => return headline.into(),
        Some(Uncharged::EqualNodes) => "at equal nodes, where speed does not count",
        Some(Uncharged::EqualDepth) => {
            "at equal depth, where speed counts no more than at equal nodes"
        }
        Some(Uncharged::UnequalLimits) => "at unequal limits, with no charge for speed",
    };
    format!("{headline} This is {limit}.")
}

/// The headline, and a sentence for each doubt.
pub fn after(headline: &str, doubts: &[Doubt]) -> String {
    doubts.iter().fold(headline.to_owned(), |text, doubt| text + " " + &sentence(doubt))
}

pub fn json(doubts: &[Doubt]) -> Value {
    let entry = |doubt: &Doubt| {
        let mut entry = json!(doubt);
        entry["text"] = sentence(doubt).into();
        entry
    };
    doubts.iter().map(entry).collect()
}
