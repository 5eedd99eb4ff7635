//! The positions in which an engine's moves and lines are judged, chosen for the rules they need.

use anyhow::Result;
use shakmaty::{Chess, Position};

use super::info::SearchRoot;
use super::tester::{JudgedSearch, Tester};
use crate::chess::{Opening, parse_fen, parse_move, position_key};

/// A quiet middlegame that is in no opening book, so that the engine has to search.
const MIDDLEGAME: &str = "2rq1rk1/1p1bbpp1/p1np1n1p/4p3/P3P3/1NN1BP1P/1PPQB1P1/R4R1K w - - 3 16";
const CASTLING: &str = "r3k2r/pppq1ppp/2npbn2/2b1p3/2B1P3/2NPBN2/PPPQ1PPP/R3K2R w KQkq - 4 8";

/// A position, moves from it, and how many plies the engine plays on against itself.
const STANDARD: [(&str, &str, usize); 13] = [
    (MIDDLEGAME, "", 60),
    (CASTLING, "", 4),
    (CASTLING, "e1g1 e8c8", 4),
    // The king may not castle through check.
    ("r3k2r/p4ppp/8/8/2b5/8/P4PPP/1R2K2R w Kkq - 0 20", "", 4),
    // En passant: possible, played, and ruled out by a pin.
    ("4k3/3p1p2/8/4P3/8/8/5P2/4K3 b - - 0 40", "d7d5", 4),
    ("4k3/3p1p2/8/4P3/8/8/5P2/4K3 b - - 0 40", "d7d5 e5d6", 4),
    ("8/3p4/8/K3P2r/8/8/8/7k b - - 0 50", "d7d5", 4),
    // Promotions, one of them to a knight.
    ("8/P6k/8/8/8/8/1p4PK/8 w - - 0 50", "a7a8n", 6),
    // Mates, for and against the side to move.
    ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 30", "", 1),
    ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "", 3),
    ("8/8/8/3k4/7R/6R1/8/4K3 w - - 0 60", "", 20),
    // Draws by the fifty-move rule and by repetition are two plies away.
    ("8/8/3k4/8/2r5/8/3KR3/8 w - - 98 120", "", 2),
    ("6k1/6p1/8/7Q/8/8/qr3PPP/6K1 w - - 0 40", "h5e8 g8h7 e8h5 h7g8 h5e8 g8h7", 2),
];

const CHESS960: [(&str, &str, usize); 2] = [
    ("1r2k1r1/pppq1ppp/2npbn2/2b1p3/2B1P3/2NPBN2/PPPQ1PPP/1R2K1R1 w GBgb - 4 8", "", 4),
    ("1r4kr/pppq1ppp/2npbn2/2b1p3/2B1P3/2NPBN2/PPPQ1PPP/1R4KR w HBhb - 4 8", "g1h1 g8b8", 4),
];

/// Castling is the only mate in one, so that the engine shows how it writes that move.
const CASTLING_MATES: [&str; 4] = [
    "8/8/8/8/R7/5k2/3P3P/2N1K2R w K - 0 40",
    "8/8/8/8/7R/3k4/1P3P2/R3K1N1 w Q - 0 40",
    "2n1k2r/3p3p/5K2/r7/8/8/8/8 b k - 0 40",
    "r3k1n1/1p3p2/3K4/7r/8/8/8/8 b q - 0 40",
];

/// Real games reach this length, which overflows a small buffer for commands or for past positions.
const LONG_GAME_PLIES: usize = 300;

pub fn opening(fen: &str, moves: &str, chess960: bool) -> Result<Opening> {
    let mut opening = Opening { start: parse_fen(fen, chess960)?, moves: Vec::new() };
    for text in moves.split_whitespace() {
        opening.moves.push(parse_move(&opening.position(), text)?);
    }
    Ok(opening)
}

pub fn middlegame() -> Result<Opening> {
    opening(MIDDLEGAME, "", false)
}

/// Whether this is one of the positions in which no sound search finds a mate.
pub fn is_level(position: &Chess) -> bool {
    let level = [MIDDLEGAME, CASTLING].map(|fen| parse_fen(fen, false).unwrap_or_default());
    level.iter().chain([&Chess::new()]).any(|level| position_key(level) == position_key(position))
}

pub fn standard(tester: &mut Tester) -> Result<()> {
    for (fen, moves, plies) in STANDARD {
        play_on(tester, opening(fen, moves, false)?, plies)?;
    }
    castle(tester, false)
}

fn castle(tester: &mut Tester, chess960: bool) -> Result<()> {
    CASTLING_MATES
        .iter()
        .try_for_each(|it| play_on(tester, opening(it, "", chess960)?, 1).map(drop))
}

pub fn chess960(tester: &mut Tester) -> Result<()> {
    if tester.identity.options.iter().any(|option| option.name == "UCI_Chess960") {
        tester.end_process();
        for (fen, moves, plies) in CHESS960 {
            play_on(tester, opening(fen, moves, true)?, plies)?;
        }
        castle(tester, true)?;
        tester.end_process();
    }
    Ok(())
}

pub fn long_game(tester: &mut Tester) -> Result<()> {
    play_on(tester, shuffled_game(), 2).map(drop)
}

/// Pieces move about on their own three ranks, and a pawn steps on before the fifty-move rule applies.
fn shuffled_game() -> Opening {
    let mut game = Opening::default();
    let mut root = SearchRoot::new(&game);
    while game.moves.len() < LONG_GAME_PLIES {
        let mut moves = root.position.legal_moves();
        moves.retain(|&mut step| {
            let mut next = root.clone();
            next.play(step);
            let is_at_home = root.turn().relative_rank(step.to().rank()) <= shakmaty::Rank::Third;
            is_at_home && next.drawn_by().is_none() && !next.position.is_check()
        });
        let wants_pawn = root.position.halfmoves() > 60 && moves.iter().any(|it| it.is_zeroing());
        moves.retain(|step| step.is_zeroing() == wants_pawn);
        let choice = position_key(&root.position) as usize % moves.len().max(1);
        let Some(&step) = moves.get(choice) else { break };
        root.play(step);
        game.moves.push(step);
    }
    game
}

/// Gives each search, with the game before it and its transcript.
pub fn play_on(
    tester: &mut Tester,
    mut game: Opening,
    plies: usize,
) -> Result<Vec<(Opening, JudgedSearch, String)>> {
    let (limits, mut searches) = (tester.limits, Vec::new());
    tester.new_game(&game.start)?;
    for _ in 0..plies {
        let root = SearchRoot::new(&game);
        if root.position.is_game_over() || root.drawn_by().is_some() {
            break;
        }
        let search = tester.search(&game, &limits)?;
        let Some(played) = search.played.filter(|_| search.took.is_some()) else { break };
        searches.push((game.clone(), search, tester.transcript()));
        game.moves.push(played);
    }
    Ok(searches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_castling_mates_at_once_in_the_positions_that_ask_for_it() {
        for fen in CASTLING_MATES {
            let start = parse_fen(fen, false).unwrap();
            let mut mates = start.legal_moves();
            mates.retain(|&mut step| start.clone().play(step).unwrap().is_checkmate());
            assert!(matches!(mates[..], [only] if only.is_castle()), "{fen}");
        }
    }

    #[test]
    fn the_long_game_reaches_its_length() {
        assert_eq!(shuffled_game().moves.len(), LONG_GAME_PLIES);
    }
}
