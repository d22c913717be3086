"""Runs Debian's programs with FFTW and with libweft_fftw preloaded, and compares their answers."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

INPUTS = Path(__file__).parent / "inputs"
NUMBER = r"-?\d+\.\d*(?:e[-+]?\d+)?"


@dataclass(frozen=True)
class Program:
    name: str
    command: str
    answers: str
    """A regular expression for the parts of the output whose numbers must agree."""
    tolerance: float
    """Relative to each number. The printed digits, or the program's own precision, set it."""
    preparation: Sequence[str] = ()
    log: str = ""
    """The file that has the answers, if they are not printed."""


GROMACS = "gmx_mpi -quiet -nobackup"
PROGRAMS = [
    Program("mpb-mpi", "mpb-mpi bands.ctl", r"^freqs:, \d.*", 2e-5),
    Program("mpbi-mpi", "mpbi-mpi bands.ctl", r"^freqs:, \d.*", 2e-5),
    Program(
        "PETSc",
        "./fft_matrix",
        r"^answers.*",
        1e-10,
        ["mpicc -O2 fft_matrix.c -o fft_matrix $(pkg-config --cflags --libs PETSc) -lm"],
    ),
    Program("LAMMPS", "lmp -in salt.lmp -log none", r"^ +\d+( +\S+\.\S+){4} *$", 1e-9),
    Program(
        "GROMACS",
        f"{GROMACS} mdrun -ntomp 1 -npme 0 -notunepme -dlb no -pin off -noconfout",
        # The first 60 steps. After 200, two runs with FFTW itself differ by 1e-4.
        r"(?<=Step {11}Time\n) +[246]?0 .*(?:\n.*){4}",
        2e-5,
        [
            f"{GROMACS} solvate -cs spc216 -box 5 -o conf.gro -p topol.top",
            f"{GROMACS} grompp -f water.mdp",
        ],
        "md.log",
    ),
]


def run(command: str, folder: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        command, shell=True, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode != 0:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}")
    return done


def compare(program: Program, options: argparse.Namespace, folder: str) -> bool:
    """Prints a row of the table, and returns whether the answers agree."""
    shutil.copytree(INPUTS, folder, dirs_exist_ok=True)
    for step in program.preparation:
        run(step, folder)
    library = shlex.quote(str(options.build.resolve() / "lib/libweft_fftw.so"))
    settings = {"FFTW": "", "Weft": f"LD_PRELOAD={library} WEFT_LOG=1"}
    seconds: dict[str, list[float]] = {name: [] for name in settings}
    answers: dict[str, list[float]] = {}
    for name in [*settings] * options.rounds:
        start = time.perf_counter()
        launcher = f"{options.launcher} -n {options.ranks} env {settings[name]}"
        done = run(f"{launcher} {program.command}", folder)
        seconds[name].append(time.perf_counter() - start)
        text = Path(folder, program.log).read_text() if program.log else done.stdout
        parts = " ".join(part[0] for part in re.finditer(program.answers, text, re.M))
        answers[name] = [float(number) for number in re.findall(NUMBER, parts)]
    plans = done.stderr.count("weft_fftw: planned")
    pairs = list(zip(*answers.values(), strict=True))
    if not pairs or not plans:
        sys.exit(f"{program.name} gave {len(pairs)} numbers and made {plans} plans with Weft")
    difference: float = max(abs(a - b) / (abs(a) or 1) for a, b in pairs)
    before, after = map(median, seconds.values())
    cells = f"{before:.2f} | {after:.2f} | {before / after:.2f} | {len(pairs)} | {difference:.0e}"
    print(f"| {program.name} | {cells} |", flush=True)
    return difference <= program.tolerance


def main() -> None:
    names = [program.name for program in PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=names)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--launcher", default="mpiexec")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    print("| Program | FFTW, s | Weft, s | Ratio | Numbers compared | Largest difference |")
    print("|---" * 6 + "|")
    different = []
    for program in (program for program in PROGRAMS if program.name in (options.only or names)):
        with tempfile.TemporaryDirectory() as folder:
            if not compare(program, options, folder):
                different.append(program.name)
    if different:
        sys.exit(f"the answers of {', '.join(different)} differ")


if __name__ == "__main__":
    main()
