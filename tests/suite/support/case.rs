//! One input with its right answer, and the ways to ask an executor for it.

use super::{
    Distribution, Guarded, Item, Key, Order, POISON, Partition, Setup, Tested, numbered, permuted,
    seeded,
};
use std::any::type_name;
use thrustle::{Engine, Executor, Index, Result, Scratch, Shape, Sort, scratch_bytes};

pub(crate) struct Case<'a, K> {
    pub(crate) label: String,
    order: &'a Order<K>,
    partition: &'a Partition,
    pub(crate) keys: Vec<K>,
    pub(crate) sorted: Vec<K>,
    pub(crate) positions: Vec<u32>,
}

impl<'a, K: Key> Case<'a, K> {
    pub(crate) fn flat(order: &'a Order<K>, distribution: Distribution, len: usize) -> Self {
        Self::drawn(order, &Partition::Whole, distribution, len)
    }

    pub(crate) fn drawn(
        order: &'a Order<K>,
        partition: &'a Partition,
        distribution: Distribution,
        len: usize,
    ) -> Self {
        Self::new(order, partition, &format!("{distribution:?}"), distribution.keys(len))
    }
}

impl<'a, K: Item> Case<'a, K> {
    /// `input` says what the keys are, in a failure's message.
    pub(crate) fn new(
        order: &'a Order<K>,
        partition: &'a Partition,
        input: &str,
        keys: Vec<K>,
    ) -> Self {
        let label = format!("{} x {input} {}, {partition}", keys.len(), order.name);
        let positions = order.apply(&keys, partition);
        Self { label, order, partition, sorted: permuted(&keys, &positions), keys, positions }
    }

    /// Checks `keys`, `pairs` and `indices`.
    pub(crate) fn check_all(&self, executor: &mut impl Tested) {
        self.check_keys(executor);
        self.check_pairs::<u32>(executor);
        self.check_indices::<u32>(executor);
    }

    /// The engines that have a call for this order.
    pub(crate) fn engines<E: Tested>(&self, _: &E) -> Vec<Engine> {
        let accepts = |&engine: &Engine| engine == Engine::Auto || self.order.has_cub_call;
        E::ENGINES.iter().copied().filter(accepts).collect()
    }

    /// A seeded setup for each engine, so that a sweep meets every kind without multiplying.
    pub(crate) fn setups(&self, executor: &impl Tested, call: &str) -> Vec<Setup> {
        let mut rng = seeded((&self.label, call));
        self.engines(executor).into_iter().map(|engine| Setup::random(engine, &mut rng)).collect()
    }

    pub(crate) fn check_keys(&self, executor: &mut impl Tested) {
        for setup in self.setups(executor, "keys") {
            let mut keys = Guarded::new(executor, &self.keys, setup.shift, setup.double_keys);
            let setup = Setup { double_values: setup.double_keys, ..setup };
            let what = self.run(executor, setup, "keys", self.shape(), &mut |executor, sort| {
                lend!(keys, |keys| sort.keys(executor, keys))
            });
            keys.assert_holds(executor, &self.sorted, &what);
        }
    }

    pub(crate) fn check_pairs<V: Item>(&self, executor: &mut impl Tested) {
        self.check_pairs_in::<V>(&self.setups(executor, type_name::<V>()), executor);
    }

    pub(crate) fn check_pairs_in<V: Item>(&self, setups: &[Setup], executor: &mut impl Executor) {
        let input = numbered::<V>(self.keys.len());
        let expected = permuted(&input, &self.positions);
        for &setup in setups {
            let mut keys = Guarded::new(executor, &self.keys, setup.shift, setup.double_keys);
            let mut values = Guarded::new(executor, &input, setup.shift, setup.double_values);
            let (call, shape) =
                (format!("pairs<{}>", type_name::<V>()), self.shape().values::<V>());
            let what = self.run(executor, setup, &call, shape, &mut |executor, sort| {
                lend!(keys, |keys| lend!(values, |values| sort.pairs(executor, keys, values)))
            });
            keys.assert_holds(executor, &self.sorted, &format!("{what}: keys"));
            values.assert_holds(executor, &expected, &format!("{what}: values"));
        }
    }

    pub(crate) fn check_indices<I: Index + Key>(&self, executor: &mut impl Tested) {
        let expected: Vec<I> =
            self.positions.iter().map(|&at| I::from_integer(at.into())).collect();
        let call = format!("indices<{}>", type_name::<I>());
        for setup in self.setups(executor, &call) {
            let setup = Setup { double_keys: false, double_values: false, ..setup };
            let keys = Guarded::new(executor, &self.keys, setup.shift, false);
            let mut permutation = Guarded::<_, I>::output(executor, expected.len(), setup.shift);
            let shape = self.shape().indices::<I>();
            let what = self.run(executor, setup, &call, shape, &mut |executor, sort| {
                sort.indices(executor, &keys.view(), &mut permutation.view_mut())
            });
            permutation.assert_holds(executor, &expected, &what);
            keys.assert_holds(executor, &self.keys, &format!("{what}: keys"));
        }
    }

