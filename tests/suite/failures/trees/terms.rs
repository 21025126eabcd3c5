//! Random sources and sinks of `u32`s, each with its model.

use rand::prelude::*;
use thrustle::{Executor, Lazy, LazyMut, device_fn, lazy};

/// An item's value, or `None` if reading it fails.
pub(super) type Item = Option<u32>;

/// No item is 0 or as large as this, so a loop ends on any, and zero bits stand out.
const ITEM_LIMIT: u32 = 1 << 16;

pub(super) struct Source<E> {
    pub(super) lazy: Lazy<'static, E, u32>,
    /// As many as its counts leave.
    pub(super) items: Vec<Item>,
}

/// A function of an item.
#[derive(Clone, Copy)]
enum Step {
    Scramble,
    /// Fails on this item.
    Assert(u32),
    /// Fails on this item.
    Divide(u32),
    /// Never ends on 0.
    OddPart,
}

impl Step {
    /// One that can fail mostly does not on `items`.
    fn random(random: &mut SmallRng, items: &[Item]) -> Self {
        let present = items.choose(random).copied().flatten().filter(|_| random.random_bool(0.3));
        let bad = present.unwrap_or(ITEM_LIMIT);
        [Self::Scramble, Self::Assert(bad), Self::Divide(bad), Self::OddPart]
            [random.random_range(0..4)]
    }

    fn apply(self, item: Item) -> Item {
        let item = item?;
        match self {
            Self::Scramble => Some(item.wrapping_mul(40_503) % (ITEM_LIMIT - 1) + 1),
            Self::Assert(bad) => (item != bad).then_some(item),
            Self::Divide(bad) => Some(item.checked_rem(item ^ bad)? % 1000 + 1),
            Self::OddPart => Some(item >> item.trailing_zeros()),
        }
    }

    fn on_all(self, items: &[Item]) -> Vec<Item> {
        items.iter().map(|&item| self.apply(item)).collect()
    }
}

/// Evaluates `$adapt($inner, function)` with the `device_fn!` of a step.
macro_rules! with_function {
    ($step:expr, $adapt:path, $inner:expr) => {
        match $step {
            Step::Scramble => {
                $adapt($inner, device_fn!(|x: &u32| x * 40_503 % (ITEM_LIMIT - 1) + 1))
            }
            Step::Assert(bad) => $adapt(
                $inner,
                device_fn!(|x: &u32| {
                    assert!(*x != bad);
                    *x
                }),
            ),
            Step::Divide(bad) => $adapt($inner, device_fn!(|x: &u32| x % (x ^ bad) % 1000 + 1)),
            Step::OddPart => $adapt($inner, crate::failures::odd_part()),
        }
    };
}

/// Without its counts, it has `len` items.
pub(super) fn source<E: Executor>(
    e: &mut E,
    random: &mut SmallRng,
    len: usize,
    depth: u32,
) -> Source<E> {
    let Some(depth) = depth.checked_sub(1) else { return leaf(e, random, len) };
    let Source { lazy: inner, mut items } = source(e, random, len, depth);
    let lazy = match random.random_range(0..8) {
        0 => {
            items.reverse();
            lazy::reversed(inner)
        }
        1 => {
            let count = random.random_range(-1..len as i64 + 2);
            items.truncate(count.max(0) as usize);
            lazy::take(inner, e.upload(&[count]).unwrap())
        }
        2 => {
            let second = source(e, random, len, depth / 2);
            let mean = |(a, b): (&Item, &Item)| Some(((*a)? + (*b)?) / 2);
            items = items.iter().zip(&second.items).map(mean).collect();
            lazy::map((inner, second.lazy), device_fn!(|(a, b): &(u32, u32)| (a + b) / 2))
        }
        3 | 4 => {
            let table_len = random.random_range(1..300);
            let table = source(e, random, table_len, depth / 2);
            let modulus = (table.items.len() as u32 + u32::from(random.random_bool(0.15))).max(1);
            let look_up = |item: &Item| *table.items.get(((*item)? % modulus) as usize)?;
            items = items.iter().map(look_up).collect();
            lazy::gather(lazy::map(inner, device_fn!(|x: &u32| x % modulus)), table.lazy)
        }
        _ => {
            let step = Step::random(random, &items);
            items = step.on_all(&items);
            with_function!(step, lazy::map, inner)
        }
    };
    Source { lazy, items }
}

fn leaf<E: Executor>(e: &mut E, random: &mut SmallRng, len: usize) -> Source<E> {
    let (lazy, items): (_, Vec<_>) = match random.random_range(0..6) {
        0 => (lazy::constant(12, len), vec![12; len]),
        1 if len < ITEM_LIMIT as usize => {
            (lazy::counting(1..len as u32 + 1), (1..=len as u32).collect())
        }
        _ => {
            let limit = [9, ITEM_LIMIT][random.random_range(0..2)];
            let items = Vec::from_iter((0..len).map(|_| random.random_range(1..limit)));
            (lazy::map(e.upload(&items).unwrap(), device_fn!(|x: &u32| *x)), items)
        }
    };
    Source { lazy, items: items.into_iter().map(Some).collect() }
}

pub(super) struct Sink<'a, E> {
    pub(super) lazy: LazyMut<'a, E, u32>,
    /// What the start of each array that it took will hold.
    pub(super) arrays: Vec<Vec<Item>>,
    pub(super) fails: bool,
}

/// For a call that writes `items`, none of them 0. It takes up to 2^`depth` of `arrays`, in their order.
pub(super) fn sink<'a, E: Executor>(
    random: &mut SmallRng,
    items: &[Item],
    arrays: &mut impl Iterator<Item = &'a mut E::Vec<u32>>,
    depth: u32,
) -> Sink<'a, E> {
    let fails = items.contains(&None);
    match random.random_range(if depth == 0 { 3 } else { 0 }..8) {
        0 | 1 => {
            let step = Step::random(random, items);
            let inner = sink::<E>(random, &step.on_all(items), arrays, depth - 1);
            Sink { lazy: with_function!(step, lazy::map_into, inner.lazy), ..inner }
        }
        2 => {
            let [first, second] = [(); 2].map(|()| sink::<E>(random, items, arrays, depth - 1));
            Sink {
                lazy: lazy::map_into((first.lazy, second.lazy), device_fn!(|x: &u32| (*x, *x))),
                arrays: [first.arrays, second.arrays].concat(),
                fails: first.fails || second.fails,
            }
        }
        3 => Sink { lazy: lazy::discard(), arrays: Vec::new(), fails },
        _ => {
            let lazy = lazy::map_into(arrays.next().unwrap(), device_fn!(|x: &u32| *x));
            Sink { lazy, arrays: vec![items.to_vec()], fails }
        }
    }
}
