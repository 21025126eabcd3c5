//! `exp` and its kin stay within their bound, and give the host's bits.

use super::mapped;
use crate::harness::Suite;
use crate::support::seeded;
use rand::Rng;
use std::f64::consts::FRAC_PI_2;
use thrustle::{Executor, Host, device_fn};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite: single_precision, double_precision);
    on!(suite.host: results_that_std_cannot_vouch_for);
}

/// The documented bound.
const MOST_ULPS: f64 = 2.0;

const SAMPLES: usize = 240_000;

type Reference = fn(f64, f64) -> f64;

/// Each function's name, and std's `f64` version.
const FUNCTIONS: [(&str, Reference); 18] = [
    ("exp", |x, _| x.exp()),
    ("exp2", |x, _| x.exp2()),
    ("ln", |x, _| x.ln()),
    ("log2", |x, _| x.log2()),
    ("ln_1p", |x, _| x.ln_1p()),
    ("sin", |x, _| x.sin()),
    ("cos", |x, _| x.cos()),
    ("tanh", |x, _| x.tanh()),
    ("powf", f64::powf),
    ("exp_m1", |x, _| x.exp_m1()),
    ("log10", |x, _| x.log10()),
    ("cbrt", |x, _| x.cbrt()),
    ("tan", |x, _| x.tan()),
    ("asin", |x, _| x.asin()),
    ("acos", |x, _| x.acos()),
    ("atan", |x, _| x.atan()),
    ("atan2", f64::atan2),
    ("hypot", f64::hypot),
];

/// Every pair of special values, then random pairs. `any` draws from all bit patterns, and
/// `overflow` is where `exp` does.
fn arguments(limits: [f64; 3], overflow: f64, any: fn(u64) -> f64) -> Vec<[f64; 2]> {
    let usual = [0.0, 0.5, 1.0, 2.0, 3.0, 1e10, f64::INFINITY, f64::NAN];
    let special: Vec<_> = usual.iter().chain(&limits).flat_map(|&x| [x, -x]).collect();
    let mut pairs: Vec<_> =
        special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y])).collect();
    let mut random = seeded("elementary");
    pairs.extend((0..SAMPLES).map(|sample| {
        let x = match sample % 6 {
            0 | 1 => any(random.random()),
            2 => random.random_range(-4.0..4.0),
            3 => random.random_range(-1.6..1.6) * overflow,
            4 => f64::from(random.random_range(0..1 << 21) >> (sample / 6 % 2 * 12)) * FRAC_PI_2,
            _ => 1.0 + random.random_range(-1.0..1.0) / f64::from(1 << random.random_range(0..30)),
        };
        // The powers span the type's range, and some have exponents that a negative base allows.
        let y = random.random_range(-1.1..1.1) * overflow / x.abs().ln();
        // The other pairs are of like size, which is the hard case for `atan2` and `hypot`.
        match random.random_range(0..3) {
            0 => [x, y],
            1 => [x, y.round()],
            _ => [x, x * random.random_range(-2.0..2.0)],
        }
    }));
    pairs
}

macro_rules! precisions {
    ($($test:ident: $float:ident, $canonical_nan:literal, $reference_ulps:expr;)*) => {$(
        fn $test(executor: &mut impl Executor) {
            let subnormal = $float::from_bits(1);
            let limits = [subnormal, $float::MIN_POSITIVE, $float::MAX].map(f64::from);
            let any = |bits| $float::from_bits(bits as _).into();
            let pairs = arguments(limits, limits[2].ln(), any);
            let pairs: Vec<_> = pairs.iter().map(|pair| pair.map(|x| x as $float)).collect();
            let function = device_fn!(|&[x, y]: &[$float; 2]| [
                x.exp(), x.exp2(), x.ln(), x.log2(), x.ln_1p(), x.sin(), x.cos(), x.tanh(), x.powf(y),
                x.exp_m1(), x.log10(), x.cbrt(), x.tan(), x.asin(), x.acos(), x.atan(), x.atan2(y), x.hypot(y)
            ]);
            let results = mapped(executor, &pairs, &function);
            let on_host = mapped(&mut Host::new(), &pairs, &function);

            for ((&[x, y], results), on_host) in pairs.iter().zip(results).zip(on_host) {
                for (number, (name, reference)) in FUNCTIONS.into_iter().enumerate() {
                    let (result, exact) = (results[number], reference(x.into(), y.into()));
                    let rounded = exact as $float;
                    let is_right = if exact.is_nan() {
                        result.to_bits() == $canonical_nan
                    } else if rounded.is_infinite() || exact == 0.0 {
                        result.to_bits() == rounded.to_bits()
                    } else {
                        let size = rounded.abs().min($float::MAX.next_down());
                        let ulps = (f64::from(result) - exact).abs() / f64::from(size.next_up() - size);
                        ulps <= MOST_ULPS + $reference_ulps(name)
                    };
                    assert!(is_right, "{name} of {x:e} (and {y:e}) is {result:e}, not {exact:e}");
                    assert_eq!(result.to_bits(), on_host[number].to_bits(), "{name} of {x:e}, {y:e}");
                }
            }
        }
    )*};
}
precisions! {
    single_precision: f32, 0x7fc0_0000, |_| 0.0;
    // std is itself within an ulp, so two results within their bounds differ by a whole number of
    // ulps that is at most ours. Only its `tanh` and `log10` are further off.
    double_precision: f64, 0x7ff8_0000_0000_0000, |name| f64::from(matches!(name, "tanh" | "log10"));
}

fn results_that_std_cannot_vouch_for(host: &mut Host) {
    // The `f64` that is nearest to a multiple of pi / 2, where some C libraries are 8 ulps off.
    let cosines = mapped(host, &[5.319372648326541e255], &device_fn!(|x: &f64| x.cos()));
    assert_eq!(cosines, [-4.687165924254628e-19]);
    let tangents = mapped(host, &[5.319372648326541e255], &device_fn!(|x: &f64| x.tan()));
    assert_eq!(tangents, [-2.133485385753704e18]);

    let pairs: Vec<_> = (1..40).flat_map(|base| (0..10).map(move |power| [base, power])).collect();
    let power = device_fn!(|&[x, y]: &[u32; 2]| f64::from(x).powf(y.into()));
    let exact = pairs.iter().map(|&[base, power]| u64::from(base).pow(power) as f64);
    assert_eq!(mapped(host, &pairs, &power), exact.collect::<Vec<_>>());

    let exponents: Vec<_> = (-37..39).map(f64::from).collect();
    let powers: Vec<f64> = exponents.iter().map(|n| format!("1e{n}").parse().unwrap()).collect();
    let logarithms = device_fn!(|&x: &f64| [x.log10(), (x as f32).log10().into()]);
    assert_eq!(
        mapped(host, &powers, &logarithms),
        Vec::from_iter(exponents.iter().map(|&n| [n; 2]))
    );

    let roots: Vec<_> = (-256..=256).map(f64::from).collect();
    let of_cube = device_fn!(|&x: &f64| [x.powi(3).cbrt(), (x as f32).powi(3).cbrt().into()]);
    assert_eq!(mapped(host, &roots, &of_cube), Vec::from_iter(roots.iter().map(|&x| [x; 2])));
}
