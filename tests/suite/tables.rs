//! Columns of strings, booleans and nulls; the first rows; and groups.

use crate::algorithms::{guarded, measured, output};
use crate::harness::Suite;
use crate::support::Distribution::*;
use crate::support::{
    Guarded, Item, Key, MILLION, Nans, Partition, Rule, assert_same, capped, seeded, spread,
    stable_order,
};
use rand::prelude::*;
use thrustle::*;

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        random_schemas, awkward_strings, a_million_equal_strings, long_shared_prefixes,
        strings_that_differ_at_scattered_depths, strings_at_the_ends_of_their_bytes,
        giant_strings_among_short_ones, few_first_rows_of_many_ties, the_most_columns,
        bad_columns,
    );
    on!(suite.gpu_alone: only_strings_cannot_be_queued);
}

trait Stored<E: Executor> {
    fn column(&self) -> Column<'_, E>;
}

struct Numbers<E: Executor, K: Key>(E::Vec<K>, usize);
struct Bools<E: Executor>(E::Vec<u8>, std::ops::Range<usize>);
struct Strings<E: Executor, I: Index>(E::Vec<I>, E::Vec<u8>);

impl<E: Executor, K: Key> Stored<E> for Numbers<E, K> {
    fn column(&self) -> Column<'_, E> {
        Column::pitched(&self.0, self.1).unwrap()
    }
}

impl<E: Executor> Stored<E> for Bools<E> {
    fn column(&self) -> Column<'_, E> {
        Column::bools(&self.0, self.1.clone())
    }
}

impl<E: Executor, I: Index> Stored<E> for Strings<E, I> {
    fn column(&self) -> Column<'_, E> {
        Column::strings(&self.0, &self.1)
    }
}

struct Added<E: Executor> {
    stored: Box<dyn Stored<E>>,
    rule: Rule,
    /// With whether nulls are first.
    validity: Option<(Bools<E>, bool)>,
}

/// Its columns, each with the ranks that its rows should have.
struct Table<E: Executor> {
    len: usize,
    rng: SmallRng,
    columns: Vec<Added<E>>,
    ranks: Vec<Vec<u128>>,
    schema: String,
}

impl<E: Executor> Table<E> {
    fn new(len: usize, seed: usize) -> Self {
        Self {
            len,
            rng: seeded((len, seed)),
            columns: Vec::new(),
            ranks: Vec::new(),
            schema: format!("{len} rows"),
        }
    }

    fn add(&mut self, stored: impl Stored<E> + 'static, rule: Rule, ranks: Vec<u128>) -> &mut Self {
        self.schema += &format!("; {} {rule:?}", std::any::type_name_of_val(&stored));
        self.columns.push(Added { stored: Box::new(stored), rule, validity: None });
        self.ranks.push(ranks);
        self
    }

    fn numbers<K: Key>(&mut self, e: &mut E, rule: Rule) -> &mut Self {
        let pitch = [1, 1, 3][self.rng.random_range(0..3)];
        let distribution = [TwoDistinct, Extremes, FewDistinct, Tied][self.rng.random_range(0..4)];
        let items: Vec<K> =
            distribution.keys_from((self.len * pitch).saturating_sub(pitch - 1), &mut self.rng);
        let ranks = items.iter().step_by(pitch).map(|&key| rule.rank(key)).collect();
        self.add(Numbers::<E, K>(e.upload(&items).unwrap(), pitch), rule, ranks)
    }

    fn bitmap(&mut self, e: &mut E) -> (Bools<E>, Vec<bool>) {
        let first = self.rng.random_range(0..20);
        let bytes = Vec::from_iter(
            (0..(first + self.len).div_ceil(8))
                .map(|_| self.rng.random::<u8>() | self.rng.random::<u8>()),
        );
        let bits = first..first + self.len;
        let set = bits.clone().map(|bit| bytes[bit / 8] & 1 << (bit % 8) != 0).collect();
        (Bools(e.upload(&bytes).unwrap(), bits), set)
    }

    fn bools(&mut self, e: &mut E, rule: Rule) -> &mut Self {
        let (bools, set) = self.bitmap(e);
        self.add(bools, rule, set.into_iter().map(|bit| rule.rank(u8::from(bit))).collect())
    }

