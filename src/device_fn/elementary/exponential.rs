//! `exp`, `exp2`, `exp_m1` and `tanh`.

/// The `exp` coefficients approximate `(e^r - 1 - r) / r^2`, for `|r| <= ln(2) / 2`. The `tanh`
/// ones approximate `(tanh(x) - x) / x^3` as a polynomial in `x^2`, for `|x| <= 0.625`.
macro_rules! exponentials {
    (exp: [$exp_first:literal $(, $exp:literal)*], tanh: [$tanh_first:literal $(, $tanh:literal)*]) => {
        /// Adding this rounds a small number to an integer, which is left in the low bits.
        const ROUNDER: Real = (3u64 << (FRACTION_BITS - 1)) as Real;

        /// Past these, 2^x is 0 or infinite.
        const MIN_EXP2: Real = (Real::MIN_EXP - FRACTION_BITS as i32 - 3) as Real;
        const MAX_EXP2: Real = (Real::MAX_EXP + 1) as Real;

        #[device(crate = crate, __built_in)]
        pub(crate) fn exp(x: Real) -> Real {
            let x = x.clamp(const { MIN_EXP2 * LN_2 }, const { MAX_EXP2 * LN_2 });
            let rounded = x * LOG2_E + ROUNDER;
            let k = rounded - ROUNDER;
            let (high, low) = (x - k * LN_2_HIGH, k * LN_2_LOW);
            scale(1.0 + (high + (exp_tail(high - low) - low)), rounded)
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn exp2(x: Real) -> Real {
            let x = x.clamp(MIN_EXP2, MAX_EXP2);
            let rounded = x + ROUNDER;
            let rest = (x - (rounded - ROUNDER)) * LN_2;
            scale(1.0 + (rest + exp_tail(rest)), rounded)
        }

        /// With x = k ln(2) + r, this is 2^k (1 - 2^-k + r + `exp_tail(r)`). The leading terms, which
        /// may cancel, are summed exactly.
        #[device(crate = crate, __built_in)]
        pub(crate) fn exp_m1(x: Real) -> Real {
            // Below the lower bound, the result rounds to -1.
            let x = x.clamp(const { -((FRACTION_BITS + 3) as Real) * LN_2 }, const { MAX_EXP2 * LN_2 });
            let rounded = x * LOG2_E + ROUNDER;
            let k = rounded - ROUNDER;
            let (high, low) = (x - k * LN_2_HIGH, k * LN_2_LOW);
            let (linear, linear_low) = exact_sum(1.0 - scale(1.0, ROUNDER - k), high);
            let rest = exp_tail(high - low) + (linear_low - low);
            scale(linear + rest, rounded).copysign(x)
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn tanh(x: Real) -> Real {
            let (size, square) = (x.abs(), x * x);
            let unsigned = if size < 0.625 {
                let sum = $tanh_first;
                $(let sum = sum * square + $tanh;)*
                size + size * (square * sum)
            } else {
                1.0 - 2.0 / (exp(2.0 * size) + 1.0)
            };
            unsigned.copysign(x)
        }

        /// e^r - 1 - r.
        #[device(crate = crate, __built_in)]
        fn exp_tail(r: Real) -> Real {
            let sum = $exp_first;
            $(let sum = sum * r + $exp;)*
            r * r * sum
        }

        /// `x` times 2 to the power `rounded - ROUNDER`. The power is applied as two factors, since
        /// it may be outside the range of normal floats.
        #[device(crate = crate, __built_in)]
        fn scale(x: Real, rounded: Real) -> Real {
            let exponents = rounded.to_bits() + const { (2 * BIAS).wrapping_sub(ROUNDER.to_bits()) };
            let half = exponents >> 1;
            x * Real::from_bits(half << FRACTION_BITS) * Real::from_bits((exponents - half) << FRACTION_BITS)
        }
    };
}
