#pragma once

#include "fusion/kernel/complex_ops.hpp"
#include "parallel/kernel/atomic.hpp"

// The direct solvers' passes over a matrix. They compute in double precision whatever its type.
namespace ingot::kernel::direct {

inline constexpr const char* rows_source = "direct/kernel/rows.hpp";

template <class T>
struct matrix_rows {
  const i32* offsets;
  const i32* columns;
  const T* values;
};

template <class T>
INGOT_FN c128 widened(T x) {
  if constexpr (is_complex<T>) {
    return {x.re, x.im};
  } else {
    return {x, 0};
  }
}

template <class T>
INGOT_FN f64 modulus(T x) {
  if constexpr (is_complex<T>) {
    const c128 z = widened(x);
    const f64 square = z.re * z.re + z.im * z.im;
    return square > 1e-290 && square < 1e290 ? libm::sqrt(square) : op::abs(z);
  } else {
    return libm::fabs(x);
  }
}

/// Keeps the greater, or a NaN.
INGOT_FN void raise(f64& most, f64 value) { most = value > most || is_nan(value) ? value : most; }

/// 0 / 0 counts as 0.
INGOT_FN f64 ratio(f64 part, f64 whole) { return part == 0 ? 0 : part / whole; }

/// The greatest of each of Row's measures over each run of rows, for each right side.
template <class Row>
struct row_maxima {
  static constexpr const char* source = rows_source;
  Row row;
  i64 rows;
  i64 run_length;
  i64 runs;
  /// sides x measures x runs.
  f64* maxima;

  INGOT_FN void operator()(i64 task) const {
    const i64 side = task / runs;
    const i64 run = task - side * runs;
    f64 most[Row::measures] = {};
    for (i64 i = run * run_length; i < rows && i < (run + 1) * run_length; ++i) row(side, i, most);
    for (int m = 0; m < Row::measures; ++m) maxima[(side * Row::measures + m) * runs + run] = most[m];
  }
};

struct survey_measures {
  enum : u8 {
    entry,
    inverse_row,
    inverse_diagonal,
    weakness,
    not_positive,
    asymmetry,
    not_hermitian,
    measures
  };
};

template <class T>
struct survey_row : survey_measures {
  matrix_rows<T> a;
  bool is_square;

  /// Where rows are alike, the mirror image of a row's nth entry is the nth from the end of its own.
  INGOT_FN c128 element(i64 i, i64 j, [[maybe_unused]] i32 likely_from_end) const {
    i32 low = a.offsets[i];
    const i32 end = a.offsets[i + 1];
#ifndef __CUDACC__
    if (const i32 guess = end - 1 - likely_from_end; guess >= low && a.columns[guess] == j)
      return widened(a.values[guess]);
#endif
    for (i32 high = end; low < high;) {
      const i32 middle = low + (high - low) / 2;
      if (a.columns[middle] < j) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < end && a.columns[low] == j ? widened(a.values[low]) : c128{0, 0};
  }

  INGOT_FN void operator()(i64 /*side*/, i64 i, f64* most) const {
    f64 largest = 0;
    f64 from_mirror = 0;
    f64 from_conjugate = 0;
    c128 diagonal{0, 0};
    for (i32 k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      raise(largest, modulus(a.values[k]));
      if (!is_square) continue;
      const c128 value = widened(a.values[k]);
      if (a.columns[k] == i) diagonal = value;
      const c128 mirror = a.columns[k] == i ? value : element(a.columns[k], i, k - a.offsets[i]);
      raise(from_mirror, libm::fabs(value.re - mirror.re) + libm::fabs(value.im - mirror.im));
      raise(from_conjugate, libm::fabs(value.re - mirror.re) + libm::fabs(value.im + mirror.im));
    }
    const f64 pivot = libm::fabs(diagonal.re) + libm::fabs(diagonal.im);
    raise(most[entry], largest);
    raise(most[inverse_row], 1 / largest);
    raise(most[inverse_diagonal], 1 / pivot);
    raise(most[weakness], ratio(largest, pivot));
    raise(most[not_positive], diagonal.re > 0 ? 0 : 1);
    raise(most[asymmetry], ratio(from_mirror, largest));
    raise(most[not_hermitian], ratio(from_conjugate, largest));
  }
};

/// A sum of products that can carry its own rounding errors, and so have twice the precision.
struct dot_sum {
  f64 high;
  f64 low;

