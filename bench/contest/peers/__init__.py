"""The transforms that are compared, each with its best settings."""

from collections.abc import Callable
from functools import partial

from ..task import Task
from . import dtfft, ducc, earlier, fftw_mpi, fftw_threads, mkl, mkl_cluster, mpi4py_fft
from .transform import Transform

PEERS: dict[str, Callable[[Task], Transform]] = {
    "FFTW-MPI measure": partial(fftw_mpi.transform, effort="measure"),
    "FFTW-MPI patient": partial(fftw_mpi.transform, effort="patient"),
    "dtFFT": dtfft.transform,
    "mpi4py-fft": mpi4py_fft.transform,
    "MKL cluster": mkl_cluster.transform,
    "earlier Weft": earlier.transform,
    "MKL": mkl.transform,
    "FFTW": fftw_threads.transform,
    "ducc0": ducc.transform,
}
