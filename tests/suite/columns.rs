//! `lexsort`.

use crate::harness::Suite;
use crate::support::Distribution::{self, *};
use crate::support::{
    Form, Guarded, Key, Mix, Nans, Partition, Rule, Tested, capped, seeded, spread, stable_order,
};
use rand::prelude::*;
use thrustle::{Column, Executor, Slice, lexsort, lexsort_rows, lexsort_segments};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite: three_large_columns, random_schemas, columns_of_one_matrix, bad_columns);
}

/// A column of any type, with the ranks that its items should have.
trait Stored<E: Executor> {
    fn column(&self) -> Column<'_, E>;
}

struct Pitched<E: Executor, K: Key>(E::Vec<K>, usize);

impl<E: Executor, K: Key> Stored<E> for Pitched<E, K> {
    fn column(&self) -> Column<'_, E> {
        if self.1 == 1 { Column::new(&self.0) } else { Column::pitched(&self.0, self.1).unwrap() }
    }
}

struct Table<E: Executor> {
    len: usize,
    rng: SmallRng,
    columns: Vec<(Box<dyn Stored<E>>, Rule)>,
    ranks: Vec<Vec<u128>>,
    schema: String,
}

impl<E: Executor> Table<E> {
    fn new(len: usize, rng: SmallRng) -> Self {
        let schema = format!("lexsort of {len}");
        Self { len, rng, columns: Vec::new(), ranks: Vec::new(), schema }
    }

    fn add<K: Key>(&mut self, executor: &mut E, keys: Distribution, rule: Rule, pitch: usize) {
        // The array ends right after the column's last item.
        let stored = (self.len * pitch).saturating_sub(pitch - 1);
        let items: Vec<K> = keys.keys_from(stored, &mut self.rng);
        self.ranks.push(items.iter().step_by(pitch).map(|&key| rule.rank(key)).collect());
        self.columns.push((Box::new(Pitched(executor.upload(&items).unwrap(), pitch)), rule));
        self.schema += &format!("; {keys:?} {} pitch {pitch} {rule:?}", std::any::type_name::<K>());
    }

    fn check(&self, executor: &mut E) {
        self.check_in(executor, &Partition::Whole);
    }

    fn check_in(&self, executor: &mut E, partition: &Partition) {
        let columns = Vec::from_iter(
            self.columns.iter().map(|(stored, rule)| rule.applied_to(stored.column())),
        );
        let (what, mut expected) = (
            format!("{}, {partition}", self.schema),
            stable_order(&self.ranks, self.len, partition),
        );
        let mut permutation = Guarded::<E, u32>::output(executor, self.len, self.len % 2);
        partition.lend(executor, &mut |executor, segments| {
            let output = &mut permutation.view_mut();
            match segments {
                None => lexsort(executor, &columns, output),
                Some(segments) => lexsort_segments(executor, &columns, output, segments),
            }
            .expect(&what);
        });
        permutation.assert_holds(executor, &expected, &what);
        if let &Partition::Uniform(length) = partition {
            lexsort_rows(executor, &columns, &mut permutation.view_mut(), length).expect(&what);
            expected.iter_mut().for_each(|position| *position %= length as u32);
            permutation.assert_holds(executor, &expected, &format!("{what}, as rows"));
        }
    }
}

fn three_large_columns<E: Tested>(executor: &mut E) {
    for schema in [[Uniform; 3], [FewDistinct, AroundZero, Uniform], [AllEqual, OneHeavy, Tied]] {
        let mut table = Table::new(capped(E::LARGE / 2), seeded(schema));
        schema.into_iter().for_each(|keys| table.add::<i32>(executor, keys, Rule::UP, 1));
        table.check(executor);
    }
}

fn random_schemas<E: Tested>(executor: &mut E) {
    let adders = [
        Table::add::<u8>,
        Table::add::<i16>,
        Table::add::<u32>,
        Table::add::<f32>,
        Table::add::<i64>,
        Table::add::<f64>,
        Table::add::<i128>,
    ];
    let lengths = [0, 1, 2].into_iter().chain(spread());
    for (len, width) in lengths.flat_map(|len| [0, 1, 1, 2, 2, 3, 5, 12].map(|width| (len, width)))
    {
        let mut rng = seeded((len, width));
        let mut table = Table::<E>::new(len, SmallRng::from_rng(&mut rng));
        for _ in 0..width {
            let keys = [TwoDistinct, Extremes, AllEqual, FewDistinct, Tied][rng.random_range(0..5)];
            let rule = Rule { descending: rng.random(), nans: Nans::random(&mut rng) };
            let pitch = [1, 1, 2, 5][rng.random_range(0..4)];
            adders.choose(&mut rng).unwrap()(&mut table, executor, keys, rule, pitch);
        }
        table.check(executor);
        let length = [1, 9, 300, 1000, 2500, 20_000][rng.random_range(0..6)];
        table.check_in(executor, &Partition::Uniform(length));
        table.check_in(
            executor,
            &Mix::ALL.choose(&mut rng).unwrap().partition(len, Form::RangesI32),
        );
    }
}

fn columns_of_one_matrix<E: Tested>(executor: &mut E) {
    let matrix = executor.upload(&[[2, 9, 5], [1, 9, 6], [2, 9, 7], [1, 9, 6]].concat()).unwrap();
    let last = matrix.slice(2..);
    let columns =
        [Column::pitched(&matrix, 3).unwrap(), Column::pitched(&last, 3).unwrap().descending()];
    let mut permutation = executor.zeros::<i64>(4).unwrap();
    lexsort(executor, &columns, &mut permutation).unwrap();
    assert_eq!(executor.download(&permutation).unwrap(), [1, 3, 2, 0]);
}

fn bad_columns<E: Tested>(executor: &mut E) {
    let long = executor.upload(&[3u32, 2, 1]).unwrap();
    let short = executor.upload(&[2.0f32, 1.0]).unwrap();
    let mut permutation = executor.upload(&[7u32; 3]).unwrap();
    assert_refused!(Column::pitched(&long, 0), InvalidArgument, "pitch");
    for columns in [&[Column::new(&long), Column::new(&short)][..], &[Column::new(&short)]] {
        assert_refused!(lexsort(executor, columns, &mut permutation), LengthMismatch);
    }
    let no_rows = lexsort_rows(executor, &[Column::new(&long)], &mut permutation, 0);
    assert_refused!(no_rows, InvalidArgument, "segments");
    assert_eq!(executor.download(&permutation).unwrap(), [7; 3]);
}
