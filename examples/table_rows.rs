//! Sorts table rows by fields chosen at run time, by radix, and times the same order as a
//! comparator, which is a merge sort.
//!
//! `cargo run --release --example table_rows -- val3 val1`

#![forbid(unsafe_code)]

mod common;

use rand::prelude::*;
use std::time::Instant;
use thrustle::{Executor, Result, Shape, Sort, device_fn, field};

const ROWS: u32 = 2_000_000;
const COLUMNS: [&str; 3] = ["val1", "val2", "val3"];

#[derive(Clone, Copy, PartialEq, bytemuck::AnyBitPattern)]
#[repr(C)]
struct Row {
    val1: i32,
    val2: i32,
    val3: i32,
    rowid: u32,
}

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

/// The columns named on the command line, most significant first. Repeating the last one up to
/// three changes no order.
fn chosen_columns() -> Option<[usize; 3]> {
    let number = |name: String| COLUMNS.iter().position(|&column| column == name);
    match std::env::args().skip(1).map(number).collect::<Option<Vec<_>>>()?[..] {
        [] => Some([1, 2, 0]),
        [first] => Some([first; 3]),
        [first, second] => Some([first, second, second]),
        [first, second, third] => Some([first, second, third]),
        _ => None,
    }
}

fn run(executor: &mut impl Executor, place: &str) -> Result<()> {
    let Some(chosen) = chosen_columns() else {
        eprintln!("Name up to three of the columns {COLUMNS:?}, most significant first.");
        std::process::exit(2);
    };
    let fields = [field!(Row, val1), field!(Row, val2), field!(Row, val3)];
    let mut distinct = chosen.to_vec();
    distinct.dedup();
    let by_fields = Sort::by_fields(distinct.iter().map(|&column| fields[column]));

    // A comparator cannot take a list, so it asks each column in turn, and captures the choice.
    let [first, second, third] = chosen;
    let by_comparator = Sort::by(device_fn!(move |a: &Row, b: &Row| {
        let by1 = (a.val1 > b.val1) as i32 - (a.val1 < b.val1) as i32;
        let by2 = (a.val2 > b.val2) as i32 - (a.val2 < b.val2) as i32;
        let by3 = (a.val3 > b.val3) as i32 - (a.val3 < b.val3) as i32;
        let major = if first == 0 {
            by1
        } else if first == 1 {
            by2
        } else {
            by3
        };
        let middle = if second == 0 {
            by1
        } else if second == 1 {
            by2
        } else {
            by3
        };
        let minor = if third == 0 {
            by1
        } else if third == 1 {
            by2
        } else {
            by3
        };
        (major, middle, minor) < (0, 0, 0)
    }));

    let mut rng = SmallRng::seed_from_u64(1);
    let mut value = || rng.random_range(-100..100);
    let row = |rowid| Row { val1: value(), val2: value(), val3: value(), rowid };
    let input: Vec<Row> = (0..ROWS).map(row).collect();
    let mut expected = input.clone();
    expected.sort_by_key(|row| chosen.map(|column| [row.val1, row.val2, row.val3][column]));

    let names: Vec<_> = distinct.iter().map(|&column| COLUMNS[column]).collect();
    println!("Sorting {ROWS} rows by {} on {place}", names.join(", "));
    for order in [by_fields, by_comparator] {
        let plan = order.plan(executor, Shape::keys(input.len()))?;
        let (mut warm_up, mut rows) = (executor.upload(&input)?, executor.upload(&input)?);
        order.keys(executor, &mut warm_up)?;
        let start = Instant::now();
        order.keys(executor, &mut rows)?;
        println!("{:>9.1?}  {plan}", start.elapsed());
        assert!(executor.download(&rows)? == expected);
    }
    println!("Both agree with std's sort.");
    Ok(())
}
