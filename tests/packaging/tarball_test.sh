#!/usr/bin/env bash
# Makes the tarballs, unpacks them, and uses them as an outside project does.
#   tarball_test.sh BUILD_TREE BINDIR LIBDIR      with CXX and CXXFLAGS in the environment
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
build_tree=$1 bindir=$2 libdir=$3
cd "$scratch"

cpack -G TGZ --config "$build_tree/CPackConfig.cmake" -B "$scratch/packages" >/dev/null
mkdir unpacked
find packages -maxdepth 1 -name '*.tar.gz' ! -name '*copyleft*' -exec tar -C unpacked -xf {} \;
prefix=$(echo "$scratch"/unpacked/ingot-*)
expect_no_copyleft "$prefix"
check_consumers "$prefix" "$libdir"

find packages -maxdepth 1 -name '*copyleft*.tar.gz' -exec tar -C unpacked -xf {} \;
expect "the modules of both tarballs" "$(ls "$prefix/$libdir/ingot")" "$(ls "$build_tree/lib/ingot")"
expect "the command finds its modules" "$("$prefix/$bindir/ingot" info | grep blas-cpu)" "*blas-cpu* loaded *"
