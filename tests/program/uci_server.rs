//! `plylab uci` as a GUI meets it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::support::common::{Lab, PLYLAB, quoted};

struct Gui {
    engine: Child,
    replies: BufReader<ChildStdout>,
    _lab: Lab,
}

impl Gui {
    fn start(tokens: &str) -> Self {
        let lab = Lab::new();
        let mut command = lab.command(&format!("uci {tokens}"));
        let mut engine = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(engine.stdout.take().unwrap()), engine, _lab: lab }
    }

    /// Sends `commands`, and returns the replies up to the line that starts with `last`.
    fn ask(&mut self, commands: &str, last: &str) -> String {
        writeln!(self.engine.stdin.as_ref().unwrap(), "{commands}").unwrap();
        let mut replies = String::new();
        while !replies.lines().last().is_some_and(|line| line.starts_with(last)) {
            assert!(self.replies.read_line(&mut replies).unwrap() > 0, "no {last} in:\n{replies}");
        }
        replies
    }

    fn best(&mut self, commands: &str) -> String {
        self.ask(commands, "bestmove").split_whitespace().last().unwrap().into()
    }
}

impl Drop for Gui {
    fn drop(&mut self) {
        drop(self.engine.stdin.take());
        assert!(self.engine.wait().unwrap().success());
    }
}

#[test]
fn every_parameter_is_an_option_beside_the_usual_ones() {
    let declared = Gui::start("textbook null_move.r=4").ask("uci", "uciok");
    let listed = Lab::new().run("params --json").json();
    let keys = listed.as_array().unwrap().iter().map(|entry| entry["key"].as_str().unwrap());
    for name in keys.chain(["Hash", "Threads", "UCI_Chess960"]) {
        assert!(declared.contains(&format!("option name {name} type ")), "{name}");
    }
    assert!(declared.contains("option name null_move.r type spin default 4 min 0 max 16"));
}

#[test]
fn an_option_changes_the_search() {
    let options =
        "setoption name search.alpha_beta value false\nsetoption name Search.Leaf value static";
    let replies = Gui::start("alpha-beta").ask(&format!("{options}\ngo depth 2"), "bestmove");
    assert!(replies.contains(" nodes 440 "), "{replies}");
}

#[test]
fn isready_and_stop_are_answered_while_it_thinks() {
    let mut gui = Gui::start("");
    for go in ["go infinite", "go movetime 3600000", "go depth 100"] {
        assert!(
            !gui.ask(&format!("position startpos\n{go}\nisready"), "readyok").contains("bestmove")
        );
        assert_eq!(gui.best("stop").len(), 4);
    }
}

#[test]
fn commands_during_a_search_wait_for_its_end_and_hold_up_neither_isready_nor_stop() {
    let mut gui = Gui::start("");
    let changes = "ucinewgame\nsetoption name UCI_Chess960 value true\n\
                   position fen 4rkr1/4p1p1/8/8/8/8/8/4K2R w K -";
    let go = "go movetime 60000 searchmoves a2a3";
    assert!(!gui.ask(&format!("{go}\n{changes}\nisready"), "readyok").contains("bestmove"));
    assert_eq!(gui.best("stop"), "a2a3");
    assert_eq!(gui.best("go depth 1 searchmoves e1h1"), "e1h1");
}

#[test]
fn a_script_that_waits_for_no_reply_gets_each_search_in_full() {
    let mut gui = Gui::start("");
    let script = "go depth 8\nposition fen 6k1/5ppp/8/8/8/8/8/R3K3 w - -\ngo depth 3";
    assert!(gui.ask(script, "bestmove").contains("info depth 8 "));
    assert_eq!(gui.best(""), "a1a8");
}

#[test]
fn an_infinite_search_that_runs_out_waits_for_stop() {
    let mut gui = Gui::start("");
    gui.ask("position fen 7k/8/8/8/8/8/8/K7 w - -\ngo infinite", "info depth 100");
    assert_eq!(gui.ask("isready", "readyok"), "readyok\n");
    assert!(gui.best("stop").starts_with("a1"));
}

