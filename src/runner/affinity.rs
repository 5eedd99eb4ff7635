//! Pins each game to cores of its own. Engine processes inherit the cores of the thread that
//! starts them.

use anyhow::Result;

/// The cores of each of `games` games.
#[cfg(target_os = "linux")]
pub fn share_out(games: usize, cores_per_game: usize) -> Result<Vec<Vec<usize>>> {
    use rustix::thread::{CpuSet, sched_getaffinity};

    let allowed = sched_getaffinity(None)?;
    let cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    anyhow::ensure!(
        games * cores_per_game <= cores.len(),
        "--affinity needs {} cores for {games} games at once, and this process may use {}; \
         lower --threads",
        games * cores_per_game,
        cores.len()
    );
    Ok(cores.chunks(cores_per_game).take(games).map(<[usize]>::to_vec).collect())
}

#[cfg(target_os = "linux")]
pub fn pin_this_thread(cores: &[usize]) -> Result<()> {
    let mut set = rustix::thread::CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    Ok(rustix::thread::sched_setaffinity(None, &set)?)
}

#[cfg(not(target_os = "linux"))]
pub fn share_out(_: usize, _: usize) -> Result<Vec<Vec<usize>>> {
    anyhow::bail!("--affinity works on Linux only")
}

#[cfg(not(target_os = "linux"))]
pub fn pin_this_thread(_: &[usize]) -> Result<()> {
    anyhow::bail!("--affinity works on Linux only")
}
