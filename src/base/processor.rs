//! The instructions that only some processors have.

/// Runs `work` compiled for AVX2, if the processor has it: baseline x86-64 cannot compare unsigned
/// or 64-bit lanes. Only code that is inlined into `work` gets the wider instructions.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    vectorised_noalias(
        &(),
        &mut (),
        #[inline(always)]
        |_, _| work(),
    )
}

/// [`vectorised`], with the loop's data passed as reference parameters. Only those get LLVM's
/// `noalias`, which tells it that a store to `written` cannot change `read`.
#[inline(always)]
pub(crate) fn vectorised_noalias<A, B: ?Sized, R>(
    read: &A,
    written: &mut B,
    work: impl FnOnce(&A, &mut B) -> R,
) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt")]
        fn with_avx2<A, B: ?Sized, R>(
            read: &A,
            written: &mut B,
            work: impl FnOnce(&A, &mut B) -> R,
        ) -> R {
            work(read, written)
        }
        // SAFETY: the processor has these features.
        return unsafe { with_avx2(read, written, work) };
    }
    work(read, written)
}

pub(crate) const CACHE_LINE: usize = 64;

/// Stable Rust has no portable prefetch.
#[inline]
pub(crate) fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it faults on no address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// Copies whole cache lines with non-temporal stores, which need not first read the output's lines.
///
/// # Safety
/// As for `copy_nonoverlapping`, with both addresses and `bytes` multiples of [`CACHE_LINE`]. This
/// thread must call [`finish_streaming`] before anything else touches the output.
#[inline]
pub(crate) unsafe fn stream(input: *const u8, output: *mut u8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..bytes).step_by(16) {
        // SAFETY: these 16 bytes are aligned, and within both. Unlike an intrinsic, assembly may
        // copy padding.
        unsafe {
            std::arch::asm!(
                "movaps {bytes}, [{input}]",
                "movntps [{output}], {bytes}",
                bytes = out(xmm_reg) _,
                input = in(reg) input.add(offset),
                output = in(reg) output.add(offset),
                options(nostack, preserves_flags),
            );
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: both have `bytes` bytes, and are apart.
    unsafe {
        output.copy_from_nonoverlapping(input, bytes);
    }
}

/// Orders this thread's streamed writes before its later ones.
pub(crate) fn finish_streaming() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it only waits.
    unsafe {
        std::arch::asm!("sfence", options(nostack, preserves_flags));
    }
}
