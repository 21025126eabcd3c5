//! A `device_fn!` that is applied to each item.

use super::Arguments;
use crate::base::processor::vectorised_noalias;
use crate::program::Program;
use std::alloc::Layout;
use std::mem::MaybeUninit;

/// Writes a closure's results for `len` consecutive items from each of `inputs`. The loop is typed,
/// so that the closure still inlines.
type Apply = unsafe fn(closure: *const (), inputs: &[*const u8], len: usize, results: *mut u8);

#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub(crate) program: &'a Program,
    pub(crate) result: Layout,
    closure: *const (),
    apply: Apply,
}

// SAFETY: the closure is `Sync`, as `new` requires, and is only shared.
unsafe impl Sync for Function<'_> {}

impl<'a> Function<'a> {
    /// `program` must be the closure's, for the host and a GPU to agree.
    pub(crate) fn unary<T, R, F: Fn(&T) -> R + Sync>(closure: &'a F, program: &'a Program) -> Self {
        let apply: Apply = |closure, inputs, len, results| {
            let (items, results) = (inputs[0].cast::<T>(), results.cast::<R>());
            // SAFETY: the conditions of `Function::apply`, and `closure` is the `F` given here.
            unsafe {
                let closure = &*closure.cast::<F>();
                write_each(
                    results,
                    len,
                    closure,
                    #[inline(always)]
                    move |closure, at| closure(&*items.add(at)),
                );
            }
        };
        Self::new::<R>(closure, program, &[Layout::new::<T>()], apply)
    }

    pub(crate) fn binary<T, U, R, F>(closure: &'a F, program: &'a Program) -> Self
    where
        F: Fn(&T, &U) -> R + Sync,
    {
        let apply: Apply = |closure, inputs, len, results| {
            let (firsts, seconds) = (inputs[0].cast::<T>(), inputs[1].cast::<U>());
            // SAFETY: as in `unary`.
            unsafe {
                let closure = &*closure.cast::<F>();
                write_each(
                    results.cast(),
                    len,
                    closure,
                    #[inline(always)]
                    move |closure, at| closure(&*firsts.add(at), &*seconds.add(at)),
                );
            }
        };
        Self::new::<R>(closure, program, &[Layout::new::<T>(), Layout::new::<U>()], apply)
    }

    fn new<R>(closure: &impl Sync, program: &'a Program, takes: &[Layout], apply: Apply) -> Self {
        // Both come from the closure's type. A kernel would read out of bounds if they differed.
        assert_eq!(program.parameters(), takes);
        let closure = std::ptr::from_ref(closure).cast();
        Self { program, result: Layout::new::<R>(), closure, apply }
    }

    /// # Safety
    /// Each input must have `len` items of its parameter's type, and `results` room for as many,
    /// apart from them.
    #[inline]
    pub(crate) unsafe fn apply(&self, inputs: &[*const u8], len: usize, results: *mut u8) {
        // SAFETY: the closure is borrowed for `'a`, and the rest is this function's condition.
        unsafe { (self.apply)(self.closure, inputs, len, results) }
    }

    pub(crate) fn list(&self, arguments: &mut Arguments) {
        arguments.calls(self.program);
    }
}

/// # Safety
/// `results` must have room for `len` items, and the `result` closure must not read that memory.
#[inline(always)]
pub(crate) unsafe fn write_each<C, R>(
    results: *mut R,
    len: usize,
    captures: &C,
    result: impl Fn(&C, usize) -> R,
) {
    // SAFETY: this function's condition.
    let results = unsafe { std::slice::from_raw_parts_mut(results.cast(), len) };
    vectorised_noalias(
        captures,
        results,
        #[inline(always)]
        move |captures, results| {
            for (at, slot) in results.iter_mut().enumerate() {
                put(slot, result(captures, at));
            }
        },
    );
}

/// Writes a small record word by word. Copied whole, one that was built in parts would go through the
/// stack, where a wide load stalls until the narrow stores before it are done.
#[inline(always)]
pub(crate) fn put<T>(slot: &mut MaybeUninit<T>, value: T) {
    type Word = MaybeUninit<u32>;
    if const { align_of::<T>() != size_of::<Word>() || size_of::<T>() <= 8 || size_of::<T>() > 48 }
    {
        slot.write(value);
        return;
    }
    let value = MaybeUninit::new(value);
    let (from, to) = (value.as_ptr().cast::<Word>(), slot.as_mut_ptr().cast::<Word>());
    // Unrolled by macro, since LLVM would turn a loop back into one `memcpy`.
    macro_rules! words {
        ($($word:literal)*) => {$(
            if const { $word < size_of::<T>() / size_of::<Word>() } {
                // SAFETY: both have this word, aligned, and it may be padding.
                unsafe { to.add($word).write(from.add($word).read()) };
            }
        )*};
    }
    words!(0 1 2 3 4 5 6 7 8 9 10 11);
}
