//! Real reports in a real browser.
//!
//! A page of the test's own frames the report, measures it, steps through its first game, and writes
//! down what it finds. Both come from a server on loopback, which sees every request.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc;

use serde_json::{Value, json};
use shakmaty::{Chess, Position};

use crate::support::common::Lab;

const HOSTILE: &str = r#"<script>alert(1)</script><img src="/fetched">"#;
const LONG: &str =
    "a_very_long_name_that_has_no_place_to_break_it_and_goes_on_and_on_and_on_for_ever";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --dump-dom";

const PROBE: &str = r#"<!DOCTYPE html><link rel="icon" href="data:,">
<iframe src="/report" width="360" height="640"></iframe>
<iframe src="/report" width="1280" height="800"></iframe>
<script>
const steps = (page, view) => {
  const board = page.querySelector(".viewer .board svg");
  if (!board) return null;
  const place = it => "abcdefgh"[it.getAttribute("x") - 0.5] + (8.5 - it.getAttribute("y"));
  const letter = it => "pnbrqkPNBRQK"["♟♞♝♜♛♚".indexOf(it.textContent[0]) + 6 * it.matches(".white")];
  const pieces = () => [...board.querySelectorAll("text")].map(it => place(it) + letter(it)).sort();
  const press = key => page.body.dispatchEvent(new view.KeyboardEvent("keydown", { key, bubbles: true }));
  const touch = (it, across) => {
    const box = it.getBoundingClientRect();
    it.dispatchEvent(new view.MouseEvent("click", { clientX: box.left + across * box.width, bubbles: true }));
  };
  const button = key => page.querySelector(`[data-key=${key}]`);
  const plies = page.querySelector(".moves").querySelectorAll("a");
  touch(button("Home"), 0.5);
  const each = [pieces()];
  plies.forEach(() => { press("ArrowRight"); each.push(pieces()); });
  const ways = [() => touch(plies[5], 0.5), () => touch(board, 0.9), () => touch(board, 0.1), () => press("ArrowLeft")];
  return { each, touched: ways.map(way => { way(); return pieces(); }) };
};
const measure = ({ contentDocument: page, contentWindow: view }) => {
  const verdict = page.querySelector(".verdict"), root = page.documentElement;
  const labels = [...page.querySelectorAll(".chart text")].filter(it => it.textContent.trim());
  return {
    verdict: verdict.innerText,
    verdict_in_view: verdict.getBoundingClientRect().top < view.innerHeight / 2,
    overflow: root.scrollWidth - root.clientWidth,
    table_overflow: Math.max(0, ...[...page.querySelectorAll(".scroll")].map(it => it.scrollWidth - it.clientWidth)),
    widest_table: Math.max(0, ...[...page.querySelectorAll("table")].map(it => it.offsetWidth)),
    text: page.body.innerText,
    active: page.querySelectorAll("script:not([nonce]), [src], [href]:not([href^='data:'])").length,
    steps: steps(page, view),
    charts: page.querySelectorAll(".chart svg").length,
    least_label: Math.min(99, ...labels.map(it => it.getBoundingClientRect().height)),
  };
};
onload = () => {
  const found = JSON.stringify([...document.querySelectorAll("iframe")].map(measure));
  document.body.textContent = found.replace(/[<>&\u00a0]/g, c => "\\u" + c.charCodeAt().toString(16).padStart(4, "0"));
};
</script>"#;

/// What the browser finds at a phone's width and at a desk's.
fn look_at(lab: &Lab, report: String) -> Vec<Value> {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let (sender, report) = (sender.clone(), report.clone());
            std::thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                    return;
                };
                let _ = sender.send(path.to_owned());
                let body = if path == "/" { PROBE } else { &report };
                let _ = write!(
                    stream,
                    "HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{body}"
                );
            });
        }
    });
    let mut chromium = Command::new(which::which("chromium").expect("chromium is on PATH"));
    chromium.args(FLAGS.split_whitespace());
    chromium.arg(format!("--user-data-dir={}", lab.path("profile").display()));
    // Chromium does not start as root with its sandbox on.
    #[cfg(unix)]
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let dom = crate::support::common::Ran::from(
        chromium.arg(format!("http://{address}/")).output().unwrap(),
    );

    let strays: Vec<_> =
        requests.try_iter().filter(|path| path != "/" && path != "/report").collect();
    assert_eq!(strays, [""; 0]);
    let body = dom.stdout.split("<body>").nth(1).and_then(|rest| rest.split("</body>").next());
    serde_json::from_str(body.unwrap_or_default())
        .unwrap_or_else(|_| panic!("{}{}", dom.stdout, dom.stderr))
}

