//! A UCI engine for the tests, which plays legal moves at once and misbehaves as its arguments say.
//!
//! | argument | effect |
//! |---|---|
//! | `log=FILE` | appends `start PID` and every command |
//! | `load=MS` | takes this long to answer the first `isready` |
//! | `line=MOVE,MOVE…` | plays these moves, by ply, while they last |
//! | `score=TEXT` | reports this score, as in `score=mate 9` |
//! | `nodes=N` | reports this many nodes, whatever was asked; `none` leaves the count out |
//! | `ponder=MOVE` | names this move to ponder on |
//! | `declare=TEXT` | declares one more option |
//! | `pv=MOVE,MOVE…` | adds these moves to its principal variation |
//! | `greeting=TEXT` | prints this line after `uciok` |
//! | `needs=WORD` | exits at a `go wtime` that lacks this word |
//! | `forgetful=no` | lets earlier games change its moves |
//! | `save=FILE` | writes this file two seconds after `quit`, if it has searched past ply 1 |
//! | `deaf=` | never ends `go infinite` |
//! | `depth=N` | reports this depth |
//! | `castles=MODE` | castles if that mates, and writes it as `standard` chess or `chess960` does |
//! | `late=MS` | answers this long after its move time, or after a twentieth of its clock |
//! | `stderr=TEXT` | prints this on standard error in each search |
//! | `noisy=` | surrounds its replies with junk |
//! | `fault=KIND` | see `misbehave`; from `at=N` plies after its game's first search (default 2, which no trial reaches) |
//! | `once=FILE` | commits the fault only if it can create this file |
//! | `when=N` | commits the fault only while its option `Style` is N |
//! | `bench` | prints a bench signature and exits; after `bench=unstable`, another each time |

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;
use std::{env, process};

use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, fen::Fen, uci::UciMove};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Default)]
struct Mock {
    script: HashMap<String, String>,
    position: Chess,
    ply: usize,
    /// The ply of the first search since `ucinewgame`.
    first_ply: Option<usize>,
    games: u64,
    awaits_stop: bool,
    chess960: bool,
    /// Seeds the choice of moves.
    style: u64,
}

fn main() {
    if env::args().any(|arg| arg == "bench") {
        let is_unstable = env::args().any(|arg| arg == "bench=unstable");
        return println!("{} nodes 1000 nps", if is_unstable { process::id() } else { 4242 });
    }
    let pair = |arg: String| arg.split_once('=').map(|(key, value)| (key.into(), value.into()));
    let mut mock =
        Mock { script: env::args().skip(1).filter_map(pair).collect(), ..Mock::default() };
    mock.log(&format!("start {}", process::id()));
    for command in io::stdin().lines().map_while(Result::ok) {
        mock.log(&command);
        match command.split(' ').collect::<Vec<_>>()[..] {
            ["uci"] => mock.greet(),
            ["isready"] => mock.get_ready(),
            ["setoption", "name", "Style", "value", value] => {
                mock.style = value.split('.').next().unwrap().parse().unwrap()
            }
            ["setoption", "name", "UCI_Chess960", "value", value] => {
                mock.chess960 = value == "true"
            }
            ["position", ..] => mock.set_position(&command),
            ["ucinewgame"] => (mock.first_ply, mock.games) = (None, mock.games + 1),
            ["go", "wtime", ..]
                if mock.get("needs").is_some_and(|word| !command.contains(word)) =>
            {
                process::exit(4)
            }
            ["go", "infinite"] if mock.get("fault").is_none() => mock.awaits_stop = true,
            ["stop"] if mock.awaits_stop && mock.get("deaf").is_none() => {
                mock.awaits_stop = false;
                mock.answer("1");
            }
            ["go", "nodes", nodes] => mock.go(nodes),
            ["go", "wtime", white, "btime", black, ..] => {
                mock.think(mock.position.turn().fold_wb(white, black), 20)
            }
            ["go", "movetime", time] => mock.think(time, 1),
            ["go", ..] => mock.go("1"),
            ["stop"] if mock.get("fault") == Some("run_on") => mock.answer("1"),
            ["quit"] => return mock.save(),
            _ => {}
        }
    }
}

impl Mock {
    fn get(&self, key: &str) -> Option<&str> {
        self.script.get(key).map(String::as_str)
    }

    fn number(&self, key: &str) -> Option<u64> {
        self.get(key).map(|value| value.parse().unwrap())
    }

    fn log(&self, line: &str) {
        if let Some(path) = self.get("log") {
            let mut file = File::options().create(true).append(true).open(path).unwrap();
            file.write_all(format!("{line}\n").as_bytes()).unwrap();
        }
    }

    fn say(&self, line: &str) {
        if self.get("noisy").is_some() {
            io::stdout().write_all(b"Mock \xff\xfe banner\n\n \t\r\n").unwrap();
            io::stderr().write_all(&[b'e'; 100_000]).unwrap();
            println!("{line}  \r");
        } else {
            println!("{line}");
        }
    }

