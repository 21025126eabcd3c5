//! `tables/`: strings and ORDER BY, on the 12 million line items of TPC-H at scale 2, and on near-copies
//! of one string.

use crate::report::{Measurement, Need, Report, median};
use crate::{Options, Result};
use arrow_array::{Array, ArrayRef, Date32Array, Decimal128Array, StringArray, UInt32Array};
use arrow_ord::sort::LexicographicalComparator;
use rand::prelude::*;
use rayon::prelude::*;
use std::sync::{Arc, LazyLock};
use std::time::Instant;
use thrustle::{Column, Executor, Gpu, Host, lexsort};
use thrustle_arrow::{SortColumn, SortOptions, lexsort_to_indices};
use tpchgen::generators::{LineItem, LineItemGenerator};

const ROUNDS: usize = 5;

pub(crate) static ITEMS: LazyLock<Vec<LineItem<'static>>> = LazyLock::new(|| {
    const PARTS: i32 = 64;
    (1..=PARTS)
        .into_par_iter()
        .flat_map_iter(|part| LineItemGenerator::new(2.0, part, PARTS))
        .collect()
});

/// The median of some rounds by the wall clock, after one to warm up, and the last result.
pub(crate) fn time<R>(mut run: impl FnMut() -> Result<R>) -> Result<(f64, R)> {
    let (mut times, mut result) = (Vec::new(), run()?);
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let next = run()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        result = next;
    }
    Ok((median(times), result))
}

/// `len` copies of a string of `bytes`, each with one byte changed.
pub(crate) fn near_copies(len: usize, bytes: usize) -> StringArray {
    let mut rng = SmallRng::seed_from_u64(1);
    let original = Vec::from_iter((0..bytes).map(|_| rng.random_range(0..128u8)));
    StringArray::from_iter_values((0..len).map(|_| {
        let mut copy = original.clone();
        copy[rng.random_range(0..bytes)] ^= rng.random_range(1..128);
        String::from_utf8(copy).expect("the bytes are ASCII")
    }))
}

fn measure_beside_std(strings: &StringArray, need: Need) -> Result<Measurement> {
    let (len, columns) =
        (strings.len(), [Column::strings(strings.value_offsets(), strings.value_data())]);
    let (mut host, mut found) = (Host::new(), vec![0u32; len]);
    let (ours, ()) = time(|| Ok(lexsort(&mut host, &columns, &mut found)?))?;
    let (theirs, expected) = time(|| {
        let mut rows = Vec::from_iter(0..len as u32);
        rows.sort_by(|&a, &b| strings.value(a as usize).cmp(strings.value(b as usize)));
        Ok(rows)
    })?;
    if found != expected {
        return Err("the output differs from std's".into());
    }
    let (baselines, need) = (vec![("std sort_by", theirs)], Some(need));
    Ok(Measurement { len, ours, baselines, copy: f64::NAN, need, plan: String::new() })
}

/// `ORDER BY shipmode, shipdate DESC, extendedprice`: a string, a date and a decimal.
struct OrderBy {
    columns: [SortColumn; 3],
    limit: Option<usize>,
    /// Its time and its rows. It takes so long that it runs only once.
    of_arrow: (f64, UInt32Array),
}

impl OrderBy {
    fn new(limit: Option<usize>) -> Self {
        let column = |values: ArrayRef, descending| SortColumn {
            values,
            options: Some(SortOptions::new(descending, false)),
        };
        let columns = [
            column(
                Arc::new(StringArray::from_iter_values(ITEMS.iter().map(|it| it.l_shipmode))),
                false,
            ),
            column(
                Arc::new(Date32Array::from_iter_values(
                    ITEMS.iter().map(|it| it.l_shipdate.to_unix_epoch()),
                )),
                true,
            ),
            column(
                Arc::new(Decimal128Array::from_iter_values(
                    ITEMS.iter().map(|it| it.l_extendedprice.0.into()),
                )),
                false,
            ),
        ];
        let start = Instant::now();
        let rows =
            arrow_ord::sort::lexsort_to_indices(&columns, limit).expect("the columns are valid");
        Self { of_arrow: (start.elapsed().as_secs_f64() * 1e3, rows), columns, limit }
    }

    fn measure(&self, executor: &mut impl Executor, need: Option<Need>) -> Result<Measurement> {
        let (ours, rows) = time(|| Ok(lexsort_to_indices(executor, &self.columns, self.limit)?))?;
        let ((theirs, expected), comparator) =
            (&self.of_arrow, LexicographicalComparator::try_new(&self.columns)?);
        let is_same = |(&a, &b): (&u32, &u32)| comparator.compare(a as usize, b as usize).is_eq();
        if rows.len() != expected.len()
            || !rows.values().par_iter().zip(&expected.values()[..]).all(is_same)
        {
            return Err("the sorted values differ from Arrow's".into());
        }
        let baselines = vec![("arrow-ord", *theirs)];
        Ok(Measurement {
            len: ITEMS.len(),
            ours,
            baselines,
            copy: f64::NAN,
            need,
            plan: String::new(),
        })
    }
}

pub(crate) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let hardware = format!("{} host threads", rayon::current_num_threads());
    let name = "tables/argsort of near-copies of 1,024 bytes/Host";
    if options.selects(name) {
        report.add(
            &hardware,
            name,
            measure_beside_std(&near_copies(5000, 1024), Need::Ratio(0.2)),
        )?;
    }
    for (limit, query, gpu_ratio, host_ratio) in
        [(None, "ORDER BY", Some(20.0), 5.0), (Some(100), "ORDER BY, LIMIT 100", None, 1.0)]
    {
        let order_by = LazyLock::new(|| OrderBy::new(limit));
        let [on_gpu, on_host] =
            ["Gpu", "Host"].map(|place| format!("tables/{query}, from Arrow/{place}"));
        if options.selects(&on_gpu)
            && let Ok(mut gpu) = Gpu::new(0)
        {
            report.add(
                &hardware,
                &on_gpu,
                order_by.measure(&mut gpu, gpu_ratio.map(Need::Ratio)),
            )?;
        }
        if options.selects(&on_host) {
            report.add(
                &hardware,
                &on_host,
                order_by.measure(&mut Host::new(), Some(Need::Ratio(host_ratio))),
            )?;
        }
    }
    Ok(())
}