    fn strings<I: Index + TryFrom<usize>>(
        &mut self,
        e: &mut E,
        rule: Rule,
        strings: &[impl AsRef<[u8]>],
    ) -> &mut Self {
        let strings = Vec::from_iter(strings.iter().map(AsRef::as_ref));
        let (mut bytes, mut offsets) = (b"no row's".to_vec(), vec![8]);
        for string in &strings {
            bytes.extend(*string);
            offsets.push(bytes.len());
        }
        let offsets =
            Vec::from_iter(offsets.into_iter().filter_map(|offset| I::try_from(offset).ok()));
        let mut distinct = strings.clone();
        distinct.sort();
        distinct.dedup();
        let ranks = strings
            .iter()
            .map(|it| rule.rank(distinct.binary_search(it).unwrap() as u64))
            .collect();
        self.add(
            Strings::<E, I>(e.upload(&offsets).unwrap(), e.upload(&bytes).unwrap()),
            rule,
            ranks,
        )
    }

    fn drawn_strings<I: Index + TryFrom<usize>>(&mut self, e: &mut E, rule: Rule) -> &mut Self {
        const PIECES: [&[u8]; 7] =
            [b"", b"\0", b"a", b"\xff", b"seven..", b"\0\0\0\0\0\0", &[7; 50]];
        let most = self.rng.random_range(1..8);
        let mut draw = |_| {
            let count = self.rng.random_range(0..=most);
            (0..count).flat_map(|_| *PIECES.choose(&mut self.rng).unwrap()).copied().collect()
        };
        let strings: Vec<Vec<u8>> = (0..self.len).map(&mut draw).collect();
        self.strings::<I>(e, rule, &strings)
    }

    /// Gives the last column nulls.
    fn with_nulls(&mut self, e: &mut E, are_first: bool) {
        let ((bitmap, valid), ranks) = (self.bitmap(e), self.ranks.pop().unwrap());
        self.ranks.push(valid.iter().map(|&is_valid| u128::from(is_valid == are_first)).collect());
        self.ranks.push(
            ranks
                .iter()
                .zip(valid)
                .map(|(&rank, is_valid)| if is_valid { rank } else { 0 })
                .collect(),
        );
        self.columns.last_mut().unwrap().validity = Some((bitmap, are_first));
        self.schema += &format!(", nulls first: {are_first}");
    }

    fn columns(&self) -> Vec<Column<'_, E>> {
        Vec::from_iter(self.columns.iter().map(|Added { stored, rule, validity }| {
            let column = rule.applied_to(stored.column());
            let Some((Bools(bytes, bits), are_first)) = validity else { return column };
            if *are_first { column.nulls_first() } else { column }.validity(bytes, bits.start)
        }))
    }

    fn order(&self) -> Vec<u32> {
        stable_order(&self.ranks, self.len, &Partition::Whole)
    }

    fn check(&self, e: &mut E) {
        let (len, columns, order, what) = (self.len, &self.columns(), self.order(), &self.schema);
        let mut rows = output(e, len);
        measured(e, &mut |e| lexsort(e, columns, &mut rows.view_mut()));
        rows.assert_holds(e, &order, what);

        let (mut in_thirds, third) = (output::<E, u32>(e, len), len / 3 + 1);
        let sorted =
            lexsort_segments(e, columns, &mut in_thirds.view_mut(), Segments::uniform(third));
        if what.contains("::Strings<") {
            assert_refused!(sorted, InvalidArgument, "strings");
        } else {
            sorted.unwrap();
            in_thirds.assert_holds(
                e,
                &stable_order(&self.ranks, len, &Partition::Uniform(third)),
                what,
            );
        }

        for k in [0, 1, 100, len / 5, len / 2, len + 1] {
            let mut first = output(e, k + 1);
            measured(e, &mut |e| lexsort_top_k(e, columns, &mut first.view_mut(), k));
            let count = if columns.is_empty() { k } else { k.min(len) };
            let expected = (0..count).map(|at| order.get(at).map_or(at as i64, |&row| row.into()));
            first.assert_starts(e, expected, &format!("{k} of {what}"));
        }

        let differs = |at: usize| {
            self.ranks
                .iter()
                .any(|ranks| ranks[order[at] as usize] != ranks[order[at - 1] as usize])
        };
        let heads = Vec::from_iter(
            (0..=len).filter(|&at| at == 0 || at == len || differs(at)).map(|at| at as u32),
        );
        let (mut rows, mut offsets) = (output(e, len), output(e, heads.len()));
        let result = lexsort_groups(
            e,
            columns,
            &mut rows.view_mut(),
            &mut offsets.view_mut().slice_mut(1..),
        );
        assert_refused!(result, LengthMismatch, "offsets");
        [&rows, &offsets].iter().for_each(|it| it.assert_starts(e, [], "a refused call"));
        let count = measured(e, &mut |e| {
            lexsort_groups(e, columns, &mut rows.view_mut(), &mut offsets.view_mut())
        });
        assert_eq!(count, heads.len() - 1, "{what}");
        rows.assert_holds(e, &order, what);
        offsets.assert_holds(e, &heads, what);
    }
}

