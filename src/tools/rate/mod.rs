//! `plylab rate`: one rating list from any runs and PGN files.

mod games;
mod pgn;
mod players;
pub mod report;
mod runs;

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::control::Control;
use crate::input::did_you_mean;
use crate::stats::{Rating, Results};
use games::GamePool;
pub use games::LeftOut;

/// The rating difference at which the logistic Elo scale expects a score of 76%.
const LOGISTIC_SCALE: f64 = 200.240_940_227_674;

pub struct RateRequest {
    pub sources: Vec<PathBuf>,
    pub anchors: Vec<Anchor>,
    /// Whether an engine is one player under all the limits of its runs.
    pub pool_limits: bool,
    /// The rating difference for a score of 76%.
    pub scale: Option<f64>,
}

/// An engine whose rating is given.
#[derive(Clone)]
pub struct Anchor {
    pub name: String,
    pub elo: f64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RatingList {
    /// Group by group, and best first in each; last, the engines of no group.
    pub standings: Vec<RatedEngine>,
    /// The number of games used, and of groups.
    pub games: u64,
    pub groups: usize,
    /// The games that were not used.
    pub left_out: LeftOut,
    /// What a reader of the numbers must know, as sentences.
    pub notes: Vec<String>,
    /// The anchor of each group, if it has one.
    #[serde(skip)]
    pub anchors: Vec<Option<Anchor>>,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RatedEngine {
    pub name: String,
    pub games: u64,
    pub points: f64,
    #[serde(flatten)]
    pub rating: Rating,
}

impl FromStr for Anchor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let split = text.rsplit_once('=').and_then(|(name, elo)| {
            let elo = elo.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1e6)?;
            Some(Self { name: name.trim().into(), elo })
        });
        split.context("expected NAME=ELO, as in Glaurung=2900")
    }
}

pub fn rate(request: &RateRequest, control: &Control) -> Result<RatingList> {
    let mut pool = GamePool::read(&request.sources, request.pool_limits, control)?;
    let names = pool.players.names();
    let results = Results::new(names.len(), std::mem::take(&mut pool.games));
    let mut engines: Vec<_> =
        names.into_iter().map(|name| RatedEngine { name, ..RatedEngine::default() }).collect();
    for met in &results.pairings {
        let points = [met.half_points, 2 * met.games - met.half_points];
        for (engine, half_points) in met.engines.into_iter().zip(points) {
            engines[engine].games += met.games;
            engines[engine].points += half_points as f64 / 2.0;
        }
    }
    let anchors = place_anchors(&request.anchors, &results.groups(), &engines, &pool)?;
    let anchored: Vec<_> = anchors.iter().flatten().map(|&(engine, _)| engine).collect();
    for (engine, rating) in engines.iter_mut().zip(results.ratings(&anchored)) {
        engine.rating = rating;
    }

    let anchor = |(engine, elo): (usize, f64)| Anchor { name: engines[engine].name.clone(), elo };
    let anchors: Vec<_> = anchors.into_iter().map(|placed| placed.map(anchor)).collect();
    let stretch = request.scale.map_or(1.0, |scale| scale / LOGISTIC_SCALE);
    for RatedEngine { rating, .. } in &mut engines {
        let anchor = rating.group.and_then(|group| anchors[group - 1].as_ref());
        let elos = [&mut rating.elo, &mut rating.elo_at_least, &mut rating.elo_at_most];
        for elo in elos.into_iter().flatten() {
            *elo = *elo * stretch + anchor.map_or(0.0, |anchor| anchor.elo);
        }
        rating.elo_error = rating.elo_error.map(|error| error * stretch);
    }
    engines.retain(|engine| engine.games > 0);
    engines.sort_by(|a, b| {
        let group = |engine: &RatedEngine| engine.rating.group.unwrap_or(usize::MAX);
        let by_merit = group(a).cmp(&group(b)).then(b.merit().total_cmp(&a.merit()));
        by_merit.then_with(|| a.name.cmp(&b.name))
    });
    let games = results.pairings.iter().map(|met| met.games).sum();
    let mut notes = report::notes(&engines, anchors.len());
    notes.extend(pool.notes(results.replayed_games()));
    let (groups, left_out) = (anchors.len(), pool.left_out);
    Ok(RatingList { standings: engines, games, groups, left_out, notes, anchors })
}

impl RatedEngine {
    /// Orders the engines of one group.
    fn merit(&self) -> f64 {
        const FAR: f64 = 1e9;
        let Rating { elo, elo_at_least, elo_at_most, .. } = self.rating;
        let bound = elo_at_least.map(|elo| elo + FAR).or(elo_at_most.map(|elo| elo - FAR));
        elo.or(bound).unwrap_or(self.points / self.games as f64)
    }
}

/// For each group, its anchor's engine and rating. A name that plays under several limits anchors
/// the group of each.
fn place_anchors(
    anchors: &[Anchor],
    groups: &[Vec<usize>],
    engines: &[RatedEngine],
    pool: &GamePool,
) -> Result<Vec<Option<(usize, f64)>>> {
    let mut placed: Vec<Option<(usize, f64)>> = vec![None; groups.len()];
    for Anchor { name, elo } in anchors {
        let named = match engines.iter().position(|engine| engine.name == *name) {
            Some(engine) => vec![engine],
            None => pool.players.with_plain_name(name),
        };
        let hint = || did_you_mean(name, engines.iter().map(|engine| &engine.name));
        ensure!(!named.is_empty(), "--anchor: no engine is named {name:?}{}", hint());
        let in_group =
            |&engine: &usize| Some((engine, groups.iter().position(|it| it.contains(&engine))?));
        let rated: Vec<_> = named.iter().filter_map(in_group).collect();
        ensure!(
            !rated.is_empty(),
            "--anchor: {name:?} has no finite rating, since one side won every game in each of its \
             pairings; choose another engine"
        );
        for (engine, group) in rated {
            if let Some((earlier, _)) = placed[group].replace((engine, *elo)) {
                let [earlier, later] = [earlier, engine].map(|engine| &engines[engine].name);
                bail!(
                    "--anchor: the games compare {earlier:?} with {later:?}, so anchor only one of them"
                );
            }
        }
    }
    Ok(placed)
}
