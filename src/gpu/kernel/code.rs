//! Writes a job's C++ type and the words of its value side by side, so that the two agree.

use crate::base::Span;
use crate::program::Program;
use std::alloc::Layout;
use std::fmt::{Display, Write};
use std::mem::MaybeUninit;

#[derive(Default)]
pub(in crate::gpu) struct Code<'a> {
    /// It has no spaces, and calls the functions `F0`, `F1` and so on.
    pub(super) cpp: String,
    /// A constant's padding is not set.
    pub(super) words: Vec<MaybeUninit<u64>>,
    pub(super) programs: Vec<&'a Program>,
    /// The words that get the address of the stream's failure record, at each launch.
    pub(super) record_slots: Vec<usize>,
}

/// Writes a template's arguments and its struct's members, each in their order.
pub(in crate::gpu) trait Members<'a>:
    for<'c> FnOnce(&'c mut Code<'a>) -> &'c mut Code<'a>
{
}
impl<'a, F: for<'c> FnOnce(&'c mut Code<'a>) -> &'c mut Code<'a>> Members<'a> for F {}

impl<'a> Code<'a> {
    /// A template argument that is also a member. One without words of its own is `Stateless`.
    pub(in crate::gpu) fn of(&mut self, template: &str, members: impl Members<'a>) -> &mut Self {
        let words = self.argument(template).words.len();
        self.cpp.push('<');
        members(self);
        if self.cpp.ends_with('<') {
            self.cpp.pop();
        } else {
            self.cpp.push('>');
        }
        if self.words.len() == words { self.word(0) } else { self }
    }

    /// A template argument that is no member: a constant, or the name of a type.
    pub(in crate::gpu) fn argument(&mut self, argument: impl Display) -> &mut Self {
        if !self.cpp.is_empty() && !self.cpp.ends_with('<') {
            self.cpp.push(',');
        }
        write!(self.cpp, "{argument}").expect("a string takes any text");
        self
    }

    pub(in crate::gpu) fn bits(&mut self, bits: u64) -> &mut Self {
        self.words.push(MaybeUninit::new(bits));
        self
    }

    pub(in crate::gpu) fn word(&mut self, word: usize) -> &mut Self {
        self.bits(word as u64)
    }

    /// The address and the length.
    pub(in crate::gpu) fn span(&mut self, span: Span) -> &mut Self {
        self.word(span.address()).word(span.len)
    }

    /// A member of `bytes`, which starts with `value`. That must be live on the host.
    pub(in crate::gpu) fn padded(&mut self, value: &[MaybeUninit<u8>], bytes: usize) -> &mut Self {
        let first = self.words.len();
        self.words.resize(first + bytes.div_ceil(size_of::<u64>()).max(1), MaybeUninit::new(0));
        assert!(value.len() <= bytes);
        // SAFETY: the new words have room for the value, and may hold bytes that are not set.
        unsafe {
            let to = self.words[first..].as_mut_ptr().cast::<MaybeUninit<u8>>();
            to.copy_from_nonoverlapping(value.as_ptr(), value.len());
        }
        self
    }

    /// A member whose one definition is cxx's, or whose size both languages assert.
    pub(in crate::gpu) fn shared<T: cxx::ExternType<Kind = cxx::kind::Trivial>>(
        &mut self,
        value: &T,
    ) -> &mut Self {
        // SAFETY: any value can be seen as bytes that may not be set.
        let bytes =
            unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of::<T>()) };
        self.padded(bytes, size_of::<T>())
    }

    /// A `device_fn!`, as a struct of its captures and its site, with an `operator()` and a `Value`.
    pub(in crate::gpu) fn function(&mut self, program: &'a Program) -> &mut Self {
        let number = self.programs.len();
        self.programs.push(program);
        self.words.extend(program.captures().iter().copied().map(MaybeUninit::new));
        self.word(std::ptr::from_ref(program.site).expose_provenance());
        if program.can_fail() {
            self.failure_record();
        }
        self.argument(format_args!("F{number}"))
    }

    /// A member of the type `FailureRecord*`.
    pub(in crate::gpu) fn failure_record(&mut self) -> &mut Self {
        self.record_slots.push(self.words.len());
        self.word(0)
    }

    pub(super) fn can_fail(&self) -> bool {
        !self.record_slots.is_empty()
    }

    /// Whether a function skips its loops once an item has failed.
    pub(super) fn gives_up(&self) -> bool {
        self.programs.iter().any(|program| program.shape().cost.stops_after_failure)
    }
}

/// The C++ name of an unsigned integer.
pub(in crate::gpu) fn unsigned(bytes: usize) -> impl Display {
    std::fmt::from_fn(move |formatter| write!(formatter, "u{}", bytes * 8))
}

/// The C++ type of a Rust value.
pub(in crate::gpu) fn record(item: Layout) -> impl Display {
    let unit_bytes = if item.size() == 0 { 1 } else { item.align().min(size_of::<u64>()) };
    let (unit, units) = (unsigned(unit_bytes), item.size() / unit_bytes);
    std::fmt::from_fn(move |formatter| write!(formatter, "Record<{unit},{units}>"))
}
