//! Declarations as engines spell them.

use proptest::prelude::*;

use super::*;
use crate::input::{damaged, seeded};

fn patch(file: &str, source: &[u8], values: &[[&str; 3]]) -> Result<Patch> {
    let value = |&[name, from, to]: &[&str; 3]| NewValue {
        name: name.into(),
        from: from.into(),
        to: to.into(),
        range: None,
    };
    let file = SourceFile::new(file.as_ref(), file.into(), source.into())?;
    Patch::of_files(&values.iter().map(value).collect::<Vec<_>>(), vec![file])
}

fn applied(file: &str, source: &str, value: [&str; 3]) -> String {
    let patch =
        patch(file, source.as_bytes(), &[value]).unwrap_or_else(|e| panic!("{source}: {e}"));
    let changed = patch.changed_files().next().map(|(_, bytes)| String::from_utf8(bytes).unwrap());
    changed.unwrap_or_else(|| source.into())
}

/// In each source, `@` marks the one number that must go from 50 to 63.
fn assert_changes(file: &str, sources: &[&str]) {
    for source in sources {
        let after = applied(file, &source.replace('@', "50"), ["razor.margin", "50", "63"]);
        assert_eq!(after, source.replace('@', "63"));
    }
}

#[test]
fn each_way_to_declare_a_number_in_c_is_found() {
    assert_changes(
        "a.cpp",
        &[
            "TUNE(RazorMargin, @, 0, 200)",
            "TUNE(RazorMargin, @, 50, 200, 50);",
            "static TUNE_INT(RazorMargin,\n    @, 0, 200);",
            "SPIN(int, razor_margin, 0, 200, @)",
            "#define LIST \\\n X(Other, 50, 0, 99) \\\n X(RazorMargin, int, 0, @, 200) \\\n",
            "options.add(\"Razor Margin\", Option(@, 0, 200));",
            "Param p[] = {{\"Other\", 50, 0, 99}, {\"RazorMargin\", @, 0, 200}};",
            "constexpr int Other = 50, RazorMargin = @, RazorMargin2 = 50;",
            "\u{feff}#define RAZOR_MARGIN @\r\n#define B 50\r\n",
            "#define RAZOR_MARGIN (@) // was 50",
            "int razorMargin{@};",
            "std::atomic<int> razorMargin(@);",
            "const Score RazorMargin = (Score)@;",
            "Value RazorMargin = Value(@);",
            "Params p = { .razor.margin = @u, .margin = 50 };",
            "enum { RAZOR_MARGIN = @ };",
        ],
    );
}

#[test]
fn each_way_to_declare_a_number_in_rust_is_found() {
    assert_changes(
        "a.rs",
        &[
            "pub const RAZOR_MARGIN: i32 = @;",
            "static RAZOR_MARGIN: AtomicI32 = AtomicI32::new(@);",
            "const RAZOR_MARGIN: crate::Score = @_i16;",
            "tunables! {\n razor_margin: i32 = @, 0..=200;\n other = 50, 0, 99;\n}",
            "tunables! { razor_margin = @, 0, 200, 5; }",
            "define! { i32 razor_margin: @; }",
            "Self { razor_margin: @, other: 50 }",
            "spin!(RAZOR_MARGIN, @, 0, 200);",
        ],
    );
}

#[test]
fn each_way_to_give_a_key_a_number_in_toml_is_found() {
    assert_changes(
        "a.toml",
        &[
            "razor_margin = @ # 50\n# razor_margin = 50\n",
            "\u{feff}[futility]\r\nmargin = 50\r\n[razor]\r\nmargin = @\r\n",
            "option = { \"Razor Margin\" = @, Hash = 50 }",
            "[RazorMargin]\nmin = 50\nvalue = @",
            "[[param]]\nname = 'Other'\nvalue = 50\n[[param]]\nname = 'RazorMargin'\nvalue = @",
        ],
    );
}

