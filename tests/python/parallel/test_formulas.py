"""Formulas, their variables, and the tridiagonal solve. WEFT_TEST_DEVICE=gpu runs them there."""

import copy
import os
from functools import partial

import numpy as np
import pytest
import scipy.fft
from formulas import DEVICE, by_numpy, on_device, open_grid, plan_of, random_formula, run_on_part
from harness import random_array
from mpi4py import MPI

import weft

comm = MPI.COMM_WORLD
SHAPE = (6, 5, 8)
SEEDS = int(os.environ.get("WEFT_TEST_SEEDS", 120 if DEVICE == "cpu" else 12))


def check(plan, whole, expected, roundings=100):
    result = run_on_part(plan, whole)
    assert np.iscomplexobj(result) == np.iscomplexobj(expected)
    tolerance = roundings * np.finfo(result.dtype).eps * abs(expected).max()
    part = expected[..., *plan.output_layout.box.slices]
    np.testing.assert_allclose(result, part, 0, tolerance)


def frequencies(shape):
    return [np.fft.fftfreq(n, 1 / n).round() for n in shape]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_formula(seed):
    rng = np.random.default_rng(seed)
    shape = [(300,), (5, 37), (9, 4, 19), (3, 2, 5, 4), (40, 33), (3, 700)][rng.integers(6)]
    dtype, batch = rng.choice(["c8", "c16", "c16"]), int(rng.integers(1, 4))
    site, axes = ["load", "store", "middle"][seed % 3], tuple(range(1, len(shape) + 1))
    names = open_grid("i", map(np.arange, shape)) | {"n0": shape[0]}
    names |= {"batch": np.arange(batch).reshape(-1, *[1] * len(shape))}
    names |= {} if site == "load" else open_grid("k", frequencies(shape))
    text = random_formula(rng, list(names), ["a", "r"], ["v", "v", "c", "g"])
    options = {"batch": batch, "norm": "ortho", "threads": int(rng.integers(1, 3))}
    formula = weft.Formula(text, a=0.0, c=0j, r=np.float64, g=np.dtype(dtype))
    if site == "middle":
        plan = plan_of(weft.Convolution, comm, shape, dtype, [formula], **options)
    else:
        forward = weft.Operations(**{site: [formula]})
        plan = plan_of(weft.Plan, comm, shape, dtype, forward=forward, **options)
    layout = getattr(plan, {"load": "input", "store": "output"}.get(site, site) + "_layout")
    r, g = random_array(shape[-1:], seed=1), random_array((batch, *shape), dtype, 2)
    own_r, own_g = r[layout.box.slices[-1]], g[:, *layout.box.slices]
    plan.set(a=0.3, c=1 - 0.5j, r=on_device(own_r), g=on_device(own_g))

    whole = random_array((batch, *shape), dtype)
    v = whole.astype(complex)
    v = v if site == "load" else np.fft.fftn(v, axes=axes, norm="ortho")
    expected = np.zeros(v.shape) + by_numpy(text, v=v, a=0.3, c=1 - 0.5j, r=r, g=g, **names)
    if site != "store":
        expected = (np.fft.fftn if site == "load" else np.fft.ifftn)(
            expected, axes=axes, norm="ortho"
        )
    result = run_on_part(plan, whole)
    assert np.iscomplexobj(result) == np.iscomplexobj(expected), text
    tolerance = 2000 * np.finfo(dtype).eps * max(abs(expected).max(), 1)
    part = expected[:, *plan.output_layout.box.slices]
    np.testing.assert_allclose(result, part, 0, tolerance, err_msg=text)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_special_values_are_numpys(dtype):
    large = np.finfo(dtype).max / 4
    v = np.array(
        [0, -1, 1, 1e-42, 100, -800, 800, 1e6, large, -large, np.inf, -np.inf, np.nan], dtype
    )
    texts = ["exp(v)", "log(v)", "sin(v)", "1 / v", "minimum(v, 1)", "maximum(1, v)", "sign(v)"]
    texts += ["hypot(v, v)", "v != v", "where(v, 1, 2)", "v ** 0.5"]
    formula = weft.Formula("v = v0\n" + ", ".join(texts))
    plan = plan_of(weft.Convolution, None, len(v), dtype, [formula], kinds="none", batch=1)
    with np.errstate(all="ignore"):
        expected = [by_numpy(text, v=v) for text in texts]
    np.testing.assert_allclose(
        run_on_part(plan, v[None]), expected, 20 * np.finfo(dtype).eps, 1e-37
    )


