//! Plans are pure, so these need a toolkit but no GPU.

use super::plan::{JobPlan, Typing};
use super::{Planner, elementwise, folds, ordered, scatter_reduce, selection};
use crate::base::{HasScalar, Span};
use crate::gpu::runtime::Limits;
use crate::host::TypedFold;
use crate::request::{Offsets, RawSegments, *};
use crate::{Element, Max, Operator, RadixKey, Sort, Sum, device_fn, field};
use std::alloc::Layout;

pub(super) const LEN: usize = 1 << 31;

pub(super) fn array<T>() -> Output<'static> {
    let at = std::ptr::without_provenance_mut(align_of::<T>());
    // SAFETY: it is only planned for.
    unsafe { Output::items("array", Span::unplaced(LEN, Layout::new::<T>()).at(at)) }
}

pub(super) fn items<T>() -> Input<'static> {
    array::<T>().contents().unwrap()
}

/// How each request is planned, and what is done with the plan.
#[derive(Clone, Copy)]
pub(super) struct Check<'a> {
    /// With `None`, the typing is chosen as in a real call.
    pub(super) typing: Option<Typing>,
    pub(super) visit: &'a dyn Fn(&JobPlan<'_>),
}

impl Check<'_> {
    pub(super) fn plan<R>(self, planner: Planner<R>, request: R) {
        let (limits, write) = (&Limits::H100, &|plan: &mut _| planner(plan, &request));
        let plan = self.typing.map_or_else(
            || JobPlan::choose(limits, write),
            |typing| JobPlan::measure(limits, typing, write),
        );
        (self.visit)(&plan.unwrap());
    }
}

pub(super) fn fill<T: Copy>(check: Check<'_>, value: T) {
    let request = ForEach { input: Input::constant("", &value, LEN), output: array::<T>() };
    check.plan(elementwise::for_each, request);
}

fn search(
    check: Check<'_>,
    order: &Ordering<'_>,
    keys: &Input<'_>,
    answers: Output<'_>,
    segments: Option<RawSegments>,
) {
    let (sorted, needles, segments) = (keys.clone(), keys.clone(), segments.map(|it| [it; 2]));
    let wanted = Wanted::LowerBound;
    let request = Search { sorted, needles, segments, is_in_row: false, order, wanted, answers };
    check.plan(ordered::search, request);
}

pub(super) fn surveys_and_searches<K: Copy>(check: Check<'_>, sort: &Sort<'_, K>, keys: Input<'_>) {
    let (order, input) = (&sort.ordering().unwrap(), &keys);
    for question in
        [Question::HowMany(Test::StartsRun(order)), Question::First(Test::Descends(order, None))]
    {
        check.plan(selection::survey, Survey { input, question });
    }
    check.plan(selection::extremes, Extremes { keys: keys.clone(), order, are_wanted: [true; 2] });
    for segments in [None, Some(RawSegments::Uniform(9))] {
        search(check, order, &keys, array::<u32>(), segments);
    }
}

/// `find`, `mismatch` and `binary_search`.
pub(super) fn comparisons<K: Copy>(check: Check<'_>, sort: &Sort<'_, K>, wanted: K) {
    let (order, input) = (&sort.ordering().unwrap(), &items::<K>());
    for (other, differs) in [(&Input::constant("", &wanted, LEN), false), (input, true)] {
        let question = Question::FirstPair { other, order, differs };
        check.plan(selection::survey, Survey { input, question });
    }
    search(check, order, input, array::<u8>(), None);
}

/// Values of `()` stand for none.
fn pairs<K, V>(keys: Input<'_>) -> (Pairs<Input<'_>>, Pairs<Output<'_>>) {
    let (values, output) = match size_of::<V>() {
        0 => (Input::nothing(LEN), Output::nothing()),
        _ => (items::<V>(), array::<V>()),
    };
    (Pairs { keys, values }, Pairs { keys: array::<K>(), values: output })
}

pub(super) fn merge<K: Copy, V>(check: Check<'_>, sort: &Sort<'_, K>, keys: Input<'_>) {
    let (order, (inputs, outputs)) = (&sort.ordering().unwrap(), pairs::<K, V>(keys));
    check.plan(ordered::merge, Merge { inputs: [inputs.clone(), inputs], order, outputs });
}

pub(super) fn unique<K: Copy, V>(check: Check<'_>, sort: &Sort<'_, K>, keys: Input<'_>) {
    let (order, (inputs, outputs)) = (&sort.ordering().unwrap(), pairs::<K, V>(keys));
    let (test, count) = (Test::StartsRun(order), Count::Returned);
    let request = Compact { inputs, test, outputs, rest: None, count, is_in_place: false };
    check.plan(selection::compact, request);
}

