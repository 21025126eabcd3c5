//! `fill`, `copy`, `reverse`, and the algorithms that call a `device_fn!` on each item.

use super::Call;
use super::compaction::{compaction_grid, copy_small_if, is_small};
use super::launch::{instance, take, units};
use super::marks::{Marks, stretch_grid};
use crate::base::algorithms::{Applied, Selection, check_room};
use crate::base::{Carver, Result, Span};
use crate::ffi::algorithms::{self as kernels, ItemMove};
use crate::ffi::{checked, linked};
use crate::gpu::jit::{Template, header};
use std::ptr::from_ref;

pub(super) static TEMPLATE: Template = Template {
    headers: &[
        header!("jit/", "elementwise.cuh"),
        header!("algorithms/", "compaction.cuh"),
        header!("algorithms/", "marking.cuh"),
        header!("algorithms/", "basics.cuh"),
        header!("", "segments.cuh"),
        header!("", "segment_table.h"),
    ],
    function: "user_function",
    kernels: &[c"thrustle_transform", c"thrustle_mark_if", c"thrustle_copy_if"],
};

impl Applied<'_> {
    /// Mirrors `Applied` in cpp/jit/elementwise.cuh.
    pub(super) fn words(&self) -> Vec<u64> {
        let inputs = self.inputs.iter().cycle().take(2).map(|input| input.address() as u64);
        inputs.chain(self.program.captures().iter().copied()).chain([0]).collect()
    }
}

impl Call<'_> {
    pub(super) unsafe fn fill(&mut self, output: Span, value: Span) -> Result<()> {
        let stream = self.queue.stream();
        self.queue.load(linked!(kernels::moves_module())?)?;
        let (unit_bytes, units) = units(&[output]);
        let (source, destination) = (value.pointer.expose_provenance(), output.address());
        let items = ItemMove { source, destination, unit_bytes, units };
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe {
            checked!(kernels::fill_items(&items, output.len, stream))
        })
    }

    pub(super) unsafe fn copy(&mut self, source: Span, destination: Span) -> Result<()> {
        let queue = self.queue;
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { queue.copy(source, destination.pointer) })
    }

    pub(super) unsafe fn reverse(&mut self, items: Span) -> Result<()> {
        self.queue.load(linked!(kernels::moves_module())?)?;
        let (len, items, stream) = (items.len, ItemMove::new(items, items), self.queue.stream());
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { checked!(kernels::reverse_items(&items, len, stream)) })
    }

    pub(super) unsafe fn transform(&mut self, function: &Applied<'_>, output: Span) -> Result<()> {
        let queue = self.queue;
        let transform = instance(&TEMPLATE, function.program).load(queue)?[0];
        let (function, Span { pointer, len, .. }) = (function.words(), output);
        let mut arguments =
            [function.as_ptr().cast(), from_ref(&pointer).cast(), from_ref(&len).cast()];
        // SAFETY: the caller's promise, and the arguments mirror the kernel's parameters.
        self.without_scratch(|| unsafe {
            transform.launch(queue, stretch_grid(len), &mut arguments)
        })
    }

    pub(super) unsafe fn select(
        &mut self,
        predicate: &Applied<'_>,
        selection: Selection,
    ) -> Result<usize> {
        let (queue, input) = (self.queue, predicate.inputs[0]);
        let kernels = instance(&TEMPLATE, predicate.program).load(queue)?;
        let (mark_if, copy_if) = (kernels[1], kernels[2]);
        Marks::prepare(queue)?;
        let staged = if matches!(selection, Selection::Partition) { input.len } else { 0 };
        let take = |scratch: &mut Carver| {
            let marks = match selection {
                Selection::Count => Marks::counts_only(input.len, scratch),
                _ => Marks::new(input.len, scratch),
            };
            let states = take::<u64>(scratch, compaction_grid(input, 0).blocks);
            Ok((marks?, scratch.take_like(input.slice(..staged)), states))
        };
        // SAFETY: the caller's promise. The states suit their grid, the arguments mirror the
        // kernel's parameters, and each destination has room for what moves to it.
        self.with_pieces(take, |(marks, staging, states)| unsafe {
            if let Selection::Copy(output) = selection
                && output.len >= input.len
                && is_small(input)
            {
                return copy_small_if(queue, copy_if, predicate, output, states);
            }
            let (predicate, job) = (predicate.words(), marks.job());
            let mut arguments = [predicate.as_ptr().cast(), from_ref(&job).cast()];
            mark_if.launch(queue, stretch_grid(input.len), &mut arguments)?;
            marks.add_up(queue)?;
            match selection {
                Selection::Count => {}
                Selection::Copy(output) => {
                    if output.len < input.len {
                        check_room("output", output, marks.count(queue)?)?;
                    }
                    marks.move_marked(queue, input, output)?;
                }
                Selection::Partition => {
                    queue.copy(input, staging.pointer)?;
                    marks.partition(queue, staging, input)?;
                }
            }
            marks.count(queue)
        })
    }
}
