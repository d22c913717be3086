"""A Python program written against Weft 0.1.0, for four ranks. Never edit it: see ../README.md."""

import ctypes

import numpy as np
import pytest
import scipy.fft

import weft

MPI = pytest.importorskip("mpi4py.MPI")
comm = MPI.COMM_WORLD
rank = comm.rank
SHAPE = (4, 6, 5)
x, y = np.random.default_rng(0).standard_normal((2, *SHAPE))
z = x + 1j * y


def close(actual, expected, tolerance=1e-10):
    assert actual.shape == expected.shape
    assert np.allclose(actual, expected, rtol=tolerance, atol=tolerance)


def part(whole, layout):
    return whole[..., *layout.box.slices]


def filled(plan, whole):
    array = plan.make_input()
    array[...] = part(whole, plan.input_layout)
    return array


def checked(given=z, expected=None, round_trip=120, **options):
    plan = weft.Plan(comm, SHAPE, given.dtype, **options)
    expected = np.fft.fftn(given) if expected is None else expected
    spectrum = plan.forward(filled(plan, given))
    close(spectrum, part(expected, plan.output_layout))
    if round_trip:
        close(plan.backward(spectrum), round_trip * part(given, plan.input_layout))
    return plan


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "dctn", "idctn", "dstn", "idstn"])
def test_functions_of_scipy(name):
    given = z if name in ("fftn", "ifftn", "irfftn") else x
    keywords = {"s": (7, 3), "axes": (2, 0), "norm": "ortho", "overwrite_x": False, "workers": 1}
    calls = [((given,), {}), ((given.T,), {"norm": "forward"}), ((), {"x": given, **keywords})]
    if "fft" in name:
        calls.append(((given, *keywords.values()), {}))
    else:
        calls += [((given, kind, *keywords.values(), kind < 3), {}) for kind in (1, 2, 3, 4)]
        calls.append(((given,), {"type": 3, "orthogonalize": True}))
    for arguments, more in calls:
        # SciPy takes the last argument only by its name.
        named = {"orthogonalize": arguments[7]} if len(arguments) > 7 else more
        close(getattr(weft, name)(*arguments, **more), getattr(scipy.fft, name)(*arguments[:7], **named))
    weft.clear_plan_cache()
    assert weft.rfftn(x.astype("f4")).dtype == np.complex64


def test_real_plan_and_its_queries():
    plan = checked(x, np.fft.rfftn(x))
    assert isinstance(plan, weft.PlanBase)
    assert (plan.input_shape, plan.output_shape) == (SHAPE, (4, 6, 3))
    assert (plan.input_dtype, plan.output_dtype) == (np.float64, np.complex128)
    assert (plan.kinds, plan.device, plan.in_place) == (("fft", "fft", "rfft"), "cpu", False)
    assert (plan.wavenumbers(0).tolist(), plan.weights(axis=-1).tolist()) == ([0, 1, -2, -1], [1, 2, 2])
    layout = plan.input_layout
    assert layout == weft.Layout(weft.Box((rank, 0, 0), (rank + 1, 6, 5)), (30, 5, 1), 1, 30, 0, False)
    assert (layout.shape, layout.array_strides, layout.size) == ((1, 6, 5), (30, 5, 1), 30)
    assert (layout.box.shape, layout.box.size, weft.Box().size) == ((1, 6, 5), 30, 0)
    out = plan.make_output(library=np)
    call = weft.CallOptions(stream=0, user_data=0, time_stages=True)
    assert plan.forward(input=part(x, layout), out=out, **call) is out
    close(plan.backward(spectrum=out, out=plan.make_input(np)), 120 * part(x, layout))
    report = plan.report()
    assert isinstance(report, weft.Report)
    assert (report["rank"], report["ranks"], report["grid"], bool(str(report))) == (rank, 4, [4], True)
    dry = weft.dry_run((64, 64, 64), "f4", ranks=64, ranks_per_node=8, rank=9, grid=(8, 8))
    assert (dry["output"]["lower"], dry["output"]["upper"]) == ([0, 8, 5], [64, 16, 9])


def test_in_place():
    plan = weft.Plan(comm=comm, shape=SHAPE, dtype="float32", in_place=True, norm="backward")
    array = filled(plan, x)
    spectrum = plan.forward(array)
    assert (np.shares_memory(spectrum, array), plan.in_place_bytes >= 144) == (True, True)
    close(plan.output_view(array), part(np.fft.rfftn(x), plan.output_layout), 1e-4)
    plan.backward(spectrum)
    close(plan.input_view(spectrum), part(x, plan.input_layout), 1e-4)


