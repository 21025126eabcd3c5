//! Hides values from the optimiser: with empty assembly on x86-64 and AArch64, else `black_box`.

/// Returns `word`, hiding its value. Unlike `black_box`, this can still be hoisted out of a loop.
#[inline(always)]
pub(super) fn word(word: u64) -> u64 {
    cfg_select! {
        any(target_arch = "x86_64", target_arch = "aarch64") => {
            let mut word = word;
            // SAFETY: the assembly is a comment.
            unsafe {
                std::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
            }
            word
        }
        _ => { std::hint::black_box(word) }
    }
}

/// Appends the bytes of `value`, in whole words. Its padding becomes whatever is in memory.
pub(super) fn push_words<T: Copy>(words: &mut Vec<u64>, value: T) {
    let start = words.len();
    words.resize(start + size_of::<T>().div_ceil(size_of::<u64>()), 0);
    let target = words[start..].as_mut_ptr();
    // SAFETY: the new words have room for a `T`. This leaves its padding uninitialised, but the
    // compiler must assume that the barrier below fills it in.
    unsafe { target.cast::<T>().write_unaligned(value) };
    cfg_select! {
        any(target_arch = "x86_64", target_arch = "aarch64") => {
            // SAFETY: the assembly is a comment.
            unsafe { std::arch::asm!("/* {} */", in(reg) target, options(nostack, preserves_flags)) };
        }
        _ => { std::hint::black_box(target); }
    }
}
