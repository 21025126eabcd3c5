//! `staged/`: host slices sorted through a GPU, beside `Host`.
//!
//! In these rows one "copy" is the transfer floor: the time that the bus needs for the bytes that
//! a sort of unordered keys sends over it, from and to pinned memory.

use super::device::check;
use super::transfers::{INFERRED_DIRECTION, cudaFreeHost, cudaMallocHost};
use crate::Result;
use crate::report::{Measurement, Need, median};
use rayon::prelude::*;
use std::ffi::c_void;
use std::time::Instant;
use thrustle::staged::{self, Options};
use thrustle::{Executor, Gpu, Host, Sort};

const ROUNDS: usize = 3;
const BUDGET: usize = 2 << 30;
const PAIR_BYTES: usize = 8;

pub(crate) struct Row {
    pub(crate) name: &'static str,
    len: usize,
    /// Makes a key of 64 random bits.
    key: fn(u64) -> u32,
    need: Option<Need>,
}

pub(crate) const ROWS: [Row; 5] = [
    Row {
        name: "staged/u32+u32/2^30 in 2 GiB",
        len: 1 << 30,
        key: |bits| bits as u32,
        need: Some(Need::Ratio(2.0)),
    },
    Row { name: "staged/u32+u32 all equal/2^30 in 2 GiB", len: 1 << 30, key: |_| 7, need: None },
    Row {
        name: "staged/u32+u32 nearly all equal/2^30 in 2 GiB",
        len: 1 << 30,
        // One in a million differs.
        key: |bits| u32::from(bits >> 44 == 0),
        need: None,
    },
    Row {
        name: "staged/u32+u32 skewed/2^30 in 2 GiB",
        len: 1 << 30,
        // Half are zero, and each count of leading zeros is as common among the rest.
        key: |bits| (bits as u32).unbounded_shr((bits >> 58) as u32),
        need: None,
    },
    Row {
        name: "staged/u32+u32/2^26, which fit",
        len: 1 << 26,
        key: |bits| bits as u32,
        need: None,
    },
];

impl Row {
    pub(crate) fn measure(&self, gpu: &mut Gpu) -> Result<Measurement> {
        let (order, mut host) = (Sort::ascending(), Host::new());
        let mut pairs = [host.zeros(self.len)?, host.zeros(self.len)?];
        let ours = self.time(&mut pairs, |keys, values| {
            staged::sort_pairs(gpu, &order, keys, values, Options::new().budget(BUDGET))
        })?;
        let theirs = self.time(&mut pairs, |keys, values| order.pairs(&mut host, keys, values))?;
        let bytes = self.len * PAIR_BYTES;
        let streams = bytes > BUDGET;
        let copy = transfer_floor(gpu, if streams { 2 * bytes } else { bytes }, streams)?;
        let baselines = vec![("Host, scratch kept", theirs)];
        let plan = format!("{} host threads", rayon::current_num_threads());
        Ok(Measurement { len: self.len, ours, baselines, copy, need: self.need, plan })
    }

    fn key_at(&self, position: usize) -> u32 {
        let stir = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let bits = stir(stir(stir(position as u64)));
        (self.key)(bits ^ bits >> 32)
    }

    /// The median time of `sort` after a round to warm up. Checks its output.
    fn time(
        &self,
        [keys, values]: &mut [Vec<u32>; 2],
        mut sort: impl FnMut(&mut [u32], &mut [u32]) -> thrustle::Result<()>,
    ) -> Result<f64> {
        let mut times = Vec::new();
        for _ in 0..=ROUNDS {
            keys.par_iter_mut().zip(&mut *values).enumerate().for_each(|(at, (key, value))| {
                (*key, *value) = (self.key_at(at), at as u32);
            });
            let start = Instant::now();
            sort(keys, values)?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        // Only the stable sort is so many of the input's pairs, in strictly ascending order.
        let pair = |at: usize| (keys[at], values[at] as usize);
        let is_right = (0..self.len).into_par_iter().all(|at| {
            let (key, origin) = pair(at);
            origin < self.len && key == self.key_at(origin) && (at == 0 || pair(at - 1) < pair(at))
        });
        if is_right { Ok(median(times.split_off(1))) } else { Err("the output is wrong".into()) }
    }
}

unsafe extern "C" {
    fn cudaMemcpyAsync(to: *mut u8, from: *mut u8, bytes: usize, kind: i32, on: *mut c_void)
    -> i32;
}

/// The milliseconds that `bytes` take up and down, both at once if the two `overlap`.
fn transfer_floor(gpu: &mut Gpu, bytes: usize, overlap: bool) -> Result<f64> {
    const BLOCK: usize = 256 << 20;
    let (mut other, mut on_device) = (Gpu::new(0)?, gpu.zeros::<u8>(2 * BLOCK)?);
    let down_stream = if overlap { other.as_raw_stream() } else { gpu.as_raw_stream() };
    let (device, mut pinned) = (on_device.as_mut_ptr(), std::ptr::null_mut());
    // SAFETY: the signatures are the CUDA runtime's. Each direction has a block on either side,
    // which is freed after the copies are done.
    unsafe {
        check(cudaMallocHost(&mut pinned, 2 * BLOCK))?;
        let up = (device, pinned, gpu.as_raw_stream());
        let down = (pinned.add(BLOCK), device.add(BLOCK), down_stream);
        let start = Instant::now();
        for (to, from, stream) in [up, down].repeat(bytes / BLOCK) {
            check(cudaMemcpyAsync(to, from, BLOCK, INFERRED_DIRECTION, stream))?;
        }
        gpu.synchronize().and(other.synchronize())?;
        let elapsed = start.elapsed();
        check(cudaFreeHost(pinned))?;
        Ok(elapsed.as_secs_f64() * 1e3)
    }
}
