"""A build for FFTW finds libweft_fftw in the prefix that is installed beside it, and only there."""

import shlex
from pathlib import Path

import pytest
from harness import launch

PROGRAM = """
#include <complex.h>
#include <fftw3.h>
int main(void) {
  fftw_complex line[4] = {1, 2 * I};
  fftw_execute(fftw_plan_dft_1d(4, line, line, FFTW_FORWARD, FFTW_ESTIMATE));
  printf("%s %g\\n", fftw_version, creal(line[1]));
}
"""
OUTPUT = "fftw-3.3.10-weft 3\n"


@pytest.fixture
def prefix(installed):
    Path("main.c").write_text(PROGRAM)
    return next(installed.glob("lib*/**/weft-fftw"))


def test_nothing_outside_the_prefix_has_one_of_fftws_names(installed, prefix):
    named = [path for path in installed.rglob("*") if "fftw3" in path.name.lower()]
    assert len(named) > 10
    assert [path for path in named if not path.is_relative_to(prefix)] == []


def test_plain_flags_with_fftws_own_long_double(prefix):
    Path("long.cpp").write_text(
        "#include <fftw3.h>\nfftwl_plan f() { return fftwl_plan_dft_1d(1, 0, 0, 1, 0); }"
    )
    flags = f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-Wall", "-Werror"
    libraries = "-lfftw3_mpi", "-lfftw3_omp", "-lfftw3f_threads", "-lfftw3", "-lfftw3l"
    launch("cc", "-pedantic", "main.c", "long.cpp", *flags, *libraries)
    assert launch("./a.out").stdout == OUTPUT


def test_pkg_config(prefix, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"))
    flags = launch("pkg-config", "--cflags", "--libs", "fftw3 >= 3.3", "fftw3f").stdout
    launch("cc", "main.c", *shlex.split(flags))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(prefix / "lib"))
    assert launch("./a.out").stdout == OUTPUT


@pytest.mark.parametrize(
    ("package", "target"), [("FFTW3 3.3", "FFTW3::fftw3"), ("weft", "weft::fftw")]
)
def test_find_package(installed, prefix, package, target):
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(consumer LANGUAGES C)
        find_package({package} REQUIRED)
        add_executable(consumer main.c)
        target_link_libraries(consumer PRIVATE {target})
    """)
    launch(
        "cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={installed if package == 'weft' else prefix}"
    )
    launch("cmake", "--build", "build")
    assert launch("build/consumer").stdout == OUTPUT
