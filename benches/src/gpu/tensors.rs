//! The keys that tensors hold, for `argsort/` and `top_k/`.

use super::device;
use super::input::Input;
use crate::Result;
use half::bf16;
use rayon::prelude::*;
use thrustle::{DeviceVec, Executor, Gpu, RadixKey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scores {
    Normal,
    /// All but one in 160 are minus infinity.
    Masked,
    /// The first eighth of each 4,096 are normal, and the rest minus infinity, as under a causal mask.
    Causal,
    Equal,
    Rising,
    Falling,
    /// Normal, with a deviation of 0.0001 around 1.
    Close,
    /// Normal, with 8 bits of precision.
    LikeBf16,
}

impl Scores {
    pub(super) const UNUSUAL: [Self; 7] = [
        Self::Masked,
        Self::Causal,
        Self::Equal,
        Self::Rising,
        Self::Falling,
        Self::Close,
        Self::LikeBf16,
    ];

    pub(super) fn keys<K: Score>(self, gpu: &mut Gpu, len: usize) -> Result<DeviceVec<K>> {
        let mut normal = gpu.zeros::<f32>(len)?;
        device::generate(gpu, &mut normal, Input::Normal, 1)?;
        let nth_after_one = |n: usize| f32::from_bits(1f32.to_bits() + n as u32);
        let score = |(position, normal): (usize, f32)| match self {
            Self::Normal => normal,
            Self::Masked if normal > 2.5 => normal,
            Self::Causal if position % 4096 < 512 => normal,
            Self::Masked | Self::Causal => f32::NEG_INFINITY,
            Self::Equal => 1.0,
            Self::Rising => nth_after_one(position),
            Self::Falling => nth_after_one(len - position),
            Self::Close => 1.0 + normal * 1e-4,
            Self::LikeBf16 => bf16::from_f32(normal).to_f32(),
        };
        let scores = gpu.download(&normal)?.into_par_iter().enumerate().map(score);
        Ok(gpu.upload(&scores.map(K::from_score).collect::<Vec<_>>())?)
    }
}

/// A type of key. Integers are quantised scores.
pub(super) trait Score: RadixKey + PartialEq {
    fn from_score(score: f32) -> Self;
}

macro_rules! scores {
    ($($key:ty: $convert:expr;)*) => {$(
        impl Score for $key {
            fn from_score(score: f32) -> Self {
                $convert(score)
            }
        }
    )*};
}

scores! {
    u8: |score: f32| (128.0 + 40.0 * score) as u8;
    i16: |score: f32| (8000.0 * score) as i16;
    f32: std::convert::identity;
    f64: |score: f32| f64::from(score) * std::f64::consts::PI;
    i64: |score: f32| (1e12 * score) as i64;
}

#[cfg(feature = "half")]
scores!(bf16: bf16::from_f32;);

pub(super) fn name_of<K>() -> &'static str {
    std::any::type_name::<K>().rsplit("::").next().unwrap_or_default()
}
