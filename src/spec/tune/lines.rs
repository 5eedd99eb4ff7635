//! Reads a file of tuning parameters: fishtest's or OpenBench's lines, a table with a header, or
//! JSON.

mod columns;
mod json;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::request::{ParameterRequest, numbers};
use crate::input::{CsvRow, LineWarnings, cell_number, csv_rows, without_comment};
use columns::Columns;

const FORMS: &str = "a line is name,start,min,max,c_end,r_end as in fishtest, or \
                     name, int|float, start, min, max, c_end, r_end as in OpenBench, or in a file \
                     of starts alone, name, start";

/// The parameters, and warnings about what was passed over.
pub fn parse(text: &str, file: &str) -> Result<(Vec<ParameterRequest>, Vec<String>)> {
    let mut parser = ParameterFile { file, ..ParameterFile::default() };
    let uncommented = text.lines().map(without_comment).collect::<Vec<_>>().join("\n");
    if json::is_json(&uncommented) {
        for json::JsonParameter { line, headings, cells } in json::parameters(&uncommented, file)? {
            let added = parser.add_headed(&Columns::named(&headings), &cells, line);
            added.with_context(|| format!("{file}:{line}"))?;
        }
    } else {
        parser.read_rows(csv_rows(text, file)?)?;
    }
    ensure!(!parser.requests.is_empty(), "{file} holds no parameters; {FORMS}");
    let ignored = parser.ignored.iter().map(|(heading, line)| {
        format!("{file}:{line}: ignored {heading:?}; the columns are name, type, start, min, max, c_end and r_end")
    });
    let warnings = ignored.chain(parser.warnings.messages(file)).collect();
    Ok((parser.requests, warnings))
}

#[derive(Default)]
struct ParameterFile<'a> {
    file: &'a str,
    requests: Vec<ParameterRequest>,
    warnings: LineWarnings,
    /// The headings of numbers that are not used, each with its first line.
    ignored: BTreeMap<String, u64>,
}

impl ParameterFile<'_> {
    fn read_rows(&mut self, rows: Vec<CsvRow>) -> Result<()> {
        let (mut header, mut lengths) = (None, Vec::new());
        // Beside longer lines, a line with one number has more likely lost the others.
        let has_only_starts = rows.iter().all(|row| count_numbers(&row.cells) <= 1);
        for CsvRow { line, cells } in rows {
            let filled = &cells[cells.iter().take_while(|cell| cell.is_empty()).count()..];
            let added = if let Some(columns) = Columns::of_header(&cells) {
                header = Some(columns);
                Ok(())
            } else if let Some(columns) = &header {
                self.add_headed(columns, &cells, line)
            } else if let Some((name, start)) = name_and_start(filled).filter(|_| has_only_starts) {
                self.add(name, None, &[start], line)
            } else if self.requests.is_empty() && is_title(filled) {
                self.warnings.add(line, "skipped a line of text above the first parameter");
                Ok(())
            } else {
                self.add_by_place(filled, line).map(|length| lengths.push((line, length)))
            };
            added.with_context(|| format!("{}:{line}", self.file))?;
        }
        // A lost comma joins two numbers, and moves the others into the wrong fields.
        let longest = lengths.iter().map(|(_, length)| *length).max();
        for (line, _) in lengths.into_iter().filter(|(_, length)| Some(*length) < longest) {
            let what =
                "this line has fewer numbers than others; the last fields take their defaults";
            self.warnings.add(line, what);
        }
        Ok(())
    }

    fn add_headed(&mut self, columns: &Columns, cells: &[String], line: u64) -> Result<()> {
        if !columns.has_type()
            && cells.get(1).is_some_and(|cell| is_integer(cell).is_ok_and(|is| is.is_some()))
        {
            // OpenBench's lines under fishtest's header.
            return self.add_by_place(cells, line).map(drop);
        }
        let [name, kind, values @ ..] = columns.fields(cells)?;
        ensure!(values.iter().any(|value| !value.is_empty()), "{name:?} has no start, min or max");
        if columns.ends_before_a_number(cells) {
            let what = "this line ends before its header does; the last fields take their defaults";
            self.warnings.add(line, what);
        }
        for heading in columns.ignored(cells) {
            self.ignored.entry(heading.into()).or_insert(line);
        }
        self.add(name, is_integer(kind)?, &values, line)
    }

    /// Returns how many numbers the line has.
    fn add_by_place(&mut self, cells: &[String], line: u64) -> Result<usize> {
        let kind = match cells.get(1) {
            Some(kind) if cells.len() == 7 && cell_number(kind).is_none() => is_integer(kind)?,
            Some(kind) => is_integer(kind).unwrap_or(None),
            None => None,
        };
        let values = &cells[1 + usize::from(kind.is_some())..];
        let plural = if cells.len() == 1 { "" } else { "s" };
        ensure!(
            (3..=5).contains(&values.len()),
            "found {} field{plural}, but {FORMS}",
            cells.len()
        );
        self.add(&cells[0], kind, values, line)?;
        Ok(values.len())
    }

    fn add(
        &mut self,
        name: &str,
        is_integer: Option<bool>,
        values: &[impl AsRef<str>],
        line: u64,
    ) -> Result<()> {
        let (place, key) = (format!("{}:{line}", self.file), name.to_owned());
        self.requests.push(ParameterRequest { place, key, is_integer, numbers: numbers(values)? });
        Ok(())
    }
}

