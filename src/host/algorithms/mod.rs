//! The algorithms around a sort, on rayon.
//!
//! Every `unsafe` function here shares the safety condition of [`Algorithms`], for the memory that
//! it is given.

mod array;
mod elementwise;
mod folds;
mod marks;
mod ordered;
mod top_k;

use super::Host;
use crate::base::algorithms::{
    Algorithms, Applied, Fold, Keys, Merge, RunReduction, Scan, Search, Selection, TopK, check_room,
};
use crate::base::{Carver, RawSegments, Result, Span};
use folds::Folder;
use marks::Marks;

impl Algorithms for Host {
    unsafe fn fill(&mut self, output: Span, value: Span) -> Result<()> {
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { elementwise::fill(output, value) })
    }

    unsafe fn copy(&mut self, source: Span, destination: Span) -> Result<()> {
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { elementwise::copy(source, destination) })
    }

    unsafe fn reverse(&mut self, items: Span) -> Result<()> {
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { elementwise::reverse(items) })
    }

    unsafe fn transform(&mut self, function: &Applied<'_>, output: Span) -> Result<()> {
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { elementwise::transform(function, output) })
    }

    unsafe fn reduce(&mut self, values: Span, fold: Fold) -> Result<u64> {
        let take = |scratch: &mut Carver| Folder::new(values.len, Some(values), fold, scratch);
        // SAFETY: the caller's promise.
        self.with_pieces(take, |folder| Ok(unsafe { folder.reduce(values.item.size()) }))
    }

    unsafe fn scan(&mut self, &Scan { keys, values, output, fold }: &Scan<'_>) -> Result<()> {
        let take = |scratch: &mut Carver| {
            let heads = keys.map(|_| Marks::new(values.len, scratch));
            (Folder::new(values.len, Some(values), fold, scratch), heads)
        };
        // SAFETY: the caller's promise, and the marks are set before they are read.
        self.with_pieces(take, |(folder, heads)| unsafe {
            if let Some((keys, heads)) = keys.zip(heads) {
                heads.mark_runs(keys);
            }
            folder.scan(heads, output);
            Ok(())
        })
    }

    unsafe fn reduce_runs(&mut self, request: &RunReduction<'_>) -> Result<usize> {
        let &RunReduction { keys, values, fold, output_keys, output_values } = request;
        let len = keys.span.len;
        let take = |scratch: &mut Carver| {
            (Marks::new(len, scratch), Folder::new(len, values, fold, scratch))
        };
        // SAFETY: the caller's promise, and the outputs are checked to have room for each run.
        self.with_pieces(take, |(heads, folder)| unsafe {
            let runs = heads.mark_runs(keys);
            request.check_room(runs)?;
            heads.move_marked(keys.span, output_keys);
            folder.reduce_runs(heads, output_values);
            Ok(runs)
        })
    }

    unsafe fn unique(&mut self, keys: Keys<'_>, values: Option<Span>) -> Result<usize> {
        let arrays = || std::iter::once(keys.span).chain(values);
        let take = |scratch: &mut Carver| {
            let most_bytes = arrays().map(Span::bytes).max().unwrap_or(0);
            (Marks::new(keys.span.len, scratch), scratch.take_bytes(most_bytes))
        };
        // SAFETY: the caller's promise, and the staging has room for either array.
        self.with_pieces(take, |(heads, staging)| unsafe {
            let runs = heads.mark_runs(keys);
            for array in arrays() {
                heads.move_marked(array, array.at(staging));
                elementwise::copy(array.at(staging).slice(..runs), array);
            }
            Ok(runs)
        })
    }

    unsafe fn select(&mut self, predicate: &Applied<'_>, selection: Selection) -> Result<usize> {
        let input = predicate.inputs[0];
        let staged = if matches!(selection, Selection::Partition) { input.len } else { 0 };
        let take = |scratch: &mut Carver| {
            (Marks::new(input.len, scratch), scratch.take_like(input.slice(..staged)))
        };
        // SAFETY: the caller's promise, and each destination has room for what moves to it.
        self.with_pieces(take, |(marks, staging)| unsafe {
            let count = marks.mark_if(predicate);
            match selection {
                Selection::Count => {}
                Selection::Copy(output) => {
                    check_room("output", output, count)?;
                    marks.move_marked(input, output);
                }
                Selection::Partition => {
                    elementwise::copy(input, staging);
                    marks.move_marked(staging, input);
                    marks.move_unmarked(staging, input.slice(count..));
                }
            }
            Ok(count)
        })
    }

    unsafe fn find_extreme(&mut self, keys: Keys<'_>, wants_greatest: bool) -> Result<usize> {
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { ordered::find_extreme(keys, wants_greatest) })
    }

    unsafe fn is_sorted(&mut self, keys: Keys<'_>, segments: Option<RawSegments>) -> Result<bool> {
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { super::is_sorted(keys.order, keys.span, segments) })
    }

    unsafe fn search(&mut self, request: &Search<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { ordered::search(request) })
    }

    unsafe fn merge(&mut self, request: &Merge<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { ordered::merge(request) })
    }

    unsafe fn top_k(&mut self, request: &TopK<'_>) -> Result<()> {
        let take = |scratch: &mut Carver| array::Array::take(request.keys.span.len, scratch);
        self.with_pieces(take, |heaps| {
            // SAFETY: the caller's promise, and there is a place in `heaps` for each key.
            unsafe { top_k::run(request, heaps) };
            Ok(())
        })
    }
}