    /// With uniform segments, the positions are in rows.
    pub(crate) fn check_keys_and_indices<I: Index + Key>(&self, executor: &mut impl Tested) {
        let row =
            if let &Partition::Uniform(length) = self.partition { Some(length) } else { None };
        let in_row = |&at: &u32| I::from_integer((at as usize % row.unwrap_or(usize::MAX)) as i64);
        let (len, expected) = (self.keys.len(), Vec::from_iter(self.positions.iter().map(in_row)));
        for setup in self.setups(executor, "keys_and_indices") {
            let keys = Guarded::new(executor, &self.keys, setup.shift, false);
            let mut sorted = Guarded::<_, K>::output(executor, len, setup.shift / 2);
            let mut positions = Guarded::<_, I>::output(executor, len, setup.shift);
            let what =
                self.run_measured(executor, setup, "keys_and_indices", &mut |executor, sort| {
                    let sort = row.into_iter().fold(sort.clone(), Sort::rows);
                    sort.keys_and_indices(
                        executor,
                        &keys.view(),
                        &mut sorted.view_mut(),
                        &mut positions.view_mut(),
                    )
                });
            positions.assert_holds(executor, &expected, &what);
            sorted.assert_holds(executor, &self.sorted, &format!("{what}: sorted keys"));
            keys.assert_holds(executor, &self.keys, &format!("{what}: keys"));
        }
    }

    pub(crate) fn check_pairs_into<V: Item>(&self, executor: &mut impl Tested) {
        let (len, input) = (self.keys.len(), numbered::<V>(self.keys.len()));
        for setup in self.setups(executor, "pairs_into") {
            let keys = Guarded::new(executor, &self.keys, setup.shift, false);
            let values = Guarded::new(executor, &input, setup.shift / 2, false);
            let mut sorted = Guarded::<_, K>::output(executor, len, setup.shift / 2);
            let mut moved = Guarded::<_, V>::output(executor, len, setup.shift);
            let what = self.run_measured(executor, setup, "pairs_into", &mut |executor, sort| {
                let (keys, values) = (&keys.view(), &values.view());
                sort.pairs_into(
                    executor,
                    keys,
                    values,
                    &mut sorted.view_mut(),
                    &mut moved.view_mut(),
                )
            });
            sorted.assert_holds(executor, &self.sorted, &format!("{what}: sorted keys"));
            moved.assert_holds(executor, &permuted(&input, &self.positions), &what);
            keys.assert_holds(executor, &self.keys, &format!("{what}: keys"));
            values.assert_holds(executor, &input, &format!("{what}: values"));
        }
    }

    /// Like [`run`](Self::run), for a call that has no plan. It gets just the scratch that it asks for.
    fn run_measured<E: Executor>(
        &self,
        executor: &mut E,
        setup: Setup,
        call: &str,
        make_call: &mut dyn FnMut(&mut E, &Sort<'_, K>) -> Result<()>,
    ) -> String {
        let what = format!("{}, {call}, {setup}", self.label);
        self.partition.lend(executor, &mut |executor, segments| {
            let sort = self.order.sort.clone().engine(setup.engine);
            let sort = segments.into_iter().fold(sort, Sort::segments);
            let needed =
                scratch_bytes(executor, |executor| make_call(executor, &sort)).expect(&what);
            let bytes = executor.upload(&vec![POISON; needed]).expect(&what);
            let growing = executor.replace_scratch(Scratch::fixed(bytes));
            make_call(executor, &sort).expect(&what);
            executor.replace_scratch(growing);
        });
        what
    }

    pub(crate) fn shape(&self) -> Shape {
        Shape::keys(self.keys.len())
    }

    /// Prepares the segments and the scratch, and makes a call that must succeed. Returns the whole
    /// request and its plan, in words.
    pub(crate) fn run<E: Executor>(
        &self,
        executor: &mut E,
        setup: Setup,
        call: &str,
        shape: Shape,
        make_call: &mut dyn FnMut(&mut E, &Sort<'_, K>) -> Result<()>,
    ) -> String {
        let all_double = setup.double_keys && setup.double_values;
        let shape = if all_double { shape.double_buffered() } else { shape };
        let mut what = format!("{}, {call}, {setup}", self.label);
        self.partition.lend(executor, &mut |executor, segments| {
            let sort = self.order.sort.clone().engine(setup.engine);
            let sort = segments.into_iter().fold(sort, Sort::segments);
            let plan = sort.plan(executor, shape.clone()).expect(&what);
            what += &format!(" [{plan}]");
            let growing = setup.fixed_scratch.then(|| {
                let bytes = executor.upload(&vec![POISON; plan.scratch_bytes()]).expect(&what);
                executor.replace_scratch(Scratch::fixed(bytes))
            });
            make_call(executor, &sort).expect(&what);
            growing.map(|scratch| executor.replace_scratch(scratch));
        });
        what
    }
}
