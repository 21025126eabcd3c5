//! The checks on a pointer that comes from outside.

use super::driver::driver;
use crate::base::{Error, Home, Result, Span};
use crate::ffi::cuda;

pub(in crate::gpu) fn checked_span<T>(pointer: *const T, len: usize) -> Result<Span> {
    let span = Span::new(pointer, len, Home::AnyDevice);
    if span.bytes() == 0 {
        return Ok(span);
    }
    let refuse = |problem: String| Error::invalid("pointer", problem);
    if pointer.is_null() {
        return Err(refuse("it is null; pass the address of device memory".into()));
    }
    if !pointer.is_aligned() {
        let alignment = align_of::<T>();
        return Err(refuse(format!("{pointer:p} is misaligned; pass a multiple of {alignment}")));
    }
    let last = span.address().saturating_add(span.bytes() - 1);
    let home = home_of(span.address())?;
    if home == Home::Host && awaits_a_graph(span.address(), last) {
        return Ok(span);
    }
    if home == Home::Host {
        return Err(refuse(format!(
            "{pointer:p} is in host memory; pass device or managed memory"
        )));
    }
    if home_of(last)? != home {
        let problem = format!("{len} items from {pointer:p} run past the allocation; pass fewer");
        return Err(Error::invalid("len", problem));
    }
    Ok(Span { home, ..span })
}

/// What `cudaMallocAsync` returns during a capture has no memory until the graph runs, and CUDA says
/// nothing of it. It differs from host memory in that its range is reserved, but cannot be read.
fn awaits_a_graph(first: usize, last: usize) -> bool {
    region::query(std::ptr::without_provenance::<u8>(first))
        .is_ok_and(|range| !range.is_readable() && range.as_range().contains(&last))
}

/// Whether a GPU can copy straight to and from this host memory.
pub(in crate::gpu) fn is_pinned(host: Span) -> Result<bool> {
    Ok(attributes_of(host.address())?[0] != 0)
}

/// An address that CUDA does not know counts as the host's.
fn home_of(address: usize) -> Result<Home> {
    Ok(match attributes_of(address)? {
        [_, is_managed, _] if is_managed != 0 => Home::AnyDevice,
        [cuda::CU_MEMORYTYPE_DEVICE, _, device] => Home::Device(device as usize),
        _ => Home::Host,
    })
}

/// The type of the memory, which is 0 if CUDA does not know it; whether it is managed; its device.
fn attributes_of(address: usize) -> Result<[u32; 3]> {
    let mut attributes = [
        cuda::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        cuda::CU_POINTER_ATTRIBUTE_IS_MANAGED,
        cuda::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    ];
    let mut values = [0u32; 3];
    let mut outputs = values.each_mut().map(|value| std::ptr::from_mut(value).cast());
    // SAFETY: each of the three attributes fits its live output. The address is only looked up.
    unsafe {
        driver!(pointer_attributes(
            3,
            attributes.as_mut_ptr(),
            outputs.as_mut_ptr(),
            address as u64
        ))
    }?;
    Ok(values)
}
