#!/bin/bash
# Builds Weft for SimGrid's SMPI and runs sim_cluster on the cluster of cluster/platform.xml.
# It needs Debian's libsimgrid-dev. Without a shape it checks results; with one, the cost model.
# Usage: simulate.sh RANKS [SHAPE [GRID...]], such as 64 256x256x256, on at most 4096 ranks
set -euo pipefail

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]] || (($1 > 4096)); then
  sed -n 's/^# Usage/Usage/p' "$0" >&2
  exit 2
fi
here=$(dirname "$(realpath "$0")")
root=$here/../..
build=$root/build-smpi

if [[ ! -e $build/CMakeCache.txt ]]; then
  prefix=$(dirname "$(command -v smpirun)")/..
  cmake -S "$root" -B "$build" --log-level=WARNING -DWEFT_WITH_CUDA=OFF -DWEFT_BUILD_TESTS=OFF \
    -DWEFT_BUILD_FORTRAN=OFF -DMPI_CXX_LIB_NAMES=simgrid \
    -DMPI_CXX_COMPILER_INCLUDE_DIRS="$prefix/include/smpi" \
    -DMPI_simgrid_LIBRARY="$(c++ -print-file-name=libsimgrid.so)" >&2
fi
cmake --build "$build" --target sim_cluster --parallel "$(nproc)" >&2

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
for ((rank = 0; rank < $1; ++rank)); do echo "node$((rank / 16))"; done > "$scratch/hosts"
ulimit -n "$(ulimit -Hn)" # All ranks are one process, and each opens its workspace.
# Events within 10 µs are handled together, which spares the solver most of its work.
TMPDIR=$scratch WEFT_THREADS=1 smpirun -np "$1" -platform "$here/cluster/platform.xml" \
  -hostfile "$scratch/hosts" --log=root.thres:warning --log=res_network.thres:error \
  --cfg=surf/precision:1e-5 --cfg=smpi/simulate-computation:$(($# > 1)) \
  "$build/lib/libsim_cluster.so" "${@:2}"
