"""CuPy's and Numba's arrays, and those that have only a protocol."""

import unittest

import numpy as np
import thrustle
from checks import Checks
from numpy.testing import assert_array_equal
from support import DTYPES, TIMES, needed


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


class Numba(Checks, unittest.TestCase):
    dtypes = DTYPES[:-1] + TIMES
    pair_step = 5

    @classmethod
    def setUpClass(cls):
        cls.cuda = needed("numba.cuda", lambda cuda: cuda.is_available())

    def to(self, array):
        return self.cuda.to_device(array)

    def back(self, array):
        return array.copy_to_host()

    def is_contiguous(self, array):
        return array.size == 0 or array.is_c_contiguous()

    def transposed(self, array):
        return array.T if isinstance(array, np.ndarray) else self.to(self.back(array).T)

    def test_records(self):
        records = np.array([(1, 0.5), (2, 1.5)], np.dtype("u1,f8", align=True))
        _, moved = thrustle.sort_by_key(self.to(np.array([9, 3])), self.to(records))
        assert_array_equal(self.back(moved), records[::-1])


class Protocols(unittest.TestCase):
    """Hides CuPy's and PyTorch's arrays behind one protocol."""

    @classmethod
    def setUpClass(cls):
        cls.cupy = needed("cupy", lambda cupy: cupy.cuda.is_available())

    def hidden(self, array):
        for names in (["__cuda_array_interface__"], ["__dlpack__", "__dlpack_device__"]):
            members = {name: property(lambda _, name=name: getattr(array, name)) for name in names}
            yield type("Hidden", (), members)()

    def test_any_strides(self):
        array = np.random.default_rng(7).integers(0, 99, (7, 8, 9)).astype("i2")
        whole = self.cupy.asarray(array)
        for view in (
            lambda a: a,
            lambda a: a[::-1, 2::3],
            lambda a: a.transpose(2, 0, 1)[..., ::-2],
        ):
            for x in self.hidden(view(whole)):
                for axis in (0, 1, 2, None):
                    found = thrustle.sort(x, axis=axis)
                    self.assertIsInstance(found, thrustle.DeviceArray)
                    for back in (self.cupy.asarray(found), self.cupy.from_dlpack(found)):
                        assert_array_equal(back.get(), np.sort(view(array), axis))
        for x in self.hidden(self.cupy.broadcast_to(whole[0, 0], (3, 9))):
            assert_array_equal(thrustle.sort(x), np.sort(array[[0, 0, 0], 0]))

    def test_out_and_another_stream(self):
        cupy = self.cupy
        for protocol in range(2):
            with cupy.cuda.Stream(non_blocking=True):
                x = cupy.arange(1 << 24)[::-1].copy()
                for _ in range(200):
                    x += 1
                hidden = list(self.hidden(x))[protocol]
                self.assertIs(thrustle.sort(hidden, out=hidden), hidden)
                assert_array_equal(x.get(), np.arange(1 << 24) + 200)

    def test_bfloat16_through_dlpack(self):
        torch = needed("torch")
        x = torch.tensor([3.0, -1.0, 2.0], dtype=torch.bfloat16, device="cuda")
        found = torch.from_dlpack(thrustle.sort(list(self.hidden(x))[1]))
        self.assertEqual((found.dtype, found.tolist()), (torch.bfloat16, [-1, 2, 3]))