#[test]
fn comments_strings_and_uses_of_the_name_are_left_alone() {
    assert_changes(
        "a.c",
        &[
            "// RazorMargin = 50; \\\n RazorMargin = 50;\n/* RazorMargin = 50; /* */ RazorMargin = @;",
            "char q = '\"'; int RazorMargin = /* 50 */ @; puts(\"\\\" RazorMargin = 50;\");",
            "auto s = R\"x()\" RazorMargin = 50; )x\"; long n = 1'000, RazorMargin = @;",
            "extern int RazorMargin;\nint RazorMargin = @;\nif (RazorMargin == 50) RazorMargin += 50;",
            "int RazorMargin = @;\nx = MAX(RazorMargin, 50) + f(RazorMargin, 50, 0, 99);\n\
             CLAMP(RazorMargin, 0, 50);\ny = a ? RazorMargin : 50;\nlog(\"RazorMargin\", 50);",
            "int RazorMargin = @;\nEXPOSE(RazorMargin, 0, 200);",
            "int RazorMargin = @;\nint razor_margin = RazorMargin * depth;\nreturn razor_margin(50);",
        ],
    );
    assert_changes(
        "a.rs",
        &[
            "/* /* */ RAZOR_MARGIN = 50; */ fn f<'a>(x: &'a str) {} const RAZOR_MARGIN: i32 = @;",
            "let s = r#\"\" RAZOR_MARGIN = 50;\"#; let razor_margin = @;\n\
             assert_eq!(RAZOR_MARGIN, 50);\nfn f(razor_margin: i32, n: u8) {}",
        ],
    );
}

fn assert_not_found(file: &str, name: &str, sources: &[&str]) {
    for source in sources {
        let patch = patch(file, source.as_bytes(), &[[name, "50", "63"]]).unwrap();
        assert_eq!((patch.edits.len(), patch.not_found.len()), (0, 1), "{source}");
    }
}

#[test]
fn a_new_value_keeps_the_type_of_the_old() {
    for (file, old, from, to, new) in [
        ("a.c", "0.75f", "0.75", "1", "1.0f"),
        ("a.c", "2.3f", "2.29999995", "2.41", "2.41f"),
        ("a.c", "1.1159139f", "1.11591", "1.2", "1.2f"),
        ("a.c", "0.0123454", "0.012345", "0.02", "0.02"),
        ("a.c", "-.5", "-0.5", "0.25", "0.25"),
        ("a.c", "5e-1", "0.5", "-2", "-2.0"),
        ("a.c", "2", "2", "2.5", "2.5"),
        ("a.c", "- 48", "-48", "-51", "-51"),
        ("a.c", "0x1Eu", "30", "31", "0x1Fu"),
        ("a.c", "010", "8", "9", "9"),
        ("a.c", "true", "true", "false", "false"),
        ("a.rs", "1_000_usize", "1000", "1100", "1100_usize"),
        ("a.rs", "2f32", "2", "2.5", "2.5f32"),
        ("a.rs", "\"see\"", "see", "a\"b", "\"a\\\"b\""),
        ("a.toml", "2.0", "2", "3", "3.0"),
        ("a.toml", "0x10", "16", "-1", "-1"),
        ("a.toml", "'see'", "see", "none", "\"none\""),
    ] {
        assert_eq!(applied(file, &format!("x = {old}\n"), ["X", from, to]), format!("x = {new}\n"));
    }
}

#[test]
fn a_declaration_in_doubt_is_refused_by_file_and_line() {
    for (file, source, message) in [
        ("a.c", "int A = 50;\n\nTUNE(a, 50, 0, 99)", "a.c:1 and a.c:3: A is declared 2 times"),
        ("a.c", "\nint A = 51;", "a.c:2: A is 51, but the run started from 50"),
        ("a.c", "int A = -50;", "A is -50, but"),
        ("a.c", "TUNE(A, 60, 50, 200)", "A is 60, but"),
        ("a.c", "TUNE(A, 40, 0, 50)", "A is 40, but"),
        ("a.c", "double A = 62.5;", "the new value is there already"),
        ("a.c", "int A = 50;", "a.c:1: A: it is a whole number there"),
        ("a.rs", "const A: i32 = 50;", "a.rs:1: A: it is a whole number there"),
        ("a.toml", "A = 50\nB = ", "a.toml:2: not valid TOML"),
        ("a.py", "A = 50", "a.py is not named as C"),
    ] {
        let error = patch(file, source.as_bytes(), &[["A", "50", "62.5"]]).err().expect(source);
        assert!(error.to_string().contains(message), "{error}");
    }
    let twins = patch("a.c", b"int ab = 1;", &[["a.b", "1", "2"], ["AB", "1", "3"]]);
    assert!(twins.err().unwrap().to_string().contains("could be a.b or AB"));
}

