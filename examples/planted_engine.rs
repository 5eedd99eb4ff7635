//! A UCI engine for the tests, whose strength is whatever it is told and whose games last 20 plies.
//!
//! Half of all moves are "good", by a hash. The engine plays one with a chance of 50% plus its
//! strength, and both sides then report a win for the one that played more of them in moves 7 to 9.
//! Play it with `--resign 1,1000 --max-moves 8`; one point of strength is then about 8 nElo.
//!
//! Its strength is the sum of its options `A` to `D` and of its arguments that are numbers. With
//! the argument `clash=N`, having both `A` and `B` adds N. Option `Crash` makes it exit in one
//! position of so many. Option `Timed` adds to its strength under a clock, and otherwise changes
//! no move. Option `Deep` adds to it from 30 nodes on, and `DeepCrash` is `Crash` from there on.

use std::collections::BTreeMap;
use std::ops::Range;
use std::{env, io, process};

use shakmaty::{CastlingMode, Chess, Color, Move, Position, fen::Fen, uci::UciMove};
use xxhash_rust::xxh3::xxh3_64;

/// After those of the default book.
const PLIES_THAT_COUNT: Range<usize> = 12..18;

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    let mut options = BTreeMap::from(
        ["A", "B", "C", "D", "Crash", "Timed", "Deep", "DeepCrash"]
            .map(|name| (name.to_owned(), 0)),
    );
    let mut position = String::new();
    for line in io::stdin().lines().map_while(Result::ok) {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["uci"] => {
                for name in options.keys() {
                    println!("option name {name} type spin default 0 min -1000 max 1000");
                }
                println!("id name Planted\nuciok");
            }
            ["isready"] => println!("readyok"),
            ["setoption", "name", name, "value", value] => {
                options.insert(name.to_owned(), value.parse().unwrap());
            }
            ["position", ..] => position = line,
            ["go", ref limits @ ..] => {
                let mut options = options.clone();
                let timed = options.remove("Timed").filter(|_| limits.contains(&"wtime"));
                let is_deep =
                    matches!(limits, [.., "nodes", nodes] if nodes.parse::<u64>().unwrap() >= 30);
                let crash = options.remove("DeepCrash").filter(|_| is_deep);
                *options.entry("Crash".into()).or_default() += crash.unwrap_or(0);
                let deep = options.remove("Deep").filter(|_| is_deep);
                *options.entry("D".into()).or_default() += timed.unwrap_or(0) + deep.unwrap_or(0);
                go(&position, &args, &options);
            }
            ["quit"] => break,
            _ => {}
        }
    }
}

fn go(command: &str, args: &[String], options: &BTreeMap<String, i64>) {
    let draw = xxh3_64(format!("{command} {args:?} {options:?}").as_bytes());
    if options["Crash"] > 0 && draw.is_multiple_of(options["Crash"] as u64) {
        process::exit(3);
    }
    let clash = args.iter().find_map(|arg| arg.strip_prefix("clash=")?.parse::<i64>().ok());
    let strength = ["A", "B", "C", "D"].iter().map(|name| options[*name]).sum::<i64>()
        + args.iter().filter_map(|arg| arg.parse::<i64>().ok()).sum::<i64>()
        + clash.filter(|_| options["A"] != 0 && options["B"] != 0).unwrap_or(0);

    let (position, white_leads) = replay(command);
    let wants_good = ((draw >> 32) % 100) < (50 + strength).max(0) as u64;
    let mut moves = position.legal_moves();
    let turn = (draw >> 16) as usize % moves.len();
    moves.rotate_left(turn);
    let chosen = moves.iter().find(|&&it| is_good(it) == wants_good).unwrap_or(&moves[0]);
    let score = 2000 * white_leads.signum() * position.turn().fold_wb(1, -1);
    println!(
        "info depth 1 score cp {score} nodes 1\nbestmove {}",
        chosen.to_uci(CastlingMode::Standard)
    );
}

/// The position, and White's lead in good moves once the plies that count are played.
fn replay(command: &str) -> (Chess, i64) {
    let (start, moves) = command.split_once(" moves ").unwrap_or((command, ""));
    let fen = start.strip_prefix("position fen ").map(|fen| fen.parse::<Fen>().unwrap());
    let mut position: Chess =
        fen.unwrap_or_default().into_position(CastlingMode::Standard).unwrap();
    let mut leads = Vec::new();
    for text in moves.split_whitespace() {
        let played = text.parse::<UciMove>().unwrap().to_move(&position).unwrap();
        let sign = if position.turn() == Color::White { 1 } else { -1 };
        leads.push(sign * i64::from(is_good(played)));
        position.play_unchecked(played);
    }
    (position, leads.get(PLIES_THAT_COUNT).map_or(0, |leads| leads.iter().sum()))
}

fn is_good(played: Move) -> bool {
    xxh3_64(played.to_string().as_bytes()).is_multiple_of(2)
}
