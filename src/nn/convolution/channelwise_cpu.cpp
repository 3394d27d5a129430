#include <vector>

#include "fusion/arguments.hpp"
#include "ingot/views.hpp"
#include "nn/convolution/channelwise.hpp"
#include "nn/convolution/far_padding.hpp"
#include "nn/convolution/layout.hpp"
#include "nn/convolution/tap_loops.hpp"
#include "nn/cpu_scratch.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::conv {
namespace {

/// A long row is cut into runs of about this length, for threads to share.
constexpr std::int64_t run_length = 4096;

/// The offset in the input of each place of a grid over the first axes of space, in row-major order.
std::vector<std::int64_t> offsets_of(const dims& shape, const dims& steps, const dims& x_strides, int axes) {
  std::vector<std::int64_t> offsets{0};
  for (int i = 0; i < axes; ++i) {
    std::vector<std::int64_t> finer;
    finer.reserve(offsets.size() * shape[2 + i]);
    for (const std::int64_t offset : offsets) {
      for (std::int64_t place = 0; place < shape[2 + i]; ++place)
        finer.push_back(offset + place * steps[i] * x_strides[2 + i]);
    }
    offsets = std::move(finer);
  }
  return offsets;
}

/// The padded input, contiguous, with each row sorted by place modulo the stride. What one tap reads for
/// neighbouring outputs is then adjacent.
array dealt_input(const problem& work, dtype type) {
  const std::int64_t stride = work.window.stride.back();
  const int last = work.space_rank() - 1;
  const std::int64_t length = work.arrays.x.shape(-1) + work.window.before[last] + work.window.after[last];
  dims after = work.window.after;
  after[last] += divide_up(length, stride) * stride - length;
  const array x = padded(work.operation, work.arrays.x, work.window.before, after, false);
  if (stride == 1) return as_dense(work.operation, x, type, false);
  const array dealt = empty_dense(work.operation, x.shape(), type, cpu, false);
  const std::int64_t each = x.shape(-1) / stride;
  matrix_transpose(reshape(dealt, {-1, stride, each})).assign(as_type(reshape(x, {-1, each, stride}), type));
  return dealt;
}

/// All three are contiguous and of one type, and x is dealt.
void sum_rows(const array& x, const array& w, const array& y, const window& moves) {
  const int rank = moves.stride.size();
  const dims x_strides = row_major_strides(x.shape());
  std::vector<std::int64_t> taps = offsets_of(w.shape(), moves.dilation, x_strides, rank);
  for (std::int64_t& tap : taps) {
    const std::int64_t place = tap % x.shape(-1);
    const std::int64_t stride = moves.stride.back();
    tap += place % stride * (x.shape(-1) / stride) + place / stride - place;
  }
  const std::vector<std::int64_t> rows = offsets_of(y.shape(), moves.stride, x_strides, rank - 1);
  const std::int64_t length = y.shape(-1);
  const std::int64_t runs = divide_up(length, run_length);
  const std::int64_t filters = w.shape(0);
  const std::int64_t multiplier = filters / x.shape(1);
  const std::int64_t bytes = itemsize(x.dtype());
  const host::tap_loop loop = INGOT_FOR_THIS_CPU(host, find_tap_loop)(x.dtype());

  step call("channelwise convolution", cpu);
  const auto* const input = call.read<std::byte>(x);
  const auto* const weights = call.read<std::byte>(w);
  auto* const output = call.write<std::byte>(y);
  const auto each_run = [&](std::int64_t index) {
    const std::int64_t row = index / runs;
    const std::int64_t plane = row / std::ssize(rows);
    const std::int64_t first = index % runs * (length / runs);
    loop({.x = input + bytes * (plane / multiplier * x_strides[1] + rows[row % std::ssize(rows)] + first),
          .weights = weights + bytes * (plane % filters) * std::ssize(taps),
          .offsets = taps.data(),
          .taps = std::ssize(taps),
          .y = output + bytes * (row * length + first),
          .length = index % runs == runs - 1 ? length - first : length / runs});
  };
  call.for_each_on_cpu(y.size() / length * runs, each_run,
                       divide_up(8 * default_grain, length / runs * std::ssize(taps)));
}

}  // namespace

bool convolve_channelwise_on_cpu(const problem& work) {
  const array& result = work.arrays.y;
  const dtype type = layer_sum_type(work.input_type());
  if (result.shape(-1) < host::shortest_tap_run || has_far_padding(work)) return false;
  // oneDNN's vectors run along the channels, where there are enough of them.
  const bool reorders = work.channels_last || work.window.stride.back() > 1;
  if (reorders && result.shape(1) >= 8 && type == float32) return false;

  const array x = dealt_input(work, type);
  const bool direct = result.dtype() == type && is_dense(result, false) && !work.finish.residual;
  const array sums = direct ? result : empty_dense(work.operation, result.shape(), type, cpu, false);
  sum_rows(x, as_dense(work.operation, work.arrays.w, type, false), sums, work.window);
  if (!direct || !work.finish.is_identity()) finish_layer(result, sums, work.finish);
  return true;
}

}  // namespace ingot::detail::conv
