//! `plylab fastchess`: pasted command lines, and the output that scripts read.

use crate::support::common::{Lab, Ran, quoted};
use crate::support::mock::{START, games, logged, mock_path};

/// Engine A has these arguments; both are mocks.
fn fastchess(lab: &Lab, script: &str, flags: &str) -> Ran {
    lab.run(&format!(
        "fastchess -engine name=A 'args={script}' -engine name=Bé option.Style=1 \
         -each cmd={} nodes=9 -maxmoves 4 -srand 1 {flags}",
        quoted(&mock_path())
    ))
}

#[test]
fn the_cutechess_format_has_a_score_after_each_game() {
    let lab = Lab::new();
    lab.write("book.epd", START);
    let flags = "-rounds 1 -openings file=book.epd -output format=cutechess";
    let ran = fastchess(&lab, "fault=a1a1", flags).exits(0);
    let lines: Vec<_> = ran.stdout.lines().collect();
    let expected = [
        "Finished game 1 (A vs B?): 0-1 {White makes an illegal move}",
        "Score of A vs B?: 0 - 1 - 0  [0.000] 1",
        "Finished game 2 (B? vs A): 1-0 {Black makes an illegal move}",
        "Score of A vs B?: 0 - 2 - 0  [0.000] 2",
    ];
    assert_eq!(lines[..4], expected);
    assert!(lines[4].starts_with("Elo difference: -") && lines[4].contains(" +/- "));
    assert_eq!(lines[5..], ["Finished match"]);
}

#[test]
fn the_fastchess_format_gives_the_pentanomial_at_each_interval_and_at_the_end() {
    let ran = fastchess(&Lab::new(), "", "-rounds 5 -ratinginterval 2 -concurrency 2").exits(0);
    let pairs: Vec<_> =
        ran.stdout.lines().filter_map(|line| line.strip_prefix("Ptnml(0-2): ")).collect();
    assert_eq!(pairs, ["[0, 0, 2, 0, 0]", "[0, 0, 4, 0, 0]", "[0, 0, 5, 0, 0]"]);
    assert!(ran.stdout.contains("Games: 10, Wins: 0, Losses: 0, Draws: 10, Points: 5.0 (50.00 %)"));
    assert!(ran.stdout.is_ascii() && ran.stdout.lines().all(|line| !line.trim().is_empty()));
}

#[test]
fn the_native_command_plays_the_same_games_as_the_pgn_holds() {
    let lab = Lab::new();
    let ran = fastchess(&lab, "", "-pgnout file=games.pgn").exits(0);
    let native = ran.stderr.lines().find_map(|line| line.strip_prefix("plylab ")).unwrap();
    lab.run(&format!("{native} --out run")).exits(0);
    assert_eq!(games(&lab.read("games.pgn")), games(&crate::support::mock::pgn(&lab)));

    fastchess(&lab, "", "-pgnout games.pgn fi").exits(0);
    assert_eq!(games(&lab.read("games.pgn")).len(), 8);
    fastchess(&lab, "", "-pgnout file=games.pgn append=false -each option.Nope=1").exits(2);
    assert_eq!(games(&lab.read("games.pgn")).len(), 8);
    fastchess(&lab, "", "-pgnout file=games.pgn append=false").exits(0);
    assert_eq!(games(&lab.read("games.pgn")).len(), 4);
}

#[test]
fn an_sprt_stops_at_its_verdict() {
    let flags = "-rounds 5000 -sprt elo0=0 elo1=50 alpha=0.05 beta=0.05";
    let ran = fastchess(&Lab::new(), "fault=a1a1", flags).exits(1);
    assert!(ran.stdout.contains("(-2.94, 2.94) [0.00, 50.00]"));
    assert!(ran.stdout.contains("SPRT ([0.00, 50.00]) completed - H0 was accepted"));
    assert!(!ran.stdout.contains("Finished game 200 "));
}

#[test]
fn a_crash_ends_the_run_unless_recover_is_given() {
    let stopped = fastchess(&Lab::new(), "fault=exit", "-rounds 8").exits(4);
    assert_eq!(stopped.stdout.matches("disconnects}").count(), 2);
    let recovered = fastchess(&Lab::new(), "fault=exit", "-rounds 8 -recover").exits(0);
    assert_eq!(recovered.stdout.matches("disconnects}").count(), 16);
}

