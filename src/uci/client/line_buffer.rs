//! Cuts a stream of bytes into lines, in bounded memory.

/// The rest of a longer line is dropped. All that matters in a reply comes at its start.
const MAX_LINE_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct LineBuffer {
    bytes: Vec<u8>,
    /// Where the first line that has not been handed out begins.
    start: usize,
    /// Just past the last line end.
    complete: usize,
}

impl LineBuffer {
    pub fn push(&mut self, chunk: &[u8]) {
        if chunk.is_empty() {
            return;
        }
        self.bytes.drain(..self.start);
        self.complete -= self.start;
        self.start = 0;
        self.bytes.extend_from_slice(chunk);
        if let Some(last) = chunk.iter().rposition(is_line_end) {
            self.complete = self.bytes.len() - chunk.len() + last + 1;
        }
        self.bytes.truncate(self.complete + MAX_LINE_BYTES);
    }

    /// Ends the unfinished line, if there is one.
    pub fn end_line(&mut self) -> bool {
        let is_unfinished = self.bytes.len() > self.complete;
        self.push(b"\n");
        is_unfinished
    }

    /// The next whole line that is not blank, without the space around it.
    pub fn pop(&mut self) -> Option<&[u8]> {
        loop {
            let waiting = &self.bytes[self.start..self.complete];
            let length = waiting.iter().position(is_line_end)?;
            self.start += length + 1;
            let line = waiting[..length].trim_ascii();
            if !line.is_empty() {
                return Some(line);
            }
        }
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
        let (mut lines, mut found) = (LineBuffer::default(), Vec::new());
        for chunk in chunks {
            lines.push(chunk);
            found.extend(std::iter::from_fn(|| lines.pop().map(<[u8]>::to_vec)));
        }
        found
    }

    #[test]
    fn lines_are_the_same_however_the_stream_is_cut() {
        let stream = b"id name \xff\r\n\r\n  uciok \nreadyok\rbestm";
        for size in 1..stream.len() {
            assert_eq!(lines_of(stream.chunks(size)), [&b"id name \xff"[..], b"uciok", b"readyok"]);
        }
    }

    #[test]
    fn an_endless_line_is_cut_and_the_next_one_is_whole() {
        let noise = [b'x'; 4096];
        let found = lines_of(std::iter::repeat_n(&noise[..], 1000).chain([&b"\nreadyok\n"[..]]));
        assert_eq!(found, [&[b'x'; MAX_LINE_BYTES][..], b"readyok"]);
    }
}
