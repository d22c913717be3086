"""The cases of each suite."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

Shape = tuple[int, ...]

DISTRIBUTED_PEERS = (
    "FFTW-MPI measure",
    "FFTW-MPI patient",
    "dtFFT",
    "mpi4py-fft",
    "MKL cluster",
    "earlier Weft",
)
THREADED_PEERS = ("MKL", "FFTW", "ducc0")
SUITES = (
    "ranks",
    "cubes",
    "threads",
    "wide",
    "wide-threads",
    "cores",
    "scaling",
    "extras",
    "tuning",
    "gpu",
)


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
    batch: int = 1
    backward: bool = False
    in_place: bool = False
    """Only Weft and MKL take these three."""

    @property
    def name(self) -> str:
        size = (f"{self.batch}*" if self.batch > 1 else "") + shape_name(self.shape)
        ways = ["backward"] * self.backward + ["in place"] * self.in_place
        return " ".join([size, self.kind, self.precision, *ways, self.note]).strip()

    @property
    def batch_shape(self) -> Shape:
        """The axis that a batch puts before the others."""
        return (self.batch,) if self.batch > 1 else ()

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
        return int(arrays * element * self.batch * math.prod(self.spectrum_shape))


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


def _rough_part(n: int, primes: tuple[int, ...]) -> int:
    for prime in primes:
        while n % prime == 0:
            n //= prime
    return n


def wide_cases(seed: int, count: int) -> list[Case]:
    """`count` shapes of each family, spread over its sizes, each as three types of transform."""
    draw = random.Random(seed)

    def friendly(size: float) -> int:
        """The next even length without a prime factor above 7."""
        n = 2 * round(size * draw.uniform(0.4, 0.6))
        while _rough_part(n, (2, 3, 5, 7)) > 1:
            n += 2
        return n

    def awkward(size: float) -> int:
        n = round(size)
        while _rough_part(n, (2, 3, 5, 7, 11, 13)) == 1:
            n += 1
        return n

    def batch(shape: Shape) -> Case:
        return Case(shape, batch=max(round(2 ** draw.uniform(15, 22) / math.prod(shape)), 2))

    def with_prime(size: float) -> Case:
        if size < 200:
            return Case((friendly(size), awkward(size * 0.9), awkward(size)))
        return batch((awkward(size),)) if size < 20_000 else Case((awkward(size),))

    families: dict[str, tuple[float, float, Callable[[float], Case]]] = {
        "3-D": (32, 400, lambda n: Case((friendly(n), friendly(n), friendly(n)))),
        "small 3-D": (12, 48, lambda n: batch(cube(friendly(n)))),
        "2-D": (64, 6000, lambda n: Case((friendly(n), friendly(n)))),
        "lines": (16, 50_000, lambda n: batch((friendly(n),))),
        "one line": (4096, 1e7, lambda n: Case((friendly(n),))),
        "primes": (30, 1e6, with_prime),
    }
    types = [("complex", "double", False), ("real", "single", False), ("real", "double", True)]
    cases = []
    for (family, (low, high, make)), step in product(families.items(), range(count)):
        drawn = make(low * (high / low) ** ((step + draw.random()) / count))
        drawn = replace(drawn, peers=("MKL",), note=f"({family})")
        for kind, precision, backward in types:
            case = replace(drawn, kind=kind, precision=precision, backward=backward)
            cases.append(replace(case, in_place=draw.random() < 0.25))
    return cases


def cpu_cases(suite: str, ranks: int, cores: int, seed: int = 0) -> list[Case]:
    if suite == "wide":
        return wide_cases(seed, 6)
    if suite == "wide-threads":
        return [replace(case, threads=cores) for case in wide_cases(seed, 2)]
    sizes = [*map(cube, (64, 128, 192, 256, 360)), (4096, 4096)]
    types = [(kind, p) for p in ("double", "single") for kind in ("complex", "real")]
    main = [Case(shape, *type_) for shape, type_ in product(sizes, types)]
    fftw = DISTRIBUTED_PEERS[:1]
    if suite == "ranks":
        return [replace(case, ranks=ranks, peers=DISTRIBUTED_PEERS) for case in main]
    if suite == "cubes":
        edges = (64, 96, 128, 192, 256)
        return [Case(cube(edge), ranks=cores, peers=(*fftw, "MKL cluster")) for edge in edges]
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
