//! The sentences that doubts add to a headline, and the same as JSON.

use serde_json::{Value, json};

use super::words::many;
use crate::experiment::Doubt;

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
            "Speed was not tested: this limit ignores time, so add --charge-speed or run `plylab speed`.".into()
        }
        Doubt::SpeedCouldOverturn { elo_error } => format!(
            "The error of the speed ratio, about {elo_error:.1} Elo, could overturn this verdict."
        ),
        Doubt::ChargeChangedNoGame { ratio } => format!(
            "Speed was not tested: {ratio} times the node limit changed no game, so use a higher limit or a clock."
        ),
        Doubt::Faults { games } => format!("An engine's fault ended at least {}.", many(games, "game")),
        Doubt::FewPairs { pairs } => {
            format!("{} are too few for sound error bars.", many(2 * pairs, "game"))
        }
    }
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
