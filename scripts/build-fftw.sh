#!/usr/bin/env bash
# Builds FFTW for this machine's widest vectors into build/fftw, where ./benchmark prefers it. The
# distributions' builds stop at AVX. The source is the distribution's, and the build takes minutes.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

require_packages "${build_packages[@]}" make:make
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A list of its own leaves the system's package sources as they are.
mkdir -p lists/partial
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
  grep -E 'debian|ubuntu' | sort -u >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$work/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
"${apt[@]}" update
"${apt[@]}" source --download-only fftw3
tar -xf fftw3_*.orig.tar.* --strip-components 1

vectors=()
for pair in sse2:sse2 avx2:avx2 avx512f:avx512 asimd:neon; do
  if grep -qw "${pair%:*}" /proc/cpuinfo; then vectors+=("--enable-${pair#*:}"); fi
done
for precision in --disable-float --enable-float; do
  say "Building FFTW with ${vectors[*]} $precision"
  mkdir "build$precision"
  (
    cd "build$precision"
    # With another compiler, libtool would not link the MPI part to MPI.
    CC=mpicc ../configure --quiet --prefix "$build/fftw" --enable-shared --disable-static \
      --enable-mpi --enable-openmp --disable-fortran --disable-doc "${vectors[@]}" "$precision"
    make --silent --jobs "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" install >/dev/null
  )
done
