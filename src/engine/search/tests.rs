//! What the search as a whole promises.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use shakmaty::{Chess, Position};

use crate::chess::{SearchScore, parse_move};
use crate::engine::testing::{chess, params, random_positions, search, to_depth};
use crate::engine::{Engine, Limits, PARAMETERS, ParamKind, Params, bench_positions};

fn after_moves(fen: &str, moves: &str) -> Engine {
    let (mut position, mut engine) = (chess(fen), Engine::new(&Params::default()).unwrap());
    engine.new_game(&position);
    for word in moves.split_whitespace() {
        let played = parse_move(&position, word).unwrap();
        position.play_unchecked(played);
        engine.play(played);
    }
    engine
}

#[test]
fn alpha_beta_returns_the_score_of_minimax_under_random_orderings() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(3);
    let mut stages = ["hash", "good_captures", "killers", "history", "bad_captures"];
    for (index, position) in random_positions(9).iter().step_by(47).enumerate() {
        let leaf = format!("search.leaf={}", ["quiescence", "see", "static"][index % 3]);
        let depth = if position.board().occupied().count() <= 9 { 4 } else { 3 };
        let minimax = to_depth(&params(&format!("minimax {leaf}")), position, depth);
        for _ in 0..4 {
            stages.shuffle(&mut random);
            let tokens = format!(
                "alpha-beta {leaf} ordering.stages={} ordering.captures={} search.pv_first={} pvs.enabled={} search.aspiration_window={}",
                stages[..random.random_range(1..=5)].join("+"),
                ["see", "mvv_lva", "none"].choose(&mut random).unwrap(),
                random.random::<bool>(),
                random.random::<bool>(),
                [0, 10].choose(&mut random).unwrap(),
            );
            let pruned = to_depth(&params(&tokens), position, depth);
            assert_eq!(pruned.score, minimax.score, "{tokens} {position:?}");
        }
    }
}

/// The settings without which some other parameter does nothing.
const ENABLING: &[&str] = &[
    "pvs.enabled=true",
    "search.aspiration_window=10",
    "singular.enabled=true",
    "singular.double_extension=true",
    "ordering.history=butterfly+capture+continuation",
    "ordering.threats=true",
    "reverse_futility.enabled=true",
    "razoring.enabled=true",
    "probcut.enabled=true",
    "futility.enabled=true",
    "late_move_pruning.enabled=true",
    "history_pruning.enabled=true",
    "see_pruning.enabled=true",
    "eval.correction_history=true",
];

/// Limits that a shallow search never reaches.
const SMALLER_MATTERS: &[&str] =
    &["singular.hash_depth", "history.max_bonus", "hash.halfmove_limit", "hash.replace_margin"];

/// Other values of a parameter: each choice, or a number well away from this one.
fn other_values(key: &str, kind: ParamKind, now: &str) -> Vec<String> {
    let others: Vec<String> = match kind {
        _ if key.ends_with("max_depth") => vec!["1".into()],
        _ if key == "null_move.eval_divisor" || key == "search.extension_cap" => vec!["50".into()],
        _ if SMALLER_MATTERS.contains(&key) => vec!["0".into()],
        ParamKind::Bool => vec!["true".into(), "false".into()],
        ParamKind::Integer { max, .. } => {
            vec![(now.parse::<i32>().unwrap() * 2 + 2).min(max).to_string()]
        }
        ParamKind::Float { .. } => vec![(now.parse::<f64>().unwrap() + 0.1).to_string()],
        ParamKind::Choice(names) | ParamKind::Table(names) => {
            names.iter().map(|&name| name.into()).collect()
        }
        ParamKind::List(names) => names.iter().chain(&["none"]).map(|&name| name.into()).collect(),
    };
    others.into_iter().filter(|value| value != now).collect()
}

