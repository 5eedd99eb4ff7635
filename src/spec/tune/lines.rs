//! Reads fishtest's and OpenBench's parameter lines, also as a spreadsheet saves them.

use anyhow::{Context, Result, bail, ensure};

use super::request::{Request, number, numbers};
use crate::report::words;

const FORMS: &str = "a line is name,start,min,max,c_end,r_end as in fishtest, or \
                     name, int|float, start, min, max, c_end, r_end as in OpenBench";

/// The comma comes last, since beside any other separator it is a decimal mark.
const SEPARATORS: [u8; 5] = *b";\t|, ";

pub fn parse(text: &str, file: &str) -> Result<Vec<Request>> {
    let mut requests = Vec::new();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let place = format!("{file}:{}", index + 1);
        let fields = split(without_comment(line));
        let is_preamble = requests.is_empty() && is_title(&fields);
        if !fields.is_empty()
            && !is_preamble
            && !is_header(&fields).with_context(|| place.clone())?
        {
            requests.push(request(&fields, &place).with_context(|| place.clone())?);
        }
    }
    ensure!(!requests.is_empty(), "{file} holds no parameters; {FORMS}");
    Ok(requests)
}

fn without_comment(line: &str) -> &str {
    let padding = |c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}';
    let begins_word = |&at: &usize| at == 0 || line[..at].ends_with(padding);
    let marks = ["#", "//", "```"].into_iter().flat_map(|mark| line.match_indices(mark));
    let end = marks.map(|(at, _)| at).filter(begins_word).min().unwrap_or(line.len());
    line[..end].trim_matches(padding)
}

/// By the first separator that gives enough fields, with empty ones at either end dropped.
fn split(line: &str) -> Vec<String> {
    let splits = SEPARATORS.map(|separator| {
        let mut builder = csv::ReaderBuilder::new();
        let mut reader =
            builder.has_headers(false).delimiter(separator).from_reader(line.as_bytes());
        let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
        let fields = record.iter().map(|field| field.trim().trim_matches('"').to_owned());
        let mut fields: Vec<String> = fields.skip_while(String::is_empty).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        fields.retain(|field| separator != b' ' || !field.is_empty());
        fields
    });
    let is_blank = splits.iter().any(Vec::is_empty);
    let fitting = splits.iter().find(|fields| fields.len() >= 4).unwrap_or(&splits[3]);
    if is_blank { Vec::new() } else { fitting.clone() }
}

/// Words above the first parameter. A title may hold a year, but a parameter has more numbers.
fn is_title(fields: &[String]) -> bool {
    let numbers = fields.iter().filter(|field| number(field).is_ok()).count();
    let is_prose = fields.first().is_some_and(|first| first.contains(' ') || !first.contains('.'));
    let names_type = fields.iter().any(|field| {
        matches!(field.trim_end_matches(',').to_lowercase().as_str(), "int" | "float")
    });
    is_prose && !names_type && 2 * numbers < fields.len() && numbers < 2 && !names_columns(fields)
}

fn names_columns(fields: &[String]) -> bool {
    fields.iter().skip(1).any(|field| field.to_lowercase().starts_with("min"))
        && fields.iter().skip(1).any(|field| field.to_lowercase().starts_with("max"))
}

/// Columns go by place, so a header that names them in another order is refused.
fn is_header(fields: &[String]) -> Result<bool> {
    if !names_columns(fields) {
        return Ok(false);
    }
    let names: Vec<String> = fields.iter().map(|field| field.to_lowercase()).collect();
    let first = if names.get(1).is_some_and(|name| name.contains("type")) { 3 } else { 2 };
    let expected = ["min", "max", "c", "r"];
    let in_order = names.iter().skip(first).zip(expected).all(|(name, start)| {
        name.starts_with(start) || (start.len() == 1 && !name.starts_with(['c', 'r', 'm']))
    });
    ensure!(in_order, "the columns are in another order; {FORMS}");
    Ok(true)
}

fn request(fields: &[String], place: &str) -> Result<Request> {
    let is_integer = match fields.get(1).map(|field| field.to_lowercase()).as_deref() {
        Some("int") => Some(true),
        Some("float") => Some(false),
        Some(other) if fields.len() == 7 && number(other).is_err() => {
            bail!("the type is {other:?}; it must be int or float")
        }
        _ => None,
    };
    let values = &fields[1 + usize::from(is_integer.is_some())..];
    if !(3..=5).contains(&values.len()) {
        bail!("found {}, but {FORMS}", words::many(fields.len() as u64, "field"));
    }
    let (place, key) = (place.to_owned(), fields[0].clone());
    Ok(Request { place, key, is_integer, numbers: numbers(values)? })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn every_spelling_of_a_line_gives_the_same_numbers() {
        for (text, is_integer) in [
            ("```\nRazor Margin,-2.5,-10,40.000,4,0.002\n```", None),
            ("Razor Margin, float, -2.5, -10.0, 40.0, 4, 2e-3\r\n", Some(false)),
            (
                "Tune 2026;;\n\nname;start;min;max;c_end;r_end\nRazor Margin;-2,5;-10;40;4;0,002;\n;;;",
                None,
            ),
            ("# mine\r,\"Razor Margin\",INT,\"-2,5\",-10,40,4,0.002 // wide", Some(true)),
            ("Razor Margin\t−2.5\t-10\t40\t4\t0.002", None),
        ] {
            let [request] = &parse(text, "p").unwrap()[..] else { panic!("{text}") };
            assert_eq!((request.key.as_str(), request.is_integer), ("Razor Margin", is_integer));
            assert_eq!(request.numbers, [-2.5, -10.0, 40.0, 4.0, 0.002].map(Some), "{text}");
        }
    }

    #[test]
    fn a_line_that_could_be_misread_is_refused_with_its_place() {
        for (text, message) in [
            ("a,1,0,4,1,0.002\nb,2,5,0,4,1,0,002", "p:2: found 8 fields"),
            ("a,1,0", "p:1: found 3 fields"),
            ("a,1\nb,1,0,4,1,0.002", "p:1: found 2 fields"),
            ("\na,1,0,nan,1,0.002", "p:2: \"nan\" is no number"),
            ("name,min,max,start\na,0,4,1", "p:1: the columns are in another order"),
            ("a,1,0,\"2,000\",1,0.002", "p:1: \"2,000\" may be thousands"),
            ("a;1;0;2.000;1;0,002", "p:1: \"2.000\" may be thousands"),
            ("a, double, 1, 0, 4, 1, 0.002", "must be int or float"),
            ("hello", "holds no parameters"),
        ] {
            let error = format!("{:#}", parse(text, "p").unwrap_err());
            assert!(error.contains(message), "{error}");
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn damaged_lines_give_finite_numbers_or_an_error_that_names_the_file(
            text in damaged("a,1,0,4,1,0.002\nb c, int, 2.0, -1, 9, 0.5, 0.002\n"),
        ) {
            match parse(&text, "p") {
                Ok(read) => prop_assert!(read.iter().flat_map(|r| r.numbers).flatten().all(f64::is_finite)),
                Err(error) => prop_assert!(error.to_string().starts_with('p')),
            }
        }
    }
}
