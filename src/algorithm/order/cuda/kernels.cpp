#include "algorithm/order/cuda/kernels.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "algorithm/order/scratch.hpp"
#include "core/fail.hpp"
#include "core/immortal.hpp"

namespace ingot::detail::order {
namespace {

#include "order_kernels.hpp"

struct joined_files {
  std::string text =
      std::accumulate(std::begin(kernel_headers_texts), std::end(kernel_headers_texts), std::string());
};

/// What a block may have on every GPU that CUDA 13 supports.
constexpr int shared_limit = 64 << 10;

std::string word_name(int width) {
  if (width == 0) return "nothing";
  return width == 16 ? "two_words" : fmt::format("u{}", 8 * width);
}

std::string map_name(const row_set& rows) {
  return fmt::format("key_map<{}, {}>", word_name(rows.width), rows.rule.infinity != 0);
}

const char* offset_name(const row_set& rows) {
  return offset_width(rows) == 4 ? "u32" : "unsigned long long";
}

struct block_form {
  int threads;
  int items;
  int shared_bytes = 0;
  /// Blocks that must fit in a multiprocessor's registers.
  int resident = 1;
};

gpu_kernel instantiate(const char* name, const char* argument, const std::string& types, block_form block) {
  return {name,
          fmt::format("using namespace ingot::kernel;\nusing namespace order;\n"
                      "extern \"C\" __global__ void __launch_bounds__({0}, {1})\n"
                      "ingot_kernel(const __grid_constant__ {2} a) {{ {3}<{4}, {0}, {5}>(a); }}",
                      block.threads, block.resident, argument, name, types, block.items),
          block.threads, block.threads * block.items, block.shared_bytes};
}

int network_item_bytes(int width, bool has_payload) {
  if (width < 4) return 4;
  return has_payload ? width + 4 : width;
}

}  // namespace

kernel_source gpu_kernel::source() const { return {immortal<joined_files>().text.c_str(), instance}; }

void gpu_kernel::launch(queue& stream, std::int64_t blocks, const void* argument,
                        const traffic& bytes) const {
  if (blocks > INT32_MAX) fail<size_error>("sort", "{} blocks are more than a GPU can launch", blocks);
  report_launch(stream.where, bytes, [&] { return fmt::format("{} in {} blocks", name, blocks); });
  load<fusion_backend>(module_id::fusion_cuda)
      .launch(stream, source(), {.blocks = blocks, .threads = threads, .shared_bytes = shared_bytes},
              argument);
}

std::int64_t longest_network_row(int width, bool has_payload) {
  return std::bit_floor<unsigned>(shared_limit / network_item_bytes(width, has_payload));
}

int row_slots(const row_set& rows) {
  return std::max(2, static_cast<int>(std::bit_ceil<std::uint64_t>(rows.length)));
}

gpu_kernel network_kernel(const row_set& rows, int payload_width) {
  const int item_bytes = network_item_bytes(rows.width, payload_width > 0);
  const int padded = row_slots(rows);
  const int most_items = item_bytes == 4 && padded >= 1024 ? 32 : item_bytes == 4 || padded >= 256 ? 16 : 8;
  const int items = std::min(padded, most_items);
  const int threads = std::max(padded / items, items < 8 ? 256 : 128);
  return instantiate(
      "network_sort", "sort_call",
      fmt::format("{}, {}, {}, {}", map_name(rows), word_name(payload_width), padded, rows.length == padded),
      {threads, items, threads * items * item_bytes, std::max(1, (item_bytes == 4 ? 1024 : 512) / threads)});
}

// Two bits of a counter say what it holds.
int offset_width(const row_set& rows) { return rows.length < (1 << 30) ? 4 : 8; }

gpu_kernel radix_count_kernel(const row_set& rows) {
  return instantiate("radix_count", "radix_count_arguments",
                     fmt::format("{}, {}", map_name(rows), offset_name(rows)), {256, 16});
}

gpu_kernel radix_pass_kernel(const row_set& rows, int payload_width) {
  const int threads = 384;
  const int element_bytes = rows.width + payload_width;
  const int register_bytes = std::max(rows.width, 4) + (payload_width > 0 ? std::max(payload_width, 4) : 0);
  // More than 24 would spill registers.
  const int items = std::min(128 / register_bytes, 24);
  // An upper bound on radix_tile::storage.
  const int tables = threads / 32 * (radix_digits * 4 + 16) + radix_digits * offset_width(rows) + 32;
  return instantiate("radix_pass", "radix_pass_arguments",
                     fmt::format("{}, {}, {}", map_name(rows), word_name(payload_width), offset_name(rows)),
                     {threads, items, tables + threads * items * element_bytes, 2});
}

gpu_kernel bisect_kernel(const row_set& rows, bool head) {
  const int slots = row_slots(rows);
  const int items = std::min(slots / 32, rows.width == 8 ? 16 : 32);
  const int warps = slots / 32 / items;
  const int threads = warps == 1 ? 128 : 32 * warps;
  return instantiate("bisect_rows", "selection", fmt::format("{}, {}, {}", map_name(rows), head, warps),
                     {.threads = threads, .items = items, .resident = std::min(1024 / threads, 16)});
}

gpu_kernel search_kernel(const row_set& rows, bool head, search_step step) {
  return instantiate("search_rows", "search_arguments",
                     fmt::format("{}, {}, search_step({})", map_name(rows), head, static_cast<int>(step)),
                     {.threads = 256, .items = 16, .resident = 4});
}

std::int64_t blocks_per_row(std::int64_t rows, std::int64_t tiles) {
  constexpr std::int64_t wanted_blocks = 2048;
  return divide_up(tiles, divide_up(tiles, divide_up(wanted_blocks, rows)));
}

}  // namespace ingot::detail::order
