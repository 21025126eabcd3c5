//! `sin`, `cos` and `tan`.

/// The coefficients are of polynomials in `r^2`, for `|r| <= pi / 4`. `sin` approximates
/// `(sin(r) - r) / r^3`, `cos` approximates `(cos(r) - 1 + r^2 / 2) / r^4`, and `tan` approximates
/// `(tan(r) - r) / r^3`.
macro_rules! trigonometry {
    (
        sin: [$sin_first:literal $(, $sin:literal)*],
        cos: [$cos_first:literal $(, $cos:literal)*],
        tan: [$tan_first:literal $(, $tan:literal)*]
    ) => {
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

        #[device(crate = crate, __built_in)]
        pub(crate) fn tan(x: Real) -> Real {
            let (quadrant, wide, wide_low) = super::quadrant::reduce(x.abs() as f64);
            let rest = wide as Real;
            let (rest_low, square) = ((wide - rest as f64 + wide_low) as Real, rest * rest);
            let sum = $tan_first;
            $(let sum = sum * square + $tan;)*
            // The slope is about 1 + r^2, so the rounding error of r is too large to leave out.
            let tail = rest * (square * sum) + (rest_low + rest_low * square);
            let (tangent, tangent_low) = exact_sum(rest, tail);
            let of_size = if quadrant & 1 == 0 {
                tangent
            } else {
                let inverse = 1.0 / tangent;
                inverse * tangent_low * inverse - inverse
            };
            of_size * Real::copysign(1.0, x)
        }

        /// sin(`size` + `quarter_turns` * pi / 2), where `size` is not negative.
        #[device(crate = crate, __built_in)]
        fn shifted_sine(size: Real, quarter_turns: u32) -> Real {
            let (quadrant, rest) = reduce_angle(size);
            let (quadrant, square) = (quadrant + quarter_turns, rest * rest);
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
