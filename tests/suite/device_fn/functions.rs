//! Functions as people write them give what plain Rust gives.

use super::mapped;
use crate::harness::Suite;
use crate::support::seeded;
use bytemuck::{AnyBitPattern, Pod, Zeroable};
use rand::prelude::*;
use thrustle::primitive::{Float, Integer, Number, Signed};
use thrustle::{DeviceFn, Executor, Slice, device, device_fn, random};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        moments_and_bounds,
        neighbours_in_27_cells,
        tables_of_every_kind,
        morton_codes,
        log_sum_exp,
        tuples_and_bools_pass_through_helpers,
        large_arrays_and_constants,
        captured_records_and_choices,
        generic_numbers,
        uniform_draws,
        the_least_i16_wraps_before_it_is_widened,
    );
    #[cfg(feature = "half")]
    on_both!(suite: half_precision);
}

fn items<T>(item: impl FnMut(&mut SmallRng) -> T) -> Vec<T> {
    let (mut random, mut item) = (seeded("functions"), item);
    (0..2000).map(|_| item(&mut random)).collect()
}

/// Runs the same tokens as a `device_fn!` and as a closure.
macro_rules! assert_as_in_rust {
    ($executor:ident, $items:expr, $($closure:tt)*) => {{
        let expected: Vec<_> = $items.iter().map($($closure)*).collect();
        assert_eq!(mapped($executor, &$items, &device_fn!($($closure)*)), expected);
    }};
}

#[derive(Clone, Copy, Debug, PartialEq, AnyBitPattern)]
struct Stats {
    count: u32,
    mean: f64,
    squares: f64,
    low: [f32; 3],
    high: [f32; 3],
}

#[derive(Clone, Copy, AnyBitPattern)]
struct Both(Stats, Stats);

fn moments_and_bounds(executor: &mut impl Executor) {
    let stats = |random: &mut SmallRng| {
        let (mean, squares, low, high) = random.random();
        Stats { count: random.random_range(0..4), mean, squares, low, high }
    };
    let pairs = items(|random| Both(stats(random), stats(random)));
    assert_as_in_rust!(executor, pairs, |Both(a, b): &Both| {
        if a.count == 0 || b.count == 0 {
            return if a.count == 0 { *b } else { *a };
        }
        let (delta, share) = (b.mean - a.mean, f64::from(b.count) / f64::from(a.count + b.count));
        let mut out = Stats {
            mean: a.mean + delta * share,
            low: [a.low[0].min(b.low[0]), a.low[1].min(b.low[1]), a.low[2].min(b.low[2])],
            ..*a
        };
        out.squares += b.squares + delta * delta * share * f64::from(a.count);
        out.count += b.count;
        for axis in 0..3 {
            out.high[axis] = out.high[axis].max(b.high[axis]);
        }
        out
    });
}

#[derive(Clone, Copy, AnyBitPattern)]
struct Point {
    x: f32,
    y: f32,
    z: f32,
}

#[device]
fn squared_distance(from: &Point, Point { x, y, z }: Point) -> f32 {
    (from.x - x) * (from.x - x) + (from.y - y) * (from.y - y) + (from.z - z) * (from.z - z)
}

/// The function outlives the references' names, and borrows only what they point to.
fn neighbour_count<'a, E: Executor>(
    starts: &'a E::Vec<u32>,
    points: &'a E::Vec<Point>,
    side: i32,
) -> DeviceFn<impl Fn(&Point) -> u32 + Send + Sync + use<'a, E>> {
    device_fn!([starts, points] |p: &Point| {
        let mut count = 0;
        for dz in -1..=1 {
            for dy in -1..=1 {
                for dx in -1..=1 {
                    let (x, y, z) = (p.x as i32 + dx, p.y as i32 + dy, p.z as i32 + dz);
                    if x.min(y).min(z) < 0 || x.max(y).max(z) >= side {
                        continue;
                    }
                    let cell = ((z * side + y) * side + x) as usize;
                    for j in starts[cell]..starts[cell + 1] {
                        let other = points[j as usize];
                        count += u32::from(squared_distance(p, other) < 1.0);
                    }
                }
            }
        }
        count
    })
}

