//! The network's two inner loops, in plain code and with AVX2. Both give the same numbers.

use super::network::{HIDDEN_ONE, Row};
use crate::engine::cpu::Cpu;

#[inline(always)]
pub fn add_and_remove(cpu: Cpu, hidden: &mut Row, added: &[&Row], removed: &[&Row]) {
    if cpu.has_avx2() {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::add_and_remove(hidden, added, removed) };
    }
    for row in added {
        hidden.0.iter_mut().zip(&row.0).for_each(|(sum, &more)| *sum = sum.wrapping_add(more));
    }
    for row in removed {
        hidden.0.iter_mut().zip(&row.0).for_each(|(sum, &less)| *sum = sum.wrapping_sub(less));
    }
}

/// The sum of the clipped and squared hidden values (SCReLU), each times its weight.
#[inline(always)]
pub fn output(cpu: Cpu, hidden: &Row, weights: &Row) -> i32 {
    if cpu.has_avx2() {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::output(hidden, weights) };
    }
    let term = |(&value, &weight): (&i16, &i16)| {
        let clipped = value.clamp(0, HIDDEN_ONE);
        i32::from(clipped.wrapping_mul(weight)) * i32::from(clipped)
    };
    hidden.0.iter().zip(&weights.0).map(term).sum()
}

/// Written out, since the compiler vectorises nothing in the build that the tests play games with.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::super::network::{HIDDEN, HIDDEN_ONE, Row};

    const REGISTERS: usize = HIDDEN / 16;
    type Registers = [__m256i; REGISTERS];

    fn registers(row: &Row) -> &Registers {
        // SAFETY: a row has the size of the registers and is aligned for them.
        unsafe { transmute::<&Row, &Registers>(row) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn add_and_remove(hidden: &mut Row, added: &[&Row], removed: &[&Row]) {
        let mut sums = *registers(hidden);
        for row in added {
            for (sum, &more) in sums.iter_mut().zip(registers(row)) {
                *sum = _mm256_add_epi16(*sum, more);
            }
        }
        for row in removed {
            for (sum, &less) in sums.iter_mut().zip(registers(row)) {
                *sum = _mm256_sub_epi16(*sum, less);
            }
        }
        // SAFETY: any bits are a row.
        *hidden = unsafe { transmute::<Registers, Row>(sums) };
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn output(hidden: &Row, weights: &Row) -> i32 {
        let (zero, one) = (_mm256_setzero_si256(), _mm256_set1_epi16(HIDDEN_ONE));
        let mut sums = zero;
        for (&value, &weight) in registers(hidden).iter().zip(registers(weights)) {
            let clipped = _mm256_min_epi16(_mm256_max_epi16(value, zero), one);
            let terms = _mm256_madd_epi16(_mm256_mullo_epi16(clipped, weight), clipped);
            sums = _mm256_add_epi32(sums, terms);
        }
        // SAFETY: any bits are eight numbers.
        unsafe { transmute::<__m256i, [i32; 8]>(sums) }.iter().sum()
    }
}
