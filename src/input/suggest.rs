//! The nearest valid name to a mistyped one.

/// Jaro-Winkler similarity below which a name is another word, not a slip.
const LEAST_LIKENESS: f64 = 0.75;

/// The end of an error message, `; did you mean "x"?`, or nothing when no name is near.
pub fn did_you_mean(typed: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&typed, &name.to_lowercase());
    names
        .into_iter()
        .map(|name| (likeness(name.as_ref()), name))
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, name)| format!("; did you mean \"{}\"?", name.as_ref()))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_name_is_offered_whatever_its_case_unless_it_is_nothing_like_it() {
        let names = ["Hash", "Threads", "Ponder"];
        assert_eq!(did_you_mean("THREDS", names), "; did you mean \"Threads\"?");
        assert_eq!(did_you_mean("git", names), "");
    }
}