fn neighbours_in_27_cells<E: Executor>(executor: &mut E) {
    const SIDE: usize = 7;
    let mut points = items(|random| {
        let [x, y, z] = [(); 3].map(|()| random.random_range(0.0..SIDE as f32));
        Point { x, y, z }
    });
    let cell = |p: &Point| (p.z as usize * SIDE + p.y as usize) * SIDE + p.x as usize;
    points.sort_by_key(cell);
    let starts = (0..=SIDE.pow(3)).map(|first| points.partition_point(|p| cell(p) < first) as u32);
    let starts = executor.upload(&starts.collect::<Vec<_>>()).unwrap();
    let table = executor.upload(&points).unwrap();

    let is_near = |p: &Point, q: &Point| {
        (p.x - q.x).powi(2) + (p.y - q.y).powi(2) + (p.z - q.z).powi(2) < 1.0
    };
    let expected = points.iter().map(|p| points.iter().filter(|q| is_near(p, q)).count() as u32);
    let counts = mapped(executor, &points, &neighbour_count::<E>(&starts, &table, SIDE as i32));
    assert_eq!(counts, expected.collect::<Vec<_>>());
}

fn tables_of_every_kind<E: Executor>(executor: &mut E) {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C, align(16))]
    struct Quad([u32; 4]);

    let (quads, bytes) = (items(|random| Quad(random.random())), items(|random| random.random()));
    let (owned, all_bytes) =
        (executor.upload(&quads).unwrap(), executor.upload::<u8>(&bytes).unwrap());
    let (view, empty) = (all_bytes.slice(3..10), &executor.zeros::<u64>(0).unwrap());
    let function = device_fn!([owned, view, empty] |&i: &usize| {
        let quad = owned[i];
        let lens = owned.len() + view.len() + empty.len() + owned[i].0.len();
        let absent = if i < empty.len() { empty[i] as u32 } else { 0 };
        [quad.0[0] ^ quad.0[3], owned[i].0[i % 4], view[i % 7].into(), view[0].into(), absent, lens as u32]
    });
    let indices = [0, 1, 4, 6, 7, 1999];
    let expected = indices.map(|i| {
        let (Quad(quad), byte) = (quads[i], bytes[3 + i % 7].into());
        [quad[0] ^ quad[3], quad[i % 4], byte, bytes[3].into(), 0, 2011]
    });
    assert_eq!(mapped(executor, &indices, &function), expected);
    for wild in [2000, 1 << 32, 1 << 60, usize::MAX] {
        let (index, mut output) = (executor.upload(&[wild]).unwrap(), executor.zeros(1).unwrap());
        let outcome = thrustle::transform(executor, &index, &mut output, &function);
        assert_refused!(
            outcome,
            Failed,
            &format!("index {wild} is out of range for a length of 2000")
        );
    }
}

mod morton {
    #[thrustle::device]
    pub(super) fn spread(mut x: u32) -> u32 {
        x = (x | x << 16) & 0x0300_00ff;
        x = (x | x << 8) & 0x0300_f00f;
        x = (x | x << 4) & 0x030c_30c3;
        (x | x << 2) & 0x0924_9249
    }
}

fn morton_codes(executor: &mut impl Executor) {
    use morton::spread;
    let cells = items(|random| [(); 3].map(|()| random.random_range(0..1024u32)));
    let function =
        device_fn!(|p: &[u32; 3]| spread(p[0]) << 2 | spread(p[1]) << 1 | morton::spread(p[2]));
    let bit_by_bit =
        |p: &[u32; 3]| (0..30).map(|bit| (p[2 - bit % 3] >> (bit / 3) & 1) << bit).sum();
    assert_eq!(
        mapped(executor, &cells, &function),
        cells.iter().map(bit_by_bit).collect::<Vec<u32>>()
    );
}

fn log_sum_exp(executor: &mut impl Executor) {
    let rows = items(|random| [(); 6].map(|()| random.random_range(500.0..510.0f32)));
    let function = device_fn!(|row: &[f32; 6]| {
        let (mut largest, mut sum) = (f32::NEG_INFINITY, 0.0);
        for i in 0..row.len() {
            let next = largest.max(row[i]);
            (largest, sum) = (next, sum * (largest - next).exp() + (row[i] - next).exp());
        }
        largest + sum.ln()
    });
    for (row, result) in rows.iter().zip(mapped(executor, &rows, &function)) {
        let exact = row.iter().map(|&x| f64::from(x).exp()).sum::<f64>().ln();
        assert!((f64::from(result) - exact).abs() < 2e-5, "{result} is not {exact}");
    }
}

