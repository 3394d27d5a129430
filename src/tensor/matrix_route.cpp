#include <bitset>
#include <cmath>

#include "blas/product_call.hpp"
#include "tensor/route.hpp"

// Maps a step to a batch of matrix products. The depth must be one axis in both operands. Of the rows, and
// of the columns, one run is the matrices' side and the others are batch axes, along which one operand
// repeats.
namespace ingot::detail::tensor {
namespace {

using side_set = std::bitset<3>;

/// Axes, from the innermost outwards, that one stride covers in each tensor that is not copied.
struct run {
  axis_list axes{};
  double length = 1;

  std::int64_t stride(side tensor) const { return axes.empty() ? 0 : axes.front().strides[tensor]; }
};

/// An empty list gives one run of length 1.
std::vector<run> runs_of(const step_problem& problem, role part, side_set copied) {
  axis_list axes = problem.with(part);
  std::vector<run> runs(1);
  if (axes.empty()) return runs;
  // A tensor that stays sets the order. Among copies, the largest keeps its own.
  const auto priority = [&](side tensor) {
    return std::tuple(axes[0].is_in(tensor), !copied[tensor], problem.stagings[tensor] != staging::free,
                      problem.bytes_of(tensor));
  };
  sort_by_stride(axes, std::ranges::max(all_sides, {}, priority));
  for (const step_axis& axis : axes) {
    const auto length = static_cast<double>(axis.length);
    const auto joins = [&](side tensor) {
      return copied[tensor] || axis.continues(runs.back().axes.back(), tensor);
    };
    if (!runs.back().axes.empty() && (!std::ranges::all_of(all_sides, joins) ||
                                      (part != role::depth && runs.back().length * length > max_blas_length)))
      runs.emplace_back();
    runs.back().axes.push_back(axis);
    runs.back().length *= length;
  }
  return runs;
}

class mapping {
 public:
  mapping(const step_problem& problem, side_set copied)
      : problem_(problem),
        copied_(copied),
        depth_(runs_of(problem, role::depth, copied)),
        rows_(runs_of(problem, role::row, copied)),
        columns_(runs_of(problem, role::column, copied)),
        batch_(runs_of(problem, role::batch, copied)) {}

  /// Replaces `best` if some choice of sides, after copies that take so long, is quicker.
  void offer(route& best, double copy_seconds) const {
    if (depth_.size() > 1) return;
    for (const run& rows : rows_) {
      for (const run& columns : columns_) {
        if (!is_readable(side_a, rows, depth_[0]) || !is_readable(side_b, depth_[0], columns) ||
            !is_readable(side_c, rows, columns)) {
          continue;
        }
        const std::vector<const run*> batch = others(rows, columns);
        const double seconds = copy_seconds + product_seconds(rows.length, columns.length, batch);
        if (seconds < best.seconds) best = describe(rows, columns, batch, seconds);
      }
    }
  }

 private:
  bool is_readable(side tensor, const run& first, const run& second) const {
    if (copied_[tensor]) return true;
    const auto runs_backwards = [&](const step_axis& axis) { return axis.strides[tensor] < 0; };
    return std::ranges::none_of(problem_.axes, runs_backwards) &&
           blas_layout_of(std::llround(first.length), std::llround(second.length), first.stride(tensor),
                          second.stride(tensor));
  }

  /// The batch axes, with the longest last: a library takes that one, and the others are looped over.
  std::vector<const run*> others(const run& rows, const run& columns) const {
    std::vector<const run*> batch;
    for (const std::vector<run>* group : {&batch_, &rows_, &columns_}) {
      for (const run& each : *group) {
        if (&each != &rows && &each != &columns) batch.push_back(&each);
      }
    }
    std::iter_swap(std::ranges::max_element(batch, {}, &run::length), batch.end() - 1);
    return batch;
  }

