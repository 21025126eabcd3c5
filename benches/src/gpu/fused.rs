//! `fused/`: lazy arguments, structs and a user's operators, beside Thrust with its fancy iterators
//! and an allocator that keeps its temporary storage.

use super::beside_thrust::{AlgorithmCall, Keys, LEN, Rival, calls};
use super::contest::Entry;
use crate::report::Need;
use thrustle::{
    Slice, SliceMut, Sum, copy_if, device_fn, inclusive_scan, inclusive_scan_by_key, lazy, reduce,
    reduce_by_key,
};

unsafe extern "C" {
    fn thrust_fused(call: &mut AlgorithmCall) -> i32;
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Span {
    low: u32,
    high: u32,
}

/// `x * scale + shift`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Affine {
    scale: u32,
    shift: u32,
}

pub(crate) fn rows() -> Vec<Entry> {
    let of_words = calls! { |gpu, a, b, x, y, order|
        "reduce of floats", Signs: reduce(gpu, &a.view_as()?, 0f32, Sum).map(|sum| sum as i64 as usize);
        "reduce of a dot product", Signs: {
            let products = lazy::map((a.view_as()?, b.view_as()?), device_fn!(|(a, b): &(f32, f32)| a * b));
            reduce(gpu, &products, 0.0, Sum).map(|sum| sum as i64 as usize)
        };
        "reduce_by_key of a sum and a count", Runs: {
            let values = (&*b, lazy::constant(1, LEN));
            reduce_by_key(gpu, a, &values, &mut lazy::discard(), &mut (x, y), order, (Sum, Sum))
        };
        "scan of a map", Uniform: inclusive_scan(gpu, &lazy::map(&*a, device_fn!(|a: &u32| a % 10)), x, Sum).map(|()| 0);
        "scan of floats", Signs: inclusive_scan(gpu, &a.view_as::<f32>()?, &mut x.view_as_mut()?, Sum).map(|()| 0);
        "scan_by_key of floats", RunsOfSigns:
            inclusive_scan_by_key(gpu, a, &b.view_as::<f32>()?, &mut x.view_as_mut()?, order, Sum).map(|()| 0);
        "copy_if with positions", Uniform: {
            let numbered = (&*a, lazy::counting(0..LEN as u32));
            copy_if(gpu, &numbered, &mut (x, y), &device_fn!(|(a, _): &(u32, u32)| a % 2 == 1))
        };
    };
    let of_structs = calls! { |gpu, a, b, x, y, order|
        "reduce of structs", Uniform: {
            let hull = device_fn!(|a: &Span, b: &Span| Span { low: a.low.min(b.low), high: a.high.max(b.high) });
            let all = reduce(gpu, &a.view_as()?, Span { low: u32::MAX, high: 0 }, &hull)?;
            Ok((all.low as usize) << 32 | all.high as usize)
        };
        "scan of structs", Uniform: {
            let compose = device_fn!(|a: &Affine, b: &Affine| {
                Affine { scale: a.scale * b.scale, shift: a.shift * b.scale + b.shift }
            });
            inclusive_scan(gpu, &a.view_as()?, &mut x.view_as_mut()?, &compose).map(|()| 0)
        };
        "copy_if of structs", Uniform:
            copy_if(gpu, &a.view_as()?, &mut x.view_as_mut()?, &device_fn!(|span: &Span| span.low < span.high));
    };
    let all = of_words.map(|call| (call, 1)).into_iter().chain(of_structs.map(|call| (call, 2)));
    all.map(|((name, keys, ours), item_words)| {
        let rival = Rival { run: thrust_fused, name, caches_temp: true, item_words };
        rival.row(format!("fused/{name}/2^26"), keys, ours, Some(Need::Ratio(0.95)))
    })
    .collect()
}
