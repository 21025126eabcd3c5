//! Generates the manual's table of the calls that need NVRTC although they have no `device_fn!` and
//! no lazy argument. It tries each such call, in a process that cannot load NVRTC.

use thrustle::*;

type Outcomes = Vec<(&'static str, Result<()>)>;

/// Each call's name and outcome, with keys and values of one type.
macro_rules! try_each_call {
    ($e:ident, $number:ty) => {{
        let (e, order, zero) = (&mut *$e, &Sort::<$number>::ascending(), 0 as $number);
        let (a, rows) = (&e.upload(&[zero, 1 as $number]).unwrap(), Segments::uniform(1));
        let [x, y] = &mut [(); 2].map(|()| e.zeros::<$number>(4).unwrap());
        let [at, ends] = &mut [(); 2].map(|()| e.zeros::<u32>(2).unwrap());
        let (indices, found) = (&e.upload(&[0u32, 1]).unwrap(), &mut e.zeros::<u8>(2).unwrap());
        let (segment, place) = (&mut e.zeros::<u32>(1).unwrap(), &mut e.zeros::<u32>(1).unwrap());
        let in_rows = &order.clone().segments(rows);
        outcomes! {
            order.indices(e, a, at), order.keys_into(e, a, x), order.pairs_into(e, a, a, x, y),
            order.keys_and_indices(e, a, x, at), top_k(e, a, x, at, order, 1),
            fill(e, x, zero), copy(e, a, x), reverse(e, x), shuffle(e, x, 0), shuffle_copy(e, a, x, 0),
            expand(e, indices, &mut (segment, place)),
            reduce(e, a, zero, Sum), reduce_into(e, a, x, zero, Min), inner_product(e, a, a, zero),
            reduce_segments(e, a, x, rows, zero, Max), reduce_by_key(e, a, a, x, y, order, Sum),
            reduce_by_key_into(e, a, a, x, y, at, order, Sum), run_length_encode(e, a, x, at, order),
            histogram(e, a, at, zero..2 as $number), histogram_by_edges(e, a, a, at),
            inclusive_scan(e, a, x, Sum), exclusive_scan(e, a, x, zero, Sum),
            inclusive_scan_in_place(e, x, Sum), exclusive_scan_in_place(e, x, zero, Sum),
            inclusive_scan_by_key(e, a, a, x, order, Sum),
            exclusive_scan_by_key(e, a, a, x, order, zero, Sum),
            inclusive_scan_segments(e, a, x, rows, Sum),
            exclusive_scan_segments(e, a, x, rows, zero, Sum),
            min_element(e, a, order), max_element(e, a, order), minmax_element(e, a, order),
            find(e, a, order, zero), mismatch(e, a, a, order), equal(e, a, a, order),
            is_sorted(e, a, order), is_sorted_until(e, a, order),
            unique(e, x, order), unique_by_key(e, x, y, order), unique_count(e, a, order),
            unique_copy(e, a, x, order), unique_by_key_copy(e, a, a, x, y, order),
            lower_bound(e, a, a, at, order), upper_bound(e, a, a, at, order),
            equal_range(e, a, a, at, ends, order), binary_search(e, a, a, found, order),
            lower_bound_segments(e, a, a, at, rows, in_rows),
            upper_bound_segments(e, a, a, at, rows, in_rows),
            merge(e, a, a, x, order), merge_by_key(e, a, a, a, a, x, y, order),
            set_union(e, a, a, x, order), set_union_by_key(e, a, a, a, a, x, y, order),
            set_intersection(e, a, a, x, order), set_intersection_by_key(e, a, a, a, x, y, order),
            set_difference(e, a, a, x, order), set_difference_by_key(e, a, a, a, a, x, y, order),
            set_symmetric_difference(e, a, a, x, order),
            set_symmetric_difference_by_key(e, a, a, a, a, x, y, order),
            scatter_reduce(e, indices, indices, at, Sum),
        }
    }};
}

macro_rules! outcomes {
    ($($call:expr,)*) => { vec![$((stringify!($call), $call.map(drop))),*] };
}

pub(crate) fn check(gpu: &mut Gpu) {
    macro_rules! with_types {
        ($($number:ty),*) => { [$((stringify!($number), try_each_call!(gpu, $number))),*] };
    }
    let table = table(&with_types!(u8, i16, u32, f32, i64, f64, u128));
    let is_current = include_str!("../../docs/building.md").contains(&format!("\n\n{table}\n"));
    assert!(is_current, "docs/building.md must have this table:\n{table}");
}

/// Calls that need NVRTC for the same types share a row.
fn table(tried: &[(&str, Outcomes)]) -> String {
    let mut rows = Vec::<(String, Vec<String>)>::new();
    for (number, (call, _)) in tried[0].1.iter().enumerate() {
        // The histograms take no numbers of 128 bits.
        let takes = |(_, outcomes): &&(_, Outcomes)| {
            !matches!(outcomes[number].1, Err(Error::InvalidArgument { .. }))
        };
        let refused =
            tried.iter().filter(takes).filter(|(_, outcomes)| match &outcomes[number].1 {
                Ok(()) => false,
                Err(Error::NoNvrtc { .. }) => true,
                Err(error) => panic!("{call}: {error}"),
            });
        let types = Vec::from_iter(refused.map(|(name, _)| format!("`{name}`")));
        let types = if types.len() == tried.iter().filter(takes).count() {
            "Any".into()
        } else {
            types.join(", ")
        };
        let name = format!("`{}`", call.trim_start_matches("order.").split('(').next().unwrap());
        match rows.iter_mut().find(|row| row.0 == types) {
            Some(row) => row.1.push(name),
            None => rows.push((types, vec![name])),
        }
    }
    let rows = rows.iter().filter(|(types, _)| !types.is_empty());
    let rows = rows.map(|(types, calls)| format!("| {types} | {} |\n", calls.join(", ")));
    format!("| Type | Calls |\n|---|---|\n{}", String::from_iter(rows))
}
