//! `gather`, `scatter`, their forms for rows, and `sequence`.

use crate::harness::Suite;
use crate::records::Padded;
use crate::support::{Guarded, Item, Key, MILLION, Tested, numbered, permuted, seeded};
use rand::prelude::*;
use std::any::type_name;
use thrustle::{Executor, Index, SliceMut, gather, gather_rows, scatter, scatter_rows, sequence};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        elements::<u8, u32>, elements::<[u8; 3], i32>, elements::<u32, u64>, elements::<u64, i64>,
        elements::<[f32; 3], usize>, elements::<u128, u32>, elements::<Padded, u32>,
        elements::<[u32; 16], u32>, elements::<(), u32>,
        rows::<u8>, rows::<u32>, rows::<u64>,
        sequences::<u32>, sequences::<i32>, sequences::<u64>, sequences::<i64>, sequences::<usize>,
        an_index_out_of_range_is_reported, mismatched_lengths_are_refused,
        a_gather_fills_the_start_of_a_longer_output,
    );
}

/// `count` positions in `0..bound`: with repeats for a gather, and without for a scatter.
fn positions(count: usize, bound: usize) -> [Vec<u32>; 2] {
    let mut rng = seeded((count, bound));
    let mut distinct: Vec<u32> = (0..bound as u32).collect();
    distinct.shuffle(&mut rng);
    distinct.truncate(count);
    [(0..count).map(|_| rng.random_range(0..bound as u32)).collect(), distinct]
}

fn upload_indices<E: Executor, I: Key>(executor: &mut E, positions: &[u32]) -> E::Vec<I> {
    let indices: Vec<I> = positions.iter().map(|&at| I::from_integer(at.into())).collect();
    executor.upload(&indices).unwrap()
}

/// With no `width` it calls the forms for elements.
fn check<E: Executor, T: Item, I: Index + Key>(
    executor: &mut E,
    count: usize,
    width: Option<usize>,
) {
    let what = format!("{count} x {width:?} {} by {}", type_name::<T>(), type_name::<I>());
    let (bound, shift, row) = (count + count / 3 + 1, count % 2, width.unwrap_or(1));
    let [repeating, distinct] = positions(count, bound);
    let items_of = |rows: &[u32]| -> Vec<u32> {
        rows.iter().flat_map(|&at| at * row as u32..(at + 1) * row as u32).collect()
    };
    let input = numbered::<T>(bound * row);

    let indices = upload_indices::<E, I>(executor, &repeating);
    let source = Guarded::new(executor, &input, shift, false);
    let mut output = Guarded::output(executor, count * row, 0);
    match width {
        None => gather(executor, &indices, &source.view(), &mut output.view_mut()),
        Some(width) => {
            gather_rows(executor, &indices, &source.view(), &mut output.view_mut(), width)
        }
    }
    .expect(&what);
    let expected = permuted(&input, &items_of(&repeating));
    output.assert_holds(executor, &expected, &format!("gather of {what}"));

    let indices = upload_indices::<E, I>(executor, &distinct);
    let source = executor.upload(&input[..count * row]).unwrap();
    let mut output = Guarded::output(executor, bound * row, shift);
    match width {
        None => scatter(executor, &source, &indices, &mut output.view_mut()),
        Some(width) => scatter_rows(executor, &source, &indices, &mut output.view_mut(), width),
    }
    .expect(&what);
    let mut expected = vec![Guarded::<E, T>::poison(); bound * row];
    items_of(&distinct).into_iter().zip(input).for_each(|(at, item)| expected[at as usize] = item);
    output.assert_holds(executor, &expected, &format!("scatter of {what}"));
}

fn elements<T: Item, I: Index + Key>(executor: &mut impl Tested) {
    for count in [0, 1, 33, 1024, 100_003] {
        check::<_, T, I>(executor, count, None);
    }
}

fn rows<T: Item>(executor: &mut impl Tested) {
    for width in [1, 2, 3, 4, 17, 64, 1000, 70_001] {
        for count in [0, 2, 1 + 200_000 / width] {
            check::<_, T, u32>(executor, count, Some(width));
        }
    }
}

fn sequences<I: Index + Key>(executor: &mut impl Tested) {
    for len in [0, 1, 255, 1024, MILLION] {
        let mut output = Guarded::<_, I>::output(executor, len, len % 2);
        sequence(executor, &mut output.view_mut()).unwrap();
        let expected: Vec<I> = (0..len as i64).map(I::from_integer).collect();
        output.assert_holds(executor, &expected, &format!("sequence of {len}"));
    }
}

fn an_index_out_of_range_is_reported(executor: &mut impl Tested) {
    for (len, bad) in [(3, 3), (3, -1), (100_000, 1 << 32), (100_000, i64::MIN)] {
        let mut indices: Vec<i64> = (0..len as i64).collect();
        indices[len / 2..].fill(bad);
        let indices = executor.upload(&indices).unwrap();
        let source = executor.upload(&numbered::<u32>(len)).unwrap();
        let untouched = vec![9u32; len];
        let mut output = Guarded::new(executor, &untouched, 0, false);

        let words = format!("`indices[{}]` is {bad}", len / 2);
        let gathered = gather(executor, &indices, &source, &mut output.view_mut());
        assert_refused!(gathered, IndexOutOfRange, &words);
        let scattered = scatter(executor, &source, &indices, &mut output.view_mut());
        assert_refused!(scattered, IndexOutOfRange, &words);
        output.assert_holds(executor, &untouched, &words);
    }
}

fn mismatched_lengths_are_refused(executor: &mut impl Tested) {
    let indices = executor.upload(&[1u32, 0]).unwrap();
    let source = executor.upload(&[1u8, 2, 3, 4, 5, 6]).unwrap();
    let mut output = executor.upload(&[9u8; 4]).unwrap();
    assert_refused!(
        gather(executor, &indices, &source, &mut output.slice_mut(3..)),
        LengthMismatch
    );
    assert_refused!(scatter(executor, &source, &indices, &mut output), LengthMismatch);
    for width in [0, 3, 4, usize::MAX] {
        assert!(gather_rows(executor, &indices, &source, &mut output, width).is_err(), "{width}");
        assert!(scatter_rows(executor, &source, &indices, &mut output, width).is_err(), "{width}");
    }
    assert_eq!(executor.download(&output).unwrap(), [9; 4]);
}

fn a_gather_fills_the_start_of_a_longer_output(executor: &mut impl Tested) {
    let (indices, source) =
        (executor.upload(&[1u32, 0]).unwrap(), executor.upload(b"abcd").unwrap());
    let mut output = executor.upload(b".....").unwrap();
    gather(executor, &indices, &source, &mut output).unwrap();
    assert_eq!(executor.download(&output).unwrap(), b"ba...");
    gather_rows(executor, &indices, &source, &mut output, 2).unwrap();
    assert_eq!(executor.download(&output).unwrap(), b"cdab.");
}
