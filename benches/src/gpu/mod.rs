//! The GPU groups.

mod algorithms;
mod argsort;
mod baseline;
mod beside_thrust;
mod columns;
mod contest;
mod device;
mod direct;
mod families;
pub(crate) mod first_use;
mod functions;
mod fused;
mod grouping;
mod input;
mod jobs;
mod prefix;
mod rig;
mod scaling;
mod segment_shapes;
mod segment_sums;
mod shapes;
mod speed;
mod staged;
mod strings;
mod tensors;
mod timing;
mod top_k;
mod transfers;
mod workloads;
mod writes;

use crate::report::Report;
use crate::{Options, Result};
use contest::Entry;
use rig::{Buffers, Rig};
use std::path::Path;

const GROUPS: [fn() -> Vec<Entry>; 18] = [
    speed::rows,
    direct::rows,
    shapes::rows,
    segment_shapes::rows,
    prefix::rows,
    scaling::rows,
    algorithms::rows,
    families::rows,
    grouping::rows,
    argsort::rows,
    top_k::rows,
    fused::rows,
    segment_sums::rows,
    jobs::rows,
    functions::rows,
    writes::rows,
    strings::rows,
    first_use::rows,
];

pub(crate) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rows = selected(GROUPS.into_iter().flat_map(|group| group()), options);
    let staged_rows = Vec::from_iter(staged::ROWS.iter().filter(|row| options.selects(row.name)));
    let transfers = Vec::from_iter(transfers::rows().filter(|row| options.selects(&row.name)));
    if rows.is_empty() && staged_rows.is_empty() && transfers.is_empty() {
        return Ok(());
    }
    match Rig::new() {
        Ok(mut rig) => {
            measure(&mut rig, rows, report)?;
            rig.buffers = Buffers::default();
            for row in transfers {
                report.add(&device::description(), &row.name, row.measure(&mut rig.gpu))?;
            }
            for row in staged_rows {
                report.add(&device::description(), row.name, row.measure(&mut rig.gpu))?;
            }
        }
        Err(reason) => eprintln!("The GPU groups are left out: {reason}"),
    }
    Ok(())
}

pub(crate) fn run_columns(folder: &Path, options: &Options, report: &mut Report) -> Result<()> {
    let rows = selected(columns::rows(folder)?, options);
    if rows.is_empty() { Ok(()) } else { measure(&mut Rig::new()?, rows, report) }
}

fn selected(rows: impl IntoIterator<Item = Entry>, options: &Options) -> Vec<Entry> {
    rows.into_iter().filter(|row| options.selects(&row.name)).collect()
}

fn measure(rig: &mut Rig, rows: Vec<Entry>, report: &mut Report) -> Result<()> {
    let hardware = device::description();
    rows.into_iter().try_for_each(|row| report.add(&hardware, &row.name, rig.run(row.measure)))
}