def test_wavenumbers_of_every_kind():
    kinds, shape = ("dct2", "dst1", "fft", "dct4", "rfft"), (4, 3, 12, 2, 9)
    options = {"kinds": kinds, "modes": (4, 3, 7, 2, 6), "origin": (0, 0, -3, 0, 0)}
    store = weft.Formula("k0 + 10 * k1 + 100 * k2 + 1e3 * k3 + 1e4 * k4 + 1j * i2")
    plan = plan_of(weft.Plan, comm, shape, float, forward=weft.Operations(store=[store]), **options)
    k, box = np.ix_(*map(plan.wavenumbers, range(5))), plan.output_layout.box
    i2 = np.arange(box.lower[2], box.upper[2])[:, None, None]
    expected = sum(10**axis * k[axis] for axis in range(5)) + 1j * i2
    assert plan.forward(plan.make_input()).tolist() == expected.tolist()


def test_poisson_with_names_comments_and_chained_comparisons():
    text = """
        squared = (k0**2 + k1**2 +  # a bracket goes on
                   k2**2)
        where(0 < squared <= 20 and not k2 == 1, -v / squared, 0);
    """
    plan = plan_of(weft.Convolution, comm, SHAPE, float, [weft.Formula(text)], norm="backward")
    k = np.ix_(*frequencies(SHAPE[:2]), np.arange(5))
    squared, whole = sum(each**2 for each in k), random_array(SHAPE)
    green = -1.0 * ((squared > 0) & (squared <= 20) & (k[2] != 1)) / np.maximum(squared, 1)
    check(plan, whole, scipy.fft.irfftn(scipy.fft.rfftn(whole) * green, SHAPE))


def test_convolution_tells_its_wavenumbers_and_takes_factors_later():
    formula = weft.Formula("v * blur", blur=float)
    plan = plan_of(weft.Convolution, comm, SHAPE, float, [formula], norm="backward")
    whole = random_array(SHAPE)
    with pytest.raises(weft.InvalidArgumentError, match="'blur' has not been set"):
        run_on_part(plan, whole)
    plan.set(blur=on_device(np.ones((2, 2, 2) if comm.rank == 0 else 1)))
    with pytest.raises(weft.InvalidArgumentError, match=r"'blur' has shape \(2, 2, 2\)"):
        run_on_part(plan, whole)
    plan.set(blur=on_device(np.exp(-abs(sum(np.ix_(*map(plan.wavenumbers, range(3))))))))
    blur = np.exp(-abs(sum(np.ix_(*frequencies(SHAPE[:2]), np.arange(5)))))
    check(plan, whole, scipy.fft.irfftn(scipy.fft.rfftn(whole) * blur, SHAPE))
    assert comm.allreduce(np.prod([plan.weights(axis).sum() for axis in range(3)])) == whole.size


def test_cross_product_of_six_fields_gives_three():
    cross = weft.Formula("v1 * v5 - v2 * v4, v2 * v3 - v0 * v5, v0 * v4 - v1 * v3")
    options = {"domain": "physical", "batch": 6, "norm": "backward"}
    plan = plan_of(
        weft.Convolution, comm, SHAPE, float, [cross, weft.Formula("v * batch")], **options
    )
    fields, axes = random_array((6, *SHAPE)), (1, 2, 3)
    product = np.cross(fields[:3], fields[3:], axis=0) * np.arange(3).reshape(3, 1, 1, 1)
    check(plan, scipy.fft.rfftn(fields, axes=axes), scipy.fft.rfftn(product, axes=axes))
    assert plan.wavenumbers(2).tolist() == list(range(5))[plan.input_layout.box.slices[2]]


