"""Plans under PyTorch's derivatives, vmap and compiler, on any number of ranks.

This starts MPI, after which no launcher works, so its name keeps it out of the folder's run.
"""

import gc

import numpy as np
import pytest
from cases import NORMS, ON_GPU
from harness import assert_part_close, random_array

import weft

torch = pytest.importorskip("torch")
comm = pytest.importorskip("mpi4py.MPI").COMM_WORLD
DEVICE = "gpu" if ON_GPU else "cpu"
SHAPE = (5, 4, 6)
serial = pytest.mark.skipif(comm.size > 1, reason="finite differences need the whole array")


def tensor(array):
    return torch.tensor(array, device="cuda" if ON_GPU else "cpu", requires_grad=True)


def values(result):
    return result.detach().cpu().resolve_conj().numpy()


def part(whole, layout):
    return tensor(np.ascontiguousarray(whole[..., *layout.box.slices]))


def check_derivatives(method, layout, dtype):
    x = torch.empty_strided(
        layout.shape, layout.array_strides, dtype=tensor(np.ones(1, dtype)).dtype
    )
    x = x.to("cuda" if ON_GPU else "cpu").copy_(tensor(random_array(layout.shape, dtype)).detach())
    fused = method(x)
    torch.testing.assert_close(method(x.requires_grad_()), fused)
    assert torch.autograd.gradcheck(method, x, fast_mode=True, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(method, x, fast_mode=True)


def check_both_directions(shape, dtype, **options):
    plan = weft.Plan(None, shape, dtype, device=DEVICE, **options)
    check_derivatives(plan.forward, plan.input_layout, plan.input_dtype)
    check_derivatives(plan.backward, plan.output_layout, plan.output_dtype)


@serial
@pytest.mark.parametrize("kind", ["fft", "rfft", *(f"d{f}t{n}" for f in "cs" for n in range(1, 5))])
def test_every_kind_and_norm(kind):
    for norm in "none", *NORMS:
        for length in 4, 5:
            check_both_directions(
                length, complex if kind == "fft" else float, kinds=kind, norm=norm
            )


@serial
@pytest.mark.parametrize(
    "options",
    [
        {"kinds": "dct2,rfft,fft", "norm": "backward", "origin": (1, -2, 3)},
        {"modes": (4, 3, 4), "samples": (3, 4, 5), "batch": 2},
        {"kinds": "dst2,none,dct1", "modes": (3, 4, 5), "samples": (5, 4, 4)},
        {"kinds": "r2hc,dht,hc2r", "norm": "forward"},
        {"input": weft.Placement(order=(2, 0, 1)), "output": weft.Placement(order=(1, 2, 0))},
    ],
)
def test_options(options):
    check_both_directions(SHAPE, float, **options)


@serial
def test_operations():
    window = weft.MultiplyAxis(1, random_array((4,), "c16"))
    load = [weft.Convert(complex, 0.5), weft.Scale(3), window, weft.Centre()]
    store = [
        weft.Multiply(tensor(random_array((6,))).detach()),
        weft.SquaredMagnitude(),
        weft.SumBatch(2),
    ]
    back = weft.Operations(store=[weft.Centre()])
    forward = weft.Operations(load=load, store=store)
    plan = weft.Plan(None, SHAPE, complex, batch=4, forward=forward, backward=back, device=DEVICE)
    check_derivatives(plan.forward, plan.input_layout, complex)
    check_derivatives(plan.backward, plan._backward_sides[0].layout, complex)

    plan = weft.Convolution(None, SHAPE, complex, [window], domain="physical", device=DEVICE)
    check_derivatives(plan.execute, plan.input_layout, complex)


def loss(result):
    return (result.abs() ** 3).sum()


def gradients(total, inputs):
    """The first, and that of its squared norm."""
    first = torch.autograd.grad(total, inputs, create_graph=True)
    return *first, *torch.autograd.grad(sum((g.abs() ** 2).sum() for g in first), inputs)


def assert_same_parts(own, expected, layouts):
    for mine, whole, layout in zip(own, expected, 2 * layouts, strict=True):
        wanted = whole[..., *layout.box.slices]
        torch.testing.assert_close(
            mine, wanted, rtol=1e-9, atol=1e-11 * float(whole.detach().abs().max())
        )


@pytest.mark.parametrize("shape", [SHAPE, (2, 2, 3), (48,)])
def test_distributed_gradient_equals_the_serial_one(shape):
    array = random_array(shape)
    plan = weft.Plan(comm, shape, float, norm="backward", device=DEVICE)
    x, whole = part(array, plan.input_layout), tensor(array)
    expected = gradients(loss(torch.fft.rfftn(whole)), [whole])
    assert_same_parts(gradients(loss(plan.forward(x)), [x]), expected, [plan.input_layout])


def test_gradients_of_a_convolution_and_its_factors():
    array, factors = random_array(SHAPE), random_array((5, 4, 4), "c16")
    spectral = weft.Plan(comm, SHAPE, float).output_layout
    weights = part(factors, spectral)
    operations = [weft.Multiply(weights)]
    plan = weft.Convolution(comm, SHAPE, float, operations, norm="ortho", device=DEVICE)
    x, whole, all_weights = part(array, plan.input_layout), tensor(array), tensor(factors)
    result = torch.fft.irfftn(torch.fft.rfftn(whole.cpu()) * all_weights.cpu()).to(whole.device)
    expected = gradients(loss(result), [whole, all_weights])
    own = gradients(loss(plan.execute(x)), [x, weights])
    assert_same_parts(own, expected, [plan.input_layout, spectral])
    with torch.no_grad():
        weights *= 2
        assert_part_close(values(plan.execute(x)), 2 * values(result), plan.output_layout)
        weights.data = weights.clone()
        with pytest.raises(weft.InvalidArgumentError, match="has moved"):
            plan.execute(x)


def test_gradient_of_a_redistribution_outlives_the_plan():
    rows, columns = (weft.pencil(SHAPE, comm.size, axis, comm.rank) for axis in (2, 0))
    plan = weft.Redistribution(comm, SHAPE, float, rows, columns, device=DEVICE)
    array, layout = random_array(SHAPE), plan.input_layout
    x, whole = part(array, layout), tensor(array)
    total = loss(plan.forward(x))
    del plan
    gc.collect()
    assert_same_parts(gradients(total, [x]), gradients(loss(whole), [whole]), [layout])


def test_vmap():
    array = random_array((2, *SHAPE))
    plan = weft.Plan(
        comm, SHAPE, float, device=DEVICE, forward=weft.Operations(load=[weft.Scale(2)])
    )
    spectra = torch.vmap(plan.forward)(part(array, plan.input_layout))
    assert_part_close(values(spectra), 2 * np.fft.rfftn(array, axes=(1, 2, 3)), plan.output_layout)


def test_torch_func():
    array = random_array(SHAPE)
    window = weft.Operations(load=[weft.MultiplyAxis(0, [2] * 5)])
    plan = weft.Plan(comm, SHAPE, float, device=DEVICE, forward=window)
    expected = torch.func.grad(lambda x: loss(torch.fft.rfftn(2 * x)))(tensor(array))
    for _ in range(2):
        own = torch.func.grad(lambda x: loss(plan.forward(x)))(part(array, plan.input_layout))
        torch.testing.assert_close(own, expected[plan.input_layout.box.slices])


def test_compile():
    array = random_array(SHAPE)
    window = weft.Operations(load=[weft.MultiplyAxis(0, [2] * 5)])
    plan = weft.Plan(comm, SHAPE, float, device=DEVICE, forward=window)
    compiled = torch.compile(lambda x: loss(plan.forward(x.sin())), fullgraph=True)
    x, whole = part(array, plan.input_layout), tensor(array)
    total = loss(torch.fft.rfftn(2 * whole.sin()))
    (own,), (expected,) = torch.autograd.grad(compiled(x), x), torch.autograd.grad(total, whole)
    torch.testing.assert_close(own, expected[plan.input_layout.box.slices])
    with torch.no_grad():
        assert comm.allreduce(compiled(x).item()) == pytest.approx(total.item())


def test_in_place_and_half_precision():
    array = random_array(SHAPE)
    plan = weft.Plan(comm, SHAPE, torch.float64, in_place=True, device=DEVICE)
    x = plan.make_input(torch).copy_(part(array, plan.input_layout).detach())
    spectrum = plan.forward(x)
    assert_part_close(values(spectrum), np.fft.rfftn(array), plan.output_layout)
    assert spectrum.data_ptr() == x.data_ptr()
    plan = weft.Plan(None, 4, "f4", device=DEVICE)
    assert plan.forward(tensor(np.ones(4)).bfloat16())[0] == 4


def test_overwriting_a_saved_tensor_is_noticed():
    plan = weft.Plan(None, 4, complex, device=DEVICE)
    x, saved = tensor(np.ones(4, complex)), plan.make_output(torch)
    product = (x * saved).real.sum()
    plan.forward(x.detach(), saved)
    with pytest.raises(RuntimeError, match="inplace operation"):
        product.backward()


def test_gradients_are_not_dropped_silently():
    plan = weft.Plan(comm, SHAPE, float, device=DEVICE)
    x = part(random_array(SHAPE), plan.input_layout)
    with pytest.raises(weft.InvalidArgumentError, match="returns a new one"):
        plan.forward(x, plan.make_output(torch))
    with pytest.raises(weft.InvalidArgumentError, match="this rank's part"):
        plan.forward(x[..., :1] if comm.rank == 0 else x)
    load = weft.Operations(load=[weft.Callback(cpu=lambda run: None)])
    with pytest.raises(weft.InvalidArgumentError, match="callback has no derivative"):
        weft.Plan(comm, SHAPE, float, forward=load).forward(x.cpu())
