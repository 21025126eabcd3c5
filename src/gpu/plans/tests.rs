//! Plans are pure, so these need a toolkit but no GPU.

use super::plan::Plan;
use super::{Planner, elementwise, folds, ordered, selection};
use crate::base::{HasScalar, Span};
use crate::gpu::runtime::Limits;
use crate::host::TypedFold;
use crate::request::{Offsets, RawSegments, *};
use crate::{Element, Max, Operator, RadixKey, Sort, Sum, device_fn, field};
use std::alloc::Layout;

/// Too many keys for CUB.
const LEN: usize = 1 << 31;

fn array<T>() -> Output<'static> {
    let at = std::ptr::without_provenance_mut(align_of::<T>());
    // SAFETY: it is only planned for.
    unsafe { Output::items("array", Span::unplaced(LEN, Layout::new::<T>()).at(at)) }
}

fn items<T>() -> Input<'static> {
    array::<T>().contents().unwrap()
}

/// What is done with each plan.
type Check = fn(&Plan<'_>);

fn plan<R>(check: Check, planner: Planner<R>, request: R) {
    check(&Plan::choose(&Limits::H100, &|plan| planner(plan, &request)).unwrap());
}

fn with_order<K: Copy, V>(check: Check, sort: &Sort<'_, K>, keys: Input<'_>) {
    let (order, input) = (&sort.ordering().unwrap(), &keys);
    let (starts, descends) = (Test::StartsRun(order), Test::Descends(order, None));
    for question in [Question::HowMany(starts), Question::First(descends)] {
        plan(check, selection::survey, Survey { input, question });
    }
    plan(check, selection::extremes, Extremes { keys: keys.clone(), order, are_wanted: [true; 2] });
    for segments in [None, Some([RawSegments::Uniform(9); 2])] {
        let (sorted, needles, answers) = (keys.clone(), keys.clone(), array::<u32>());
        plan(
            check,
            ordered::search,
            Search {
                sorted,
                needles,
                segments,
                is_in_row: false,
                order,
                wanted: Wanted::LowerBound,
                answers,
            },
        );
    }
    for (values, output) in [(Input::nothing(LEN), Output::nothing()), (items::<V>(), array::<V>())]
    {
        let inputs = Pairs { keys: keys.clone(), values };
        let outputs = Pairs { keys: array::<K>(), values: output };
        let merge =
            Merge { inputs: [inputs.clone(), inputs.clone()], order, outputs: outputs.clone() };
        plan(check, ordered::merge, merge);
        let (rest, count, is_in_place) = (None, Count::Returned, false);
        plan(
            check,
            selection::compact,
            Compact { inputs, test: starts, outputs, rest, count, is_in_place },
        );
    }
}

fn with_operator<K: Copy, T: Copy>(
    check: Check,
    sort: &Sort<'_, K>,
    values: Input<'_>,
    initial: T,
    operator: impl Operator<T>,
) {
    let (order, operator) = (&sort.ordering().unwrap(), TypedFold::new(operator));
    let fold = || operator.erase(Some(&initial)).unwrap();
    let inputs = Pairs { keys: items::<K>(), values: values.clone() };
    let outputs = Pairs { keys: array::<K>(), values: array::<T>() };
    plan(
        check,
        folds::reduce_runs,
        ReduceRuns { inputs, order, fold: fold(), outputs, count: Count::Returned },
    );
    if matches!(values.reads, Reads::Constant(_)) {
        return;
    }
    let scan = |runs| Scan { runs, values: values.clone(), fold: fold(), output: array::<T>() };
    let reduce = |segments| Reduce {
        values: values.clone(),
        fold: fold(),
        to: Totals::Into(array::<T>(), segments),
    };
    plan(check, folds::scan, scan(Runs::OfKeys(items::<K>(), order)));
    plan(check, folds::scan, scan(Runs::OfSegments(RawSegments::Uniform(9))));
    plan(check, folds::reduce, reduce(Some(RawSegments::Uniform(usize::MAX))));
    let offsets = array::<u32>().plain().unwrap();
    let offsets = Offsets { begins: offsets, ends: offsets, scalar: u32::SCALAR };
    let listed = RawSegments::Listed { offsets, summary: None };
    plan(check, folds::scan, scan(Runs::OfSegments(listed)));
    plan(check, folds::reduce, reduce(Some(listed)));
    // CUB sizes its storage by asking a GPU.
    if super::cub::Cub::scan(&scan(Runs::One)).is_none() {
        plan(check, folds::scan, scan(Runs::One));
        plan(check, folds::reduce, reduce(None));
    }
}

fn is_precompiled(plan: &Plan<'_>) {
    assert!(plan.is_precompiled(), "{:?}", plan.jobs().collect::<Vec<_>>());
}

fn with_keys<K: Element>(sort: Sort<'_, K>) {
    fn with_values<K: Copy, T: RadixKey>(sort: &Sort<'_, K>) {
        with_order::<K, T>(is_precompiled, sort, items::<K>());
        with_operator(is_precompiled, sort, items::<T>(), T::zeroed(), Sum);
        with_operator(is_precompiled, sort, items::<T>(), T::zeroed(), Max);
    }
    let value = K::zeroed();
    plan(
        is_precompiled,
        elementwise::for_each,
        ForEach { input: Input::constant("", &value, LEN), output: array::<K>() },
    );
    plan(is_precompiled, elementwise::reverse, Reverse(array::<K>()));
    with_values::<K, u32>(&sort);
    with_values::<K, i64>(&sort);
    with_values::<K, f32>(&sort);
    with_values::<K, f64>(&sort);
    with_order::<K, [u8; 99]>(is_precompiled, &sort, items::<K>());
    with_order::<K, ()>(is_precompiled, &sort, items::<K>());
    with_operator(is_precompiled, &sort, Input::constant("", &1u32, LEN), 0u32, Sum);
    with_operator(is_precompiled, &sort, Input::constant("", &1u64, LEN), 0u64, Sum);
}

#[test]
#[ignore = "needs a build with CUDA"]
fn arrays_with_built_in_orders_and_operators_need_no_nvrtc() {
    with_keys(Sort::<u8>::ascending());
    with_keys(Sort::<i16>::descending());
    with_keys(Sort::<u32>::ascending().bits(3..9));
    with_keys(Sort::<u32>::ascending().bits(3..3));
    with_keys(Sort::<f32>::descending().nans_last());
    with_keys(Sort::<i64>::ascending());
    with_keys(Sort::<f64>::ascending());
    with_keys(Sort::<u128>::ascending());
    with_keys(Sort::by_fields([field!([u16; 2], [1]), field!([u16; 2], [0])]));
    with_keys(Sort::by_fields([field!([f32; 300], [7])]));
}

#[test]
#[ignore = "needs a build with CUDA, and NVRTC"]
fn nvrtc_compiles_each_job_for_the_oldest_gpu() {
    let compiles: Check = |plan| {
        for job in plan.jobs() {
            let image = job.compile(Limits::T4.architecture);
            assert!(image.unwrap_or_else(|error| panic!("{error}")).starts_with(b"\x7fELF"));
        }
    };
    let (modulus, widen) = (10, device_fn!(|byte: &u8| [*byte as u64; 5]));
    let wide = items::<u8>().map(widen.unary().unwrap());
    let by_last = Sort::by(device_fn!(|a: &[u64; 5], b: &[u64; 5]| a[4] % modulus < b[4]));
    with_order::<_, u16>(compiles, &by_last, wide.clone().reversed());
    let by_pair = Sort::by_key(device_fn!(|key: &u32| (key % 10, *key as f64)));
    with_operator(
        compiles,
        &by_pair,
        wide.clone(),
        [0; 5],
        &device_fn!(|a: &[u64; 5], _: &[u64; 5]| *a),
    );
    let offsets = items::<i32>().into_indices::<i32>();
    let divisor = device_fn!(|a: &u32, b: &u32| {
        let (mut a, mut b) = (*a, *b);
        assert!(a.ilog2() < 9);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    });
    let gathered = items::<u32>().indexed_by(offsets.clone());
    let in_gaps = RawSegments::Prefix(crate::request::DeviceCount {
        span: items::<u32>().plain().unwrap(),
        scalar: u32::SCALAR,
    });
    with_operator(compiles, &by_pair, gathered.clone().failing_only_in(Some(in_gaps)), 0, &divisor);
    let input = items::<u32>().map_with(gathered, divisor.binary().unwrap()).unwrap();
    assert!(input.is_in_place());
    plan(compiles, elementwise::for_each, ForEach { input, output: array::<u32>() });
    let (input, indices) = (wide.clone().indexed_by(offsets.clone()), offsets.clone());
    plan(
        compiles,
        elementwise::scatter,
        Scatter {
            input,
            indices,
            flags: Some(items::<bool>()),
            are_distinct: false,
            destination: array::<[u64; 5]>(),
        },
    );
    for operation in
        [Operation::Sum(u64::SCALAR), Operation::Extreme { scalar: f64::SCALAR, is_max: true }]
    {
        let (values, indices, destination) = (items::<u64>(), offsets.clone(), array::<u64>());
        plan(
            compiles,
            super::scatter_reduce::scatter_reduce,
            ScatterReduce { values, indices, operation, destination, skips_on_purpose: false },
        );
    }
    let (magnitude, limb, finish) = (
        device_fn!(|_: &f32| 1u32),
        device_fn!(|_: &f32, peak: &[u32; 2]| peak[1] as i64),
        device_fn!(|item: &f32, sum: &SlotSum| item + sum[1] as f32),
    );
    let (magnitude, limb, finish) =
        (magnitude.unary().unwrap(), limb.binary().unwrap(), finish.binary().unwrap());
    let (values, indices, destination) = (items::<f32>(), offsets.clone(), array::<f32>());
    let arithmetic = FixedPoint { magnitude, limbs: 1, limb, finish };
    plan(
        compiles,
        super::scatter_reduce::scatter_sum,
        ScatterSum { values, indices, destination, arithmetic },
    );
    let (order, other) = (&by_last.ordering().unwrap(), &items::<[u64; 5]>());
    let question = Question::FirstPair { other, order, differs: true };
    plan(compiles, selection::survey, Survey { input: &wide, question });
    let inputs = [wide.clone(), other.clone()].map(Pairs::of_keys);
    let outputs = Pairs { keys: array::<[u64; 5]>(), values: Output::nothing() };
    let keeps = Keeps { first: true, second: true, matched: true };
    plan(
        compiles,
        ordered::set_operation,
        SetOperation { merge: Merge { inputs, order, outputs }, keeps },
    );
    plan(
        compiles,
        ordered::expand,
        Expand { offsets, output: array::<(i32, i32)>(), fields: [0, 4] },
    );
}
