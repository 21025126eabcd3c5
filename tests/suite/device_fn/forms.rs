//! Comparators as people write them order records as the same tokens do in plain Rust.

use crate::harness::Suite;
use bytemuck::AnyBitPattern;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use thrustle::{Element, Error, Executor, Sort, device_fn};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        scalars_need_no_dereference,
        fields_tuples_and_branches,
        captures_of_every_kind,
        unaligned_fields_of_a_small_record,
        captured_indices_in_a_large_record,
        an_index_out_of_bounds_is_refused,
        a_field_outside_the_record_is_refused,
    );
}

const LEN: usize = 3000;

fn items<T>(mut item: impl FnMut(&mut StdRng) -> T) -> Vec<T> {
    let mut random = StdRng::seed_from_u64(3);
    (0..LEN).map(|_| item(&mut random)).collect()
}

fn check<K: Element>(
    executor: &mut impl Executor,
    keys: &[K],
    order: &Sort<K>,
    less: &dyn Fn(&K, &K) -> bool,
    form: usize,
) {
    let positions: Vec<u32> = (0..keys.len() as u32).collect();
    let mut expected = positions.clone();
    expected.sort_by(|&left, &right| {
        let (left, right) = (&keys[left as usize], &keys[right as usize]);
        less(right, left).cmp(&less(left, right))
    });
    assert!(expected != positions, "form {form} orders nothing");

    let mut keys = executor.upload(keys).unwrap();
    let mut positions = executor.upload(&positions).unwrap();
    order.pairs(executor, &mut keys, &mut positions).unwrap();
    assert!(executor.download(&positions).unwrap() == expected, "form {form}");
}

/// Sorts by each numbered body in turn, all of them in one `device_fn!`.
macro_rules! check_forms {
    ($executor:ident, $keys:ident, |$a:ident, $b:ident: $key:ty| $($number:literal => $body:expr,)+) => {
        for form in [$($number),+] {
            let plain = |$a: &$key, $b: &$key| $(if form == $number { $body } else)+ { false };
            let less = device_fn!(|$a: &$key, $b: &$key| $(if form == $number { $body } else)+ { false });
            check($executor, &$keys, &Sort::by(less), &plain, form);
        }
    };
}

fn scalars_need_no_dereference(executor: &mut impl Executor) {
    let keys = items(|random| random.random_range(-500..500));
    check_forms!(executor, keys, |a, b: i32|
        0 => a < b,
        1 => *a > *b,
        2 => a % 10 < b % 10,
        3 => a.abs() < b.abs(),
        4 => -a < -b,
        5 => (a & 1, a >> 4) < (b & 1, b >> 4),
        6 => *a.min(&100) < *b.min(&100),
        7 => (*a as u8 as f32).sqrt() < (*b as u8 as f32).sqrt(),
        8 => a.wrapping_mul(0x3779_b9b1) < b.wrapping_mul(0x3779_b9b1),
        9 => { let (&x, y) = (a, b); x / -7 < *y / -7 },
    );
}

#[derive(Clone, Copy, AnyBitPattern)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, AnyBitPattern)]
struct Tag(u8, [i16; 2]);

#[derive(Clone, Copy, AnyBitPattern)]
struct Row {
    id: u64,
    at: Point,
    tag: Tag,
    position: [f32; 3],
}

fn rows() -> Vec<Row> {
    items(|random| {
        let mut coordinate = || f32::from(random.random_range(-8..8i8)) / 4.0;
        let at = Point { x: coordinate(), y: coordinate() };
        let position = [(); 3].map(|()| coordinate());
        Row { id: random.random(), at, tag: Tag(random.random(), random.random()), position }
    })
}

fn fields_tuples_and_branches(executor: &mut impl Executor) {
    let keys = rows();
    check_forms!(executor, keys, |a, b: Row|
        0 => a.at.x < b.at.x || (a.at.x == b.at.x && a.tag.1[1] > b.tag.1[1]),
        1 => (a.at.y, (a.tag.0 / 64, b.id)) < (b.at.y, (b.tag.0 / 64, a.id)),
        2 => { let after = (a.position[2], a.at.x) >= (b.position[2], b.at.x); !after },
        3 => if a.at.x != b.at.x { a.at.x < b.at.x } else { a.id < b.id },
        4 => {
            if a.at.x < b.at.x {
                return true;
            } else if a.at.x > b.at.x {
                return false;
            }
            let tie = a.at.y == b.at.y;
            if tie {
                return a.id < b.id;
            }
            a.at.y > b.at.y
        },
        5 => {
            let (p, q): (&Point, Point) = (&a.at, b.at);
            let p = p.x * p.x + p.y * p.y;
            let q: f32 = { let p = q; p.x * p.x + p.y * p.y };
            p < q
        },
        6 => {
            let left = if a.id & 1 == 0 { (0, a.at.x) } else { (1, -a.at.y) };
            let (class, depth) = if b.id & 1 == 0 { (0, b.at.x) } else { (1, -b.at.y) };
            left.0 < class || (left.0 == class && left < (class, depth))
        },
    );
}

