#!/usr/bin/env bash
# Builds a program that fetches Ingot from a git URL, all with Clang, then runs it from its build tree and installed.
# The same library then stands in for GCC's under a sample of the tests. That takes minutes, so only .ci/run does it.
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
  "$(ninja -C build -t commands consumer | grep -F 'consumer/main.cpp' | grep -oE -- ' -(f|O|W|D)[^ ]*' | xargs)" "-ffast-math"
expect "Ingot is optimised all the same" "$(ninja -C build -t commands ingot | grep -F core/array.cpp)" "* -O3 *"

say "building Ingot as a subproject, with Clang"
cmake --build build --parallel "$jobs" --target consumer -- --quiet
expect "the output in the build tree" "$(build/consumer)" "$consumer_output"

clang_libraries=$scratch/build/_deps/ingot-build/lib
public_functions() { nm --dynamic --defined-only "$1/libingot.so" | awk '$2 == "T" && !/PRIVATE/ { print $3 }'; }
expect "functions that the two compilers name differently" \
  "$(diff <(public_functions "$gcc_tree/lib") <(public_functions "$clang_libraries"))" ""

say "running a sample of the tests on it"
expect "the library under the tests" \
  "$(LD_LIBRARY_PATH=$clang_libraries ldd "$gcc_tree/bin/ingot_tests" | grep libingot.so)" "*$clang_libraries/*"
if ! LD_LIBRARY_PATH=$clang_libraries OMP_WAIT_POLICY=passive GTEST_TOTAL_SHARDS=3 GTEST_SHARD_INDEX=0 \
  "$gcc_tree/bin/ingot_tests" --gtest_filter='-*/gpu:Large*:Process*' >tests.log 2>&1; then
  grep -vE '^\[ +(RUN|OK|SKIPPED) |^\[-+\]|^$' tests.log | tail -n 200
  exit 1
fi
grep -F '[  PASSED  ]' tests.log

cmake --install build --prefix installed >/dev/null
rm -rf build
expect "the output once installed" "$(installed/bin/consumer)" "$consumer_output"
expect "what is installed but not needed to run" \
  "$(find installed -name include -o -name cmake -o -name pkgconfig -o -name libingot.so -o -path '*/bin/ingot')" ""
say "passed"
