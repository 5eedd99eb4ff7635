//! What the engine's tests share: positions from random games, and one-line searches.

use std::sync::atomic::AtomicBool;

use rand::{SeedableRng, seq::IndexedRandom};
use shakmaty::{Chess, Position};

use super::{Engine, Iteration, Limits, Params};
use crate::chess::parse_fen;

pub fn chess(fen: &str) -> Chess {
    parse_fen(fen, false).or_else(|_| parse_fen(fen, true)).unwrap()
}

/// A preset, then `key=value` settings.
pub fn params(tokens: &str) -> Params {
    let mut words = tokens.split_whitespace();
    let mut params = Params::preset(words.next().unwrap()).unwrap();
    for (key, value) in words.map(|word| word.split_once('=').unwrap()) {
        params.set(key, value).unwrap();
    }
    params
}

pub fn to_depth(params: &Params, position: &Chess, depth: u32) -> Iteration {
    let mut engine = Engine::new(params).unwrap();
    engine.new_game(position);
    search(&mut engine, Limits::depth(depth))
}

pub fn search(engine: &mut Engine, limits: Limits) -> Iteration {
    engine.search(&limits, &AtomicBool::new(false), None).unwrap()
}

/// Every position of some random games, rich in castling, en passant and promotions. Each has a move.
pub fn random_positions(games: usize) -> Vec<Chess> {
    let starts = [
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -",
        "r3k2r/1P1p1pp1/8/2P1P2P/p1p1p3/8/1P1P1Pp1/R3K2R w KQkq -",
        "1r4kr/pppppppp/2n2q2/8/8/2Q2B2/PPPPPPPP/RK3R2 w FAhb -",
    ];
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    let mut positions = Vec::new();
    for start in starts.iter().cycle().take(games) {
        let mut position = chess(start);
        for _ in 0..90 {
            let Some(&played) = position.legal_moves().choose(&mut random) else { break };
            positions.push(position.clone());
            position.play_unchecked(played);
        }
    }
    positions
}
