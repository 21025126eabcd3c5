//! Writes a job's C++ type and the words of its value side by side, so that the two agree. Each
//! member is written with its C++ name, and the kernel's source asserts that it lies at that offset.

use crate::base::Span;
use crate::program::Program;
use smallvec::SmallVec;
use std::alloc::Layout;
use std::fmt::{Display, Write};
use std::mem::MaybeUninit;
use std::ops::Range;

#[derive(Default)]
pub(in crate::gpu) struct Code<'a> {
    /// The C++ type, without spaces. It names the `device_fn!`s `F0`, `F1` and so on.
    pub(super) cpp: String,
    /// The kernel's parameter. The padding bytes of a user's constant are uninitialised.
    pub(super) words: Vec<MaybeUninit<u64>>,
    pub(super) programs: Vec<&'a Program>,
    /// The words that get the address of the stream's failure record, at each launch.
    pub(super) record_slots: Vec<usize>,
    /// The structs whose members have all been written, and the members of every struct.
    structs: SmallVec<[Struct; 12]>,
    members: SmallVec<[Member; 24]>,
    /// The struct whose members are being written, by where its type starts in `cpp`.
    current: usize,
}

/// The name of words whose offset is not asserted: a base class, or the later words of a member.
pub(in crate::gpu) const BASE: &str = "";

struct Struct {
    cpp: Range<usize>,
    words: Range<usize>,
}

struct Member {
    owner: usize,
    name: &'static str,
    first_word: usize,
}

/// A closure that writes a template's arguments and its struct's members, each in their order.
pub(in crate::gpu) trait Members<'a>:
    for<'c> FnOnce(&'c mut Code<'a>) -> &'c mut Code<'a>
{
}
impl<'a, F: for<'c> FnOnce(&'c mut Code<'a>) -> &'c mut Code<'a>> Members<'a> for F {}

impl<'a> Code<'a> {
    fn member(&mut self, name: &'static str) -> &mut Self {
        if name != BASE {
            self.members.push(Member { owner: self.current, name, first_word: self.words.len() });
        }
        self
    }

    /// Opens a nested struct, which is both a template argument and the member `name`. If it has no
    /// members, it gets one unused word, as the C++ base class `Stateless` has.
    pub(in crate::gpu) fn of(
        &mut self,
        name: &'static str,
        template: &str,
        members: impl Members<'a>,
    ) -> &mut Self {
        let first_word = self.member(name).argument(template).words.len();
        let start = self.cpp.len() - template.len();
        let outer = std::mem::replace(&mut self.current, start);
        self.cpp.push('<');
        members(self);
        if self.cpp.ends_with('<') {
            self.cpp.pop();
        } else {
            self.cpp.push('>');
        }
        if self.words.len() == first_word {
            self.word("unused", 0);
        }
        self.structs
            .push(Struct { cpp: start..self.cpp.len(), words: first_word..self.words.len() });
        self.current = outer;
        self
    }

    /// For each struct, C++ that asserts its size and its members' offsets. See cpp/common/layout.cuh.
    pub(super) fn assertions(&self) -> impl Iterator<Item = String> {
        self.structs.iter().map(|Struct { cpp, words }| {
            let bytes = |word: usize| (word - words.start) * size_of::<u64>();
            let own = self.members.iter().filter(|member| member.owner == cpp.start);
            let offsets = String::from_iter(
                own.map(|it| format!(" AT({}, {})", it.name, bytes(it.first_word))),
            );
            format!("LAYOUT({}, {}){offsets} END", bytes(words.end), &self.cpp[cpp.clone()])
        })
    }

    /// A template argument that is no member: a constant, or the name of a type.
    pub(in crate::gpu) fn argument(&mut self, argument: impl Display) -> &mut Self {
        if !self.cpp.is_empty() && !self.cpp.ends_with('<') {
            self.cpp.push(',');
        }
        write!(self.cpp, "{argument}").expect("a string takes any text");
        self
    }

    pub(in crate::gpu) fn bits(&mut self, name: &'static str, bits: u64) -> &mut Self {
        self.member(name).words.push(MaybeUninit::new(bits));
        self
    }

    pub(in crate::gpu) fn word(&mut self, name: &'static str, word: usize) -> &mut Self {
        self.bits(name, word as u64)
    }

    pub(in crate::gpu) fn span(
        &mut self,
        [address, len]: [&'static str; 2],
        span: Span,
    ) -> &mut Self {
        self.word(address, span.address()).word(len, span.len)
    }

    /// A member of `bytes` bytes: `value`, and then zeros.
    pub(in crate::gpu) fn padded(
        &mut self,
        name: &'static str,
        value: &[MaybeUninit<u8>],
        bytes: usize,
    ) -> &mut Self {
        let first = self.member(name).words.len();
        self.words.resize(first + bytes.div_ceil(size_of::<u64>()).max(1), MaybeUninit::new(0));
        assert!(value.len() <= bytes);
        // SAFETY: the new words have room for the value, and may hold bytes that are not set.
        unsafe {
            let to = self.words[first..].as_mut_ptr().cast::<MaybeUninit<u8>>();
            to.copy_from_nonoverlapping(value.as_ptr(), value.len());
        }
        self
    }

    /// A member whose struct is defined in a cxx bridge, or whose size both languages assert.
    pub(in crate::gpu) fn bridged<T: cxx::ExternType<Kind = cxx::kind::Trivial>>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> &mut Self {
        // SAFETY: any value can be seen as bytes that may not be set.
        let bytes =
            unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of::<T>()) };
        self.padded(name, bytes, size_of::<T>())
    }

    /// A `device_fn!`, as a struct of its captures and its site, with an `operator()` and a `Value`.
    pub(in crate::gpu) fn function(
        &mut self,
        name: &'static str,
        program: &'a Program,
    ) -> &mut Self {
        let number = self.member(name).programs.len();
        self.programs.push(program);
        self.words.extend(program.captures().iter().copied().map(MaybeUninit::new));
        self.word(BASE, std::ptr::from_ref(program.site).expose_provenance());
        if program.can_fail() {
            self.failure_record(BASE);
        }
        self.argument(format_args!("F{number}"))
    }

    /// A member of the type `FailureRecord*`.
    pub(in crate::gpu) fn failure_record(&mut self, name: &'static str) -> &mut Self {
        self.record_slots.push(self.words.len());
        self.word(name, 0)
    }

    pub(super) fn can_fail(&self) -> bool {
        !self.record_slots.is_empty()
    }

    /// Whether a function "gives up", that is skips its open loops, once any item has failed.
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
