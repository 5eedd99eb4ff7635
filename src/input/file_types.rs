//! What kind of source a file is, by its name.

const C_SOURCES: [&str; 13] =
    ["c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp"];
const OTHER_COMPILED_SOURCES: [&str; 4] = ["rs", "go", "zig", "nim"];

/// The path may be another machine's, with either kind of separator.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// In lower case, and empty if there is none.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or(String::new(), |(_, end)| end.to_lowercase())
}

/// C or C++.
pub fn is_c_source(path: &str) -> bool {
    C_SOURCES.contains(&extension(path).as_str())
}

/// One that a compiler reads, and no engine in play.
pub fn is_compiled_source(path: &str) -> bool {
    is_c_source(path) || OTHER_COMPILED_SOURCES.contains(&extension(path).as_str())
}
