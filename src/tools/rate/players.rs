//! Who is who in a rating list.
//!
//! A PGN file knows a player by its name alone. A run also knows its program, settings and limit,
//! so it tells apart two engines of one name, and finds one engine under two names that plylab made.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::game::{EngineKind, EngineSpec, Override};
use crate::input::words;
use crate::request::{EngineSetting, Tokens};

const MAX_PLAYERS: usize = 10_000;

#[derive(Default)]
pub struct RatedPlayers {
    players: Vec<RatedPlayer>,
    by_name: HashMap<String, Vec<usize>>,
    /// The names that runs gave a player, whether or not it is listed under them.
    aliases: HashMap<String, usize>,
    pools_limits: bool,
}

#[derive(Default)]
struct RatedPlayer {
    name: String,
    /// A hash of what decides its play, and its limits. A player of PGN files has neither.
    version: Option<u64>,
    limits: BTreeSet<String>,
    has_given_name: bool,
}

impl RatedPlayers {
    pub fn new(pools_limits: bool) -> Self {
        Self { pools_limits, ..Self::default() }
    }

    /// The runs are read first. Where they have several players of this name, it is none of them.
    pub fn of_pgn(&mut self, name: &str) -> Result<usize> {
        match self.by_name.get(name).map(Vec::as_slice) {
            Some(&[only]) => Ok(only),
            Some(&[.., last]) if self.players[last].version.is_none() => Ok(last),
            None | Some([]) if self.aliases.contains_key(name) => Ok(self.aliases[name]),
            _ => self.add(RatedPlayer { name: name.into(), ..RatedPlayer::default() }),
        }
    }

    /// `taken` are the other players of the same run, which this one is not.
    pub fn of_run(
        &mut self,
        spec: &EngineSpec,
        overrides: &[Override],
        taken: &[usize],
    ) -> Result<usize> {
        let name = spec.name_with(overrides);
        let (version, limit) = (Some(version(spec, overrides)), spec.limit.to_string());
        let has_given_name = Tokens::stored(&spec.tokens).has(EngineSetting::is_name);
        let is_same = |&at: &usize| {
            let known = &self.players[at];
            known.version == version
                && (self.pools_limits || known.limits.contains(&limit))
                && (known.name == name || !(known.has_given_name && has_given_name))
                && !taken.contains(&at)
        };
        let same =
            (0..self.players.len()).filter(is_same).min_by_key(|&at| self.players[at].name != name);
        let player = match same {
            Some(player) => player,
            None => self.add(RatedPlayer {
                name: name.clone(),
                version,
                has_given_name,
                limits: BTreeSet::new(),
            })?,
        };
        self.aliases.insert(name.clone(), player);
        if has_given_name && !self.players[player].has_given_name {
            self.rename(player, name);
        }
        self.players[player].limits.insert(limit);
        Ok(player)
    }

    fn add(&mut self, player: RatedPlayer) -> Result<usize> {
        let number = self.players.len();
        ensure!(number < MAX_PLAYERS, "more than the limit of {MAX_PLAYERS} players");
        self.by_name.entry(player.name.clone()).or_default().push(number);
        self.players.push(player);
        Ok(number)
    }

    /// A name that the user gave wins over one that plylab made.
    fn rename(&mut self, player: usize, name: String) {
        self.by_name
            .entry(self.players[player].name.clone())
            .or_default()
            .retain(|&at| at != player);
        self.by_name.entry(name.clone()).or_default().push(player);
        (self.players[player].name, self.players[player].has_given_name) = (name, true);
    }

    pub fn plain_name(&self, player: usize) -> &str {
        &self.players[player].name
    }

    pub fn with_plain_name(&self, name: &str) -> Vec<usize> {
        let named = self.by_name.get(name).filter(|players| !players.is_empty()).cloned();
        named.unwrap_or_else(|| Vec::from_iter(self.aliases.get(name).copied()))
    }

    /// Where players share a name, each has what sets it apart in brackets.
    pub fn names(&self) -> Vec<String> {
        let name = |player: &RatedPlayer| {
            let (versions_differ, limits_differ) = self.namesakes_differ(player);
            let version =
                player.version.filter(|_| versions_differ).map(|it| format!("#{:06x}", it >> 40));
            let limits = player.limits.iter().filter(|_| limits_differ).cloned();
            match version.into_iter().chain(limits).collect::<Vec<_>>().join(", ") {
                apart if apart.is_empty() => player.name.clone(),
                apart => format!("{} ({apart})", player.name),
            }
        };
        self.players.iter().map(name).collect()
    }

    /// Whether other players of runs have its name but another version, or other limits.
    fn namesakes_differ(&self, player: &RatedPlayer) -> (bool, bool) {
        let namesakes = self.by_name[&player.name].iter().map(|&at| &self.players[at]);
        let of_runs = namesakes.filter(|other| other.version.is_some());
        of_runs.fold((false, false), |(versions, limits), other| {
            (versions || other.version != player.version, limits || other.limits != player.limits)
        })
    }

    pub fn notes(&self) -> Vec<String> {
        let mut names_by_note: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for player in self.players.iter().filter(|player| player.version.is_some()) {
            let (versions_differ, limits_differ) = self.namesakes_differ(player);
            let notes = [
                (
                    versions_differ,
                    "Different programs or settings played under one name, and each is rated by itself",
                ),
                (
                    limits_differ && !self.pools_limits,
                    "An engine is rated separately for each of its limits, unless --pool-limits is given",
                ),
                (player.limits.len() > 1, "Games under different limits are pooled"),
            ];
            for (_, note) in notes.into_iter().filter(|(applies, _)| *applies) {
                names_by_note.entry(note).or_default().insert(&player.name);
            }
        }
        let note = |(note, names): (&str, BTreeSet<&str>)| {
            format!("{note}: {}.", words::some_of(&Vec::from_iter(names), 5))
        };
        names_by_note.into_iter().map(note).collect()
    }
}

/// A commit stands for its builds, which need not be the same bytes.
fn version(spec: &EngineSpec, overrides: &[Override]) -> u64 {
    let mut facts = match &spec.kind {
        EngineKind::Builtin(builtin) => {
            // By today's parameters, so that a run from before a new one has the same values.
            let today = spec.params().and_then(|params| {
                crate::engine::PARAMETERS
                    .iter()
                    .map(|it| Some((it.key.to_owned(), params.get(it.key).ok()?)))
                    .collect()
            });
            let mut facts: Vec<_> = today.unwrap_or_else(|| builtin.values.clone());
            facts.push(("fingerprint".into(), builtin.fingerprint.clone()));
            facts
        }
        EngineKind::External(external) => {
            let program: &[&str] =
                if external.commit().is_some() { &["commit", "build", "cmd"] } else { &["binary"] };
            let mut facts = external.facts();
            facts.retain(|(key, _)| {
                program.contains(&key.as_str()) || key == "arg" || key.starts_with("option.")
            });
            facts.extend(external.input_hashes().map(|hash| ("file".into(), hash.into())));
            facts
        }
    };
    facts.sort();
    xxh3_64(format!("{facts:?}{overrides:?}").as_bytes())
}