pub(super) fn with_order<K: Copy, V>(check: Check<'_>, sort: &Sort<'_, K>, keys: Input<'_>) {
    for plan in
        [surveys_and_searches, merge::<K, ()>, merge::<K, V>, unique::<K, ()>, unique::<K, V>]
    {
        plan(check, sort, keys.clone());
    }
}

pub(super) fn with_operator<K: Copy, T: Copy>(
    check: Check<'_>,
    sort: &Sort<'_, K>,
    values: Input<'_>,
    initial: T,
    operator: impl Operator<T>,
) {
    let (order, operator) = (&sort.ordering().unwrap(), TypedFold::new(operator));
    let fold = || operator.erase(Some(&initial)).unwrap();
    let inputs = Pairs { keys: items::<K>(), values: values.clone() };
    let outputs = Pairs { keys: array::<K>(), values: array::<T>() };
    let request = ReduceRuns { inputs, order, fold: fold(), outputs, count: Count::Returned };
    check.plan(folds::reduce_runs, request);
    if matches!(values.reads, Reads::Constant(_)) {
        return;
    }
    let offsets = array::<u32>().plain().unwrap();
    let offsets = Offsets { begins: offsets, ends: offsets, scalar: u32::SCALAR };
    let listed = RawSegments::Listed { offsets, summary: None };
    let (by_keys, uniform) = (Restarts::AtRuns(items::<K>(), order), RawSegments::Uniform(9));
    for runs in
        [Restarts::Never, by_keys, Restarts::AtSegments(uniform), Restarts::AtSegments(listed)]
    {
        let request = Scan { runs, values: values.clone(), fold: fold(), output: array::<T>() };
        check.plan(folds::scan, request);
    }
    let uniform = [1, 9, usize::MAX].map(RawSegments::Uniform);
    for segments in uniform.map(Some).into_iter().chain([None, Some(listed)]) {
        let to = Totals::Into(array::<T>(), segments);
        check.plan(folds::reduce, Reduce { values: values.clone(), fold: fold(), to });
    }
}

const IS_PRECOMPILED: Check<'_> = Check {
    typing: None,
    visit: &|plan| assert!(plan.is_precompiled(), "{:?}", plan.jobs().collect::<Vec<_>>()),
};

fn with_keys<K: Element>(sort: Sort<'_, K>) {
    fn with_values<K: Copy, T: RadixKey>(sort: &Sort<'_, K>) {
        with_order::<K, T>(IS_PRECOMPILED, sort, items::<K>());
        with_operator(IS_PRECOMPILED, sort, items::<T>(), T::zeroed(), Sum);
        with_operator(IS_PRECOMPILED, sort, items::<T>(), T::zeroed(), Max);
    }
    fill(IS_PRECOMPILED, K::zeroed());
    IS_PRECOMPILED.plan(elementwise::reverse, Reverse(array::<K>()));
    with_values::<K, u32>(&sort);
    with_values::<K, i64>(&sort);
    with_values::<K, f32>(&sort);
    with_values::<K, f64>(&sort);
    with_order::<K, [u8; 99]>(IS_PRECOMPILED, &sort, items::<K>());
    with_operator(IS_PRECOMPILED, &sort, Input::constant("", &1u32, LEN), 0u32, Sum);
    with_operator(IS_PRECOMPILED, &sort, Input::constant("", &1u64, LEN), 0u64, Sum);
}

#[test]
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
    comparisons(IS_PRECOMPILED, &Sort::descending().bits(3..9), 7u32);
    comparisons(IS_PRECOMPILED, &Sort::ascending().nans_first(), 7f64);
}

const COMPILES: Check<'_> = Check {
    typing: None,
    visit: &|plan: &JobPlan<'_>| {
        for job in plan.jobs() {
            let image = job.compile(Limits::T4.architecture);
            assert!(image.unwrap_or_else(|error| panic!("{error}")).starts_with(b"\x7fELF"));
        }
    },
};

