//! Lets one portable binary use the instructions of a recent processor where it finds them.

/// Whether this processor has AVX2, and counts and scans bits in hardware. Results never depend on it.
#[derive(Clone, Copy)]
pub struct Cpu {
    recent: bool,
}

impl Cpu {
    #[cfg(test)]
    pub const PORTABLE: Self = Self { recent: false };

    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        let recent = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        #[cfg(not(target_arch = "x86_64"))]
        let recent = false;
        Self { recent }
    }

    #[inline(always)]
    pub fn has_avx2(self) -> bool {
        self.recent
    }

    /// Compiles `work` twice and runs the copy that suits. Only what is inlined into `work` gains.
    /// So the board and the evaluation are `#[inline(always)]`, and so is each function of the search
    /// that the compiler would leave out of line. See results/benchmarks.md.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn recent<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[inline(never)]
        fn portable<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[cfg(target_arch = "x86_64")]
        if self.recent {
            // SAFETY: only `detect` sets the flag, having found each of these features.
            return unsafe { recent(work) };
        }
        portable(work)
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
