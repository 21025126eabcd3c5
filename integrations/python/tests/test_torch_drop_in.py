"""`thrustle.torch` against PyTorch itself, and every function under PyTorch's tracers and transforms."""

import io
import itertools
import subprocess
import sys
import unittest

import thrustle
from support import needed


def tensors_of(result):
    return result if isinstance(result, tuple) else [result]


class OnCpu(unittest.TestCase):
    device = "cpu"

    @classmethod
    def setUpClass(cls):
        global torch
        torch = needed("torch", lambda torch: cls.device == "cpu" or torch.cuda.is_available())
        needed("thrustle.torch")

    def setUp(self):
        torch.manual_seed(1)
        torch.compiler.reset()

    def random(self, *shape):
        return torch.randn(shape, dtype=torch.float64, device=self.device)

    def tied(self, *shape, dtype):
        x = (self.random(*shape) * 4).round()
        if dtype.is_floating_point:
            x = x.masked_fill(x == 3, torch.nan).masked_fill(x == -3, -torch.nan)
        return x.long().to(dtype) if dtype == torch.uint8 else x.to(dtype)

    def same(self, found, expected):
        self.assertIs(type(found), type(expected))
        torch.testing.assert_close(found, expected, rtol=0, atol=0, equal_nan=True)
        for own, other in zip(tensors_of(found), tensors_of(expected)):
            steps = zip(own.shape, own.stride(), other.stride())
            self.assertTrue(own.numel() == 0 or all(a == b for length, a, b in steps if length > 1))

    def inputs(self):
        for dtype in (torch.float32, torch.bfloat16, torch.float64, torch.uint8, torch.int64):
            x = self.tied(5, 6, 70, dtype=dtype)
            yield from (x, x.permute(2, 0, 1), x[:, ::2].mT, x[0, 0], x[0, 0, 0], x[0, :, :0])

    def test_sorts(self):
        for x, descending in itertools.product(self.inputs(), (False, True)):
            for dim, name in itertools.product(range(-1, x.ndim or 1), ("sort", "argsort")):
                expected = getattr(torch, name)(x, dim=dim, descending=descending, stable=True)
                # On CUDA, PyTorch itself puts some negative NaNs first, so the CPU gives the order.
                on_cpu = getattr(torch, name)(x.cpu(), dim=dim, descending=descending, stable=True)
                for tensor, values in zip(tensors_of(expected), tensors_of(on_cpu)):
                    tensor.copy_(values)
                self.same(getattr(thrustle.torch, name)(x, dim, descending), expected)

    def test_topk(self):
        for x, largest in itertools.product(self.inputs(), (False, True)):
            for dim in range(x.ndim or 1):
                k = min(3, x.shape[dim]) if x.ndim else 1
                found, expected = (it.topk(x, k, dim, largest) for it in (thrustle.torch, torch))
                self.assertIs(type(found), type(expected))
                self.same(found.values, expected.values)
                self.same(x.gather(dim, found.indices).contiguous(), expected.values)

    def test_unique(self):
        x = self.tied(40, 3, 2, dtype=torch.int32) % 2
        wide = x[:, :1, 0] * torch.arange(5000, device=self.device).eq(4500) + x[:, 1:2, 0]
        arguments = [(x, None), (x, 0), (x, -1), (x.bool(), None), (x[0, 0, 0], None), (wide, 0)]
        for (x, dim), inverse, counts in itertools.product(arguments, (False, True), (False, True)):
            found, expected = (
                it.unique(x, True, inverse, counts, dim) for it in (thrustle.torch, torch)
            )
            self.same(found, expected)
        nans = torch.tensor([torch.nan, 1, torch.nan], device=self.device)
        self.same(*(it.unique(nans, return_counts=True) for it in (thrustle.torch, torch)))

    def test_searchsorted(self):
        keys, needles = self.random(3, 50).float(), self.tied(3, 9, dtype=torch.float32)
        ordered, sorter = keys.sort()
        for arguments, options in [
            ((ordered, needles), {}),
            ((ordered[0], needles), {"side": "right", "out_int32": True}),
            ((keys, keys[:, :5].contiguous()), {"sorter": sorter, "right": True}),
            ((ordered[0].long(), 0.5), {}),
            ((ordered[0], 1), {}),
            ((ordered.long(), needles.double()), {}),
        ]:
            self.same(*(it.searchsorted(*arguments, **options) for it in (thrustle.torch, torch)))

    def test_out_and_errors(self):
        x, ours = self.random(4, 5), thrustle.torch
        out = x.new_empty(0), x.new_empty(0, dtype=torch.int64)
        self.assertIs(ours.topk(x, 2, out=out).indices, out[1])
        self.same(out, tuple(torch.topk(x, 2)))
        for error, words, call in [
            (IndexError, "dim", lambda: ours.sort(x, 2)),
            (TypeError, "dim", lambda: ours.sort(x, "name")),
            (TypeError, "input", lambda: ours.argsort([1])),
            (RuntimeError, "complex", lambda: ours.sort(x * 1j)),
            (RuntimeError, "k out of range", lambda: ours.topk(x, 6)),
            (RuntimeError, "out is of", lambda: ours.argsort(x, out=out[0])),
            (RuntimeError, "side", lambda: ours.searchsorted(x, x, side="left", right=True)),
            (RuntimeError, "sorter", lambda: ours.searchsorted(x, x, sorter=x.long() + 99)),
            (RuntimeError, "vmap", lambda: torch.vmap(ours.unique)(x)),
        ]:
            self.assertRaisesRegex(error, words, call)

    def pairs(self):
        """Functions of two vectors of six or more, as ours and as PyTorch's."""
        ours, cuts = thrustle.torch, torch.tensor([0, 2, 6], device=self.device)

        def by_halves(x):
            return torch.cat([x[:2].sort().values, x[2:6].sort().values, x[6:]])

        def lexsort(x, y):
            return x.argsort()[(y > 0)[x.argsort()].int().argsort(stable=True)]

        def with_module(function):
            return lambda x, y: function(ours, x, y), lambda x, y: function(torch, x, y)

        return [
            with_module(lambda it, x, y: it.sort(x, descending=True).values + it.sort(y).indices),
            with_module(lambda it, x, y: it.sort(torch.stack([x, y]).T, 0).values.flatten()),
            with_module(lambda it, x, y: y[it.argsort(x)]),
            with_module(
                lambda it, x, y: it.topk(x, x.shape[0] // 2).values * it.topk(y, 1).indices
            ),
            with_module(lambda it, x, y: y * it.searchsorted(x.sort().values, y.contiguous())),
            with_module(lambda it, x, y: y * it.searchsorted(x.sort().values.float(), 0.25)),
            (lambda x, y: thrustle.sort(x), lambda x, y: x.sort().values),
            (lambda x, y: y[thrustle.argsort(x)], lambda x, y: y[x.argsort()]),
            (lambda x, y: thrustle.topk(x, 3)[0], lambda x, y: x.topk(3).values),
            (lambda x, y: sum(thrustle.sort_by_key(x, y)), lambda x, y: (x + y)[x.argsort()]),
            (lambda x, y: x[thrustle.lexsort([x, y > 0])], lambda x, y: x[lexsort(x, y)]),
            (
                lambda x, y: y * thrustle.searchsorted(thrustle.sort(x), y.long()),
                lambda x, y: y * (x < y.long()[:, None]).sum(1),
            ),
            (lambda x, y: thrustle.sort(x, offsets=cuts), lambda x, y: by_halves(x)),
            (
                lambda x, y: thrustle.topk(x, 3, offsets=cuts)[0].exp().sum(1),
                lambda x, y: torch.stack([x[:2].exp().sum(), x[2:6].topk(3).values.exp().sum()]),
            ),
        ]

    def pairs_with_unique(self):
        return self.pairs() + [
            (lambda x, y: thrustle.unique(x), lambda x, y: x.sort().values),
            (
                lambda x, y: y * thrustle.unique_inverse(x)[1],
                lambda x, y: y * x.argsort().argsort(),
            ),
            (
                lambda x, y: thrustle.torch.unique(x > 0, return_counts=True)[1] * y[0],
                lambda x, y: torch.unique(x > 0, return_counts=True)[1] * y[0],
            ),
        ]

    def compare(self, transform, pairs):
        """Applies `transform` to both functions of each pair."""
        for number, (ours, theirs) in enumerate(pairs):
            with self.subTest(number):
                torch.testing.assert_close(transform(ours), transform(theirs))

    def check_traced(self, trace, pairs, lengths=(8,)):
        """Traces ours on some inputs, and runs it on others, with their gradients."""
        for number, (ours, theirs) in enumerate(pairs):
            with self.subTest(number):
                torch.compiler.reset()
                traced = trace(ours, (self.random(8), self.random(8)))
                for length in lengths:
                    x, y = (
                        self.random(length).requires_grad_(),
                        self.random(length).requires_grad_(),
                    )
                    results = [function(x, y) for function in (traced, theirs)]
                    torch.testing.assert_close(*results)
                    losses = (result.cumsum(0).square().sum() for result in results)
                    gradients = [
                        torch.autograd.grad(it, (x, y), materialize_grads=True) for it in losses
                    ]
                    torch.testing.assert_close(*gradients)

    def test_compile(self):
        def compiled(function, _):
            return torch.compile(function, fullgraph=True, dynamic=True, backend="aot_eager")

        self.check_traced(compiled, self.pairs_with_unique(), lengths=(8, 11))

    def test_a_length_that_depends_on_the_data(self):
        def best(x):
            return thrustle.torch.topk(x[x < 0], 2).values + thrustle.topk(x[x < 0], 2)[0]

        x = self.random(50)
        self.same(torch.compile(best, fullgraph=True, backend="aot_eager")(x), best(x))

    def test_inductor_keeps_the_rounding_of_needles(self):
        keys = torch.tensor([0.1, 0.2], device=self.device)
        search = torch.compile(
            lambda x: thrustle.searchsorted(x, 0.1, side="right"), fullgraph=True
        )
        self.assertEqual(search(keys), 0)

    def test_a_first_call_inside_compile(self):
        script = f"""import thrustle, torch
compiled = torch.compile(thrustle.sort, fullgraph=True, backend="eager")
assert compiled(torch.tensor([2, 1], device="{self.device}")).tolist() == [1, 2]"""
        subprocess.run([sys.executable, "-c", script], check=True)

    def test_export_and_a_saved_program(self):
        def exported(function, arguments):
            module = type("Call", (torch.nn.Module,), {"forward": lambda _, x, y: function(x, y)})
            saved = io.BytesIO()
            torch.export.save(torch.export.export(module(), arguments), saved)
            saved.seek(0)
            return torch.export.load(saved).module()

        self.check_traced(exported, self.pairs_with_unique())

    def test_the_flags_of_saved_programs_keep_their_meaning(self):
        x, ops = torch.tensor([2, torch.nan, 1, torch.nan], device=self.device), torch.ops.thrustle
        for found, expected in [
            (ops.sort([x], None, 0, 8), [[2, 0, 1, 3]]),
            (ops.sort([x], None, 0, 9), [[0, 2, 1, 3]]),
            (ops.top_k([x], None, 3, 15)[1:], [[1, 3, 0]]),
            (ops.sort_by_key([x[::2], x[::2]], None, 0, 4), [[1, 2], [1, 2]]),
            (ops.lexsort([x, x], None, 0, 8), [[2, 0, 1, 3]]),
            (ops.search([x[:2], x[:1]], None, 0, 136), [[1]]),
            (ops.unique([x], None, 0, 36)[1:], [[1, 1, 2]]),
            (ops.unique([x], None, 0, 84)[1:], [[1, 2, 0, 3]]),
        ]:
            self.assertEqual([it.tolist() for it in found], expected)
        self.assertEqual(ops.search([x, x], None, 0, 264)[0].dtype, torch.int32)

    def test_older_tracers(self):
        from torch.fx.experimental.proxy_tensor import make_fx

        self.check_traced(torch.jit.trace, self.pairs_with_unique(), lengths=(8, 11))
        self.check_traced(lambda function, inputs: make_fx(function)(*inputs), self.pairs())

    def test_vmap(self):
        x, y = self.random(4, 6), self.random(6, 4)
        self.compare(lambda it: torch.vmap(it, (0, 1))(x, y), self.pairs())
        self.compare(
            lambda it: torch.vmap(torch.vmap(it, (0, None)), (None, 1))(x, y), self.pairs()
        )
        best = torch.vmap(lambda it: thrustle.topk(it, 3, offsets=[0, 2, 6])[0])
        self.assertEqual(best(x[:0]).shape, (0, 2, 3))

    def test_derivatives(self):
        from torch.autograd import forward_ad

        x, y, batch = self.random(6), self.random(6), self.random(3, 6)

        def forward(function):
            with forward_ad.dual_level():
                duals = forward_ad.make_dual(x, y), forward_ad.make_dual(y, x)
                return tuple(forward_ad.unpack_dual(function(*duals)))

        def loss(function):
            return lambda x, y: function(x, y).cumsum(0).square().sum()

        self.compare(forward, self.pairs_with_unique())
        self.compare(lambda it: torch.func.jvp(it, (x, y), (y, x)), self.pairs_with_unique())
        self.compare(lambda it: torch.func.hessian(loss(it))(x, y), self.pairs())
        self.compare(
            lambda it: torch.vmap(torch.func.grad(loss(it), (0, 1)))(batch, -batch), self.pairs()
        )
        for check in (torch.autograd.gradcheck, torch.autograd.gradgradcheck):
            self.assertTrue(check(thrustle.sort, batch.requires_grad_()))

    def test_transforms_inside_compile(self):
        from torch.autograd import forward_ad

        def transformed(x, y):
            with forward_ad.dual_level():
                tangent = forward_ad.unpack_dual(thrustle.sort(forward_ad.make_dual(x, y))).tangent
            pushed = torch.func.jvp(thrustle.sort, (x,), (y,))[1]
            return tangent, pushed, torch.vmap(lambda it: thrustle.torch.sort(it).values)(x)

        x, y = self.random(3, 6), self.random(3, 6)
        found = torch.compile(transformed, fullgraph=True, backend="aot_eager")(x, y)
        moved = y.gather(1, x.argsort())
        self.same(found, (moved, moved, x.sort().values))

    def test_opcheck(self):
        from torch.utils._python_dispatch import TorchDispatchMode

        calls = {}

        class Recorder(TorchDispatchMode):
            def __torch_dispatch__(self, operator, types, arguments, options=None):
                if operator.namespace == "thrustle":
                    calls[operator, arguments[1] is None, arguments[3]] = arguments
                return operator(*arguments, **options)

        with Recorder():
            for ours, _ in self.pairs_with_unique():
                ours(self.random(8), self.random(8))
        self.assertEqual(len({operator for operator, *_ in calls}), 6)
        for (operator, *_), (arrays, *rest) in calls.items():
            arrays = [it.clone().requires_grad_(it.is_floating_point()) for it in arrays]
            with self.subTest(str(operator)):
                torch.library.opcheck(operator, (arrays, *rest))

    def test_a_compiled_sampler(self):
        def sampler(module):
            def sample(logits, draws):
                best, tokens = module.topk(logits, 50)
                totals = best.softmax(-1).cumsum(-1)
                return tokens.gather(-1, module.searchsorted(totals, draws * totals[:, -1:]))

            return sample

        mode = "reduce-overhead" if self.device == "cuda" else None
        compiled = torch.compile(sampler(thrustle.torch), fullgraph=True, mode=mode)
        for _ in range(4):
            arguments = self.random(8, 30_000), self.random(8, 1).sigmoid()
            self.same(compiled(*arguments), sampler(torch)(*arguments))


class OnGpu(OnCpu):
    device = "cuda"
