#pragma once

#include "amg/kernel/rows.hpp"

namespace ingot::kernel::amg {

/// Gram and Schmidt's method, twice over, on one aggregate's rows of the candidates. They become Q, and the
/// aggregate's rows of `coarse` become R. A column that depends on those before it becomes zero.
template <class T>
struct orthonormalise {
  static constexpr const char* source = "amg/kernel/prolongation.hpp";
  using real = real_of<T>;

  const i32* starts;
  const i32* members;
  i64 width;
  real cutoff;
  T* candidates;
  T* coarse;

  INGOT_FN T& at(i32 k, i64 column) const { return candidates[members[k] * width + column]; }

  INGOT_FN T dot(i64 group, i64 first, i64 second) const {
    T sum{};
    for (i32 k = starts[group]; k < starts[group + 1]; ++k) {
      sum = op::add(sum, op::multiply(op::conj(at(k, first)), at(k, second)));
    }
    return sum;
  }

  INGOT_FN void operator()(i64 group) const {
    T* const r = coarse + group * width * width;
    for (i64 j = 0; j < width; ++j) {
      const real whole = libm::sqrt(op::real(dot(group, j, j)));
      for (i64 turn = 0; turn < 2 * j; ++turn) {
        const i64 i = turn % j;
        const T part = dot(group, i, j);
        r[i * width + j] = op::add(r[i * width + j], part);
        for (i32 k = starts[group]; k < starts[group + 1]; ++k) {
          at(k, j) = op::subtract(at(k, j), op::multiply(part, at(k, i)));
        }
      }
      const real left = libm::sqrt(op::real(dot(group, j, j)));
      const bool counts = left > cutoff * whole;
      if (counts) r[j * width + j] = number<T>(left);
      for (i32 k = starts[group]; k < starts[group + 1]; ++k)
        at(k, j) = scaled(at(k, j), counts ? 1 / left : 0);
    }
  }
};

/// The entries that take part in smoothing the prolongation.
struct kept_entries {
  const i32* offsets;
  /// Null for all.
  const bool* strong;
  /// A longer row is not smoothed: it would tie every aggregate that it touches to every other.
  i32 longest;

  INGOT_FN bool smooths(i64 row) const { return offsets[row + 1] - offsets[row] <= longest; }
  INGOT_FN bool holds(i32 k) const { return strong == nullptr || strong[k]; }
};

struct count_kept {
  static constexpr const char* source = "amg/kernel/prolongation.hpp";
  kept_entries kept;
  i32* lengths;

  INGOT_FN void operator()(i64 row) const {
    // The diagonal is never strong.
    i32 length = kept.strong != nullptr ? 1 : 0;
    for (i32 k = kept.offsets[row], end = kept.offsets[row + 1]; k < end; ++k)
      length += kept.holds(k) ? 1 : 0;
    lengths[row] = kept.smooths(row) ? length : 1;
  }
};

/// A row of I - step W A. Weak entries are moved onto the diagonal, so that the row acts on the candidate as
/// before.
template <class T>
struct fill_smoothing {
  static constexpr const char* source = "amg/kernel/prolongation.hpp";
  level_rows<T> a;
  kept_entries kept;
  /// Null for a constant.
  const T* candidate;
  const T* weights;
  real_of<T> step;
  const i32* offsets;
  i32* columns;
  T* values;

  INGOT_FN void operator()(i64 row) const {
    if (!kept.smooths(row)) {
      columns[offsets[row]] = static_cast<i32>(row);
      values[offsets[row]] = number<T>(1);
      return;
    }
    T diagonal{};

    for (i32 k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      const T value = a.values[k];
      const bool is_diagonal = a.columns[k] == row;
      if (!is_diagonal && kept.holds(k)) continue;
      if (is_diagonal || candidate == nullptr) {
        diagonal = op::add(diagonal, value);
      } else if (op::abs(candidate[a.columns[k]]) < 4 * op::abs(candidate[row])) {
        diagonal =
            op::add(diagonal, op::multiply(value, op::divide(candidate[a.columns[k]], candidate[row])));
      }
    }
    const T factor = scaled(weights[row], -step);
    i32 next = offsets[row];
    for (i32 k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      const bool is_diagonal = a.columns[k] == row;
      if (!is_diagonal && !kept.holds(k)) continue;
      columns[next] = a.columns[k];
      values[next++] = is_diagonal ? op::add(number<T>(1), op::multiply(factor, diagonal))
                                   : op::multiply(factor, a.values[k]);
    }
  }
};

}  // namespace ingot::kernel::amg
