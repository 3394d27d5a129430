#!/usr/bin/env bash
# Builds a program that fetches Ingot from a git URL, all with Clang, then runs it from its build tree and installed.
# Then builds a sample of the tests with Clang, and runs them on that library and on GCC's. It all takes minutes, so
# only .ci/run does it.
#
#   tests/packaging/subproject_test.sh BUILD_TREE      a build of this source tree by GCC
#
# CLANG names the compiler, by default clang++.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
case ${1:-} in -h | --help) usage && exit ;; esac
[[ -f ${1:-}/lib/libingot.so ]] || refuse "give a build tree that holds lib/libingot.so"
gcc_libraries=$(realpath "$1/lib")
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
  "$(ninja -C build -t commands consumer | grep -F 'consumer/main.cpp' | grep -oE -- ' -(f|O|W|D)[^ ]*' | xargs)" "-ffast-math"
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
  "$(diff <(public_functions "$gcc_libraries") <(public_functions "$clang_tree/lib"))" ""

# The manual's examples reach every area. `math` and `random` depend most on how a compiler rounds and vectorises.
say "building a sample of the tests"
cmake build -DINGOT_TESTS=ON -DINGOT_TEST_AREAS="docs;interop;math;random" >/dev/null
cmake --build build --parallel "$jobs" --target ingot_tests -- --quiet
for libraries in "$clang_tree/lib" "$gcc_libraries"; do
  say "running them on $libraries"
  expect "the library under the tests" \
    "$(LD_LIBRARY_PATH=$libraries ldd "$clang_tree/bin/ingot_tests" | grep libingot.so)" "*$libraries/*"
  LD_LIBRARY_PATH=$libraries OMP_WAIT_POLICY=passive \
    "$clang_tree/bin/ingot_tests" --gtest_brief=1 --gtest_filter='-*/gpu:Large*:Process*'
done
