//! `scatter_reduce` of a few floats into many items, beside our own call on integers.

use super::{time, time_copy};
use crate::Result;
use crate::report::{Measurement, Need};
use rand::prelude::*;
use thrustle::{Host, Sum, scatter_reduce, scratch_bytes};

pub(super) const ROW: super::Row = ("host/scatter_reduce of floats into 2^25/1000", few_floats);

fn few_floats() -> Result<Measurement> {
    let (len, items, host) = (1000, 1 << 25, &mut Host::new());
    let mut rng = SmallRng::seed_from_u64(1);
    let indices = Vec::from_iter((0..len).map(|_| rng.random_range(0..items as u32)));
    let integers = Vec::from_iter(0..len as u32);
    let floats = Vec::from_iter(integers.iter().map(|&integer| integer as f32));
    let (ours, mut sums) =
        time(&vec![0.0; items], |sums| Ok(scatter_reduce(host, &floats, &indices, sums, Sum)?))?;
    let (theirs, expected) =
        time(&vec![0; items], |sums| Ok(scatter_reduce(host, &integers, &indices, sums, Sum)?))?;
    if sums.iter().zip(expected).any(|(&sum, expected)| sum != expected as f32) {
        return Err("the integers disagree".into());
    }
    let scratch =
        scratch_bytes(host, |host| scatter_reduce(host, &floats, &indices, &mut sums, Sum))?;
    Ok(Measurement {
        len,
        ours,
        baselines: vec![("ours, on integers", theirs)],
        copy: time_copy(&floats)?,
        need: Some(Need::Ratio(0.1)),
        plan: format!("{scratch} bytes of scratch"),
    })
}
