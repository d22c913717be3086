"""The functions under JAX's jit, derivatives and vmap."""

from functools import partial

import numpy as np
import pytest
import scipy.fft
from cases import KINDS, ON_GPU, calls
from harness import assert_close, random_array

import weft

jax = pytest.importorskip("jax")
check_grads = pytest.importorskip("jax.test_util").check_grads
jnp = jax.numpy
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_device", jax.devices("gpu" if ON_GPU else "cpu")[0])


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_values_and_derivatives(name, options):
    for array, arguments in calls(name, options):
        function, x = partial(getattr(weft, name), **arguments), jnp.asarray(array)
        result = function(x)
        assert isinstance(result, jax.Array)
        assert_close(np.asarray(result), getattr(scipy.fft, name)(array, **arguments))
        check_grads(function, (x,), order=2)


def energy(x, fft=weft):
    return jnp.sin(fft.irfft2(abs(fft.rfft2(x)) ** 2, s=x.shape[-2:])).sum()


def test_jit_grad_and_vmap_together():
    x = jnp.asarray(random_array((4, 3, 5)))
    own, expected = (
        jax.jit(jax.vmap(jax.grad(partial(energy, fft=fft)), 1))(x) for fft in (weft, jnp.fft)
    )
    np.testing.assert_allclose(own, expected, atol=1e-9)


def test_program_calls_the_library_itself():
    text = jax.jit(weft.fft).lower(jnp.ones(8)).as_text()
    assert "custom_call @weft_transform" in text
    assert "callback" not in text


def test_layouts_types_and_empty_arrays():
    array = random_array((4, 6), "f4")
    assert_close(np.asarray(jax.jit(lambda x: weft.rfft(x.T))(array)), scipy.fft.rfft(array.T))
    assert weft.rfft(jnp.ones(4, jnp.bfloat16)).dtype == np.complex64
    assert weft.rfft(jnp.arange(3), 4).tolist() == [3, -2 - 1j, 1]
    assert weft.rfft(jnp.ones((0, 8))).shape == (0, 5)
    assert jax.jit(weft.fftshift)(jnp.arange(3)).tolist() == [2, 0, 1]
    with jax.disable_jit():
        assert weft.fft(jnp.ones(4))[0] == 4
    with jax.enable_x64(False):
        assert weft.fft(jnp.arange(4)).tolist() == [6, -2 + 2j, -2, -2 - 2j]


def test_plan_takes_its_arrays():
    array = random_array((4, 6))
    plan = weft.Plan(None, (4, 6), float, device="gpu" if ON_GPU else "cpu")
    result = plan.forward(jnp.asarray(array))
    assert isinstance(result, jax.Array)
    assert_close(np.asarray(result), np.fft.rfft2(array))