  INGOT_FN void add(f64 a, f64 b, bool extended) {
    const f64 product = a * b;
    const f64 sum = high + product;
    if (extended) {
      const f64 taken = sum - high;
      low += (high - (sum - taken)) + (product - taken) + libm::fma(a, b, -product);
    }
    high = sum;
  }
};

struct residual_measures {
  /// The last three are those of the system with its columns scaled, and then each row divided by its sum.
  enum : u8 {
    residual,
    row_sum,
    solution,
    right_side,
    componentwise,
    row_growth,
    scaled_solution,
    scaled_residual,
    scaled_side,
    measures
  };
};

/// r = b - a x. Each right side's x, b and r are contiguous.
template <class T>
struct residual_row : residual_measures {
  using part = choose<same<T, f32> || same<T, c64>, f32, f64>;

  matrix_rows<T> a;
  i64 rows;
  i64 cols;
  const T* x;
  /// Null for zeros.
  const T* b;
  T* r;
  /// If not null, these stand for |x|.
  const f64* x_sizes;
  /// If not null, it gets |a| |x| + |b|.
  f64* sizes;
  /// Null for ones.
  const part* col_scale;
  /// Rows with more entries are summed in extended precision.
  i32 longest_plain;

  INGOT_FN void operator()(i64 side, i64 i, f64* most) const {
    const bool extended = a.offsets[i + 1] - a.offsets[i] > longest_plain;
    const i64 place = side * rows + i;
    const T given = b != nullptr ? b[place] : T{};
    dot_sum re{widened(given).re, 0};
    dot_sum im{widened(given).im, 0};
    f64 sum = 0;
    f64 scaled_sum = 0;
    f64 size = modulus(given);
    for (i32 k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const i64 j = side * cols + a.columns[k];
      const c128 entry = widened(a.values[k]);
      const c128 unknown = widened(x[j]);
      re.add(-entry.re, unknown.re, extended);
      if constexpr (is_complex<T>) {
        re.add(entry.im, unknown.im, extended);
        im.add(-entry.re, unknown.im, extended);
        im.add(-entry.im, unknown.re, extended);
      }
      const f64 entry_size = modulus(a.values[k]);
      const f64 unknown_size = x_sizes != nullptr ? x_sizes[j] : modulus(x[j]);
      sum += entry_size;
      size += entry_size * unknown_size;
      raise(most[solution], unknown_size);
      if (col_scale == nullptr) continue;
      scaled_sum += entry_size * col_scale[a.columns[k]];
      raise(most[scaled_solution], unknown_size / col_scale[a.columns[k]]);
    }
    f64 left = 0;
    if constexpr (is_complex<T>) {
      const c128 whole{re.high + re.low, im.high + im.low};
      r[place] = {static_cast<part>(whole.re), static_cast<part>(whole.im)};
      left = modulus(whole);
    } else {
      r[place] = static_cast<T>(re.high + re.low);
      left = modulus(re.high + re.low);
    }
    if (sizes != nullptr) sizes[place] = size;
    if (col_scale == nullptr) {
      scaled_sum = sum;
      most[scaled_solution] = most[solution];
    }
    const f64 weight = scaled_sum > 0 ? scaled_sum : 1;
    raise(most[residual], left);
    raise(most[row_sum], sum);
    raise(most[right_side], modulus(given));
    raise(most[componentwise], ratio(left, size));
    raise(most[row_growth], modulus(given) > 0 ? size / modulus(given) : 0);
    raise(most[scaled_residual], left / weight);
    raise(most[scaled_side], modulus(given) / weight);
  }
};

/// The largest scaled entry of each row and, unless `col_largest` is null, of each column.
template <class T>
struct scaled_largest {
  static constexpr const char* source = rows_source;
  matrix_rows<T> a;
  const f64* row_scale;
  const f64* col_scale;
  f64* row_largest;
  /// The bits of float64 that start at zero. They ascend as the numbers do.
  u64* col_largest;

  INGOT_FN void operator()(i64 i) const {
    f64 largest = 0;
    for (i32 k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const f64 size = modulus(a.values[k]) * row_scale[i] * col_scale[a.columns[k]];
      raise(largest, size);
      if (col_largest != nullptr) atomic_max(col_largest + a.columns[k], bit_cast<u64>(size));
    }
    row_largest[i] = largest;
  }
};

}  // namespace ingot::kernel::direct
