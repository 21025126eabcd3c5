//! Keys shaped like real data. Those that the GPU's rows have too are drawn alike.

use rand::prelude::*;
use std::f64::consts::TAU;

/// A kind of input, at both widths.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// Draws the key at a position. The low `bits` of the result count.
    Unsigned(fn(&mut Source, u64) -> u64),
    Signed(fn(&mut Source) -> i64),
    Float(fn(&mut Source) -> f64),
}

use Shape::{Float, Signed, Unsigned};

pub(crate) const SHAPES: [(&str, Shape); 21] = [
    ("uniform", Unsigned(|source, _| source.any())),
    ("below 2^20", Unsigned(|source, _| source.below(1 << 20))),
    ("AND of three", Unsigned(|source, _| source.any() & source.any() & source.any())),
    ("256 distinct", Unsigned(|source, _| scramble(source.below(256)))),
    ("sorted", Unsigned(|_, position| position)),
    ("reversed", Unsigned(|source, position| source.len - position)),
    ("nearly sorted", Unsigned(Source::nearly_sorted)),
    ("16 sorted runs", Unsigned(Source::sorted_runs)),
    ("timestamps", Unsigned(Source::timestamp)),
    ("around zero", Signed(|source| (source.normal() * 1e4) as i64)),
    ("Zipf", Unsigned(|source, _| scramble((source.unit() * 24.0).exp2() as u64))),
    ("one heavy", Unsigned(Source::one_heavy)),
    ("clustered", Unsigned(Source::clustered)),
    ("Morton codes", Unsigned(Source::morton_code)),
    ("words", Unsigned(Source::word)),
    ("graph edges", Unsigned(Source::edge)),
    ("normal", Float(Source::normal)),
    ("exponential", Float(|source| -source.unit().ln())),
    ("unit interval", Float(Source::unit)),
    ("prices", Float(|source| (source.normal() + 8.0).exp().round() / 100.0)),
    ("half zero", Float(|source| if source.below(2) == 0 { 0.0 } else { source.normal() })),
];

/// SplitMix64's output function.
fn scramble(seed: u64) -> u64 {
    let x = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

pub(crate) struct Source {
    rng: SmallRng,
    len: u64,
    bits: u32,
}

impl Source {
    /// `len` keys, each made by `draw` from its position.
    pub(crate) fn keys<K>(len: usize, draw: impl Fn(&mut Self, u64) -> K) -> Vec<K> {
        let (len, bits) = (len as u64, size_of::<K>() as u32 * 8);
        let mut source = Self { rng: SmallRng::seed_from_u64(1), len, bits };
        (0..len).map(|position| draw(&mut source, position)).collect()
    }

    fn any(&mut self) -> u64 {
        self.rng.random()
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.rng.random_range(0..bound)
    }

    /// Never 0.
    fn unit(&mut self) -> f64 {
        1.0 - self.rng.random::<f64>()
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.unit().ln()).sqrt() * (TAU * self.unit()).cos()
    }

    /// One key in a hundred is replaced at random.
    fn nearly_sorted(&mut self, position: u64) -> u64 {
        if self.below(100) == 0 { self.below(self.len) } else { position }
    }

    fn sorted_runs(&mut self, position: u64) -> u64 {
        position % (self.len / 16 + 1) * 16 + self.below(16)
    }

    /// Far from zero, and each within about a thousand places of its sorted position.
    fn timestamp(&mut self, position: u64) -> u64 {
        (3 << (self.bits - 3)) + position * 4 + self.below(4096)
    }

    /// Half are one value, and the rest are uniform.
    fn one_heavy(&mut self, _: u64) -> u64 {
        if self.below(2) == 0 { scramble(1) } else { self.any() }
    }

    /// A hundred clusters, in each of which the low half of the bits varies.
    fn clustered(&mut self, _: u64) -> u64 {
        scramble(self.below(100)).wrapping_add(self.below(1 << (self.bits / 2)))
    }

    /// Of a point in one of 64 normal clusters in a cube, each a hundredth of its side wide.
    fn morton_code(&mut self, _: u64) -> u64 {
        let (cluster, axis_bits) = (self.below(64), self.bits / 3);
        (0..3).fold(0, |code, axis| {
            let centre = scramble(cluster * 3 + axis) as f64 / u64::MAX as f64;
            let place = (0.1 + 0.8 * centre + 0.01 * self.normal()).clamp(0.0, 0.999_999);
            let cell = (place * f64::from(1 << axis_bits)) as u64;
            (0..axis_bits).fold(code, |code, bit| code | (cell >> bit & 1) << (3 * bit) << axis)
        })
    }

    /// The first bytes of one of 2^20 words, of which the n-th is 1/n as common as the first.
    /// Common words are short, and common letters are those of English.
    fn word(&mut self, _: u64) -> u64 {
        const LETTERS: &[u8; 64] =
            b"eeeeeeeettttttaaaaaoooooiiiinnnnsssshhhhrrrrdddlllccuummwfgypbvk";
        let rank = (self.unit() * 20.0).exp2() as u64;
        let letters = scramble(rank);
        let length = 2 + u64::from(rank.ilog2()) / 4 + (letters >> 62);
        let letter =
            |at| if at < length { LETTERS[(letters >> (6 * at) & 63) as usize] } else { 0 };
        u64::from_be_bytes(std::array::from_fn(|at| letter(at as u64))) >> (64 - self.bits)
    }

    /// Of a power-law graph: each end is the AND of two draws.
    fn edge(&mut self, _: u64) -> u64 {
        let half = self.bits / 2;
        let mut end = || (self.any() & self.any()) % (1 << half.min(26));
        end() << half | end()
    }
}
