//! Bisections of simulated histories, through the real experiment.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::run::experiment::Fold;
use crate::stats::Model;
use crate::stats::simulation::{MOSTLY_LEVEL, PairSource, Shape, TYPICAL, is_within, rng, trials};

const COMMITS: usize = 64;
const ONE: (usize, usize) = (1, COMMITS);

/// Commit 0 is the good end.
#[derive(Default)]
struct History {
    /// The normalized Elo that each commit loses against its parent.
    drops: Vec<f64>,
    unbuildable: Vec<usize>,
    crashing: Vec<usize>,
    /// The results between two commits with no drop between them.
    shape_of_equals: Shape,
}

impl History {
    fn with_drops(drops: impl IntoIterator<Item = (usize, f64)>) -> Self {
        Self::of_length(COMMITS, drops)
    }

    fn of_length(commits: usize, drops: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let drops_of_none = vec![0.0; commits + 1];
        let mut history =
            Self { drops: drops_of_none, shape_of_equals: TYPICAL, ..Self::default() };
        drops.into_iter().for_each(|(commit, drop)| history.drops[commit] += drop);
        history
    }

    /// Each commit's engine has the commit's number.
    fn state(&self, commit: usize) -> CommitState {
        match self.unbuildable.contains(&commit) {
            true => CommitState::Unusable { reason: String::new() },
            false => CommitState::Built { engine: commit },
        }
    }

    fn plan(&self) -> BisectPlan {
        let commit = |index| BisectCommit {
            hash: String::new(),
            subject: String::new(),
            state: self.state(index),
        };
        let sprt = Sprt::new(0.0, 5.0, 0.05, 0.05, Model::Normalized).unwrap();
        let commits = (0..self.drops.len()).map(commit).collect();
        BisectPlan { commits, sprt, speed_ratios: Vec::new(), finds_every_drop: true }
    }

    fn source(&self, [older, newer]: [usize; 2]) -> PairSource {
        let drop: f64 = self.drops[older + 1..=newer].iter().sum();
        let shape = if drop == 0.0 { self.shape_of_equals } else { TYPICAL };
        PairSource::new(shape, Model::Normalized, drop)
    }

    fn pair(&self, commits: [usize; 2], source: &PairSource, rng: &mut Pcg64Mcg) -> Outcome {
        let crasher = commits.iter().position(|commit| self.crashing.contains(commit));
        Outcome::Pair(PairSummary::simulated(source.draw(rng), crasher))
    }

    fn start(&self) -> Bisect {
        Bisect::new(self.plan(), None, CountingRules::AMPLE)
    }

    fn play(&self, mut bisect: Bisect, rng: &mut Pcg64Mcg) -> Bisect {
        self.play_until(&mut bisect, rng, |_| false);
        bisect
    }

    fn play_until(&self, bisect: &mut Bisect, rng: &mut Pcg64Mcg, is_enough: fn(&Bisect) -> bool) {
        let mut sources = BTreeMap::new();
        while !bisect.is_finished() && !is_enough(bisect) {
            let commits = commits_of(&bisect.next_job().unwrap());
            let source = sources.entry(commits).or_insert_with(|| self.source(commits));
            bisect.record(&self.pair(commits, source, rng));
        }
    }
}

fn named(bisect: &Bisect) -> Vec<[usize; 2]> {
    bisect.culprits().iter().map(|culprit| culprit.commits).collect()
}

fn commits_of(job: &Job) -> [usize; 2] {
    let Job::Pair { seats, .. } = job else { unreachable!() };
    seats.each_ref().map(|seat| seat.engine)
}

