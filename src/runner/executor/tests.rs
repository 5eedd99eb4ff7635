//! The executor, with engines that are shell scripts.
#![cfg(unix)]

use std::fs;

use shakmaty::Chess;

use super::*;
use crate::game::external::External;
use crate::game::{EngineKind, EngineSpec, Limit, Rules, Start};
use crate::runner::job::NODES;
use crate::runner::{Done, Job, Seat};

/// Plays 1. e4 e5 and logs what it is sent. Given `go nodes 7` it never answers, and after `quit`
/// it waits for the file `may_exit` before it logs `exit`.
const ENGINE: &str = r#"
    echo start >> log
    while read -r line; do
      echo "$line" >> log
      case $line in
        uci) echo 'option name Style type spin default 0 min 0 max 9'; echo uciok;;
        isready) echo readyok;;
        *moves*) move=e7e5;;
        position*) move=e2e4;;
        'go nodes 7') ;;
        go*) echo "info depth 1 nodes ${line##* } score cp 0 pv $move"; echo "bestmove $move";;
        quit) until [ -e may_exit ]; do sleep 0.02; done; echo exit >> log; exit;;
      esac
    done"#;

struct Scripted {
    /// It is dropped first, as its engines need `dir` to exit.
    executor: Executor,
    dir: tempfile::TempDir,
    setup: Setup,
}

impl Scripted {
    /// One thread, and a setup that lists the engine that many times.
    fn new(engines: usize) -> Self {
        Self::on(Machines { threads: Some(1), ..Machines::default() }, engines)
    }

    fn on(machines: Machines, engines: usize) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let may_exit = dir.path().join("may_exit");
        fs::write(&may_exit, "").unwrap();
        let (cmd, args) = ("sh".into(), vec!["-c".into(), ENGINE.into()]);
        let mut external =
            External { cmd, args, dir: Some(dir.path().into()), ..External::default() };
        let limit = Limit { nodes: Some(100), ..Limit::default() };
        let rules = Rules { max_moves: Some(1), ..Rules::default() };
        external.prepare(&limit, &start(), None, &rules, &Control::default()).unwrap();
        fs::remove_file(dir.path().join("log")).unwrap();
        let kind = EngineKind::External(Box::new(external));
        let engine = EngineSpec { name: "script".into(), tokens: Vec::new(), limit, kind };
        let executor = Executor::start(&machines, &Control::default()).unwrap();
        Self { dir, setup: Setup { engines: vec![engine; engines], rules }, executor }
    }

    fn open(&mut self) -> RunId {
        self.executor.open(&self.setup, self.dir.path()).unwrap()
    }

    fn submit(&mut self, run: RunId, seats: [Seat; 2]) {
        self.executor.submit(run, Ticket::new(0, Job::Pair { seats, opening: start() }));
    }

    fn next(&mut self) -> (RunId, Result<Done>) {
        (0..600).find_map(|_| self.executor.receive(Duration::from_millis(100))).unwrap()
    }

    fn logged(&self, line: &str) -> usize {
        logged(self.dir.path(), line)
    }
}

fn logged(dir: &Path, line: &str) -> usize {
    fs::read_to_string(dir.join("log")).unwrap_or_default().lines().filter(|it| *it == line).count()
}

fn start() -> Start {
    Start::new(&Chess::default(), &[])
}

fn seat_with(key: &str, value: &str) -> Seat {
    Seat { engine: 0, overrides: vec![(key.into(), value.into())] }
}

#[test]
fn one_engine_takes_both_seats_each_with_its_own_options_and_node_limit() {
    let mut scripted = Scripted::new(1);
    let run = scripted.open();
    for _ in 0..3 {
        scripted.submit(run, [seat_with(NODES, "55"), seat_with("option.Style", "4")]);
        scripted.next().1.unwrap();
    }
    let lines = ["start", "go nodes 55", "go nodes 100", "setoption name Style value 0"];
    assert_eq!(lines.map(|line| scripted.logged(line)), [2, 6, 6, 0]);
}

#[test]
fn the_next_run_plays_while_engines_quit_and_the_end_waits_for_them() {
    let mut scripted = Scripted::new(1);
    let may_exit = scripted.dir.path().join("may_exit");
    fs::remove_file(&may_exit).unwrap();
    for _ in 0..2 {
        let run = scripted.open();
        scripted.submit(run, [0, 0].map(Seat::plain));
        scripted.next().1.unwrap();
        scripted.executor.close(run);
    }
    fs::write(may_exit, "").unwrap();
    drop(scripted.executor);
    assert_eq!(logged(scripted.dir.path(), "exit"), 4);
}

#[test]
fn a_thread_keeps_sixteen_idle_engines_of_twenty() {
    let mut scripted = Scripted::new(20);
    let run = scripted.open();
    for first in (0..20).step_by(2).chain((4..20).step_by(2)) {
        scripted.submit(run, [first, first + 1].map(Seat::plain));
        scripted.next().1.unwrap();
    }
    assert_eq!(scripted.logged("start"), 20, "the last sixteen play again");
    scripted.submit(run, [2, 3].map(Seat::plain));
    scripted.next().1.unwrap();
    assert_eq!(scripted.logged("start"), 22, "earlier ones have been let go");
}

/// The worker is this very test, started again.
#[test]
fn a_thread_or_a_worker_outlives_runs_that_fail_or_are_closed_in_a_search() {
    if std::env::var_os("PLYLAB_TEST_IS_WORKER").is_some() {
        crate::runner::remote::serve(Some(1), false, &Control::default()).unwrap();
        std::process::exit(0);
    }
    let (program, test) = (std::env::current_exe().unwrap(), "a_thread_or_a_worker_outlives");
    let worker =
        format!("PLYLAB_TEST_IS_WORKER=1 {} {test}", shell_words::quote(program.to_str().unwrap()));
    let machines = Machines { threads: Some(0), workers: vec![worker], ..Machines::default() };
    for mut scripted in [Scripted::new(1), Scripted::on(machines, 1)] {
        let [endless, broken, sound] = [(); 3].map(|()| scripted.open());
        scripted.submit(endless, [seat_with(NODES, "7"), Seat::plain(0)]);
        while scripted.logged("go nodes 7") == 0 {
            assert!(scripted.executor.receive(Duration::from_millis(10)).is_none());
        }
        scripted.submit(broken, [seat_with("option.Missing", "1"), Seat::plain(0)]);
        scripted.submit(sound, [0, 0].map(Seat::plain));
        assert!(!scripted.executor.wants_work());
        scripted.executor.close(endless);
        let mut results =
            [scripted.next(), scripted.next()].map(|(run, result)| (run, result.is_ok()));
        results.sort();
        assert_eq!(results, [(broken, false), (sound, true)]);

        let later = scripted.open();
        scripted.submit(later, [0, 0].map(Seat::plain));
        assert!(matches!(scripted.next(), (run, Ok(_)) if run == later));
        assert!(scripted.executor.can_play() && scripted.executor.wants_work());
    }
}
