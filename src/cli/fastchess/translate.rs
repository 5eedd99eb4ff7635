//! Turns a fastchess command line into plylab's own.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};

use super::engines::Engines;
use super::flag::{self, Flag};
use super::lines::Style;
use crate::game::Rules;
use crate::runner::cores;

/// Faults alone never end a run of fastchess.
const ANY_FAULTS: u64 = 1_000_000_000;

#[derive(Default)]
pub struct Translation {
    pub style: Style,
    pub pgn: Option<PgnOut>,
    engines: Engines,
    /// plylab's flags with their values; a switch has none.
    flags: BTreeMap<&'static str, Option<String>>,
    rounds: Option<u64>,
    games: Option<u64>,
    repeat: bool,
    longest_wait_ms: Option<u64>,
}

pub struct PgnOut {
    pub file: String,
    pub append: bool,
}

impl Translation {
    pub fn of(line: &[String]) -> Result<Self> {
        let mut translation = Self::default();
        translation.set("--threads", 1);
        translation.set("--adjudicate", "off");
        translation.set("--max-faults", ANY_FAULTS);
        for flag in flag::split(line)? {
            translation.take(flag)?;
        }
        if let Some(games) = translation.games_per_pairing()? {
            translation.set("--games", games);
        }
        // `--timeout` also covers moves, which these flags must not cut short.
        if let Some(ms) = translation.longest_wait_ms.filter(|&ms| ms > Rules::default().timeout_ms)
        {
            translation.set("--timeout", ms as f64 / 1000.0);
        }
        let has_book = translation.has("--book") || translation.has("--chess960");
        if !has_book && !translation.needs_a_book() {
            translation.set("--book-plies", 0);
        }
        Ok(translation)
    }

    /// The command, from `plylab` on.
    pub fn native(&self) -> Result<Vec<String>> {
        let is_test = self.has("--sprt");
        ensure!(!is_test || self.engines.names()?.len() == 2, "-sprt takes exactly two engines");
        let mut words =
            vec!["plylab".to_owned(), if is_test { "test" } else { "match" }.to_owned()];
        words.extend(match is_test {
            true => self.engines.native(["--candidate", "--baseline"].into_iter())?,
            false => self.engines.native(std::iter::repeat("--engine"))?,
        });
        for (&flag, value) in
            self.flags.iter().filter(|(flag, _)| !is_test || **flag != "--gauntlet")
        {
            words.push(flag.to_owned());
            words.extend(value.clone());
        }
        Ok(words)
    }