fn is_integer(kind: &str) -> Result<Option<bool>> {
    Ok(match kind.to_lowercase().as_str() {
        "" => None,
        "int" | "integer" | "spin" => Some(true),
        "float" => Some(false),
        _ => bail!("the type is {kind:?}; it must be int or float"),
    })
}

fn count_numbers(cells: &[String]) -> usize {
    cells.iter().filter(|cell| cell_number(cell).is_some()).count()
}

/// `Margin, 61`, as OpenBench gives the result of a tune; also `Margin = 61` or `Margin: 61`.
fn name_and_start(cells: &[String]) -> Option<(&str, &str)> {
    let (name, start) = match cells {
        [name, start] => (name.as_str(), start.as_str()),
        [name, mark, start] if mark == "=" => (name.as_str(), start.as_str()),
        [both] => both.split_once(['=', ':'])?,
        _ => return None,
    };
    let (name, start) = (name.trim_end_matches([',', ':', ' ']), start.trim());
    cell_number(start).map(|_| (name, start))
}

/// Words above the first parameter. A title may hold a year, but a parameter has more numbers.
fn is_title(cells: &[String]) -> bool {
    let numbers = count_numbers(cells);
    let is_prose = cells[0].contains(' ') || !cells[0].contains('.');
    let names_type = cells.iter().any(|cell| matches!(is_integer(cell), Ok(Some(_))));
    is_prose && !names_type && 2 * numbers < cells.len() && numbers < 2
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::input::{check_nothing_is_dropped, damaged, locally_damaged, seeded};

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
            (
                "#,Max,Min,Notes,Parameter,R_end,Start,C end\n1,40,-10,\"a, b\",Razor Margin,0.002,-2.5,4",
                None,
            ),
            (
                "param,value,start,min,max,c,c_end,r,r_end\nRazor Margin,7,-2.5,-10,40,9,4,1,0.002",
                None,
            ),
            (
                "| Knob | Now | Min | Max | Step | Rate |\n|--|--|\n| Razor Margin | -2.5 | -10 | 40 | 4 | 0.002 |",
                None,
            ),
            ("name,start,min,max,c_end,r_end\nRazor Margin,int,-2.5,-10,40,4,0.002", Some(true)),
            (
                r#"[{"name": "Razor Margin", "min": -10, "max": 40, "start": -2.5, "c_end": 4, "r_end": 2e-3}]"#,
                None,
            ),
        ] {
            let [request] = &parse(text, "p").unwrap().0[..] else { panic!("{text}") };
            assert_eq!((request.key.as_str(), request.is_integer), ("Razor Margin", is_integer));
            assert_eq!(request.numbers, [-2.5, -10.0, 40.0, 4.0, 0.002].map(Some), "{text}");
        }
    }

    #[test]
    fn a_file_of_names_and_values_gives_starts() {
        for text in [
            "Margin, 61\nLmrBase, -0.7523\n",
            "LmrTune\r\nMargin,61\r\nLmrBase,-0.7523",
            "Name;Value\nMargin;61\nLmrBase;-0,7523",
            "Margin 61\nLmrBase -0.7523",
            "Margin = 61\nLmrBase = -0.7523",
            "Margin=61\nLmrBase=-0.7523",
            "Margin: 61\nLmrBase: -0.7523",
        ] {
            let requests = parse(text, "p").unwrap().0;
            let read = Vec::from_iter(requests.iter().map(|it| (it.key.as_str(), it.numbers)));
            let start = |start| [Some(start), None, None, None, None];
            assert_eq!(read, [("Margin", start(61.0)), ("LmrBase", start(-0.7523))], "{text}");
        }
    }

    #[test]
    fn weather_factory_s_json_gives_each_parameter_with_its_line() {
        let fields = r#"{"value": 50, "min_value": 0, "max_value": 200, "step": 10}"#;
        let text = format!("{{ // tuned\n\"Margin\": {fields},\n\"Margin\": {fields}\n}}");
        let (requests, warnings) = parse(&text, "p").unwrap();
        let places: Vec<_> = requests.iter().map(|r| format!("{} {}", r.place, r.key)).collect();
        assert_eq!(
            (places, warnings),
            (vec!["p:2 Margin".to_owned(), "p:3 Margin".into()], vec![])
        );
        assert_eq!(requests[0].numbers, [Some(50.0), Some(0.0), Some(200.0), Some(10.0), None]);
    }

    #[test]
    fn an_extra_column_of_numbers_is_named_and_is_not_taken_for_a_step() {
        let (requests, warnings) = parse("name,start,min,max,elo\na,1,0,4,2", "p").unwrap();
        assert_eq!(requests[0].numbers, [Some(1.0), Some(0.0), Some(4.0), None, None]);
        assert!(warnings[0].starts_with("p:2: ignored \"elo\""));
    }

    /// The numbers of each parameter, and all that was said. The engine refuses a damaged name.
    fn contents(text: &str) -> Result<(Vec<String>, Vec<String>)> {
        let (requests, warnings) = parse(text, "test")?;
        Ok((requests.iter().map(|request| format!("{:?}", request.numbers)).collect(), warnings))
    }

    const LINES: [&str; 3] =
        ["a,50,0,200,10,0.002\n", "b, int, 7, 1, 9, 2, 0.01\n", "c,3,2,40,5,0.5\n"];

    #[test]
    fn a_line_that_could_be_misread_is_refused_with_its_place() {
        for (text, message) in [
            ("a,1,0,4,1,0.002\nb,2,5,0,4,1,0,002", "p:2: found 8 fields"),
            ("a,1,0", "p:1: found 3 fields"),
            ("a,1\nb,1,0,4,1,0.002", "p:1: found 2 fields"),
            ("\na,1,0,nan,1,0.002", "p:2: \"nan\" is no number"),
            ("name,min,max,start\na,0,4,1,5", "p:2: found 5 fields under a header of 4"),
            (
                "{\"a\": {\"value\": 1},\n\"b\": 2}",
                "p:2: invalid type: integer `2`, expected an object",
            ),
            ("{\"a\": {\"value\": 1},\n\"b\": {\"value\": \"x\"}}", "p:2: \"x\" is no number"),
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
        #![proptest_config(seeded(1000))]

        #[test]
        fn after_one_slip_each_parameter_is_read_as_before_or_the_file_is_refused_by_line(
            file in locally_damaged(&LINES, "\n ,;\""),
        ) {
            match contents(&file.text) {
                Ok((read, warnings)) => {
                    let expected = contents(&LINES.concat()).unwrap().0;
                    check_nothing_is_dropped(&file, &expected, &read, &warnings);
                }
                Err(error) => assert!(error.to_string()["test:".len()..].starts_with(char::is_numeric)),
            }
        }

        #[test]
        fn damaged_lines_give_finite_numbers_or_an_error_that_names_the_file(
            text in damaged("a,1,0,4,1,0.002\nb c, int, 2.0, -1, 9, 0.5, 0.002\n"),
        ) {
            match parse(&text, "p") {
                Ok(read) => prop_assert!(read.0.iter().flat_map(|r| r.numbers).flatten().all(f64::is_finite)),
                Err(error) => prop_assert!(error.to_string().starts_with('p')),
            }
        }
    }
}
