"""Checks what docs/design.md says of the folders and the library's symbols."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest
from harness import launch

ROOT = Path(__file__).resolve().parents[2]
SRC = ROOT / "src"
CODE = {".cpp", ".hpp", ".cuh"}
FOLDERS = re.findall(r"^\| `src/([\w/]+)/` \|", (ROOT / "docs/design.md").read_text(), re.M)
PURE = FOLDERS[: FOLDERS.index("comm")]


def code_in(*folders):
    return [f for folder in folders for f in (SRC / folder).rglob("*") if f.suffix in CODE]


def level(file):
    """The row of the innermost folder that the table lists."""
    for parent in file.relative_to(SRC).parents:
        if str(parent) in FOLDERS:
            return FOLDERS.index(str(parent))
    raise AssertionError(f"docs/design.md does not list the folder of {file}")


def test_a_folder_includes_only_those_above_it():
    upward = [
        f"{file.relative_to(SRC)} includes {name}"
        for file in code_in(".")
        for name in re.findall(r'^#include "(.+)"', file.read_text(), re.M)
        if (SRC / name).exists() and level(SRC / name) > level(file)
    ]
    assert upward == []


def test_the_schedule_needs_no_header_of_mpi_or_cuda():
    sources = [file for file in code_in(*PURE) if file.suffix == ".cpp"]
    command = [os.environ["CXX"], "-std=c++20", "-M", f"-I{ROOT}/include", f"-I{SRC}"]
    headers = subprocess.check_output([*command, *set(sources)], text=True)
    assert "decomposition.hpp" in headers
    assert re.findall(r"/(?:mpi|cuda\w*|nvrtc|omp)\.h|\S+\.cuh", headers) == []


def test_the_schedule_reads_no_variable():
    files = code_in(*(folder for folder in PURE if folder != "base"))
    assert [f for f in files if re.search(r"getenv|environment_", f.read_text())] == []


def test_only_the_gpu_folders_need_cuda():
    users = [f for f in code_in(".") if re.search(r"#include <(cuda|nv|nccl|cufft)", f.read_text())]
    assert users
    assert [f for f in users if not {"gpu", "cuda"} & set(f.relative_to(SRC).parts)] == []


def test_the_build_without_mpi_declares_every_name():
    tops = ("src", "include", "tools", "bindings")
    files = [f for top in tops for f in (ROOT / top).rglob("*") if f.suffix in {*CODE, ".c", ".h"}]
    # That build leaves out FFTW's MPI interface.
    files = [f for f in files if not re.search("/fftw/(mpi/|api/mpi_)", str(f))]
    stand_in = ROOT / "include/weft/no_mpi/mpi.h"

    def names(file):
        code = re.sub(r'//.*|/\*[\s\S]*?\*/|".*?"', "", file.read_text())
        return set(re.findall(r"\bMPI_\w+", code))

    assert set().union(*map(names, files)) - names(stand_in) == set()


def test_no_folder_is_crowded():
    tops = ("bench", "bindings", "docs", "examples", "src", "tests", "tools")
    folders = [f for top in tops for f in (ROOT / top).glob("**/") if f.name != "__pycache__"]
    counts = {folder: sum(entry.is_file() for entry in folder.iterdir()) for folder in folders}
    assert {folder: count for folder, count in counts.items() if count > 25} == {}


def test_every_cpp_symbol_has_the_version_in_its_name():
    version = re.search(r"#define WEFT_ABI (\w+)", (ROOT / "include/weft/export.hpp").read_text())
    library = Path(os.environ["TEST_BUILD_DIR"]) / "lib/libweft.so"
    listing = subprocess.check_output(
        [os.environ["NM"], "-DC", "--defined-only", library], text=True
    )
    symbols = [line for line in listing.splitlines() if "weft::" in line]
    assert symbols
    assert [
        line for line in symbols if re.search(rf"weft::(?!{version[1]}::|detail::)", line)
    ] == []


def test_codelets_clear_the_wide_registers_for_their_callers():
    """Intel's cores otherwise stall for hundreds of cycles in each call."""
    if platform.machine() != "x86_64" or os.environ["CONFIGURATION"] != "Release":
        pytest.skip("needs a release build for x86-64")
    library = Path(os.environ["TEST_BUILD_DIR"]) / "lib/libweft.so"
    listing = subprocess.check_output(["objdump", "-dC", "--no-show-raw-insn", library], text=True)
    codelets = [
        code
        for code in listing.split("\n\n")
        if "::level_" in code.partition("\n")[0] and re.search("%[yz]mm", code)
    ]
    assert codelets
    assert [code.partition("\n")[0] for code in codelets if "vzeroupper" not in code] == []


def test_view_of_a_temporary_array_draws_a_warning():
    statements = [
        "weft::View<int> a = make();",
        "weft::View<const int> b = make();",
        "a = make();",
        "a = make().view();",
        "a = make().entry(0);",
        "auto kept = make(); a = kept; b = kept.entry(0); a = kept.view();",
    ]
    lines = ['#include "weft/array.hpp"', "weft::Array<int> make(); void f() {", *statements, "}"]
    Path("views.cpp").write_text("\n".join(lines))
    flags = ["-std=c++20", "-fsyntax-only", f"-I{ROOT}/include"]
    warnings = launch(os.environ.get("CXX", "c++"), *flags, "views.cpp").stderr
    assert set(re.findall(r"views.cpp:(\d+):\d+: warning", warnings)) == {*"34567"}
