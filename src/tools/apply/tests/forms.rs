//! Lists of variables, steps, scales, arrays and the defaults that an engine prints.

use super::*;

/// With the range that the engine declares. `None` if the name is not found.
fn applied_in_range(source: &str, [from, to]: [&str; 2], range: (f64, f64)) -> Option<String> {
    let value = NewValue { name: "A".into(), from: from.into(), to: to.into(), range: Some(range) };
    let file = SourceFile::new("a.c".as_ref(), "a.c".into(), source.into()).unwrap();
    let patch = Patch::of_files(&[value], vec![file]).unwrap();
    patch.changed_files().next().map(|(_, bytes)| String::from_utf8(bytes).unwrap())
}

#[test]
fn a_macro_that_lists_variables_declares_none_of_them() {
    assert_changes(
        "a.cpp",
        &[
            "int razorMargin = @, b = 2, c = 3, d = 4;\nTUNE(razorMargin, b, c, d);",
            "int razorMargin = @;\nTUNE(razorMargin, SetRange(-9, 9), m[1], c, SetDefaultRange);",
            "int razorMargin = @;\nTUNE(SetRange(0, 200), razorMargin, b, c, d);",
            "int razorMargin = @;\nvoid f() { for (int razor_margin = 0; ; ) {} }",
        ],
    );
}

#[test]
fn a_macro_may_follow_a_type_and_need_not_be_in_capitals() {
    assert_changes(
        "a.cpp",
        &[
            "knob SP(razor_margin, @, 0, 400);",
            "static inline Knob<int> SP(razor_margin, @, 0, 400);",
            "void f() { static knob SP(razor_margin, @, 0, 400); }",
            "Spin(razor_margin, @, 0, 400);",
        ],
    );
    assert_not_found(
        "a.cpp",
        "a",
        &["int f() { return SP(a, 50, 0, 400); }", "int x = scale(a, 50, 0, 400);"],
    );
}

#[test]
fn two_rising_numbers_are_a_value_and_a_step_unless_they_are_the_range() {
    assert_eq!(applied("a.c", "PARAM(A, -90, 10);", ["A", "-90", "-75"]), "PARAM(A, -75, 10);");
    assert_changes(
        "a.c",
        &["PARAM(RazorMargin, @, 60);", "int RazorMargin = @; TUNE(RazorMargin, 50, 99);"],
    );
    assert_not_found("a.c", "a", &["TUNE(A, 0, 200);"]);
    assert_eq!(applied_in_range("TUNE(A, 0, 200);", ["0", "7"], (0.0, 200.0)), None);
    assert_refused("a.c", "63", "A is 70, but", &["PARAM(A, 70, 80);"]);
}

#[test]
fn a_fraction_that_the_engine_offers_as_a_whole_number_is_written_to_scale() {
    for (source, old, from, to, new) in [
        ("TUNABLE(A, @, 0.5, 1.5, 0.05, 100)", "0.94", "94", "103", "1.03"),
        ("TUNABLE(A, @, 0.5, 1.5, 0.05, 100)", "1", "100", "150", "1.5"),
        ("TUNABLE(A, @, 0.5, 1.5, 0.05, 100)", "0.57", "56", "100", "1.0"),
        ("TUNABLE(A, @, 0.5, 1.5, 0.05, 1024)", "0.94", "962", "768", "0.75"),
        ("TUNABLE(A, @, -1.0, 1.0, 0.05, 100)", "0.0", "0", "1", "0.01"),
        ("TUNABLE(A, @, -99.0, 99.0, 10)", "0.0", "0", "1", "1.0"),
        ("TUNE_FLOAT(A, @, -1.5, 1.5)", "-0.94f", "-940", "-875", "-0.875f"),
        ("PARAM(A, @, 100)", "0.94", "94", "90", "0.9"),
        ("double A = @;", "2.25", "225", "240", "2.4"),
    ] {
        let after = applied("a.c", &source.replace('@', old), ["A", from, to]);
        assert_eq!(after, source.replace('@', new));
    }
    let by_ranges = applied_in_range("TUNE(A, 0.0, -1.0, 1.0)", ["0", "64"], (-256.0, 256.0));
    assert_eq!(by_ranges.unwrap(), "TUNE(A, 0.25, -1.0, 1.0)");
    assert_refused(
        "a.c",
        "63",
        "give the sources",
        &["int A = 5;", "double A = 5.0;", "TUNE(A, 5, 0, 99, 10)", "TUNE(A, 0.51, 0.1, 0.9, 100)"],
    );
    assert_refused("a.c", "63", "would be 0.63, outside", &["TUNE(A, 0.5, 0.1, 0.6, 0.05, 100)"]);
    assert_refused("a.c", "63", "there already", &["TUNE(A, 0.63, 0.1, 0.9, 0.05, 100)"]);
}

