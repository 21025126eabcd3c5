//! `argsort/`: the `i64` positions that sort each row of a tensor of about 2^24 keys, by a call that
//! waits. Each result is checked against that of `Engine::Cub`.

use super::contest::Entry;
use super::device;
use super::tensors::{Score, Scores, name_of};
use crate::Result;
use crate::report::{Measurement, Need};
use thrustle::{Engine, Executor, Gpu, Sort};

const LEN: usize = 1 << 24;

/// Lengths of rows, and the milliseconds that normal `f32`s may take.
const POWERS_OF_TWO: [(usize, Option<f64>); 12] = [
    (4, None),
    (32, Some(0.11)),
    (64, None),
    (128, None),
    (256, Some(0.12)),
    (512, None),
    (1024, Some(0.16)),
    (2048, None),
    (4096, Some(0.22)),
    (8192, Some(0.28)),
    (16_384, Some(0.42)),
    (LEN, Some(0.53)),
];
/// Those just past a power of two waste the most.
const OTHER_LENGTHS: [usize; 21] = [
    3, 17, 33, 50, 100, 129, 197, 257, 384, 513, 768, 1000, 1025, 1500, 2049, 3000, 4097, 5000,
    8193, 12_000, 50_257,
];
const FOR_OTHER_KEYS: [usize; 6] = [32, 256, 1024, 4096, 16_384, LEN];

pub(crate) fn rows() -> Vec<Entry> {
    let mut rows = Vec::from(POWERS_OF_TWO.map(|(row_len, limit)| {
        let need = limit.map(Need::Milliseconds);
        row::<f32>(Scores::Normal, row_len, Rival::Cub, need)
    }));
    let half_as_fast = Some(Need::Ratio(0.5));
    rows.extend(
        OTHER_LENGTHS.map(|row_len| {
            row::<f32>(Scores::Normal, row_len, Rival::NextPowerOfTwo, half_as_fast)
        }),
    );
    for row_len in FOR_OTHER_KEYS {
        let (rival, as_fast) = (Rival::NormalFloats, Some(Need::Ratio(1.0)));
        rows.extend(Scores::UNUSUAL.map(|scores| row::<f32>(scores, row_len, rival, half_as_fast)));
        rows.extend([
            row::<u8>(Scores::Normal, row_len, rival, as_fast),
            row::<i16>(Scores::Normal, row_len, rival, as_fast),
            #[cfg(feature = "half")]
            row::<half::bf16>(Scores::Normal, row_len, rival, as_fast),
            row::<f64>(Scores::Normal, row_len, rival, None),
            row::<i64>(Scores::Normal, row_len, rival, None),
        ]);
    }
    rows
}

#[derive(Clone, Copy)]
enum Rival {
    Cub,
    /// Our time for as many keys, in rows of that length.
    NextPowerOfTwo,
    NormalFloats,
}

fn row<K: Score>(scores: Scores, row_len: usize, rival: Rival, need: Option<Need>) -> Entry {
    let measure = move |gpu: &mut Gpu| {
        let Times { ours, cub, copy } = time::<K>(gpu, scores, row_len)?;
        let len = LEN / row_len * row_len;
        let mut of_floats = |row_len| time::<f32>(gpu, Scores::Normal, row_len).map(|it| it.ours);
        let baseline = match rival {
            Rival::Cub => ("Engine::Cub", cub),
            Rival::NormalFloats => ("normal f32", of_floats(row_len)?),
            Rival::NextPowerOfTwo => {
                let share = len as f64 / LEN as f64;
                ("next power of 2", share * of_floats(row_len.next_power_of_two())?)
            }
        };
        Ok(Measurement { len, ours, baselines: vec![baseline], copy, need, plan: String::new() })
    };
    Entry {
        name: format!("argsort/{}/{scores:?}/rows of {row_len}", name_of::<K>()),
        measure: Box::new(move |rig| measure(&mut rig.gpu)),
    }
}

struct Times {
    ours: f64,
    /// Of one round, after one to warm up, since short rows take CUB long.
    cub: f64,
    copy: f64,
}

fn time<K: Score>(gpu: &mut Gpu, scores: Scores, row_len: usize) -> Result<Times> {
    let len = LEN / row_len * row_len;
    let order = if row_len == len { Sort::descending() } else { Sort::descending().rows(row_len) };
    let mut keys = [scores.keys::<K>(gpu, len)?, gpu.zeros(len)?];
    let (mut positions, mut expected) = (gpu.zeros::<i64>(len)?, gpu.zeros::<i64>(len)?);
    let ours = device::median_time(gpu, |gpu| Ok(order.indices(gpu, &keys[0], &mut positions)?))?;
    let by_cub = order.engine(Engine::Cub);
    let mut run_cub = |gpu: &mut Gpu| Ok(by_cub.indices(gpu, &keys[0], &mut expected)?);
    let (cub, ()) = run_cub(gpu).and_then(|()| device::time(gpu, run_cub))?;
    if device::checksum(gpu, &positions)? != device::checksum(gpu, &expected)? {
        return Err("the output differs from Engine::Cub's".into());
    }
    Ok(Times { ours, cub, copy: device::median_time(gpu, |gpu| device::copy(gpu, &mut keys))? })
}
