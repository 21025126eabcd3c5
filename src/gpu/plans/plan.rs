//! The actions of one call, and how they are measured, loaded and queued.

use crate::base::{Carver, Home, Result, Span};
use crate::executor::Scratch;
use crate::gpu::Gpu;
use crate::gpu::kernel::{Job, Kernel, Members, Template};
use crate::gpu::runtime::{Limits, Queue};
use smallvec::SmallVec;

/// Which arrays are taken as `Handles`, whose kernels are precompiled for items of any type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Typing {
    Exact,
    ValuesAsHandles,
    AllAsHandles,
}

/// The memory through which a blocking call returns its result.
#[derive(Clone, Copy, Default)]
pub(super) struct Places {
    pub(super) mailbox: usize,
    /// Two words on the device, for atomics.
    pub(super) counters: usize,
}

#[expect(clippy::large_enum_variant, reason = "boxing would cost each call an allocation")]
pub(super) enum Action<'a> {
    Zero(Span),
    Copy { from: Span, to: usize },
    Launch(Job<'a>),
}

pub(super) struct JobPlan<'a> {
    pub(super) multiprocessors: usize,
    pub(super) typing: Typing,
    pub(super) places: Places,
    pub(super) scratch: Carver,
    pub(super) actions: SmallVec<[Action<'a>; 3]>,
}

type Write<'w, 'a> = &'w dyn Fn(&mut JobPlan<'a>) -> Result<()>;

impl<'a> JobPlan<'a> {
    /// Measures the plan with exact types, or with handles if that avoids a run-time compilation.
    pub(super) fn choose(limits: &Limits, write: Write<'_, 'a>) -> Result<Self> {
        let measure = |typing| Self::measure(limits, typing, write);
        let exact = measure(Typing::Exact)?;
        if exact.is_precompiled() || exact.jobs().any(Job::has_functions) {
            return Ok(exact);
        }
        for typing in [Typing::ValuesAsHandles, Typing::AllAsHandles] {
            let plan = measure(typing)?;
            if plan.is_precompiled() {
                return Ok(plan);
            }
        }
        Ok(exact)
    }

    pub(super) fn measure(limits: &Limits, typing: Typing, write: Write<'_, 'a>) -> Result<Self> {
        Self::new(limits, typing, Places::default(), Carver::measuring(), write)
    }

    fn new(
        limits: &Limits,
        typing: Typing,
        places: Places,
        scratch: Carver,
        write: Write<'_, 'a>,
    ) -> Result<Self> {
        let multiprocessors = limits.multiprocessors;
        let mut plan = Self { multiprocessors, typing, places, scratch, actions: SmallVec::new() };
        write(&mut plan).map(|()| plan)
    }

    pub(super) fn is_precompiled(&self) -> bool {
        self.jobs().all(Job::is_precompiled)
    }

    pub(super) fn jobs(&self) -> impl Iterator<Item = &Job<'a>> {
        self.actions
            .iter()
            .filter_map(|action| if let Action::Launch(job) = action { Some(job) } else { None })
    }

    /// Loads the kernel of each job.
    pub(super) fn load(&self, queue: &Queue) -> Result<Vec<Kernel>> {
        Job::load_all(queue, &self.jobs().collect::<SmallVec<[_; 4]>>())
    }

    /// Queues the plan.
    ///
    /// # Safety
    /// `write` must plan a checked request, and make the same actions wherever the scratch is.
    pub(super) unsafe fn run(
        queue: &Queue,
        scratch: &mut Scratch<Gpu>,
        places: Places,
        write: Write<'_, 'a>,
    ) -> Result<()> {
        let measured = Self::choose(&queue.limits, write)?;
        let (mut kernels, needed) = (measured.load(queue)?.into_iter(), measured.scratch.needed());
        scratch.launch(queue, needed, |scratch| {
            let is_placed = needed == 0 && places.mailbox == 0;
            let place = || Self::new(&queue.limits, measured.typing, places, scratch, write);
            let placed = (!is_placed).then(place).transpose()?;
            // SAFETY: each action keeps to the request's memory, the places and the scratch.
            placed.as_ref().unwrap_or(&measured).actions.iter().try_for_each(|action| unsafe {
                match action {
                    &Action::Zero(span) => queue.zero(span),
                    &Action::Copy { from, to } => queue.copy(from, to as *mut u8),
                    Action::Launch(job) => job.launch(queue, kernels.next().expect("it is loaded")),
                }
            })
        })
    }

    pub(super) fn launch(
        &mut self,
        template: &'static Template,
        blocks: usize,
        members: impl Members<'a>,
    ) {
        self.actions.push(Action::Launch(Job::new(template, blocks, members)));
    }

    /// Reserves `len` 64-bit words of scratch.
    pub(super) fn words(&mut self, len: usize) -> Span {
        Span::new(self.scratch.take::<u64>(len), len, Home::AnyDevice)
    }

    /// Reserves the states of a look-back, and returns their address. One tile reads none, so they
    /// are zeroed only if there are more.
    pub(super) fn states(&mut self, tiles: usize, words: usize) -> usize {
        let states = self.words(words);
        if tiles > 1 {
            self.actions.push(Action::Zero(states));
        }
        states.address()
    }
}
