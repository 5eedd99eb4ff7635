//! The tokens of an engine or of a change, in the order in which they apply.

use anyhow::Result;

use super::{EngineSetting, Token, Word};
use crate::game::Limit;

#[derive(Clone, Debug, Default, PartialEq, derive_more::Deref, derive_more::Display)]
#[deref(forward)]
#[display("{}", self.texts().join(" "))]
pub struct Tokens(Vec<Token>);

impl Tokens {
    pub fn read(words: &[Word]) -> Result<Self> {
        words.iter().map(Token::read).collect()
    }

    /// From a run or a queue.
    pub fn stored(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        texts.into_iter().map(|text| Token::stored(text.as_ref())).collect()
    }

    pub fn of_limit(limit: Limit) -> Self {
        let settings = [
            limit.nodes.map(EngineSetting::Nodes),
            limit.depth.map(EngineSetting::Depth),
            limit.movetime_ms.map(EngineSetting::Movetime),
            limit.tc.map(EngineSetting::Tc),
        ];
        settings.into_iter().flatten().collect()
    }

    /// The limit that they give.
    pub fn limit(&self) -> Limit {
        let mut limit = Limit::default();
        for token in self.spelled_out() {
            match token.setting {
                EngineSetting::Nodes(nodes) => limit.nodes = Some(nodes),
                EngineSetting::Depth(depth) => limit.depth = Some(depth),
                EngineSetting::Movetime(ms) => limit.movetime_ms = Some(ms),
                EngineSetting::Tc(tc) => limit.tc = Some(tc),
                _ => {}
            }
        }
        limit
    }

    pub fn texts(&self) -> Vec<String> {
        self.iter().map(|token| token.text.clone()).collect()
    }

    /// With the tokens of each file in its place.
    pub fn spelled_out(&self) -> impl Iterator<Item = &Token> {
        self.iter().flat_map(|token| match &token.setting {
            EngineSetting::TokenFile { tokens, .. } => tokens,
            _ => std::slice::from_ref(token),
        })
    }

    pub fn has(&self, is_wanted: impl Fn(&EngineSetting) -> bool) -> bool {
        self.spelled_out().any(|token| is_wanted(&token.setting))
    }

    /// Those that are wanted, spelled out.
    pub fn only(&self, is_wanted: impl Fn(&EngineSetting) -> bool) -> Self {
        self.spelled_out().filter(|token| is_wanted(&token.setting)).cloned().collect()
    }

    /// Files of tokens stay whole.
    pub fn without(&self, is_unwanted: impl Fn(&EngineSetting) -> bool) -> Self {
        self.iter().filter(|token| !is_unwanted(&token.setting)).cloned().collect()
    }

    pub fn then(&self, later: &Self) -> Self {
        self.iter().chain(later.iter()).cloned().collect()
    }

    pub fn push(&mut self, token: Token) {
        self.0.push(token);
    }

    /// Sets it last, in place of any earlier value.
    pub fn set(&mut self, setting: EngineSetting) {
        self.0.retain(|token| !token.setting.has_key_of(&setting));
        self.push(setting.into());
    }

    pub fn with(mut self, setting: EngineSetting) -> Self {
        self.set(setting);
        self
    }

    /// Without those to whose key a later one gives a value.
    pub(super) fn without_replaced(&self) -> Self {
        let stands = |&(index, token): &(usize, &Token)| {
            !self[index + 1..].iter().any(|later| later.setting.has_key_of(&token.setting))
        };
        self.iter().enumerate().filter(stands).map(|(_, token)| token.clone()).collect()
    }

    /// The same for any working folder: spelled out, and with absolute paths. The program and the
    /// folder of a revision lie in its checkout, and stay as they are.
    pub fn portable(&self, is_revision: bool) -> Result<Self> {
        let portable = |token: &Token| {
            let folder = std::path::absolute(token.origin.path("."))?;
            let is_here = |path: &str| !is_revision && folder.join(path).exists();
            let absolute = |path: &str| folder.join(path).display().to_string();
            Ok(match &token.setting {
                EngineSetting::Cmd(path) if is_here(path) && folder.join(path).is_file() => {
                    EngineSetting::Cmd(absolute(path)).into()
                }
                EngineSetting::Dir(path) if is_here(path) => {
                    EngineSetting::Dir(absolute(path)).into()
                }
                _ => token.typed_from(&folder),
            })
        };
        self.spelled_out().map(portable).collect()
    }
}

impl<T: Into<Token>> FromIterator<T> for Tokens {
    fn from_iter<I: IntoIterator<Item = T>>(tokens: I) -> Self {
        Self(tokens.into_iter().map(Into::into).collect())
    }
}

impl From<EngineSetting> for Tokens {
    fn from(setting: EngineSetting) -> Self {
        Self(vec![setting.into()])
    }
}

#[cfg(test)]
impl Tokens {
    pub fn of_line(line: &str) -> Result<Self> {
        Self::read(&Word::list(line.split_whitespace()))
    }
}