fn captures_of_every_kind(executor: &mut impl Executor) {
    const BUCKETS: u64 = 7;
    let keys = rows();
    let (centre, pivot, weights) = (Point { x: 0.5, y: -1.0 }, (0.25, 100), vec![0.5, -2.0]);
    let (modulus, wide, name) = (10, u128::MAX / 3, String::from("reversed"));
    let borrowed = &weights[1];
    for (axis, divisor) in [(0, 0), (1, 3), (2, 50), (3, 1)] {
        check_forms!(executor, keys, |a, b: Row|
            0 => (a.id % BUCKETS, a.id % modulus) < (b.id % BUCKETS, b.id % modulus),
            1 => (a.at.x - centre.x).abs() * weights[0] < (b.at.x - centre.x).abs() * weights[0],
            2 => a.at.y * borrowed < b.at.y * *borrowed,
            3 => (a.at.x, a.tag.0) <= pivot && pivot < (b.at.x, b.tag.0),
            4 => (a.id as u128).wrapping_mul(wide) < (b.id as u128).wrapping_mul(wide),
            5 => if name == "reversed" { a.id > b.id } else { a.id < b.id },
            6 => if axis < 3 { a.position[axis] < b.position[axis] } else { a.id < b.id },
            7 => { let axis = (axis + 1) % 3; a.position[axis] < b.position[axis] },
            8 => if divisor < 2 { a.id < b.id } else { a.id % (100 / divisor) < b.id % (100 / divisor) },
            9 => axis < 3 && a.position[axis] <= 0.0 && b.position[axis] > 0.0 || axis == 3 && a.id < b.id,
        );
    }
}

fn unaligned_fields_of_a_small_record(executor: &mut impl Executor) {
    #[derive(Clone, Copy, AnyBitPattern)]
    #[repr(C, packed)]
    struct Packed {
        flag: u8,
        wide: i128,
        halves: [i16; 3],
        last: u64,
        end: i8,
    }
    let keys = items(|random| bytemuck::cast::<[u8; 32], Packed>(random.random()));
    for half in 0..3 {
        check_forms!(executor, keys, |a, b: Packed|
            0 => (a.flag & 3, a.wide) < (b.flag & 3, b.wide),
            1 => (a.wide as u64) < (b.wide as u64),
            2 => a.halves[half] < b.halves[half],
            3 => (a.end >> 6, a.last) < (b.end >> 6, b.last),
        );
    }
}

fn captured_indices_in_a_large_record(executor: &mut impl Executor) {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C, packed)]
    struct Cell(u8, [u32; 3]);
    type Grid = [Cell; 16];

    let keys =
        items(|random| -> Grid { [(); 16].map(|()| Cell(random.random(), random.random())) });
    for (row, column) in [(0, 0), (1, 2), (6, 1), (15, 2)] {
        check_forms!(executor, keys, |a, b: Grid|
            0 => a[row].1[column] < b[row].1[column],
            1 => (a[row].0, a[15].1[column]) < (b[row].0, b[15].1[column]),
        );
    }
}

fn assert_refused<K: Element>(executor: &mut impl Executor, order: Sort<K>, problem: &str) {
    let mut keys = executor.zeros::<K>(10).unwrap();
    let error = order.keys(executor, &mut keys).unwrap_err();
    assert!(matches!(error, Error::InvalidArgument { .. }), "{error}");
    assert!(error.to_string().contains(problem), "{error}");
}

fn an_index_out_of_bounds_is_refused(executor: &mut impl Executor) {
    for axis in [3, usize::MAX] {
        let less = device_fn!(|a: &Row, b: &Row| a.position[axis] < b.position[axis]);
        assert_refused(executor, Sort::by(less), &format!("{axis}; capture an index in 0..3"));

        // In a branch, it fails only if the branch is taken.
        for is_taken in [false, true] {
            let less =
                device_fn!(|a: &Row, b: &Row| (a.id == b.id) == is_taken && a.position[axis] < 0.0);
            let mut keys = executor.zeros::<Row>(10).unwrap();
            let outcome = Sort::by(less).keys(executor, &mut keys);
            assert_eq!(matches!(outcome, Err(Error::Failed { .. })), is_taken, "{outcome:?}");
        }
    }
}

fn a_field_outside_the_record_is_refused(executor: &mut impl Executor) {
    #[derive(Clone, Copy, AnyBitPattern)]
    struct Handle(u64);
    impl std::ops::Deref for Handle {
        type Target = Point;
        fn deref(&self) -> &Point {
            &Point { x: 1.0, y: 2.0 }
        }
    }
    let less = device_fn!(|a: &Handle, b: &Handle| (a.0, a.x) < (b.0, b.x));
    assert_refused(executor, Sort::by(less), "outside the 8 bytes of parameter 0");
}