fn random_schemas<E: Executor>(e: &mut E) {
    type Adder<E> = for<'t> fn(&'t mut Table<E>, &mut E, Rule) -> &'t mut Table<E>;
    let adders: [Adder<E>; 11] = [
        Table::numbers::<u8>,
        Table::numbers::<i16>,
        Table::numbers::<f32>,
        Table::numbers::<i32>,
        Table::numbers::<u64>,
        Table::numbers::<f64>,
        Table::numbers::<i128>,
        Table::bools,
        Table::drawn_strings::<i32>,
        Table::drawn_strings::<u32>,
        Table::drawn_strings::<i64>,
    ];
    for len in [0, 1, 2].into_iter().chain(spread()) {
        for (seed, width) in [0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 5, 9].into_iter().enumerate() {
            let (mut table, mut rng) = (Table::new(len, seed), seeded((seed, len)));
            for _ in 0..width {
                adders.choose(&mut rng).unwrap()(
                    &mut table,
                    e,
                    Rule { descending: rng.random(), nans: Nans::random(&mut rng) },
                );
                if rng.random() {
                    table.with_nulls(e, rng.random());
                }
            }
            table.check(e);
        }
    }
}

/// Every string of zeros with one other byte or none, up to past two words.
fn awkward_strings<E: Executor>(e: &mut E) {
    let with = |len: usize, at: usize, byte| {
        Vec::from_iter((0..len).map(|place| if place == at { byte } else { 0 }))
    };
    let of_len = |len| (0..=len).flat_map(move |at| [with(len, at, 1), with(len, at, 255)]);
    let strings =
        Vec::from_iter((0..17).rev().flat_map(of_len).chain([vec![255; 7], vec![255; 8]]));
    for (rule, are_first) in
        [(Rule::UP, true), (Rule::UP, false), (Rule::DOWN, true), (Rule::DOWN, false)]
    {
        let mut table = Table::<E>::new(strings.len(), 0);
        table.strings::<usize>(e, rule, &strings).check(e);
        table.with_nulls(e, are_first);
        table.check(e);
    }
}

fn a_million_equal_strings<E: Executor>(e: &mut E) {
    let strings = vec!["the same forty or so bytes in every row"; capped(MILLION)];
    Table::<E>::new(strings.len(), 0)
        .strings::<i32>(e, Rule::UP, &strings)
        .numbers::<u8>(e, Rule::DOWN)
        .check(e);
}

fn long_shared_prefixes<E: Executor>(e: &mut E) {
    let mut rng = seeded("prefixes");
    let mut draw = |_| {
        let (folder, length) =
            [("a", 20), ("b", 333), ("c", 334), ("d", 5000)][rng.random_range(0..4)];
        format!("{}{}/{}", "common/".repeat(30), folder.repeat(length), rng.random_range(0..999))
    };
    // Each of these extends the one before, so no prefix is long for all.
    let strings =
        Vec::from_iter((0..3000).map(&mut draw).chain((0..400).map(|len| "z".repeat(len))));
    Table::<E>::new(strings.len(), 0).strings::<u64>(e, Rule::DOWN, &strings).check(e);
}

