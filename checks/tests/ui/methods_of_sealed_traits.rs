use thrustle::{Executor, Operator, RadixKey, SliceMut, Source, Values};

fn of_an_executor<E: Executor>(executor: &mut E) {
    executor.defer_waits(true);
    executor.reserve(1);
}

fn of_slices<E: Executor>(slice: &mut impl SliceMut, values: &mut impl Values<E>) {
    slice.erased();
    slice.flip_halves();
    values.flip_buffers(Default::default());
}

fn of_types<E, K: RadixKey, S: Source<E>, O: Operator<K>>(source: &S, operator: &O) {
    let _ = K::SCALAR;
    let _ = O::operation(operator);
    let _ = S::erase_source(source, todo!());
}

fn main() {}
