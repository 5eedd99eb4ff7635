//! Runs searches, the long ones on a thread of their own, and reports on them.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Result;
use shakmaty::uci::UciMove;

use super::SharedWriter;
use super::go::Go;
use crate::chess::SearchScore;
use crate::engine::{Engine, Iteration, Params, STACK_BYTES};

/// A search of so few nodes is over in about 10 ms, sooner than anyone misses an answer to `stop`.
/// Handing it to a thread would only add to the cost of each move.
const BRIEF_NODES: u64 = 30_000;
/// Earlier lines are sent together, which spares both ends a system call for each.
const PROMPT_AFTER: Duration = Duration::from_millis(10);

pub struct Searcher {
    /// Exactly one of `idle` and `busy` holds the engine.
    idle: Option<Engine>,
    busy: Option<JoinHandle<Engine>>,
    endless: bool,
    signals: Arc<SearchSignals>,
    output: SharedWriter,
}

#[derive(Default)]
struct SearchSignals {
    stop: AtomicBool,
    pondering: AtomicBool,
}

impl Searcher {
    pub fn new(params: &Params, output: SharedWriter) -> Result<Self> {
        Ok(Self {
            idle: Some(Engine::new(params)?),
            busy: None,
            endless: false,
            signals: Arc::default(),
            output,
        })
    }

    /// Waits for a search that will end by itself, and stops one that will not.
    pub fn engine(&mut self) -> &mut Engine {
        let engine = self.take_engine();
        self.idle.insert(engine)
    }

    /// Whether [`Self::engine`] might have long to wait.
    pub fn runs_on(&self) -> bool {
        self.busy.is_some() && !self.waits_for_gui() && !self.signals.stop.load(Ordering::Relaxed)
    }

    pub fn stop(&self) {
        self.signals.stop.store(true, Ordering::Relaxed);
        self.wake();
    }

    /// The search goes on, now under its clock.
    pub fn ponder_hit(&self) {
        self.signals.pondering.store(false, Ordering::Relaxed);
        self.wake();
    }

    fn wake(&self) {
        if let Some(search) = &self.busy {
            search.thread().unpark();
        }
    }

    fn waits_for_gui(&self) -> bool {
        self.endless || self.signals.pondering.load(Ordering::Relaxed)
    }

    pub fn start(&mut self, go: Go, names_reply: bool) {
        let mut engine = self.take_engine();
        self.signals.stop.store(false, Ordering::Relaxed);
        self.signals.pondering.store(go.ponder, Ordering::Relaxed);
        self.endless = go.is_endless();
        if !self.waits_for_gui() && go.limits.nodes.is_some_and(|nodes| nodes <= BRIEF_NODES) {
            search(&mut engine, &go, names_reply, &self.signals, &self.output);
            self.idle = Some(engine);
            return;
        }
        let (signals, output) = (self.signals.clone(), self.output.clone());
        let thread = thread::Builder::new().stack_size(STACK_BYTES);
        let search = thread.spawn(move || {
            search(&mut engine, &go, names_reply, &signals, &output);
            engine
        });
        self.busy = Some(search.expect("the system refused a thread for the search"));
    }

    fn take_engine(&mut self) -> Engine {
        if self.waits_for_gui() {
            self.stop();
        }
        match self.busy.take() {
            Some(search) => search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => self.idle.take().expect("an engine that is not busy is idle"),
        }
    }
}

fn search(
    engine: &mut Engine,
    go: &Go,
    names_reply: bool,
    SearchSignals { stop, pondering }: &SearchSignals,
    output: &SharedWriter,
) {
    let (mut lines, mut shown, mut pv) = (String::with_capacity(1024), None, Vec::new());
    // A mate that was asked for ends the search, but is no `stop` from the GUI.
    let may_answer = || !go.infinite && !pondering.load(Ordering::Relaxed);
    let last = engine.search_lines(&go.only, &go.limits, stop, pondering, &mut |done, line| {
        pv.clear();
        pv.extend(line);
        write_info(&mut lines, done, &pv);
        shown = Some(*done);
        if done.elapsed >= PROMPT_AFTER || !may_answer() {
            output.send(&lines);
            lines.clear();
        }
        if let (Some(SearchScore::Mate(found @ 1..)), Some(wanted)) = (done.score, go.mate) {
            stop.fetch_or(found as u32 <= wanted && may_answer(), Ordering::Relaxed);
        }
    });
    if let Some(last) = last.filter(|_| last != shown) {
        if pv.first() != Some(&last.best) {
            pv = vec![last.best];
        }
        write_info(&mut lines, &last, &pv[..1]);
    }
    while !may_answer() && !stop.load(Ordering::Relaxed) {
        output.send(&std::mem::take(&mut lines));
        thread::park();
    }
    // Before the move goes out, so that the GUI's next command never finds the search running on.
    stop.store(true, Ordering::Relaxed);
    let _ = write!(lines, "bestmove {}", last.map_or(UciMove::Null, |last| last.best));
    if let Some(reply) = pv.get(1).filter(|_| names_reply) {
        let _ = write!(lines, " ponder {reply}");
    }
    lines.push('\n');
    output.send(&lines);
}

fn write_info(lines: &mut String, done: &Iteration, line: &[UciMove]) {
    let _ = write!(lines, "info depth {}", done.depth);
    let _ = match done.score {
        Some(SearchScore::Centipawns(score)) => write!(lines, " score cp {score}"),
        Some(SearchScore::Mate(moves)) => write!(lines, " score mate {moves}"),
        None => Ok(()),
    };
    let speed = (done.nodes as f64 / done.elapsed.as_secs_f64().max(1e-6)) as u64;
    let _ = write!(lines, " nodes {} nps {speed} time {} pv", done.nodes, done.elapsed.as_millis());
    for step in line {
        let _ = write!(lines, " {step}");
    }
    lines.push('\n');
}
