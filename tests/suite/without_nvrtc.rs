//! The calls that promise to need no NVRTC, in a process that cannot load it.

use crate::exhaustion::play;
use crate::harness::Suite;
use crate::support::{Distribution, assert_same, capped, numbered};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use thrustle::{Engine, Executor, Gpu, Host, Result, Segments, Sort, device_fn, field};

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu: calls_on_plain_slices_work);
}

fn calls_on_plain_slices_work(_: &mut Gpu) {
    play("no NVRTC", &[]);
}

static HIDES_NVRTC: AtomicBool = AtomicBool::new(false);

/// Takes the place of the C library's in this program, so that it can hide NVRTC wherever that is
/// installed.
///
/// # Safety
/// As for the C library's.
#[unsafe(no_mangle)]
unsafe extern "C" fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void {
    type Dlopen = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;
    // SAFETY: a name is null or ends in a zero, and the next `dlopen` has this signature.
    unsafe {
        let is_hidden = HIDES_NVRTC.load(Relaxed)
            && !name.is_null()
            && CStr::from_ptr(name).to_string_lossy().contains("nvrtc");
        let real: Dlopen = std::mem::transmute(libc::dlsym(libc::RTLD_NEXT, c"dlopen".as_ptr()));
        real(if is_hidden { c"/nonexistent".as_ptr() } else { name }, flags)
    }
}

pub(crate) fn scene() {
    HIDES_NVRTC.store(true, Relaxed);
    let gpu = &mut Gpu::new(0).unwrap();
    let mut keys = gpu.upload(&[2u32, 1]).unwrap();
    assert_refused!(Sort::by(device_fn!(|a: &u32, b: &u32| a < b)).keys(gpu, &mut keys), NoNvrtc);

    let len = capped(100_003);
    check(gpu, &Distribution::Tied.keys::<u8>(len), Sort::descending());
    check(gpu, &Distribution::Tied.keys::<u32>(len), Sort::ascending().engine(Engine::Cub));
    check(gpu, &Distribution::Tied.keys::<f32>(len), Sort::descending().nans_last());
    check(gpu, &Distribution::Tied.keys::<i64>(len), Sort::ascending());
    check(gpu, &Distribution::Tied.keys::<u128>(len), Sort::ascending());
    check(gpu, &numbered::<[u32; 3]>(len), Sort::by_fields([field!([u32; 3], [1]).descending()]));
    #[cfg(feature = "algorithms")]
    crate::nvrtc_table::check(gpu);
}

fn check<K: thrustle::Element>(gpu: &mut Gpu, keys: &[K], order: Sort<'_, K>) {
    let expected = every_call(&mut Host::new(), keys, &order).unwrap();
    let found = every_call(gpu, keys, &order).unwrap();
    for (call, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert_same(found, expected, &format!("result {call}"));
    }
}

/// The results that are integers. Other tests check them all against std.
fn every_call<E: Executor, K: thrustle::Element>(
    e: &mut E,
    input: &[K],
    order: &Sort<'_, K>,
) -> Result<Vec<Vec<u32>>> {
    let (len, mut results) = (input.len(), Vec::new());
    let (mut keys, mut other_keys) = (e.upload(input)?, e.zeros::<K>(2 * len)?);
    let [mut values, mut output] = [e.zeros::<u32>(len)?, e.zeros::<u32>(len)?];
    macro_rules! writing {
        ($array:ident: $($call:expr;)*) => {$(
            $call?;
            results.push(e.download(&$array)?);
        )*};
    }
    writing! { values:
        order.clone().segments(Segments::uniform(99)).indices(e, &keys, &mut values);
        thrustle::sequence(e, &mut values);
        order.pairs(e, &mut keys, &mut values);
    }
    writing! { output:
        thrustle::gather(e, &values, &values, &mut output);
        thrustle::scatter(e, &values, &values, &mut output);
        thrustle::gather(e, &values, &keys, &mut other_keys);
    }
    #[cfg(feature = "algorithms")]
    {
        use thrustle::*;
        let (offsets, mut merged) = (e.upload(&[3, 9, len])?, e.zeros::<u32>(2 * len)?);
        let listed = Segments::from_offsets(e, &offsets)?;
        let (mut floats, sums) = (e.zeros::<f64>(len)?, e.upload(&vec![0.5; len])?);
        writing! { output:
            fill(e, &mut output, 7);
            copy(e, &values, &mut output);
            reverse(e, &mut output);
            inclusive_scan(e, &values, &mut output, Max);
            exclusive_scan(e, &sums, &mut floats, 0.0, Sum);
            inclusive_scan_by_key(e, &keys, &values, &mut output, order, Sum);
            exclusive_scan_segments(e, &values, &mut output, listed, 1, Min);
            reduce_into(e, &values, &mut output, 0, Sum);
            reduce_segments(e, &values, &mut output, listed, 0, Sum);
            reduce_segments(e, &sums, &mut floats, Segments::uniform(7), 0.0, Sum);
            reduce_by_key(e, &keys, &values, &mut other_keys, &mut output, order, Sum);
            run_length_encode(e, &keys, &mut other_keys, &mut output, order);
            lower_bound(e, &keys, &keys, &mut output, order);
            top_k(e, &keys, &mut other_keys, &mut output, order, 50);
        }
        writing! { merged:
            merge_by_key(e, &keys, &values, &keys, &values, &mut other_keys, &mut merged, order);
        }
        let answers = [
            reduce(e, &values, 0, Sum)? as usize,
            reduce(e, &sums, 0.0, Sum)? as usize,
            is_sorted_until(e, &keys, order)?,
            max_element(e, &keys, order)?.unwrap(),
            unique_count(e, &keys, order)?,
            unique_by_key(e, &mut keys, &mut values, order)?,
        ];
        results.push(answers.map(|answer| answer as u32).to_vec());
    }
    Ok(results)
}