  double product_seconds(double m, double n, const std::vector<const run*>& batch) const {
    const machine& speeds = machine_for(problem_);
    const double k = depth_[0].length;
    double items = 1;
    for (const run* each : batch) items *= each->length;
    const auto traffic = [&](side tensor, double item_size) {
      const double own = problem_.bytes_of(tensor);
      return own > speeds.cache_bytes ? items * item_size * itemsize(problem_.type) : own;
    };
    const double bytes = traffic(side_a, m * k) + traffic(side_b, k * n) + problem_.bytes_of(side_c);
    // Vectors and small matrices have kernels of their own.
    const auto padded = [&](double length) {
      return length == 1 || std::max(length, k) <= speeds.tile
                 ? length
                 : std::ceil(length / speeds.tile) * speeds.tile;
    };
    const double products = items * padded(m) * padded(n) * (k + speeds.tile / 4) * weight();
    const double moving = bytes / speeds.bytes_per_second;
    const double summing = products / speeds.products_per_second;
    const double seconds = items / batch.back()->length * speeds.launch_seconds +
                           items * speeds.item_seconds + std::max(moving, summing) +
                           0.3 * std::min(moving, summing);
    // Such a product is refused, so it is chosen only for want of any other route.
    return std::max({m, n, k}) > max_blas_length ? 1e9 * seconds : seconds;
  }

  /// Tensor cores make float64 quicker than float32, and narrow types far quicker.
  double weight() const {
    const dtype type = problem_.type;
    if (!problem_.on_gpu) return product_weight(type);
    if (type == float16 || type == bfloat16 || type == int8) return 0.1;
    if (real_type(type) == float64) return is_complex(type) ? 2.4 : 0.6;
    return product_weight(type);
  }

  /// A copy keeps its innermost axis on the inner side of its matrices.
  dims layout_of_copy(side tensor, const std::vector<const run*>& batch, const run& first,
                      const run& second) const {
    dims labels;
    for (const run* each : batch) {
      if (!each->axes.empty() && each->axes[0].is_in(tensor)) append_labels(labels, each->axes);
    }
    const bool transposed = !first.axes.empty() && first.axes[0].part == problem_.of(tensor).front().part;
    append_labels(labels, (transposed ? second : first).axes);
    append_labels(labels, (transposed ? first : second).axes);
    return labels;
  }

  route describe(const run& rows, const run& columns, const std::vector<const run*>& batch,
                 double seconds) const {
    route found{einsum_route::matrix_product, seconds};
    for (const run* each : batch) append_labels(found.batch, each->axes);
    append_labels(found.rows, rows.axes);
    append_labels(found.columns, columns.axes);
    append_labels(found.depth, depth_[0].axes);
    if (copied_[side_a]) found.staged[side_a] = layout_of_copy(side_a, batch, rows, depth_[0]);
    if (copied_[side_b]) found.staged[side_b] = layout_of_copy(side_b, batch, depth_[0], columns);
    if (copied_[side_c]) found.staged[side_c] = layout_of_copy(side_c, batch, rows, columns);
    return found;
  }

  const step_problem& problem_;
  side_set copied_;
  std::vector<run> depth_;
  std::vector<run> rows_;
  std::vector<run> columns_;
  std::vector<run> batch_;
};

}  // namespace

route matrix_route(const step_problem& problem) {
  route best;
  for (unsigned bits = 0; bits < 8; ++bits) {
    const side_set copied(bits);
    const auto is_allowed = [&](side tensor) {
      return copied[tensor] || problem.stagings[tensor] == staging::optional;
    };
    if (!std::ranges::all_of(all_sides, is_allowed)) continue;
    double copy_seconds = 0;
    for (const side tensor : all_sides) copy_seconds += copied[tensor] ? staging_seconds(problem, tensor) : 0;
    if (copy_seconds < best.seconds) mapping(problem, copied).offer(best, copy_seconds);
  }
  return best;
}

}  // namespace ingot::detail::tensor