fn tuples_and_bools_pass_through_helpers(executor: &mut impl Executor) {
    type Flagged = (u8, (bool, u64), bool);

    #[device]
    fn key(&(splat, place): &(u32, u32)) -> (u64, u32) {
        (u64::from(place) << 32, splat)
    }
    #[device]
    fn flag(number: u32, is_odd: bool) -> Flagged {
        (number as u8, (is_odd, number.into()), !is_odd)
    }
    #[device]
    fn least(a: (u64, u32), b: &(u64, u32)) -> (u64, u32) {
        if a < *b { a } else { *b }
    }

    let pairs = items(|random| [(); 2].map(|()| random.random_range(0..9u32)));
    let function = device_fn!(|&[a, b]: &[u32; 2]| {
        let mut flagged = flag(a, b % 2 == 1);
        flagged.2 ^= a > 4;
        let ((high, low), (byte, (is_odd, _), last)) =
            (least(key(&(a, b)), &key(&(b, a))), flagged);
        [high, low.into(), byte.into(), is_odd.into(), last.into(), flagged.1.1]
    });
    let expected = pairs.iter().map(|pair| {
        let [a, b] = pair.map(u64::from);
        [a.min(b) << 32, a.max(b), a, b % 2, (b + 1 + u64::from(a > 4)) % 2, a]
    });
    assert_eq!(mapped(executor, &pairs, &function), expected.collect::<Vec<_>>());
}

/// Too large for registers, unlike the arrays of the generated programs.
fn large_arrays_and_constants(executor: &mut impl Executor) {
    const PRIMES: [u16; 40] = [
        2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89,
        97, 101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157, 163, 167, 173,
    ];
    #[device]
    fn prime(number: usize) -> u16 {
        PRIMES[number]
    }

    let rows = items(|random| [(); 50].map(|()| random.random_range(0..40u8)));
    let function = device_fn!(|row: &[u8; 50]| {
        let mut grid = [[1u16; 7]; 6];
        for i in 0..60 {
            let number = usize::from(row[i % 50]);
            grid[number / 7][number % 8 % 7] += prime(number);
        }
        grid
    });
    let expected = rows.iter().map(|row| {
        let mut grid = [[1u16; 7]; 6];
        for number in row.iter().chain(&row[..10]).map(|&number| usize::from(number)) {
            grid[number / 7][number % 8 % 7] += PRIMES[number];
        }
        grid
    });
    assert_eq!(mapped(executor, &rows, &function), expected.collect::<Vec<_>>());
}

fn captured_records_and_choices(executor: &mut impl Executor) {
    enum Mode {
        Axis,
        Weighted,
    }
    let empty = Stats { count: 9, mean: 1.5, squares: -2.0, low: [3.0; 3], high: [4.0, 5.0, 6.0] };
    let (numbers, weights) = (items(|random| random.random_range(0..100u32)), [0.5, 2.0, -1.0]);
    for (mode, axis) in [(Mode::Axis, 2), (Mode::Weighted, 7)] {
        assert_as_in_rust!(executor, numbers, |&n: &u32| {
            let mut stats = if n > 0 { Stats { count: n, ..empty } } else { return empty };
            let steps = loop {
                stats.count = match stats.count % 2 {
                    _ if stats.count == 1 => break stats.mean,
                    0 => stats.count / 2,
                    _ => 3 * stats.count + 1,
                };
                stats.mean += 1.0;
            };
            match mode {
                Mode::Axis => stats.low[axis] = steps as f32,
                Mode::Weighted => stats.high = [weights[n as usize % 3]; 3],
            }
            stats
        });
    }
}

fn generic_numbers<E: Executor>(executor: &mut E) {
    fn cubes<T: Number>(executor: &mut impl Executor, numbers: &[T], most: T) -> Vec<T> {
        mapped(executor, numbers, &device_fn!(|x: &T| (x * x * x).min(most)))
    }
    assert_eq!(cubes(executor, &[-2, 3, 5], 100), [-8, 27, 100]);
    assert_eq!(cubes(executor, &[0.5, 9.0], 2.0), [0.125, 2.0]);

    fn are_roots<T: Integer + Signed>(executor: &mut impl Executor, roots: &[T], of: T) -> Vec<u8> {
        let is_root = device_fn!(|x: &T| u8::from(x.pow(2).abs_diff(of) < x.unsigned_abs()));
        mapped(executor, roots, &is_root)
    }
    assert_eq!(are_roots(executor, &[-3i8, 4, -128, -12], 10), [1, 0, 1, 0]);

    fn steps<T: Float>(executor: &mut impl Executor, numbers: &[T], y: T) -> Vec<T> {
        mapped(executor, numbers, &device_fn!(|x: &T| x.hypot(y).powi(2).div_euclid(*x)))
    }
    assert_eq!(steps(executor, &[5.0f32, -35.0], 12.0), [33.0, -39.0]);
}

