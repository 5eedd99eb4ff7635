//! Judges one `info` line: its form, its principal variation and its mate score.

use shakmaty::uci::UciMove;
use shakmaty::{Chess, Color, Move, Position};

use super::FindingKind;
use super::positions::is_level;
use crate::chess::{Opening, SearchScore, fen, position_key, uci};
use crate::game::mate_claim::is_forced;
use crate::uci::client::Info;

const NUMBERS: [&str; 13] = [
    "depth",
    "seldepth",
    "time",
    "nodes",
    "nps",
    "multipv",
    "cp",
    "mate",
    "hashfull",
    "tbhits",
    "sbhits",
    "cpuload",
    "currmovenumber",
];
const OTHER_FIELDS: [&str; 7] =
    ["score", "wdl", "currmove", "lowerbound", "upperbound", "bmc", "ebf"];
/// A mate that is due within so many plies of a line's end is looked for by trying every move.
const SOLVED_PLIES: usize = 3;

/// A position with as much of its past as the rules need.
#[derive(Clone)]
pub struct SearchRoot {
    pub position: Chess,
    keys: Vec<u64>,
}

impl SearchRoot {
    pub fn new(opening: &Opening) -> Self {
        let mut root =
            Self { position: opening.start.clone(), keys: vec![position_key(&opening.start)] };
        opening.moves.iter().for_each(|&played| root.play(played));
        root
    }

    pub fn turn(&self) -> Color {
        self.position.turn()
    }

    pub fn play(&mut self, played: Move) {
        self.position.play_unchecked(played);
        self.keys.retain(|_| !played.is_zeroing());
        self.keys.push(position_key(&self.position));
    }

    /// The rule by which the game is drawn here although there are moves.
    pub fn drawn_by(&self) -> Option<&'static str> {
        let repetitions = self.keys.iter().filter(|&key| Some(key) == self.keys.last()).count();
        let fifty = (self.position.halfmoves() >= 100).then_some("the fifty-move rule");
        (repetitions >= 3).then_some("threefold repetition").or(fifty)
    }
}

/// The first thing that is wrong with the line.
pub fn judge(info: &Info, root: &SearchRoot) -> Option<(FindingKind, String)> {
    let text = String::from_utf8_lossy(info.line);
    let is_free_text = |word: &&str| matches!(*word, "string" | "refutation" | "currline");
    let words: Vec<_> =
        text.split_ascii_whitespace().take_while(|word| !is_free_text(word)).collect();
    if let Some(detail) = malformed(&words) {
        return Some((FindingKind::MalformedInfo, detail));
    }
    let is_field = |word: &&str| NUMBERS.contains(word) || OTHER_FIELDS.contains(word);
    let pv =
        words.iter().skip_while(|&&word| word != "pv").skip(1).take_while(|word| !is_field(word));
    let (mut end, mut plies) = (root.clone(), 0);
    for word in pv {
        let Some(legal) = legal_move(word, &end.position) else {
            let place = fen(&end.position);
            if end.position.legal_moves().is_empty() {
                let detail = format!(
                    "Its line goes on with {word:.20} after the game has ended in {place}."
                );
                return Some((FindingKind::OverlongPv, detail));
            }
            let detail = format!("Its line has {word:.20}, which is no legal move in {place}.");
            return Some((FindingKind::IllegalPv, detail));
        };
        if let Some(rule) = end.drawn_by() {
            let detail = format!("Its line goes on with {word} after a draw by {rule}.");
            return Some((FindingKind::OverlongPv, detail));
        }
        if let Some(detail) = misspelled_castling(word, legal, &end.position) {
            return Some((FindingKind::CastlingNotation, detail));
        }
        end.play(legal);
        plies += 1;
    }
    match info.score {
        Some(SearchScore::Mate(moves)) if !info.is_bound => {
            judge_mate(moves, &root.position, &end.position, plies)
        }
        _ => None,
    }
}

pub fn legal_move(text: &str, position: &Chess) -> Option<Move> {
    text.parse::<UciMove>().ok()?.to_move(position).ok()
}

/// shakmaty reads both ways to write castling, but other referees take only that of the variant.
pub fn misspelled_castling(text: &str, played: Move, position: &Chess) -> Option<String> {
    let right = uci(position, played).to_string();
    let variant =
        if position.castles().mode().is_standard() { "standard chess" } else { "Chess960" };
    (played.is_castle() && text != right)
        .then(|| format!("It castles with {text}, which in {variant} is written {right}."))
}

fn malformed(words: &[&str]) -> Option<String> {
    words.iter().enumerate().find_map(|(at, &key)| {
        let value = words.get(at + 1).copied().unwrap_or_default();
        if NUMBERS.contains(&key) && value.parse::<i128>().is_err() {
            return Some(format!(
                "`{key}` is followed by \"{value:.20}\" and not by a whole number."
            ));
        }
        let has_unit = matches!(value, "cp" | "mate" | "lowerbound" | "upperbound");
        (key == "score" && !has_unit)
            .then(|| "`score` is followed by neither `cp` nor `mate`.".into())
    })
}

