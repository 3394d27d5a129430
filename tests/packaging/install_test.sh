#!/usr/bin/env bash
# Installs a build, moves the prefix, and uses it as an outside project does: by CMake and by pkg-config.
#   install_test.sh BUILD_TREE BINDIR LIBDIR      with CXX and CXXFLAGS in the environment
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
build_tree=$1 bindir=$2 libdir=$3
unset DESTDIR

prefix=$scratch/moved/elsewhere
cmake --install "$build_tree" --prefix "$scratch/installed" >/dev/null
mkdir "$scratch/moved"
mv "$scratch/installed" "$prefix"
cd "$scratch"

# The build tree is still there, so a path into it would go unnoticed below.
old_places=(-F -e "$build_tree" -e "$source_tree/" -e "$scratch/installed")
expect "package files that name an old place" \
  "$(grep -r "${old_places[@]}" "$prefix/$libdir/cmake" "$prefix/$libdir/pkgconfig")" ""
run_paths=$(readelf --dynamic "$prefix/$bindir/ingot" "$prefix/$libdir"/{libingot,ingot/*}.so | grep PATH)
expect "run paths that name an old place" "$(grep "${old_places[@]}" <<<"$run_paths")" ""
expect "heavy libraries that libingot links" \
  "$(readelf --dynamic "$prefix/$libdir/libingot.so" | grep -E 'NEEDED.*(libcu|libnv|blas)')" ""

expect "the installed command finds its modules" "$("$prefix/$bindir/ingot" info | grep blas-cpu)" "*blas-cpu* loaded *"

check_consumers "$prefix" "$libdir"

if [[ -f $prefix/$libdir/libingot_mpi.so ]]; then
  cmake -S consumer/ranks -B on-ranks -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
  cmake --build on-ranks
  expect "the output of a program that links ingot::mpi" "$(ASAN_OPTIONS=detect_leaks=0 on-ranks/ranks)" "ScaLAPACK"
fi

expect "the version in ingot.pc" "ingot $(PKG_CONFIG_PATH=$prefix/$libdir/pkgconfig pkg-config --modversion ingot)" \
  "$("$prefix/$bindir/ingot" --version)"