fn assert_refused(file: &str, to: &str, message: &str, sources: &[&str]) {
    for source in sources {
        let error =
            patch(file, source.as_bytes(), &[["A", "50", to]]).err().expect(source).to_string();
        assert!(
            error.contains(message) && error.contains(&format!("{file}:1")),
            "{source}: {error}"
        );
    }
}

#[test]
fn a_macros_other_calls_tell_its_value_from_an_equal_bound() {
    assert_changes(
        "a.c",
        &[
            "TUNE(RazorMargin, 50, @, 80)\nTUNE(B, 0, 5, 9)",
            "TUNE(RazorMargin, @, 50, 80)\nTUNE(B, 5, 0, 9)\nSPIN(C, 0, 5, 9)",
            "TUNE(RazorMargin, 50, 80, @)\nTUNE(B, 0, 9, 5)",
        ],
    );
    for (other, after) in [("0, 5, 9", "0, 7, 50"), ("0, 9, 5", "0, 50, 7")] {
        let source = |own| format!("TUNE(A, {own})\nTUNE(B, {other})");
        assert_eq!(applied("a.c", &source("0, 50, 50"), ["A", "50", "7"]), source(after));
    }
    assert_eq!(applied("a.c", "TUNE(A, 50, 0, 50)", ["A", "50", "7"]), "TUNE(A, 7, 0, 50)");
    assert_refused(
        "a.c",
        "50",
        "edit it by hand",
        &[
            "TUNE(A, 0, 50, 50)",
            "TUNE(A, 50, 0, 20)",
            "TUNE(A, 50, 50, 80) TUNE(B, 0, 5, 9) TUNE(C, 5, 0, 9)",
        ],
    );
}

#[test]
fn an_expression_is_a_second_declaration() {
    assert_refused(
        "a.c",
        "63",
        "declared 2 times",
        &[
            "int A = 2 * 25; void f() { int a = 50; }",
            "int A = BASE;\n#if 0\nint A = 50;\n#endif",
            "int b, A = BASE; int a = 50;",
            "void f() { int A = BASE; } void g() { int a = 50; }",
            "F(x) namespace n { int A = BASE; } int a = 50;",
            "int A{BASE}; int a = 50;",
            "enum { A = BASE }; int a = 50;",
            "#define A (2 * 25)\nint a = 50;",
            "TUNE(A, BASE, 0, 99); int a = 50;",
            "TUNE(A, BASE, LOW, HIGH); int a = 50;",
            "int A = BASE; add_spin(\"A\", &A, 50, 0, 200);",
        ],
    );
    assert_refused("a.rs", "63", "declared 2 times", &["const A: i32 = 2 * 25; let a = 50;"]);
    assert_changes(
        "a.c",
        &[
            "i64 RazorMargin = @;\nadd_spin(\"RazorMargin\", &RazorMargin, 0, 200, false);",
            "int RazorMargin = @;\np->razor_margin = x;\nint razor_margin(int depth) {}",
            "i64 RazorMargin = @;\nvoid f() { const Score razor_margin = best + Delta; }",
            "Param RazorMargin = Param(@, 0, 200);",
            "Tunable<int> RazorMargin{@, 0, 200};",
        ],
    );
}

