//! Times thrustle beside CUB, Thrust and other crates, in one run and on the same buffers.

#[cfg(cuda)]
mod gpu;
mod host;
mod report;
mod summary;
mod tables;

use clap::Parser;
use report::Report;
use std::path::PathBuf;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The groups are speed/, direct/, shapes/, prefix/, scaling/, algorithms/, argsort/, top_k/,
/// fused/, reduce_segments/, jobs/, functions/, tables/, "first use/", transfers/, staged/ and host/.
/// The run fails if a row cannot run, or if an output differs from its baseline's. A missed
/// target is marked.
#[derive(Parser)]
struct Options {
    /// Run only the rows whose name contains one of these.
    filters: Vec<String>,
    /// Of those, run only the rows whose name also contains this, or one of `A|B`. May be repeated.
    #[arg(long, value_name = "TEXT")]
    with: Vec<String>,
    /// Leave out the rows whose name contains this.
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// Also write the results here. Under `cargo bench`, a relative path starts at benches/.
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print the names of the rows, and run nothing.
    #[arg(long)]
    list: bool,
    /// In place of the groups, time argsort and pairs on each raw little-endian file in this folder
    /// whose name ends in a NumPy type, such as price.float32. If price.order is there too, it must
    /// hold our argsort, as u32s. Under `cargo bench`, a relative path starts at benches/.
    #[arg(long, value_name = "FOLDER")]
    columns: Option<PathBuf>,
    /// Passed by the rows of "first use/" to their child processes.
    #[arg(long, hide = true)]
    time_first_use: Option<usize>,
    /// Passed by `cargo bench`, and not by `cargo test --all-targets`, which should time nothing.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    /// Whether to run the row `name`. Lists it instead, if so asked.
    fn selects(&self, name: &str) -> bool {
        let any_in_name = |texts: &[String]| texts.iter().any(|text| name.contains(text));
        let wanted = (self.filters.is_empty() || any_in_name(&self.filters))
            && self.with.iter().all(|texts| texts.split('|').any(|text| name.contains(text)))
            && !any_in_name(&self.skip);
        if wanted && self.list {
            println!("{name}");
        }
        wanted && !self.list
    }
}

fn main() -> ExitCode {
    run(&Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run(options: &Options) -> Result<ExitCode> {
    if !options.bench && !options.list {
        println!("Nothing is timed without `cargo bench` or --bench.");
        return Ok(ExitCode::SUCCESS);
    }
    let mut report = Report::new(options.csv.as_deref())?;
    match options {
        #[cfg(cuda)]
        &Options { time_first_use: Some(call), .. } => gpu::first_use::time_here(call)?,
        #[cfg(cuda)]
        Options { columns: Some(folder), .. } => gpu::run_columns(folder, options, &mut report)?,
        #[cfg(not(cuda))]
        Options { columns: Some(_), .. } => {
            return Err(thrustle::Error::NoToolkit.into());
        }
        _ => {
            #[cfg(cuda)]
            gpu::run(options, &mut report)?;
            #[cfg(not(cuda))]
            eprintln!("The GPU groups are left out: {}", thrustle::Error::NoToolkit);
            tables::run(options, &mut report)?;
            host::run(options, &mut report)?;
        }
    }
    Ok(report.finish())
}
