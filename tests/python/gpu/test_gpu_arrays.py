"""CuPy and PyTorch arrays on a GPU."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.fft
from harness import ROOT, assert_close, assert_part_close, random_array, random_scipy_call
from mpi4py import MPI

import weft

pytestmark = pytest.mark.skipif(weft.device_count() == 0, reason="there is no GPU")
comm = MPI.COMM_WORLD
SHAPE = (12, 10, 16)


@pytest.fixture(params=["cupy", "torch"])
def gpu(request):
    """The same few things, in each library's words."""
    module = pytest.importorskip(request.param)
    weft.initialize_device(comm, require_device=True)
    if request.param == "cupy":
        source = (
            'extern "C" __global__ void spin() { for (auto t = clock64(); clock64() - t < 2e8;); }'
        )
        return SimpleNamespace(
            module=module,
            put=module.asarray,
            get=module.asnumpy,
            new_stream=lambda: module.cuda.Stream(non_blocking=True),
            using=lambda stream: stream,
            delay=lambda: module.RawKernel(source, "spin")((1,), (1,), ()),
        )
    return SimpleNamespace(
        module=module,
        put=lambda array: module.from_numpy(array.copy()).cuda(),
        get=lambda tensor: tensor.cpu().numpy(),
        new_stream=module.cuda.Stream,
        using=module.cuda.stream,
        delay=lambda: module.cuda._sleep(200_000_000),
    )


def filled(gpu, plan, whole):
    local = plan.make_input(gpu.module)
    local[...] = gpu.put(whole[plan.input_layout.box.slices])
    return local


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "dctn", "idstn"])
def test_functions_agree_with_scipy(gpu, name):
    for seed in range(comm.rank, 4, comm.size):
        array, arguments = random_scipy_call(name, seed + 4 * len(name))
        array = array.astype(array.dtype.newbyteorder("="))
        strided = gpu.put(np.repeat(array, 2, axis=-1))[..., ::2]
        result = getattr(weft, name)(strided, **arguments)
        assert type(result) is type(strided)
        assert_close(gpu.get(result), getattr(scipy.fft, name)(array, **arguments))


@pytest.mark.parametrize("in_place", [False, True])
def test_distributed_transform(gpu, in_place):
    whole = random_array(SHAPE)
    plan = weft.Plan(comm, SHAPE, float, device="gpu", in_place=in_place, norm="backward")
    spectrum = plan.forward(filled(gpu, plan, whole))
    assert_part_close(gpu.get(spectrum), np.fft.rfftn(whole), plan.output_layout)
    assert_part_close(gpu.get(plan.backward(spectrum)), whole, plan.input_layout)


@pytest.mark.parametrize("named", [False, True])
def test_call_waits_for_the_work_on_its_stream(gpu, named):
    whole = random_array(SHAPE)
    plan = weft.Plan(comm, SHAPE, float, device="gpu")
    ready, late = filled(gpu, plan, whole), plan.make_input(gpu.module)
    out = plan.forward(late)
    gpu.delay()
    weft.synchronize()
    stream = gpu.new_stream()
    with gpu.using(stream):
        gpu.delay()
        late[...] = ready
        if not named:
            plan.forward(late, out)
    if named:
        plan.forward(late, out, stream=stream)
    weft.synchronize(stream)
    assert_part_close(gpu.get(out), np.fft.rfftn(whole), plan.output_layout)


def test_new_output_belongs_to_the_stream_of_the_call(gpu):
    whole = random_array(SHAPE)
    plan = weft.Plan(comm, SHAPE, float, device="gpu")
    source, stream = filled(gpu, plan, whole), gpu.new_stream()
    # The pool takes this block back at once, though the current stream has yet to write it.
    earlier = plan.forward(source)
    gpu.delay()
    weft.synchronize()
    gpu.delay()
    earlier[...] = 7
    del earlier
    out = plan.forward(source, stream=stream)
    weft.synchronize(stream)
    assert_part_close(gpu.get(out), np.fft.rfftn(whole), plan.output_layout)


def test_in_place_rows_need_padding(gpu):
    plan = weft.Plan(None, 64, float, device="gpu", in_place=True)
    with pytest.raises(weft.InvalidArgumentError, match="beyond the array"):
        plan.forward(gpu.put(np.ones((3, 64)))[0])
    assert gpu.get(plan.forward(gpu.put(np.ones((3, 66)))[0, :64]))[0] == 64


def test_cuda_callback_with_user_data(gpu):
    source = """__device__ double times(double value, const weft::Point&, void* data) {
      return value * *static_cast<double*>(data);
    }"""
    load = [weft.Callback(cuda_source=source, cuda_name="times")]
    plan = weft.Plan(comm, SHAPE, float, device="gpu", forward=weft.Operations(load=load))
    whole, factor = random_array(SHAPE), gpu.put(np.array([3.0]))
    spectrum = plan.forward(filled(gpu, plan, whole), user_data=factor)
    assert_part_close(gpu.get(spectrum), np.fft.rfftn(3 * whole), plan.output_layout)


def test_halo_and_gather(gpu):
    halo = weft.Halo(comm, 8, float, 2, periodic_axes=0, device="gpu")
    array, own = halo.make_input(gpu.module), halo.interior_layout.box
    halo.interior(array)[...] = gpu.put(np.arange(8.0)[own.slices])
    halo.fill(array)
    assert gpu.get(array).tolist() == [i % 8 for i in range(own.lower[0] - 2, own.upper[0] + 2)]
    whole = weft.gather(comm, halo.interior(array), own)
    assert comm.bcast(whole).tolist() == list(range(8))


def test_array_on_the_wrong_device(gpu):
    plan = weft.Plan(comm, SHAPE, float, device="gpu")
    with pytest.raises(ValueError, match="on the cpu, but the plan runs on the gpu"):
        plan.forward(np.zeros(plan.input_layout.shape))
    plan = weft.Plan(comm, SHAPE, float)
    with pytest.raises(ValueError, match="on the gpu, but the plan runs on the cpu"):
        plan.forward(gpu.put(plan.make_input()))


def test_snippets_of_the_manual():
    pytest.importorskip("cupy")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    (block,) = (block for block in blocks if "cupy" in block)
    exec(block, {"weft": weft, "comm": comm})