#[test]
fn each_parameter_changes_the_tree_of_some_position() {
    let mut positions = bench_positions();
    positions.insert(1, chess("8/5k2/3p4/1p1P1p2/1P3P2/4K3/8/8 w - -"));
    let tree = |params: &Params, position| {
        let last = to_depth(params, position, 7);
        (last.nodes, last.score)
    };
    let all_on = format!("textbook {} singular.min_depth=4", ENABLING.join(" "));
    let base = params(&all_on);
    let trees: Vec<_> = positions.iter().map(|position| tree(&base, position)).collect();
    // These need a search that fills the table or is broken off, and have their own tests.
    let apart = ["hash.size_mb", "pvs.keep_fail_high"];
    for known in PARAMETERS
        .iter()
        .filter(|known| !apart.contains(&known.key) && !known.key.starts_with("time."))
    {
        for value in other_values(known.key, known.kind, &base.get(known.key).unwrap()) {
            let changed = params(&format!("{all_on} {}={value}", known.key));
            let mut endings_first = positions.iter().zip(&trees).rev();
            let differs =
                endings_first.any(|(position, before)| tree(&changed, position) != *before);
            assert!(differs, "{}={value} changes nothing", known.key);
        }
    }
}

#[test]
fn the_size_of_the_hash_table_changes_a_long_search() {
    let sized =
        |mb| to_depth(&params(&format!("textbook hash.size_mb={mb}")), &Chess::new(), 11).nodes;
    assert_ne!(sized(1), sized(4));
}

#[test]
fn a_kept_fail_high_more_often_gives_the_move_that_the_finished_iteration_would() {
    let [dropping, keeping] = [false, true]
        .map(|keeps| params(&format!("textbook pvs.enabled=true pvs.keep_fail_high={keeps}")));
    let mut agreed = [0, 0];
    for position in bench_positions() {
        let [begun, finished] = [3, 4].map(|depth| to_depth(&dropping, &position, depth));
        assert_eq!(to_depth(&keeping, &position, 4).nodes, finished.nodes);
        for nodes in (begun.nodes..finished.nodes).step_by(50) {
            for (agreed, params) in agreed.iter_mut().zip([&dropping, &keeping]) {
                let mut engine = Engine::new(params).unwrap();
                engine.new_game(&position);
                *agreed +=
                    u32::from(search(&mut engine, Limits::nodes(nodes)).best == finished.best);
            }
        }
    }
    assert!(agreed[1] > agreed[0], "{agreed:?}");
}

#[test]
fn a_node_limit_is_exact_and_even_one_node_gives_a_legal_move() {
    let mut engine = Engine::new(&Params::default()).unwrap();
    for (position, &limit) in random_positions(3).iter().zip([0, 1, 2, 30, 1500].iter().cycle()) {
        engine.set_position(position);
        let last = search(&mut engine, Limits::nodes(limit));
        assert!(last.best.to_move(position).is_ok());
        assert!(last.nodes == limit || (last.nodes < limit && last.depth == 100), "{last:?}");
    }
}

#[test]
fn a_new_game_plays_as_a_new_engine_does_whatever_came_before() {
    let everything = params(
        "default eval.network=true history.deep_continuation=true correction_history.non_pawn=true correction_history.continuation=true lmr.base=2",
    );
    let mut used = Engine::new(&everything).unwrap();
    for params in [params("textbook"), everything.clone(), Params::default(), everything] {
        search(&mut used, Limits::nodes(8000));
        used.configure(&params).unwrap();
        used.new_game(&Chess::new());
        let (old, new) = (
            search(&mut used, Limits::nodes(8000)),
            search(&mut Engine::new(&params).unwrap(), Limits::nodes(8000)),
        );
        assert_eq!((old.best, old.score, old.depth), (new.best, new.score, new.depth));
    }
}

#[test]
fn mates_are_counted_in_moves_for_either_side() {
    for preset in ["default", "textbook", "alpha-beta"] {
        for (fen, moves) in [
            ("6k1/5ppp/8/8/8/8/8/R3K3 w - -", 1),
            ("7k/8/8/8/8/8/R7/1R2K3 w - -", 2),
            ("7k/R7/8/8/8/8/8/1R2K3 b - -", -1),
        ] {
            assert_eq!(
                to_depth(&params(preset), &chess(fen), 8).score,
                Some(SearchScore::Mate(moves)),
                "{preset} {fen}"
            );
        }
    }
}

