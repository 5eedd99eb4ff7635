//! Names engines by what sets each apart from the others.

use crate::input::printable;
use crate::request::EngineRequest;

/// More traits than this make a name too long for a table.
const MAX_TRAITS: usize = 3;

/// No two are the same.
pub fn names(requests: &[EngineRequest]) -> Vec<String> {
    let traits: Vec<_> = requests.iter().map(traits).collect();
    let is_shared = |own: &String| traits.len() > 1 && traits.iter().all(|all| all.contains(own));
    let mut names: Vec<String> = Vec::new();
    for (request, own) in requests.iter().zip(&traits) {
        let mut apart: Vec<_> = own.iter().filter(|own| !is_shared(own)).cloned().collect();
        if requests.iter().any(|other| other.limit != request.limit) && request.limit.is_set() {
            apart.push(request.limit.to_string());
        }
        let name = request.name.clone().unwrap_or_else(|| spelled(request, apart));
        let numbered = (2..).map(|number| format!("{name} #{number}"));
        names.extend([name.clone()].into_iter().chain(numbered).find(|name| !names.contains(name)));
    }
    names
}

fn spelled(request: &EngineRequest, mut traits: Vec<String>) -> String {
    if traits.len() > MAX_TRAITS {
        let dropped = traits.drain(MAX_TRAITS - 1..).count();
        traits.push(format!("and {dropped} more"));
    }
    let base = match &request.preset {
        _ if request.is_external => request.external.label(),
        preset => preset.clone().unwrap_or("default".into()),
    };
    printable(&[vec![base], traits].concat().join(" "))
}

fn traits(request: &EngineRequest) -> Vec<String> {
    let parameters = request.changed.iter().map(|change| match &change.file {
        Some(file) => format!("({file})"),
        None => {
            format!("{}={}", change.key, request.params.describe(&change.key).unwrap_or_default())
        }
    });
    let options = request.external.options.iter().map(|(name, value)| format!("{name}={value}"));
    let mut traits: Vec<_> =
        parameters.chain(options).chain(request.external.args.clone()).collect();
    traits.dedup();
    traits
}

#[cfg(test)]
mod tests {
    use crate::game::Limit;
    use crate::request::{Each, Roster, Tokens};

    fn names(lines: &[&str]) -> Vec<String> {
        let lists: Vec<_> = lines.iter().map(|line| Tokens::of_line(line).unwrap()).collect();
        Roster::read(&Each::default(), &lists, Limit::default()).unwrap().names()
    }

    #[test]
    fn a_name_holds_what_differs_and_not_what_is_shared() {
        assert_eq!(
            names(&["textbook hash.size_mb=1 null_move.r=3", "textbook hash.size_mb=1 nodes=9"]),
            ["textbook null_move.r=3", "textbook nodes=9"]
        );
        assert_eq!(names(&["cmd=bin/a option.Hash=8", "cmd=bin/a"]), ["a Hash=8", "a"]);
    }

    #[test]
    fn names_are_unique_even_when_the_user_repeats_one() {
        assert_eq!(
            names(&["name=x", "name=x", "default", "default"]),
            ["x", "x #2", "default", "default #2"]
        );
    }
}
