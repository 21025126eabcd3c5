//! Sorts keys and values that are two rows, and then two columns, of one pitched 2D array.

mod common;

use thrustle::{Column, Executor, Result, Slice, SliceMut, Sort, gather, gather_rows, lexsort};

const LEN: usize = 6;
const KEYS: [u32; LEN] = [1, 4, 2, 8, 5, 7];
const LETTERS: &[u8; LEN] = b"abcdef";

/// Items from the start of one row to the next, as `cudaMallocPitch` would pad them.
const PITCH: usize = 128;

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(executor: &mut impl Executor, place: &str) -> Result<()> {
    let spelled =
        |letters: Vec<u32>| String::from_iter(letters.into_iter().flat_map(char::from_u32));
    let (from_rows, from_columns) = (spelled(two_rows(executor)?), spelled(two_columns(executor)?));
    assert_eq!([&from_rows, &from_columns], ["acbefd"; 2]);
    println!("On {place}, two rows gave {from_rows} and two columns gave {from_columns}.");
    Ok(())
}

/// Row 0 holds the keys and row 1 the values. Returns the sorted values.
fn two_rows(executor: &mut impl Executor) -> Result<Vec<u32>> {
    let [key_row, value_row] = [0, PITCH].map(|start| start..start + LEN);
    let mut cells = [0; 2 * PITCH];
    cells[key_row.clone()].copy_from_slice(&KEYS);
    cells[value_row.clone()].copy_from_slice(&LETTERS.map(u32::from));
    let array = executor.upload(&cells)?;

    // Code for one executor can instead `split_at_mut(PITCH)`, and `sort_by_key` the rows in place.
    let mut permutation = executor.zeros::<u32>(LEN)?;
    Sort::ascending().indices(executor, &array.slice(key_row.clone()), &mut permutation)?;
    let mut sorted = executor.zeros(cells.len())?;
    for row in [key_row, value_row.clone()] {
        gather(executor, &permutation, &array.slice(row.clone()), &mut sorted.slice_mut(row))?;
    }
    executor.download(&sorted.slice(value_row))
}

/// Column 0 holds the keys and column 1 the values. Returns the sorted values.
fn two_columns(executor: &mut impl Executor) -> Result<Vec<u32>> {
    let mut cells = [0; LEN * PITCH];
    for ((row, key), &letter) in cells.chunks_mut(PITCH).zip(KEYS).zip(LETTERS) {
        row[..2].copy_from_slice(&[key, letter.into()]);
    }
    let array = executor.upload(&cells)?;

    let mut permutation = executor.zeros::<u32>(LEN)?;
    lexsort(executor, &[Column::pitched(&array, PITCH)?], &mut permutation)?;
    let mut sorted = executor.zeros(cells.len())?;
    gather_rows(executor, &permutation, &array, &mut sorted, PITCH)?;
    Ok(executor.download(&sorted)?.into_iter().skip(1).step_by(PITCH).collect())
}