def test_kinds_norms_and_padding():
    for norm in ("backward", "ortho", "forward"):
        checked(z, np.fft.fftn(z, norm=norm), 1, norm=norm)
    mixed = scipy.fft.dst(scipy.fft.rfft(x, axis=0), 3, axis=2)
    checked(x, mixed, 40, kinds="rfft,none,dst3", whole_axes=1)
    checked(x, scipy.fft.dctn(x, 1), 6 * 10 * 8, kinds=["dct1"])
    padded = np.fft.fftn(z[:2], SHAPE, (0, 1, 2))[:, [0, 1, -1]]
    checked(z[:2], padded, None, samples=(2, 6, 5), modes=(4, 3, 5))
    line = weft.Plan(comm, 4099, complex)
    values = np.cos(np.arange(4099.0) ** 2)
    close(line.forward(filled(line, values)), part(np.fft.fft(values), line.output_layout))


def test_layouts_and_batches():
    pencils = checked(grid=(2, 2))
    assert pencils.output_layout.box == weft.split_box(shape=SHAPE, grid=(1, 2, 2), rank=rank)
    assert checked(first_slab=False, last_slab=False).input_layout == pencils.input_layout
    same = checked(output_layout="like_input")
    assert same.output_layout == same.input_layout
    brick = weft.Placement(box=weft.split_box(SHAPE, (2, 1, 2), rank), strides=(100, 1, 10))
    own = checked(input=brick, output=pencils.output_layout, middle_ranks=2)
    assert (own.input_layout.strides, own.output_layout) == (brick.strides, pencils.output_layout)
    checked(input=pencils.output_layout.box, output=weft.Placement(order=(2, 1, 0)))
    assert weft.Plan(comm, SHAPE, "f4", origin=(1, 2, 3)).input_layout.box.lower == (1 + rank, 2, 3)

    sides = {"input": weft.Placement(separate=True), "output": weft.Placement(batch_stride=130)}
    plan = weft.Plan(comm, SHAPE, complex, batch=8, split_batch=True, **sides)
    layout = plan.output_layout
    assert (layout.batch, layout.first_batch, layout.batch_stride, layout.batched) == (2, 2 * rank, 130, True)
    close(plan.forward([z, 2 * z]), np.fft.fftn([z, 2 * z], axes=(1, 2, 3)))


def test_choices_and_workspaces(tmp_path):
    options = weft.Options(threads=2, engine="weft", transport="pipelined", pipeline_depth=2, device="cpu")
    report = checked(**options, require_device=False, stream=0).report()
    assert {key: report[key] for key in options} == options
    tuning = weft.Tuning("patient", wisdom=tmp_path / "tuning.json", time_limit=0.2, warmup_runs=0, timed_runs=1,
                         transports=["datatype"], kernels=False, kernel_candidates=2, log=False)
    assert checked(tuning=tuning).report()["transport"] == "datatype"
    assert (tmp_path / "tuning.json").exists() == (rank == 0)

    plan = weft.Plan(comm, SHAPE, complex, defer_workspace=True)
    shared = weft.Workspace(comm, nbytes=plan.workspace_bytes, device="cpu", transport="auto")
    plan.set_workspace(shared)
    close(plan.forward(filled(plan, z)), part(np.fft.fftn(z), plan.output_layout))
    assert checked(workspace=shared).workspace.nbytes == shared.nbytes >= plan.workspace_bytes
    checked(workspace=weft.Workspace.wrap(np.empty(plan.buffer_workspace_bytes, np.uint8)))


def test_ready_made_operations():
    samples = np.random.default_rng(1).integers(0, 256, (4, *SHAPE), np.uint8)
    ramp = np.arange(1.0, 6)
    load = [weft.Convert(dtype="uint8", offset=128), weft.Scale(factor=0.5), weft.MultiplyAxis(axis=2, factors=ramp)]
    store = [weft.SquaredMagnitude(), weft.SumBatch(group=2, accumulate=True)]
    assert all(isinstance(operation, weft.Operation) for operation in load + store)
    plan = weft.Plan(comm, SHAPE, float, batch=4, forward=weft.Operations(load=load, store=store))
    power = abs(np.fft.rfftn((samples - 128.0) * 0.5 * ramp, axes=(1, 2, 3))) ** 2
    sums = plan.forward(filled(plan, samples), plan.make_output() + 1)
    close(sums, part(1 + power[0::2] + power[1::2], plan.output_layout))

    centre = weft.Operations(load=[weft.Centre()], store=[weft.Multiply(factors=ramp)])
    checked(z, np.fft.fftshift(np.fft.fftn(z)) * ramp, None, forward=centre)
    checked(round_trip=720, backward=weft.Operations(load=[weft.Scale(2)], store=[weft.Scale(3)]))