#[test]
fn a_forced_line_is_followed_further_and_its_sacrifice_is_not_pruned() {
    // Philidor's legacy: Nf7+ Kg8, Nh6+ Kh8, Qg8+ Rxg8, Nf7 mate.
    let position = chess("3r3k/pp4pp/8/6N1/2Q5/8/1q4PP/7K w - -");
    for (tokens, finds_mate) in [
        ("search.single_reply_extension=false", false),
        ("search.single_reply_extension=true", true),
        ("search.single_reply_extension=true see_pruning.enabled=true", false),
        (
            "search.single_reply_extension=true see_pruning.enabled=true see_pruning.spare_checks=true",
            true,
        ),
    ] {
        let params = params(&format!("alpha-beta search.check_extension=true {tokens}"));
        assert_eq!(
            to_depth(&params, &position, 3).score == Some(SearchScore::Mate(4)),
            finds_mate,
            "{tokens}"
        );
    }
}

#[test]
fn a_singular_move_makes_the_line_longer_than_the_depth() {
    let longest_line = |tokens: &str| {
        let params = params(&format!("textbook search.leaf=see singular.min_depth=3 {tokens}"));
        let (mut engine, mut longest) = (Engine::new(&params).unwrap(), 0);
        for position in bench_positions() {
            engine.new_game(&position);
            engine.search_lines(
                &[],
                &Limits::depth(6),
                &false.into(),
                &false.into(),
                &mut |_, line| {
                    longest = longest.max(line.count());
                },
            );
        }
        longest
    };
    assert_eq!(longest_line(""), 6);
    assert!(longest_line("singular.enabled=true") > 6);
}

#[test]
fn razoring_probcut_and_history_pruning_each_save_nodes() {
    let nodes = |tokens: &str| -> u64 {
        let params = params(&format!(
            "textbook pvs.enabled=true pvs.no_hash_cutoff=true \
             pvs.no_null_move=true pvs.no_pruning=true {tokens}"
        ));
        bench_positions().iter().map(|position| to_depth(&params, position, 7).nodes).sum()
    };
    let plain = nodes("");
    for heuristic in ["razoring", "probcut", "history_pruning"] {
        assert!(nodes(&format!("{heuristic}.enabled=true")) < plain, "{heuristic}");
    }
}

#[test]
fn mate_on_the_hundredth_half_move_is_mate_and_a_later_one_a_draw() {
    let score = |fen| to_depth(&Params::default(), &chess(fen), 6).score;
    assert_eq!(score("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80"), Some(SearchScore::Mate(1)));
    assert_eq!(score("7k/8/8/8/8/8/R7/1R2K3 w - - 99 80"), Some(SearchScore::Centipawns(0)));
}

#[test]
fn a_lost_side_takes_a_third_repetition_although_en_passant_seemed_possible() {
    let fen = "6k1/1p2p1rp/rP1pR3/2pP1pP1/p1P2P1P/R5K1/8/8 b - -";
    let mut engine = after_moves(fen, "h5 Rh6 Rh7 Re6 Rg7 Rh6 Rh7 Re6");
    let repeats =
        parse_move(&chess("6k1/1p2p2r/rP1pR3/2pP1pPp/p1P2P1P/R5K1/8/8 b - -"), "Rg7").unwrap();
    let limits = Limits::depth(1);
    let last = engine
        .search_lines(&[repeats], &limits, &false.into(), &false.into(), &mut |_, _| {})
        .unwrap();
    assert_eq!(last.score, Some(SearchScore::Centipawns(0)));

    let mut engine = after_moves("6nk/8/8/8/8/8/Q7/K7 w - -", "Qa3 Nf6 Qa2 Ng8 Qa3 Nf6 Qa2");
    let last = search(&mut engine, Limits::nodes(2000));
    assert_eq!(
        (last.best.to_string(), last.score),
        ("f6g8".into(), Some(SearchScore::Centipawns(0)))
    );
}

#[test]
fn only_a_static_leaf_takes_a_guarded_pawn_with_the_queen() {
    let position = chess("4k3/8/2p5/3p4/8/8/7P/3QK3 w - -");
    for (leaf, takes) in [("static", true), ("see", false), ("quiescence", false)] {
        let best = to_depth(&params(&format!("textbook search.leaf={leaf}")), &position, 1).best;
        assert_eq!(best.to_string() == "d1d5", takes, "{leaf}");
    }
}