#[test]
fn every_kind_of_limit_ends_in_the_mating_move() {
    let mut gui = Gui::start("");
    for limit in
        ["nodes 500", "depth 3", "mate 1", "movetime 20", "wtime 900 btime -5 winc 1 movestogo 30"]
    {
        assert_eq!(
            gui.best(&format!("position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - -\ngo {limit}")),
            "a1a8"
        );
    }
    assert_eq!(gui.best("go depth 3 searchmoves e1e2"), "e1e2");
    assert_eq!(gui.best("position fen R5k1/5ppp/8/8/8/8/8/4K3 b - -\ngo depth 3"), "0000");
}

#[test]
fn a_search_of_some_moves_does_not_mislead_a_later_one() {
    let mut gui = Gui::start("textbook");
    // Qg5 hangs Black's queen, and the only reply that is searched hangs White's.
    let position = "position fen 3qk3/8/8/8/8/8/8/2Q1K3 b - -";
    gui.best(&format!("{position} moves d8g5\ngo depth 6 searchmoves c1f4"));
    assert_ne!(gui.best(&format!("{position}\ngo depth 3")), "d8g5");
}

#[test]
fn words_about_a_clock_that_is_not_given_leave_other_limits_alone() {
    let mut gui = Gui::start("");
    for words in ["movestogo 10", "winc 1 binc 1", "btime 1"] {
        assert!(gui.ask(&format!("go depth 6 {words}"), "bestmove").contains("info depth 6 "));
    }
}

#[test]
fn pondering_holds_the_move_back_and_after_ponderhit_the_search_goes_on_to_its_limit() {
    let mut gui = Gui::start("");
    let day = "wtime 86400000 btime 86400000";
    let replies = gui.ask(&format!("go ponder {day} depth 7\nponderhit"), "bestmove");
    assert!(replies.contains("info depth 7 "), "{replies}");

    gui.ask("setoption name Ponder value true\ngo ponder wtime 1 btime 1", "info depth 6 ");
    assert!(!gui.ask("isready", "readyok").contains("bestmove"));
    assert!(gui.ask("ponderhit", "bestmove").contains(" ponder "));

    gui.ask("go ponder nodes 500", "info");
    assert!(!gui.ask("isready", "readyok").contains("bestmove"));
    gui.ask("stop", "bestmove");
}

#[test]
fn a_ponderhit_does_not_end_a_search_that_is_not_pondering() {
    assert!(Gui::start("").ask("go depth 7\nponderhit", "bestmove").contains("info depth 7 "));
}

#[test]
fn castling_is_written_as_the_variant_asks() {
    let mut gui = Gui::start("");
    let position = "position fen 4rkr1/4p1p1/8/8/8/8/8/4K2R w K -\ngo depth 1 searchmoves e1h1";
    assert_eq!(gui.best(position), "e1g1");
    assert_eq!(gui.best(&format!("setoption name UCI_Chess960 value true\n{position}")), "e1h1");
}

#[test]
fn a_faulty_command_is_named_and_the_session_goes_on() {
    let mut gui = Gui::start("");
    for (command, named) in [
        ("setoption name null_move.rr value 1", "did you mean \"null_move.r\""),
        ("setoption name Hash value 0", "1 to 4096"),
        ("hello", "unknown command"),
        ("position fen 8/8/8/8/8/8/8/8 w - -", "error"),
        ("position startpos moves e2e4 e2e4", "illegal move e2e4"),
    ] {
        let replies = gui.ask(&format!("{command}\r\nxyzzy isready\r"), "readyok");
        assert!(replies.starts_with("info string") && replies.contains(named), "{replies}");
    }
    assert_eq!(gui.best("go nodes 100"), "0000");
    assert_eq!(gui.best("position  startpos  moves f2f3 e7e5\tg2g4\ngo nodes 500"), "d8h4");
}

#[test]
fn it_plays_the_games_of_the_engine_in_process() {
    let lab = Lab::new();
    let external = format!("cmd={} arg=uci", quoted(PLYLAB.as_ref()));
    for variant in ["", "--chess960"] {
        let digest = |engines: &str| {
            let arguments =
                format!("match {engines} {variant} --games 6 --nodes 400 --seed 1 --json");
            lab.run(&arguments).exits(0).json()["digest"].clone()
        };
        assert_eq!(
            digest("--engine default --engine textbook"),
            digest(&format!("--engine {external} --engine {external} arg=textbook"))
        );
    }
}
