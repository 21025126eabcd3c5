//! More of `tables/`: an argsort of strings, beside a merge sort of positions that compares them.

use super::contest::Entry;
use super::device;
use crate::Result;
use crate::report::{Measurement, Need};
use crate::tables::{ITEMS, near_copies, time};
use arrow_array::{Array, StringArray};
use rayon::prelude::*;
use std::ffi::c_void;
use thrustle::{Column, DeviceVec, Executor, Gpu, lexsort, sequence};
use tpchgen::generators::LineItem;

/// Mirrors `StringSort` in `cpp/strings.cu`.
#[repr(C)]
struct StringSort {
    offsets: *const i32,
    bytes: *const u8,
    positions: *mut u32,
    len: u32,
    stream: *mut c_void,
}

unsafe extern "C" {
    fn cub_sort_strings(call: &StringSort) -> i32;
    fn thrust_free_cache();
}

type Text = fn(&LineItem<'_>) -> String;

/// All share 40 bytes, and those of one supplier 20 more.
fn url(item: &LineItem<'_>) -> String {
    let LineItem { l_suppkey, l_partkey, l_orderkey, .. } = item;
    format!(
        "https://shop.example/catalog/suppliers/s{l_suppkey}/products/parts/{l_partkey}?order={l_orderkey}"
    )
}

pub(crate) fn rows() -> Vec<Entry> {
    let kinds: [(_, Text, _); 2] =
        [("comments", |item| item.l_comment.to_owned(), 3.0), ("URLs", url, 1.5)];
    let rows_of = |(name, text, ratio)| {
        [(false, ""), (true, ", with transfers")].map(|(transfers, mark)| Entry {
            name: format!("tables/argsort of {name}{mark}"),
            measure: Box::new(move |rig| {
                let strings =
                    StringArray::from_iter_values(Vec::from_par_iter(ITEMS.par_iter().map(text)));
                measure(&mut rig.gpu, &strings, transfers, Need::Ratio(ratio))
            }),
        })
    };
    let copies = [(2000, 8000, "8,000", 5.0), (100_000, 1024, "1,024", 12.0)].map(
        |(len, bytes, size, limit)| Entry {
            name: format!("tables/argsort of near-copies of {size} bytes"),
            measure: Box::new(move |rig| {
                measure(&mut rig.gpu, &near_copies(len, bytes), false, Need::Milliseconds(limit))
            }),
        },
    );
    kinds.into_iter().flat_map(rows_of).chain(copies).collect()
}

struct Arrays {
    offsets: DeviceVec<i32>,
    bytes: DeviceVec<u8>,
    positions: DeviceVec<u32>,
}

fn measure(
    gpu: &mut Gpu,
    strings: &StringArray,
    transfers: bool,
    need: Need,
) -> Result<Measurement> {
    let (len, offsets, bytes) = (strings.len(), strings.value_offsets(), strings.value_data());
    let mut arrays = Arrays {
        offsets: gpu.upload(offsets)?,
        bytes: gpu.upload(bytes)?,
        positions: gpu.zeros(len)?,
    };
    let mut time_sort = |sort: fn(&mut Gpu, &mut Arrays) -> Result<()>| {
        let mut positions = vec![0; len];
        let (milliseconds, ()) = time(|| {
            if !transfers {
                return sort(gpu, &mut arrays);
            }
            gpu.upload_into(offsets, &mut arrays.offsets)?;
            gpu.upload_into(bytes, &mut arrays.bytes)?;
            sort(gpu, &mut arrays)?;
            Ok(gpu.download_into(&arrays.positions, &mut positions)?)
        })?;
        Result::Ok((milliseconds, gpu.download(&arrays.positions)?))
    };
    let (ours, found) = time_sort(|gpu, Arrays { offsets, bytes, positions }| {
        Ok(lexsort(gpu, &[Column::strings(offsets, bytes)], positions)?)
    })?;
    let (theirs, expected) = time_sort(|gpu, Arrays { offsets, bytes, positions }| {
        sequence(gpu, positions)?;
        let len = positions.len() as u32;
        let (offsets, bytes, positions) =
            (offsets.as_ptr(), bytes.as_ptr(), positions.as_mut_ptr());
        let call = StringSort { offsets, bytes, positions, len, stream: gpu.as_raw_stream() };
        // SAFETY: the offsets are those of the bytes, and the call waits for its work.
        device::check(unsafe { cub_sort_strings(&call) })
    })?;
    // SAFETY: no call of CUB's is under way.
    unsafe { thrust_free_cache() };
    if found != expected {
        return Err("the output differs from CUB's".into());
    }
    let (baselines, need) = (vec![("DeviceMergeSort", theirs)], Some(need));
    Ok(Measurement { len, ours, baselines, copy: f64::NAN, need, plan: String::new() })
}
