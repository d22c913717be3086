"""Weft works after it is installed and its prefix is moved, and as a part of another build.

The tests that compile the whole library again run only with TEST_REBUILDS=1.
"""

import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, ROOT, launch

CONSUMER = Path(__file__).parent / "consumer"
REBUILDS = os.environ.get("TEST_REBUILDS") == "1"


def cached(name: str) -> str:
    return re.findall(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[0]


@pytest.fixture
def library(installed):
    return installed / cached("CMAKE_INSTALL_LIBDIR") / "libweft.so"


def check_command(weft: Path) -> None:
    np.save("ones.npy", np.ones((4, 4, 4)))
    launch(weft, "transform", "ones.npy", "spectrum.npy", ranks=2)
    assert np.load("spectrum.npy")[0, 0, 0] == 64


def test_find_package(installed):
    launch("cmake", "-S", CONSUMER, "-B", ".", f"-DCMAKE_PREFIX_PATH={installed}")
    launch("cmake", "--build", ".")
    assert launch("./consumer").stdout == "64\n"


@pytest.mark.parametrize(
    ("language", "source", "libraries"),
    [
        ("C", "c/first.c", "weft::weft m"),
        ("Fortran", "fortran/first.f90", "weft::fortran MPI::MPI_Fortran"),
    ],
)
def test_find_package_without_a_cpp_compiler(library, installed, language, source, libraries):
    if language == "Fortran" and not library.with_name("libweft_fortran.so").exists():
        pytest.skip("the Fortran module was not built")
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(consumer LANGUAGES {language})
        find_package(weft REQUIRED)
        find_package(MPI REQUIRED COMPONENTS {language})
        add_executable(consumer "{ROOT}/examples/{source}")
        target_link_libraries(consumer PRIVATE {libraries})
    """)
    launch("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={installed}")
    launch("cmake", "--build", "build")
    assert "holds 16384.0" in launch("build/consumer", ranks=2).stdout


def test_pkg_config(library, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(library.parent / "pkgconfig"))
    flags = shlex.split(launch("pkg-config", "--cflags", "--libs", "weft").stdout)
    launch("c++", "-std=c++20", CONSUMER / "main.cpp", *flags)
    assert launch("./a.out").stdout == "64\n"


@pytest.mark.parametrize(
    ("source", "package", "compiler"),
    [
        ("c/first.c", "weft", "CMAKE_C_COMPILER"),
        ("fortran/first.f90", "weft-fortran", "MPI_Fortran_COMPILER"),
    ],
)
def test_pkg_config_in_other_languages(library, monkeypatch, source, package, compiler):
    if not (library.parent / f"pkgconfig/{package}.pc").exists():
        pytest.skip(f"{package} was not built")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(library.parent / "pkgconfig"))
    flags = shlex.split(launch("pkg-config", "--cflags", "--libs", package).stdout)
    program = ROOT / "examples" / source
    launch(cached(compiler), program, *flags, "-lm")
    assert launch("./a.out", ranks=2).stdout.endswith("holds 16384.0\n")


def test_command_uses_the_library_beside_it(installed):
    assert f"=> {installed}/" in launch("ldd", installed / "bin/weft").stdout
    check_command(installed / "bin/weft")


def test_library_is_versioned_and_links_no_optional_engine(library):
    section = launch("readelf", "--dynamic", library).stdout
    assert re.search(r"soname: \[libweft\.so\.\d+]", section)
    assert not re.search(r"\[lib(cu|nv|nccl|fftw|mkl)", section)


def test_library_exports_only_the_public_interface(library):
    listing = launch("nm", "--dynamic", "--defined-only", "--demangle", library).stdout
    listing = re.sub(r"weft::v\d+::", "weft::", listing)
    names = [line.split(maxsplit=2)[2].split("(")[0] for line in listing.splitlines()]
    assert "weft::Plan::forward" in names
    assert [name for name in names if "weft" not in name or "weft::detail" in name] == []


def test_installed_text_names_no_build_folder(installed):
    files = [*installed.rglob("*.cmake"), *installed.rglob("*.pc")]
    assert files
    assert [file for file in files if str(ROOT) in file.read_text()] == []


@pytest.mark.parametrize("route", ["add_subdirectory", "FetchContent"])
def test_inside_another_build(route):
    options = [f"-DROUTE={route}", f"-DWEFT_SOURCE={ROOT}", "-DWEFT_WITH_CUDA=OFF"]
    launch("cmake", "-S", CONSUMER, "-B", ".", "-G", "Ninja", *options)
    assert "bin/test_" not in launch("ninja", "-t", "targets", "all").stdout
    launch("ninja", "consumer" if REBUILDS else "CMakeFiles/consumer.dir/main.cpp.o", timeout=None)
    if REBUILDS:
        assert launch("./consumer").stdout == "64\n"


rebuilds = pytest.mark.skipif(not REBUILDS, reason="it compiles the whole library again")
TRANSFORM = "import numpy, weft; print(weft.rfftn(numpy.ones((4, 4, 4)))[0, 0, 0].real)"
DISTRIBUTED = "import weft; from mpi4py import MPI; weft.Plan(MPI.COMM_WORLD, (4, 4), float)"


def install(*arguments) -> None:
    launch(sys.executable, "-m", "venv", "venv")
    launch("venv/bin/pip", "install", *arguments, timeout=None)
    assert launch("venv/bin/python", "-I", "-c", TRANSFORM).stdout == "64.0\n"


@rebuilds
def test_pip_from_a_git_url():
    install("mpi4py", f"git+{ROOT.as_uri()}")
    launch("venv/bin/python", "-I", "-c", DISTRIBUTED, ranks=2)
    check_command(Path("venv/bin/weft").absolute())


@rebuilds
def test_pip_from_a_git_url_where_no_mpi_is_found(monkeypatch):
    monkeypatch.setenv("CMAKE_ARGS", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON")
    install("mpi4py", f"git+{ROOT.as_uri()}")
    for command in ["venv/bin/python", "-I", "-c", DISTRIBUTED], ["venv/bin/weft", "devices"]:
        assert "install MPI" in launch(*command, ranks=2, check=False).stderr


@rebuilds
def test_wheel_is_self_contained():
    launch(ROOT / "scripts/wheel", Path.cwd(), timeout=None)
    install("numpy==1.24.*" if sys.version_info < (3, 12) else "numpy", *Path().glob("*.whl"))
    (module,) = Path("venv").glob("lib/*/site-packages/weft/_core*.so")
    outside = [
        line.split()[0]
        for line in launch("ldd", module).stdout.splitlines()
        if "=> /" in line and "site-packages" not in line
    ]
    assert {name.partition(".")[0] for name in outside} <= {"libc", "libgcc_s", "libm", "libstdc++"}
