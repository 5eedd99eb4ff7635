//! Warnings about a file's lines: one for each cause, however many lines have it.

const LINES_NAMED: usize = 10;

#[derive(Debug, Default)]
pub struct LineWarnings(Vec<RepeatedWarning>);

#[derive(Debug, Default)]
struct RepeatedWarning {
    what: &'static str,
    first_lines: Vec<u64>,
    last_line: Option<u64>,
    count: u64,
}

impl LineWarnings {
    pub fn add(&mut self, line: u64, what: &'static str) {
        if self.0.iter().all(|cause| cause.what != what) {
            self.0.push(RepeatedWarning { what, ..RepeatedWarning::default() });
        }
        for cause in self.0.iter_mut().filter(|it| it.what == what && it.last_line != Some(line)) {
            cause.last_line = Some(line);
            cause.count += 1;
            cause.first_lines.extend((cause.first_lines.len() < LINES_NAMED).then_some(line));
        }
    }

    /// Each begins with the file and its first line.
    pub fn messages(&self, file: &str) -> Vec<String> {
        let message = |RepeatedWarning { what, first_lines, count, .. }: &RepeatedWarning| {
            let first = format!("{file}:{}: {what}", first_lines[0]);
            let others: Vec<_> = first_lines[1..].iter().map(u64::to_string).collect();
            let more = if *count > LINES_NAMED as u64 { " and further on" } else { "" };
            match count {
                1 => first,
                _ => format!("{first}; also at line {}{more} ({count} in all)", others.join(", ")),
            }
        };
        self.0.iter().map(message).collect()
    }
}