def test_callbacks():
    def weigh(run: weft.Run):
        steps = np.arange(len(run.input)) * (run.axis == 1)
        run.output[:] = run.input * (run.index[1] + steps + run.batch)

    weights = np.arange(6)[:, None]
    callback = weft.Callback(cpu=weigh, cuda_source="", cuda_name="", shared_bytes=0, user_data=None)
    checked(z, np.fft.fftn(z) * weights, None, forward=weft.Operations(store=[callback]))

    def load(run):
        array = (ctypes.c_int16 * 4).from_address(run.buffer)
        run.output[:] = [array[3 - offset] for offset in run.offsets]

    raw = weft.Callback(cpu=load, input="int16", output=float, raw=True)
    plan = weft.Plan(None, 4, float, forward=weft.Operations(load=[raw]))
    close(plan.forward(np.int16([1, 2, 4, 8])), np.fft.rfft([8, 4, 2, 1]))

    # The first five fields of weft::Run: input, its stride, output, its stride and the count.
    @ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_int64))
    def negate(run):
        for n in range(run[4]):
            value = ctypes.c_double.from_address(run[0] + 8 * n * run[1]).value
            ctypes.c_double.from_address(run[2] + 8 * n * run[3]).value = -value

    by_address = weft.Callback(cpu=ctypes.cast(negate, ctypes.c_void_p).value)
    checked(x, -np.fft.rfftn(x), -120, forward=weft.Operations(load=[by_address]))


def test_convolutions():
    modes = np.fft.rfftn(y)
    factors = weft.Multiply(part(modes, weft.Plan(comm, SHAPE, float).output_layout))
    plan = weft.Convolution(comm, SHAPE, float, operations=[factors], norm="backward")
    assert plan.middle_layout.shape == factors.factors.shape
    expected = np.fft.irfftn(np.fft.rfftn(x) * modes, SHAPE, (0, 1, 2))
    close(plan.execute(filled(plan, x)), part(expected, plan.output_layout))

    def product(run):
        run.output[0] = run.input[0] * run.input[1]

    def running_sum(run):
        run.output[:] = np.cumsum(run.input)

    for callback, expected in (
        (weft.Callback(cpu=product, input_fields=2, output_fields=1), [x * y]),
        (weft.Callback(cpu=running_sum, line_axis=1), np.cumsum([x, y], 2)),
    ):
        plan = weft.Convolution(comm, SHAPE, float, [callback], domain="physical", batch=2, norm="backward")
        given = filled(plan, np.fft.rfftn([x, y], axes=(1, 2, 3)))
        result = plan.execute(input=given, out=plan.make_output())
        close(result, part(np.fft.rfftn(expected, axes=(1, 2, 3)), plan.output_layout))


def test_redistribution_and_copies():
    rows = weft.pencil(SHAPE, (2, 2), 2, rank)
    columns = weft.pencil(shape=SHAPE, grid=(2, 2), axis=0, rank=rank, contiguous=True)
    options = weft.ExchangeOptions(transport="p2p", threads=1)
    plan = weft.Redistribution(comm, whole=weft.Box.of_shape(SHAPE), dtype=float, input=rows, output=columns, **options)
    moved = plan.forward(filled(plan, x))
    close(moved, x[columns.box.slices], 0)
    assert moved.strides[0] == 8
    close(plan.backward(output=moved), x[rows.box.slices], 0)
    plan.start(source=moved, out=plan.make_input(), direction="backward")
    close(plan.finish(), x[rows.box.slices], 0)
    in_place = weft.Redistribution(comm, SHAPE, complex, None, columns, in_place=True, batch=2)
    close(in_place.forward(filled(in_place, z)), part(np.stack([z, z]), columns), 0)

    whole = weft.gather(comm, part=moved, box=columns.box, root=1)
    assert (whole == x).all() if rank == 1 else whole is None
    scattered, copied = np.empty(rows.box.shape), np.empty(columns.box.shape)
    weft.scatter(comm, whole=whole, out=scattered, box=rows.box)
    weft.copy_array(comm, source=scattered, source_box=rows.box, out=copied, out_box=plan.output_layout)
    close(copied, moved, 0)


