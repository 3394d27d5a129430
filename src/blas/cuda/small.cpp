#include "blas/cuda/small.hpp"

#include <algorithm>

#include "blas/cuda/tiled.hpp"
#include "core/fail.hpp"
#include "fusion/visit.hpp"
#include "parallel/step.hpp"

namespace ingot::detail {
namespace {

using kernel::blas::matrices;

/// What a kernel may declare.
constexpr int most_shared_bytes = 47 << 10;
/// Many small blocks keep the memory busiest. A block takes up to twice this to give all its threads work.
constexpr int usual_shared_bytes = 16 << 10;
constexpr int warp_threads = 32;
constexpr std::int64_t piece_rows = 32;

/// The arguments of kernel::blas::small_form.
struct operand_form {
  int lines;
  int length;
  bool along;
  int run;
  bool dense;
  int pitch;
  int item_pitch;
  int element_bytes;

  /// What an item costs a block. An element that moves alone takes a whole register, however narrow.
  int item_bytes() const { return item_pitch * std::max(element_bytes, 4 / run); }
  int fixed_bytes() const { return item_pitch == 0 ? (along ? lines : length) * pitch * element_bytes : 0; }

  std::string name() const {
    return fmt::format("blas::small_form<{}, {}, {}, {}, {}, {}, {}>", lines, length, along, run, dense,
                       pitch, item_pitch);
  }
};

/// Threads that are an odd number of runs apart use different banks.
int odd_runs(int length, int run) { return (length / run | 1) * run; }

/// x has the lines as its rows. Shared memory holds each of its elements in `held_bytes`.
operand_form form_of(const matrices& x, std::int64_t lines, std::int64_t length, dtype type, int held_bytes,
                     bool is_result) {
  const bool along =
      is_result || lines == 1 || (length > 1 && std::abs(x.column_stride) <= std::abs(x.row_stride));
  const auto minor = static_cast<int>(along ? length : lines);
  const auto major = static_cast<int>(along ? lines : length);
  const std::int64_t major_stride = along ? x.row_stride : x.column_stride;
  const bool adjacent = minor == 1 || (along ? x.column_stride : x.row_stride) == 1;
  const std::int64_t starts = reinterpret_cast<std::intptr_t>(x.first) / itemsize(type) | major_stride |
                              x.batch_strides[0] | x.batch_strides[1] | minor | 16 / held_bytes;
  const int run = adjacent ? static_cast<int>(starts & -starts) : 1;
  const bool dense =
      adjacent && (major == 1 || major_stride == minor) && x.batch_strides[1] == lines * length;
  const int pitch = along && !is_result ? odd_runs(minor, run) : minor;
  const int item_pitch = x.batch_strides[1] == 0 ? 0 : odd_runs(major * pitch, run);
  return {
      static_cast<int>(lines), static_cast<int>(length), along, run, dense, pitch, item_pitch, held_bytes};
}

/// The sums that one thread keeps, and how many such shares an item has.
struct share {
  int rows;
  int columns;
  int per_item;
};

share share_of(int rows, int columns, int most_rows, int most_columns) {
  const std::int64_t down = divide_up(rows, most_rows);
  const std::int64_t across = divide_up(columns, most_columns);
  return {static_cast<int>(divide_up(rows, down)), static_cast<int>(divide_up(columns, across)),
          static_cast<int>(down * across)};
}

bool launch_small(const product_call& given) {
  const product_call call = along_rows_of_c(with_longer_batch_axis_inner(given));
  const std::optional<small_kernel> chosen = small_kernel_for(call);
  if (!chosen) return false;
  const std::int64_t blocks = call.batch[0] * divide_up(call.batch[1], chosen->items);
  if (blocks > INT32_MAX) return false;
  const kernel::blas::product& argument = call;
  report_product(call, "a kernel for these sizes");
  load<fusion_backend>(module_id::fusion_cuda)
      .launch(*call.stream, {"", chosen->source}, {.blocks = blocks, .threads = chosen->threads}, &argument);
  return true;
}

/// Pieces of a's rows become the inner batch axis, and the few rows left over go to the general kernel.
bool multiply_in_pieces(const product_call& call) {
  product_call pieces = call;
  product_call rest = call;
  pieces.m = piece_rows;
  pieces.batch[0] = call.batch[1];
  pieces.batch[1] = call.m / piece_rows;
  rest.m = call.m % piece_rows;
  const auto cut = [&](matrices& whole, matrices& left_over, dtype type, std::int64_t row_stride) {
    if (whole.first == nullptr) return;
    whole.batch_strides[0] = std::exchange(whole.batch_strides[1], piece_rows * row_stride);
    left_over.first = static_cast<std::byte*>(whole.first) + (call.m - rest.m) * row_stride * itemsize(type);
  };
  cut(pieces.a, rest.a, call.input, call.a.row_stride);
  cut(pieces.b, rest.b, call.input, 0);
  cut(pieces.c, rest.c, call.output, call.c.row_stride);
  cut(pieces.finish.bias, rest.finish.bias, call.output, call.finish.bias.row_stride);
  if (!launch_small(pieces)) return false;
  if (rest.m > 0) multiply_tiled(rest);
  return true;
}

}  // namespace

std::optional<small_kernel> small_kernel_for(const product_call& call) {
  const int width = itemsize(call.input);
  if (call.batch[1] == 1 || std::max({call.m * call.k, call.k * call.n, call.m * call.n}) > most_shared_bytes)
    return std::nullopt;
  const operand_form a = form_of(call.a, call.m, call.k, call.input, width, false);
  const operand_form b = form_of(transposed(call).a, call.n, call.k, call.input, width, false);
  const operand_form c = form_of(call.c, call.m, call.n, call.output, std::max(width, 4), true);
  const int item_bytes = a.item_bytes() + b.item_bytes() + c.item_bytes();
  const int fixed_bytes = a.fixed_bytes() + b.fixed_bytes();
  if (item_bytes + fixed_bytes > most_shared_bytes) return std::nullopt;

  const auto items_in = [&](int bytes) { return std::max((bytes - fixed_bytes) / item_bytes, 1); };
  const int most_items = items_in(2 * usual_shared_bytes);
  share own = share_of(a.lines, b.lines, width == 16 ? 2 : 4, 4);
  // Few, long sums are spread over more threads.
  for (int most = 2; most > 0 && most_items * own.per_item < warp_threads; --most)
    own = share_of(a.lines, b.lines, most, most);
  const int threads = own.per_item > 128 ? 256 : 128;
  // Whole turns, so that the last does not leave most threads idle.
  const int turns = std::max(items_in(usual_shared_bytes) * own.per_item / threads, 1);
  const int items = std::clamp(turns * threads / own.per_item, 1, most_items);
  const std::string type =
      fmt::format("blas::small_products<{}, {}, {}, {}, {}, {}, {}, {}, {}, {}>",
                  kernel::source_name(call.input), kernel::source_name(call.output), call.finish.is_linear(),
                  a.name(), b.name(), c.name(), own.rows, own.columns, items, threads);
  return small_kernel{entry_point("blas/kernel/small.cuh", type), threads, items};
}

bool multiply_small(const product_call& call) {
  if (std::max(call.m, call.n) < least_cut_rows) return launch_small(call);
  return call.batch[0] == 1 && multiply_in_pieces(call.m > call.n ? call : transposed(call));
}

}  // namespace ingot::detail
