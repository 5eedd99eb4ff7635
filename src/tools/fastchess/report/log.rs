//! What is written while the engines play: `-log`, `-debug` and `stderr=`.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Instant, SystemTime};

use anyhow::{Error, Result};

use super::ascii;
use super::output_file::OutputFile;
use crate::game::Taps;
use crate::input::printable;
use crate::tools::fastchess::keys::{Files, LogLevel};
use crate::uci::client::{Stream, Tap};

/// Standard error that has no line end is logged in pieces of about this size.
const LONGEST_LINE: usize = 16 * 1024;

/// Prints a line on standard output.
pub type Print = fn(String) -> Result<()>;

pub struct Log {
    files: Mutex<OpenFiles>,
    /// `None` without `-log`.
    level: Option<LogLevel>,
    has_traffic: bool,
    /// Under `-debug`.
    print: Option<Print>,
    began: Instant,
    processes: AtomicU64,
}

#[derive(Default)]
struct OpenFiles {
    log: Option<OutputFile>,
    /// By engine.
    errors: HashMap<String, OutputFile>,
    /// The first failed write. A game's thread cannot end the run, so `check` does.
    failure: Option<Error>,
}

impl Log {
    pub fn open(spec: &Files, print: Option<Print>) -> Result<Arc<Self>> {
        let mut files = OpenFiles::default();
        if let Some(log) = &spec.log {
            let file = OutputFile::open("-log", &log.file, log.append)?;
            files.log = Some(if log.compress { file.compressed() } else { file });
        }
        for (engine, name) in &spec.errors {
            files.errors.insert(engine.clone(), OutputFile::open("stderr=", name, true)?);
        }
        Ok(Arc::new(Self {
            files: Mutex::new(files),
            level: spec.log.as_ref().map(|log| log.level),
            has_traffic: spec.log.as_ref().is_some_and(|log| log.has_traffic),
            print,
            began: Instant::now(),
            processes: AtomicU64::new(0),
        }))
    }

    /// `None` if nothing wants the engines' traffic.
    pub fn taps(self: &Arc<Self>) -> Option<Taps> {
        let is_wanted = self.has_traffic || self.print.is_some() || !self.lock().errors.is_empty();
        let log = self.clone();
        is_wanted.then(|| Taps(Arc::new(move |engine| log.clone().tap(engine.into()))))
    }

    pub fn takes(&self, level: LogLevel) -> bool {
        self.level.is_some_and(|least| level >= least)
    }

    pub fn add(&self, level: LogLevel, text: &str) {
        if self.takes(level) {
            text.lines().for_each(|line| self.write(level.into(), &format!("plylab --- {line}")));
        }
    }

    pub fn check(&self) -> Result<()> {
        self.lock().failure.take().map_or(Ok(()), Err)
    }

    /// Completes the log, though a tap may still be held somewhere.
    pub fn close(&self) {
        self.lock().log = None;
    }

    fn tap(self: Arc<Self>, engine: String) -> Tap {
        let process = self.processes.fetch_add(1, Ordering::Relaxed);
        let mut unended = Vec::new();
        Box::new(move |stream, bytes| {
            if stream != Stream::Errors {
                return self.add_traffic(&engine, process, stream, bytes);
            }
            self.write_to(|files| files.errors.get_mut(&engine), bytes);
            for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
                unended.extend_from_slice(piece);
                if piece.ends_with(b"\n") || unended.len() > LONGEST_LINE {
                    self.add_traffic(&engine, process, stream, &std::mem::take(&mut unended));
                }
            }
        })
    }

    fn add_traffic(&self, engine: &str, process: u64, stream: Stream, line: &[u8]) {
        let line = String::from_utf8_lossy(line.trim_ascii_end());
        if self.has_traffic {
            let text = match stream {
                Stream::Input => format!("<{process}> {engine} <--- {line}"),
                Stream::Output => format!("<{process}> {engine} ---> {line}"),
                Stream::Errors => format!("<{process}> <stderr> {engine} ---> {line}"),
            };
            self.write("Engine", &text);
        }
        if let Some(print) = self.print.filter(|_| stream != Stream::Errors) {
            let arrow = if stream == Stream::Input { '>' } else { '<' };
            let ms = self.began.elapsed().as_millis();
            if let Err(error) = print(ascii(&[format!("{ms} {arrow}{engine}({process}): {line}")]))
            {
                self.lock().failure.get_or_insert(error);
            }
        }
    }

    fn write(&self, label: &str, text: &str) {
        let now = humantime::format_rfc3339_micros(SystemTime::now()).to_string();
        let time = now.split(['T', 'Z']).nth(1).unwrap_or_default();
        let line = format!("[{label:<6}] [{time}] {}\n", printable(text));
        self.write_to(|files| files.log.as_mut(), line.as_bytes());
    }

    fn write_to(&self, file: impl Fn(&mut OpenFiles) -> Option<&mut OutputFile>, bytes: &[u8]) {
        let mut files = self.lock();
        if let Some(Err(error)) = file(&mut files).map(|file| file.write(bytes)) {
            files.failure.get_or_insert(error);
        }
    }

    fn lock(&self) -> MutexGuard<'_, OpenFiles> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
