"""Orders the rows of each of a million 4 x 4 matrices by their first and then their second column,
and moves the rows of a million 4 x 3 matrices with them."""

import numpy as np
import thrustle
from numba import cuda

random = np.random.default_rng(1)
squares = random.integers(0, 3, (1_000_000, 4, 4)).astype(np.float32)
others = random.random((1_000_000, 4, 3), np.float32)
a, b = cuda.to_device(squares), cuda.to_device(others)

# Each sort is stable, so the less significant column goes first.
_, (a, b) = thrustle.sort_by_key(a[:, :, 1], (a, b))
_, (a, b) = thrustle.sort_by_key(a[:, :, 0], (a, b))

order = np.lexsort([squares[:, :, 1], squares[:, :, 0]])[:, :, None]
np.testing.assert_array_equal(a.copy_to_host(), np.take_along_axis(squares, order, 1))
np.testing.assert_array_equal(b.copy_to_host(), np.take_along_axis(others, order, 1))
print(f"Sorted the rows of {len(squares):,} pairs of matrices, into a {type(a).__name__}")
