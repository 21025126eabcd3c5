//! Two queries on TPC-H's tables, whose Arrow arrays go to the executor as they are.

mod common;

use arrow_array::StringArray;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use thrustle::*;
use tpchgen::distribution::Distributions;
use tpchgen::generators::{LineItem, LineItemGenerator, Order, OrderGenerator};
use tpchgen::text::TextPool;

const SCALE: f64 = 0.1;
/// 1998-09-02 and 1995-03-15, in days since 1970.
const LAST_SHIPPED: i32 = 10_471;
const CUTOFF: i32 = 9204;

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(executor: &mut impl Executor, place: &str) -> Result<()> {
    // No query reads the comments, so a small pool of text does for them.
    let kinds = Distributions::static_default();
    let text = TextPool::new(1 << 16, kinds);
    let items = Vec::from_iter(LineItemGenerator::new_with_distributions_and_text_pool(
        SCALE, 1, 1, kinds, &text,
    ));
    let orders = Vec::from_iter(OrderGenerator::new_with_distributions_and_text_pool(
        SCALE, 1, 1, kinds, &text,
    ));

    let summary = pricing_summary(executor, &items)?;
    assert_eq!(summary, pricing_summary_in_rust(&items));
    for ((flag, status), [quantity, base, _, charge, discount, count]) in summary {
        let mean = |total: i64| total as f64 / count as f64;
        let means = [mean(quantity), mean(base) / 100.0, mean(discount) / 100.0];
        println!(
            "{flag} {status}: {count} items, charged {:.2}, means {means:.2?}",
            charge as f64 / 1e6
        );
    }
    let top = top_unshipped_orders(executor, &items, &orders)?;
    assert_eq!(top, top_unshipped_orders_in_rust(&items, &orders));
    println!("The ten best unshipped orders are {top:?}.");
    println!("Both queries ran on {} line items on {place}; plain Rust agrees.", items.len());
    Ok(())
}

fn upload_column<E: Executor, R, T: Element>(
    executor: &mut E,
    rows: &[R],
    field: impl Fn(&R) -> T,
) -> Result<E::Vec<T>> {
    executor.upload(&Vec::from_iter(rows.iter().map(field)))
}

/// The quantity, and in hundredths the price, the discount and the tax.
type Amounts = [i64; 4];
type Summary<'a> = Vec<((&'a str, &'a str), [i64; 6])>;

fn amounts(item: &LineItem<'_>) -> Amounts {
    [item.l_quantity, item.l_extendedprice.0, item.l_discount.0, item.l_tax.0]
}

#[thrustle::device]
fn terms(amounts: Amounts) -> [i64; 6] {
    let [quantity, price, discount, tax] = amounts;
    let discounted = price * (100 - discount);
    [quantity, price, discounted, discounted * (100 + tax), discount, 1]
}

#[thrustle::device]
fn add(mut sums: [i64; 6], terms: [i64; 6]) -> [i64; 6] {
    for at in 0..6 {
        sums[at] += terms[at];
    }
    sums
}

/// Query 1: six sums WHERE shipdate <= .. GROUP BY returnflag, linestatus, in that order.
fn pricing_summary<'a, E: Executor>(e: &mut E, items: &[LineItem<'a>]) -> Result<Summary<'a>> {
    let mut upload_strings = |field: fn(&LineItem<'a>) -> &'a str| {
        let array = StringArray::from_iter_values(items.iter().map(field));
        Result::Ok((e.upload(array.value_offsets())?, e.upload(array.value_data())?))
    };
    let (flags, statuses) =
        (upload_strings(|it| it.l_returnflag)?, upload_strings(|it| it.l_linestatus)?);
    let shipped = upload_column(e, items, |it| it.l_shipdate.to_unix_epoch())?;
    let amounts = upload_column(e, items, amounts)?;

    let keys = [Column::strings(&flags.0, &flags.1), Column::strings(&statuses.0, &statuses.1)];
    let (mut rows, mut offsets) = (e.zeros::<u32>(items.len())?, e.zeros(items.len() + 1)?);
    let count = lexsort_groups(e, &keys, &mut rows, &mut offsets)?;
    let offsets = offsets.slice(..=count);
    let (groups, mut sums) = (Segments::from_offsets(e, &offsets)?, e.zeros(count)?);
    let if_shipped = device_fn!(|&(day, amounts): &(i32, Amounts)| if day <= LAST_SHIPPED {
        terms(amounts)
    } else {
        [0; 6]
    });
    let values = lazy::map(lazy::gather(&rows, (&shipped, &amounts)), if_shipped);
    reduce_segments(
        e,
        &values,
        &mut sums,
        groups,
        [0; 6],
        &device_fn!(|a: &[i64; 6], b: &[i64; 6]| add(*a, *b)),
    )?;

    let mut firsts = e.zeros(count)?;
    gather(e, &offsets.slice(..count), &rows, &mut firsts)?;
    let names = e
        .download(&firsts)?
        .into_iter()
        .map(|row| &items[row as usize])
        .map(|it| (it.l_returnflag, it.l_linestatus));
    Ok(names.zip(e.download(&sums)?).filter(|(_, sums)| sums[5] > 0).collect())
}

