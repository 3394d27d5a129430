# shellcheck shell=bash
# Shared by the scripts in this folder. Sourcing it sets $root, the top of the source tree, $jobs and $clang_tidy.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# From 22 it skips system headers, and takes less than half the time. Ubuntu 24.04 has no such package.
clang_tidy=clang-tidy
if [[ -f /etc/os-release && $(</etc/os-release) == *ID=debian* ]]; then clang_tidy=clang-tidy-22; fi
export clang_tidy

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

# Stops with status 2, for a mistake in the arguments.
refuse() {
  say "$*"
  exit 2
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

has_gpu() { [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]; }

# Looks where CMake's FindCUDAToolkit does.
has_cuda_toolkit() {
  command -v nvcc >/dev/null || [[ -x ${CUDAToolkit_ROOT:-${CUDA_PATH:-/usr/local/cuda}}/bin/nvcc ]]
}

# build_preset PRESET [TARGET...]: configures and builds in build/PRESET, with progress on standard error.
build_preset() (
  preset=$1
  shift
  cd "$root" &&
    cmake --preset "$preset" --log-level=WARNING >/dev/null &&
    cmake --build "build/$preset" --parallel "$jobs" --target "${@:-all}" >&2
)

# Ingot works without these, only more slowly, so being offline does not stop a build.
fetch_wheels() { "$root/scripts/setup" cutlass cudss nvjpeg nvjpeg2k || say "could not fetch NVIDIA's wheels: building without"; }
