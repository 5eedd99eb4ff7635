//! `plylab plan`.

use serde_json::Value;

use crate::support::common::{Lab, number};

/// The figures are Wald's for a walk between ±ln 19, with steps of 5 normalized Elo.
#[test]
fn the_default_bounds_cost_what_theory_says() {
    let plan = Lab::new().run("plan --no-trial --elo 0,2.5,5 --json").exits(0).json();
    let expected = [(25_600.0, 0.05), (41_900.0, 0.5), (25_600.0, 0.95)];
    assert_eq!(plan["strengths"].as_array().unwrap().len(), expected.len());
    for (strength, (games, chance)) in plan["strengths"].as_array().unwrap().iter().zip(expected) {
        assert!((number(&strength["games"]) / games - 1.0).abs() < 0.015, "{strength}");
        assert!((number(&strength["accept_chance"]) - chance).abs() < 0.002, "{strength}");
        assert_eq!(strength["hours"], Value::Null);
    }
    assert!((110_000.0..113_000.0).contains(&number(&plan["worst_case_games"])));
}

#[test]
fn level_pairs_make_logistic_bounds_cheaper_in_step_with_their_variance() {
    let lab = Lab::new();
    let games = |pairs: &str| {
        let plan =
            format!("plan --no-trial --model logistic --elo -1 --pentanomial {pairs} --json");
        number(&lab.run(&plan).exits(0).json()["strengths"][0]["games"])
    };
    assert!((games("0,400,200,400,0") / games("0,100,800,100,0") - 4.0).abs() < 0.1);
}

#[test]
fn a_trial_turns_games_into_hours_and_leaves_no_run() {
    let lab = Lab::new();
    let plan = "plan --candidate textbook --nodes 100 --trial 100ms --threads 2 --sprt -5,0";
    let json = lab.run(&format!("{plan} --json")).exits(0).json();
    let (strength, speed) = (&json["strengths"][0], number(&json["games_per_second"]));
    let games = number(&strength["hours"]) * 3600.0 * speed;
    assert!(speed > 0.0 && (games - number(&strength["games"])).abs() < 1.0);
    let text = lab.run(plan).exits(0).stdout;
    assert!(text.contains("Time") && text.contains("nodes=100") && text.contains("2 threads"));
    assert!(!lab.path("results").exists());
}

#[test]
fn the_help_points_to_the_flags_of_test_and_does_not_repeat_them() {
    let help = Lab::new().run("plan --help").exits(0).stdout;
    assert!(help.contains("--trial") && help.contains("every flag of `plylab test`"), "{help}");
    assert!(!help.contains("--resign"), "{help}");
}

#[test]
fn bad_input_is_refused() {
    let lab = Lab::new();
    lab.run("plan --sprt 5,5").refused(&["must rise"]);
    lab.run("plan --elo nan").refused(&["--elo"]);
    lab.run("plan --pentanomial 0,0,0,0,0").refused(&["no pairs"]);
    lab.run("plan --candidate textbok").refused(&["did you mean \"textbook\""]);
}
