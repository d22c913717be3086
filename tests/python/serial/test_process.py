"""Threads, garbage collection, start-up and exit."""

import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import assert_close, launch, random_array

import weft


def test_other_threads_run_during_a_call():
    plan = weft.Plan(None, (64, 128, 128), complex, threads=1)
    data, out = plan.make_input(), plan.make_output()
    go, ran = threading.Event(), threading.Event()
    waiter = threading.Thread(target=lambda: go.wait() and ran.set())
    waiter.start()
    interval = sys.getswitchinterval()
    # From here on, this thread gives up the GIL only where it chooses to.
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(100):
            if not ran.is_set():
                plan.forward(data, out)
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        waiter.join()


def test_threads_share_a_plan_and_the_functions():
    plan = weft.Plan(None, (24, 20, 18), float)

    def check(seed):
        array = random_array((24, 20, 18), seed=seed)
        assert_close(plan.forward(array), np.fft.rfftn(array))
        assert_close(weft.rfftn(array), np.fft.rfftn(array))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, range(40)))


def test_plan_in_a_cycle_with_its_callback_is_collected():
    class Solver:
        def __init__(self):
            store = [weft.Callback(cpu=self.copy)]
            self.plan = weft.Plan(None, 4, complex, forward=weft.Operations(store=store))

        def copy(self, run):
            run.output[:] = run.input

    solver = Solver()
    assert solver.plan.forward(np.ones(4, complex))[0] == 4
    watch = weakref.ref(solver.plan)
    del solver
    gc.collect()
    assert watch() is None


def test_plan_keeps_its_arrays_alive():
    store = [weft.Multiply(np.full(4096, 2, complex))]
    plan = weft.Plan(None, 4096, complex, forward=weft.Operations(store=store))
    store.clear()
    filler = [np.zeros(4096, complex) for _ in range(8)]
    assert plan.forward(filler[0] + 1)[0] == 8192


def test_functions_need_no_mpi():
    program = "import sys, weft; print(weft.fftn([1, 1])[0], 'mpi4py' in sys.modules)"
    assert launch(sys.executable, "-c", program).stdout == "(2+0j) False\n"


def test_plans_die_in_any_order_and_after_mpi():
    pytest.importorskip("mpi4py")
    program = """if True:
        import gc, random, weft
        from mpi4py import MPI
        comm = MPI.COMM_WORLD.Dup()
        plans = [weft.Plan(comm, (8, 8, n), float) for n in range(2, 12)]
        plans += [weft.SparseAlltoall(comm, int, algorithm="rsx"), weft.Halo(comm, 8, float, 1)]
        last = weft.Plan(comm, (4, 4, 4), float)
        random.Random(comm.rank).shuffle(plans)
        del plans[: 3 + 4 * comm.rank]
        gc.collect()
        comm.Free()
        assert last.forward(last.make_input() + 1).sum() in (0, 64)
        MPI.Finalize()
        plans.pop()
    """
    assert launch(sys.executable, "-c", program, ranks=3, timeout=60).stderr == ""


def test_module_runs_the_command():
    assert launch(sys.executable, "-m", "weft", "--version").stdout == f"weft {weft.__version__}\n"


def test_gpu_falls_back_to_the_host(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    program = """if True:
        import pytest, weft
        assert not weft.is_fallback() and weft.device_count() == 0
        with pytest.raises(weft.UnavailableError):
            weft.initialize_device(require_device=True)
        plan = weft.Plan(None, 4, float, device="gpu")
        assert plan.forward(plan.make_input() + 1)[0] == 4
        assert plan.device == weft.device_type() == "cpu"
        assert weft.current_device() == weft.HOST_DEVICE
    """
    launch(sys.executable, "-c", program)


def test_device_queries(tmp_path):
    (rank,) = weft.capabilities(device="cpu")
    assert weft.Capability("weft", "cpu", "") in rank.engines
    assert 0 < weft.memory_info().free <= weft.memory_info().total
    assert weft.describe_device("# ").startswith("# ")
    weft.log_memory(tmp_path / "log", "start")
    assert (tmp_path / "log").read_text().startswith("start ")
    with pytest.raises(weft.FileError):
        weft.log_memory(tmp_path, "start")
    assert weft.allocations("cpu").peak_bytes >= weft.allocations("cpu").live_bytes
