//! Config files, files of tokens, and what is said when either is wrong.

mod project_rule;

use crate::support::common::{Lab, project};

const SHORT: &str = "--nodes 200 --games 4 --seed 3";

fn digest(lab: &Lab, arguments: &str) -> String {
    lab.run(&format!("{arguments} --json")).exits(3).json()["digest"].to_string()
}

#[test]
fn a_config_plays_the_games_of_the_same_flags_however_it_was_saved() {
    let lab = Lab::new();
    let flags = "test --candidate textbook null_move.r=3 --baseline textbook --sprt -5,0";
    let expected = digest(&lab, &format!("{flags} {SHORT} --max-moves 30"));
    let clean = "candidate = [\"textbook\", \"null_move.r=3\"]\nbaseline = [\"textbook\"]\n\
                 sprt = [-5, 0]\nnodes = 200\ngames = 4\nseed = 3\nmax_moves = 30\nquiet = true\n";
    let typed = "Candidate = \"textbook null_move.r=3\"\nbaseline = \"Textbook\"\n\n\
                 SPRT = \"-5,0\"\nnodes = \"200\"\ngames = 4\nseed = 3\nmax-moves = 30";
    for text in [clean.into(), format!("\u{feff}{}", clean.replace('\n', "\r\n")), typed.into()] {
        lab.write("a.toml", text);
        assert_eq!(digest(&lab, "test --config a.toml"), expected);
    }
}

#[test]
fn flags_win_over_the_config_and_a_limit_replaces_the_limit() {
    let lab = Lab::new();
    lab.write("a.toml", "engine = [[\"name=a\"], [\"name=b\"]]\nnodes = 10\ngames = 8\nseed = 1\n");
    let ran = lab.run("match --games 2 --depth 1 --engine name=c --engine name=d --config a.toml");
    let text = ran.exits(0).stdout;
    assert!(text.contains("After 2 games: c and d") && text.contains(", depth=1\n"), "{text}");
}

#[test]
fn paths_are_relative_to_the_file_that_holds_them() {
    let lab = Lab::new();
    lab.write("lab/engines/tables/t.csv", "depth,1,2\n1,0,0\n3,0,2\n");
    lab.write("lab/engines/e.toml", "[lmr]\ntable = \"tables/t.csv\"\n");
    lab.write("lab/b.epd", "4k3/pppp4/8/8/8/8/PPPP4/R3K3 w - -\n");
    lab.write("lab/a.toml", "candidate = [\"textbook\", \"engines/e.toml\"]\nbook = \"b.epd\"\n");
    let flags = "--candidate textbook lmr.table=lab/engines/tables/t.csv --book lab/b.epd";
    let expected = digest(&lab, &format!("test {flags} {SHORT}"));
    assert_eq!(digest(&lab, &format!("test --config lab/a.toml {SHORT}")), expected);
}

#[test]
fn a_mistake_in_a_file_is_named_with_its_line_before_any_game() {
    let lab = Lab::new();
    lab.write("e.toml", "preset = \"textbook\"\n[null_move]\nenabeld = true\n");
    let tokens = "candidate = [\n\"textbook\",\n\"null_move.reduction=3\"]";
    for (text, words) in [
        ("\n\ngmaes = 10", ["a.toml:3", "\"games\""]),
        (tokens, ["a.toml:3", "did you mean \"null_move.r\""]),
        ("candidate = [\"e.toml\"]", ["e.toml:3", "null_move.enabled"]),
        ("candidate = [\"null_move.r=999\"]", ["a.toml:1", "999"]),
        ("nodes = 1\nnodes = 2", ["a.toml:2", "duplicate"]),
        ("\nnodes = -5", ["a.toml:2", "-5"]),
        ("sprt = [5, 0]", ["a.toml:1", "must rise"]),
        ("alpha = 5", ["a.toml:1", "0.05"]),
        ("tc = \"fast\"", ["a.toml:1", "8+0.08"]),
        ("chess960 = \"maybe\"", ["a.toml:1", "true or false"]),
        ("command = \"match\"", ["a.toml:1", "plylab match"]),
    ] {
        lab.write("a.toml", text);
        lab.run("test --config a.toml").refused(&words);
    }
    assert!(!lab.path("results").exists());
}

#[test]
fn a_mistake_on_the_command_line_is_named_before_any_game() {
    let lab = Lab::new();
    lab.write("hello.epd", "hello\n");
    for (arguments, word) in [
        ("test", "--candidate"),
        ("test --candidate textbok", "\"textbook\""),
        ("test --candidate lmr.enable=false", "\"lmr.enabled\""),
        ("test --candidate node=5", "\"nodes\""),
        ("test --candidate nodes=0", "nodes=0: expected a whole number from 1 to"),
        ("test --candidate depth=251", "depth=251: expected a whole number from 1 to 250"),
        ("test --candidate option.Hash=16", "external engine"),
        ("test --candidate cmd=engine", "needs a limit"),
        ("test --candidate textbook bench=1 --nodes 1", "bench signature is"),
        ("test --candidate textbook --tc 1 --movetime 5", "not both"),
        ("test --candidate textbook --book hello.epd", "hello.epd:1"),
        ("test --candidate textbook --for 8", "8h"),
        ("test --candidate textbook --syzygy .", "no Syzygy tables"),
        ("test --candidate textbook --threads 0", "--worker"),
        ("test --config absent.toml", "absent.toml"),
        ("match --engine default", "two engines"),
    ] {
        lab.run(&format!("{arguments} --out run")).refused(&[word]);
        assert!(!lab.path("run").exists(), "{arguments}");
    }
}

#[test]
fn a_parameter_that_a_later_preset_undoes_is_pointed_out() {
    let command = format!("test --each null_move.r=4 --candidate textbook {SHORT}");
    assert!(Lab::new().run(&command).exits(3).stderr.contains("null_move.r=4 has no effect"));
}

#[test]
fn a_run_of_shared_games_begins_by_naming_its_changes() {
    let changes = "--change null_move.r=1 --change lmr.base=1";
    let ran = Lab::new().run(&format!("measure --each textbook {changes} {SHORT} --max-moves 1"));
    ran.exits(0).says(&["measure: null_move.r=1 | lmr.base=1\n"]);
}

#[test]
fn the_example_configs_play() {
    let lab = Lab::new();
    for name in ["first-test", "null-move-r", "lmr-table", "ordering"] {
        let config = project(&format!("configs/{name}.toml"));
        let ran = lab.run(&format!("test --config {config} {SHORT} --json")).exits(3);
        assert_ne!(ran.json()["candidate"], ran.json()["baseline"]);
    }
}

#[test]
fn a_limit_that_no_engine_takes_and_a_test_of_nothing_are_pointed_out() {
    let ran =
        Lab::new().run("test --each nodes=9 --candidate name=a --tc 8+0.08 --games 2").exits(3);
    assert!(ran.stderr.contains("tc=8+0.08 has no effect") && ran.stderr.contains("same engine"));
    Lab::new().run("bench nodes=5").refused(&["no effect"]);
}

#[test]
fn an_lmr_table_whose_header_is_unclear_is_refused_and_never_misread() {
    let lab = Lab::new();
    let ranges = "depth,1-3,4-11,12+\n1-2,0,1,2\n3,0,1,3\n";
    let transposed = "move\\depth,3,8\n1,0,0\n4,0.5,1\n";
    for table in [ranges, transposed, ",0\n,5\n", ",12+\n,5\n"] {
        lab.write("t.csv", table);
        lab.run("params lmr.table=t.csv --lmr-table").refused(&["t.csv:"]);
    }
}
