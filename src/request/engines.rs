//! Engines from lists of tokens, applied left to right.

mod each;
mod names;
mod request;

use anyhow::{Result, ensure};

use super::Tokens;
use crate::game::Limit;
pub use each::{Each, Inherited};
pub use request::EngineRequest;
use request::ReplacedToken;

const MAX_ENGINES: usize = 64;

/// The engines of a command, read but not yet built or started, so that a typo is refused at once.
pub struct Roster {
    pub engines: Vec<EngineRequest>,
    /// Of tokens that have no effect.
    pub warnings: Vec<String>,
}

impl From<EngineRequest> for Roster {
    fn from(engine: EngineRequest) -> Self {
        let engines = vec![engine];
        Self { warnings: warnings(&engines), engines }
    }
}

impl Roster {
    /// `limit` serves the engines with none of their own. No list at all is one empty list.
    pub fn read(each: &Each, lists: &[Tokens], limit: Limit) -> Result<Self> {
        ensure!(lists.len() <= MAX_ENGINES, "a run takes at most {MAX_ENGINES} engines");
        if lists.is_empty() {
            return each.baseline(limit).map(Self::from);
        }
        let engines = lists.iter().map(|own| each.engine(own, limit));
        let engines: Vec<EngineRequest> = engines.collect::<Result<_>>()?;
        let mut warnings = warnings(&engines);
        for (own, engine) in lists.iter().zip(&engines) {
            let left_out = each.left_out(own);
            if left_out.is_empty() || lists.len() == 1 {
                continue;
            }
            let name = engine.external.label();
            let lack = format!("{name} has its own cmd=, so it lacks the project's {left_out}");
            // The verdict would be on those settings too, and the command shows no sign of them.
            ensure!(
                !lists.iter().any(|own| each.implies_baseline(own)),
                "{lack}. Give it the same, or name both engines if they are meant to differ"
            );
            warnings.push(lack);
        }
        warnings.dedup();
        Ok(Self { engines, warnings })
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
    for ReplacedToken { token, by, is_shared } in engines.iter().flat_map(|engine| &engine.replaced)
    {
        let in_all = || engines.iter().all(|it| it.replaced.iter().any(|it| it.token == *token));
        if (!is_shared || in_all()) && !named.contains(&token) {
            named.push(token);
            warnings.push(format!("{token} has no effect, as \"{by}\" comes after it"));
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warnings(each: &str, lists: [&str; 2]) -> Vec<String> {
        let list = |line: &str| Tokens::of_line(line).unwrap();
        Roster::read(&list(each).into(), &lists.map(list), Limit::default()).unwrap().warnings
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
