//! The one way to declare a setting. A declaration gives the field, the flag with its help, the key
//! of config files, and the words that say it again.
//!
//! The field `book_plies` is both the flag `--book-plies` and a key of config files.

mod declare;

use anyhow::Result;

use super::engines::Inherited;
use super::{Tokens, Word};
pub use declare::Declared;

/// Declares a spec. A field's comment is its help. After `=` comes a method of [`Declared`], and
/// then any of [`Keys`]. A field without that is no key.
macro_rules! keys {
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $spec:ident $(under $heading:literal)? {$(
            $(#[doc = $help:literal])*
            $field_vis:vis $field:ident: $type:ty
            $(= $shape:ident($($argument:expr),*) $(.$method:ident($($value:expr),*))*)?,
        )*}
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default)]
        $vis struct $spec {$(
            $field_vis $field: $type,
        )*}

        impl $crate::request::Keyed for $spec {
            fn keys(&mut self) -> $crate::request::Keys<'_> {
                let keys = $crate::request::Keys::default();
                $(
                    let _declared =
                        $crate::request::Declared::new(stringify!($field), concat!($($help),*));
                    $(let keys = keys.and(
                        _declared.$shape(&mut self.$field, $($argument),*)$(.$method($($value),*))*
                    );)?
                )*
                keys$(.under($heading))?
            }
        }
    )*};
}
pub(crate) use keys;

/// A spec, or a part that several specs share.
pub trait Keyed: Default {
    fn keys(&mut self) -> Keys<'_>;

    /// The words of a command line that gives this spec.
    fn arguments(mut self) -> Vec<String> {
        let mut words = Vec::new();
        for key in self.keys() {
            for values in &key.uses {
                words.extend((!key.is_positional).then(|| format!("--{}", key.flag())));
                words.extend_from_slice(values);
            }
        }
        words
    }
}

impl<A: Keyed, B: Keyed> Keyed for (A, B) {
    fn keys(&mut self) -> Keys<'_> {
        self.0.keys().and(self.1.keys())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyShape {
    /// A flag with no value; `true` or `false` in a file.
    Switch,
    One,
    /// The flag is repeated; a list in a file.
    Many,
    /// Each use of the flag takes a list, such as an engine's tokens.
    Tokens,
}

/// What a key says of the command's engines.
pub(super) enum KeyRole<'a> {
    Plain,
    /// The tokens of each engine that it names.
    Engines(Vec<Tokens>),
    /// The tokens for every engine, and the place for what the project puts before them.
    Each(Tokens, &'a mut Inherited),
}

/// Takes the words of each use of a flag.
type Setter<'a> = Box<dyn FnMut(&Label, &[Vec<Word>]) -> Result<()> + 'a>;

/// What a message calls a key: on the command line, and in a file.
type Label = [String; 2];

pub struct Key<'a> {
    pub name: &'static str,
    pub value_name: &'static str,
    pub help: &'static str,
    pub heading: Option<&'static str>,
    pub shape: KeyShape,
    /// Whether its values follow the command with no flag.
    pub is_positional: bool,
    pub is_required: bool,
    /// Whether a value may begin with `-` without being a plain number.
    pub takes_hyphen: bool,
    /// Whether the help leaves it out.
    pub is_hidden: bool,
    /// Its value if nothing sets it.
    pub default: Option<&'static str>,
    /// The keys that may not be given with it.
    pub conflicts: &'static [&'static str],
    /// The key of the project's first stage from which it takes its value.
    pub(super) in_stage: Option<&'static str>,
    pub(super) role: KeyRole<'a>,
    /// What its field holds, as the words of each use of the flag.
    uses: Vec<Vec<String>>,
    set: Setter<'a>,
}

impl Key<'_> {
    /// Without the dashes before it.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    pub(super) fn set(&mut self, uses: &[Vec<Word>]) -> Result<()> {
        let flag = if self.is_positional { String::new() } else { format!("--{} ", self.flag()) };
        (self.set)(&[format!("{flag}<{}>", self.value_name), self.name.into()], uses)
    }
}

/// The keys of a spec, or of one of its fields.
#[derive(Default, derive_more::IntoIterator)]
pub struct Keys<'a>(Vec<Key<'a>>);

impl<'a> Keys<'a> {
    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more);
        self
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.0.retain(|key| !names.contains(&key.name));
        self
    }

    /// They leave their sections of the help, which would be nearly empty.
    pub fn only(mut self, names: &[&str]) -> Self {
        self.0.retain(|key| names.contains(&key.name));
        self.each(|key| key.heading = None)
    }

    /// For a key whose name cannot be that of its field.
    pub fn named(self, name: &'static str) -> Self {
        self.each(|key| (key.name, key.in_stage) = (name, Some(name)))
    }

    /// The section of the help, for those that have none yet.
    pub fn under(self, heading: &'static str) -> Self {
        self.each(|key| key.heading = key.heading.or(Some(heading)))
    }

    pub fn positional(self) -> Self {
        self.each(|key| key.is_positional = true)
    }

    pub fn required(self) -> Self {
        self.each(|key| key.is_required = true)
    }

    pub fn with_hyphen(self) -> Self {
        self.each(|key| key.takes_hyphen = true)
    }

    pub fn or(self, default: &'static str) -> Self {
        self.each(|key| key.default = Some(default))
    }

    pub fn not_with(self, names: &'static [&'static str]) -> Self {
        self.each(|key| key.conflicts = names)
    }

    pub fn hidden_but(self, shown: &[&str]) -> Self {
        self.each(|key| key.is_hidden = !shown.contains(&key.name))
    }

    /// Gives a shared key the help that it has in this command.
    pub fn help(self, name: &str, help: &'static str) -> Self {
        self.each(|key| key.help = if key.name == name { help } else { key.help })
    }

    /// For keys that mean something else in the project file.
    pub fn not_from_project(self, names: &[&str]) -> Self {
        self.each(|key| key.in_stage = key.in_stage.filter(|_| !names.contains(&key.name)))
    }

    /// For a key that the project file has under another name.
    pub fn in_project_as(self, name: &'static str) -> Self {
        self.each(|key| key.in_stage = Some(name))
    }

    fn each(mut self, change: impl Fn(&mut Key<'a>)) -> Self {
        self.0.iter_mut().for_each(change);
        self
    }
}
