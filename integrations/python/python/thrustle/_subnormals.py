"""Exact conversions and comparisons, for libraries whose arithmetic takes subnormal floats for 0."""

from ._calls import Array
from ._library import Library

# A float32 below 2^-126 is subnormal, and its bits count steps of 2^-149. A bfloat16 is the upper
# half of a float32. A float16's subnormal numbers are far larger, and no library loses them.
_LEAST_NORMAL, _STEP = 2.0**-126, 2.0**-149
_DROPPED_BITS = {"float32": 0, "bfloat16": 16}


class FlushingLibrary(Library):
    """Compares and converts subnormal floats as integers, which no library rounds to 0."""

    def is_less(self, left: Array, right: Array) -> Array:
        is_ordered = ~(self.xp.isnan(left) | self.xp.isnan(right))
        return is_ordered & (self._ordinals(left) < self._ordinals(right))

    def converted(self, array: Array, name: str) -> Array:
        flushed, own = super().converted(array, name), self.name_of(array.dtype)
        if own == name or not {own, name} <= {"float64", *_DROPPED_BITS}:
            return flushed
        if own == "float64":
            is_tiny = abs(array) < _LEAST_NORMAL
            steps = (self.xp.where(is_tiny, array, 0) / _STEP).astype("int32")
        else:
            steps = self._ordinals(array).astype("int32") << _DROPPED_BITS[own]
            is_tiny = abs(steps) < int(_LEAST_NORMAL / _STEP)
        if name == "float64":
            return self.xp.where(is_tiny, steps.astype(name) * _STEP, flushed)
        # A float's bits are a sign and a magnitude, and `steps` is in two's complement.
        sign = steps >> 31 << 31
        tiny, bits = (sign | abs(steps)) >> _DROPPED_BITS[name], self._bits(flushed)
        return self.xp.where(is_tiny, tiny.astype(bits.dtype), bits).view(flushed.dtype)

    def _bits(self, floats: Array) -> Array:
        return floats.view(f"int{8 * floats.dtype.itemsize}")

    def _ordinals(self, floats: Array) -> Array:
        """Integers in the floats' order. Both zeros give 0."""
        bits = self._bits(floats)
        magnitudes = bits & self.xp.iinfo(bits.dtype).max
        return self.xp.where(bits < 0, -magnitudes, magnitudes)
