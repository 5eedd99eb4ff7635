//! The built-in engine as a UCI engine: reads commands, and answers them while it thinks.

mod go;
mod options;
mod position;
mod searcher;

use std::io::{BufRead, Read, Write};
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use crate::engine::{Params, bench};
use go::Go;
use options::ServerOptions;
use position::CurrentPosition;
use searcher::Searcher;

/// Far more than the longest game needs.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// Where replies go, from either thread, each in one piece.
#[derive(Clone)]
struct SharedWriter(Arc<Mutex<dyn Write + Send>>);

impl SharedWriter {
    /// A GUI that has gone also closes the input, which ends the session.
    fn send(&self, lines: &str) {
        if let Ok(mut writer) = self.0.lock() {
            let _ = writer.write_all(lines.as_bytes()).and_then(|()| writer.flush());
        }
    }
}

struct Server {
    options: ServerOptions,
    game: CurrentPosition,
    searcher: Searcher,
    output: SharedWriter,
    /// Commands that need the engine, with their arguments. They wait here for a search to end, so
    /// that `stop` and `isready` are still heard.
    changes: Vec<(String, String)>,
}

/// Serves until `quit` or the end of the input.
pub fn serve(
    params: Params,
    mut input: impl BufRead,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let output = SharedWriter(Arc::new(Mutex::new(output)));
    let searcher = Searcher::new(&params, output.clone())?;
    let mut server = Server {
        options: ServerOptions { params, chess960: false, ponder: false },
        game: CurrentPosition::default(),
        searcher,
        output,
        changes: Vec::new(),
    };
    let mut line = Vec::new();
    loop {
        line.clear();
        let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        if length as u64 == MAX_LINE_BYTES {
            bail!("a command is longer than the limit of {MAX_LINE_BYTES} bytes");
        }
        let text = String::from_utf8_lossy(&line);
        if length == 0 || !server.answer(text.trim_start_matches('\u{feff}').trim()) {
            server.apply_changes();
            server.searcher.engine();
            return Ok(());
        }
    }
}

impl Server {
    /// False when it is time to leave.
    fn answer(&mut self, line: &str) -> bool {
        let mut rest = line;
        // The protocol asks that unknown words before a command be skipped.
        while !rest.is_empty() {
            let (command, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            match self.execute(command, arguments.trim_start()) {
                Ok(true) => return command != "quit",
                Ok(false) => rest = arguments.trim_start(),
                Err(error) => {
                    self.complain(&error);
                    return true;
                }
            }
        }
        if !line.is_empty() {
            self.output.send(&format!("info string unknown command {line:?}\n"));
        }
        true
    }

    /// False if `command` is none.
    fn execute(&mut self, command: &str, arguments: &str) -> Result<bool> {
        let is_change = matches!(command, "setoption" | "ucinewgame" | "position");
        if is_change {
            self.changes.push((command.into(), arguments.into()));
        }
        if !self.searcher.runs_on() || matches!(command, "go" | "uci" | "bench") {
            self.apply_changes();
        }
        match command {
            "uci" => self.output.send(&format!(
                "id name plylab {}\nid author the plylab project\n{}uciok\n",
                env!("CARGO_PKG_VERSION"),
                self.options.declarations()?
            )),
            "isready" => self.output.send("readyok\n"),
            "go" => match &self.game.position {
                Some(position) => {
                    self.searcher.start(Go::parse(arguments, position), self.options.ponder)
                }
                None => self.output.send("info string error: no valid position\nbestmove 0000\n"),
            },
            "stop" | "quit" => self.searcher.stop(),
            "ponderhit" => self.searcher.ponder_hit(),
            "bench" => self.output.send(&format!("{}\n", bench(&self.options.params)?)),
            "debug" | "register" => {}
            _ => return Ok(is_change),
        }
        Ok(true)
    }

    fn apply_changes(&mut self) {
        for (command, arguments) in std::mem::take(&mut self.changes) {
            self.apply(&command, &arguments).unwrap_or_else(|error| self.complain(&error));
        }
    }

    fn apply(&mut self, command: &str, arguments: &str) -> Result<()> {
        match command {
            "setoption" => {
                let before = self.options.params.clone();
                self.options.set(arguments)?;
                let configured = self.searcher.engine().configure(&self.options.params);
                configured.inspect_err(|_| self.options.params = before)?;
            }
            "ucinewgame" => self.searcher.engine().clear_tables(),
            _ => self.game.follow(arguments, self.options.chess960, self.searcher.engine())?,
        }
        Ok(())
    }

    fn complain(&self, error: &anyhow::Error) {
        let reason = format!("{error:#}").replace(char::is_control, " ");
        self.output.send(&format!("info string error: {reason}\n"));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::STACK_BYTES;
    use crate::input::{damaged, seeded};

    const SESSION: &str = "setoption name lmr.base value 1.5\nucinewgame\n\
        position fen r3k2r/8/8/8/3pP3/8/8/R3K2R b KQkq e3 0 1 moves d4e3 e1g1\n\
        position startpos moves e2e4\nposition startpos moves e2e4 e7e5\n\
        go nodes 50 wtime 100 btime 100 searchmoves g1f3";

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn no_damaged_command_ends_a_session(commands in damaged(SESSION)) {
            let replies = tempfile::NamedTempFile::new()?;
            let input = format!("{commands}\nstop\nposition startpos\ngo depth 1 searchmoves a2a3\n");
            let (output, thread) = (replies.reopen()?, std::thread::Builder::new().stack_size(STACK_BYTES));
            thread.spawn(move || serve(Params::default(), input.as_bytes(), output))?.join().unwrap().unwrap();
            prop_assert!(std::fs::read_to_string(replies.path())?.ends_with("bestmove a2a3\n"));
        }
    }
}