def test_halo():
    mine = weft.split_box(SHAPE, 4, rank)
    halo = weft.Halo(comm, whole=SHAPE, dtype=float, widths=(1, 1, 0), periodic_axes=0, interior=mine)
    assert halo.interior_layout.box == mine
    array = halo.make_input()
    halo.interior(array)[...] = x[mine.slices]
    grown = np.pad(x[[rank - 1, rank, (rank + 1) % 4]], [(0, 0), (1, 1), (0, 0)])
    halo.fill(array)
    close(array, grown, 0)
    halo.sum(array)
    halo.start_fill(array)
    halo.finish()
    close(array, 3 * grown)
    halo.start_sum(array)
    halo.finish()
    plan = weft.Plan(comm, SHAPE, float, input=halo.interior_layout)
    close(plan.forward(halo.interior(array)), part(9 * np.fft.rfftn(x), plan.output_layout))


@pytest.mark.parametrize("algorithm", ["nbx", "pcx", "rsx"])
def test_sparse(algorithm):
    after, before = (rank + 1) % 4, (rank + 3) % 4
    sparse = weft.SparseAlltoall(comm, np.int32, algorithm=algorithm)
    assert sparse.exchange({after: [rank, 7]}).tolist() == [before, 7]
    assert (sparse.arrivals, sparse.dtype) == ([weft.Arrival(source=before, size=2)], np.int32)
    room = np.zeros(4, np.int32)
    typed = weft.SparseAlltoall(comm, dtype="int32", datatype=MPI.INT32_T)
    assert typed.exchange(messages=[(after, [1]), (after, [2, rank])], out=room).tolist() == [1, 2, before]
    everyone = {other: [10 * other + rank] for other in range(4)}
    assert sparse.exchange_each(everyone, place=lambda source, size: room[3 - source :][:size]) == 4
    assert room.tolist() == [10 * rank + source for source in (3, 2, 1, 0)]


def test_errors(tmp_path):
    for name in ("InvalidArgument", "Unavailable", "OutOfMemory", "MPI", "Device", "Callback", "File"):
        assert issubclass(getattr(weft, f"{name}Error"), weft.Error)
    assert issubclass(weft.InvalidArgumentError, ValueError)
    assert issubclass(weft.OutOfMemoryError, MemoryError)
    assert issubclass(weft.FileError, OSError)
    plan = checked()
    with pytest.raises(weft.InvalidArgumentError):
        plan.forward(z[0, 0] if rank == 2 else plan.make_input())
    with pytest.raises(weft.CallbackError):
        checked(forward=weft.Operations(load=[weft.Callback(cpu=lambda run: 1 / 0)]))
    with pytest.raises(weft.FileError):
        weft.log_memory(tmp_path, "tag")


def test_devices(tmp_path):
    assert (weft.is_fallback(), weft.device_count() >= 0, weft.__version__.count(".")) == (False, True, 2)
    assert weft.initialize_device(comm, "cpu", require_device=False, number=None) == "cpu"
    own = weft.capabilities(comm, device="cpu")[rank]
    assert isinstance(own, weft.RankCapabilities)
    assert (own.rank, own.device, own.device_number) == (rank, "cpu", weft.HOST_DEVICE)
    assert all([own.host, own.cores, own.processor, own.device_name, own.gpu_obstacle, own.memory.total])
    assert weft.Capability(name="weft", device="cpu", obstacle="") in own.engines
    assert ("p2p", "cpu", "") in own.transports

    weft.set_device(weft.HOST_DEVICE)
    assert (weft.current_device(), weft.device_type(), checked(device="gpu").device) == (-1, "cpu", "cpu")
    with pytest.raises(weft.UnavailableError):
        checked(device="gpu", require_device=True)
    assert weft.describe_device("> ").startswith("> ")
    free, total = weft.memory_info()
    assert 0 < weft.MemoryInfo(free=free, total=total).free <= total
    weft.log_memory(path=tmp_path / "log", tag="tag")
    assert (tmp_path / "log").read_text().split()[::2] == ["tag", str(total)]
    held = weft.Allocations(*weft.allocations("cpu"))
    assert (held.live_count <= held.peak_count, held.live_bytes <= held.peak_bytes) == (True, True)
    weft.synchronize(stream=0)
