//! The algorithms around a sort, on a GPU. Each loads its kernels, lays out its scratch, and only
//! then launches.
//!
//! Every `unsafe` function here shares the safety condition of [`Algorithms`], for the memory that
//! it is given.

mod compaction;
mod elementwise;
mod folds;
mod launch;
mod marks;
mod order;
mod ordered;
mod runs;
mod top_k;

use super::{Gpu, Queue};
use crate::base::algorithms::{
    Algorithms, Applied, Fold, Keys, Merge, RunReduction, Scan, Search, Selection, TopK,
};
use crate::base::{Carver, Outcome, RawSegments, Result, Scratch, Span};

/// What one call has to work with. Its context is current.
struct Call<'a> {
    queue: &'a Queue,
    scratch: &'a mut Scratch<Gpu>,
}

impl Call<'_> {
    /// Runs `launch` on the pieces of scratch that `take` takes.
    fn with_pieces<P, R: Outcome>(
        &mut self,
        take: impl Fn(&mut Carver) -> Result<P>,
        launch: impl FnOnce(P) -> Result<R>,
    ) -> Result<R> {
        let mut measured = Carver::measuring();
        take(&mut measured)?;
        self.scratch
            .launch(self.queue, measured.needed(), |mut scratch| launch(take(&mut scratch)?))
    }

    fn without_scratch(&mut self, launch: impl FnOnce() -> Result<()>) -> Result<()> {
        self.scratch.launch(self.queue, 0, |_| launch())
    }
}

impl Gpu {
    /// For an algorithm whose result stays on the device.
    fn queued(&mut self, name: &str, run: impl FnOnce(&mut Call<'_>) -> Result<()>) -> Result<()> {
        let Self { queue, scratch, .. } = self;
        queue.call(name, || run(&mut Call { queue, scratch }))
    }

    fn waited<R>(&mut self, name: &str, run: impl FnOnce(&mut Call<'_>) -> Result<R>) -> Result<R> {
        let Self { queue, scratch, .. } = self;
        queue.refuse_if_enqueuing("return a result to the host", "make it outside")?;
        queue.call(name, || run(&mut Call { queue, scratch }))
    }
}

/// Each method of the trait is the method of `Call` that has its name.
macro_rules! forward {
    ($($how:ident $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        unsafe fn $name(&mut self, $($argument: $type),*) -> Result<$result> {
            // SAFETY: the caller's promise.
            self.$how(stringify!($name), |call| unsafe { call.$name($($argument),*) })
        }
    )*};
}

impl Algorithms for Gpu {
    forward! {
        queued fill(output: Span, value: Span) -> ();
        queued copy(source: Span, destination: Span) -> ();
        queued reverse(items: Span) -> ();
        queued transform(function: &Applied<'_>, output: Span) -> ();
        waited reduce(values: Span, fold: Fold) -> u64;
        queued scan(request: &Scan<'_>) -> ();
        waited reduce_runs(request: &RunReduction<'_>) -> usize;
        waited unique(keys: Keys<'_>, values: Option<Span>) -> usize;
        waited select(predicate: &Applied<'_>, selection: Selection) -> usize;
        waited find_extreme(keys: Keys<'_>, wants_greatest: bool) -> usize;
        waited is_sorted(keys: Keys<'_>, segments: Option<RawSegments>) -> bool;
        queued search(request: &Search<'_>) -> ();
        queued merge(request: &Merge<'_>) -> ();
        queued top_k(request: &TopK<'_>) -> ();
    }
}