/// Whichever string is a pivot, others differ from it before, at and past the ends of pieces and windows.
fn strings_that_differ_at_scattered_depths<E: Executor>(e: &mut E) {
    type Change = fn(&mut Vec<u8>, usize, &mut SmallRng);
    let changes: [Change; 4] = [
        |string, at, rng| string[at] = rng.random(),
        |string, at, _| string.truncate(at),
        // Bytes that are like the padding of a string that has ended.
        |string, at, rng| {
            string[at..].fill(0);
            string.truncate(rng.random_range(at..=string.len()));
        },
        // A binary tree, so that large groups tie on each side of a pivot.
        |string, _, rng| {
            string.iter_mut().step_by(128).for_each(|byte| *byte ^= rng.random::<u8>() & 1)
        },
    ];
    let mut rng = seeded("depths");
    for (number, change) in changes.into_iter().enumerate() {
        for (len, bytes, rule) in
            [(5000, 1100, Rule::UP), (1500, 6000, Rule::DOWN), (9000, 70, Rule::DOWN)]
        {
            let originals =
                [(); 2].map(|()| Vec::from_iter((0..bytes).map(|_| rng.random::<u8>())));
            let strings = Vec::from_iter((0..capped(len)).map(|row| {
                let mut string = originals[usize::from(row % 9 == 0)].clone();
                change(&mut string, rng.random_range(0..bytes), &mut rng);
                string
            }));
            let mut table = Table::<E>::new(strings.len(), number);
            if number % 2 == 0 {
                table.strings::<i32>(e, rule, &strings);
            } else {
                table.strings::<u64>(e, rule, &strings).with_nulls(e, rule.descending);
            }
            table.bools(e, Rule::UP).check(e);
        }
    }
}

/// Bytes are read eight at a time, but for those before the first aligned one and after the last.
fn strings_at_the_ends_of_their_bytes<E: Executor>(e: &mut E) {
    for (skipped, len) in (0..8).flat_map(|skipped| (0..40).map(move |len| (skipped, len))) {
        let ending =
            |last: u8| Vec::from_iter((1..=len).map(|at| if at == len { last } else { at }));
        let bytes =
            e.upload(&[vec![0; skipped], ending(2), ending(3), ending(1)].concat()).unwrap();
        let (offsets, bytes) = (
            e.upload(&[0, 1, 2, 3].map(|row| row * u32::from(len))).unwrap(),
            bytes.slice(skipped..),
        );
        let mut rows = output(e, 3);
        lexsort(e, &[Column::strings(&offsets, &bytes)], &mut rows.view_mut()).unwrap();
        rows.assert_holds(
            e,
            if len == 0 { &[0u32, 1, 2] } else { &[2, 0, 1] },
            &format!("{len} bytes from {skipped}"),
        );
    }
}

/// With a round for each word, the two that are nearly equal would take hours.
fn giant_strings_among_short_ones<E: Executor>(e: &mut E) {
    let giant = vec![b'5'; capped(100 * MILLION)];
    let (short, less) =
        (Vec::from_iter((0..9999).map(|n: u32| n.to_string())), [&giant[1..], b"4"].concat());
    let strings = Vec::from_iter(short.iter().map(String::as_bytes).chain([&giant[..], &less]));
    let (mut table, mut rows) = (Table::<E>::new(strings.len(), 0), output(e, strings.len()));
    table.strings::<i64>(e, Rule::UP, &strings);
    let needed = scratch_bytes(e, |e| lexsort(e, &table.columns(), &mut rows.view_mut())).unwrap();
    assert!(needed < 10 * MILLION, "{needed}");
    lexsort(e, &table.columns(), &mut rows.view_mut()).unwrap();
    rows.assert_holds(e, &table.order(), "giants");
}

fn few_first_rows_of_many_ties<E: Executor>(e: &mut E) {
    let mut table = Table::<E>::new(capped(300_007), 0);
    table
        .bools(e, Rule::DOWN)
        .drawn_strings::<u32>(e, Rule::UP)
        .numbers::<i64>(e, Rule::UP)
        .check(e);
}

fn the_most_columns<E: Executor>(e: &mut E) {
    let mut table = Table::<E>::new(1100, 0);
    table.drawn_strings::<i32>(e, Rule::UP).numbers::<i128>(e, Rule::DOWN).with_nulls(e, true);
    // Repeats break no ties, so the rows must be distinct for the rounds to be few.
    table.strings::<u32>(e, Rule::DOWN, &Vec::from_iter((0..1100).map(|row| row.to_string())));
    let (columns, mut rows) =
        (Vec::from_iter(table.columns().into_iter().cycle().take(4096)), output(e, 9));
    measured(e, &mut |e| lexsort_top_k(e, &columns, &mut rows.view_mut(), 9));
    rows.assert_holds(e, &table.order()[..9], "4,096 columns");
}