/// `end` is where the line of `plies` leads.
fn judge_mate(
    moves: i32,
    root: &Chess,
    end: &Chess,
    plies: usize,
) -> Option<(FindingKind, String)> {
    let winner = if moves > 0 { root.turn() } else { !root.turn() };
    let due = 2 * moves.unsigned_abs() as usize - usize::from(moves > 0);
    let line = if plies == 1 { "line of 1 ply".into() } else { format!("line of {plies} plies") };
    let cause = if end.is_checkmate() {
        match (end.turn() == winner, plies == due) {
            (true, _) => format!("its {line} ends in a mate for the other side"),
            (false, false) => format!("its {line} ends in mate, where that score means {due}"),
            (false, true) => return None,
        }
    } else if plies >= due {
        format!("its {line} does not end in mate")
    } else if is_level(root) {
        "the position is a level one".into()
    } else if due - plies <= SOLVED_PLIES && !is_forced(end, due - plies) {
        format!("no mate can be forced in time after its {line}")
    } else {
        let detail = format!("It scores mate {moves}, but its {line} stops before the mate.");
        return Some((FindingKind::ShortMatePv, detail));
    };
    Some((FindingKind::FalseMate, format!("It scores mate {moves}, but {cause}.")))
}

#[cfg(test)]
mod tests {
    use super::FindingKind::*;
    use super::*;
    use crate::input::{damaged, seeded};

    /// Morphy's mate in two: 1. Ra6 bxa6 2. b7.
    const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1";

    fn kind(fen: &str, line: &str) -> Option<FindingKind> {
        let opening =
            Opening { start: crate::chess::parse_fen(fen, false).unwrap(), moves: Vec::new() };
        let line = format!("info {line}");
        judge(&Info::parse(line.as_bytes())?, &SearchRoot::new(&opening)).map(|found| found.0)
    }

    #[test]
    fn a_mate_score_is_held_against_its_line() {
        for (line, expected) in [
            ("score mate 2 pv a1a6 b7a6 b6b7", None),
            ("score mate 1 lowerbound pv a1a6", None),
            ("score mate 2 pv a1a6", Some(ShortMatePv)),
            ("score mate 2 pv a1a2", Some(FalseMate)),
            ("score mate 1 pv a1a6", Some(FalseMate)),
            ("score mate 3 pv a1a6 b7a6 b6b7", Some(FalseMate)),
            ("score mate -2 pv a1a6 b7a6 b6b7", Some(FalseMate)),
            ("score mate 0", Some(FalseMate)),
        ] {
            assert_eq!(kind(MORPHY, line), expected, "{line}");
        }
        assert_eq!(kind(&fen(&Chess::new()), "score mate 40 pv e2e4"), Some(FalseMate));
    }

    #[test]
    fn a_line_ends_where_the_game_does() {
        let twice = "a1a2 b8c7 a2a1 c7b8 a1a2 b8c7 a2a1 c7b8";
        assert_eq!(kind(MORPHY, &format!("pv {twice} nodes 5")), None);
        assert_eq!(kind(MORPHY, &format!("pv {twice} a1a2")), Some(OverlongPv));
        assert_eq!(kind(MORPHY, "pv a1a6 b7a6 b6b7 a8b7"), Some(OverlongPv));
        let late = MORPHY.replace(" 0 1", " 99 80");
        assert_eq!([kind(&late, "pv a1a2"), kind(&late, "pv a1a2 a7a6")], [None, Some(OverlongPv)]);
    }

    #[test]
    fn castling_is_written_as_the_variant_has_it() {
        let fen = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1";
        assert_eq!(kind(fen, "pv e1g1 e8c8"), None);
        for line in ["pv e1h1", "pv e1a1", "pv e1g1 e8a8"] {
            assert_eq!(kind(fen, line), Some(CastlingNotation), "{line}");
        }
    }

    #[test]
    fn words_out_of_place_are_named() {
        for line in ["pv a1b2", "pv Ra6", "pv a1a6 0000"] {
            assert_eq!(kind(MORPHY, line), Some(IllegalPv), "{line}");
        }
        for line in ["time 0.5", "score 31", "score cp 1.5", "depth 3 nps"] {
            assert_eq!(kind(MORPHY, line), Some(MalformedInfo), "{line}");
        }
        assert_eq!(kind(MORPHY, "string time is up pv none"), None);
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_damaged_line_passes_with_a_mate_score_only_if_it_still_mates(
            line in damaged("depth 4 score mate 2 nodes 90 pv a1a6 b7a6 b6b7"),
        ) {
            let claims_mate = line.starts_with("depth 4 score mate 2 ") && !line.contains("bound");
            assert!(kind(MORPHY, &line).is_some() || !claims_mate || line.contains("b6b7"));
        }
    }
}
