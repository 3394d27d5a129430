#pragma once

#include <cstdint>
#include <string_view>

#include "fusion/job.hpp"
#include "fusion/kernel/arguments.hpp"

namespace ingot::detail::cuda {

enum class skeleton : std::uint8_t { map, map_tiles, reduce };

/// What a kernel's source depends on, beside the program. It holds no size and no scalar.
struct kernel_form {
  skeleton kind;
  std::uint8_t rank;
  /// In a reduction, the leading axes, which are not reduced.
  std::uint8_t kept_rank;
  /// A thread takes `width` neighbours along this axis at a time, and `unroll` such groups together.
  std::uint8_t vector_axis;
  std::uint8_t width;
  std::uint8_t unroll;
  std::uint8_t tile_row_bits;
  std::uint8_t tile_column_bits;
  /// Whether offsets need 64 bits.
  bool wide;
  reducer_kind reducer;
  std::uint8_t position_accessor;
  math_mode mode;
};

/// The memory that each stream keeps for reductions across blocks: the tickets, then the partial states.
inline constexpr std::size_t max_tickets = 4096;
inline constexpr std::size_t scratch_bytes = std::size_t{4} << 20;

/// How a job runs on a GPU.
struct plan {
  kernel_form form{};
  static_vector<kernel::reach, max_accessors> reaches;
  kernel::launch_header header{};
  /// Each axis's length in groups or tiles.
  static_vector<std::int64_t, max_axes> steps;
  std::int64_t blocks = 1;
  /// The rows of a reduction's grid. More than one needs the scratch memory.
  std::int64_t splits = 1;

  /// Rearranges the job's axes into the order that the kernel wants.
  plan(job& work, int multiprocessors);
};

/// Whether a program has so much arithmetic that more copies of it would only slow its build.
inline bool is_long(const job& work) { return work.cost > 32; }

/// Bytes that are equal exactly when two jobs have the same kernel.
class kernel_key {
 public:
  kernel_key(const job& work, const plan& how);
  std::string_view bytes() const { return {bytes_, size_}; }

 private:
  template <class T>
  void append(const T* values, int count);

  std::size_t size_ = 0;
  char bytes_[sizeof(kernel_form) + sizeof(instruction) * max_instructions + 8 * max_accessors +
              2 * max_constants];
};

}  // namespace ingot::detail::cuda
