#!/usr/bin/env bash
# Builds a program that fetches Ingot from a git URL, all with Clang, then runs it from its build tree and installed.
# Then runs each compiler's build of some tests on the other's library. It all takes minutes, so only .ci/run does it.
#
#   tests/packaging/subproject_test.sh BUILD_TREE      a build of this source tree by GCC, with the tests
#
# CLANG names the compiler, by default clang++.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
case ${1:-} in -h | --help) usage && exit ;; esac
[[ -x ${1:-}/bin/ingot_tests ]] || refuse "give a build tree that holds bin/ingot_tests"
gcc_tree=$(realpath "$1")
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
unset DESTDIR CMAKE_BUILD_TYPE CMAKE_EXPORT_COMPILE_COMMANDS CXXFLAGS
cd "$scratch"

# A repository of the files as they are now, committed or not.
git init --quiet --initial-branch=main origin
git -C origin --work-tree="$source_tree" add --all
git -C origin -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message=Snapshot

cp -r "$source_tree/tests/packaging/consumer" .
export CCACHE_BASEDIR=$scratch
CXX=${CLANG:-clang++} cmake -S consumer/fetching -B build -G Ninja -DINGOT_URL="file://$scratch/origin" \
  -DINGOT_CUDA=OFF -DINGOT_WERROR=ON -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" >/dev/null

expect "the enclosing project's build type" "$(grep ^CMAKE_BUILD_TYPE build/CMakeCache.txt)" "*="
expect "its tests" "$(ctest --test-dir build --show-only)" "*Total Tests: 0"
expect "files that it did not ask for" "$(find build -maxdepth 1 -name compile_commands.json -o -name 'CPack*')" ""
expect "the flags of its program" \
  "$(ninja -C build -t commands consumer | grep -- ' -c .*consumer/main.cpp' | grep -oE -- ' -(f|O|W|D)[^ ]*' | xargs)" "-ffast-math"
expect "Ingot is optimised all the same" "$(ninja -C build -t commands ingot | grep -F core/array.cpp)" "* -O3 *"

say "building Ingot as a subproject, with Clang"
cmake --build build --parallel "$jobs" --target consumer -- --quiet
expect "the output in the build tree" "$(build/consumer)" "$consumer_output"

cmake --install build --prefix installed >/dev/null
mv build hidden
expect "the output once installed" "$(installed/bin/consumer)" "$consumer_output"
expect "what is installed but not needed to run" \
  "$(find installed -name include -o -name cmake -o -name pkgconfig -o -name libingot.so -o -path '*/bin/ingot')" ""
mv hidden build

clang_tree=$scratch/build/_deps/ingot-build
public_functions() { nm --dynamic --defined-only "$1/libingot.so" | awk '$2 == "T" && !/PRIVATE/ { print $3 }'; }
expect "functions that the two compilers name differently" \
  "$(diff <(public_functions "$gcc_tree/lib") <(public_functions "$clang_tree/lib"))" ""

# The manual's examples reach every area. `math` and `random` depend most on how a compiler rounds and vectorises.
say "building a sample of the tests"
cmake build -DINGOT_TESTS=ON -DINGOT_TEST_AREAS="docs;interop;math;random" >/dev/null
cmake --build build --parallel "$jobs" --target ingot_tests -- --quiet

# run_tests TREE_OF_THE_TESTS TREE_OF_THE_LIBRARY FILTER
run_tests() {
  say "running $1/bin/ingot_tests on $2/lib"
  expect "the library under the tests" "$(LD_LIBRARY_PATH=$2/lib ldd "$1/bin/ingot_tests" | grep libingot.so)" "*$2/lib/*"
  LD_LIBRARY_PATH=$2/lib OMP_WAIT_POLICY=passive "$1/bin/ingot_tests" --gtest_brief=1 --gtest_filter="$3-*/gpu:Large*:Process*"
}
run_tests "$clang_tree" "$clang_tree" '*'
run_tests "$clang_tree" "$gcc_tree" 'Manual.*'
run_tests "$gcc_tree" "$clang_tree" 'Manual.*:Creation.*:Reductions.*'
