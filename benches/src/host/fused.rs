//! `host/fused/`: lazy chains beside the same chains of rayon's.

use super::{LEN, time};
use crate::Result;
use crate::report::{Measurement, Need};
use rand::prelude::*;
use rayon::prelude::*;
use thrustle::{
    Host, Segments, Sum, copy_if, count_if, device_fn, lazy, reduce, reduce_segments, transform,
};

type Bounds = [[f32; 3]; 2];
const EMPTY: Bounds = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];

pub(super) const ROWS: [super::Row; 7] = [
    ("host/fused/dot product/2^24", dot_product),
    ("host/fused/sum of squares/2^24", sum_of_squares),
    ("host/fused/bounding box/2^24", bounding_box),
    ("host/fused/saxpy/2^24", saxpy),
    ("host/fused/count_if/2^24", count),
    ("host/fused/copy_if with positions/2^24", select),
    ("host/fused/CSR product/2^24", csr_product),
];

/// They are -1, 0 or 1, so that their sums are exact in any order.
fn signs(seed: u64, len: usize) -> Vec<f32> {
    let mut rng = SmallRng::seed_from_u64(seed);
    (0..len).map(|_| f32::from(rng.random_range(-1..=1i8))).collect()
}

fn words() -> Vec<u32> {
    super::uniform()
}

/// Both write their result to a copy of `output`.
fn beside_rayon<T: Clone + PartialEq>(
    output: T,
    mut ours: impl FnMut(&mut Host, &mut T) -> thrustle::Result<()>,
    theirs: impl Fn(&mut T),
) -> Result<Measurement> {
    let (host, input) = (&mut Host::new(), words());
    let (ours, our_output) = time(&output, |output| Ok(ours(host, output)?))?;
    let (theirs, their_output) = time(&output, |output| {
        theirs(output);
        Ok(())
    })?;
    if our_output != their_output {
        return Err("rayon disagrees".into());
    }
    let (copy, need) = (super::time_copy(&input)?, Some(Need::Ratio(0.67)));
    Ok(Measurement {
        len: LEN,
        ours,
        baselines: vec![("rayon", theirs)],
        copy,
        need,
        plan: String::new(),
    })
}

fn dot_product() -> Result<Measurement> {
    let (x, y) = (signs(1, LEN), signs(2, LEN));
    let products = lazy::map((&x, &y), device_fn!(|(x, y): &(f32, f32)| x * y));
    beside_rayon(
        0.0,
        |host, sum| reduce(host, &products, 0.0, Sum).map(|total| *sum = total),
        |sum| *sum = x.par_iter().zip(&y).map(|(x, y)| x * y).sum(),
    )
}

fn sum_of_squares() -> Result<Measurement> {
    let items = words();
    let squares =
        lazy::map(&items, device_fn!(|item: &u32| u64::from(item >> 16) * u64::from(item >> 16)));
    beside_rayon(
        0,
        |host, sum| reduce(host, &squares, 0, Sum).map(|total| *sum = total),
        |sum| *sum = items.par_iter().map(|item| u64::from(item >> 16).pow(2)).sum(),
    )
}

fn bounding_box() -> Result<Measurement> {
    let points: Vec<[f32; 3]> = super::uniform();
    let boxes = lazy::map(&points, device_fn!(|point: &[f32; 3]| [*point, *point]));
    macro_rules! union {
        ($($make:ident)?) => {
            union!(@ $($make)? |a: &Bounds, b: &Bounds| {
                let mut both = *a;
                for axis in 0..3 {
                    both[0][axis] = a[0][axis].min(b[0][axis]);
                    both[1][axis] = a[1][axis].max(b[1][axis]);
                }
                both
            })
        };
        (@ $make:ident $($closure:tt)*) => { $make!($($closure)*) };
        (@ $closure:expr) => { (#[inline(always)] $closure,).0 };
    }
    beside_rayon(
        EMPTY,
        |host, all| reduce(host, &boxes, EMPTY, &union!(device_fn)).map(|total| *all = total),
        // Unless it is inlined, this chain takes ten times as long.
        |all| {
            *all = points.par_iter().map(|point| [*point; 2]).reduce(
                || EMPTY,
                #[inline(always)]
                |a, b| union!()(&a, &b),
            )
        },
    )
}

fn saxpy() -> Result<Measurement> {
    let (a, x, y) = (3.0, signs(1, LEN), signs(2, LEN));
    beside_rayon(
        vec![0.0; LEN],
        |host, sums| transform(host, &(&x, &y), sums, &device_fn!(|(x, y): &(f32, f32)| a * x + y)),
        |sums| x.par_iter().zip(&y).map(|(x, y)| a * x + y).collect_into_vec(sums),
    )
}

fn count() -> Result<Measurement> {
    let (x, y) = (signs(1, LEN), signs(2, LEN));
    beside_rayon(
        0,
        |host, count| {
            count_if(host, &(&x, &y), &device_fn!(|(x, y): &(f32, f32)| x < y))
                .map(|it| *count = it)
        },
        |count| *count = x.par_iter().zip(&y).filter(|(x, y)| x < y).count(),
    )
}

fn select() -> Result<Measurement> {
    let (items, is_odd) = (words(), device_fn!(|(item, _): &(u32, u32)| item % 2 == 1));
    beside_rayon(
        vec![0; LEN],
        |host, kept| {
            let numbered = (&items, lazy::counting(0..LEN as u32));
            let count = copy_if(host, &numbered, &mut (lazy::discard(), &mut *kept), &is_odd);
            count.map(|count| kept.truncate(count))
        },
        |kept| {
            kept.clear();
            kept.par_extend(
                items
                    .par_iter()
                    .zip(0..LEN as u32)
                    .filter(|(item, _)| *item % 2 == 1)
                    .map(|pair| pair.1),
            );
        },
    )
}

fn csr_product() -> Result<Measurement> {
    const ROWS: usize = LEN / 16;
    let (a, x, mut rng) = (signs(1, LEN), signs(2, ROWS), SmallRng::seed_from_u64(3));
    let columns =
        Vec::from_iter((0..LEN).map(|at| ((at / 16 + rng.random_range(0..1024)) % ROWS) as u32));
    let offsets =
        Vec::from_iter((0..=ROWS).map(|row| (16 * row + rng.random_range(0..9)).min(LEN)));
    let rows = Segments::from_offsets(&mut Host::new(), &offsets)?;
    let products = lazy::map(
        (&a, &columns),
        device_fn!([x] |(a, column): &(f32, u32)| a * x[*column as usize]),
    );
    let row =
        |row: &[usize]| (row[0]..row[1]).map(|at| a[at] * x[columns[at] as usize]).sum::<f32>();
    beside_rayon(
        vec![0.0; ROWS],
        |host, y| reduce_segments(host, &products, y, rows, 0.0, Sum),
        |y| offsets.par_windows(2).map(row).collect_into_vec(y),
    )
}
