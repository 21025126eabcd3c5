"""JAX's arrays, by themselves and under its transforms."""

import unittest

import numpy as np
import thrustle
from checks import Checks
from numpy.testing import assert_array_equal
from support import needed


class JaxOnCpu(Checks, unittest.TestCase):
    platform = "cpu"
    # JAX compiles each of its own operations anew for each shape and dtype.
    shapes = ((0,), (777,), (5, 300), (3, 0))
    pair_step = 11

    @classmethod
    def setUpClass(cls):
        cls.jax = needed("jax", lambda jax: jax.devices(cls.platform))

    def to(self, array):
        return self.jax.device_put(array, self.jax.devices(self.platform)[0])

    back = staticmethod(np.asarray)

    def is_contiguous(self, array):
        return True

    def setUp(self):
        self.enterContext(self.jax.default_device(self.jax.devices(self.platform)[0]))

    def test_out(self):
        x = self.to(np.ones(2))
        self.assertRaisesRegex(TypeError, "immutable", thrustle.sort, x, out=x)

    def pairs(self):
        """Functions of two vectors, as ours and as JAX's."""
        jnp, lax = self.jax.numpy, self.jax.lax

        def by_halves(x):
            return jnp.concatenate([jnp.sort(x[:2]), jnp.sort(x[2:])])

        return [
            (lambda x, y: thrustle.sort(x), lambda x, y: jnp.sort(x)),
            (lambda x, y: y[thrustle.argsort(x)], lambda x, y: y[jnp.argsort(x)]),
            (lambda x, y: sum(thrustle.topk(x, 3)), lambda x, y: sum(lax.top_k(x, 3))),
            (
                lambda x, y: sum(thrustle.sort_by_key(x, y)),
                lambda x, y: sum(lax.sort_key_val(x, y)),
            ),
            (
                lambda x, y: x * thrustle.lexsort([x, y > 0]),
                lambda x, y: x * jnp.lexsort([x, y > 0]),
            ),
            (
                lambda x, y: y * thrustle.searchsorted(thrustle.sort(x), y),
                lambda x, y: y * jnp.searchsorted(jnp.sort(x), y),
            ),
            (lambda x, y: thrustle.sort(x, offsets=[0, 2, 6]), lambda x, y: by_halves(x)),
            (lambda x, y: thrustle.topk(x, 1, offsets=[0, 6])[0][0], lambda x, y: x.max()[None]),
        ]

    def test_transforms(self):
        jax = self.jax
        x, y = (self.to(it) for it in np.random.default_rng(8).normal(size=(2, 4, 6)))

        def loss(function):
            return lambda x, y: (function(x, y).cumsum() ** 2).sum()

        def transformed(function):
            return [
                function(x[0], y[0]),
                jax.vmap(function, (0, None))(x, y[0]),
                jax.vmap(function, (None, 1))(x[0], y.T),
                jax.vmap(jax.vmap(function, (0, None)), (None, 0))(x, y),
                *jax.vmap(jax.grad(loss(function), (0, 1)))(x, y),
                jax.grad(lambda x: jax.vmap(loss(function))(x, y).sum())(x),
                jax.hessian(loss(function))(x[0], y[0]),
            ]

        for ours, theirs in self.pairs():
            found, expected = (jax.jit(transformed, static_argnums=0)(it) for it in (ours, theirs))
            for own, other in zip(found, expected, strict=True):
                np.testing.assert_allclose(own, other)

    def test_an_empty_batch_with_offsets(self):
        best = self.jax.vmap(lambda it: thrustle.topk(it, 3, offsets=[0, 2, 6])[0])
        self.assertEqual(best(self.to(np.zeros((0, 6)))).shape, (0, 2, 3))

    def test_narrow_dtypes(self):
        search = self.jax.jit(lambda x, y: thrustle.searchsorted(x, y, side="right"))
        self.assertEqual(search(self.to(np.array([0.1], "f4")), self.to(np.array(0.1))), 0)
        with self.jax.enable_x64(False):
            x = self.to(np.array([7, 5, 7], "u4"))
            found = self.jax.jit(thrustle.argsort)(x)
            self.assertEqual((found.dtype, found.tolist()), ("int32", [1, 0, 2]))
            self.assertEqual(thrustle.unique_counts(x).counts.tolist(), [1, 2])
            self.assertEqual(thrustle.searchsorted(x[1:], [-1, 5.5, 1e20]).tolist(), [0, 1, 2])

    def test_wide_integers_are_not_wrapped(self):
        with self.jax.enable_x64(False):
            x, wide = self.to(np.array([1], "i4")), np.array([2**32 + 1])
            self.assertRaisesRegex(ValueError, "does not fit", thrustle.searchsorted, x, wide)

    def test_gradients_of_sharded_arrays(self):
        jax, devices, rows = self.jax, self.jax.devices(self.platform), self.jax.P("rows")
        array = np.random.default_rng(10).normal(size=(2 * len(devices), 5))

        def gradient(pick, x):
            return jax.grad(lambda x, weight: pick(x, weight).sum(), (0, 1))(x, 2.0)

        def pick(x, weight):
            return weight * thrustle.sort(x)[:, 3:] * thrustle.topk(x, 2)[0]

        expected = gradient(pick, self.to(array))
        with jax.set_mesh(jax.make_mesh((len(devices),), ("rows",), devices=devices)):
            x = jax.device_put(array, rows)
            for sharded in (pick, jax.shard_map(pick, in_specs=(rows, jax.P()), out_specs=rows)):
                for own, other in zip(gradient(sharded, x), expected):
                    np.testing.assert_allclose(own, other)

    def test_a_concrete_array_inside_jit(self):
        x = self.to(np.array([3.0, 1.0, 3.0]))
        found = self.jax.jit(lambda y: (y + thrustle.sort(x), y + thrustle.unique(x)))(1.0)
        self.assertEqual([it.tolist() for it in found], [[2, 4, 4], [2, 4]])
        for transform in (self.jax.jit, self.jax.vmap):
            self.assertRaisesRegex(TypeError, "depends on the data", transform(thrustle.unique), x)

    def test_a_column_major_array(self):
        from jax.experimental.layout import Format, Layout

        array = np.random.default_rng(9).normal(size=(5, 7))
        x = self.jax.device_put(array, Format(Layout((1, 0)), self.to(array).sharding))
        assert_array_equal(thrustle.sort(x), np.sort(array))
        assert_array_equal(x, array)


class JaxOnGpu(JaxOnCpu):
    platform = "gpu"

    def test_a_producer_that_is_not_done(self):
        x = self.to(np.arange(1 << 24)[::-1].copy())
        for _ in range(200):
            x = x + 1
        assert_array_equal(thrustle.sort(x), np.arange(1 << 24) + 200)
