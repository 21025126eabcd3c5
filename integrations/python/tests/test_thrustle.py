"""Seeded random arrays against NumPy, in each library and on each device that this machine has.

With THRUSTLE_TEST_GPU=require, a missing GPU library is a failure.
"""

import importlib
import os
import unittest
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import thrustle
from numpy.testing import assert_array_equal

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_ENABLE_X64", "true")

BF16 = np.dtype(ml_dtypes.bfloat16)
DTYPES = [
    *map(np.dtype, ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]),
    *map(np.dtype, ["c8", "c16"]),
    BF16,
]
SHAPES = [(0,), (1,), (777,), (3, 0), (0, 4), (5, 300), (2, 3, 40), (2, 20_001)]


def needed(module, has_gpu=None):
    try:
        library = importlib.import_module(module)
        if has_gpu is None or has_gpu(library):
            return library
    except (ImportError, RuntimeError):
        pass
    if os.environ.get("THRUSTLE_TEST_GPU") == "require":
        raise AssertionError(f"no {module} for this device")
    raise unittest.SkipTest(f"no {module} for this device")


def draw(rng, shape, dtype):
    """With many ties, the type's limits, and for floats subnormals, and NaNs and zeros of both signs."""
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        pool = np.append(
            rng.integers(limits.min, limits.max, 200, dtype),
            np.array([limits.min, limits.max], dtype),
        )
    elif dtype.kind == "c":
        pool = draw(rng, (800,), np.finfo(dtype).dtype).view(dtype)
    elif dtype.kind == "b":
        pool = np.array([False, True])
    else:
        tiny = float(ml_dtypes.finfo(dtype).smallest_subnormal)
        odd = [np.nan, -np.nan, 0.0, -0.0, np.inf, -np.inf, tiny, 2 * tiny, -tiny]
        pool = np.append(rng.normal(size=20), odd).astype(dtype)
    return rng.choice(pool, shape)


def plain(array):
    """NumPy does not put a bfloat16's NaNs last, and with AVX-512 it missorts some float16s."""
    return array.astype("f4") if array.dtype in (BF16, np.float16) else array


def order(array, axis, descending):
    array = plain(array)
    if descending:
        array = -array if array.dtype.kind in "fc" else ~array
    return np.argsort(array, axis, kind="stable")


class Checks:
    """A subclass says how arrays get to its library and back."""

    dtypes = DTYPES
    shapes = SHAPES

    def same(self, found, expected, like):
        self.assertIs(type(found), type(like))
        self.assertEqual(found.device, like.device)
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
        views = [lambda a: a.T, lambda a: a[3:], lambda a: a[::2, 1::3]]
        views += [lambda a: a[:1, :3], lambda a: a[0][None], lambda a: a[0][:, None]]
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
            (TypeError, "list", lambda: thrustle.sort([2, 1])),
            (TypeError, "float", lambda: thrustle.topk(x, 1.5)),
            (ValueError, "axis 2", lambda: thrustle.argsort(x, axis=2)),
            (ValueError, "k is 4", lambda: thrustle.topk(x, 4)),
            (ValueError, "one shape", lambda: thrustle.sort_by_key(x, x.T)),
            (ValueError, "one dimension", lambda: thrustle.searchsorted(x, x)),
            (ValueError, "middle", lambda: thrustle.searchsorted(x[0], x, side="middle")),
            (ValueError, "at least one", lambda: thrustle.lexsort([])),
        ]:
            self.assertRaisesRegex(error, words, call)


class NumPy(Checks, unittest.TestCase):
    to = back = staticmethod(np.asarray)

    def test_odd_memory(self):
        unaligned = np.frombuffer(b"\0" + np.array([3, 1, 2], "i4").tobytes(), "i4", offset=1)
        read_only = np.frombuffer(np.array([3, 1, 2]).tobytes(), int)
        for array in (unaligned, read_only, np.array([3, 1, 2], ">i4"), np.array([2, 1, 3])[::-1]):
            assert_array_equal(thrustle.sort(array), [1, 2, 3])

    def test_other_dtypes_are_named(self):
        self.assertRaisesRegex(TypeError, "not datetime64", thrustle.sort, np.zeros(2, "M8[s]"))

    def test_subclasses(self):
        assert_array_equal(
            thrustle.sort(np.array([[3, 1, 2]]).view(np.matrix), axis=None), [1, 2, 3]
        )
        masked = np.ma.array([3, 1, 2], mask=[0, 1, 0])
        self.assertRaisesRegex(TypeError, "MaskedArray", thrustle.sort, masked)


