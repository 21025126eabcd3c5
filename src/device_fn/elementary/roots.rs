//! `cbrt` and `hypot`.

/// The coefficients approximate `cbrt(1 + f)`, for `1 + f` between `1 / sqrt(2)` and `sqrt(2)`, to
/// just over a third of `Real`'s precision.
macro_rules! roots {
    ([$first:literal $(, $next:literal)*]) => {
        /// Clearing this many low bits of a float makes its square exact.
        const LOW_HALF_BITS: u32 = Real::MANTISSA_DIGITS.div_ceil(2);

        /// 2^48 for `f32`, and 2^384 for `f64`. Between its reciprocal and itself, a number's square
        /// is far from both underflow and overflow.
        const LARGEST_SAFE: Real = Real::from_bits((BIAS + (BIAS + 1) * 3 / 8) << FRACTION_BITS);

        #[device(crate = crate, __built_in)]
        pub(crate) fn cbrt(x: Real) -> Real {
            let size = x.abs();
            let (k, f) = split_exponent(size);
            let rounded = k * const { 1.0 / 3.0 } + ROUNDER;
            // This is -1, 0 or 1.
            let rest = k - 3.0 * (rounded - ROUNDER);
            let factor = if rest > 0.0 { CBRT_2 } else if rest < 0.0 { const { 1.0 / CBRT_2 } } else { 1.0 };
            let sum = $first;
            $(let sum = sum * f + $next;)*
            let estimate = scale(sum * factor, rounded);
            let estimate = Real::from_bits(estimate.to_bits() >> LOW_HALF_BITS << LOW_HALF_BITS);
            // One step of Halley's method triples the number of correct bits.
            let quotient = size / (estimate * estimate);
            let root = estimate + estimate * (quotient - estimate) / (2.0 * estimate + quotient);
            if size != 0.0 && size.is_finite() { root.copysign(x) } else { x }
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn hypot(x: Real, y: Real) -> Real {
            let larger = x.abs().max(y.abs());
            let (up, down) = (const { LARGEST_SAFE * LARGEST_SAFE }, const { 1.0 / LARGEST_SAFE / LARGEST_SAFE });
            let (factor, inverse) = if larger > LARGEST_SAFE {
                (down, up)
            } else if larger < const { 1.0 / LARGEST_SAFE } {
                (up, down)
            } else {
                (1.0, 1.0)
            };
            let (x, y) = (x * factor, y * factor);
            // In IEEE 754, an infinity wins even over a NaN.
            if larger == Real::INFINITY { larger } else { (x * x + y * y).sqrt() * inverse }
        }
    };
}
