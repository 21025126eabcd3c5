//! How the examples choose where to run.

/// Calls `run(executor, place)` on a GPU if there is one, and otherwise on the host. A second
/// function, if there is one, takes the host's place.
macro_rules! on_any_executor {
    ($run:expr) => {
        common::on_any_executor!($run, $run)
    };
    ($on_gpu:expr, $on_host:expr) => {
        match thrustle::Gpu::new(0) {
            Ok(mut gpu) => $on_gpu(&mut gpu, "GPU 0"),
            Err(reason) => {
                println!("No GPU: {reason}");
                $on_host(&mut thrustle::Host::new(), "the host")
            }
        }
    };
}
pub(crate) use on_any_executor;
