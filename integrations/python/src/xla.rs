//! The handlers through which XLA runs a call, on its own stream and with its own allocator.
//!
//! The structs are the leading members of those in jaxlib's `xla/ffi/api/c_api.h`. XLA only ever
//! adds members at their ends.

use crate::buffer::{Buffer, RawBuffer, Viewer};
use crate::call::Call;
use crate::fault::{Fault, Outcome, guarded};
use crate::runner::{OnHost, Runner, on_gpu};
use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::slice::from_raw_parts;

const API_VERSION: [c_int; 2] = [0, 1];
const METADATA_EXTENSION: c_int = 1;
const INVALID_ARGUMENT: c_int = 3;
const RESOURCE_EXHAUSTED: c_int = 8;
const INTERNAL: c_int = 13;
const ALIGNMENT: usize = 16;

/// Null, or an `XLA_FFI_Error`.
type Status = *mut c_void;
type Function<Members, R = Status> = unsafe extern "C" fn(&mut Versioned<Members>) -> R;
pub(crate) type Handler = unsafe extern "C" fn(*const Versioned<Frame>) -> Status;

/// Nearly every struct starts with its size and a list of extensions.
#[repr(C)]
pub(crate) struct Versioned<Members> {
    size: usize,
    extension: *mut Extension,
    members: Members,
}

/// An extension's header, and the member that follows it if its kind is `METADATA_EXTENSION`.
#[repr(C)]
struct Extension {
    size: usize,
    kind: c_int,
    next: *mut Extension,
    metadata: *mut Metadata,
}

#[repr(C)]
struct Metadata {
    size: usize,
    version: Versioned<[c_int; 2]>,
    traits: u32,
}

#[repr(C)]
pub(crate) struct Frame {
    api: &'static Versioned<Api>,
    context: *mut c_void,
    stage: c_int,
    arguments: Versioned<List>,
    results: Versioned<List>,
    attributes: Versioned<Attributes>,
}

#[repr(C)]
struct List {
    len: usize,
    types: *const c_int,
    items: *const *const Versioned<Data>,
}

#[repr(C)]
struct Data {
    dtype: c_int,
    address: usize,
}

#[repr(C)]
struct Attributes {
    len: usize,
    types: *const c_int,
    names: *const c_void,
    items: *const *const Words,
}

/// An `XLA_FFI_Array` of 64-bit integers.
#[repr(C)]
struct Words {
    dtype: c_int,
    len: usize,
    items: *const usize,
}

#[repr(C)]
struct NewError(*const c_char, c_int);

/// The arguments of a function that takes the context.
#[repr(C)]
struct InContext<Members>(*mut c_void, Members);

#[repr(C)]
struct Api {
    version: Versioned<[c_int; 2]>,
    internal: usize,
    create_error: Function<NewError>,
    error_details: usize,
    destroy_error: Function<Status, ()>,
    register_handler: usize,
    stream: Function<InContext<usize>>,
    types_and_state: [usize; 4],
    /// Takes a size and an alignment, and gives an address.
    allocate: Function<InContext<[usize; 3]>>,
    /// Takes a size and an address.
    free: Function<InContext<[usize; 2]>>,
    threads_futures_and_run_id: [usize; 6],
    device: Function<InContext<i32>>,
}

impl<Members> Versioned<Members> {
    fn new(members: Members) -> Self {
        Self { size: size_of::<Self>(), extension: null_mut(), members }
    }
}

/// The methods need a frame that XLA has made for a call in python/thrustle/_jax.py.
impl Frame {
    /// Calls a function of XLA's, and returns its members, unless it fails.
    unsafe fn ask<Members>(
        &self,
        function: Function<InContext<Members>>,
        members: Members,
    ) -> Option<Members> {
        let mut arguments = Versioned::new(InContext(self.context, members));
        // SAFETY: the arguments are live, and an error is ours to destroy.
        unsafe {
            let error = function(&mut arguments);
            if !error.is_null() {
                (self.api.members.destroy_error)(&mut Versioned::new(error));
            }
            error.is_null().then_some(arguments.members.1)
        }
    }

