//! What a device offers, as far as routes care.

use crate::base::{Error, Result};
use crate::ffi::{checked, cub, cuda};

/// Makes a `Gpu` sort as a card with less shared memory would.
const LIMITS_VARIABLE: &str = "THRUSTLE_LIMITS";
/// Sets [`Limits::forced`].
const ROUTE_VARIABLE: &str = "THRUSTLE_ROUTE";

/// A sort that `Engine::Auto` takes wherever it can.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ForcedSort {
    SampleSort,
    Cub,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// 90 for sm_90.
    pub(crate) architecture: u32,
    pub(crate) multiprocessors: usize,
    pub(crate) shared_for_multiprocessor: usize,
    /// The most shared memory that a block may ask for.
    pub(crate) shared_for_one_block: usize,
    /// The most that still lets two blocks share a multiprocessor.
    pub(crate) shared_for_two_blocks: usize,
    /// Whether a kernel can start before the one ahead of it ends.
    pub(crate) overlaps_kernels: bool,
    pub(crate) forced: Option<ForcedSort>,
}

impl Limits {
    pub(crate) const T4: Self = Self {
        architecture: 75,
        multiprocessors: 40,
        shared_for_multiprocessor: 64 << 10,
        shared_for_one_block: 64 << 10,
        shared_for_two_blocks: 32 << 10,
        overlaps_kernels: false,
        forced: None,
    };
    pub(crate) const RTX_3090: Self = Self {
        architecture: 86,
        multiprocessors: 82,
        shared_for_multiprocessor: 100 << 10,
        shared_for_one_block: 99 << 10,
        shared_for_two_blocks: 49 << 10,
        ..Self::T4
    };
    #[cfg(test)]
    pub(crate) const H100: Self = Self {
        architecture: 90,
        multiprocessors: 132,
        shared_for_multiprocessor: 228 << 10,
        shared_for_one_block: 227 << 10,
        shared_for_two_blocks: 113 << 10,
        overlaps_kernels: true,
        forced: None,
    };

    /// A context of `device` must be current.
    pub(in crate::gpu) fn of_device(device: usize) -> Result<Self> {
        let read = |attribute| device_attribute(device, attribute);
        let major = read(cuda::cudaDevAttrComputeCapabilityMajor)?;
        let architecture = (major * 10 + read(cuda::cudaDevAttrComputeCapabilityMinor)?) as u32;
        let shared = read(cuda::cudaDevAttrMaxSharedMemoryPerMultiprocessor)?;
        // Kernels that were compiled for an older one do not wait for each other.
        let mut compiled_for = 0;
        checked!(cub::compiled_architecture(&mut compiled_for))?;
        let sorts = [("sample-sort", ForcedSort::SampleSort), ("cub", ForcedSort::Cub)];
        let limits = Self {
            architecture,
            multiprocessors: read(cuda::cudaDevAttrMultiProcessorCount)?,
            shared_for_multiprocessor: shared,
            shared_for_one_block: read(cuda::cudaDevAttrMaxSharedMemoryPerBlockOptin)?,
            shared_for_two_blocks: shared / 2
                - read(cuda::cudaDevAttrReservedSharedMemoryPerBlock)?,
            overlaps_kernels: compiled_for >= 90,
            forced: setting(ROUTE_VARIABLE, &sorts)?,
        };
        let cards = [("sm_75", &Self::T4), ("sm_86", &Self::RTX_3090)];
        Ok(setting(LIMITS_VARIABLE, &cards)?.map_or(limits, |card| limits.within(card)))
    }

    /// This device, with blocks that are no larger than those of `card`.
    pub(in crate::gpu) fn within(&self, card: &Self) -> Self {
        Self {
            shared_for_one_block: self.shared_for_one_block.min(card.shared_for_one_block),
            shared_for_two_blocks: self.shared_for_two_blocks.min(card.shared_for_two_blocks),
            overlaps_kernels: self.overlaps_kernels && card.overlaps_kernels,
            ..*self
        }
    }
}

pub(in crate::gpu) fn device_attribute(
    device: usize,
    attribute: cuda::cudaDeviceAttr,
) -> Result<usize> {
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