#[test]
fn a_gauntlet_reports_each_pairing() {
    let flags = "-engine name=C option.Style=2 -tournament gauntlet";
    let ran = fastchess(&Lab::new(), "", flags).exits(0);
    let headings: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("Results")).collect();
    assert_eq!(headings, ["Results of A vs B?:", "Results of A vs C:"]);
}

#[test]
fn bad_input_is_refused_before_any_game() {
    let lab = Lab::new();
    fastchess(&lab, "", "-epdout file=nowhere/x.epd").refused(&["-epdout", "nowhere/x.epd"]);
    fastchess(&lab, "", "-each stderr=nowhere/x").refused(&["stderr=", "nowhere/x"]);
    fastchess(&lab, "", "-draw score=low").refused(&["-draw cannot", "low"]);
    fastchess(&lab, "", "-pgnout file=nowhere/games.pgn").refused(&["nowhere/games.pgn"]);
    assert!(!lab.path("results").exists());
}

#[test]
fn copies_of_the_engines_stay_only_while_the_run_can_be_resumed() {
    for (script, code, has_copies) in [("", 0, false), ("fault=exit", 4, true)] {
        let lab = Lab::new();
        fastchess(&lab, script, "-rounds 8").exits(code);
        let runs = std::fs::read_dir(lab.path("results/runs")).unwrap().flatten();
        let run = runs.map(|entry| entry.path()).find(|path| path.is_dir()).unwrap();
        assert_eq!(run.join("engines").exists(), has_copies);
        lab.run(&format!("report {}", quoted(&run))).exits(0);
    }
}

const FOOLS_MATE: &str = "line=f2f3,e7e5,g2g4,d8h4";

/// Two games in which both engines have these arguments, and Black mates in two.
fn fools_mates(lab: &Lab, script: &str, flags: &str) -> Ran {
    lab.write("book.epd", START);
    let each = format!("-each 'args={FOOLS_MATE} {script}'");
    fastchess(lab, "", &format!("{each} -rounds 1 -openings file=book.epd {flags}")).exits(0)
}

#[test]
fn epdout_holds_each_games_last_position_in_the_form_of_the_program_that_the_flag_is_from() {
    let (lab, mate) = (Lab::new(), "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq -");
    lab.write("end.epd", "earlier\n");
    fools_mates(&lab, "", "-epdout end.epd");
    assert_eq!(lab.read("end.epd"), format!("earlier\n{mate} 1 3\n{mate} 1 3\n"));
    fools_mates(&lab, "", "-epdout file=end.epd append=false");
    assert_eq!(lab.read("end.epd"), format!("{mate} hmvc 1; fmvn 3;\n").repeat(2));
}

#[test]
fn an_engines_standard_error_is_added_to_its_own_file() {
    let lab = Lab::new();
    lab.write("a.err", "earlier\n");
    lab.run(&format!(
        "fastchess -engine args=stderr=one stderr=a.err -engine args=stderr=two stderr=b.err \
         -each cmd={} nodes=9 -maxmoves 2 -rounds 1 -srand 1",
        quoted(&mock_path())
    ))
    .exits(0);
    assert_eq!(lab.read("a.err"), format!("earlier\n{}", "one\n".repeat(4)));
    assert_eq!(lab.read("b.err"), "two\n".repeat(4));
}

#[test]
fn debug_prints_the_traffic_and_debug_all_tells_the_engines_too() {
    for (flag, told) in [("-debug", 0), ("-debug all", 2), ("-each debug trust -debug", 2)] {
        let lab = Lab::new();
        let printed = fools_mates(&lab, "log=log", flag).stdout;
        let lines: Vec<_> =
            printed.lines().filter_map(|line| Some(line.split_once(' ')?.1)).collect();
        for line in [">A(0): uci", "<A(0): bestmove f2f3", ">B?(1): position startpos moves f2f3"] {
            assert!(lines.contains(&line), "{printed}");
        }
        assert_eq!(logged(&lab, "debug on").len(), told);
    }
}

