//! Words as one line of text, by the rules of this system's shell.

use std::borrow::Cow;

use shell_words::ParseError;

/// As [`shell`](super::shell) must be given it.
pub fn quote(word: &str) -> Cow<'_, str> {
    if cfg!(windows) { quote_for_windows(word) } else { shell_words::quote(word) }
}

pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = words.into_iter().map(|word| quote(word.as_ref()).into_owned());
    quoted.collect::<Vec<_>>().join(" ")
}

/// Quotes of either kind keep a word together. On Windows a backslash is part of a path.
pub fn split(line: &str) -> Result<Vec<String>, ParseError> {
    if cfg!(windows) { split_with_backslashes(line) } else { shell_words::split(line) }
}

/// `cmd` knows only double quotes. PowerShell and Git Bash, where a printed command may be pasted,
/// take those too, and the latter needs them around a backslash.
fn quote_for_windows(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "+.:/_-".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    // A program takes backslashes for escapes only before a quote.
    let before_quote = |part: &str| [part, &part[part.trim_end_matches('\\').len()..]].concat();
    let parts: Vec<_> = word.split('"').map(before_quote).collect();
    format!("\"{}\"", parts.join("\"\"")).into()
}

fn split_with_backslashes(line: &str) -> Result<Vec<String>, ParseError> {
    // No word can hold a NUL of its own.
    let words = shell_words::split(&line.replace('\\', "\0"))?;
    Ok(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_for_windows_is_quoted_as_its_c_library_reads_it() {
        for (word, expected) in [
            ("src/engine", "src/engine"),
            ("", r#""""#),
            ("my engine", r#""my engine""#),
            (r"results\runs", r#""results\runs""#),
            (r"C:\my nets\", r#""C:\my nets\\""#),
            (r#"a"b"#, r#""a""b""#),
        ] {
            assert_eq!(quote_for_windows(word), expected);
        }
    }

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let words = split_with_backslashes(r#"cmd=C:\sf.exe "dir=C:\my nets\" 'a\b'"#).unwrap();
        assert_eq!(words, [r"cmd=C:\sf.exe", r"dir=C:\my nets\", r"a\b"]);
    }
}
