//! Command lines as their users write them, and what fastchess's manual says that they mean.

use super::*;
use crate::game::BookOrder;
use crate::input::{damaged, seeded};
use crate::request::Setting;
use crate::stats::{Model, Sprt};

const TWO: &str = "-engine cmd=a -engine cmd=b -each tc=1";
const USUAL_TEST: &str = "./fastchess -engine cmd=new/sf option.Hash=4 'args=-x \"a b\"' -engine cmd=old/sf.exe \
    -each tc=10+0.1 option.Hash=16 timemargin=250 proto=uci -rounds 100 -repeat -concurrency 3 -recover \
    -openings file=uho.epd format=epd order=random start=11 -srand 7 -sprt elo0=-1.75 elo1=0.25 alpha=0.05 beta=0.1 \
    -resign movecount=3 score=600 -draw movenumber=34 movecount=8 score=20";

fn spec(line: &str) -> Result<LineSpec> {
    Ok(read(&shell_words::split(line)?)?.spec)
}

fn match_of(flags: &str) -> MatchSpec {
    let Ok(LineSpec::Match(spec)) = spec(&format!("{TWO} {flags}")) else { panic!("{flags}") };
    spec
}

#[test]
fn a_usual_test_keeps_every_meaning() {
    let Ok(LineSpec::Test(TestSpec { candidate, baseline, run, sprt, games, .. })) =
        spec(USUAL_TEST)
    else {
        panic!("it is no test")
    };
    assert_eq!(candidate.texts(), ["name=sf", "cmd=new/sf", "arg=-x", "arg=a b"]);
    assert_eq!(baseline.texts(), ["name=sf_2", "cmd=old/sf.exe"]);
    assert_eq!(run.each.tokens.texts(), ["tc=10+0.1", "option.Hash=16"]);
    assert_eq!(
        sprt.resolve().unwrap(),
        Sprt::new(-1.75, 0.25, 0.05, 0.1, Model::Normalized).unwrap()
    );
    let rules = games.with_adjudication(run.rules()).unwrap();
    assert_eq!(
        (rules.resign, rules.draw),
        ("3,600,one-sided".parse().ok(), "34,8,20".parse().ok())
    );
    assert_eq!((rules.time_margin_ms, run.session.machines.threads.get()), (250, Some(3)));
    assert_eq!(
        [&games.games, &games.seed, &games.book_skip].map(Setting::get),
        [200, 7, 10].map(Some)
    );
    assert_eq!(
        (games.book_file(), games.book_order.get()),
        (Some("uho.epd".into()), Some(BookOrder::Random))
    );
}

#[test]
fn the_defaults_are_those_of_fastchess() {
    let MatchSpec { run, games, .. } = match_of("");
    let rules = games.with_adjudication(run.rules()).unwrap();
    assert_eq!((rules.resign, rules.draw, rules.time_margin_ms), (None, None, 0));
    assert_eq!((games.games.get(), games.book_plies.get()), (Some(4), Some(0)));
    assert_eq!(run.session.machines.threads.get(), Some(1));
    assert!(!rules.overruns_are_debts);
}

#[test]
fn rounds_and_games_multiply_and_limits_change_their_units() {
    for (flags, games) in [
        ("-rounds 5 -games 2", 10),
        ("-rounds 5 -games 1 -repeat", 10),
        ("-games 50", 100),
        ("-rounds 5 -games 1", 5),
        ("-games 50 -rounds 1 -repeat", 50),
    ] {
        assert_eq!(match_of(flags).games.games.get(), Some(games), "{flags}");
    }
    let line = "-engine cmd=a -engine cmd=b -each tc=inf st=0.25 plies=7";
    let Ok(LineSpec::Match(fixed)) = spec(line) else { panic!("{line}") };
    assert_eq!(fixed.run.each.tokens.texts(), ["movetime=250", "depth=7"]);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (flags, name) in [
        ("-noswap", "-noswap"),
        ("-games 3 -rounds 5", "-games 3"),
        ("-games 1 -sprt elo0=0 elo1=2 alpha=0.05 beta=0.05", "-games 1"),
        ("-pgnout timeleft=yes", "timeleft=yes"),
        ("-log file=a level=loud", "level=loud"),
        ("-epdout fen=true", "fen=true"),
        ("-pgnout match_line=a|b", "match_line=a|b"),
        ("-variant atomic", "-variant atomic"),
        ("-each proto=xboard", "proto=xboard"),
        ("-each ponder", "ponder"),
        ("-engine cmd=c timemargin=5", "timemargin"),
        ("-pgnout file=a.pgn notation=fan", "notation=fan"),
        ("-sprt elo0=0 elo1=2 alpha=0.05 beta=0.05 model=bayesian", "model=bayesian"),
        ("-draw moves=3", "moves=3"),
    ] {
        let error = spec(&format!("{TWO} {flags}")).err().unwrap().to_string();
        assert!(error.contains(name), "{error}");
    }
}

proptest::proptest! {
    #![proptest_config(seeded(256))]
    #[test]
    fn a_damaged_line_is_refused_or_keeps_both_engines(line in damaged(USUAL_TEST)) {
        match spec(&line) {
            Ok(LineSpec::Test(test)) => assert!(test.candidate.len() > 1 && test.baseline.len() > 1),
            Ok(LineSpec::Match(games)) => assert!(games.engines.len() >= 2),
            other => assert!(other.is_err()),
        }
    }
}
