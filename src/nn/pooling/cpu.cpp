#include "nn/cpu_scratch.hpp"
#include "nn/pooling/cpu_loops.hpp"
#include "nn/pooling/pooling.hpp"
#include "nn/run_conversion.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::pooling {
namespace {

using std::int64_t;
using span = kernel::nn::pool_span<int64_t>;

/// About how many states a row of a band has, and all of them, so that they stay in cache.
constexpr int64_t usual_segment = 1 << 13;
constexpr int64_t usual_band = 1 << 13;

/// Lets short signals, which have no height, share bands too.
pool_geometry banded(pool_geometry shape) {
  if (is_idle(shape.depth) && is_idle(shape.height) && shape.width.length * shape.inner < usual_band / 8) {
    shape.height = idle_axis(std::exchange(shape.outer, 1) * std::exchange(shape.depth, {}).length *
                             shape.height.length);
  }
  return shape;
}

/// For a band of the result, it joins the input rows of each row's windows, and then pools along them.
class cpu_pooling {
 public:
  cpu_pooling(const array& x, const array& y, const task& how)
      : call_(how.operation, cpu),
        shape_(banded(how.shape)),
        type_(stored_type(x.dtype())),
        work_(how.work),
        loops_(INGOT_FOR_THIS_CPU(host, find_pool_loops)(how.kind, how.work)),
        x_(call_.read<std::byte>(x)),
        x_end_(x_ + x.size() * itemsize(type_)),
        y_(call_.write<std::byte>(y)) {
    const pool_axis& width = shape_.width;
    const int64_t step = width.adaptive ? divide_up(width.length, width.count.value) : width.stride;
    outputs_ = std::min(
        std::max<int64_t>(usual_segment / std::max<int64_t>(shape_.inner, 8), 4 * width.window) / step + 1,
        width.count.value);
    segments_ = divide_up(width.count.value, outputs_);
    elements_ = std::min((outputs_ - 1) * step + width.window, width.length) * shape_.inner;
    const auto whole_groups = [](int64_t count) {
      return divide_up(count, host::pool_overrun) * host::pool_overrun;
    };
    const bool slides = host::slides(width, shape_.inner);
    margin_ = slides ? whole_groups(width.padding) : 0;
    pitch_ = whole_groups(elements_) + 2 * margin_ +
             (slides ? whole_groups(width.window) + step * host::pool_overrun : 0);
    band_rows_ = std::clamp<int64_t>(usual_band / whole_groups(elements_), 1,
                                     std::min<int64_t>(shape_.height.count.value, max_band_rows));
    staged_rows_ = std::clamp<int64_t>(4 * usual_band / elements_, 1, shape_.height.length);
  }

  void run() {
    const int64_t rows = shape_.outer * shape_.depth.count.value * shape_.height.count.value;
    const auto reach = [](const pool_axis& axis) { return std::min(axis.window, axis.length); };
    const int64_t cost = (elements_ + host::pool_overrun) * reach(shape_.depth) * reach(shape_.height);
    call_.on_cpu([&] {
      for_ranges(rows * segments_, divide_up(4 * default_grain, cost),
                 [&](int64_t first, int64_t end) { run_range(first, end); });
    });
  }

 private:
  static constexpr int max_band_rows = 32;

  /// The segments of rows count through (outer, depth, segment, height), so that the input rows that they
  /// share are in cache.
  void run_range(int64_t first, int64_t end) const {
    const int64_t state_bytes = (band_rows_ * pitch_ + host::pool_overrun) * loops_.state_bytes;
    cpu_scratch states(state_bytes);
    cpu_scratch spare(host::slides(shape_.width, shape_.inner) ? state_bytes : 0);
    cpu_scratch values(
        (std::max(staged_rows_ * elements_, band_rows_ * outputs_ * shape_.inner) + host::pool_overrun) *
        itemsize(work_));
    host::pool_band band{};
    band.axis = &shape_.width;
    band.inner = shape_.inner;
    band.states = states.data() + margin_ * loops_.state_bytes;
    band.spare = spare.data();
    band.pitch = pitch_;
    for (int64_t at = first; at < end; at += band.rows) {
      const int64_t strip = shape_.height.count.quotient(at);
      const int64_t row = shape_.height.count.remainder(at);
      band.rows = std::min({band_rows_, shape_.height.count.value - row, end - at});
      band.first_output = strip % segments_ * outputs_;
      run_band(band, strip / segments_, row, values.data());
    }
  }

