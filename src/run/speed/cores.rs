//! The cores on which speeds are measured.

/// The cores that this process may use. The scheduler's choice comes first, as likely the freest.
#[cfg(target_os = "linux")]
pub fn cores_from_this_one() -> Vec<Option<usize>> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu};

    let (allowed, here) = (sched_getaffinity(None), sched_getcpu());
    let cores = (here..CpuSet::MAX_CPU).chain(0..here);
    cores.filter(|&core| allowed.is_ok_and(|allowed| allowed.is_set(core))).map(Some).collect()
}

/// A failure only adds noise, which the interval then shows.
#[cfg(target_os = "linux")]
pub fn pin_this_thread(core: usize) {
    let mut set = rustix::thread::CpuSet::new();
    set.set(core);
    let _ = rustix::thread::sched_setaffinity(None, &set);
}

#[cfg(not(target_os = "linux"))]
pub fn cores_from_this_one() -> Vec<Option<usize>> {
    Vec::new()
}

#[cfg(not(target_os = "linux"))]
pub fn pin_this_thread(_: usize) {}
