#!/usr/bin/env bash
# Makes the Debian packages, checks what they depend on, and uses their files as an outside project does.
# It unpacks them into a folder, and installs nothing.
#   deb_test.sh BUILD_TREE BINDIR LIBDIR      with CXX and CXXFLAGS in the environment
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
build_tree=$1 bindir=$2 libdir=$3
cd "$scratch"

cpack -G DEB --config "$build_tree/CPackConfig.cmake" -B "$scratch/packages" >/dev/null
runtime=$(echo packages/libingot[0-9]*.deb)
prefix=$scratch/root/usr

depends=$(dpkg-deb --field "$runtime" Depends)
for needed in libc6 libstdc++6 libfmt libopenblas; do expect "the library's dependencies" "$depends" "*$needed*"; done
expect "optional libraries among them" "$(grep -oE 'cuda|nvidia|mpi|dnnl|fftw|cholmod|scotch' <<<"$depends")" ""
for package in packages/*.deb; do
  [[ $package == "$runtime" ]] && continue
  expect "the dependencies of $package" "$(dpkg-deb --field "$package" Depends)" \
    "*$(dpkg-deb --field "$runtime" Package) (= $(dpkg-deb --field "$runtime" Version))*"
done
# The build needed all that they depend on, so apt has nothing to fetch. This fails on a name that it does not know.
apt-get install --simulate --no-install-recommends "$scratch"/packages/*.deb >/dev/null

for package in "$runtime" packages/libingot-dev_*.deb; do dpkg-deb --extract "$package" root; done
expect_no_copyleft "$prefix"
check_consumers "$prefix" "$libdir"

for package in packages/*.deb; do dpkg-deb --extract "$package" root; done
expect "the modules of all the packages" "$(ls "$prefix/$libdir/ingot")" "$(ls "$build_tree/lib/ingot")"
expect "the command finds its modules" "$("$prefix/$bindir/ingot" info | grep blas-cpu)" "*blas-cpu* loaded *"
