//! The plain CUB call: `DeviceRadixSort` or `DeviceSegmentedRadixSort`.

use super::buffers::{Halves, is_word};
use super::sorter::{Route, Sorter};
use crate::base::{Carver, Error, Flips, Result, Scalar, ScalarKind};
use crate::ffi::cub::{self, CubCall, KeyType};
use crate::ffi::{SegmentTable, checked, cuda, linked};
use crate::gpu::runtime::driver::{driver, load_functions};
use crate::gpu::runtime::{Limits, Queue};
use crate::request::{Column, Engine, Order, RawSegments, SortRequest};
use std::collections::BTreeSet;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

/// `DeviceSegmentedRadixSort` takes `int` counts.
const MOST_SEGMENTED: usize = i32::MAX as usize;

/// cpp/cub/sort.cuh may count in 32 bits up to here, which changes the size of CUB's scratch.
pub(super) const LONGEST_WITH_NARROW_COUNT: usize = 1 << 31;

pub(super) struct Cub;

/// Whether CUB is compiled for the request's keys and values.
pub(super) fn takes(request: &SortRequest<'_>) -> bool {
    let widest_value = if request.segments.is_some() { 4 } else { 8 };
    takes_key(request)
        && (request.segments.is_none() || takes_key_in_segments(key(request)))
        && match request.arrays() {
            [_] => true,
            [_, values] => is_word(values) && values.current.item.size() <= widest_value,
            _ => false,
        }
}

pub(super) fn takes_key(request: &SortRequest<'_>) -> bool {
    matches!(request.order, Order::Columns([key]) if key.is_plain())
}

/// Segmented kernels are the slowest to compile. They are there for narrow keys, on which they can
/// be the fastest route, for the words that other keys become, and for the commonest floats.
fn takes_key_in_segments(key: &Column) -> bool {
    match (key.scalar.kind, key.scalar.bytes) {
        (_, 1 | 2) | (ScalarKind::Unsigned, 4) => true,
        (ScalarKind::Unsigned, 8) | (ScalarKind::Float, 4) => !key.descending,
        _ => false,
    }
}

pub(super) fn check_segmented(len: usize, segments: RawSegments) -> Result<()> {
    let remedy = "CUB's segmented sort counts in `int`; use `Engine::Auto`";
    Error::check_limit("len", len, MOST_SEGMENTED, remedy)?;
    Error::check_limit("the number of segments", segments.count(len), MOST_SEGMENTED, remedy)
}

fn key<'a>(request: &SortRequest<'a>) -> &'a Column {
    &request.columns()[0]
}

fn key_type(scalar: Scalar) -> KeyType {
    use KeyType as Key;
    let width = scalar.bytes.ilog2() as usize;
    match scalar.kind {
        ScalarKind::Unsigned => [Key::U8, Key::U16, Key::U32, Key::U64, Key::U128][width],
        ScalarKind::Signed => [Key::I8, Key::I16, Key::I32, Key::I64, Key::I128][width],
        ScalarKind::Float => [Key::F16, Key::F32, Key::F64][width - 1],
        ScalarKind::BrainFloat => Key::BF16,
    }
}

fn lay_out(request: &SortRequest<'_>, scratch: &mut Carver) -> Result<(Halves, CubCall)> {
    let (key, len) = (key(request), request.len);
    let segments = SegmentTable::new(request.segments, len);
    let halves = Halves::new(request, scratch);
    let mut call = CubCall {
        key_type: key_type(key.scalar),
        value_bytes: halves.0.get(1).map_or(0, |[values, _]| values.item.size()),
        keys: halves.addresses(0),
        values: halves.addresses(1),
        len,
        begin_bit: key.bits.start,
        end_bit: key.bits.end,
        descending: key.descending,
        segmented: request.segments.is_some(),
        segments,
        temp: 0,
        temp_bytes: 0,
        flipped: false,
    };
    // SAFETY: without temporary storage, CUB only reports the size that it needs.
    unsafe { checked!(cub::cub_sort(&mut call, 0)) }?;
    // Without any temporary storage, the call would be another size query.
    call.temp_bytes = call.temp_bytes.max(1);
    call.temp = scratch.take_bytes(call.temp_bytes).addr();
    Ok((halves, call))
}

impl Sorter for Cub {
    fn route(&self) -> Route {
        Route::Cub
    }

    fn describe(&self, _: &Limits, request: &SortRequest<'_>) -> String {
        let Column { scalar, bits, .. } = key(request);
        let segmented = if request.segments.is_some() { "Segmented" } else { "" };
        let reason = match request.engine {
            Engine::Cub => "as `Engine::Cub` asks",
            Engine::Auto => "whose time does not depend on the keys",
        };
        format!("cub::Device{segmented}RadixSort on bits {bits:?} of {scalar} keys, {reason}")
    }

    fn measure(&self, _: &Limits, request: &SortRequest<'_>, scratch: &mut Carver) -> Result<()> {
        lay_out(request, scratch).map(drop)
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        static LOADED: Mutex<BTreeSet<(u64, usize)>> = Mutex::new(BTreeSet::new());
        let loaded = || LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let symbol = linked!(cub::cub_module(key_type(key(request).scalar)))?;
        if loaded().contains(&(queue.context.id, symbol)) {
            return Ok(());
        }
        queue.check_room_to_load()?;
        let (mut function, mut module) = (null_mut(), null_mut());
        // SAFETY: the outputs are live, and each handle comes from the call before.
        unsafe {
            checked!(cuda::cudaGetFuncBySymbol(&mut function, symbol as *const _))?;
            driver!(function_module(&mut module, function))?;
            load_functions(module)?;
        }
        loaded().insert((queue.context.id, symbol));
        Ok(())
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let (halves, mut call) = lay_out(request, &mut scratch)?;
        // SAFETY: the caller's promise; the halves and the temporary storage are all apart.
        unsafe {
            if request.has_gaps() {
                // CUB does not copy the items in gaps, and may end in either half.
                halves.0.iter().try_for_each(|[from, to]| queue.copy(*from, to.pointer))?;
            }
            checked!(cub::cub_sort(&mut call, queue.stream()))?;
            if call.flipped { halves.settle(queue, request) } else { Ok(Flips::default()) }
        }
    }
}
