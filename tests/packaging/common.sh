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