fn uniform_draws(executor: &mut impl Executor) {
    let (indices, seed): (Vec<u64>, _) = ((0..2000).collect(), 0);
    assert_as_in_rust!(executor, indices, |&i: &u64| random(i << 40 | i, !i));
    let uniform = device_fn!(|&i: &u64| (random(seed, i) >> 40) as f32 / 16_777_216.0);
    let draws = mapped(executor, &indices, &uniform);
    // The second word of Philox4x32-10's published answer for a counter and a key of zeros.
    assert_eq!(draws[0] * 16_777_216.0, (0xe169_c58du32 >> 8) as f32);
    for tenth in 0..10 {
        let count = draws.iter().filter(|&&draw| (draw * 10.0) as u32 == tenth).count();
        assert!((150..250).contains(&count), "{count} draws are in tenth {tenth}");
    }
}

/// Every value of both types, and the `f32`s at and around each tie between two of them.
#[cfg(feature = "half")]
fn half_precision(executor: &mut impl Executor) {
    macro_rules! check {
        ($($half:ident: $fraction_bits:literal, $bias:literal, $nan:literal;)*) => {$({
            use half::$half;
            let infinity = 0x7fff >> $fraction_bits << $fraction_bits;
            // Infinity counts as the next power of two, as it does in rounding.
            let size = |bits: u16| {
                let (exponent, fraction) = (bits >> $fraction_bits, bits % (1 << $fraction_bits));
                let digits = fraction + (exponent.min(1) << $fraction_bits);
                f64::from(digits) * 2f64.powi(i32::from(exponent.max(1)) - $bias - $fraction_bits)
            };
            let (mut inputs, mut expected) = (Vec::new(), Vec::new());
            for bits in 0..=u16::MAX {
                let (sign, low) = (bits & 0x8000, bits & 0x7fff);
                let signed = |x: f32| x.to_bits() | u32::from(sign) << 16;
                let (tie, wide) = match low.cmp(&infinity) {
                    std::cmp::Ordering::Less => ((size(low) + size(low + 1)) / 2.0, signed(size(low) as f32)),
                    std::cmp::Ordering::Equal => (f64::INFINITY, signed(f32::INFINITY)),
                    std::cmp::Ordering::Greater => (f64::NAN, 0x7fc0_0000),
                };
                let narrow = |up: u16| if low > infinity { $nan } else { u32::from(sign | infinity.min(low + up)) };
                let tie = tie as f32;
                inputs.push([bits.into(), signed(tie.next_down()), signed(tie), signed(tie.next_up())]);
                expected.push([wide, wide, narrow(0), narrow(low % 2), narrow(1)]);
            }
            let function = device_fn!(|&[bits, below, tie, above]: &[u32; 4]| {
                let half = $half::from_bits(bits as u16);
                [
                    half.to_f32().to_bits(),
                    f32::from(half).to_bits(),
                    $half::from_f32(f32::from_bits(below)).to_bits().into(),
                    $half::from_f32(f32::from_bits(tie)).to_bits().into(),
                    $half::from_f32(f32::from_bits(above)).to_bits().into(),
                ]
            });
            for ((result, expected), input) in mapped(executor, &inputs, &function).iter().zip(expected).zip(inputs) {
                assert_eq!(*result, expected, "{} {input:x?}", stringify!($half));
            }
        })*};
    }
    check! {
        f16: 10, 15, 0x7e00;
        bf16: 7, 127, 0x7fc0;
    }
}

fn the_least_i16_wraps_before_it_is_widened(e: &mut impl Executor) {
    let items = [i16::MIN, -1, 0, i16::MAX];
    assert_as_in_rust!(e, items, |n: &i16| {
        [
            n.wrapping_neg() as i32,
            n.wrapping_abs() as i32,
            0i16.wrapping_sub(*n) as i32,
            n.wrapping_mul(-1) as i32,
            n.wrapping_div(-1) as i32,
            (!*n).wrapping_add(1) as i32,
        ]
    });
}
