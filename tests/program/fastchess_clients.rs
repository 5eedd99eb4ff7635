//! `plylab fastchess` in fastchess's place: lines like those of OpenBench's and fishtest's workers,
//! and what those read back.
#![cfg(unix)]

use std::process::Command;

use crate::support::common::{Lab, PLYLAB, Ran, quoted, shared};
use crate::support::mock::{logged, mock_path, write_script};

const BOOK: [&str; 3] = [
    "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1",
    "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq - 0 1",
    "rnbqkbnr/pppppppp/8/8/2P5/8/PP1PPPPP/RNBQKBNR b KQkq - 0 1",
];

/// A lab with a book and the engines `dev` and `base`. `dev` gets these arguments.
fn lab_with(dev: &str) -> Lab {
    let lab = Lab::new();
    lab.write("Books/three.epd", BOOK.join("\n"));
    write_script(&lab, "Engines/dev", &format!("exec {} {dev}", quoted(&mock_path())));
    write_script(&lab, "Engines/base", &format!("exec {}", quoted(&mock_path())));
    lab
}

fn openbench(lab: &Lab, flags: &str) -> Ran {
    let engine = |name| {
        format!(
            "-engine dir=Engines/ cmd=./{name} proto=uci tc=inf nodes=500 \
             option.SyzygyPath=/tables name=Mock-{name}"
        )
    };
    lab.run(&format!(
        "fastchess -recover -variant standard -testEnv -concurrency 2 -maxmoves 3 -srand 1 {} {} \
         -openings file=Books/three.epd format=epd order=sequential start=2 -pgnout file=out.pgn \
         seldepth=true nodes=true 'match_line=^info string pgncomment .*' {flags}",
        engine("dev"),
        engine("base")
    ))
}

fn fishtest(lab: &Lab, dev_options: &str) -> Ran {
    lab.run(&format!(
        "fastchess -testEnv -recover -repeat -games 2 -rounds 3 -ratinginterval 1 -scoreinterval 1 \
         -autosaveinterval 0 -report penta=true -pgnout file=out.pgn append=false -crc32 pgn=true \
         -site https://example.org/tests/view/1 -event 'Batch 7: \"new\" vs master' -srand 9 \
         -variant standard -concurrency 1 -maxmoves 3 -check-mate-pvs \
         -openings file=Books/three.epd format=epd order=random plies=16 start=1001 \
         -engine name=New-1a tc=100.000+1.000 cmd=Engines/dev dir=. {dev_options} \
         -engine name=Base-2b tc=100.000+1.000 cmd=Engines/base dir=. -each proto=uci"
    ))
}

fn tags(lab: &Lab, name: &str) -> Vec<String> {
    let value =
        |line: &str| Some(line.strip_prefix(&format!("[{name} \""))?.strip_suffix("\"]")?.into());
    lab.read("out.pgn").lines().filter_map(value).collect()
}

fn finished_games(ran: &Ran) -> Vec<&str> {
    ran.stdout.lines().filter_map(|line| line.strip_prefix("Finished game ")).collect()
}

#[test]
fn every_round_is_played_though_the_book_comes_round_and_only_the_pgn_is_left() {
    let lab = lab_with("");
    let ran = openbench(&lab, "-rounds 4 -games 2").exits(0);
    assert_eq!(
        finished_games(&ran)[7],
        "8 (Mock-base vs Mock-dev): 1/2-1/2 {Draw by adjudication}"
    );
    assert_eq!(tags(&lab, "FEN"), [1, 1, 2, 2, 0, 0, 1, 1].map(|opening| BOOK[opening]));
    assert!(ran.stdout.starts_with("Warning; Mock-dev doesn't have option SyzygyPath\n"));
    assert!(ran.stdout.is_ascii() && !ran.stdout.contains("\n\n") && ran.stderr.is_empty());
    assert_eq!(std::fs::read_dir(lab.path("")).unwrap().count(), 3, "Books, Engines and out.pgn");
}

#[test]
fn with_one_game_a_round_each_has_its_own_opening_and_the_colours_alternate() {
    let lab = lab_with("");
    let ran = openbench(&lab, "-rounds 3 -games 1").exits(0);
    assert_eq!(finished_games(&ran).len(), 3);
    assert_eq!(tags(&lab, "FEN"), [BOOK[1], BOOK[2], BOOK[0]]);
    assert_eq!(tags(&lab, "White"), ["Mock-dev", "Mock-base", "Mock-dev"]);
    assert_eq!(tags(&lab, "Round"), ["1", "2", "3"]);
    assert!(ran.stdout.contains("Games: 3, Wins: 0, Losses: 0, Draws: 3,"));
}

