//! The oracle: each order, restated as ranks for std's stable sort.

use super::{Key, Partition};
use rand::Rng;
use std::any::type_name;
use std::ops::Range;
use thrustle::{Column, Element, Executor, Field, Sort, Unsigned};

/// The direction of a key, a field or a column, and the place of its NaNs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rule {
    pub(crate) descending: bool,
    pub(crate) nans: Nans,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Nans {
    #[default]
    BySign,
    First,
    Last,
}

impl Nans {
    pub(crate) fn random(rng: &mut impl Rng) -> Self {
        [Self::BySign, Self::BySign, Self::First, Self::Last][rng.random_range(0..4)]
    }
}

impl Rule {
    pub(crate) const UP: Self = Self { descending: false, nans: Nans::BySign };
    pub(crate) const DOWN: Self = Self { descending: true, nans: Nans::BySign };

    pub(crate) fn rank(self, key: impl Key) -> u128 {
        match self.nans {
            Nans::First if key.is_nan() => 0,
            Nans::Last if key.is_nan() => u128::MAX,
            _ if self.descending => !key.rank(),
            _ => key.rank(),
        }
    }

    pub(crate) fn applied_to<'a, E: Executor>(self, column: Column<'a, E>) -> Column<'a, E> {
        let column = if self.descending { column.descending() } else { column };
        match self.nans {
            Nans::BySign => column,
            Nans::First => column.nans_first(),
            Nans::Last => column.nans_last(),
        }
    }
}

type Rank<K> = Box<dyn Fn(&K) -> u128>;

/// A [`Sort`], and what it should mean.
pub(crate) struct Order<K> {
    pub(crate) name: String,
    pub(crate) sort: Sort<'static, K>,
    pub(crate) has_cub_call: bool,
    /// Most significant first.
    ranks: Vec<Rank<K>>,
    fields: Vec<Field<K>>,
}

impl<K: Key> Order<K> {
    pub(crate) fn ascending() -> Self {
        Self::whole(Rule::UP)
    }

    pub(crate) fn both_directions() -> [Self; 2] {
        [Rule::UP, Rule::DOWN].map(Self::whole)
    }

    pub(crate) fn whole(rule: Rule) -> Self {
        let sort = if rule.descending { Sort::descending() } else { Sort::ascending() };
        let direction = if rule.descending { "descending" } else { "ascending" };
        let order = Self::new(direction, sort, move |&key| rule.rank(key));
        Self { has_cub_call: rule.nans == Nans::BySign, ..order.with_nans(rule.nans) }
    }

    pub(crate) fn bits(rule: Rule, bits: Range<u32>) -> Self
    where
        K: Unsigned,
    {
        let whole = Self::whole(rule);
        let (name, sort) = (format!("{} bits {bits:?}", whole.name), whole.sort.bits(bits.clone()));
        let mask = bits.fold(0u128, |mask, bit| mask | 1 << bit);
        Self { name, sort, ranks: vec![Box::new(move |&key| rule.rank(key) & mask)], ..whole }
    }
}

impl<K: Element> Order<K> {
    pub(crate) fn new(
        name: &str,
        sort: Sort<'static, K>,
        rank: impl Fn(&K) -> u128 + 'static,
    ) -> Self {
        Self { sort, ranks: vec![Box::new(rank)], ..Self::by_fields(name) }
    }

    /// All keys are equal, until [`then`](Self::then) adds fields.
    pub(crate) fn by_fields(name: &str) -> Self {
        let (name, sort) = (format!("{} {name}", type_name::<K>()), Sort::by_fields([]));
        Self { name, sort, has_cub_call: false, ranks: Vec::new(), fields: Vec::new() }
    }

    /// Adds a less significant field, which `read` reads.
    pub(crate) fn then<F: Key>(
        mut self,
        name: &str,
        field: Field<K>,
        rule: Rule,
        read: fn(&K) -> F,
    ) -> Self {
        self.name += &format!(" {}{name}", if rule.descending { "-" } else { "" });
        self.fields.push(if rule.descending { field.descending() } else { field });
        self.ranks.push(Box::new(move |record| rule.rank(read(record))));
        Self { sort: Sort::by_fields(self.fields.clone()), ..self }
    }

    /// The ranks must place the NaNs so already.
    pub(crate) fn with_nans(self, nans: Nans) -> Self {
        match nans {
            Nans::BySign => self,
            Nans::First => {
                Self { name: self.name + " nans_first", sort: self.sort.nans_first(), ..self }
            }
            Nans::Last => {
                Self { name: self.name + " nans_last", sort: self.sort.nans_last(), ..self }
            }
        }
    }

    /// Leaves out `Engine::Cub`, where it would add time and no new path.
    pub(crate) fn auto_only(self) -> Self {
        Self { has_cub_call: false, ..self }
    }

    #[cfg(feature = "algorithms")]
    pub(crate) fn compare(&self, first: &K, second: &K) -> std::cmp::Ordering {
        let of = |key| self.ranks.iter().map(move |rank| rank(key));
        of(first).cmp(of(second))
    }

    /// The positions of `keys` in sorted order.
    pub(crate) fn apply(&self, keys: &[K], partition: &Partition) -> Vec<u32> {
        let columns: Vec<_> =
            self.ranks.iter().map(|rank| keys.iter().map(rank).collect()).collect();
        stable_order(&columns, keys.len(), partition)
    }
}

/// The positions `0..len`, ordered in each segment by the columns, most significant first.
pub(crate) fn stable_order(columns: &[Vec<u128>], len: usize, partition: &Partition) -> Vec<u32> {
    let mut positions: Vec<u32> = (0..len as u32).collect();
    for ranks in columns.iter().rev() {
        let mut pairs: Vec<_> = positions.iter().map(|&at| (ranks[at as usize], at)).collect();
        for segment in partition.ranges(len) {
            pairs[segment].sort_by_key(|&(rank, _)| rank);
        }
        positions = pairs.iter().map(|&(_, position)| position).collect();
    }
    positions
}