    /// The one attribute holds the settings, and then a size and a dtype for each buffer. The last
    /// result takes the number that the call returns, unless it is empty.
    unsafe fn run<E: Viewer>(&self, runner: &mut impl Runner<E>) -> Outcome<()> {
        // SAFETY: XLA keeps the attribute and the buffers live, and gives this call the results.
        unsafe {
            let words = &**self.attributes.members.items;
            let words = from_raw_parts(words.items, words.len);
            let (&settings, sizes) =
                words.split_first_chunk::<5>().expect("the settings come first");
            let lists = [&self.arguments.members, &self.results.members];
            let data = lists.into_iter().flat_map(|list| from_raw_parts(list.items, list.len));
            let mut buffers: Vec<RawBuffer> = (data.zip(sizes.chunks(2)))
                .map(|(&data, size)| ((*data).members.address, size[0], size[1]))
                .collect();
            let returned = Buffer::from(buffers.pop().expect("there is a last result"));
            let [.., inputs] = settings;
            let offsets = (lists[0].len > inputs).then(|| buffers.remove(inputs));
            let count = Call::new(settings.into(), buffers, offsets).run(runner)?;
            if returned.bytes > 0 {
                with_index!(returned.dtype, |I| {
                    runner.executor().upload_into(&[count as I], &mut E::view_mut(returned)?)
                })?;
            }
            Ok(())
        }
    }

    unsafe fn run_on_gpu(&self) -> Outcome<()> {
        let (api, mut lent) = (&self.api.members, Vec::new());
        // SAFETY: XLA's allocator reuses memory only in the order of the stream that it runs calls on.
        unsafe {
            let place = self.ask(api.device, 0).zip(self.ask(api.stream, 0));
            let (device, stream) =
                place.ok_or_else(|| Fault::Other("XLA gave no stream".into()))?;
            let allocate = &mut |bytes| {
                let lacking =
                    || Fault::OutOfMemory(format!("no room for {bytes} bytes of scratch"));
                let [.., address] =
                    self.ask(api.allocate, [bytes, ALIGNMENT, 0]).ok_or_else(lacking)?;
                lent.push([bytes, address]);
                Ok(address)
            };
            let outcome = on_gpu((device as usize, stream), allocate, |runner| self.run(runner));
            lent.into_iter().for_each(|memory| _ = self.ask(api.free, memory));
            outcome
        }
    }
}

/// Answers XLA's question about our version, or else does `work`.
unsafe fn handle(
    frame: *const Versioned<Frame>,
    work: impl FnOnce(&Frame) -> Outcome<()>,
) -> Status {
    // SAFETY: the frame is XLA's, and whole unless it only asks that. XLA copies an error's message.
    unsafe {
        let extension = (*frame).extension;
        if !extension.is_null() && (*extension).kind == METADATA_EXTENSION {
            let metadata = (*extension).metadata;
            ((*metadata).version, (*metadata).traits) = (Versioned::new(API_VERSION), 0);
            return null_mut();
        }
        let frame = &(*frame).members;
        let (code, message) = match guarded(|| work(frame)) {
            Ok(()) => return null_mut(),
            Err(Fault::Invalid(message)) => (INVALID_ARGUMENT, message),
            Err(Fault::OutOfMemory(message)) => (RESOURCE_EXHAUSTED, message),
            Err(Fault::Other(message)) => (INTERNAL, message),
            Err(Fault::Python(_)) => unreachable!("XLA's allocator runs no Python"),
        };
        let message = CString::new(message).unwrap_or_default();
        (frame.api.members.create_error)(&mut Versioned::new(NewError(message.as_ptr(), code)))
    }
}

pub(crate) unsafe extern "C" fn on_cpu(frame: *const Versioned<Frame>) -> Status {
    // SAFETY: XLA calls it, with buffers in host memory.
    unsafe { handle(frame, |frame| frame.run(&mut OnHost::new())) }
}

pub(crate) unsafe extern "C" fn on_cuda(frame: *const Versioned<Frame>) -> Status {
    // SAFETY: XLA calls it, with buffers on the GPU that the frame names.
    unsafe { handle(frame, |frame| frame.run_on_gpu()) }
}
