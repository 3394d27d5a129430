#pragma once

#include <string>

#include "ingot/array.hpp"
#include "sparse/file/header.hpp"

// The entries of an open file, on the CPU, with those that its symmetry implies.
namespace ingot::detail::sparse {

/// CSR arrays in which each row's columns ascend, and none repeats.
struct listed_rows {
  array offsets;
  array columns;
  array values;
  /// Whether a file with a symmetry listed entries on both sides of the diagonal.
  bool in_both_triangles = false;
};

listed_rows read_coordinates(market_file& file, std::int64_t max_unlisted);

/// Throws if a file with a symmetry lists a place and its mirror image too.
void refuse_mirrored_pairs(market_file& file);

/// Column-major, as the file is.
array read_array(market_file& file);

/// Throws if `stored` rows or elements (the `unit`) are more than `max_unlisted` beyond the file's entries.
void check_unlisted(const market_file& file, double stored, std::string_view unit, std::int64_t max_unlisted);

}  // namespace ingot::detail::sparse
