#include "blas/routine/arguments.hpp"

#include <algorithm>
#include <cstdlib>

#include "blas/coefficient.hpp"
#include "core/fail.hpp"
#include "core/node.hpp"
#include "core/shape.hpp"
#include "fusion/assign.hpp"
#include "fusion/promotion.hpp"

namespace ingot::detail {

routine_output::routine_output(std::string_view operation, std::string_view name, const array& values,
                               int rank, routine_types types)
    : operation_(operation), name_(name), values_(values), rank_(rank), types_(types) {
  require_rank(operation, name, values, rank);
  check_writable(operation, values);
  if (types == routine_types::blas && values.dtype() < float32) {
    fail<type_error>(operation, "{} must be float32, float64, complex64 or complex128, not {}", name,
                     values.dtype());
  }
}

void routine_output::check_input(std::string_view name, const array& x, const dims& lengths) const {
  require_same_device(operation_, values_.device(), x.device());
  const dims& shape = x.shape();
  if (shape.size() < lengths.size() ||
      !std::equal(lengths.begin(), lengths.end(), shape.end() - lengths.size())) {
    fail<shape_error>(operation_, "{} has shape {}, which must end in {} to give {} of shape {}", name, shape,
                      lengths, name_, values_.shape());
  }
  if (!broadcasts_to(leading_axes(shape, lengths.size()), leading_axes(values_.shape(), rank_))) {
    fail<shape_error>(operation_,
                      "the batch axes of {}, of shape {}, do not broadcast to those of {}, of shape {}", name,
                      shape, name_, values_.shape());
  }
  check_writable_as(operation_, x.dtype(), values_.dtype());
  if (types_ == routine_types::blas && result_type(x.dtype(), values_.dtype()) != values_.dtype()) {
    fail<type_error>(operation_, "{} is {}, which {}'s {} cannot hold; convert one with astype()", name,
                     x.dtype(), name_, values_.dtype());
  }
}

void routine_output::check_scalar(std::string_view name, const operand& value) const {
  check_coefficient(operation_, name, value, values_.dtype(), values_.device());
}

void routine_output::check_real_scalar(std::string_view name, const operand& value) const {
  if (is_complex(value.is_number() ? value.number().type() : value.values().dtype()))
    fail<type_error>(operation_, "{} must be real", name);
  check_scalar(name, value);
}

void require_rank(std::string_view operation, std::string_view name, const array& x, int rank) {
  if (x.ndim() >= rank) return;
  fail<shape_error>(operation, "{} must be a {} or a batch of them, not of shape {}", name,
                    rank == 1 ? "vector" : "matrix", x.shape());
}

bool is_lower(std::string_view operation, triangle half) {
  if (half > triangle::upper) fail<value_error>(operation, "there is no such triangle");
  return half == triangle::lower;
}

bool is_left(std::string_view operation, side where) {
  if (where > side::right) fail<value_error>(operation, "there is no such side");
  return where == side::left;
}

kernel::blas::paired_axes pair_axes(const array& x, const array& y, int rank) {
  using axis = kernel::blas::paired_axes::axis;
  kernel::blas::paired_axes paired{};
  static_assert(std::size(paired.axes) == max_rank);
  const dims x_strides = broadcast_strides(x.shape(), x.strides(), y.ndim());
  axis* end = paired.axes;
  for (int i = 0; i < y.ndim() - rank; ++i) {
    if (y.shape(i) > 1) *end++ = {y.shape(i), {x_strides[i], y.strides()[i]}};
  }
  std::sort(paired.axes, end,
            [](const axis& a, const axis& b) { return std::abs(a.strides[1]) < std::abs(b.strides[1]); });
  axis* last = paired.axes;
  for (const axis* next = last + 1; next < end; ++next) {
    if (next->strides[0] == last->strides[0] * last->length &&
        next->strides[1] == last->strides[1] * last->length) {
      last->length *= next->length;
    } else {
      *++last = *next;
    }
  }
  if (end == paired.axes) last->length = 1;
  paired.rank = static_cast<int>(last - paired.axes) + 1;
  return paired;
}

array block_of(const array& x, band rows, band columns) {
  dims shape = leading_axes(x.shape(), 2);
  shape.push_back(rows.count);
  shape.push_back(columns.count);
  const dims& strides = x.strides();
  return make_view(x, shape, strides, rows.first * strides[x.ndim() - 2] + columns.first * strides.back());
}

}  // namespace ingot::detail