class TorchOnCpu(Checks, unittest.TestCase):
    device = "cpu"

    @classmethod
    def setUpClass(cls):
        cls.torch = needed("torch", lambda torch: cls.device == "cpu" or torch.cuda.is_available())

    def to(self, array):
        if array.dtype == BF16:
            return self.to(array.view("i2")).view(self.torch.bfloat16)
        return self.torch.tensor(array, device=self.device)

    def back(self, tensor):
        if tensor.dtype == self.torch.bfloat16:
            return self.back(tensor.view(self.torch.int16)).view(BF16)
        return tensor.cpu().numpy()

    def test_gradients(self):
        x = self.to(np.array([[3.0, 1.0, 2.0], [4.0, 6.0, 5.0]])).requires_grad_()
        weights = self.to(np.array([1.0, 10.0, 100.0]))
        ((thrustle.sort(x) * weights).sum() + thrustle.topk(x, 1)[0].sum()).backward()
        assert_array_equal(self.back(x.grad), [[101, 1, 10], [1, 101, 10]])
        self.assertRaisesRegex(ValueError, "gradient", thrustle.unique, x)

    def test_other_devices_are_named(self):
        self.assertRaisesRegex(
            ValueError, "meta", thrustle.sort, self.torch.empty(2, device="meta")
        )
        self.assertRaisesRegex(
            ValueError, "numpy", thrustle.sort_by_key, self.to(np.ones(1)), np.ones(1)
        )


class TorchOnGpu(TorchOnCpu):
    device = "cuda"

    def test_a_busy_stream(self):
        torch, stream = self.torch, self.torch.cuda.Stream()
        with torch.cuda.stream(stream):
            x = torch.zeros(1 << 20, dtype=torch.int32, device="cuda")
            numbers = torch.arange(1 << 20, dtype=torch.int32, device="cuda")
            backwards = numbers.flip(0)
            # After this, the kernels are loaded and PyTorch has cached the memory, so CUDA need not wait.
            self.queue_each(x)
            torch.cuda._sleep(1 << 32)
            slept = stream.record_event()
            found = self.queue_each(x.copy_(backwards)[1:])
            self.assertFalse(slept.query(), "a call has waited")
            self.assertTrue(torch.equal(found, numbers[:-1]))

    def queue_each(self, x):
        thrustle.topk(x, 9)
        thrustle.lexsort([x, x])
        thrustle.sort_by_key(x, x)
        thrustle.searchsorted(x, x)
        return thrustle.sort(x)

    def test_a_graph(self):
        torch, graph, stream = self.torch, self.torch.cuda.CUDAGraph(), self.torch.cuda.Stream()
        with torch.cuda.stream(stream):
            x = torch.zeros(50_000, dtype=torch.int64, device="cuda")
            self.queue_each(x)
        with torch.cuda.graph(graph, stream=stream):
            found = self.queue_each(x[1:])
        for seed in range(2):
            array = np.random.default_rng(seed).permutation(50_000)
            x.copy_(self.to(array))
            graph.replay()
            assert_array_equal(self.back(found), np.sort(array[1:]))

    def test_one_shape_at_any_address(self):
        array = draw(np.random.default_rng(3), (300_008,), np.dtype("u1"))
        for dtype in ("u1", "i2", "f4"):
            x = self.to(array.astype(dtype))
            for start in (0, 1, 4):
                part, expected = x[start:][:300_000], array[start:][:300_000].astype(dtype)
                assert_array_equal(self.back(self.queue_each(part)), np.sort(expected))
                self.same(thrustle.unique(part), np.unique(expected), x)

    def test_a_full_gpu(self):
        endless = self.torch.zeros(1, device="cuda").expand(1 << 40)
        self.assertRaises(MemoryError, thrustle.sort, endless)


class CuPy(Checks, unittest.TestCase):
    dtypes = DTYPES[:-1]

    @classmethod
    def setUpClass(cls):
        cls.cupy = needed("cupy", lambda cupy: cupy.cuda.is_available())
        cls.to, cls.back = staticmethod(cls.cupy.asarray), staticmethod(cls.cupy.asnumpy)

    def test_another_stream(self):
        cupy = self.cupy
        with cupy.cuda.Stream(non_blocking=True):
            x = cupy.arange(1 << 24)[::-1].copy()
            for _ in range(200):
                x += 1
            assert_array_equal(thrustle.sort(x).get(), np.arange(1 << 24) + 200)

    def test_a_full_gpu(self):
        self.assertRaises(
            MemoryError, thrustle.sort, self.cupy.broadcast_to(self.cupy.zeros(1), 1 << 40)
        )


class JaxOnCpu(Checks, unittest.TestCase):
    platform = "cpu"
    # JAX compiles each of its own operations anew for each shape and dtype.
    shapes = ((0,), (777,), (5, 300), (3, 0))

    @classmethod
    def setUpClass(cls):
        cls.jax = needed("jax", lambda jax: jax.devices(cls.platform))

    def to(self, array):
        return self.jax.device_put(array, self.jax.devices(self.platform)[0])

    back = staticmethod(np.asarray)

    def test_tracers_are_refused(self):
        traced = self.jax.grad(lambda x: thrustle.sort(x)[0])
        self.assertRaisesRegex(TypeError, "outside jit", traced, self.to(np.ones(2)))


class JaxOnGpu(JaxOnCpu):
    platform = "gpu"

    def test_a_producer_that_is_not_done(self):
        x = self.to(np.arange(1 << 24)[::-1].copy())
        for _ in range(200):
            x = x + 1
        assert_array_equal(thrustle.sort(x), np.arange(1 << 24) + 200)