/// Plays `command`, and checks the page that it leaves.
fn views_of(command: &str, exit: i32) -> Vec<Value> {
    let lab = Lab::new();
    let ran = lab.run(&format!("{command} --seed 1 --out run")).exits(exit);
    let views = look_at(&lab, lab.read("run/report.html"));
    assert_eq!(views.len(), 2);
    for view in &views {
        let start = view["verdict"].as_str().unwrap().split(':').next().unwrap();
        assert!(ran.stdout.starts_with(start), "{view}");
        assert_eq!(view["verdict_in_view"], true);
        assert_eq!(view["overflow"], 0, "the page scrolls sideways");
        assert_eq!(view["active"], 0, "something could run or be fetched");
        assert!(view["text"].as_str().unwrap().contains(HOSTILE), "{view}");
        assert!(view["least_label"].as_f64().unwrap() >= 10.0, "{}", view["least_label"]);
    }
    views
}

#[test]
#[ignore = "needs chromium"]
fn a_tests_page_shows_its_verdict_and_charts_at_any_width() {
    let engines = format!(
        "--candidate 'name={HOSTILE}' nodes=600 lmr.base=1.5 --baseline name={LONG} nodes=30"
    );
    for view in views_of(&format!("test --each textbook {engines} --sprt 0,100"), 0) {
        assert!(view["verdict"].as_str().unwrap().to_lowercase().contains("accept"), "{view}");
        assert!(view["charts"].as_u64().unwrap() >= 2);
        assert!(view["verdict"].as_str().unwrap().contains("A is stronger than B."), "{view}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_matchs_cross_table_keeps_names_as_text_and_the_page_narrow() {
    let engines = format!(
        "--engine 'name={HOSTILE}' --engine textbook name={LONG} --engine alpha-beta 'name=a\"b]|`'"
    );
    for view in views_of(&format!("match {engines} --nodes 60 --games 4"), 0) {
        assert!(view["text"].as_str().unwrap().contains("a\"b]|`"));
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_queues_table_shows_elo_and_llr_without_a_sideways_scroll() {
    let lab = Lab::new();
    lab.write("plylab.toml", "baseline = ['textbook', 'nodes=20']\nseed = 1\ngames = 20");
    lab.run("try nodes=200 --simplify --name a_change_with_a_long_name").exits(3);
    for view in look_at(&lab, lab.read("results/queue/queue.html")) {
        assert_eq!([&view["overflow"], &view["table_overflow"]], [0, 0]);
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_game_steps_by_keys_and_by_touch_through_the_positions_that_were_played() {
    let lab = Lab::new();
    lab.run("match --each textbook --engine nodes=300 --engine nodes=20 --games 2 --out run")
        .exits(0);
    let kept = "--format positions --keep book,checks,captures,mates";
    let lines = lab.run(&format!("report run --game 2 {kept}")).exits(0).stdout;
    let pieces = |line: &str| {
        let fen: shakmaty::fen::Fen = line.split(" |").next().unwrap().parse().unwrap();
        let position: Chess = fen.into_position(shakmaty::CastlingMode::Standard).unwrap();
        let board = position.board().clone().into_iter();
        let mut pieces =
            Vec::from_iter(board.map(|(square, piece)| format!("{square}{}", piece.char())));
        pieces.sort();
        json!(pieces)
    };
    let played = Vec::from_iter(lines.lines().map(pieces));
    for view in look_at(&lab, lab.run("report run --game 2 --format html").exits(0).stdout) {
        assert_eq!(view["steps"]["each"].as_array().unwrap().split_last().unwrap().1, played);
        assert_eq!(view["steps"]["touched"], json!([6, 7, 6, 5].map(|ply| &played[ply])));
        assert_eq!(view["overflow"], 0);
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_table_that_is_wider_than_the_text_takes_the_window_before_it_scrolls() {
    let lab = Lab::new();
    let engines = String::from_iter(
        (1..=7).map(|it| format!(" --engine name=a_long_name_no_{it} nodes={it}")),
    );
    lab.run(&format!("match --each textbook {engines} --games 2 --max-moves 1 --out run")).exits(0);
    let desk = &look_at(&lab, lab.read("run/report.html"))[1];
    assert!(desk["widest_table"].as_f64().unwrap() > 1000.0, "{}", desk["widest_table"]);
    assert_eq!([&desk["overflow"], &desk["table_overflow"]], [0, 0]);
}
