"""The tests that every library must pass, against NumPy."""

import bisect
import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import thrustle
from numpy.testing import assert_array_equal
from support import DTYPES, SHAPES, draw, order, plain, worst


class Checks:
    """A subclass says how arrays get to its library and back."""

    dtypes = DTYPES
    shapes = SHAPES
    # Of the pairs of dtypes, every so many are tried.
    pair_step = 1

    def is_contiguous(self, array):
        return array.flags.c_contiguous

    def transposed(self, array):
        return array.T

    def same(self, found, expected, like):
        self.assertIs(type(found), type(like))
        self.assertEqual(getattr(found, "device", None), getattr(like, "device", None))
        self.assertTrue(self.is_contiguous(found))
        found = self.back(found)
        self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape))
        self.assertEqual(found.tobytes(), expected.tobytes())

    def cases(self):
        rng = np.random.default_rng(1)
        for number, dtype in enumerate(self.dtypes):
            for shape in self.shapes[number % 2 :: 2]:
                yield rng, draw(rng, shape, dtype), int(rng.integers(-len(shape), len(shape)))

    def test_sorts_and_topk(self):
        for rng, array, axis in self.cases():
            x, descending = self.to(array), bool(rng.integers(2))
            positions = order(array, axis, descending)
            values = np.take_along_axis(array, positions, axis)
            self.same(thrustle.argsort(x, axis=axis, descending=descending), positions, x)
            self.same(thrustle.sort(x, axis=axis, descending=descending), values, x)

            other = draw(rng, array.shape, self.dtypes[rng.integers(len(self.dtypes))])
            pair = thrustle.sort_by_key(x, self.to(other), axis=axis, descending=descending)
            self.same(pair[0], values, x)
            self.same(pair[1], np.take_along_axis(other, positions, axis), x)

            k = int(rng.integers(min(array.shape[axis], 60) + 1))
            for found, whole in zip(
                thrustle.topk(x, k, axis=axis, largest=descending), (values, positions)
            ):
                self.same(found, whole.take(np.arange(k), axis), x)
            self.same(x, array, x)

    def test_lexsort_unique_and_searchsorted(self):
        for rng, array, axis in self.cases():
            x, flags = self.to(array), draw(rng, array.shape, np.dtype("?"))
            self.same(
                thrustle.lexsort([x, self.to(flags)], axis=axis),
                np.lexsort([plain(array), flags], axis),
                x,
            )
            assert_array_equal(plain(self.back(thrustle.unique(x))), np.unique(plain(array)))

            keys = draw(rng, (99,), array.dtype)
            keys = keys[order(keys, 0, False)]
            for side in ("left", "right"):
                found = thrustle.searchsorted(self.to(keys), x, side=side)
                self.same(found, np.searchsorted(plain(keys), plain(array), side), x)

    def test_views_and_flattening(self):
        array = draw(np.random.default_rng(2), (30, 40), np.dtype("f4"))
        x = self.to(array)
        views = [self.transposed, lambda a: a[3:], lambda a: a[::2, 1::3]]
        views += [lambda a: a[:1, :3], lambda a: a[2:3], lambda a: a[:, 5:6]]
        for view in views:
            for axis in (0, 1, None):
                self.same(thrustle.argsort(view(x), axis=axis), order(view(array), axis, False), x)
        self.same(thrustle.lexsort(x[:3]), np.lexsort(array[:3]), x)
        found = thrustle.searchsorted(
            self.to(np.arange(5, dtype="i2")), self.to(np.array([2.5], "f4"))
        )
        self.same(found, np.array([3]), x)

    def test_several_threads(self):
        arrays = [np.random.default_rng(seed).permutation(50_000) for seed in range(16)]
        with ThreadPoolExecutor(4) as pool:
            found = pool.map(lambda array: self.back(thrustle.argsort(self.to(array))), arrays)
            for positions, array in zip(found, arrays):
                assert_array_equal(positions, np.argsort(array))

    def test_bad_arguments(self):
        x = self.to(np.zeros((2, 3), "f4"))
        for error, words, call in [
            (TypeError, "dict", lambda: thrustle.sort({2: 1})),
            (TypeError, "float", lambda: thrustle.topk(x, 1.5)),
            (np.exceptions.AxisError, "axis 2", lambda: thrustle.argsort(x, axis=2)),
            (ValueError, "k is 4", lambda: thrustle.topk(x, 4)),
            (ValueError, "one shape", lambda: thrustle.sort_by_key(x, x[0])),
            (ValueError, "one dimension", lambda: thrustle.searchsorted(x, x[0])),
            (ValueError, "middle", lambda: thrustle.searchsorted(x[0], x, side="middle")),
            (ValueError, "at least one", lambda: thrustle.lexsort([])),
            (ValueError, "one dimension", lambda: thrustle.sort(x, offsets=[0, 1])),
            (TypeError, "offsets must hold integers", lambda: thrustle.sort(x[0], offsets=[0.0])),
            (
                ValueError,
                "offsets has shape",
                lambda: thrustle.sort(x[0], offsets=np.zeros(0, int)),
            ),
            (ValueError, "sorter", lambda: thrustle.searchsorted(x[0], x, sorter=[0, 1, 3])),
            (ValueError, "sorter", lambda: thrustle.searchsorted(x[0], x, sorter=[0, 1])),
        ]:
            self.assertRaisesRegex(error, words, call)

    def test_bad_offsets(self):
        x = self.to(np.zeros(5, "f4"))
        for offsets in ([0, 3, 2], [-1, 2], [0, 6]):
            with self.assertRaisesRegex((ValueError, RuntimeError), "offsets|segment"):
                self.back(thrustle.sort(x, offsets=offsets))

    def test_offsets(self):
        rng = np.random.default_rng(4)
        for number, dtype in enumerate(self.dtypes):
            array, descending, k = draw(rng, (9000,), dtype), bool(number % 2), 7
            cuts = np.array([3, 3, 5, 40, 40, 700, 8990], ["i4", "i8", "u2"][number % 3])
            x, offsets = self.to(array), [self.to(cuts), cuts, cuts.tolist()][number // 3 % 3]
            positions, best = np.arange(len(array)), np.full((len(cuts) - 1, k), -1)
            for row, (begin, end) in zip(best, itertools.pairwise(cuts.tolist())):
                positions[begin:end] = begin + order(array[begin:end], 0, descending)
                row[: end - begin] = positions[begin:end][:k]

            options = {"offsets": offsets, "descending": descending}
            self.same(thrustle.argsort(x, **options), positions, x)
            self.same(thrustle.sort(x, **options), array[positions], x)
            self.same(thrustle.sort_by_key(x, x, **options)[1], array[positions], x)
            if not descending:
                self.same(thrustle.lexsort([x, x], offsets=offsets), positions, x)
            found = thrustle.topk(x, k, offsets=offsets, largest=descending)
            self.same(found[0], np.append(array, worst(dtype, descending))[best], x)
            self.same(found[1], best, x)
        self.same(thrustle.sort(x, offsets=np.array([1, 0], ">i8")[::-1]), array, x)
        self.same(thrustle.sort(x, offsets=[0]), array, x)
        self.same(thrustle.topk(x[:0], 2, offsets=[0, 0])[1], np.full((1, 2), -1), x)

    def test_several_values_with_trailing_dimensions(self):
        rng = np.random.default_rng(5)
        for dtype, axis in zip(["f4", "i2", "c8", "u1"], [0, -1, 1, None]):
            keys = draw(rng, (6, 50), np.dtype(dtype))
            tails = {"f8": (3,), "u1": (), "i2": (2, 5), "f4": (0,), "i4": (2,)}
            values = [draw(rng, keys.shape + tail, np.dtype(name)) for name, tail in tails.items()]
            numbers = np.take_along_axis(
                np.arange(300).reshape(6, 50), order(keys, axis, False), axis
            )
            expected = [it.reshape(300, *it.shape[2:])[numbers] for it in (keys, *values)]
            x, arrays = self.to(keys), [self.to(array) for array in values]
            ordered, moved = thrustle.sort_by_key(x, arrays, axis=axis)
            for found, wanted in zip((ordered, *moved), expected, strict=True):
                self.same(found, wanted, x)
            self.same(thrustle.sort_by_key(x, arrays[-1], axis=axis)[1], expected[-1], x)

    def test_the_unique_family(self):
        for _, array, _ in self.cases():
            x, flat = self.to(array), array.reshape(-1)
            positions = order(flat, 0, False)
            heads = np.append(True, plain(flat)[positions][1:] != plain(flat)[positions][:-1])
            starts, inverse = np.flatnonzero(heads[: flat.size]), np.empty(flat.size, int)
            inverse[positions] = np.cumsum(heads[: flat.size]) - 1
            expected = {
                "values": flat[positions[starts]],
                "indices": positions[starts],
                "inverse_indices": inverse.reshape(array.shape),
                "counts": np.diff(np.append(starts, flat.size)),
            }
            self.same(thrustle.unique_values(x), expected["values"], x)
            for call in (thrustle.unique_all, thrustle.unique_counts, thrustle.unique_inverse):
                for name, found in call(x)._asdict().items():
                    self.same(found, expected[name], x)

    def test_searchsorted_by_rows_and_with_a_sorter(self):
        rng = np.random.default_rng(6)
        for dtype, (width, count) in zip(
            self.dtypes, itertools.cycle([(30, 9), (0, 2), (1, 0), (1, 3)])
        ):
            keys, needles = draw(rng, (2, 3, width), dtype), draw(rng, (2, 3, count), dtype)
            x, sorter, side = self.to(keys), order(keys, -1, False), rng.choice(["left", "right"])
            expected = np.empty(needles.shape, int)
            for row in np.ndindex(2, 3):
                expected[row] = np.searchsorted(
                    plain(keys[row])[sorter[row]], plain(needles[row]), side
                )
            found = thrustle.searchsorted(x, self.to(needles), side=side, sorter=self.to(sorter))
            self.same(found, expected, x)

    def test_searchsorted_compares_two_dtypes_exactly(self):
        powers = [
            2**bits + step for bits in (7, 8, 11, 16, 24, 31, 32, 53, 63, 64) for step in (-1, 0, 1)
        ]
        numbers = [0, 1, 0.5, 0.1, 2**62 + 25, 2**62 + 26, 1e300, math.inf, *powers]
        # Subnormal as a float16, as a bfloat16 or float32, and as a float64.
        numbers += [1e-7, 1e-39, 1.001e-39, 2.0**-133, 2.0**-149, 1e-46, 1e-310]
        numbers += [-number for number in numbers]

        def held(dtype):
            if dtype.kind == "b":
                return np.array([False, True])
            if dtype.kind in "iu":
                limits = np.iinfo(dtype)
                return np.array(
                    sorted(int(it) for it in numbers if limits.min <= it <= limits.max), dtype
                )
            with np.errstate(over="ignore"):
                return np.array([*sorted(map(float, numbers)), math.nan]).astype(dtype)

        def exact(array):
            return [(True, 0) if math.isnan(it) else (False, it) for it in plain(array).tolist()]

        real = [dtype for dtype in self.dtypes if dtype.kind not in "cmM"]
        pairs = list(itertools.permutations(real, 2))
        floats = [pair for pair in pairs if all(dtype.kind not in "biu" for dtype in pair)]
        for of_keys, of_needles in dict.fromkeys(pairs[:: self.pair_step] + floats):
            keys, needles = held(of_keys), held(of_needles)
            for side, search in (("left", bisect.bisect_left), ("right", bisect.bisect_right)):
                found = self.back(thrustle.searchsorted(self.to(keys), self.to(needles), side=side))
                expected = [search(exact(keys), needle) for needle in exact(needles)]
                self.assertEqual(found.tolist(), expected, (of_keys, of_needles, side))

    def test_numbers_and_lists_as_needles(self):
        x = self.to(np.arange(5, dtype="f4"))
        for needles in (3.0, 3, 2.5, np.float32(9), [0.5, 7], [[1], [2]]):
            self.same(
                thrustle.searchsorted(x, needles), np.array(np.searchsorted(range(5), needles)), x
            )
        self.same(thrustle.searchsorted([1, 3], x), np.array([0, 0, 1, 1, 2]), x)

    def test_out(self):
        array = np.array([[3, 1, 3], [9, 8, 7]], "f4")
        x, wide = self.to(array.copy()), self.to(np.zeros((2, 6), "i8"))
        view, room, counts = wide[:, 1::2], self.to(np.zeros(6, "f4")), self.to(np.zeros(5, "i8"))
        for call, expected in [
            (lambda: thrustle.argsort(x, out=view), [[1, 0, 2], [2, 1, 0]]),
            (lambda: thrustle.lexsort([x], axis=0, out=view), [[0, 0, 0], [1, 1, 1]]),
            (lambda: thrustle.searchsorted([2, 8], x, out=view), [[1, 0, 1], [2, 1, 1]]),
            (
                lambda: thrustle.topk(x, 3, out=(self.to(array.copy()), view))[1],
                [[0, 2, 1], [0, 1, 2]],
            ),
        ]:
            self.assertIs(call(), view)
            assert_array_equal(self.back(wide)[:, 1::2], expected)
        self.assertFalse(self.back(wide)[:, ::2].any())

        assert_array_equal(
            self.back(thrustle.unique_counts(x, out=(room, counts)).values), [1, 3, 7, 8, 9]
        )
        assert_array_equal(self.back(room), [1, 3, 7, 8, 9, 0])
        assert_array_equal(self.back(counts), [1, 2, 1, 1, 1])
        self.assertRaisesRegex(ValueError, "shape", thrustle.unique, x, out=room[:4])
        self.assertRaisesRegex(TypeError, "int64", thrustle.sort, x, out=view)
        self.assertRaisesRegex(ValueError, "shape", thrustle.topk, x, 3, out=(x, wide))
        assert_array_equal(self.back(x), array)

        thrustle.sort_by_key(x, [view], out=(x, [view]))
        assert_array_equal(self.back(x), [[1, 3, 3], [7, 8, 9]])
        assert_array_equal(self.back(wide)[:, 1::2], [[2, 0, 1], [2, 1, 0]])