  /// `values` holds converted inputs, and then results.
  void run_band(host::pool_band band, int64_t slice, int64_t first_row, std::byte* values) const {
    const pool_axis& width = shape_.width;
    band.outputs = std::min(outputs_, width.count.value - band.first_output);
    band.first_input = width.span_of(band.first_output).first;
    const span last = width.span_of(band.first_output + band.outputs - 1);
    band.inputs = last.first + last.size - band.first_input;
    const span depth = shape_.depth.span_of(shape_.depth.count.remainder(slice));
    span heights[max_band_rows];
    double cells[max_band_rows];
    for (int i = 0; i < band.rows; ++i) {
      heights[i] = shape_.height.span_of(first_row + i);
      cells[i] = static_cast<double>(depth.cells) * static_cast<double>(heights[i].cells);
    }
    band.cells = cells;

    const int64_t position_bytes = shape_.inner * itemsize(type_);
    const int64_t first_plane = shape_.depth.count.quotient(slice) * shape_.depth.length + depth.first;
    for (int64_t plane = 0; plane < depth.size; ++plane) {
      const int64_t position = (first_plane + plane) * shape_.height.length * width.length + band.first_input;
      absorb_plane(band, heights, x_ + position * position_bytes, plane == 0, values);
    }
    loops_.finish(values, band);
    const int64_t position =
        (slice * shape_.height.count.value + first_row) * width.count.value + band.first_output;
    const int64_t length = band.outputs * shape_.inner;
    narrow_.rows(y_ + position * position_bytes, width.count.value * shape_.inner, values, length, band.rows,
                 length);
  }

  void absorb_plane(const host::pool_band& band, const span* heights, const std::byte* plane, bool starts,
                    std::byte* values) const {
    const int64_t length = band.inputs * shape_.inner;
    const int64_t x_pitch = shape_.width.length * shape_.inner;
    const int64_t bottom = heights[band.rows - 1].first + heights[band.rows - 1].size;
    for (int64_t top = heights[0].first; top < bottom; top += staged_rows_) {
      const int64_t end = std::min(top + staged_rows_, bottom);
      const std::byte* rows = plane + top * x_pitch * itemsize(type_);
      // The loops must not overrun the end of the array.
      const bool staged =
          type_ != work_ ||
          x_end_ - rows < ((end - top - 1) * x_pitch + length + host::pool_overrun) * itemsize(type_);
      if (staged) widen_.rows(values, length, rows, x_pitch, end - top, length);
      const int64_t pitch = staged ? length : x_pitch;
      for (int i = 0; i < band.rows; ++i) {
        const int64_t first = std::max(heights[i].first, top);
        const int64_t count = std::min(heights[i].first + heights[i].size, end) - first;
        if (count <= 0) continue;
        loops_.absorb(static_cast<std::byte*>(band.states) + i * pitch_ * loops_.state_bytes,
                      (staged ? values : rows) + (first - top) * pitch * itemsize(work_), length, count,
                      pitch, starts && first == heights[i].first);
      }
    }
  }

  step call_;
  pool_geometry shape_;
  dtype type_;
  dtype work_;
  host::pool_loops loops_;
  const std::byte* x_;
  const std::byte* x_end_;
  std::byte* y_;
  run_conversion widen_{work_, type_};
  run_conversion narrow_{type_, work_};
  int64_t segments_;
  /// In a segment of a row, at most.
  int64_t outputs_;
  int64_t elements_;
  /// In states: the room before a row, and the step to the next.
  int64_t margin_;
  int64_t pitch_;
  int64_t band_rows_;
  /// The input rows that are taken at a time.
  int64_t staged_rows_;
};

}  // namespace

void run_on_cpu(const array& x, const array& y, const task& how) { cpu_pooling(x, y, how).run(); }

}  // namespace ingot::detail::pooling
