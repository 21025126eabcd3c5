"""The package's functions on PyTorch's tensors."""

import unittest
import unittest.mock

import numpy as np
import thrustle
from checks import Checks
from numpy.testing import assert_array_equal
from support import BF16, draw, needed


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

    def is_contiguous(self, tensor):
        return tensor.is_contiguous()

    def test_gradients(self):
        x = self.to(np.array([[3.0, 1.0, 2.0], [4.0, 6.0, 5.0]])).requires_grad_()
        weights = self.to(np.array([1.0, 10.0, 100.0]))
        ((thrustle.sort(x) * weights).sum() + thrustle.topk(x, 1)[0].sum()).backward()
        assert_array_equal(self.back(x.grad), [[101, 1, 10], [1, 101, 10]])

    def test_subclasses_with_no_memory_are_named(self):
        torch, x = self.torch, self.to(np.array([3.0, 1.0]))

        class Wrapper(torch.Tensor):
            @classmethod
            def __torch_dispatch__(cls, function, types, arguments, options=None):
                raise AssertionError(function)

        wrapper = torch.Tensor._make_wrapper_subclass(Wrapper, (2,), device=x.device)
        self.assertRaisesRegex(TypeError, "Wrapper", thrustle.sort, wrapper)
        self.assertRaisesRegex(TypeError, "Wrapper", thrustle.sort_by_key, x, wrapper)
        masked = torch.masked.masked_tensor(x, x > 2)
        self.assertRaisesRegex(TypeError, "MaskedTensor", thrustle.argsort, masked)
        self.assertRaisesRegex(TypeError, "sparse", thrustle.sort, x.to_sparse())
        freed = x.clone()
        freed.untyped_storage().resize_(0)
        self.assertRaisesRegex(ValueError, "no memory", thrustle.sort, freed)

    def test_subclasses_and_lazy_views(self):
        class Tagged(self.torch.Tensor):
            pass

        x = self.to(np.array([1 + 3j, 2 + 1j]))
        assert_array_equal(self.back(thrustle.sort(x.imag.as_subclass(Tagged))), [1, 3])
        assert_array_equal(self.back(thrustle.sort(x.conj().imag)), [-3, -1])
        assert_array_equal(self.back(thrustle.sort_by_key(x.imag, x.conj())[1]), [2 - 1j, 1 - 3j])

    def test_other_devices_are_named(self):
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
        thrustle.sort_by_key(x, [x, x])
        thrustle.searchsorted(x, x)
        return thrustle.sort(x)

    def test_a_graph(self):
        torch, graph, stream = self.torch, self.torch.cuda.CUDAGraph(), self.torch.cuda.Stream()
        with torch.cuda.stream(stream):
            x = torch.zeros(50_000, dtype=torch.int64, device="cuda")
            self.queue_each(x)
        torch.cuda.synchronize()
        with torch.cuda.graph(graph):
            found = self.queue_each(x[1:])
        for seed in range(2):
            array = np.random.default_rng(seed).permutation(50_000)
            x.copy_(self.to(array))
            graph.replay()
            assert_array_equal(self.back(found), np.sort(array[1:]))

    def test_offsets_in_a_graph_and_no_unique(self):
        torch, graph = self.torch, self.torch.cuda.CUDAGraph()
        x, offsets = self.to(np.arange(6)[::-1].copy()), self.to(np.array([0, 2, 6]))
        thrustle.sort(x, offsets=offsets), thrustle.unique(x)
        with torch.cuda.graph(graph):
            found = thrustle.sort(x, offsets=offsets)
            self.assertRaisesRegex(RuntimeError, "depends on the data", thrustle.unique, x)
        for cuts, expected in [([0, 4, 6], [2, 3, 4, 5, 0, 1]), ([-7, 99, 3], range(6))]:
            offsets.copy_(self.to(np.array(cuts)))
            graph.replay()
            assert_array_equal(self.back(found), expected)

    def test_graphed_callables(self):
        def loss(x):
            return thrustle.topk(x, 1)[0].sum() + 10 * thrustle.sort(x)[0]

        graphed = self.torch.cuda.make_graphed_callables(
            loss, (self.to(np.ones(3)).requires_grad_(),)
        )
        x = self.to(np.array([2.0, 3.0, 1.0])).requires_grad_()
        graphed(x).backward()
        assert_array_equal(self.back(x.grad), [0, 1, 10])

    def test_rocm_is_named(self):
        x = self.to(np.ones(2))
        with unittest.mock.patch.object(self.torch.version, "hip", "6.0"):
            self.assertRaisesRegex(ValueError, "ROCm", thrustle.sort, x)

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