/// Of so many histories, each with culprits at random among its commits: in how many just those are
/// named, and the mean games from the test of the ends to the first name.
fn find_culprits(
    (count, seed): (u32, u64),
    (culprits, commits): (usize, usize),
    history: impl Fn(&[usize], &mut Pcg64Mcg) -> History,
) -> (u32, u64) {
    let (mut rng, mut found, mut blamed, mut sums) = (rng(seed), 0, 0, [0; 3]);
    for _ in 0..count {
        let drawn = rand::seq::index::sample(&mut rng, commits, culprits);
        let drawn: Vec<_> = drawn.iter().map(|at| at + 1).collect();
        let history = history(&drawn, &mut rng);
        let games = |bisect: &Bisect| 2 * (bisect.jobs.counted() - bisect.ends.score.played());
        let mut bisect = history.start();
        history.play_until(&mut bisect, &mut rng, |bisect| !bisect.culprits().is_empty());
        let to_the_first = games(&bisect);
        let bisect = history.play(bisect, &mut rng);
        let is_right = |&[older, newer]: &[usize; 2]| newer == older + 1 && drawn.contains(&newer);
        let are_right = named(&bisect).iter().all(is_right);
        found += u32::from(are_right && named(&bisect).len() == culprits);
        blamed += u32::from(!are_right);
        let builds = bisect.records.iter().filter(|record| record.is_built).count() as u64;
        sums.iter_mut()
            .zip([to_the_first, games(&bisect), builds])
            .for_each(|(sum, it)| *sum += it);
    }
    let [to_the_first, games, builds] = sums.map(|sum| sum / u64::from(count));
    println!(
        "{culprits} among {commits}: {found} of {count} found, {blamed} blamed another; after the \
         ends {to_the_first} games to the first and {games} in all, and {builds} builds"
    );
    assert!(is_within(blamed, count, 0.05));
    (found, to_the_first)
}

/// Of so many bisections: how many name a commit.
fn name_commits(count: u32, seed: u64, history: impl Fn(&mut Pcg64Mcg) -> History) -> u32 {
    let (mut rng, mut stops, mut games) = (rng(seed), BTreeMap::<_, u32>::new(), 0);
    for _ in 0..count {
        let history = history(&mut rng);
        let bisect = history.play(history.start(), &mut rng);
        *stops.entry(format!("{:?}", bisect.stop.unwrap())).or_default() += 1;
        games += 2 * bisect.jobs.counted();
    }
    println!("{stops:?}, with {} games in all", games / u64::from(count));
    stops.get("Found").copied().unwrap_or(0)
}

#[test]
fn a_drop_of_30_among_64_commits_is_found_93_times_in_100_within_8000_games() {
    let count = trials(100);
    let (found, games) =
        find_culprits((count, 221), ONE, |culprit, _| History::with_drops([(culprit[0], 30.0)]));
    assert!(100 * found >= 93 * count && games <= 8000);
}

#[test]
fn a_drop_is_found_among_commits_that_play_alike_or_vary_a_little_or_do_not_build() {
    let count = trials(10);
    let alike = |culprit: &[usize], _: &mut _| History {
        shape_of_equals: MOSTLY_LEVEL,
        ..History::with_drops([(culprit[0], 30.0)])
    };
    let varying = |culprit: &[usize], rng: &mut Pcg64Mcg| {
        let others = (1..=COMMITS).map(|commit| (commit, rng.random_range(-1.5..1.5)));
        History::with_drops(others.chain([(culprit[0], 40.0)]))
    };
    let broken = |culprit: &[usize], rng: &mut Pcg64Mcg| {
        let others = (1..COMMITS).filter(|commit| ![culprit[0] - 1, culprit[0]].contains(commit));
        let unbuildable = others.filter(|_| rng.random_bool(0.3)).collect();
        History { unbuildable, ..History::with_drops([(culprit[0], 30.0)]) }
    };
    let huge = |culprit: &[usize], _: &mut _| History::with_drops([(culprit[0], 500.0)]);
    for (found, _) in [
        find_culprits((count, 222), ONE, alike),
        find_culprits((count, 223), ONE, varying),
        find_culprits((count, 224), ONE, broken),
        find_culprits((count, 225), ONE, huge),
    ] {
        assert!(is_within(count - found, count, 0.07));
    }
}

#[test]
fn each_of_several_drops_is_named() {
    let count = trials(20);
    for (commits, drops) in [
        (8, &[30.0; 2][..]),
        (8, &[200.0; 2]),
        (8, &[60.0; 8]),
        (COMMITS, &[30.0; 2]),
        (COMMITS, &[200.0, 30.0]),
        (COMMITS, &[50.0; 5]),
    ] {
        let history = |culprits: &[usize], _: &mut _| {
            History::of_length(commits, culprits.iter().copied().zip(drops.iter().copied()))
        };
        let (found, _) = find_culprits((count, 229), (drops.len(), commits), history);
        assert!(is_within(count - found, count, 0.07), "{drops:?} among {commits}");
    }
}

#[test]
fn a_cap_after_the_first_of_two_drops_keeps_its_name_and_gives_no_verdict() {
    let history = History::of_length(8, [(2, 100.0), (7, 100.0)]);
    let mut first = history.start();
    history.play_until(&mut first, &mut rng(12), |bisect| !bisect.culprits().is_empty());
    let capped = Bisect::new(history.plan(), Some(first.jobs.counted()), CountingRules::AMPLE);
    let capped = history.play(capped, &mut rng(12));
    assert!(matches!(named(&capped)[..], [[1, 2] | [6, 7]]));
    assert_eq!((capped.stop, capped.verdict()), (Some(BisectStop::Cap), Some(Verdict::Undecided)));
}

