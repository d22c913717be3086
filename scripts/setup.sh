# Sourced by ./run, ./test and .ci/run: installs what is missing, and builds into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
venv=$build/venv

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }

# Each argument is a Debian package, or "command:package" if any such command will do.
require_packages() {
  local missing=() entry sudo=()
  for entry in "$@"; do
    [[ $entry == *:* ]] && command -v "${entry%%:*}" >/dev/null && continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "${entry#*:}" 2>/dev/null) == installed* ]] ||
      missing+=("${entry#*:}")
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    say "Without apt-get, going on as if these were installed: ${missing[*]}"
    return 0
  fi
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "run as root: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  say "Installing ${missing[*]}"
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, but need not matter to these packages.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install ${missing[*]}; Weft needs Debian 12, Ubuntu 24.04 or later"
}

build_packages=(c++:g++ cmake:cmake ninja:ninja-build mpicxx:libopenmpi-dev mpiexec:openmpi-bin
  libhwy-dev nlohmann-json3-dev libcli11-dev libhdf5-dev)

# Installs a requirements file of scripts/ into build/venv, once for each version of the file.
require_python_packages() {
  cmp -s "$root/scripts/$1" "$venv/$1" && return 0
  require_packages python3-venv python3-dev ca-certificates
  say "Installing scripts/$1 into build/venv"
  [[ -x $venv/bin/pip ]] || PATH=/usr/bin:$PATH python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$root/scripts/$1"
  cp "$root/scripts/$1" "$venv/$1"
}

configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" --log-level=WARNING "$@" >&2
}

compile() {
  say "Building in $build"
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" >&2
}

# The MPI launcher that the build found.
launcher() { sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build/CMakeCache.txt"; }
