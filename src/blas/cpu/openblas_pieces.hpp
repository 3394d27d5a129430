#pragma once

#include <cblas.h>

#include <algorithm>

#include "core/shape.hpp"
#include "fusion/kernel/base.hpp"

// How work is cut into calls to OpenBLAS, and how their arguments are spelled.
namespace ingot::detail::openblas_pieces {

using kernel::i64;

/// Pieces start at multiples of this, so that OpenBLAS's kernels run at full width.
inline constexpr i64 granule = 16;

/// The least work that is worth a thread, in multiply-adds.
inline constexpr double piece_work = 1 << 18;

inline CBLAS_TRANSPOSE order_of(bool transposed, bool conjugated) {
  if (conjugated) return transposed ? CblasConjTrans : CblasConjNoTrans;
  return transposed ? CblasTrans : CblasNoTrans;
}

/// Real routines take their scalars by value, and complex ones by address.
template <class T>
auto argument(const T& number) {
  if constexpr (kernel::is_complex<T>) {
    return &number;
  } else {
    return number;
  }
}

struct interval {
  i64 first;
  i64 length;
};

/// One of `count` nearly equal parts of an axis.
inline interval part_of(i64 length, i64 part, i64 count) {
  const auto start = [&](i64 i) {
    return std::min(length, divide_up(length, granule) * i / count * granule);
  };
  return {start(part), start(part + 1) - start(part)};
}

inline interval part_of(interval whole, i64 part, i64 count) {
  const interval inside = part_of(whole.length, part, count);
  return {whole.first + inside.first, inside.length};
}

}  // namespace ingot::detail::openblas_pieces
