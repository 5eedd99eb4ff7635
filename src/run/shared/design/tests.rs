use super::*;

/// `b` is a branch and `s` a setting; each pair of places in `clashes` takes turns.
pub fn of_kinds(kinds: &str, clashes: &[(usize, usize)]) -> Vec<SharedChange> {
    let one = |(change, kind): (usize, char)| SharedChange {
        name: format!("{kind}{change}"),
        overrides: (kind == 's')
            .then(|| (format!("key{change}"), "1".into()))
            .into_iter()
            .collect(),
        needs_engine: kind == 'b',
        ..SharedChange::default()
    };
    let mut changes: Vec<SharedChange> = kinds.chars().enumerate().map(one).collect();
    clashes.iter().for_each(|&(a, b)| SharedChange::separate(&mut changes, [a, b]));
    changes
}

fn pairs(design: &Design, wanted: ChangeSet) -> Vec<Sides> {
    (0..4000).map(|index| design.sides(7, index, wanted)).collect()
}

fn sign([first, second]: Sides, change: usize) -> i32 {
    i32::from(first.contains(change)) - i32::from(second.contains(change))
}

#[test]
fn seven_or_eight_branches_need_sixteen_engines_and_settings_need_none() {
    for (kinds, engines) in
        [("sssss", 1), ("bs", 2), ("bb", 4), ("bbbbbbb", 16), ("bbbbbbbbss", 16)]
    {
        assert_eq!(Design::new(of_kinds(kinds, &[])).engines.len(), engines, "{kinds}");
    }
}

#[test]
fn any_two_changes_are_on_the_same_side_as_often_as_on_opposite_sides() {
    let design = Design::new(of_kinds("bbbbbsssss", &[(0, 1), (1, 5), (6, 7), (7, 8)]));
    let pairs = pairs(&design, design.all());
    for a in 0..10 {
        assert!(pairs.iter().map(|&sides| sign(sides, a)).sum::<i32>().abs() < 250);
        for b in 0..a {
            let agreement: i32 = pairs.iter().map(|&sides| sign(sides, a) * sign(sides, b)).sum();
            assert!(agreement.abs() < 250, "{a} and {b}: {agreement}");
        }
    }
}

#[test]
fn the_sides_of_one_pair_say_nothing_of_the_next() {
    let design = Design::new(of_kinds("sssbb", &[]));
    let agree = |seed, index| {
        let sides = design.sides(seed, index, design.all());
        sign(sides, 1) == sign(sides, 3)
    };
    let streaks = (0..6400).filter(|&seed| (0..6).all(|index| agree(seed, index))).count();
    assert!((70..130).contains(&streaks), "{streaks}");
}

#[test]
fn changes_that_clash_take_turns_and_the_others_play_every_pair() {
    let clashes = [(0, 1), (3, 4), (4, 5), (3, 5)];
    let design = Design::new(of_kinds("bbbssss", &clashes));
    let playing: Vec<_> = pairs(&design, design.all()).iter().map(|&[a, b]| a | b).collect();
    for (a, b) in clashes {
        assert!(playing.iter().all(|set| !(set.contains(a) && set.contains(b))));
    }
    for (change, share) in [0.5, 0.5, 1.0, 0.333, 0.333, 0.333, 1.0].into_iter().enumerate() {
        let played = playing.iter().filter(|set| set.contains(change)).count() as f64 / 4000.0;
        assert!((played - share).abs() < 0.03, "{change} played {played}");
    }
}

#[test]
fn a_setting_that_is_no_longer_wanted_leaves_and_gives_up_its_turns() {
    let design = Design::new(of_kinds("bbss", &[(0, 1), (2, 3)]));
    let wanted = [1, 3].into_iter().collect();
    assert!(pairs(&design, wanted).iter().all(|&[first, second]| first | second == wanted));
}

#[test]
fn each_seat_has_exactly_the_changes_of_its_side() {
    let design = Design::new(of_kinds("bsbsbs", &[(0, 1)]));
    for sides in pairs(&design, design.all()).into_iter().take(200) {
        let Job::Pair { seats, .. } = design.job(sides, 0) else { unreachable!() };
        for (seat, side) in seats.iter().zip(sides) {
            let set = seat.overrides.iter().map(|(key, _)| key[3..].parse().unwrap()).collect();
            assert_eq!(design.engines[seat.engine] | set, side);
            assert_eq!(design.side(seat), side);
        }
    }
}