fn pricing_summary_in_rust<'a>(items: &[LineItem<'a>]) -> Summary<'a> {
    let mut groups = BTreeMap::new();
    for item in items.iter().filter(|it| it.l_shipdate.to_unix_epoch() <= LAST_SHIPPED) {
        let sums = groups.entry((item.l_returnflag, item.l_linestatus)).or_default();
        *sums = add(*sums, terms(amounts(item)));
    }
    groups.into_iter().collect()
}

/// As in query 3: orders placed before a day JOIN their items shipped after it, GROUP BY order,
/// ORDER BY revenue DESC, orderdate LIMIT 10.
fn top_unshipped_orders<E: Executor>(
    e: &mut E,
    items: &[LineItem<'_>],
    orders: &[Order<'_>],
) -> Result<Vec<i64>> {
    let mut keys = upload_column(e, items, |it| it.l_orderkey)?;
    let mut shipped = upload_column(e, items, |it| it.l_shipdate.to_unix_epoch())?;
    let mut amounts = upload_column(e, items, amounts)?;
    let mut order_keys = upload_column(e, orders, |it| it.o_orderkey)?;
    let mut placed = upload_column(e, orders, |it| it.o_orderdate.to_unix_epoch())?;

    // With both sides sorted, each order's items are a range, and those ranges ascend.
    sort_by_key(e, &mut keys, &mut (&mut shipped, &mut amounts))?;
    sort_by_key(e, &mut order_keys, &mut placed)?;
    let (mut starts, mut ends) = (e.zeros::<u32>(orders.len())?, e.zeros(orders.len())?);
    equal_range(e, &keys, &order_keys, &mut starts, &mut ends, &Sort::ascending())?;
    let (matches, mut revenues) =
        (Segments::from_ranges(e, &starts, &ends)?, e.zeros(orders.len())?);
    let if_late = device_fn!(|&(day, amounts): &(i32, Amounts)| if day > CUTOFF {
        terms(amounts)[2]
    } else {
        0
    });
    reduce_segments(e, &lazy::map((&shipped, &amounts), if_late), &mut revenues, matches, 0, Sum)?;
    let if_early = device_fn!(|revenue: &i64, day: &i32| if *day < CUTOFF { *revenue } else { 0 });
    transform_binary_in_place(e, &mut revenues, &placed, &if_early)?;

    let (mut rows, mut top) = (e.zeros::<u32>(10)?, e.zeros(10)?);
    lexsort_top_k(e, &[Column::new(&revenues).descending(), Column::new(&placed)], &mut rows, 10)?;
    gather(e, &rows, &order_keys, &mut top)?;
    e.download(&top)
}

fn top_unshipped_orders_in_rust(items: &[LineItem<'_>], orders: &[Order<'_>]) -> Vec<i64> {
    let mut revenues = HashMap::<i64, i64>::new();
    for item in items.iter().filter(|it| it.l_shipdate.to_unix_epoch() > CUTOFF) {
        *revenues.entry(item.l_orderkey).or_default() +=
            item.l_extendedprice.0 * (100 - item.l_discount.0);
    }
    let early = orders
        .iter()
        .map(|it| (it.o_orderdate.to_unix_epoch(), it.o_orderkey))
        .filter(|it| it.0 < CUTOFF);
    let mut rows = Vec::from_iter(
        early.filter_map(|(day, key)| Some((Reverse(*revenues.get(&key)?), day, key))),
    );
    rows.sort();
    rows[..10].iter().map(|row| row.2).collect()
}
