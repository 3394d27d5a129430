#!/usr/bin/env bash
# Runs scripts/layers on a small tree that breaks each of its rules once.
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
cd "$scratch"
mkdir -p src/{core,blas,fft} include/ingot

layers() { "$source_tree/scripts/layers" . || echo "status $?"; }
# with FILE HEADER: the findings while that file includes that header.
with() {
  echo "#include \"$2\"" >"$1"
  layers
  rm "$1"
}

expect "a downward include" "$(with src/blas/a.cpp core/node.hpp)" ""
expect "a listed sideways include" "$(with src/fft/a.cu algorithm/scan.hpp)" ""
expect "an upward include" "$(with src/core/a.hpp blas/product.hpp)" "src/core/a.hpp:1: core may not *status 1"
expect "an unlisted sideways include" "$(with src/fft/a.cuh blas/product.hpp)" "*fft may not *status 1"
expect "an upward public header" "$(with src/blas/a.cpp ingot/linalg/qr.hpp)" "*needs linalg?status 1"
expect "a relative include" "$(with src/core/a.cpp ../blas/product.hpp)" "*from src/?status 1"
expect "a private header in a public one" "$(with include/ingot/a.hpp core/node.hpp)" "*a public header *status 1"
mkdir src/new
expect "an area with no layer" "$(layers)" "src/new: has no layer*status 1"
