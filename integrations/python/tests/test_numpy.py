"""NumPy's arrays, and others in host memory."""

import importlib.metadata
import subprocess
import sys
import unittest

import numpy as np
import thrustle
from checks import Checks
from numpy.testing import assert_array_equal
from support import DTYPES, TIMES, needed


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class NumPy(Checks, unittest.TestCase):
    dtypes = DTYPES + TIMES
    to = back = staticmethod(np.asarray)

    def test_odd_memory(self):
        unaligned = np.frombuffer(b"\0" + np.array([3, 1, 2], "i4").tobytes(), "i4", offset=1)
        read_only = np.frombuffer(np.array([3, 1, 2]).tobytes(), int)
        for array in (unaligned, read_only, np.array([3, 1, 2], ">i4"), np.array([2, 1, 3])[::-1]):
            assert_array_equal(thrustle.sort(array), [1, 2, 3])

    def test_other_dtypes_are_named(self):
        self.assertRaisesRegex(TypeError, "not str", thrustle.sort, ["b", "a"])
        self.assertRaisesRegex(TypeError, "object", thrustle.sort_by_key, [1], np.array([None]))

    def test_subclasses(self):
        assert_array_equal(
            thrustle.sort(np.array([[3, 1, 2]]).view(np.matrix), axis=None), [1, 2, 3]
        )
        masked = np.ma.array([3, 1, 2], mask=[0, 1, 0])
        self.assertRaisesRegex(TypeError, "MaskedArray", thrustle.sort, masked)

    def test_values_of_any_plain_dtype(self):
        records = np.array([(1, 0.5), (2, 1.5)], "u1,f8")
        _, (words, moved) = thrustle.sort_by_key([9, 3], (["nine", "three"], records))
        self.assertEqual(
            (words.tolist(), moved.tolist()), (["three", "nine"], [(2, 1.5), (1, 0.5)])
        )

    def test_times_in_two_units(self):
        days = np.array(["2020-01-01", "2020-01-02", "NaT"], "M8[D]")
        hours = np.array(["2020-01-01T05", "NaT"], "M8[h]")
        assert_array_equal(thrustle.searchsorted(days, hours), [1, 2])
        self.assertEqual(thrustle.searchsorted(days, days[1], side="right"), 2)
        self.assertRaisesRegex(TypeError, "compared", thrustle.searchsorted, days, days - days)

    def test_lists_and_dlpack(self):
        for x in ([3, 1, 2], (3, 1, 2), OnlyDlpack(np.array([3, 9, 1, 9, 2])[::2])):
            assert_array_equal(thrustle.sort(x), [1, 2, 3])
        assert_array_equal(thrustle.sort_by_key([2, 1], [[1, 2], [3, 4]])[1], [[3, 4], [1, 2]])
        out = np.zeros(3, int)
        thrustle.argsort([3, 1, 2], out=OnlyDlpack(out))
        assert_array_equal(out, [1, 2, 0])
        self.assertRaisesRegex(TypeError, "list", thrustle.sort, [2, 1], out=[0, 0])

    def test_pandas(self):
        table = needed("pandas").DataFrame({"a": [2, 1, 2], "b": [0.5, 3.0, 0.25]}, index=[7, 8, 9])
        assert_array_equal(thrustle.lexsort([table.b, table.a]), [1, 2, 0])
        assert_array_equal(thrustle.searchsorted(thrustle.sort(table.b), table.a), [2, 2, 2])

    def test_rocm_is_named(self):
        array = OnlyDlpack(np.ones(1))
        array.__dlpack_device__ = lambda: (10, 0)
        self.assertRaisesRegex(ValueError, "ROCm", thrustle.sort, array)

    def test_the_package(self):
        self.assertEqual(thrustle.__version__, importlib.metadata.version("thrustle"))
        files = {file.name for file in importlib.metadata.files("thrustle")}
        self.assertLessEqual({"LICENSE-MIT", "LICENSE-APACHE"}, files)
        script = "import sys, thrustle; thrustle.sort([1]); sys.exit('torch' in sys.modules)"
        subprocess.run([sys.executable, "-c", script], check=True)
