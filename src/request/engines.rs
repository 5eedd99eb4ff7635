//! Engines from lists of tokens, applied left to right.

mod names;
mod request;

use anyhow::{Result, ensure};

use super::{Project, Token};
use crate::game::Limit;
pub use request::EngineRequest;

const MAX_ENGINES: usize = 64;

/// The engines of a command, read but not yet built or started, so that a typo is refused at once.
pub struct Roster {
    pub engines: Vec<EngineRequest>,
    /// Of tokens that have no effect.
    pub warnings: Vec<String>,
}

impl Roster {
    /// `each` comes first for every engine; `limit` serves those with none of their own.
    pub fn read(each: &[Token], lists: &[Vec<Token>], limit: Limit) -> Result<Self> {
        ensure!(lists.len() <= MAX_ENGINES, "a run takes at most {MAX_ENGINES} engines");
        let read = |own: &Vec<Token>| {
            let mut request = EngineRequest::read(each, own, Project::build_tokens_nearby)?;
            if !request.limit.is_set() {
                request.limit = limit;
            }
            Ok(request)
        };
        let engines: Vec<EngineRequest> = lists.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { warnings: warnings(&engines), engines })
    }

    pub fn names(&self) -> Vec<String> {
        names::names(&self.engines)
    }

    pub fn limits(&self) -> impl Iterator<Item = Limit> {
        self.engines.iter().map(|engine| engine.limit)
    }
}

/// That one engine replaces a token of `each` is what `each` is for, so only one that all replace
/// is pointed out.
fn warnings(engines: &[EngineRequest]) -> Vec<String> {
    let (mut named, mut warnings) = (Vec::new(), Vec::new());
    for replaced in engines.iter().flat_map(|engine| &engine.replaced) {
        let in_all =
            || engines.iter().all(|it| it.replaced.iter().any(|it| it.token == replaced.token));
        if (!replaced.is_shared || in_all()) && !named.contains(&&replaced.token) {
            named.push(&replaced.token);
            warnings.push(format!(
                "{} has no effect, as \"{}\" comes after it",
                replaced.token, replaced.by
            ));
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warnings(each: &str, lists: [&str; 2]) -> Vec<String> {
        let list = |line: &str| Token::list(line.split_whitespace());
        Roster::read(&list(each), &lists.map(list), Limit::default()).unwrap().warnings
    }

    #[test]
    fn a_token_that_a_later_one_undoes_is_pointed_out_once() {
        for (each, lists, replaced) in [
            ("cmd=x", ["git=a git=b", ""], "git=a"),
            ("cmd=x", ["option.Hash=1 option.hash=2", ""], "option.Hash=1"),
            ("", ["cmd=x textbook", ""], "cmd=x"),
            ("", ["textbook minimax", ""], "textbook"),
            ("", ["pvs.enabled=false pvs.enabled=true", ""], "pvs.enabled=false"),
            ("nodes=5", ["nodes=6", "nodes=7"], "nodes=5"),
            ("null_move.r=4", ["textbook", "textbook"], "null_move.r=4"),
        ] {
            let warnings = warnings(each, lists);
            assert!(warnings[0].starts_with(&format!("{replaced} has no effect")), "{warnings:?}");
            assert_eq!(warnings.len(), 1, "{warnings:?}");
        }
    }

    #[test]
    fn one_engine_may_replace_a_shared_token_and_any_may_repeat_one() {
        assert_eq!(warnings("cmd=x git=main arg=a", ["git=b arg=b", "git=main"]), [""; 0]);
    }
}