#[test]
fn comments_give_the_engines_own_nodes_seldepth_and_last_matching_line() {
    let lab = lab_with("'score=cp 31 seldepth 14' nodes=512");
    let remarks = r"s/^bestmove/info string pgncomment old\ninfo string pgncomment {w}\n&/";
    let engine = lab.read("Engines/dev").replace("exec ", "").replace("512\n", "512");
    lab.write("Engines/dev", format!("{engine} | sed -u '{}'", remarks.replace(r"\n", "\\\n")));
    openbench(&lab, "-rounds 1").exits(0);
    let pgn = lab.read("out.pgn");
    let comments: Vec<_> = pgn.split(['{', '}']).skip(1).step_by(2).collect();
    let without_time =
        |comment: &str| format!("{} {}", &comment[..7], comment.split_once("s, ").unwrap().1);
    assert_eq!(without_time(comments[0]), "+0.77/1 n=500, sd=0");
    assert_eq!(
        without_time(comments[1]),
        "+0.31/1 n=512, sd=14, line=\"info string pgncomment (w)\""
    );
}

#[test]
fn faults_have_the_words_that_the_workers_count() {
    for (fault, reason, termination) in [
        ("exit", "{White disconnects}", "abandoned"),
        ("a1a1", "Warning; Illegal move a1a1 played by Mock-dev", "illegal move"),
    ] {
        let lab = lab_with(&format!("fault={fault}"));
        let ran = openbench(&lab, "-rounds 1").exits(0);
        assert!(ran.stdout.contains(reason), "{}", ran.stdout);
        assert_eq!(tags(&lab, "Termination"), [termination; 2]);
    }
}

#[test]
fn fishtest_gets_a_block_after_each_pair_and_the_checksum_of_the_file() {
    let lab = lab_with("");
    lab.write("out.pgn", "left over");
    let ran = fishtest(&lab, "").exits(0);
    let blocks: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("Ptnml")).collect();
    assert_eq!(blocks, [1, 2, 3].map(|pairs| format!("Ptnml(0-2): [0, 0, {pairs}, 0, 0]")));
    assert!(ran.stdout.ends_with("Finished match\n") && !ran.stdout.contains("Warning"));
    assert_eq!(tags(&lab, "Event"), [r#"Batch 7: \"new\" vs master"#; 6]);
    assert_eq!(tags(&lab, "Site")[0], "https://example.org/tests/view/1");

    // A gzip file ends with the CRC-32 of its content, and then the length.
    let zipped = Command::new("gzip").arg("-c").arg(lab.path("out.pgn")).output().unwrap().stdout;
    let crc = u32::from_le_bytes(zipped[zipped.len() - 8..][..4].try_into().unwrap());
    let last = ran.stdout.lines().rfind(|line| line.contains("CRC32")).unwrap();
    assert_eq!(last, format!("File out.pgn has CRC32: {crc:#x}"));
}

#[test]
fn fishtest_is_warned_of_what_makes_it_fail_a_task() {
    for (dev, options, warning) in [
        ("", "option.Gone=1", "Warning; New-1a doesn't have option Gone"),
        ("", "option.Style=-4", "Warning; Invalid value for option Style; -4"),
        ("pv=a1a1", "", "Warning; Illegal PV move - move a1a1 from New-1a :: Info; info depth 1"),
        ("'score=mate 3'", "", "Warning; Incomplete mating PV - from New-1a :: "),
    ] {
        let ran = fishtest(&lab_with(dev), options).exits(0);
        assert!(ran.stdout.contains(warning), "{}", ran.stdout);
    }
}

#[test]
fn engines_hear_what_they_would_from_fastchess() {
    for (restart, processes) in [("off", 1), ("on", 6)] {
        let lab = lab_with("log=log");
        fishtest(&lab, &format!("option.Style=3 restart={restart}")).exits(0);
        let games = crate::support::mock::heard_by_process(&lab)[1..].join("");
        assert_eq!(games.matches("setoption name Style value 3").count(), 6);
        assert!(games.contains("go wtime 101000 btime 101000"), "{games}");
        assert_eq!(logged(&lab, "start ").len(), 1 + processes);
    }
}

#[test]
fn under_the_name_of_fastchess_plylab_gives_a_version_that_both_workers_read() {
    let lab = Lab::new();
    std::os::unix::fs::symlink(PLYLAB, lab.path("fastchess-ob")).unwrap();
    let ran = Ran::from(Command::new(lab.path("fastchess-ob")).arg("--version").output().unwrap());
    let first = ran.exits(0).stdout.lines().next().unwrap().to_owned();
    assert_eq!(first, "plylab, compatible with fastchess alpha 1.8.1 20260606-58072f23");
}

#[test]
#[ignore = "needs ../shared"]
fn tables_judge_only_positions_within_tbpieces() {
    for (pieces, reason) in
        [(3, "White wins by adjudication: SyzygyTB"), (2, "Draw by adjudication}")]
    {
        let lab = lab_with("");
        lab.write("Books/three.epd", "4k3/8/8/8/8/8/8/R3K3 w - - 0 1");
        let flags = format!("-rounds 1 -maxmoves 1 -tb {} -tbpieces {pieces}", shared("syzygy"));
        let ran = openbench(&lab, &flags).exits(0);
        assert!(finished_games(&ran)[0].contains(reason), "{}", ran.stdout);
    }
}
