//! What the name of a type or a macro says about the numbers that it holds.

const INTEGER_WORDS: [&str; 12] = [
    "int", "uint", "integer", "long", "short", "signed", "unsigned", "char", "isize", "usize",
    "spin", "enum",
];
const FRACTION_WORDS: [&str; 6] = ["float", "double", "real", "f32", "f64", "dbl"];

/// Such as `i64`, `int32_t`, `size_t`, `TUNE_INT` or `IntParam`.
pub fn is_integer(name: &str) -> bool {
    let is_integer = |word: &String| {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        INTEGER_WORDS.contains(&stem) || (stem != word && ["i", "u", "s"].contains(&stem))
    };
    ["size_t", "ssize_t", "ptrdiff_t"].contains(&name) || words(name).iter().any(is_integer)
}

/// Such as `double`, `float_t` or `TUNE_FLOAT`.
pub fn is_fraction(name: &str) -> bool {
    words(name).iter().any(|word| FRACTION_WORDS.contains(&word.as_str()))
}

/// The words of `TUNE_INT` or `TuneInt`, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let is_one_word =
        |a: &char, b: &char| *a != '_' && *b != '_' && !(a.is_lowercase() && b.is_uppercase());
    letters.chunk_by(is_one_word).map(|word| String::from_iter(word).to_lowercase()).collect()
}
