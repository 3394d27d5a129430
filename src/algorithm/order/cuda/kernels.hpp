#pragma once

#include <string>

#include "algorithm/order/backend.hpp"
#include "core/trace.hpp"
#include "fusion/backend.hpp"

// Chooses and launches instances of the templates in ../kernel.
namespace ingot::detail::order {

struct gpu_kernel {
  const char* name;
  /// The lines that instantiate it.
  std::string instance;
  int threads;
  /// Elements that a block takes at a time.
  int tile;
  int shared_bytes = 0;

  INGOT_API kernel_source source() const;
  void launch(queue& stream, std::int64_t blocks, const void* argument, const traffic& bytes) const;
};

/// The power of two to which a row is padded, if a block holds it whole.
int row_slots(const row_set& rows);

/// The longest row that network_kernel takes.
std::int64_t longest_network_row(int width, bool has_payload);
INGOT_API gpu_kernel network_kernel(const row_set& rows, int payload_width);

/// Bytes in the radix sort's counters.
int offset_width(const row_set& rows);
INGOT_API gpu_kernel radix_count_kernel(const row_set& rows);
INGOT_API gpu_kernel radix_pass_kernel(const row_set& rows, int payload_width);

inline constexpr std::int64_t shortest_bisected_row = 65;
inline constexpr std::int64_t longest_bisected_row = 16384;
INGOT_API gpu_kernel bisect_kernel(const row_set& rows, bool head);
INGOT_API gpu_kernel search_kernel(const row_set& rows, bool head, search_step step);

/// How many blocks should share each of `rows` rows of `tiles` tiles, to fill a large GPU.
std::int64_t blocks_per_row(std::int64_t rows, std::int64_t tiles);

}  // namespace ingot::detail::order
