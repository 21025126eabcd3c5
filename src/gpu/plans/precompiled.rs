//! Which jobs nvcc compiles. This plans each call that should need no NVRTC, and checks that
//! cpp/jobs/generated lists just the jobs of those plans. With `UPDATE_JOBS=1`, it writes the lists.

use super::plan::{JobPlan, Typing};
use super::tests::{self, Check, array, items};
use super::{elementwise, folds, ordered, selection};
use crate::gpu::kernel::Listed;
use crate::request::{Input, Reverse};
use crate::{Max, RadixKey, Sort, Sum};
use std::cell::RefCell;

/// Keys of 4 and 8 bytes have kernels of their own, as do the key-value pairs that are listed here.
fn plan_typed_keys(list: &dyn Fn(&JobPlan<'_>)) {
    fn of_key<K: RadixKey>(list: &dyn Fn(&JobPlan<'_>)) {
        let (sort, check) =
            (&Sort::<K>::ascending(), Check { typing: Some(Typing::ValuesAsHandles), visit: list });
        tests::surveys_and_searches(check, sort, items::<K>());
        tests::comparisons(check, sort, K::zeroed());
        tests::merge::<K, ()>(Check { typing: Some(Typing::Exact), ..check }, sort, items::<K>());
        tests::merge::<K, u64>(check, sort, items::<K>());
    }
    [of_key::<u32>, of_key::<f32>, of_key::<u64>, of_key::<f64>].iter().for_each(|plan| plan(list));
    let exact = Check { typing: Some(Typing::Exact), visit: list };
    let (narrow, wide) = (&Sort::<u32>::ascending(), &Sort::<u64>::ascending());
    tests::merge::<_, u32>(exact, narrow, items::<u32>());
    tests::unique::<_, ()>(exact, narrow, items::<u32>());
    tests::unique::<_, u32>(exact, narrow, items::<u32>());
    tests::unique::<_, u64>(exact, narrow, items::<u32>());
    tests::unique::<_, ()>(exact, wide, items::<u64>());
    tests::unique::<_, u32>(exact, wide, items::<u64>());
    plan_folds(exact, narrow);
    plan_folds(exact, wide);
}

/// Any other keys and values are taken as handles.
fn plan_any_keys(list: &dyn Fn(&JobPlan<'_>)) {
    let (sort, check) =
        (&Sort::<u16>::ascending(), Check { typing: Some(Typing::AllAsHandles), visit: list });
    tests::with_order::<_, u16>(check, sort, items::<u16>());
    plan_folds(check, sort);
}

/// Signed integers take the kernels of unsigned ones, and `Min` those of `Max`.
fn plan_folds<K: Copy>(check: Check<'_>, sort: &Sort<'_, K>) {
    fn of_word<K: Copy, Integer: RadixKey, Float: RadixKey>(check: Check<'_>, sort: &Sort<'_, K>) {
        let zero = Integer::zeroed();
        tests::with_operator(check, sort, items::<Integer>(), zero, Sum);
        tests::with_operator(check, sort, items::<Integer>(), zero, Max);
        tests::with_operator(check, sort, items::<Float>(), Float::zeroed(), Sum);
        tests::with_operator(check, sort, Input::constant("", &zero, tests::LEN), zero, Sum);
    }
    of_word::<K, u32, f32>(check, sort);
    of_word::<K, u64, f64>(check, sort);
}

/// `fill` and `reverse` have a kernel for each width of unit. Three units never form a wider one.
fn plan_moves(list: &dyn Fn(&JobPlan<'_>)) {
    fn of_unit<Unit: RadixKey>(check: Check<'_>) {
        tests::fill(check, [Unit::zeroed(); 3]);
        check.plan(elementwise::reverse, Reverse(array::<Unit>()));
    }
    let check = Check { typing: Some(Typing::Exact), visit: list };
    [of_unit::<u8>, of_unit::<u16>, of_unit::<u32>, of_unit::<u64>, of_unit::<u128>]
        .iter()
        .for_each(|plan| plan(check));
}

#[test]
fn the_precompiled_jobs_are_those_that_the_planners_need() {
    let jobs = RefCell::new(Vec::new());
    for plan_all in [plan_typed_keys, plan_any_keys, plan_moves] {
        plan_all(&|plan| jobs.borrow_mut().extend(plan.jobs().map(Listed::from)));
    }
    let families = [
        ("compactions", &selection::COMPACTIONS),
        ("merges", &ordered::MERGES),
        ("moves", &elementwise::MOVES),
        ("reductions", &folds::REDUCTIONS),
        ("scans", &folds::SCANS),
        ("searches", &ordered::SEARCHES),
        ("surveys", &selection::SURVEYS),
    ];
    for (stem, family) in families {
        let file = format!("{}/cpp/jobs/generated/{stem}.cu", env!("CARGO_MANIFEST_DIR"));
        let source = family.generate(&jobs.borrow());
        if std::env::var_os("UPDATE_JOBS").is_some() {
            std::fs::write(&file, &source).unwrap();
        } else {
            assert!(family.source == source, "{file} is stale: run this test with UPDATE_JOBS=1");
        }
    }
}
