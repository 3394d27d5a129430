# shellcheck shell=bash
# Sourcing this sets $source_tree, and $scratch to a folder that is removed at exit.

# shellcheck disable=SC2034 # read by the scripts that source this
source_tree=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect WHAT GOT PATTERN: stops the test unless GOT matches the glob PATTERN.
expect() {
  # shellcheck disable=SC2053 # the pattern is meant to be a glob
  [[ $2 == $3 ]] && return
  printf 'FAILED: %s\n  wanted: %s\n  got:    %s\n' "$1" "$3" "$2" >&2
  exit 1
}

consumer_output="8 11 16 23 caught"

# check_consumers PREFIX LIBDIR: builds a program outside the checkout, by CMake and by pkg-config, and runs both.
# Leaves their sources in ./consumer.
check_consumers() {
  local flags program
  cp -r "$source_tree/tests/packaging/consumer" .
  rm -rf by-cmake
  cmake -S consumer -B by-cmake -G Ninja -DCMAKE_PREFIX_PATH="$1" >/dev/null
  expect "the package that CMake found" "$(grep ^ingot_DIR by-cmake/CMakeCache.txt)" "*=$1/*"
  cmake --build by-cmake

  read -ra flags <<<"${CXXFLAGS:-} $(PKG_CONFIG_PATH=$1/$2/pkgconfig pkg-config --cflags --libs ingot)"
  "$CXX" -std=c++20 -Wall -Wextra -Wpedantic -Werror consumer/main.cpp "${flags[@]}" -o by-pkg-config

  for program in by-cmake/consumer ./by-pkg-config; do
    expect "the output of $program" "$("$program")" "$consumer_output"
  done
}

# expect_no_copyleft FOLDER: nothing there brings in a library that docs/licences.md lists as copyleft.
expect_no_copyleft() {
  expect "copyleft libraries that $1 loads" \
    "$(find "$1" -name '*.so*' -type f -exec ldd {} + | grep -E 'fftw|cholmod|umfpack|spqr|mumps|scotch')" ""
}

# exports FILE: the mangled name of each symbol that it exports, with its version.
exports() { nm --dynamic --defined-only "$1" | awk '$2 != "A" { print $3 }'; }