#[test]
fn the_arguments_of_a_function_and_the_counter_of_a_loop_are_no_values() {
    for call in ["std::max(50, 10, 300)", "MAX(50, 10, 300)", "scale(50)", "Scale(50)"] {
        assert_not_found("a.cpp", "A", &[&format!("int A = {call};")]);
    }
    assert_not_found("a.c", "A", &["void f() { for (int a = 50; a < 90; a++) {} }"]);
}

#[test]
fn only_a_type_that_holds_a_fraction_gets_one() {
    assert_refused(
        "a.cpp",
        "5.5",
        "whole number",
        &[
            "i64 A = 50;",
            "int32_t A = 50;",
            "size_t A = 50;",
            "Score A = 50;",
            "auto A = 50;",
            "int b = 1, A = 50;",
            "std::atomic<int> A{50};",
            "TUNE_INT(A, 50, 0, 99)",
            "TuneInt(A, 50, 0, 99)",
            "TUNE(int, A, 50, 0, 99)",
            "TUNE(A, u8, 50, 0, 99)",
            "add_spin(\"A\", 50, 0, 99);",
        ],
    );
    for source in [
        "long double A = @;",
        "float b = 1, A = @;",
        "TUNE_FLOAT(A, @, 0, 99)",
        "TUNE(A, @, 0, 99)",
        "#define A @",
    ] {
        assert_eq!(
            applied("a.c", &source.replace('@', "50"), ["A", "50", "5.5"]),
            source.replace('@', "5.5")
        );
    }
}

#[test]
fn a_value_outside_the_declared_range_is_refused() {
    assert_refused(
        "a.rs",
        "88",
        "outside the range",
        &[
            "tune!(A, 50, 45, 55);",
            "tune!(A, 45, 55, 50);",
            "tunables! { a = 50, 45, 55; }",
            "tunables! { a: i32 = 50, 45..=55; }",
            "tunables! { a: i32 = 50, 45..88; }",
        ],
    );
    assert_changes("a.c", &["TUNE(RazorMargin, @, 45, 63)"]);
}

#[test]
fn bytes_that_are_not_utf8_stay_and_a_missing_name_is_listed() {
    let values = [["B", "2", "-20"], ["A", "1", "10"], ["C", "3", "4"], ["D", "4", "4"]];
    let patch = patch("a.h", b"// caf\xe9\nint A = 1, B = 2, D = 4;", &values).unwrap();
    assert_eq!(patch.changed_files().next().unwrap().1, b"// caf\xe9\nint A = 10, B = -20, D = 4;");
    assert_eq!((patch.edits.len(), patch.not_found.len()), (2, 1));
    assert_eq!(patch.not_found[0].name, "C");
}

mod forms;

const SAMPLE: &str =
    "A = 50 # '\"'\n[b]\nc = \"/* r#\\\" R\\\"x( */ TUNE(B, 0x1e, 2.5e-1f) // \"\n";
const ARRAYS: &str = "int m[2][2] = {{1, 2}, {[0] = 50, 4}}; M: [u8; 2] = [[1], [50]];\n\
                      puts(\"é option name m[1][0] type spin default 50 min 0\\n\" << R\"(%d)\", 7);";

/// Each text that would change, with all that stands before it.
fn edited<'a>(source: &'a str, name: &str) -> Vec<(&'a str, &'a str)> {
    let patch = |file| patch(file, source.as_bytes(), &[[name, "50", "63"]]);
    let edits = ["a.c", "a.rs", "a.toml"].into_iter().flat_map(patch).flat_map(|it| it.edits);
    edits.map(|Edit { span, .. }| (&source[..span.start], &source[span])).collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn in_a_damaged_source_only_a_number_ever_changes(plain in damaged(SAMPLE), arrays in damaged(ARRAYS)) {
        for (before, old) in edited(&plain, "A") {
            prop_assert!(old.contains('5') && before.to_lowercase().contains('a'), "{old}");
        }
        for (_, old) in edited(&arrays, "m[1][0]") {
            let size = old.trim_start_matches(['-', '+', ' ', '.']);
            prop_assert!(size.starts_with(|it: char| it.is_ascii_digit()), "{old}");
        }
    }
}
