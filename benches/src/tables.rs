//! `tables/`: strings and ORDER BY, on the 12 million line items of TPC-H at scale 2.

use crate::report::{Measurement, Need, Report, median};
use crate::{Options, Result};
use arrow_array::{ArrayRef, Date32Array, Decimal128Array, StringArray, UInt32Array};
use arrow_ord::sort::LexicographicalComparator;
use rayon::prelude::*;
use std::sync::{Arc, LazyLock};
use std::time::Instant;
use thrustle::{Executor, Gpu, Host};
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
    let threads = rayon::current_num_threads();
    for (limit, query) in [(None, "ORDER BY"), (Some(100), "ORDER BY, LIMIT 100")] {
        let (order_by, need) = (LazyLock::new(|| OrderBy::new(limit)), |ratio| {
            limit.is_none().then_some(Need::Ratio(ratio))
        });
        let [on_gpu, on_host] =
            ["Gpu", "Host"].map(|place| format!("tables/{query}, from Arrow/{place}"));
        let hardware = format!("{threads} host threads");
        if options.selects(&on_gpu)
            && let Ok(mut gpu) = Gpu::new(0)
        {
            report.add(&hardware, &on_gpu, order_by.measure(&mut gpu, need(20.0)))?;
        }
        if options.selects(&on_host) {
            report.add(&hardware, &on_host, order_by.measure(&mut Host::new(), need(5.0)))?;
        }
    }
    Ok(())
}
