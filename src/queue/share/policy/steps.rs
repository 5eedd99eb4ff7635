//! What to play next, and the plan of a shared run.

use super::{ChangeId, Entrant, Place, Policy, Step};
use crate::experiment::shared::stage::{Purpose, SharedPlan, SharedTest};
use crate::experiment::shared::{Design, MAX_CHANGES, SharedChange};
use crate::stats::{Sprt, USUAL_PAIRS, Verdict};

/// Of the changes that need engines of their own, so many share a run: they take 32 builds.
const MAX_BUILT_IN: usize = 16;
/// In a long queue, so many winners get their closing test without waiting for the rest.
const MAX_WINNERS: usize = 15;
const PRETEST_PAIRS: u64 = 8;
/// Fewer faulty pairs than this would leave many changes under suspicion.
const FAULTY_PAIRS_TO_TELL: u64 = 10;

/// What a stage asks of each change, whether shared or not.
pub struct Terms {
    /// In the order of the step's changes.
    pub sprts: Vec<Sprt>,
    pub pair_cap: Option<u64>,
    pub openings: u64,
    pub max_faults: u64,
}

impl Policy {
    /// The runs to play side by side; ask again when all have ended. None means nothing is left.
    ///
    /// Early stages go first, so that as many changes as can be share the dear ones.
    pub fn steps(&mut self) -> Vec<Step> {
        loop {
            let (peers, urgent) = self.peers();
            let at = |place| self.at(&peers[..urgent], place);
            let Some(first) = peers.first().map(|id| &self.entrants[id]) else { return Vec::new() };
            let (round, replays) = (first.last_round() + 1, at(Place::Replay));
            if !replays.is_empty() {
                return replays.into_iter().map(|change| Step::Alone { change, round }).collect();
            }
            let full = (0..round).rfind(|&round| at(Place::Round(round)).len() >= MAX_CHANGES);
            let earliest = (0..round).find(|&round| !at(Place::Round(round)).is_empty());
            let is_winner =
                |id: &&ChangeId| matches!(self.entrants[id].place, Place::Winner { .. });
            let winners: Vec<ChangeId> = peers.iter().filter(is_winner).copied().collect();
            if let Some(round) = full.or(earliest).filter(|_| winners.len() < MAX_WINNERS) {
                return self.round_steps(&peers, urgent, round);
            }
            match self.closing_group(&winners)[..] {
                [lone] => self.entrant(lone).confirm_alone(),
                ref changes => return vec![Step::Closing { changes: changes.to_vec() }],
            }
        }
    }

    /// The design of a pretest or a shared step, from its changes in order.
    pub fn design(&self, step: &Step, mut changes: Vec<SharedChange>) -> Design {
        let ids = step.changes();
        for (b, &id) in ids.iter().enumerate() {
            let clashing =
                (0..b).filter(|&a| matches!(step, Step::Pretest { .. }) || self.clash(ids[a], id));
            clashing.for_each(|a| SharedChange::separate(&mut changes, [a, b]));
        }
        Design::new(changes)
    }

    /// The plan of a pretest or a shared step, whose design has the step's changes in order.
    pub fn plan(&self, step: &Step, design: Design, terms: &Terms) -> SharedPlan {
        let changes = step.changes();
        let first = &self.entrants[&changes[0]];
        let (purpose, pair_cap) = match *step {
            Step::Shared { round, .. } if round == first.last_round() => {
                (Purpose::LastStage, terms.pair_cap)
            }
            Step::Shared { .. } => (Purpose::Screen, terms.pair_cap),
            _ => (Purpose::Pretest, Some(PRETEST_PAIRS)),
        };
        let carried = || changes.iter().map(|id| self.entrants[id].carried.as_ref());
        let first_opening = carried().flatten().map(|c| c.next_opening).max().unwrap_or(0);
        let new_end =
            if purpose == Purpose::Pretest { u64::MAX } else { first_opening + terms.openings };
        let entries = carried().zip(&terms.sprts).map(|(carried, &sprt)| SharedTest {
            sprt,
            carried: carried.map(|carried| carried.tally).unwrap_or_default(),
            pair_cap,
            end_of_book: carried.map_or(new_end, |carried| carried.end_of_book),
        });
        let is_awaited = |place: &usize| {
            purpose == Purpose::Pretest
                || self.entrants[&changes[*place]].priority == first.priority
        };
        let has_places_to_fill = self
            .at(&self.peers().0, first.place)
            .into_iter()
            .any(|id| !changes.contains(&id) && self.entrants[&id].may_share());
        let ends_at_undecided = match purpose {
            Purpose::Pretest => 0,
            _ if has_places_to_fill => changes.len() / 2,
            Purpose::Screen if design.engines.len() == 1 => 0,
            _ => 1.min(changes.len() - 1),
        };
        SharedPlan {
            entries: entries.collect(),
            purpose,
            first_opening,
            look_ahead: look_ahead(&terms.sprts[0]),
            ends_at_undecided,
            awaited: (0..changes.len()).filter(is_awaited).collect(),
            max_faulty_pairs: terms.max_faults.max(FAULTY_PAIRS_TO_TELL),
            design,
        }
    }