#[test]
fn the_log_holds_what_its_level_asks_for_and_the_traffic_only_with_engine() {
    let log = |flags: &str| {
        let lab = Lab::new();
        fools_mates(&lab, "pv=a1a1 stderr=oops", &format!("-log file=out.log {flags}"));
        lab.read("out.log")
    };
    let parts = ["Illegal PV move", "Finished game 2", "A latency: ", "A <--- go nodes 9"];
    for (flags, expected) in [
        ("level=err", [false; 4]),
        ("", [true, false, false, false]),
        ("level=trace realtime=false", [true, true, false, false]),
        ("level=info -show-latency", [true, true, true, false]),
        ("engine=true", [true, false, false, true]),
    ] {
        let log = log(flags);
        assert_eq!(parts.map(|part| log.contains(part)), expected, "{flags}:\n{log}");
    }
    let traffic = log("engine=true");
    assert!(traffic.contains("Bé ---> bestmove d8h4") && traffic.contains("<stderr> A ---> oops"));
}

#[test]
fn a_compressed_log_is_complete_and_names_the_fault_that_ended_the_run() {
    let lab = Lab::new();
    fastchess(&lab, "fault=exit", "-log file=out compress=true").exits(4);
    let mut files = std::fs::read_dir(lab.path("")).unwrap().map(|entry| entry.unwrap().path());
    let file = files.find(|path| path.extension().is_some_and(|ending| ending == "gz")).unwrap();
    let unpacked = flate2::read::GzDecoder::new(std::fs::File::open(file).unwrap());
    let log = std::io::read_to_string(unpacked).unwrap();
    assert!(log.contains("Game 1, crash of A") && log.contains("-recover was not given"), "{log}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_that_cannot_be_written_breaks_the_run_off() {
    let ran = fastchess(&Lab::new(), "", "-log file=/dev/full engine=true");
    ran.exits(4).says(&["-log cannot write to /dev/full"]);
}

#[test]
fn the_pgn_has_the_notation_and_the_comments_that_are_asked_for() {
    let pgn = |flags: &str| {
        let lab = Lab::new();
        fools_mates(&lab, "", &format!("-pgnout out.pgn {flags}"));
        lab.read("out.pgn")
    };
    assert_eq!(games(&pgn("notation=uci"))[0], "f2f3 e7e5 g2g4 d8h4 0-1");
    assert_eq!(games(&pgn("notation=lan"))[0], "f2f3 e7e5 g2g4 Qd8h4# 0-1");
    assert!(pgn("min").contains("[Result \"0-1\"]\n\n1. f3 e5 2. g4 Qh4# 0-1"));
    let timed = pgn("timeleft=true latency=true -each tc=1000+500");
    let left = timed.split("tl=").skip(1).map(|rest| rest.split_once("s, latency=").unwrap().0);
    let hundreds: Vec<_> = left.map(|it| (it.parse::<f64>().unwrap() / 100.0).round()).collect();
    assert_eq!(hundreds, [20.0, 20.0, 25.0, 25.0].repeat(2));
}

#[test]
fn outcomes_are_tallied_and_the_pentanomial_can_be_left_out() {
    let began = std::time::Instant::now();
    let printed =
        fools_mates(&Lab::new(), "", "-outcomeinterval 10 -report penta=false -wait 200").stdout;
    let tally = "Player: A\n   \"Loss: Black mates\": 1\n   \"Win: Black mates\": 1\n";
    assert!(printed.contains(tally) && !printed.contains("Ptnml"), "{printed}");
    assert!(began.elapsed().as_millis() >= 400);
}

#[test]
fn a_fraction_reaches_a_spin_option_as_it_is_given() {
    for flag in ["", "-testEnv"] {
        let lab = Lab::new();
        let printed =
            fools_mates(&lab, "log=log", &format!("-each option.Style=8.37 {flag}")).stdout;
        let sent = logged(&lab, "setoption name Style value ");
        assert!(sent.len() >= 4 && sent.iter().all(|value| value == "8.37"), "{sent:?}");
        assert!(!printed.contains("Invalid value"), "{printed}");
    }
}

#[test]
fn a_period_of_no_moves_is_the_whole_game() {
    let lab = Lab::new();
    fools_mates(&lab, "log=log", "-each tc=0/100+1");
    assert_eq!(logged(&lab, "go ")[0], "wtime 101000 btime 101000 winc 1000 binc 1000 nodes 9");
}

#[test]
fn more_games_than_cores_under_a_clock_need_force_concurrency() {
    let many = std::thread::available_parallelism().unwrap().get() + 1;
    let flags = format!("-each tc=1000 -concurrency {many}");
    fastchess(&Lab::new(), "", &flags).refused(&["each thread needs a core"]);
    fastchess(&Lab::new(), "", &format!("{flags} -force-concurrency")).exits(0);
}
