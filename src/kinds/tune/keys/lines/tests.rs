//! Files of parameters as tuners, spreadsheets and people write them.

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
        ("param,value,start,min,max,c,c_end,r,r_end\nRazor Margin,7,-2.5,-10,40,9,4,1,0.002", None),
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
    assert_eq!((places, warnings), (vec!["p:2 Margin".to_owned(), "p:3 Margin".into()], vec![]));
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
