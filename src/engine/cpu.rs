//! Lets one portable binary use the instructions of a recent processor where it finds them.

/// Whether this processor counts and scans bits in hardware. Results never depend on it.
#[derive(Clone, Copy)]
pub struct Cpu {
    #[cfg(target_arch = "x86_64")]
    recent: bool,
}

#[cfg(target_arch = "x86_64")]
impl Cpu {
    pub fn detect() -> Self {
        let recent = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        Self { recent }
    }

    /// Compiles `work` twice and runs the copy that suits. Only what is inlined into `work` gains,
    /// which is why the engine's inner functions are `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn recent<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[inline(never)]
        fn portable<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: only `detect` sets the flag, having found each of these features.
        if self.recent { unsafe { recent(work) } } else { portable(work) }
    }
}

#[cfg(not(target_arch = "x86_64"))]
impl Cpu {
    pub fn detect() -> Self {
        Self {}
    }

    #[inline(never)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

/// Starts to bring `item` into the cache.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    let address = std::ptr::from_ref(item);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch reads and writes nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}
