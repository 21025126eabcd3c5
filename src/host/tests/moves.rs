use super::{Array, seeded, span_of};
use crate::base::{Error, HasScalar, Result};
use crate::host::Host;
use crate::request::{Backend, Direction, Move};
use rand::Rng;

fn run(direction: Direction, indices: &mut [i32], from: &mut Array, to: &mut Array) -> Result<()> {
    let (indices, source, destination) = (span_of(indices), from.span(0), to.span(0));
    let request = Move { direction, indices, index: i32::SCALAR, source, destination };
    // SAFETY: all three arrays are borrowed exclusively.
    unsafe { Host::new().run_move(&request) }
}

#[test]
fn gather_and_scatter_with_repeated_indices() {
    let rng = &mut seeded(0);
    for (len, width) in [(0, 4), (9, 1), (700, 7), (70_001, 4), (70_001, 40)] {
        let bound = len / 2 + 1;
        let mut indices: Vec<_> = (0..len).map(|_| rng.random_range(0..bound as i32)).collect();
        let (mut table, mut rows) =
            (Array::random(rng, bound, width), Array::random(rng, len, width));
        let mut expected: Vec<_> = (0..bound).map(|at| table.row(0, at).to_vec()).collect();
        for (position, &index) in indices.iter().enumerate() {
            expected[index as usize] = rows.row(0, position).to_vec();
        }
        run(Direction::Scatter, &mut indices, &mut rows, &mut table).unwrap();
        assert!((0..bound).all(|at| table.row(0, at) == expected[at]));
        run(Direction::Gather, &mut indices, &mut table, &mut rows).unwrap();
        assert!((0..len).all(|at| rows.row(0, at) == expected[indices[at] as usize]));
    }
}

#[test]
fn the_first_bad_index_is_reported_before_any_write() {
    let (rng, len) = (&mut seeded(0), 200_000);
    let (mut source, mut destination) = (Array::random(rng, len, 4), Array::random(rng, len, 4));
    let before = destination.clone();
    for (direction, bad) in [(Direction::Gather, -1), (Direction::Scatter, len as i32)] {
        let mut indices = vec![0; len];
        (indices[99_999], indices[100_000], indices[len - 1]) = (bad, bad, bad);
        let result = run(direction, &mut indices, &mut source, &mut destination);
        let Err(Error::IndexOutOfRange { position, index, .. }) = result else {
            panic!("{result:?}")
        };
        assert_eq!((position, index), (99_999, bad.into()));
        assert!(destination.halves == before.halves);
    }
}
