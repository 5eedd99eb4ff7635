//! The types of the parameters' values, and how each is read from and written as text.

use anyhow::{Context, Result, bail, ensure};
use arrayvec::ArrayVec;

use super::ParamKind;
use crate::input::did_you_mean;

pub trait ParamValue: Sized {
    fn parse(text: &str, kind: ParamKind) -> Result<Self>;
    fn show(&self) -> String;
}

impl ParamValue for bool {
    fn parse(text: &str, _: ParamKind) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "on" | "yes" | "1" => Ok(true),
            "false" | "off" | "no" | "0" => Ok(false),
            _ => bail!("expected true or false, not {text:?}"),
        }
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

impl ParamValue for f64 {
    fn parse(text: &str, kind: ParamKind) -> Result<Self> {
        let number: f64 =
            text.parse().ok().with_context(|| format!("expected {kind}, not {text:?}"))?;
        let in_range = kind.range().is_some_and(|(min, max)| (min..=max).contains(&number));
        ensure!(in_range, "{text} is out of range; expected {kind}");
        Ok(number)
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

impl ParamValue for i32 {
    fn parse(text: &str, kind: ParamKind) -> Result<Self> {
        let number = f64::parse(text, kind)?;
        ensure!(number.fract() == 0.0, "expected {kind}, not {text}");
        Ok(number as i32)
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

/// An enum whose variants users choose by name.
pub trait NamedChoice: Copy + PartialEq + 'static {
    const NAMES: &[&str];
    const ALL: &[Self];

    fn name(self) -> &'static str;

    fn named(text: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(text));
        found.copied().with_context(|| {
            let (all, nearest) = (Self::NAMES.join(", "), did_you_mean(text, Self::NAMES));
            format!("{text:?} is not one of {all}{nearest}")
        })
    }
}

macro_rules! named {
    ($type:ident: $($variant:ident = $name:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $($variant),* }

        impl NamedChoice for $type {
            const NAMES: &[&str] = &[$($name),*];
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }
    };
}

named!(LeafSearch: Quiescence = "quiescence", See = "see", Static = "static");
named!(ZugzwangGuard: None = "none", Pieces = "pieces", Verify = "verify");
named!(CaptureOrder: See = "see", MvvLva = "mvv_lva", None = "none");
named!(LmrFormula: Log = "log", Sqrt = "sqrt", Linear = "linear", Fixed = "fixed");
named!(HistoryTable: Butterfly = "butterfly", Capture = "capture", Continuation = "continuation");
named!(PickerStage: Hash = "hash", GoodCaptures = "good_captures", Killers = "killers",
    History = "history", BadCaptures = "bad_captures");

impl<T: NamedChoice> ParamValue for T {
    fn parse(text: &str, _: ParamKind) -> Result<Self> {
        Self::named(text)
    }

    fn show(&self) -> String {
        self.name().into()
    }
}

/// Names joined by `+`, each at most once, or `none`.
fn parse_list<T: NamedChoice>(text: &str) -> Result<Vec<T>> {
    let mut list = Vec::new();
    if !text.eq_ignore_ascii_case("none") {
        for name in text.split(['+', ',']).map(str::trim) {
            let item = T::named(name)?;
            ensure!(!list.contains(&item), "{name:?} is listed twice");
            list.push(item);
        }
    }
    Ok(list)
}

fn show_list<T: NamedChoice>(list: impl Iterator<Item = T>) -> String {
    let names: Vec<_> = list.map(T::name).collect();
    if names.is_empty() { "none".into() } else { names.join("+") }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PickerStages(pub ArrayVec<PickerStage, 5>);

impl PickerStages {
    pub fn classic() -> Self {
        Self(PickerStage::ALL.iter().copied().collect())
    }
}

impl ParamValue for PickerStages {
    fn parse(text: &str, _: ParamKind) -> Result<Self> {
        Ok(Self(parse_list(text)?.into_iter().collect()))
    }

    fn show(&self) -> String {
        show_list(self.0.iter().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Histories([bool; 3]);

impl Histories {
    pub const ALL: Self = Self([true; 3]);
    pub const CLASSIC: Self = Self([true, true, false]);

    #[inline(always)]
    pub fn has(self, table: HistoryTable) -> bool {
        self.0[table as usize]
    }
}

impl ParamValue for Histories {
    fn parse(text: &str, _: ParamKind) -> Result<Self> {
        let list = parse_list::<HistoryTable>(text)?;
        Ok(Self(std::array::from_fn(|index| list.contains(&HistoryTable::ALL[index]))))
    }

    fn show(&self) -> String {
        show_list(HistoryTable::ALL.iter().copied().filter(|&table| self.has(table)))
    }
}
