//! Finds a parameter's fields by their headings.

use anyhow::{Context, Result, ensure};

use crate::input::cell_number;

const NAME: usize = 0;
const TYPE: usize = 1;
const START: usize = 2;
const MIN: usize = 3;
const MAX: usize = 4;

/// The headings of the name, type, start, min, max, c_end and r_end, in lower case and without
/// spaces or marks. Where a table has two for one field, the earlier is taken.
const HEADINGS: [&[&str]; 7] = [
    &["name", "parameter", "param", "parametername", "paramname", "option", "key", "variable"],
    &["type", "datatype", "kind"],
    &["start", "startvalue", "initial", "initialvalue", "init", "value", "current", "default"],
    &["min", "minimum", "minvalue", "minval", "low", "lower", "lowerbound"],
    &["max", "maximum", "maxvalue", "maxval", "high", "upper", "upperbound"],
    &["cend", "c", "ck", "step", "stepsize"],
    &["rend", "r", "rk", "rate", "learningrate", "lr"],
];

/// The place of each field, in the order of `HEADINGS`.
pub struct Columns {
    places: [Option<usize>; 7],
    headings: Vec<String>,
}

impl Columns {
    /// `None` if the cells are no header.
    pub fn of_header(cells: &[String]) -> Option<Self> {
        let mut columns = Self::named(cells);
        let places = &mut columns.places;
        let is_header = (places[MIN].is_some() && places[MAX].is_some())
            || (places[NAME].is_some() && places.iter().flatten().count() >= 3)
            || (places[NAME].is_some() && places[START].is_some());
        if !is_header || cells.iter().any(|cell| cell_number(cell).is_some()) {
            return None;
        }
        // Under other headings, a start stands just before its min, and a name before that.
        let before = |places: &[Option<usize>], field: usize| {
            places[field]?.checked_sub(1).filter(|place| !places.contains(&Some(*place)))
        };
        if places[START].is_none() {
            places[START] = before(places, MIN).filter(|&at| at > 0 || places[NAME].is_some());
        }
        places[NAME] = places[NAME].or(before(places, TYPE)).or(before(places, START));
        places[NAME] = places[NAME].or(before(places, MIN));
        Some(columns)
    }

    pub fn named(headings: &[String]) -> Self {
        let plain = |cell: &String| {
            let without_unit = cell.split('(').next().unwrap_or(cell);
            without_unit.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
        };
        let plain: Vec<_> = headings.iter().map(plain).collect();
        let place = |name: &&str| plain.iter().position(|cell| cell == name);
        let places = HEADINGS.map(|names| names.iter().find_map(place));
        Self { places, headings: headings.to_vec() }
    }

    /// The row's name, type and five numbers; a field that it lacks is empty.
    pub fn fields<'a>(&self, cells: &'a [String]) -> Result<[&'a str; 7]> {
        let (found, headed) = (cells.len(), self.headings.len());
        ensure!(found <= headed, "found {found} fields under a header of {headed}");
        let cell = |place: Option<usize>| Some(cells.get(place?)?.as_str());
        cell(self.places[NAME]).filter(|name| !name.is_empty()).context("the name is missing")?;
        Ok(self.places.map(|place| cell(place).unwrap_or("")))
    }

    pub fn has_type(&self) -> bool {
        self.places[TYPE].is_some()
    }

    pub fn ends_before_a_number(&self, cells: &[String]) -> bool {
        self.places[START..].iter().flatten().any(|&place| place >= cells.len())
    }

    /// The headings of the row's numbers that are no field of a parameter.
    pub fn ignored<'a>(&'a self, cells: &'a [String]) -> impl Iterator<Item = &'a str> {
        let headed = self.headings.iter().zip(cells).enumerate();
        let ignored = headed.filter(|(place, (_, cell))| {
            !self.places.contains(&Some(*place)) && cell_number(cell).is_some()
        });
        ignored.map(|(_, (heading, _))| heading.as_str())
    }
}
