#!/usr/bin/env bash
# Checks what the libraries and modules export.
#   exports_test.sh LIBRARY_FOLDER ABI_VERSION
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
folder=$1 abi=$2
cd "$scratch"

for module in "$folder"/ingot/*.so; do
  expect "the exports of $module" "$(exports "$module")" ingot_module
done

# The identifiers of the public headers, and those of the functions that they export from a namespace `detail`.
find "$source_tree/include" -name '*.hpp' -exec sed 's://.*::' {} + >headers
grep -oE '\w+' headers | sort -u >public_words
sed -nE '/^namespace .*detail.* \{/,/^\}$|^\} +$/ s/.*INGOT_API [^(]*\b(\w+)\(.*/\1/p' headers | sort -u >inline_needs

# names NODE: the last part of each name in that version node, without parameters or template arguments.
names() {
  sed -n "s/@@$1\$//p" symbols | c++filt --no-params |
    sed -E 's/\[abi:\w+\]//g; s/operator.*/operator/; :again; s/<[^<>]*>//; t again; s/.*::~?//' | sort -u
}

: >symbols
for library in "$folder"/libingot*.so; do
  expect "the soname of $library" "$(readelf --dynamic "$library" | grep SONAME)" "*${library##*/}.$abi]"
  exports "$library" >>symbols
done
expect "symbols outside the namespace ingot" "$(grep -vE '^_Z(T[ISV])?N[KOR]*5ingot' symbols | c++filt)" ""
expect "symbols with no version" "$(grep -vE "@@INGOT_((INLINE_)?$abi|PRIVATE_.*)\$" symbols)" ""
expect "a well-known public name" "$(names "INGOT_$abi" | grep -x matmul)" matmul
expect "public symbols that no public header declares" "$(names "INGOT_$abi" | comm -23 - public_words)" ""
expect "differences between the public headers (<) and the inline node of cmake/library.map.in (>)" \
  "$(names "INGOT_INLINE_$abi" | diff inline_needs -)" ""