#[test]
fn with_no_drop_a_commit_is_named_at_most_5_times_in_100() {
    let count = trials(20);
    assert!(100 * name_commits(count, 226, |_| History::with_drops([])) <= 5 * count);
}

#[test]
fn a_slow_slide_is_not_blamed_on_one_commit() {
    let count = trials(10);
    for width in [COMMITS, 24, 10] {
        let slide = |rng: &mut Pcg64Mcg| {
            let first = rng.random_range(1..=COMMITS + 1 - width);
            History::with_drops((first..first + width).map(|commit| (commit, 30.0 / width as f64)))
        };
        assert!(is_within(name_commits(count, 227, slide), count, 0.05));
    }
    let scattered = |rng: &mut Pcg64Mcg| {
        History::with_drops((0..10).map(|_| (rng.random_range(1..=COMMITS), 3.0)))
    };
    assert!(is_within(name_commits(count, 228, scattered), count, 0.05));
}

#[test]
fn a_drop_among_commits_that_cannot_be_played_is_given_as_their_range() {
    let history = History {
        unbuildable: vec![20, 21],
        crashing: vec![22],
        ..History::with_drops([(21, 100.0)])
    };
    let bisect = history.play(history.start(), &mut rng(9));
    assert_eq!((bisect.stop, named(&bisect)), (Some(BisectStop::Found), vec![[19, 23]]));
    assert_eq!(bisect.verdict(), Some(Verdict::Undecided));
}

#[test]
fn crashes_name_a_commit_only_where_faults_count() {
    let history = History { crashing: (40..=COMMITS).collect(), ..History::with_drops([]) };
    assert_eq!(history.play(history.start(), &mut rng(10)).stop, Some(BisectStop::Faults));
    let rules = CountingRules { counting: Counting::CheckedWithFaults, ..CountingRules::AMPLE };
    // Between two that crash, the older one loses here, which must not mislead either.
    let bisect = history.play(Bisect::new(history.plan(), None, rules), &mut rng(10));
    assert_eq!((bisect.stop, named(&bisect)), (Some(BisectStop::Found), vec![[39, 40]]));
}

#[test]
fn a_cap_or_the_end_of_the_book_leaves_it_undecided() {
    let history = History::with_drops([(9, 30.0)]);
    for (cap, openings, stop) in
        [(Some(1500), 9999, BisectStop::Cap), (None, 1500, BisectStop::OutOfOpenings)]
    {
        let bisect = history
            .play(Bisect::new(history.plan(), cap, CountingRules::of_book(openings)), &mut rng(11));
        assert_eq!((bisect.stop, bisect.jobs.counted()), (Some(stop), 1500));
        assert_eq!(bisect.verdict(), Some(Verdict::Undecided));
    }
}

#[test]
fn the_jobs_depend_neither_on_the_look_ahead_nor_on_when_commits_were_built() {
    let history = History { unbuildable: vec![31, 32, 33], ..History::with_drops([(45, 80.0)]) };
    let jobs = |plan: &BisectPlan, look_ahead| {
        let mut fold =
            Fold::new(Box::new(Bisect::new(plan.clone(), None, CountingRules::AMPLE)), COMMITS + 1);
        let mut counted = Vec::new();
        while !fold.experiment.is_finished() {
            while let Some((index, job)) = fold.issue(look_ahead) {
                let commits = commits_of(&job);
                fold.put(index, history.pair(commits, &history.source(commits), &mut rng(index)));
            }
            counted.push(fold.count().unwrap().unwrap().0);
        }
        (counted, fold.experiment.stop)
    };
    let (whole, mut plan, mut builds) = (jobs(&history.plan(), 1), history.plan(), 0);
    plan.commits[1..COMMITS].iter_mut().for_each(|commit| commit.state = CommitState::NotTried);
    while let (so_far, Some(BisectStop::NeedsBuild(commit))) = jobs(&plan, 500) {
        assert!(whole.0.starts_with(&so_far));
        plan.commits[commit].state = history.state(commit);
        builds += 1;
    }
    assert_eq!(jobs(&plan, 500), whole);
    assert!((4..32).contains(&builds), "{builds}");
}
