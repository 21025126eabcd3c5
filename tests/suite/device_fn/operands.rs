//! The primitive types as run-time data, and the values at which they misbehave.

use rand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
    Bool,
}

/// A value of any type is held as a `u128` with its bits at the low end, and zeros above.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Type {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    pub(super) width: u32,
}

pub(super) const BOOL: Type = Type { name: "bool", kind: Kind::Bool, width: 1 };

macro_rules! numbers {
    ($($kind:ident $number:ident),*) => {
        pub(super) const NUMBERS: &[Type] = &[$(Type {
            name: stringify!($number),
            kind: Kind::$kind,
            width: 8 * size_of::<$number>() as u32,
        }),*];

        /// Two values of each type, most of them unaligned.
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C, packed)]
        pub(super) struct Operands {
            $(pub(super) $number: [$number; 2]),*
        }
    };
}
numbers!(
    Unsigned u8, Unsigned u16, Unsigned u32, Unsigned u64, Unsigned u128, Unsigned usize,
    Signed i8, Signed i16, Signed i32, Signed i64, Signed i128, Signed isize,
    Float f32, Float f64
);

/// One of the values in [`Operands`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Slot {
    pub(super) of: Type,
    pub(super) index: usize,
}

impl Slot {
    fn bytes(self) -> std::ops::Range<usize> {
        let size = |of: &Type| of.width as usize / 8;
        let before: usize = NUMBERS.iter().take_while(|&&of| of != self.of).map(size).sum();
        let start = 2 * before + self.index * size(&self.of);
        start..start + size(&self.of)
    }

    pub(super) fn get(self, operands: &Operands) -> u128 {
        let bytes = &bytemuck::bytes_of(operands)[self.bytes()];
        bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
    }

    pub(super) fn set(self, operands: &mut Operands, bits: u128) {
        let bytes = &mut bytemuck::bytes_of_mut(operands)[self.bytes()];
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
    }
}

impl Type {
    pub(super) fn named(name: &str) -> Self {
        *NUMBERS.iter().find(|of| of.name == name).expect("it is a number's name")
    }

    pub(super) fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Unsigned | Kind::Signed)
    }

    pub(super) fn truncate(self, bits: u128) -> u128 {
        bits & u128::MAX >> (128 - self.width)
    }

    pub(super) fn sign_bit(self) -> u128 {
        1 << (self.width - 1)
    }

    pub(super) fn signed(self, bits: u128) -> i128 {
        (bits << (128 - self.width)) as i128 >> (128 - self.width)
    }

    pub(super) fn float(self, bits: u128) -> f64 {
        match self.width {
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    /// Rounds to this float type. Every NaN becomes the canonical one.
    pub(super) fn round(self, value: f64) -> u128 {
        match (self.width, value.is_nan()) {
            (32, true) => 0x7fc0_0000,
            (32, false) => (value as f32).to_bits().into(),
            (_, true) => 0x7ff8_0000_0000_0000,
            (_, false) => value.to_bits().into(),
        }
    }

    /// Few enough to try in every pair.
    pub(super) fn edges(self) -> Vec<u128> {
        let sign = self.sign_bit();
        if self.kind == Kind::Float {
            let [zero, one, infinity, nan] =
                [0.0, 1.0, f64::INFINITY, f64::NAN].map(|value| self.round(value));
            let (subnormal, largest, signalling) = (1, infinity - 1, infinity + 1);
            let others = [self.round(0.1), self.round(2.5), self.round(3.0), nan + 5];
            let positive = [zero, subnormal, one, largest, infinity, signalling].into_iter();
            return positive.chain(others).flat_map(|bits| [bits, bits | sign]).collect();
        }
        let width = u128::from(self.width);
        let edges = [0, 1, 2, 7, width - 1, width, width + 1, sign - 1, sign, sign + 1, !6, !1, !0];
        edges.map(|bits| self.truncate(bits)).into()
    }

    /// The edges, and the values at which a cast starts to saturate, truncate or round.
    pub(super) fn cast_edges(self) -> Vec<u128> {
        let mut edges = self.edges();
        for power in [7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 100, 127] {
            if self.kind == Kind::Float {
                let bound = 2f64.powi(power);
                let bounds = [bound, -bound, bound - 0.5, 2.0 * bound].map(|at| self.round(at));
                edges.extend(bounds.into_iter().flat_map(|bits| [bits - 1, bits, bits + 1]));
            } else {
                // Halfway between two `f32`s, then between two `f64`s.
                let ties = [24, 53].map(|digits| 1u128 << power | (1u128 << power) >> digits);
                let near = ties.into_iter().flat_map(|tie| [tie - 1, tie, tie + 1, !tie]);
                edges.extend(near.map(|bits| self.truncate(bits)));
            }
        }
        edges
    }

    /// An edge, a value of everyday size, or any bits.
    pub(super) fn sample(self, random: &mut impl Rng) -> u128 {
        match random.random_range(0..4) {
            0 => {
                let edges = self.edges();
                edges[random.random_range(0..edges.len())]
            }
            1 => self.truncate(random.random()),
            _ if self.kind == Kind::Float => self.round(random.random_range(-300.0..300.0)),
            _ => self.truncate(random.random_range(-300..300i128) as u128),
        }
    }
}