def test_gradient_of_one_field_gives_three():
    gradient = weft.Formula("1j * k0 * v0, 1j * k1 * v0, 1j * k2 * v0")
    plan = plan_of(weft.Convolution, comm, SHAPE, complex, [gradient], batch=1, norm="backward")
    whole = random_array((1, *SHAPE), "c16")
    parts = [np.fft.ifftn(1j * k * np.fft.fftn(whole[0])) for k in np.ix_(*frequencies(SHAPE))]
    check(plan, whole, np.array(parts))


def test_indices_that_a_float_would_round_are_exact():
    load = weft.Operations(load=[weft.Formula("i0 % 2")])
    plan = plan_of(weft.Plan, None, 6, "f4", kinds="none", origin=2**30, forward=load)
    assert plan.forward(plan.make_input()).tolist() == [0, 1] * 3


def test_set_reaches_every_formula_and_copies():
    steps = weft.Operations(load=[weft.Formula("v * a", a=2)], store=[weft.Formula("v + a", a=3)])
    plan = plan_of(weft.Plan, None, 4, complex, forward=steps)
    assert run_on_part(plan, np.ones(4))[0] == 11
    plan.set(a=5)
    assert run_on_part(plan, np.ones(4))[0] == run_on_part(copy.copy(plan), np.ones(4))[0] == 25
    for wrong, cause in [
        ({"b": 1}, "no variable 'b'"),
        ({"a": 1j}, "is a real number, not a comp"),
    ]:
        with pytest.raises(weft.InvalidArgumentError, match=cause):
            plan.set(**wrong)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("v * exp(-kk)", "unknown name 'kk', at position 10"),
        ("v * (1 + 2", r"ends where it needs '\)', at position 11"),
        ("x = 1\nv * 2 ^ x", r"a power is written \*\*, at line 2, position 7"),
        ("v * (k0 > 0 & k1 > 0)", "put each comparison in brackets, at position 13"),
        ("v < 1", "applies '<' to a complex value, at position 3"),
        ("where(v, 1)", "gives 'where' 2 arguments in place of 3"),
        ("v * k3", "names axis 3, but the axes are 0 to 2"),
        ("v1", "names field 1, but the batch has 1"),
        ("v, v", "works on all fields at once"),
        ("2v", "has '2v' where it needs a value"),
        ('v"); exit(1); ("', "has '\"' where it needs its end"),
        ("", "ends where it needs a value"),
        pytest.param("(" * 65 + "v" + ")" * 65, "nests deeper than 64", id="deep"),
        pytest.param("v" + " + v" * 2048, "the limit is 8192", id="long"),
        pytest.param("v" + "*v" * 1000, "more than 4096 real operations", id="large"),
    ],
)
def test_mistake_is_refused_with_its_position(text, cause):
    formula = weft.Formula(text)
    with pytest.raises(weft.InvalidArgumentError, match=cause):
        plan_of(weft.Convolution, comm, SHAPE, float, [formula])


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (weft.Formula("v * 1j"), "gives a complex value where a real one is needed"),
        (weft.Formula("v * k0"), "wavenumber on the physical side"),
        (weft.Formula("v0"), "only the middle of a convolution"),
        (weft.Formula("v", k0=1), "cannot have a variable 'k0'"),
        (weft.Formula("v * g", g=np.int32), "float32, float64, complex64 or complex128 for 'g'"),
        (weft.Formula("v * g", g=[1, 2]), "must be a number, an array or a dtype"),
        (weft.Tridiagonal(0, [1] * 6, [1] * 6, [1] * 6), "only the middle of a convolution"),
    ],
)
def test_what_a_load_cannot_do(operation, cause):
    with pytest.raises(weft.InvalidArgumentError, match=cause):
        plan_of(weft.Plan, comm, SHAPE, float, forward=weft.Operations(load=[operation]))


@pytest.mark.skipif(comm.size == 1, reason="it needs several ranks")
def test_ranks_must_agree_on_the_text():
    with pytest.raises(weft.InvalidArgumentError, match="disagree"):
        plan_of(weft.Convolution, comm, SHAPE, float, [weft.Formula(f"v * {comm.rank}")])


