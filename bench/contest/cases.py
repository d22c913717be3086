"""The cases of each suite."""

import math
from dataclasses import dataclass, replace
from itertools import product

Shape = tuple[int, ...]

DISTRIBUTED_PEERS = ("FFTW-MPI measure", "FFTW-MPI patient", "dtFFT", "mpi4py-fft")
THREADED_PEERS = ("MKL", "FFTW", "ducc0")
SUITES = ("ranks", "threads", "cores", "scaling", "extras", "tuning", "gpu")


@dataclass(frozen=True)
class Case:
    shape: Shape
    kind: str = "complex"
    """complex, real or DCT-II."""
    precision: str = "double"
    ranks: int = 1
    threads: int = 1
    job: str = "transform"
    peers: tuple[str, ...] = ()
    transport: str = "auto"
    note: str = ""

    @property
    def name(self) -> str:
        return f"{shape_name(self.shape)} {self.kind} {self.precision} {self.note}".strip()

    @property
    def dtype(self) -> str:
        return self.spectrum_dtype if self.kind == "complex" else self._real_dtype

    @property
    def spectrum_dtype(self) -> str:
        if self.kind == "DCT-II":
            return self._real_dtype
        return "complex128" if self.precision == "double" else "complex64"

    @property
    def _real_dtype(self) -> str:
        return "float64" if self.precision == "double" else "float32"

    @property
    def spectrum_shape(self) -> Shape:
        return (*self.shape[:-1], self.shape[-1] // 2 + 1) if self.kind == "real" else self.shape

    @property
    def bytes_needed(self) -> int:
        """Roughly, for the arrays of all contenders together."""
        arrays = 3.5 * 11 if self.job == "scaling" else 5 + 3 * len(self.peers)
        element = 16 if self.precision == "double" else 8
        return int(arrays * element * math.prod(self.spectrum_shape))


def shape_name(shape: Shape) -> str:
    if len(shape) > 1 and len(set(shape)) == 1:
        return f"{shape[0]}^{len(shape)}"
    if len(shape) == 1 and shape[0].bit_count() == 1:
        return f"2^{shape[0].bit_length() - 1}"
    return "x".join(map(str, shape))


def cube(edge: int) -> Shape:
    return (edge,) * 3


def ten_times(shape: Shape) -> Shape:
    """A shape of like proportions with ten times the elements."""
    growth = {1: (10,), 2: (2.5, 4), 3: (2.5, 2, 2)}[len(shape)]
    return tuple(round(n * factor) for n, factor in zip(shape, growth, strict=True))


def cpu_cases(suite: str, ranks: int, cores: int) -> list[Case]:
    sizes = [*map(cube, (64, 128, 192, 256, 360)), (4096, 4096)]
    types = [(kind, p) for p in ("double", "single") for kind in ("complex", "real")]
    main = [Case(shape, *type_) for shape, type_ in product(sizes, types)]
    fftw = DISTRIBUTED_PEERS[:1]
    if suite == "ranks":
        return [replace(case, ranks=ranks, peers=DISTRIBUTED_PEERS) for case in main]
    if suite == "threads":
        smaller = [case for case in main if case.shape != cube(360)]
        return [replace(case, threads=cores, peers=THREADED_PEERS) for case in smaller]
    if suite == "cores":
        ways = [
            Case(cube(512), threads=cores, peers=THREADED_PEERS, note="as threads"),
            Case(cube(512), ranks=cores, peers=fftw, note="as ranks"),
        ]
        return [replace(way, kind=kind, precision=p) for (kind, p), way in product(types, ways)]
    if suite == "scaling":
        shapes = [cube(64), cube(128), cube(256), (4096, 4096), (1 << 22,)]
        return [Case(shape, ranks=ranks, job="scaling") for shape in shapes]
    if suite == "tuning":
        return [Case(shape, "real", ranks=ranks, job="tuning") for shape in sizes]
    extras = [
        Case(cube(256), peers=fftw, transport="alltoall", note="over alltoall"),
        Case(cube(256), job="convolution", peers=fftw, note="convolution"),
        Case(cube(256), "DCT-II", peers=fftw),
        Case((1 << 24,), peers=fftw, note="line"),
        Case(cube(192), job="padding", note="padding"),
        Case(cube(128), "real", job="solver", peers=("mpi4py-fft",), note="Taylor-Green step"),
    ]
    return [replace(case, ranks=ranks) for case in extras]