    /// Where the run departs from what fastchess would do.
    pub fn notes(&self) -> impl Iterator<Item = &'static str> {
        let own_book =
            "with no -openings every round would repeat the first, so plylab uses its own book";
        (!self.has("--book") && self.needs_a_book()).then_some(own_book).into_iter()
    }

    fn take(&mut self, flag: Flag) -> Result<()> {
        let words: Vec<_> = flag.words.iter().map(String::as_str).collect();
        match (flag.name, &words[..]) {
            ("-engine" | "-each", _) => self.engines.add(flag)?,
            ("-rounds", _) => self.rounds = Some(flag.number()?),
            ("-games", _) => self.games = Some(flag.number()?),
            ("-repeat", [] | ["2"]) => self.repeat = true,
            ("-concurrency", _) => self.set("--threads", concurrency(flag.number()?)),
            ("-use-affinity", []) => self.switch_on("--affinity"),
            ("-tournament", ["gauntlet"]) => self.switch_on("--gauntlet"),
            ("-variant", ["fischerandom"]) => self.switch_on("--chess960"),
            ("-srand", _) => self.set("--seed", flag.number::<u64>()?),
            ("-openings", _) => self.openings(flag)?,
            ("-sprt", _) => self.sprt(flag)?,
            ("-resign", _) => self.resign(flag)?,
            ("-draw", _) => {
                let keys = [("movenumber", "0"), ("movecount", "1"), ("score", "0")];
                self.set("--draw", flag.settings(keys)?.join(","));
            }
            ("-maxmoves", _) => self.set("--max-moves", flag.number::<u32>()?),
            ("-tb", _) => self.set("--syzygy", flag.value()?),
            ("-pgnout", _) => self.pgn = Some(pgn_out(flag)?),
            ("-recover", []) => self.style.recover = true,
            ("-output", ["format=cutechess"]) => self.style.cutechess = true,
            ("-output", ["format=fastchess"]) => self.style.cutechess = false,
            ("-ratinginterval", _) => self.style.rating_interval = flag.number()?,
            ("-scoreinterval", _) => self.style.score_interval = flag.number()?,
            ("-startup-ms" | "-ucinewgame-ms" | "-ping-ms", _) => {
                self.longest_wait_ms = self.longest_wait_ms.max(Some(flag.number()?));
            }
            // plylab saves every second, and these others ask for what it does anyway.
            ("-autosaveinterval", _) => drop(flag.number::<u64>()?),
            ("-tournament", ["roundrobin" | "round-robin"])
            | ("-variant", ["standard"])
            | ("-report", ["penta=true"])
            | ("-tbadjudicate", ["BOTH"])
            | ("-seeds", ["1"])
            | ("-wait", ["0"])
            | ("-force-concurrency", []) => {}
            _ => return Err(flag.refuse(&words.join(" "))),
        }
        Ok(())
    }

    fn openings(&mut self, flag: Flag) -> Result<()> {
        let [file, format, order, plies, start, policy] = flag.settings([
            ("file", ""),
            ("format", "epd"),
            ("order", "sequential"),
            ("plies", "-1"),
            ("start", "1"),
            ("policy", "round"),
        ])?;
        ensure!(!file.is_empty(), "-openings needs file=");
        flag.only("format", format, &["epd", "pgn"])?;
        flag.only("order", order, &["sequential", "random"])?;
        flag.only("policy", policy, &["round"])?;
        self.set("--book", file);
        self.set("--book-order", order);
        if plies != "-1" {
            self.set("--book-plies", plies);
        }
        match start.parse::<u64>() {
            Ok(1) => {}
            Ok(start @ 2..) => self.set("--book-skip", start - 1),
            _ => bail!("-openings start={start} must be 1 or more"),
        }
        Ok(())
    }

    fn sprt(&mut self, flag: Flag) -> Result<()> {
        let keys =
            [("elo0", "0"), ("elo1", "0"), ("alpha", ""), ("beta", ""), ("model", "normalized")];
        let [elo0, elo1, alpha, beta, model] = flag.settings(keys)?;
        ensure!(
            !alpha.is_empty() && !beta.is_empty(),
            "-sprt needs alpha= and beta=, such as 0.05"
        );
        flag.only("model", model, &["normalized", "logistic"])?;
        self.set("--sprt", format!("{elo0},{elo1}"));
        self.set("--alpha", alpha);
        self.set("--beta", beta);
        self.set("--model", model);
        Ok(())
    }

    fn resign(&mut self, flag: Flag) -> Result<()> {
        let keys = [("movecount", "1"), ("score", "0"), ("twosided", "false")];
        let [moves, score, two_sided] = flag.settings(keys)?;
        flag.only("twosided", two_sided, &["true", "false"])?;
        // fastchess resigns only on a score below zero, so 0 acts as 1.
        let score = if score == "0" { "1" } else { score };
        let sides = if two_sided == "true" { "" } else { ",one-sided" };
        self.set("--resign", format!("{moves},{score}{sides}"));
        Ok(())
    }

    /// `None` for an SPRT without a cap.
    fn games_per_pairing(&self) -> Result<Option<u64>> {
        let (rounds, games) = (self.rounds.unwrap_or(2), self.games.unwrap_or(2));
        // fastchess swaps the two numbers when `-games` is above 2.
        let is_paired = games == 2 || (games > 2 && rounds == 2) || self.repeat;
        ensure!(
            is_paired,
            "cannot honour -games {games} without -repeat: each opening is played twice"
        );
        if rounds == 0 && self.has("--sprt") {
            return Ok(None);
        }
        ensure!(rounds > 0 && games > 0, "-rounds and -games must be at least 1");
        Ok(Some(rounds.saturating_mul(games.max(2))))
    }

    fn needs_a_book(&self) -> bool {
        self.engines.repeat_their_games() && !matches!(self.games_per_pairing(), Ok(Some(2)))
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.contains_key(flag)
    }

    fn set(&mut self, flag: &'static str, value: impl ToString) {
        self.flags.insert(flag, Some(value.to_string()));
    }

    fn switch_on(&mut self, flag: &'static str) {
        self.flags.insert(flag, None);
    }
}

/// Zero or less counts back from the number of cores.
fn concurrency(asked: i32) -> i64 {
    if asked > 0 { asked.into() } else { (cores() as i64 + i64::from(asked)).max(1) }
}

fn pgn_out(flag: Flag) -> Result<PgnOut> {
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let now = now.replace(['-', ':', 'Z'], "").replace('T', "_");
    let mut pgn = PgnOut { file: format!("fastchess_{now}.pgn"), append: true };
    for (index, word) in flag.words.iter().enumerate() {
        match word.split_once('=') {
            Some(("file", file)) => pgn.file = file.to_owned(),
            Some(("append", value @ ("true" | "false"))) => pgn.append = value == "true",
            Some(("notation", "san")) => {}
            Some(("min" | "nodes" | "seldepth" | "nps" | "hashfull" | "tbhits", "false")) => {}
            Some(("pv" | "timeleft" | "latency", "false")) => {}
            // cutechess-cli's form: the file, and `fi` for finished games only.
            None if index == 0 => pgn.file = word.clone(),
            None if word == "fi" => {}
            _ => return Err(flag.refuse(word)),
        }
    }
    Ok(pgn)
}

#[cfg(test)]
mod tests;
