//! What a device offers, as far as routes care.

use super::tuning::{Route, Tuning};
use crate::base::{Error, Result};
use crate::ffi::{checked, cuda, kernels};

/// Makes a `Gpu` sort as a card with less shared memory would.
const LIMITS_VARIABLE: &str = "THRUSTLE_LIMITS";
/// Sets [`Tuning::forced`].
const ROUTE_VARIABLE: &str = "THRUSTLE_ROUTE";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// 90 for sm_90.
    pub(crate) architecture: u32,
    pub(crate) multiprocessors: usize,
    /// The most shared memory that a block may ask for.
    pub(crate) shared_for_one_block: usize,
    /// The most that still lets two blocks share a multiprocessor.
    pub(crate) shared_for_two_blocks: usize,
    /// Whether a kernel can start before the one ahead of it ends.
    pub(crate) overlaps_kernels: bool,
    pub(crate) tuning: Tuning,
}

impl Limits {
    pub(crate) const T4: Self = Self {
        architecture: 75,
        multiprocessors: 40,
        shared_for_one_block: 64 << 10,
        shared_for_two_blocks: 32 << 10,
        overlaps_kernels: false,
        tuning: Tuning::UNMEASURED,
    };
    pub(crate) const RTX_3090: Self = Self {
        architecture: 86,
        multiprocessors: 82,
        shared_for_one_block: 99 << 10,
        shared_for_two_blocks: 49 << 10,
        ..Self::T4
    };
    #[cfg(test)]
    pub(crate) const H100: Self = Self {
        architecture: 90,
        multiprocessors: 132,
        shared_for_one_block: 227 << 10,
        shared_for_two_blocks: 113 << 10,
        overlaps_kernels: true,
        tuning: Tuning::HOPPER,
    };

    /// A context of `device` must be current.
    pub(super) fn of_device(device: usize) -> Result<Self> {
        let read = |attribute| device_attribute(device, attribute);
        let major = read(cuda::cudaDevAttrComputeCapabilityMajor)?;
        let architecture = (major * 10 + read(cuda::cudaDevAttrComputeCapabilityMinor)?) as u32;
        let shared = read(cuda::cudaDevAttrMaxSharedMemoryPerMultiprocessor)?;
        // Kernels that were compiled for an older one do not wait for each other.
        let mut compiled_for = 0;
        checked!(kernels::compiled_architecture(&mut compiled_for))?;
        let mut limits = Self {
            architecture,
            multiprocessors: read(cuda::cudaDevAttrMultiProcessorCount)?,
            shared_for_one_block: read(cuda::cudaDevAttrMaxSharedMemoryPerBlockOptin)?,
            shared_for_two_blocks: shared / 2
                - read(cuda::cudaDevAttrReservedSharedMemoryPerBlock)?,
            overlaps_kernels: compiled_for >= 90,
            tuning: Tuning::of_architecture(architecture),
        };
        let cards = [("sm_75", &Self::T4), ("sm_86", &Self::RTX_3090)];
        if let Some(card) = setting(LIMITS_VARIABLE, &cards)? {
            limits = limits.within(card);
        }
        let routes =
            [("two-pass", Route::TwoPass), ("partition", Route::Partition), ("cub", Route::Cub)];
        limits.tuning.forced = setting(ROUTE_VARIABLE, &routes)?;
        Ok(limits)
    }

    /// This device, with no more shared memory than `card`, and with its tuning.
    pub(super) fn within(&self, card: &Self) -> Self {
        Self {
            shared_for_one_block: self.shared_for_one_block.min(card.shared_for_one_block),
            shared_for_two_blocks: self.shared_for_two_blocks.min(card.shared_for_two_blocks),
            overlaps_kernels: self.overlaps_kernels && card.overlaps_kernels,
            tuning: card.tuning,
            ..*self
        }
    }
}

pub(super) fn device_attribute(device: usize, attribute: cuda::cudaDeviceAttr) -> Result<usize> {
    let mut value = 0;
    // SAFETY: the output is live.
    unsafe { checked!(cuda::cudaDeviceGetAttribute(&mut value, attribute, device as i32)) }?;
    Ok(value as usize)
}

/// The choice that an environment variable names, unless it is unset or empty.
fn setting<T: Copy>(variable: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    let choice = choices.iter().find(|(name, _)| value == *name);
    choice.map(|&(_, choice)| Some(choice)).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|&(name, _)| name)).join(", ");
        Error::invalid(variable, format!("it is {value:?}; unset it, or use one of {names}"))
    })
}
