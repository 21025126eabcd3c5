//! `SELECT customer, SUM(cents), COUNT(*) FROM sales GROUP BY customer`: a sort, then one pass for
//! both aggregates.

mod common;

use rand::prelude::*;
use std::collections::BTreeMap;
use thrustle::{Executor, Result, Slice, Sort, Sum, lazy, reduce_by_key};

const SALES: usize = 2_000_000;
const CUSTOMERS: usize = 50_000;

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(executor: &mut impl Executor, place: &str) -> Result<()> {
    let mut rng = SmallRng::seed_from_u64(1);
    let sale = |_| (rng.random_range(0..CUSTOMERS as u32), rng.random_range(-500..20_000i64));
    let sales: (Vec<u32>, Vec<i64>) = (0..SALES).map(sale).unzip();
    let (mut customers, mut cents) = (executor.upload(&sales.0)?, executor.upload(&sales.1)?);

    let order = Sort::ascending();
    order.pairs(executor, &mut customers, &mut cents)?;
    let (mut ids, mut totals) = (executor.zeros(CUSTOMERS)?, executor.zeros(CUSTOMERS)?);
    let mut counts = executor.zeros::<u32>(CUSTOMERS)?;
    let (values, sums) = (&(&cents, lazy::constant(1, SALES)), &mut (&mut totals, &mut counts));
    let groups = reduce_by_key(executor, &customers, values, &mut ids, sums, &order, (Sum, Sum))?;

    let mut expected = BTreeMap::<u32, (i64, u32)>::new();
    for (&customer, &cents) in sales.0.iter().zip(&sales.1) {
        let (total, count) = expected.entry(customer).or_default();
        (*total, *count) = (*total + cents, *count + 1);
    }
    let ids = executor.download(&ids.slice(..groups))?;
    let aggregates = executor.download(&totals)?.into_iter().zip(executor.download(&counts)?);
    assert!(ids.into_iter().zip(aggregates).eq(expected));
    println!("Grouped {SALES} sales into {groups} customers on {place}; a BTreeMap agrees.");
    Ok(())
}
