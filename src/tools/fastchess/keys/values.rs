//! Reads the settings of `-openings`, `-sprt`, `-resign`, `-draw` and `-concurrency`.

use anyhow::{Result, bail, ensure};

use super::flag::Flag;
use crate::game::book::BookName;
use crate::game::{DrawRule, ResignRule};
use crate::request::games::ORDERS;
use crate::request::values::{MAX_THREADS, choice};
use crate::request::{GamesSpec, SprtSpec};
use crate::runner::cores;

pub(super) fn openings(flag: Flag, games: &mut GamesSpec) -> Result<()> {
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
    flag.only("policy", policy, &["round", "default"])?;
    games.book = flag.gives(BookName::File(file.into()));
    games.book_order = flag.gives(choice(&ORDERS)(order)?);
    if plies != "-1" {
        games.book_plies = flag.gives(flag.value_of("plies", plies)?);
    }
    match start.parse::<u64>() {
        Ok(start @ 1..) => games.book_skip = flag.gives(start - 1),
        _ => bail!("-openings start={start} must be 1 or more"),
    }
    Ok(())
}

pub(super) fn sprt(flag: Flag) -> Result<SprtSpec> {
    let keys = [("elo0", "0"), ("elo1", "0"), ("alpha", ""), ("beta", ""), ("model", "normalized")];
    let [elo0, elo1, alpha, beta, model] = flag.settings(keys)?;
    ensure!(!alpha.is_empty() && !beta.is_empty(), "-sprt needs alpha= and beta=, such as 0.05");
    flag.only("model", model, &["normalized", "logistic"])?;
    let (alpha, beta) = (flag.value_of("alpha", alpha)?, flag.value_of("beta", beta)?);
    Ok(SprtSpec {
        bounds: flag.gives((flag.value_of("elo0", elo0)?, flag.value_of("elo1", elo1)?)),
        alpha: flag.gives(alpha),
        beta: flag.gives(beta),
        model: flag.gives(model.parse()?),
    })
}

pub(super) fn resign(flag: Flag) -> Result<ResignRule> {
    let keys = [("movecount", "1"), ("score", "0"), ("twosided", "false")];
    let [moves, score, two_sided] = flag.settings(keys)?;
    flag.only("twosided", two_sided, &["true", "false"])?;
    // fastchess resigns only on a score below zero, so 0 acts as 1.
    let centipawns = flag.value_of::<u32>("score", score)?.max(1);
    Ok(ResignRule { moves: move_count(flag, moves)?, centipawns, one_sided: two_sided == "false" })
}

pub(super) fn draw(flag: Flag) -> Result<DrawRule> {
    let [from_move, moves, score] =
        flag.settings([("movenumber", "0"), ("movecount", "1"), ("score", "0")])?;
    Ok(DrawRule {
        from_move: flag.value_of("movenumber", from_move)?,
        moves: move_count(flag, moves)?,
        centipawns: flag.value_of("score", score)?,
    })
}

fn move_count(flag: Flag, text: &str) -> Result<u32> {
    flag.value_of("movecount", text).map(std::num::NonZeroU32::get)
}

/// Zero or less counts back from the number of cores.
pub(super) fn concurrency(asked: i32) -> Result<u16> {
    let games = if asked > 0 { asked.into() } else { (cores() as i64 + i64::from(asked)).max(1) };
    ensure!(games <= MAX_THREADS.into(), "-concurrency is at most {MAX_THREADS}");
    Ok(games as u16)
}
