//! `first use/`: the time of a process's first call with a `device_fn!`, which loads NVRTC and
//! compiles. Each is a child process with CUDA's disk cache off. The baseline is its second call.

use super::contest::Entry;
use crate::Result;
use crate::report::{Measurement, Need, median};
use std::process::Command;
use std::time::Instant;
use thrustle::{
    DeviceVec, Executor, Gpu, Segments, Sort, Sum, copy_if, device_fn, inclusive_scan,
    inclusive_scan_segments, lazy, lower_bound, reduce, reduce_segments, transform,
};

const LEN: usize = 1 << 20;
const PROCESSES: usize = 3;

type Call = fn(&mut Gpu, &DeviceVec<u32>, &mut DeviceVec<u32>) -> thrustle::Result<()>;

fn by_digit() -> Sort<'static, u32> {
    Sort::by(device_fn!(|a: &u32, b: &u32| a % 10 < b % 10))
}

/// Each with the milliseconds that it may take.
const CALLS: [(&str, f64, Call); 9] = [
    ("transform", 350.0, |gpu, a, x| transform(gpu, a, x, &device_fn!(|a: &u32| a * 3 + 1))),
    ("copy_if", 350.0, |gpu, a, x| copy_if(gpu, a, x, &device_fn!(|a: &u32| a % 2 == 1)).map(drop)),
    ("reduce", 350.0, |gpu, a, _| {
        reduce(gpu, &lazy::map(a, device_fn!(|a: &u32| a * a)), 0, Sum).map(drop)
    }),
    ("reduce_segments", 350.0, |gpu, a, x| {
        reduce_segments(gpu, a, x, Segments::uniform(9), 0, &device_fn!(|a: &u32, b: &u32| a ^ b))
    }),
    ("reduce_segments by offsets", 350.0, |gpu, a, x| {
        let segments = Segments::from_offsets(gpu, a)?;
        reduce_segments(gpu, a, x, segments, 0, &device_fn!(|a: &u32, b: &u32| a ^ b))
    }),
    ("scan of segments", 350.0, |gpu, a, x| {
        inclusive_scan_segments(
            gpu,
            a,
            x,
            Segments::uniform(9),
            &device_fn!(|a: &u32, b: &u32| a ^ b),
        )
    }),
    ("scan", 350.0, |gpu, a, x| inclusive_scan(gpu, a, x, &device_fn!(|a: &u32, b: &u32| a ^ b))),
    ("sort by a comparator", 600.0, |gpu, _, x| by_digit().keys(gpu, x)),
    ("search by a comparator", 600.0, |gpu, a, x| lower_bound(gpu, a, a, x, &by_digit())),
];

pub(crate) fn rows() -> Vec<Entry> {
    let row = |(number, (name, limit, _)): (usize, (&str, f64, Call))| Entry {
        name: format!("first use/{name}"),
        measure: Box::new(move |_| measure(number, limit)),
    };
    CALLS.into_iter().enumerate().map(row).collect()
}

fn measure(number: usize, limit: f64) -> Result<Measurement> {
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    for _ in 0..PROCESSES {
        let mut child = Command::new(std::env::current_exe()?);
        child
            .args(["--bench", "--time-first-use", &number.to_string()])
            .env("CUDA_CACHE_DISABLE", "1");
        let output = String::from_utf8(child.output()?.stdout)?;
        let (first, second) = output.trim().split_once(' ').ok_or("the child process failed")?;
        firsts.push(first.parse()?);
        seconds.push(second.parse()?);
    }
    let (ours, second, need) = (median(firsts), median(seconds), Some(Need::Milliseconds(limit)));
    Ok(Measurement {
        len: LEN,
        ours,
        baselines: vec![("the second call", second)],
        copy: f64::NAN,
        need,
        plan: String::new(),
    })
}

/// In the child: prints the milliseconds of the first and the second call.
pub(crate) fn time_here(number: usize) -> Result<()> {
    let (gpu, call) = (&mut Gpu::new(0)?, CALLS.get(number).ok_or("there is no such call")?.2);
    let (input, mut output) = (gpu.zeros(LEN)?, gpu.zeros(LEN)?);
    for _ in 0..2 {
        let start = Instant::now();
        call(gpu, &input, &mut output)?;
        print!("{} ", start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(())
}
