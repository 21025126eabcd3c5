//! `host/`: `Host` beside rayon, rdst and voracious, each with all of rayon's threads.

mod fused;
mod grouping;
mod shapes;
mod top_k;

use crate::report::{Measurement, Need, Report, median};
use crate::{Options, Result};
use rand::distr::{Distribution, StandardUniform};
use rand::prelude::*;
use rayon::prelude::*;
use rdst::RadixSort as _;
use shapes::{SHAPES, Source};
use std::hint::black_box;
use std::time::Instant;
use thrustle::{Host, RadixKey, Shape, Sort, device_fn};
use voracious_radix_sort::RadixSort as _;

const LEN: usize = 1 << 24;
const ROUNDS: usize = 5;

type Baseline<T> = (&'static str, fn(&mut Vec<T>));
type Row = (&'static str, fn() -> Result<Measurement>);

macro_rules! unstable_sorts {
    () => {
        unstable_sorts!(|keys| keys.par_sort_unstable())
    };
    (floats) => {
        unstable_sorts!(|keys| keys.par_sort_unstable_by(|a, b| a.total_cmp(b)))
    };
    ($rayon:expr) => {
        &[
            ("rayon", $rayon),
            ("rdst", |keys| keys.radix_sort_unstable()),
            ("voracious", |keys| keys.voracious_sort()),
            ("voracious, parallel", |keys| keys.voracious_mt_sort(rayon::current_num_threads())),
        ]
    };
}

const PAIRS: [Row; 3] = [
    ("host/u32+u32/2^24", || pairs::<u32>(Sort::ascending(), Some(Need::Ratio(3.0)))),
    ("host/u64+u32/2^24", || pairs::<u64>(Sort::ascending(), None)),
    ("host/u32+u32 by comparator/2^24", || {
        pairs(Sort::by(device_fn!(|a: &u32, b: &u32| a < b)), None)
    }),
];

pub(crate) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let hardware = format!("{} host threads", rayon::current_num_threads());
    for (label, shape) in SHAPES {
        macro_rules! row {
            ($key:ty, $baselines:expr, $draw:expr) => {{
                let name = format!("host/{} {label}/2^24", stringify!($key));
                if options.selects(&name) {
                    let input = Source::keys::<$key>(LEN, $draw);
                    report.add(&hardware, &name, keys(input, $baselines))?;
                }
            }};
        }
        match shape {
            shapes::Shape::Unsigned(draw) => {
                row!(u32, unstable_sorts!(), |source, position| draw(source, position) as u32);
                row!(u64, unstable_sorts!(), draw);
            }
            shapes::Shape::Signed(draw) => {
                row!(i32, unstable_sorts!(), |source, _| draw(source) as i32);
                row!(i64, unstable_sorts!(), |source, _| draw(source));
            }
            shapes::Shape::Float(draw) => {
                row!(f32, unstable_sorts!(floats), |source, _| draw(source) as f32);
                row!(f64, unstable_sorts!(floats), |source, _| draw(source));
            }
        }
    }
    for (name, measure) in PAIRS
        .into_iter()
        .chain(fused::ROWS)
        .chain(top_k::ROWS)
        .chain([grouping::ROW])
        .filter(|(name, _)| options.selects(name))
    {
        report.add(&hardware, name, measure())?;
    }
    Ok(())
}

fn uniform<K>() -> Vec<K>
where
    StandardUniform: Distribution<K>,
{
    SmallRng::seed_from_u64(1).random_iter().take(LEN).collect()
}

/// The median time of `run` on a fresh copy of `input`, after one round to warm up, and its output.
fn time<T: Clone>(input: &T, mut run: impl FnMut(&mut T) -> Result<()>) -> Result<(f64, T)> {
    let (mut data, mut times) = (input.clone(), Vec::new());
    for _ in 0..=ROUNDS {
        data.clone_from(input);
        let start = Instant::now();
        run(black_box(&mut data))?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok((median(times.split_off(1)), data))
}

fn time_copy<T: Copy>(input: &Vec<T>) -> Result<f64> {
    let copy = |data: &mut Vec<T>| {
        data.copy_from_slice(input);
        Ok(())
    };
    time(input, copy).map(|timed| timed.0)
}

/// Times the baselines and one copy on `input`, and holds each output to `ours`.
fn compare<T: Copy + PartialEq>(
    input: &Vec<T>,
    (ours, output): (f64, Vec<T>),
    baselines: &[Baseline<T>],
    need: Option<Need>,
    plan: String,
) -> Result<Measurement> {
    let copy = time_copy(input)?;
    let measure = |&(name, sort): &Baseline<T>| {
        let (theirs, sorted) = time(input, |data| {
            sort(data);
            Ok(())
        })?;
        if sorted == output { Ok((name, theirs)) } else { Err(format!("{name} disagrees").into()) }
    };
    let baselines = baselines.iter().map(measure).collect::<Result<_>>()?;
    Ok(Measurement { len: LEN, ours, baselines, copy, need, plan })
}

fn keys<K: RadixKey + PartialEq>(input: Vec<K>, baselines: &[Baseline<K>]) -> Result<Measurement> {
    let (mut host, order) = (Host::new(), Sort::ascending());
    let plan = order.plan(&host, Shape::keys(LEN))?;
    let ours = time(&input, |keys| Ok(order.keys(&mut host, keys)?))?;
    compare(&input, ours, baselines, Some(Need::Ratio(1.0)), plan.to_string())
}

/// Each side gets the layout that it sorts best: two arrays for us, and tuples for rayon.
fn pairs<K: RadixKey + Ord>(order: Sort<'_, K>, need: Option<Need>) -> Result<Measurement>
where
    StandardUniform: Distribution<K>,
{
    let (mut host, input) = (Host::new(), (uniform::<K>(), Vec::from_iter(0..LEN as u32)));
    let plan = order.plan(&host, Shape::keys(LEN).values::<u32>())?;
    let (ours, output) = time(&input, |(keys, values)| Ok(order.pairs(&mut host, keys, values)?))?;
    let zipped = |(keys, values): (Vec<K>, Vec<u32>)| Vec::from_iter(keys.into_iter().zip(values));
    let rayon: Baseline<(K, u32)> = ("rayon, stable", |pairs| pairs.par_sort_by_key(|pair| pair.0));
    compare(&zipped(input), (ours, zipped(output)), &[rayon], need, plan.to_string())
}
