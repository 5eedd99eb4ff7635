//! The end of what was said to and by an engine, in bounded memory.

const BRIEF_BYTES: usize = 32 * 1024;
const FULL_BYTES: usize = 2 * 1024 * 1024;
const ERROR_BYTES: usize = 8 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Input,
    Output,
    Errors,
}

/// Sees all of a process's traffic as it passes: lines without their ends, and standard error as
/// it comes.
pub type Tap = Box<dyn FnMut(Stream, &[u8]) + Send>;

/// Standard error is kept apart, so that a flood on either stream cannot wash the other away.
pub struct Transcript {
    pub tap: Option<Tap>,
    traffic: Tail,
    errors: Tail,
}

impl Transcript {
    /// `full` makes room for whole games, not only for the moves before a fault.
    pub fn new(full: bool) -> Self {
        let tail = |room| Tail { room, ..Tail::default() };
        let traffic = tail(if full { FULL_BYTES } else { BRIEF_BYTES });
        Self { tap: None, traffic, errors: tail(ERROR_BYTES) }
    }

    pub fn sent(&mut self, line: &str) {
        self.pass_on(Stream::Input, line.as_bytes());
        self.traffic.add(&[b"> ", line.as_bytes(), b"\n"]);
    }

    pub fn received(&mut self, line: &[u8]) {
        self.pass_on(Stream::Output, line);
        self.traffic.add(&[b"< ", line, b"\n"]);
    }

    pub fn received_errors(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.pass_on(Stream::Errors, bytes);
            self.errors.add(&[bytes]);
        }
    }

    fn pass_on(&mut self, stream: Stream, bytes: &[u8]) {
        if let Some(tap) = &mut self.tap {
            tap(stream, bytes);
        }
    }

    pub fn clear(&mut self) {
        self.traffic.clear();
        self.errors.clear();
    }

    pub fn errors(&self) -> String {
        self.errors.text()
    }

    /// Lines to the engine begin with `>`, lines from it with `<`, its standard error with `!`.
    pub fn text(&self) -> String {
        let errors: String = self.errors().lines().map(|line| format!("! {line}\n")).collect();
        self.traffic.text() + &errors
    }

    /// The last few lines, indented, to end an error message with.
    pub fn last_words(&self) -> String {
        let (traffic, errors) = (self.traffic.text(), self.errors());
        let shown = |mark: &str, text: &str| -> String {
            let lines: Vec<_> = text.lines().collect();
            let last = &lines[lines.len().saturating_sub(8)..];
            last.iter().map(|line| format!("\n  {mark}{line:.200}")).collect()
        };
        shown("", &traffic) + &shown("! ", &errors)
    }
}

/// At least the last `room` bytes, and at most twice as many.
#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    room: usize,
    dropped: usize,
}

impl Tail {
    fn add(&mut self, parts: &[&[u8]]) {
        for part in parts {
            self.bytes.extend_from_slice(part);
        }
        if self.bytes.len() > 2 * self.room {
            let excess = self.bytes.len() - self.room;
            let line_start = self.bytes[..excess].iter().rposition(|&byte| byte == b'\n');
            let cut = line_start.map(|at| at + 1).filter(|&at| excess - at < self.room / 2);
            self.dropped += self.bytes.drain(..cut.unwrap_or(excess)).len();
        }
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.dropped = 0;
    }

    /// Control characters are replaced, since the text may be shown in a terminal.
    fn text(&self) -> String {
        let is_unsafe = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
        let text = String::from_utf8_lossy(&self.bytes).replace('\r', "");
        let text = text.replace(is_unsafe, "\u{fffd}");
        match self.dropped {
            0 => text,
            dropped => format!("[{dropped} earlier bytes are left out]\n{text}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_end_and_spares_standard_error() {
        let mut transcript = Transcript::new(false);
        transcript.received_errors(b"assertion \x1b[31mfailed\n");
        for _ in 0..100_000 {
            transcript.received(b"info string noise");
        }
        transcript.sent("stop");
        let text = transcript.text();
        assert!(text.len() < 3 * BRIEF_BYTES);
        assert!(text.contains("left out]\n< info string noise\n"));
        assert!(text.ends_with("noise\n> stop\n! assertion \u{fffd}[31mfailed\n"));
    }
}