    fn greet(&self) {
        self.say("id name Mock");
        self.say("id author the plylab project");
        self.say("option name Style type spin default 0 min 0 max 1000");
        self.say("option name UCI_Chess960 type check default false");
        if let Some(option) = self.get("declare") {
            self.say(&format!("option name {option}"));
        }
        self.say("uciok");
        self.get("greeting").into_iter().for_each(|line| self.say(line));
    }

    fn save(&self) {
        if let Some(path) = self.get("save").filter(|_| self.ply > 1) {
            sleep(Duration::from_secs(2));
            std::fs::write(path, "saved").unwrap();
        }
    }

    fn get_ready(&mut self) {
        sleep(Duration::from_millis(self.number("load").unwrap_or(0)));
        self.script.remove("load");
        self.say("readyok");
    }

    fn set_position(&mut self, command: &str) {
        let (start, moves) = command.split_once(" moves ").unwrap_or((command, ""));
        let mode = CastlingMode::from_chess960(self.chess960);
        self.position = match start.strip_prefix("position fen ") {
            Some(fen) => fen.parse::<Fen>().unwrap().into_position(mode).unwrap(),
            None => Chess::default(),
        };
        self.ply = moves.split_whitespace().count();
        for text in moves.split_whitespace() {
            let played = text.parse::<UciMove>().unwrap().to_move(&self.position).unwrap();
            assert_eq!(played.to_uci(mode).to_string(), text, "castling in the wrong notation");
            self.position.play_unchecked(played);
        }
    }

    fn think(&mut self, time: &str, parts: u64) {
        if let Some(late) = self.number("late") {
            sleep(Duration::from_millis(time.parse::<u64>().unwrap() / parts + late));
        }
        self.go("1");
    }

    fn go(&mut self, nodes: &str) {
        self.get("stderr").into_iter().for_each(|text| eprintln!("{text}"));
        let plies_played = self.ply.saturating_sub(*self.first_ply.get_or_insert(self.ply));
        let is_due = plies_played as u64 >= self.number("at").unwrap_or(2)
            && self.number("when").is_none_or(|style| style == self.style);
        let is_first = || self.get("once").is_none_or(|path| File::create_new(path).is_ok());
        match self.get("fault") {
            Some(fault) if is_due && is_first() => self.misbehave(fault, nodes),
            _ => self.answer(nodes),
        }
    }

    fn misbehave(&self, fault: &str, nodes: &str) {
        match fault {
            "exit" => {
                eprintln!("mock: assertion failed");
                process::exit(3);
            }
            // Longer than any test waits for it to be killed.
            "hang" => sleep(Duration::from_secs(600)),
            "wait" => {
                while !Path::new("answer").exists() {
                    sleep(Duration::from_millis(20));
                }
                self.answer(nodes);
            }
            "slow" => {
                sleep(Duration::from_secs(1));
                self.answer(nodes);
            }
            "talk" => {
                for _ in 0..80 {
                    self.say("info depth 1");
                    sleep(Duration::from_millis(50));
                }
                self.answer(nodes);
            }
            "twice" => {
                let lines = self.reply(nodes).join("\n");
                io::stdout().write_all(format!("{lines}\n{lines}\n").as_bytes()).unwrap();
            }
            "run_on" => {
                self.say(&format!("info depth 30 nodes {}", self.get("nodes").unwrap_or("9000000")))
            }
            "flood" => flood(&b"info depth 1 score cp 1 nodes 1\n".repeat(1000)),
            "endless_line" => flood(&[b'x'; 32_000]),
            best => self.say(&format!("bestmove {best}")),
        }
    }

    fn answer(&self, nodes: &str) {
        self.reply(nodes).iter().for_each(|line| self.say(line));
    }

    fn reply(&self, nodes: &str) -> [String; 2] {
        let seed = self.style + self.get("forgetful").map_or(0, |_| self.games);
        let fen = Fen::from_position(&self.position, EnPassantMode::Legal).to_string();
        let moves = self.position.legal_moves();
        let pick = xxh3_64_with_seed(fen.as_bytes(), seed) % moves.len() as u64;
        let mates = |step| self.position.clone().play(step).unwrap().is_checkmate();
        let castling = moves.iter().find(|&&step| step.is_castle() && mates(step));
        let (own, chess960) = match (castling, self.get("castles")) {
            (Some(&castling), Some(mode)) => (castling, mode == "chess960"),
            _ => (moves[pick as usize], self.chess960),
        };
        let own = own.to_uci(CastlingMode::from_chess960(chess960)).to_string();
        let best = self.get("line").and_then(|line| line.split(',').nth(self.ply)).unwrap_or(&own);
        let depth = self.number("depth").unwrap_or(1);
        let score = self.get("score").unwrap_or("cp 77");
        let nodes = match self.get("nodes").unwrap_or(nodes) {
            "none" => String::new(),
            count => format!(" nodes {count}"),
        };
        let ponder = self.get("ponder").map_or(String::new(), |it| format!(" ponder {it}"));
        let rest = self.get("pv").map_or(String::new(), |pv| format!(" {}", pv.replace(',', " ")));
        [
            format!("info depth {depth} score {score}{nodes} pv {best}{rest}"),
            format!("bestmove {best}{ponder}"),
        ]
    }
}

fn flood(bytes: &[u8]) {
    while io::stdout().write_all(bytes).is_ok() {}
}
