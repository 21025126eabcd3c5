//! The primitives on a GPU. Each has a planner: a pure function that turns a request into a
//! [`JobPlan`].

mod elementwise;
mod folds;
mod mailbox;
mod ordered;
mod plan;
#[cfg(all(test, feature = "algorithms"))]
mod precompiled;
mod scatter_reduce;
mod selection;
mod terms;
#[cfg(all(test, feature = "algorithms"))]
mod tests;
#[cfg(feature = "algorithms")]
mod top_k;

pub(super) use mailbox::Mailbox;

use super::Gpu;
use crate::base::Result;
use crate::executor::Scratch;
use crate::request::{Backend, *};
use plan::JobPlan;

impl Primitives for Gpu {
    fn plan_for_each(&self, request: &ForEach<'_>) -> Result<()> {
        self.queue.inspect(|| {
            let plan =
                JobPlan::choose(&self.queue.limits, &|plan| elementwise::for_each(plan, request))?;
            plan.load(&self.queue).map(drop)
        })
    }

    fn compacts_in_place(&self, request: &Compact<'_>) -> bool {
        selection::compacts_in_place(&self.queue.limits, request)
    }

    fn for_each(&mut self, request: Checked<'_, ForEach<'_>>) -> Result<()> {
        self.queued("for_each", &request, elementwise::for_each)
    }

    fn scatter(&mut self, request: Checked<'_, Scatter<'_>>) -> Result<()> {
        self.queued("scatter", &request, elementwise::scatter)
    }

    fn scatter_reduce(&mut self, request: Checked<'_, ScatterReduce<'_>>) -> Result<()> {
        self.queued("scatter_reduce", &request, scatter_reduce::scatter_reduce)
    }

    fn scatter_sum(&mut self, request: Checked<'_, ScatterSum<'_>>) -> Result<()> {
        self.queued("scatter_reduce", &request, scatter_reduce::scatter_sum)
    }

    fn reverse(&mut self, request: Checked<'_, Reverse<'_>>) -> Result<()> {
        self.queued("reverse", &request, elementwise::reverse)
    }

    fn survey(&mut self, request: Checked<'_, Survey<'_>>) -> Result<Option<usize>> {
        let [word, _] = self.waited("survey", &request, selection::survey)?;
        let answer = if matches!(request.question, Question::HowMany(_)) { word } else { !word };
        Ok(Some(answer).filter(|&answer| answer != usize::MAX))
    }

    fn extremes(&mut self, request: Checked<'_, Extremes<'_>>) -> Result<Option<[usize; 2]>> {
        let positions = self.waited("extremes", &request, selection::extremes)?;
        Ok(Some(positions).filter(|positions| positions[0] != usize::MAX))
    }

    fn reduce(&mut self, request: Checked<'_, Reduce<'_>>) -> Result<()> {
        let Totals::Returned(total, _) = request.to else {
            return self.queued("reduce", &request, folds::reduce);
        };
        self.waited("reduce", &request, folds::reduce)?;
        if self.is_measuring() {
            return Ok(());
        }
        let mailbox = self.mailbox.as_ref().expect("a call that waits makes it");
        // SAFETY: the total is borrowed exclusively, and the finished call has left one there.
        unsafe { total.pointer.copy_from_nonoverlapping(mailbox.pointer(), total.bytes()) };
        Ok(())
    }

    fn scan(&mut self, request: Checked<'_, Scan<'_>>) -> Result<()> {
        self.queued("scan", &request, folds::scan)
    }

    fn reduce_runs(&mut self, request: Checked<'_, ReduceRuns<'_>>) -> Result<usize> {
        self.counting("reduce_runs", &request.count, &request, folds::reduce_runs)
    }

    fn compact(&mut self, request: Checked<'_, Compact<'_>>) -> Result<usize> {
        self.counting("compact", &request.count, &request, selection::compact)
    }

    fn merge(&mut self, request: Checked<'_, Merge<'_>>) -> Result<()> {
        self.queued("merge", &request, ordered::merge)
    }

    fn set_operation(&mut self, request: Checked<'_, SetOperation<'_>>) -> Result<usize> {
        self.counting("set_operation", &Count::Returned, &request, ordered::set_operation)
    }

    fn search(&mut self, request: Checked<'_, Search<'_>>) -> Result<()> {
        self.queued("search", &request, ordered::search)
    }

    fn expand(&mut self, request: Checked<'_, Expand<'_>>) -> Result<()> {
        self.queued("expand", &request, ordered::expand)
    }

    #[cfg(feature = "algorithms")]
    fn top_k(&mut self, request: Checked<'_, TopK<'_>>) -> Result<()> {
        let Self { queue, scratch, .. } = self;
        scratch.call(queue, "top_k", |scratch| top_k::run(queue, scratch, &request))
    }
}

/// Adds the actions for a request to a plan.
type Planner<R> = for<'a> fn(&mut JobPlan<'a>, &'a R) -> Result<()>;

impl Gpu {
    /// Runs a request whose results stay on the device.
    fn queued<R>(
        &mut self,
        name: &str,
        request: &Checked<'_, R>,
        planner: Planner<R>,
    ) -> Result<()> {
        let Self { queue, scratch, .. } = self;
        // SAFETY: the request is checked.
        let run = |scratch: &mut Scratch<Self>| unsafe {
            JobPlan::run(queue, scratch, Default::default(), &|plan| planner(plan, request))
        };
        if queue.defers_waits {
            queue.deferred_call(name, || run(scratch))
        } else {
            scratch.call(queue, name, run)
        }
    }

    /// Runs a request, waits for it, and returns the first two words of the mailbox.
    fn waited<R>(
        &mut self,
        name: &str,
        request: &Checked<'_, R>,
        planner: Planner<R>,
    ) -> Result<[usize; 2]> {
        let Self { queue, scratch, report, mailbox, .. } = self;
        queue.refuse_if_enqueuing("return a result to the host", "make it outside")?;
        let mailbox = queue.call(name, || {
            let mailbox = match mailbox {
                Some(mailbox) => mailbox,
                none => none.insert(Mailbox::new(queue)?),
            };
            let places =
                plan::Places { mailbox: mailbox.pointer().addr(), counters: report.address() };
            // SAFETY: the request is checked, and nothing else uses the two places during a call.
            unsafe { JobPlan::run(queue, scratch, places, &|plan| planner(plan, request)) }?;
            Ok(mailbox)
        })?;
        // SAFETY: the mailbox is aligned and starts as zeros, and the call has been waited for.
        Ok(unsafe { mailbox.pointer().cast::<[usize; 2]>().read() })
    }

    fn counting<R>(
        &mut self,
        name: &str,
        count: &Count<'_>,
        request: &Checked<'_, R>,
        planner: Planner<R>,
    ) -> Result<usize> {
        match count {
            Count::Returned => self.waited(name, request, planner).map(|[count, _]| count),
            Count::Into(_) => self.queued(name, request, planner).map(|()| 0),
        }
    }
}