#[test]
fn an_arrays_element_is_found_by_its_subscripts() {
    for (file, name, source) in [
        ("a.c", "m[1]", "int m[3] = {50, @, 50};"),
        ("a.c", "m[0]", "int n[] = {50}, m[] = {@, 0, 55};\nTUNE(m, n, b, c);"),
        ("a.c", "m[2]", "const Value m[N + 1] = {S(1, 2), BASE, Value(@),};"),
        ("a.c", "m[1][0]", "int m[2][2] = {{50, 50}, {@, 50}};"),
        ("a.c", "m[0][1]", "int m[1][2] = {{50, @}};"),
        ("a.c", "m[4]", "int m[9] = {[3] = 50, @};"),
        ("a.c", "m[ROOK]", "int m[9] = {[PAWN] = 50, [ROOK] = @};"),
        ("a.c", "m[1]", "void init() { m[0] = 50; m[1] = @; x = m[1] == 50; }"),
        ("a.cpp", "m[1]", "std::array<int, 2> m{50, @};"),
        ("a.cpp", "m[1]", "constexpr auto m = std::array<int, 2>{50, @};"),
        ("a.cpp", "m[1][0]", "array<array<int, 1>, 2> m = {{ {{50}}, {{@}} }};"),
        ("a.rs", "m[1]", "const M: [i32; 3] = [50, @, 50];\nfn f(m: &[i32], n: [u8; 2]) {}"),
        ("a.rs", "m[0][1]", "static M: &[[i32; 2]] = &[[50, @]];"),
        ("a.rs", "m[0]", "struct P { m: [i32; 2] }\nconst D: P = P { m: [@, 50] };"),
        ("a.toml", "search.m[1]", "[search]\nm = [50, @]"),
    ] {
        let after = applied(file, &source.replace('@', "50"), [name, "50", "63"]);
        assert_eq!(after, source.replace('@', "63"));
    }
    assert_not_found(
        "a.c",
        "m[1]",
        &[
            "int m[3] = {1, 50 + X};",
            "int m[] = {[K] = 1, 50};",
            "int m[] = {\n#if X\n1,\n#endif\n50, 50};",
        ],
    );
    assert_not_found("a.rs", "m[0]", &["const M: [i32; 3] = [50; 3];"]);
}

#[test]
fn the_default_that_the_engine_prints_or_registers_changes_with_the_variable() {
    for (file, line) in [
        ("a.c", r#"puts("option name Razor Margin type spin default @ min 50 max 99");"#),
        (
            "a.c",
            r#"printf("option name B type spin default 50\noption name RazorMargin type spin default @\n");"#,
        ),
        ("a.c", r#"puts("option name RazorMargin type spin " "default @ min 0 max 99");"#),
        (
            "a.c",
            r#"printf("%s 5%%\noption name RazorMargin type spin default %d min %d", f(1, 2), @, 50);"#,
        ),
        (
            "a.c",
            r#"printf("option name RazorMargin type spin default %d min %d", RazorMargin, 50);"#,
        ),
        ("a.cpp", r#"cout << "option name RazorMargin type spin default " << @ << " min " << 50;"#),
        ("a.cpp", "cout << R\"(option name RazorMargin type string default @)\";"),
        ("a.c", r#"add_spin(list, "RazorMargin", &p->margin, @, 0, 200);"#),
        ("a.rs", r#"println!("option name razor_margin type spin default {} min {}", @, 50);"#),
        ("a.rs", r#"UciOption { name: "RazorMargin", kind: Spin { min: 50, default: @ } }"#),
        ("a.c", "// option name RazorMargin type spin default 50"),
    ] {
        let variable = if file == "a.rs" { "const RAZOR_MARGIN: i32" } else { "int RazorMargin" };
        assert_changes(file, &[&format!("{variable} = @;\nvoid uci() {{ {line}\n}}")]);
    }
    for (variable, option, [old, new], [from, to]) in [
        ("bool A", "check default #", ["true", "false"], ["true", "false"]),
        ("char *A", "combo default # var Go On", ["\"Go On\"", "\"Wait\""], ["Go On", "Wait"]),
        ("double A", "spin default # min -99 max 0", ["-0.94", "-0.9"], ["-94", "-90"]),
    ] {
        let source = |value, default| {
            format!(
                "{variable} = {value}; puts(\"option name A type {}\");",
                option.replace('#', default)
            )
        };
        assert_eq!(applied("a.c", &source(old, from), ["A", from, to]), source(new, to));
    }
    let printed = r#"puts("option name A type spin default 50 min 0 max 60");"#;
    assert_not_found("a.c", "A", &[printed, &format!("int A = BASE; {printed}")]);
    assert_refused("a.c", "63", "outside the range", &[&format!("int A = 50; {printed}")]);
}
