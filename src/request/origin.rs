//! Where a value was written, so that a message can point there.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::input::FileLine;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    /// One of plylab's own flags, which messages name anyway.
    #[default]
    CommandLine,
    /// A flag of another program's command line, such as `-sprt`.
    Flag(String),
    File(FileLine),
}

/// A value as it was typed.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub origin: Origin,
}

/// A value that may have been left out, with its origin.
#[derive(Clone, Debug)]
pub struct Setting<T>(Option<T>, Origin);

impl Origin {
    /// Paths in a file are relative to that file.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        match self {
            Self::File(line) => line.dir().join(path),
            _ => path.as_ref().into(),
        }
    }

    /// The start of a message, unless the value came from plylab's own command line.
    pub fn place(&self) -> Option<String> {
        match self {
            Self::CommandLine => None,
            Self::Flag(flag) => Some(flag.clone()),
            Self::File(line) => Some(line.to_string()),
        }
    }

    /// Puts the place before an error.
    pub fn locate<T>(&self, result: Result<T>) -> Result<T> {
        match self.place() {
            Some(place) => result.map_err(|error| error.context(place)),
            None => result,
        }
    }
}

impl Word {
    /// From the command line.
    pub fn list(texts: impl IntoIterator<Item = impl Into<String>>) -> Vec<Self> {
        let word = |text: String| Self { text, origin: Origin::CommandLine };
        texts.into_iter().map(Into::into).map(word).collect()
    }

    pub fn texts(words: &[Self]) -> Vec<String> {
        words.iter().map(|word| word.text.clone()).collect()
    }

    /// The start of a message about the value of `--flag`.
    pub fn place(&self, flag: &str) -> String {
        self.origin.place().unwrap_or_else(|| format!("--{flag} {}", self.text))
    }
}

impl<T> Default for Setting<T> {
    fn default() -> Self {
        None.into()
    }
}

/// A value that plylab itself chose.
impl<T> From<Option<T>> for Setting<T> {
    fn from(value: Option<T>) -> Self {
        Self(value, Origin::CommandLine)
    }
}

impl<T> Setting<T> {
    pub fn new(value: T, origin: Origin) -> Self {
        Self(Some(value), origin)
    }

    pub fn as_ref(&self) -> Option<&T> {
        self.0.as_ref()
    }

    pub fn get(&self) -> Option<T>
    where
        T: Clone,
    {
        self.as_ref().cloned()
    }

    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    /// For an error that this value turned out to cause.
    pub fn locate<R>(&self, result: Result<R>) -> Result<R> {
        self.1.locate(result)
    }
}
