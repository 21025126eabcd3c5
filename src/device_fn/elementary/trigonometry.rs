//! `sin` and `cos`.

/// Where |r| <= pi / 4, and in r^2: `sin` is for (sin(r) - r) / r^3, and `cos` is for
/// (cos(r) - 1 + r^2 / 2) / r^4.
macro_rules! trigonometry {
    (sin: [$sin_first:literal $(, $sin:literal)*], cos: [$cos_first:literal $(, $cos:literal)*]) => {
        #[device(crate = crate, __built_in)]
        pub(crate) fn sin(x: Real) -> Real {
            let of_size = shifted_sine(x.abs(), 0);
            // The factor also keeps the sign of a zero.
            of_size * Real::copysign(1.0, x)
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn cos(x: Real) -> Real {
            shifted_sine(x.abs(), 1)
        }

        /// The sine of `size` plus some quarter turns.
        #[device(crate = crate, __built_in)]
        fn shifted_sine(size: Real, quarter_turns: u32) -> Real {
            let (quadrant, rest) = super::quadrant::reduce(size as f64);
            let (quadrant, rest) = (quadrant + quarter_turns, rest as Real);
            let square = rest * rest;
            let in_first_half = if quadrant & 1 == 0 {
                let sum = $sin_first;
                $(let sum = sum * square + $sin;)*
                rest + rest * (square * sum)
            } else {
                let sum = $cos_first;
                $(let sum = sum * square + $cos;)*
                1.0 - (0.5 * square - square * square * sum)
            };
            if quadrant & 2 == 0 { in_first_half } else { -in_first_half }
        }
    };
}
