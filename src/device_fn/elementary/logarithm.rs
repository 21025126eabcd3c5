//! `ln`, `log2`, `log10` and `ln_1p`.

/// The coefficients are of a polynomial in `s^2` that approximates `(2 atanh(s) - 2s) / s^3`, for
/// `|s| <= 3 - 2 sqrt(2)`.
macro_rules! logarithms {
    ([$first:literal $(, $next:literal)*]) => {
        #[device(crate = crate, __built_in)]
        pub(crate) fn ln(x: Real) -> Real {
            ln_plus(x, 0.0)
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn log2(x: Real) -> Real {
            let (k, f) = split_exponent(x);
            let ln_tail = ln_tail(f);
            // log2(e) is applied as 1 + 0.44.., so that the leading term is not rounded.
            let rest = (f - ln_tail) * LOG2_E_MINUS_1 - ln_tail;
            with_special_cases(x, k + (f + rest))
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn log10(x: Real) -> Real {
            let (k, f) = split_exponent(x);
            // log10(e) is applied to f as 0.5 - 0.06.., so that the leading term is not rounded.
            let (linear, linear_low) = exact_sum(k * LOG10_2_HIGH, 0.5 * f);
            let rest = (linear_low + k * LOG10_2_LOW) + f * LOG10_E_MINUS_HALF - ln_tail(f) * LOG10_E;
            with_special_cases(x, linear + rest)
        }

        #[device(crate = crate, __built_in)]
        pub(crate) fn ln_1p(x: Real) -> Real {
            let sum = 1.0 + x;
            // The quotient makes up, to first order, for what the sum rounded off.
            if sum == 1.0 { x } else { ln_plus(sum, (x - (sum - 1.0)) / sum) }
        }

        /// ln(x) + `small`.
        #[device(crate = crate, __built_in)]
        fn ln_plus(x: Real, small: Real) -> Real {
            let (k, f) = split_exponent(x);
            let rest = (k * LN_2_LOW + small) - ln_tail(f);
            with_special_cases(x, k * LN_2_HIGH + (f + rest))
        }

        /// Returns `(k, f)` such that `x = 2^k (1 + f)`, with `k` an integer and `1 + f` between
        /// `1 / sqrt(2)` and `sqrt(2)`. `x` must be positive and finite.
        #[device(crate = crate, __built_in)]
        fn split_exponent(x: Real) -> (Real, Real) {
            let is_subnormal = x < Real::MIN_POSITIVE;
            let bits = if is_subnormal { x * const { 1.0 / Real::EPSILON } } else { x }.to_bits();
            let biased = (bits + const { Real::to_bits(1.0) - FRAC_1_SQRT_2.to_bits() }) >> FRACTION_BITS;
            let near_one = Real::from_bits(bits - ((biased - BIAS) << FRACTION_BITS));
            let k = biased - if is_subnormal { const { BIAS + FRACTION_BITS } } else { BIAS };
            (k as i32 as Real, near_one - 1.0)
        }

        /// f - ln(1 + f). With s = f / (2 + f), the logarithm is 2 atanh(s), and 2s is f - sf.
        #[device(crate = crate, __built_in)]
        fn ln_tail(f: Real) -> Real {
            let s = f / (2.0 + f);
            let (square, half_f_squared) = (s * s, 0.5 * f * f);
            let sum = $first;
            $(let sum = sum * square + $next;)*
            half_f_squared - s * (half_f_squared + square * sum)
        }

        #[device(crate = crate, __built_in)]
        fn with_special_cases(x: Real, logarithm: Real) -> Real {
            match (x > 0.0, x < Real::INFINITY) {
                (true, true) => logarithm,
                (true, false) => x,
                _ if x == 0.0 => Real::NEG_INFINITY,
                _ => Real::NAN,
            }
        }
    };
}
