#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sparse/file/header.hpp"

namespace ingot::detail::sparse {

struct file_entry {
  /// From 0. An array file gives neither.
  std::int64_t row = 0;
  std::int64_t col = 0;
  double real = 1;
  double imaginary = 0;
  /// From 1, at the start of the block.
  std::int64_t line = 0;

  template <class Value>
  Value value() const {
    if constexpr (std::is_floating_point_v<Value>) {
      return real;
    } else {
      return {real, imaginary};
    }
  }
};

/// What some consecutive lines hold.
struct entry_block {
  std::vector<file_entry> entries;
  std::int64_t lines = 0;
  /// What is wrong with the last of the lines.
  std::optional<std::string> fault;
  /// What comes before them in the file.
  std::int64_t lines_before = 0;
  std::int64_t entries_before = 0;
};

/// Replaces the block's entries, lines and fault. It stops at the first bad line.
void parse_entries(std::string_view text, const file_header& header, entry_block& block);

/// Why the symmetry does not allow the entry on the diagonal; null if it does.
const char* diagonal_fault(file_symmetry symmetry, const file_entry& entry);

}  // namespace ingot::detail::sparse
