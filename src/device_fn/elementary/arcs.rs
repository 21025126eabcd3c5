//! `asin`, `acos`, `atan` and `atan2`.

/// The coefficients are of polynomials in `x^2`. `asin` approximates `(asin(x) - x) / x^3` for
/// `|x| <= 0.5`, and `atan` approximates `(atan(x) - x) / x^3` for `|x| <= 1`.
macro_rules! arcs {
    (asin: [$asin_first:literal $(, $asin:literal)*], atan: [$atan_first:literal $(, $atan:literal)*]) => {
        #[device(crate = crate, __built_in)]
        pub(crate) fn asin(x: Real) -> Real {
            let (is_near_one, angle, tail) = reduced_arcsine(x.abs());
            let (quarter_turns, factor) = if is_near_one { (1.0, -2.0) } else { (0.0, 1.0) };
            turned(quarter_turns, factor * angle, factor * tail).copysign(x)
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn acos(x: Real) -> Real {
            let (is_near_one, angle, tail) = reduced_arcsine(x.abs());
            let sign = Real::copysign(1.0, x);
            let (quarter_turns, factor) = if is_near_one { (1.0 - sign, 2.0 * sign) } else { (1.0, -sign) };
            turned(quarter_turns, factor * angle, factor * tail)
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn atan(x: Real) -> Real {
            atan2(x, 1.0)
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn atan2(y: Real, x: Real) -> Real {
            let (rise, run) = (y.abs(), x.abs());
            let is_steep = rise > run;
            let (smaller, larger) = if is_steep { (run, rise) } else { (rise, run) };
            // IEEE 754 puts two zeros on the x axis, and two infinities on a diagonal.
            let ratio = if rise != run { smaller / larger } else if rise == 0.0 { 0.0 } else { 1.0 };
            let square = ratio * ratio;
            let sum = $atan_first;
            $(let sum = sum * square + $atan;)*
            // The angle is measured from the nearest axis.
            let sign = Real::copysign(1.0, x);
            let (quarter_turns, angle) = if is_steep { (1.0, -sign * ratio) } else { (1.0 - sign, sign * ratio) };
            turned(quarter_turns, angle, angle * (square * sum)).copysign(y)
        }

        /// Returns whether `size` is over 0.5, and an angle as the sum of two parts. The angle is
        /// acos(`size`) / 2 if so, which is asin(sqrt((1 - `size`) / 2)), and otherwise asin(`size`).
        #[device(crate = crate, __built_in)]
        fn reduced_arcsine(size: Real) -> (bool, Real, Real) {
            let is_near_one = size > 0.5;
            let square = if is_near_one { 0.5 - 0.5 * size } else { size * size };
            let sine = if is_near_one { square.sqrt() } else { size };
            let sum = $asin_first;
            $(let sum = sum * square + $asin;)*
            (is_near_one, sine, sine * (square * sum))
        }

        /// `quarter_turns` * pi / 2 + `angle` + `tail`, for 0, 1 or 2 quarter turns.
        #[device(crate = crate, __built_in)]
        fn turned(quarter_turns: Real, angle: Real, tail: Real) -> Real {
            let (sum, sum_low) = exact_sum(quarter_turns * FRAC_PI_2, angle);
            sum + (tail + (sum_low + quarter_turns * FRAC_PI_2_LOW))
        }
    };
}
