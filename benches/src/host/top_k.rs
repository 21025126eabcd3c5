//! `host/top_k/`: the largest keys, beside the argsort that they are the start of.

use super::{time, time_copy, uniform};
use crate::Result;
use crate::report::{Measurement, Need};
use thrustle::{Host, Sort, scratch_bytes, top_k};

const LEN: usize = 1 << 21;

pub(super) const ROWS: [super::Row; 7] = [
    ("host/top_k/10/2^21", || beside_argsort(&random(), LEN, 10)),
    ("host/top_k/2000/2^21", || beside_argsort(&random(), LEN, 2000)),
    ("host/top_k/half/2^21", || beside_argsort(&random(), LEN, LEN / 2)),
    ("host/top_k/8 in rows of 256/2^21", || beside_argsort(&random(), 256, 8)),
    ("host/top_k/half in rows of 2^17/2^21", || beside_argsort(&random(), 1 << 17, 1 << 16)),
    ("host/top_k/10 of rising keys/2^21", || beside_random(|position| position)),
    ("host/top_k/10 of rising keys among zeros/2^21", || {
        beside_random(|position| if position % 10 == 0 { position } else { 0 })
    }),
];

fn random() -> Vec<u32> {
    uniform()[..LEN].to_vec()
}

/// Times `top_k` and then the argsort, and holds the one to the other.
fn beside_argsort(keys: &Vec<u32>, row: usize, k: usize) -> Result<Measurement> {
    let (host, kept) = (&mut Host::new(), LEN / row * k);
    let order = if row < LEN { Sort::descending().rows(row) } else { Sort::descending() };
    let call = |host: &mut Host, (top, positions): &mut (Vec<u32>, Vec<u32>)| {
        top_k(host, keys, top, positions, &order, k)
    };
    let mut outputs = (vec![0; kept], vec![0; kept]);
    let scratch = scratch_bytes(host, |host| call(host, &mut outputs))?;
    let (ours, (_, positions)) = time(&outputs, |outputs| Ok(call(host, outputs)?))?;
    let (argsort, all) = time(&vec![0u32; LEN], |all| Ok(order.indices(host, keys, all)?))?;
    if !all.chunks(row).map(|row| &row[..k]).eq(positions.chunks(k)) {
        return Err("the argsort disagrees".into());
    }
    Ok(Measurement {
        len: LEN,
        ours,
        baselines: vec![("argsort", argsort)],
        copy: time_copy(keys)?,
        need: Some(Need::Ratio(1.0)),
        plan: format!("{scratch} bytes of scratch"),
    })
}

/// Keys with a trend may take three times as long as random ones.
fn beside_random(key_at: fn(u32) -> u32) -> Result<Measurement> {
    let trending = beside_argsort(&(0..LEN as u32).map(key_at).collect(), LEN, 10)?;
    let baselines = vec![("random keys", beside_argsort(&random(), LEN, 10)?.ours)];
    Ok(Measurement { baselines, need: Some(Need::Ratio(0.34)), ..trending })
}
