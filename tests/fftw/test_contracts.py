"""What FFTW's manual promises of the serial interface, beyond layouts and results."""

import ctypes
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, assert_close, launch, random_array
from library import (
    BACKWARD,
    ESTIMATE,
    FORWARD,
    MEASURE,
    PATH,
    PATIENT,
    REDFT00,
    WISDOM_ONLY,
    Library,
    integers,
)

fftw = Library()
x = random_array((12, 10), "c16")
y = np.empty_like(x)


@pytest.fixture(autouse=True)
def clean_planner():
    fftw.cleanup()


def run_python(code, check=True, **variables):
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    start = "import os, numpy as np; from library import *; fftw = Library()\n"
    environment = os.environ | {"PYTHONPATH": paths} | variables
    return launch(sys.executable, "-c", start + code, env=environment, check=check)


def test_every_public_symbol_of_fftw_is_exported():
    def exported(path):
        return set(re.findall(r" [TRDB] (\w+)", launch("nm", "-D", "--defined-only", path).stdout))

    cache = (BUILD / "CMakeCache.txt").read_text()
    theirs = set().union(*map(exported, re.findall(r"WEFT_TEST_fftw3\w*:FILEPATH=(.*)", cache)))
    Path("empty.c").write_text("#include <fftw3-mpi.h>")
    compiler = re.findall(r"MPI_CXX_COMPILER:\w+=(.*)", cache)[0]
    declared = set(re.findall(r"fftwf?_\w+", launch(compiler, "-E", "-xc", "empty.c").stdout))
    public = {s for s in theirs if s in declared or re.match(r"[ds]fftw_|.*_f03$", s)}
    assert len(public) > 400
    assert exported(PATH) ^ public == {"weft_implements_fftw"}
    assert "libfftw" not in launch("ldd", PATH).stdout


def test_many_threads_run_one_plan_at_once():
    shape = (24, 20, 18)
    whole = np.empty(shape, "c16")
    plan = fftw.plan_dft_3d(*shape, whole, whole, BACKWARD, MEASURE)

    def work(seed):
        given = random_array(shape, "c16", seed)
        expected = np.fft.ifftn(given, norm="forward")
        for _ in range(40):
            own = given.copy()
            fftw.execute_dft(plan, own, own)
            assert_close(own, expected)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    fftw.destroy_plan(plan)


def test_it_takes_one_thread_unless_the_program_asks_for_more():
    code = """
a = np.ones((64, 64, 64), "c16")
for _ in range(2):
    fftw.execute(fftw.plan_dft_3d(*a.shape, a, a, FORWARD, MEASURE))
    print(fftw.planner_nthreads(), len(os.listdir("/proc/self/task")))
    fftw.plan_with_nthreads(2)
"""
    done = run_python(code, OMP_NUM_THREADS="4", OPENBLAS_NUM_THREADS="1")
    assert done.stdout.split() == ["1", "1", "2", "2"]


def test_arrays_that_differ_from_the_planned_ones_still_give_the_result():
    expected = np.fft.fft2(x)
    memory = np.zeros(2 * x.size + 1, "c16")
    for planned_in_place in (False, True):
        plan = fftw.plan_dft_2d(*x.shape, y, y if planned_in_place else x, FORWARD, PATIENT)
        for distance in (0, 7, x.size + 1):
            source, target = memory[: x.size], memory[distance:][: x.size]
            source[:] = x.ravel()
            fftw.execute_dft(plan, source, target)
            assert_close(target, expected.ravel())


def test_split_arrays_may_be_the_parts_of_pairs_in_either_order():
    dims = integers(12, 20, 20, 10, 2, 2)
    parts = [a.view("f8").ravel()[part:] for a in (x, y) for part in (0, 1)]
    plan = fftw.plan_guru_split_dft(2, dims, 0, None, *parts, ESTIMATE)
    fftw.execute(plan)
    assert_close(y, np.fft.fft2(x))
    fftw.execute_split_dft(plan, parts[1], parts[0], parts[3], parts[2])
    assert_close(y, np.fft.ifft2(x, norm="forward"))