    /// The unfinished changes that have the baseline of the most urgent one, in the order of play,
    /// and how many of them have its priority. The rest only take part where that costs no games.
    fn peers(&self) -> (Vec<ChangeId>, usize) {
        let is_open = |entrant: &Entrant| !matches!(entrant.place, Place::Decided(_) | Place::Gone);
        let mut open: Vec<_> = self.entrants.iter().filter(|(_, e)| is_open(e)).collect();
        open.sort_by_key(|(_, entrant)| std::cmp::Reverse(entrant.priority));
        let Some(&(_, first)) = open.first() else { return (Vec::new(), 0) };
        open.retain(|(_, entrant)| entrant.baseline == first.baseline);
        let urgent = open.partition_point(|(_, entrant)| entrant.priority == first.priority);
        (open.into_iter().map(|(&id, _)| id).collect(), urgent)
    }

    fn at(&self, changes: &[ChangeId], place: Place) -> Vec<ChangeId> {
        changes.iter().copied().filter(|id| self.entrants[id].place == place).collect()
    }

    fn round_steps(&self, peers: &[ChangeId], urgent: usize, round: usize) -> Vec<Step> {
        let urgent = self.at(&peers[..urgent], Place::Round(round));
        let fit = self.at(peers, Place::Round(round));
        let mut built_in = 0;
        let mut changes: Vec<ChangeId> = (fit.into_iter())
            .filter(|id| self.entrants[id].may_share())
            .filter(|id| {
                let needs_engine = self.entrants[id].footprint.needs_engine;
                built_in += usize::from(needs_engine);
                !needs_engine || built_in <= MAX_BUILT_IN
            })
            .take(MAX_CHANGES)
            .collect();
        let has_company = |&a: &ChangeId| changes.iter().any(|&b| a != b && !self.clash(a, b));
        let (company, lonely): (Vec<_>, Vec<_>) = changes.iter().partition(|id| has_company(id));
        changes = company;

        let is_apart = |id: &&ChangeId| lonely.contains(*id) || !self.entrants[id].may_share();
        let apart = urgent.iter().filter(is_apart).take(MAX_CHANGES);
        let mut steps: Vec<Step> = apart.map(|&change| self.step_apart(change, round)).collect();
        if changes.iter().any(|id| urgent.contains(id)) {
            let new: Vec<_> =
                changes.iter().copied().filter(|id| !self.entrants[id].has_pretested).collect();
            if !new.is_empty() {
                return vec![Step::Pretest { changes: new, round }];
            }
            steps.insert(0, Step::Shared { changes, round });
        }
        steps
    }

    /// A change that has shared games goes on from their counts. But one that no other winner could
    /// join in a closing test would have to play the last stage again, so it does that at once.
    fn step_apart(&self, change: ChangeId, round: usize) -> Step {
        let entrant = &self.entrants[&change];
        let could_close = || self.partners(change).any(|other| !self.clash(change, other));
        if entrant.carried.is_some() && (round < entrant.last_round() || could_close()) {
            Step::Shared { changes: vec![change], round }
        } else {
            Step::Alone { change, round }
        }
    }

    /// The winners and the accepted changes that have this one's baseline, and so are not merged.
    fn partners(&self, change: ChangeId) -> impl Iterator<Item = ChangeId> {
        let baseline = &self.entrants[&change].baseline;
        self.entrants.iter().filter_map(move |(&id, other)| {
            let has_passed =
                matches!(other.place, Place::Winner { .. } | Place::Decided(Verdict::Accept));
            (has_passed && other.baseline == *baseline).then_some(id)
        })
    }

    /// The first winner, with all that the author could merge beside it.
    fn closing_group(&self, winners: &[ChangeId]) -> Vec<ChangeId> {
        let mut group = Vec::new();
        for id in winners.iter().copied().chain(self.partners(winners[0])) {
            if group.iter().all(|&taken| taken != id && !self.clash(taken, id)) {
                group.push(id);
            }
        }
        group.sort();
        group
    }
}

/// A sixteenth of a usual test, so that little is played beside changes that are decided.
fn look_ahead(sprt: &Sprt) -> u64 {
    let games = sprt.forecast(sprt.elo0, &USUAL_PAIRS).map_or(0.0, |forecast| forecast.games);
    ((games / 32.0) as u64).clamp(64, 1024)
}