@pytest.mark.parametrize(
    ("axis", "dtype", "kind"), [(0, "f8", "fft"), (1, "c8", "fft"), (2, "f8", "dct2")]
)
def test_tridiagonal_solve(axis, dtype, kind):
    shape, others = (11, 19, 10), [other for other in range(3) if other != axis]
    lower, diagonal, upper = random_array((3, shape[axis])) / 4 + [[1], [-3], [1]]
    shift = weft.Formula(f"-a * (k{others[0]}**2 + k{others[1]}**2) - batch", a=0.1)
    solve = weft.Tridiagonal(axis, lower, diagonal, upper, shift)
    middle = [weft.Scale(2), solve, weft.Formula("v0 + v1, v0 - v1")] if axis == 1 else [solve]
    kinds = ["none" if each == axis else kind for each in range(3)]
    plan = plan_of(weft.Convolution, comm, shape, dtype, middle, kinds=kinds, batch=2, norm="ortho")

    whole = random_array((2, *shape), dtype)
    there, back = (getattr(scipy.fft, way + kind[:3] + "n") for way in ("", "i"))
    lines = there(np.moveaxis(whole, axis + 1, 3).astype(complex), axes=(1, 2))
    k = [frequencies([n])[0] if kind == "fft" else np.arange(n) / 2 for n in lines.shape[1:3]]
    shifts = -0.1 * (k[0][:, None] ** 2 + k[1] ** 2) - np.arange(2)[:, None, None]
    matrix = np.diag(lower[1:], -1) + np.diag(diagonal) + np.diag(upper[:-1], 1)
    matrices = matrix + shifts[..., None, None] * np.eye(shape[axis])
    x = back(np.linalg.solve(matrices, lines[..., None])[..., 0], axes=(1, 2))
    x = 2 * np.array([x[0] + x[1], x[0] - x[1]]) if axis == 1 else x.real
    check(plan, whole, np.moveaxis(x, 3, axis + 1))


def test_singular_line_is_pinned_at_its_end():
    faces = np.r_[0, 1 + random_array((23,)) ** 2, 0]
    solve = weft.Tridiagonal(1, faces[:-1], -faces[:-1] - faces[1:], faces[1:], "-k0**2")
    plan = plan_of(weft.Convolution, comm, (4, 24), float, [solve], kinds="fft,none", norm="ortho")
    x = random_array((24,), seed=1)
    source = np.diff(faces * np.diff(x, prepend=0, append=0))
    check(plan, np.tile(source, (4, 1)), np.tile(x - x[-1], (4, 1)), roundings=1000)


def test_a_string_is_a_formula_and_needs_no_list():
    whole = random_array((6, 8))
    for operations in "3 * v", ["v + v", weft.Scale(1.5)], weft.Formula("a * v", a=3):
        plan = plan_of(weft.Convolution, comm, whole.shape, float, operations, norm="backward")
        np.testing.assert_allclose(
            run_on_part(plan, whole), 3 * whole[plan.output_layout.box.slices]
        )
    plan = plan_of(weft.Plan, comm, whole.shape, complex, forward=weft.Operations(load="2 * v"))
    expected = 2 * np.fft.fftn(whole)[plan.output_layout.box.slices]
    np.testing.assert_allclose(run_on_part(plan, whole + 0j), expected)


@pytest.mark.parametrize(
    ("dtype", "text", "batch"),
    [("f4", "v * v + i1 - i2", 1), ("f8", "v1 * v2 - v0 * v0, v0 * i1", 3), ("c16", "v1, v0", 2)],
)
def test_physical_middle_of_large_planes(dtype, text, batch):
    shape = (3, 250, 420)
    options = {"batch": batch, "norm": "backward", "domain": "physical", "threads": 2}
    plan = plan_of(weft.Convolution, comm, shape, dtype, text, **options)
    fields = random_array((batch, *shape), dtype)
    transform = partial(scipy.fft.fftn if dtype == "c16" else scipy.fft.rfftn, axes=(-3, -2, -1))
    names = {f"v{number}": field for number, field in enumerate(fields)}
    middle = by_numpy(text, v=fields, **names, **open_grid("i", map(np.arange, shape)))
    expected = transform(np.array(middle))
    result = run_on_part(plan, transform(fields))
    part = expected[..., *plan.output_layout.box.slices]
    assert abs(result - part).max() < 30 * np.finfo(dtype).eps * abs(expected).max()
