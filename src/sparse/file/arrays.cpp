#include <algorithm>
#include <vector>

#include "ingot/views.hpp"
#include "parallel/threads.hpp"
#include "sparse/file/block_store.hpp"
#include "sparse/file/body.hpp"
#include "sparse/file/scan.hpp"

namespace ingot::detail::sparse {
namespace {

template <class Value>
array read_listed(market_file& file) {
  block_store<Value> store;
  scan_entries(file, [&](const entry_block& block) {
    std::ranges::transform(block.entries, store.add(block.entries_before, block.entries.size()).begin(),
                           &file_entry::value<Value>);
  });
  array listed = empty({store.size()}, dtype_of<Value>, cpu);
  auto* const values = static_cast<Value*>(host_bytes(listed));
  const std::vector blocks(store.blocks().begin(), store.blocks().end());
  for_ranges(std::ssize(blocks), 1, [&](std::int64_t first, std::int64_t end) {
    for (const auto& [position, block] : std::span(blocks.begin() + first, blocks.begin() + end)) {
      std::ranges::copy(block, values + position);
    }
  });
  return listed;
}

/// The transpose of the file's matrix.
template <class Value>
array read_columns(market_file& file) {
  const file_header& header = file.header;
  const array listed = read_listed<Value>(file);
  if (header.symmetry == file_symmetry::general) return reshape(listed, {header.cols, header.rows});

  const std::int64_t order = header.rows;
  array whole = empty({order, order}, dtype_of<Value>, cpu);
  auto* const values = static_cast<Value*>(host_bytes(whole));
  const auto* const triangle = listed.data<const Value>();
  for_ranges(order, default_grain / (order + 1) + 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t col = first; col < end; ++col) {
      const Value* next = triangle + listed_before(header, col);
      values[col * order + col] = 0;
      for (std::int64_t row = first_listed_row(header.symmetry, col); row < order; ++row, ++next) {
        values[row * order + col] = mirror(header.symmetry, *next);
        values[col * order + row] = *next;
      }
    }
  });
  return whole;
}

}  // namespace

array read_array(market_file& file) {
  return transpose(file.header.field == file_field::complex ? read_columns<std::complex<double>>(file)
                                                            : read_columns<double>(file));
}

}  // namespace ingot::detail::sparse