def test_strides_may_be_negative():
    given = random_array((3, 4, 5, 6))[::-1, :, ::-1, ::-1]
    result = np.empty((4, 3, 4, 5), "c16").transpose(1, 2, 3, 0)[:, ::-1, ::-1]
    sizes = zip(given.shape, given.strides, result.strides, strict=True)
    dims = [integers(n, a // 8, b // 16) for n, a, b in sizes]
    transform = integers(*(number for dim in dims[1:] for number in dim))
    fftw.execute(fftw.plan_guru_dft_r2c(3, transform, 1, dims[0], given, result, ESTIMATE))
    assert_close(result, np.fft.rfftn(given, axes=(1, 2, 3)))


def test_frames_of_the_input_may_overlap():
    for distance in (0, 3):
        plan = fftw.plan_many_dft(1, integers(10), 12, x, None, 1, distance, y, None, 1, 10, -1, 0)
        fftw.execute(plan)
        assert_close(y, np.fft.fft([x.ravel()[i * distance :][:10] for i in range(12)]))


@pytest.mark.parametrize(
    ("words", "plan"),
    [
        ("size 0", lambda: fftw.plan_dft_2d(4, 0, x, y, FORWARD, 0)),
        ("rank -1", lambda: fftw.plan_dft(-1, integers(4), x, y, FORWARD, 0)),
        ("'n' is null", lambda: fftw.plan_dft_r2c(2, None, x, y, 0)),
        ("sign 0", lambda: fftw.plan_dft_1d(4, x, y, 0, 0)),
        ("REDFT00 needs", lambda: fftw.plan_r2r_1d(1, x, y, REDFT00, 0)),
        ("11 is no fftw_r2r_kind", lambda: fftw.plan_r2r_1d(4, x, y, 11, 0)),
        ("count -2", lambda: fftw.plan_guru_dft(0, None, 1, integers(-2, 1, 1), x, y, 1, 0)),
        ("overflows", lambda: fftw.plan_dft_3d(2**30, 2**30, 2**30, x, y, FORWARD, 0)),
        ("no wisdom", lambda: fftw.plan_dft_1d(4, x, y, FORWARD, WISDOM_ONLY)),
    ],
)
def test_what_cannot_be_done_gives_a_null_plan_and_the_reason(words, plan, capfd):
    assert not plan()
    assert re.fullmatch(f"weft_fftw: no plan: .*{words}.*\n", capfd.readouterr().err)


def test_a_call_that_cannot_run_ends_the_program_with_the_reason():
    done = run_python(
        "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); fftw.execute(None)",
        check=False,
    )
    assert done.returncode != 0
    assert "cannot execute: the plan is null" in done.stderr


def test_the_fftw_engine_refuses_this_library():
    code = "a = np.ones(64, 'c16'); assert not fftw.plan_dft_1d(64, a, a, FORWARD, MEASURE)"
    done = run_python(code, WEFT_ENGINE="fftw", WEFT_FFTW_LIBRARY=str(PATH))
    assert "needs FFTW itself" in done.stderr


def has_wisdom(flags=MEASURE):
    return bool(fftw.plan_dft_2d(*x.shape, x, y, FORWARD, flags | WISDOM_ONLY))


def test_wisdom_is_saved_forgotten_and_read_again():
    assert fftw.sprint_plan(fftw.plan_dft_2d(*x.shape, x, y, FORWARD, MEASURE)).startswith(b"(weft")
    assert (has_wisdom(ESTIMATE), has_wisdom(), has_wisdom(PATIENT)) == (True, True, False)
    text = fftw.export_wisdom_to_string()
    assert fftw.export_wisdom_to_filename(b"wisdom")
    assert not fftw.export_wisdom_to_filename(b"no/such/folder")
    written = []
    write = ctypes.CFUNCTYPE(None, ctypes.c_char, ctypes.c_void_p)(lambda c, _: written.append(c))
    fftw.export_wisdom(write, None)
    assert b"".join(written) == Path("wisdom").read_bytes() == text

    stream = iter(text + b"more")
    read = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(lambda _: next(stream, -1))
    edited = b"\xef\xbb\xbf" + text.replace(b"\n", b" \r\n\r\n")
    for load in (
        lambda: fftw.import_wisdom_from_filename(b"wisdom"),
        lambda: fftw.import_wisdom_from_string(edited),
        lambda: fftw.import_wisdom(read, None),
    ):
        fftw.forget_wisdom()
        assert not has_wisdom()
        assert load()
        assert has_wisdom()
    assert bytes(stream) == b"\nmore"


def test_other_wisdom_is_declined_whole(capfd):
    real = Library(path="libfftw3.so.3")
    real.plan_dft_2d(*x.shape, y, y, FORWARD, ESTIMATE)
    fftw.plan_dft_2d(*x.shape, x, y, FORWARD, MEASURE)
    own = fftw.export_wisdom_to_string()
    fftw.forget_wisdom()
    for words, text in {
        "FFTW wrote it": real.export_wisdom_to_string(),
        "not for the precision float64": Library("fftwf_").export_wisdom_to_string(),
        "ends early": own[:-3],
        "damaged": own.replace(b"\n)", b"\n7 auto\n)"),
        "not in the format": b"some words\n",
    }.items():
        assert not fftw.import_wisdom_from_string(text)
        assert words in capfd.readouterr().err
        assert not has_wisdom()
    assert not fftw.import_wisdom_from_filename(b"no such file")
    assert not real.import_wisdom_from_string(own)


def test_memory_is_aligned_or_null():
    for count in (1, 1 << 20):
        memory = fftw.alloc_complex(ctypes.c_size_t(count))
        assert memory.value % 64 == fftw.alignment_of(memory) == 0
        fftw.free(memory)
    assert not fftw.alloc_real(ctypes.c_size_t(2**61 + 1))
