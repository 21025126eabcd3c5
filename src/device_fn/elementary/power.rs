//! `powf`, with the special cases of IEEE 754's `pow`.

/// The invoking module must define `positive_power`, for a base that is positive, finite and not 1.
macro_rules! power {
    () => {
        #[device(crate = crate, __built_in)]
        pub(crate) fn powf(x: Real, y: Real) -> Real {
            if y == 0.0 || x == 1.0 {
                return 1.0;
            }
            let (size, is_integer) = (x.abs(), y.trunc() == y);
            if x.is_nan() || y.is_nan() || (x < 0.0 && x.is_finite() && !is_integer) {
                return Real::NAN;
            }
            let unsigned = if size == 1.0 {
                1.0
            } else if size != 0.0 && size.is_finite() {
                positive_power(size, y)
            } else if (size == 0.0) == (y < 0.0) {
                Real::INFINITY
            } else {
                0.0
            };
            let is_odd = is_integer && (0.5 * y).trunc() != 0.5 * y;
            if is_odd { unsigned.copysign(x) } else { unsigned }
        }
    };
}