#[test]
#[ignore = "needs a build with CUDA, and NVRTC"]
fn nvrtc_compiles_each_job_for_the_oldest_gpu() {
    let (modulus, widen) = (10, device_fn!(|byte: &u8| [*byte as u64; 5]));
    let wide = items::<u8>().map(widen.unary().unwrap());
    let by_last = Sort::by(device_fn!(|a: &[u64; 5], b: &[u64; 5]| a[4] % modulus < b[4]));
    with_order::<_, u16>(COMPILES, &by_last, wide.clone().reversed());
    let by_pair = Sort::by_key(device_fn!(|key: &u32| (key % 10, *key as f64)));
    let keep_left = device_fn!(|a: &[u64; 5], _: &[u64; 5]| *a);
    with_operator(COMPILES, &by_pair, wide.clone(), [0; 5], &keep_left);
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
    let span = items::<u32>().plain().unwrap();
    let in_gaps = RawSegments::Prefix(DeviceCount { span, scalar: u32::SCALAR });
    with_operator(COMPILES, &by_pair, gathered.clone().failing_only_in(Some(in_gaps)), 0, &divisor);
    let input = items::<u32>().map_with(gathered, divisor.binary().unwrap()).unwrap();
    assert!(input.is_in_place());
    COMPILES.plan(elementwise::for_each, ForEach { input, output: array::<u32>() });
    let (input, indices) = (wide.clone().indexed_by(offsets.clone()), offsets.clone());
    let (flags, destination) = (Some(items::<bool>()), array::<[u64; 5]>());
    let request = Scatter { input, indices, flags, are_distinct: false, destination };
    COMPILES.plan(elementwise::scatter, request);
    for operation in
        [Operation::Sum(u64::SCALAR), Operation::Extreme { scalar: f64::SCALAR, is_max: true }]
    {
        let (values, indices, destination) = (items::<u64>(), offsets.clone(), array::<u64>());
        let request =
            ScatterReduce { values, indices, operation, destination, skips_on_purpose: false };
        COMPILES.plan(scatter_reduce::scatter_reduce, request);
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
    let request = ScatterSum { values, indices, destination, arithmetic };
    COMPILES.plan(scatter_reduce::scatter_sum, request);
    let (order, other) = (&by_last.ordering().unwrap(), &items::<[u64; 5]>());
    let question = Question::FirstPair { other, order, differs: true };
    COMPILES.plan(selection::survey, Survey { input: &wide, question });
    let inputs = [wide.clone(), other.clone()].map(Pairs::of_keys);
    let outputs = Pairs { keys: array::<[u64; 5]>(), values: Output::nothing() };
    let keeps = Keeps { first: true, second: true, matched: true };
    let request = SetOperation { merge: Merge { inputs, order, outputs }, keeps };
    COMPILES.plan(ordered::set_operation, request);
    COMPILES
        .plan(ordered::expand, Expand { offsets, output: array::<(i32, i32)>(), fields: [0, 4] });
}

#[test]
#[ignore = "needs a build with CUDA, and NVRTC"]
fn nvrtc_compiles_writes_and_rules_for_runs() {
    use crate::algorithms::run_rule::EraseRule;
    use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};

    #[crate::device(crate = crate)]
    fn swap_in(wide: &mut [i64], narrow: &[[u8; 3]], held: &mut (bool, i64)) {
        held.1 = wide[narrow[0][1] as usize].swap(held.1, SeqCst);
    }
    let (mut wide, mut words, mut bytes, narrow) = ([0i64], [[0u32; 2]], [[0u8; 3]], [[0u8; 3]]);
    let (mut singles, mut doubles) = ([0f32], [0f64]);
    let write = device_fn!([narrow, mut wide, mut words, mut bytes, mut singles, mut doubles] |&i: &usize| {
        let mut held = (true, wide[i].fetch_min(-1, AcqRel) + wide[i].fetch_nand(2, Relaxed));
        while words[i][i].compare_and_swap(0, 1, Acquire) != words[0][0].load(Acquire) {
            swap_in(&mut wide, narrow, &mut held);
        }
        words[i][1].store(words[i][0].fetch_sub(1, Relaxed) ^ words[i][0].fetch_xor(1, Relaxed), SeqCst);
        (bytes[i], bytes[0][i]) = (narrow[i], bytes[1][2]);
        doubles[i].fetch_add(singles[i].fetch_add(1.0, Relaxed) as f64, Relaxed);
    });
    let input = items::<usize>().map(write.0.unary().unwrap());
    COMPILES.plan(elementwise::for_each, ForEach { input, output: Output::nothing() });

    let runs = crate::Runs::by(device_fn!(|a: &u32, b: &u32| b / a < 2));
    let (order, sum) = (&runs.erase().unwrap(), TypedFold::<u32, _>::new(Sum));
    let (runs, fold) = (Restarts::AtRuns(items::<u32>(), order), sum.erase(None).unwrap());
    COMPILES.plan(folds::scan, Scan { runs, values: items::<u32>(), fold, output: array::<u32>() });
}
