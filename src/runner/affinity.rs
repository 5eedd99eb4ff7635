//! Pins each game to cores of its own. Engine processes inherit the cores of the thread that
//! starts them.
//!
//! A CPU here is what the system schedules on. A physical core has one, or several with SMT.

use anyhow::{Result, ensure};

pub use platform::{physical_cores, pin_this_thread};

/// The CPUs of each game, from those of each physical core. Two games on one core slow each other
/// down, so games get whole cores for as long as there are enough.
pub fn share_cores(cores: &[Vec<usize>], games: usize, per_game: usize) -> Result<Vec<Vec<usize>>> {
    let cpus = spread(cores);
    ensure!(
        games * per_game <= cpus.len(),
        "--affinity needs {} cores for {games} games at once, and this process may use {}; \
         lower --threads",
        games * per_game,
        cpus.len()
    );
    let cores_per_game = (cores.len() / games).clamp(1, per_game);
    let of_own_cores = |own| spread(own).get(..per_game).map(<[usize]>::to_vec);
    let apart: Vec<_> = cores.chunks(cores_per_game).filter_map(of_own_cores).take(games).collect();
    if apart.len() == games {
        return Ok(apart);
    }
    Ok(cpus.chunks(per_game).take(games).map(<[usize]>::to_vec).collect())
}

/// The first CPU of every core, then the second of every core, and so on.
fn spread(cores: &[Vec<usize>]) -> Vec<usize> {
    let most = cores.iter().map(Vec::len).max().unwrap_or(0);
    (0..most)
        .flat_map(|rank| cores.iter().filter_map(move |cpus| cpus.get(rank)))
        .copied()
        .collect()
}

#[cfg(target_os = "linux")]
mod platform {
    use anyhow::Result;
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    /// The CPUs that this process may use, core by core. Siblings have the same list of siblings.
    pub fn physical_cores() -> Result<Vec<Vec<usize>>> {
        let allowed = sched_getaffinity(None)?;
        let mut cores: Vec<(String, Vec<usize>)> = Vec::new();
        for cpu in (0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)) {
            let file = format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
            let siblings = std::fs::read_to_string(file).unwrap_or_else(|_| cpu.to_string());
            match cores.iter_mut().find(|(known, _)| *known == siblings) {
                Some((_, cpus)) => cpus.push(cpu),
                None => cores.push((siblings, vec![cpu])),
            }
        }
        Ok(cores.into_iter().map(|(_, cpus)| cpus).collect())
    }

    pub fn pin_this_thread(cpus: &[usize]) -> Result<()> {
        let mut set = CpuSet::new();
        cpus.iter().for_each(|&cpu| set.set(cpu));
        Ok(sched_setaffinity(None, &set)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use anyhow::{Result, bail};

    pub fn physical_cores() -> Result<Vec<Vec<usize>>> {
        bail!("--affinity works on Linux only")
    }

    pub fn pin_this_thread(_: &[usize]) -> Result<()> {
        bail!("--affinity works on Linux only")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_share_no_physical_core_while_one_is_free() {
        let cores = [[0, 1], [2, 3], [4, 5], [6, 7]].map(Vec::from);
        let shares = |games, per_game| share_cores(&cores, games, per_game).unwrap();
        assert_eq!(shares(4, 1), [[0], [2], [4], [6]]);
        assert_eq!(shares(6, 1), [[0], [2], [4], [6], [1], [3]]);
        assert_eq!(shares(2, 2), [[0, 2], [4, 6]]);
        assert_eq!(shares(4, 2), [[0, 1], [2, 3], [4, 5], [6, 7]]);
        assert_eq!(shares(2, 3), [[0, 2, 1], [4, 6, 5]]);
        assert!(share_cores(&cores, 3, 3).unwrap_err().to_string().contains("needs 9 cores"));
    }

    #[test]
    fn cores_of_unequal_size_give_each_game_cpus_of_its_own() {
        let cores = [vec![0, 1], vec![2, 3], vec![4], vec![5]];
        for (games, per_game) in [(3, 2), (2, 3), (6, 1), (1, 6)] {
            let mut cpus = share_cores(&cores, games, per_game).unwrap().concat();
            cpus.sort_unstable();
            assert_eq!(cpus, [0, 1, 2, 3, 4, 5]);
        }
    }
}