fn bad_columns<E: Executor>(e: &mut E) {
    fn refuse<E: Executor, I: Index + Item>(
        e: &mut E,
        offsets: [I; 4],
        rows: &mut Guarded<E, u32>,
        words: &str,
    ) {
        let (offsets, bytes) = (guarded(e, &offsets), guarded(e, b"abcd"));
        let (offsets, bytes) = (offsets.view(), bytes.view());
        let columns = [Column::strings(&offsets, &bytes)];
        assert_refused!(
            lexsort(e, &columns, &mut rows.view_mut()),
            InvalidArgument,
            "offsets",
            words
        );
        assert_refused!(
            lexsort_top_k(e, &columns, &mut rows.view_mut(), 1),
            InvalidArgument,
            words
        );
    }
    let rows = &mut output(e, 3);
    refuse(e, [0u32, 3, 2, 4], rows, "row 1");
    refuse(e, [-1i32, 0, 1, 2], rows, "negative");
    refuse(e, [0i64, 1, 2, 5], rows, "past the 4 bytes");
    refuse(e, [0, 1, 2, u64::MAX], rows, "past the 4 bytes");

    // Threads check these side by side, and the first fault is the one to report.
    let falling = Vec::from_iter((0..300_000u32).map(|at| if at % 75_000 == 0 { 0 } else { 1 }));
    let (falling, byte) = (e.upload(&falling).unwrap(), e.upload(b"a").unwrap());
    let result = lexsort_top_k(e, &[Column::strings(&falling, &byte)], &mut rows.view_mut(), 1);
    assert_refused!(result, InvalidArgument, "row 74999,");

    let (numbers, byte) = (e.upload(&[3u32, 2, 1]).unwrap(), e.upload(&[255u8]).unwrap());
    let (bools, numbers) = (|bits| Column::bools(&byte, bits), Column::new(&numbers));
    for column in
        [bools(6..9), numbers.clone().validity(&byte, 6), bools(0..3).validity(&byte, usize::MAX)]
    {
        assert_refused!(lexsort(e, &[column], &mut rows.view_mut()), LengthMismatch, "bitmap");
    }
    assert_refused!(
        lexsort(e, &[bools(0..4)], &mut rows.view_mut()),
        LengthMismatch,
        "permutation"
    );
    assert_refused!(
        lexsort_top_k(e, &[numbers, bools(0..2)], &mut rows.view_mut(), 1),
        LengthMismatch
    );
    assert_refused!(
        lexsort_top_k(e, &[bools(0..8)], &mut rows.view_mut(), 4),
        LengthMismatch,
        "rows"
    );
    rows.assert_starts(e, [], "refused calls");
}

fn only_strings_cannot_be_queued(gpu: &mut Gpu) {
    let (mut table, mut rows) = (Table::new(9999, 0), gpu.zeros::<u32>(9999).unwrap());
    table.bools(gpu, Rule::UP).numbers::<f64>(gpu, Rule::DOWN).with_nulls(gpu, true);
    let needed = scratch_bytes(gpu, |gpu| lexsort(gpu, &table.columns(), &mut rows)).unwrap();
    let bytes = gpu.zeros(needed).unwrap();
    gpu.replace_scratch(Scratch::fixed(bytes));
    // SAFETY: the arrays and the scratch outlive the launch.
    let graph = unsafe {
        crate::support::driver::Graph::capture(gpu, |gpu| lexsort(gpu, &table.columns(), &mut rows))
    };
    graph.unwrap().launch(gpu);
    assert_same(&gpu.download(&rows).unwrap(), &table.order(), "the graph");

    table.drawn_strings::<i32>(gpu, Rule::UP);
    // SAFETY: nothing is queued.
    let queued = unsafe { gpu.enqueue(|gpu| lexsort(gpu, &table.columns(), &mut rows)) };
    assert_refused!(queued, CannotEnqueue);
}
