//! Command lines as their users write them, and what fastchess's manual says that they mean.

use super::*;
use crate::input::{damaged, seeded};

const TWO: &str = "-engine cmd=a -engine cmd=b -each tc=1";
const USUAL_TEST: &str = "./fastchess -engine cmd=new/sf option.Hash=4 'args=-x \"a b\"' -engine cmd=old/sf.exe \
    -each tc=10+0.1 option.Hash=16 timemargin=250 proto=uci -rounds 100 -repeat -concurrency 3 -recover \
    -openings file=uho.epd format=epd order=random start=11 -srand 7 -sprt elo0=-1.75 elo1=0.25 alpha=0.05 beta=0.1 \
    -resign movecount=3 score=600 -draw movenumber=34 movecount=8 score=20";

fn native(line: &str) -> Result<String> {
    Ok(Translation::of(&shell_words::split(line)?)?.native()?.join(" "))
}

#[test]
fn a_usual_test_keeps_every_meaning() {
    assert_eq!(
        native(USUAL_TEST).unwrap(),
        "plylab test --candidate name=sf cmd=new/sf arg=-x arg=a b --baseline name=sf_2 cmd=old/sf.exe \
         --each tc=10+0.1 option.Hash=16 --time-margin 250 --adjudicate off --alpha 0.05 --beta 0.1 \
         --book uho.epd --book-order random --book-skip 10 --draw 34,8,20 --games 200 \
         --max-faults 1000000000 --model normalized --resign 3,600,one-sided --seed 7 \
         --sprt -1.75,0.25 --threads 3"
    );
}

#[test]
fn the_defaults_are_those_of_fastchess() {
    assert_eq!(
        native(TWO).unwrap(),
        "plylab match --engine name=a cmd=a --engine name=b cmd=b --each tc=1 --time-margin 0 \
         --adjudicate off --book-plies 0 --games 4 --max-faults 1000000000 --threads 1"
    );
}

#[test]
fn rounds_and_games_multiply_and_limits_change_their_units() {
    for (flags, expected) in [
        ("-rounds 5 -games 2", "--games 10 "),
        ("-rounds 5 -games 1 -repeat", "--games 10 "),
        ("-games 50", "--games 100 "),
        ("-games 50 -rounds 1 -repeat", "--games 50 "),
        ("-each tc=inf st=0.25 plies=7", "movetime=250 depth=7 "),
    ] {
        assert!(native(&format!("{TWO} {flags}")).unwrap().contains(expected), "{flags}");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (flags, name) in [
        ("-noswap", "-noswap"),
        ("-games 1", "-games 1"),
        ("-variant atomic", "-variant atomic"),
        ("-each proto=xboard", "proto=xboard"),
        ("-each restart=on", "restart=on"),
        ("-each ponder", "ponder"),
        ("-engine cmd=c timemargin=5", "timemargin"),
        ("-pgnout file=a.pgn notation=uci", "notation=uci"),
        ("-sprt elo0=0 elo1=2 alpha=0.05 beta=0.05 model=bayesian", "model=bayesian"),
        ("-draw moves=3", "moves=3"),
    ] {
        let error = native(&format!("{TWO} {flags}")).unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
    }
}

proptest::proptest! {
    #![proptest_config(seeded(256))]
    #[test]
    fn a_damaged_line_is_refused_or_is_a_test_or_a_match(line in damaged(USUAL_TEST)) {
        if let Ok(command) = native(&line) {
            assert!(command.contains("test --candidate") || command.contains("match --engine"));
        }
    }
}
