#pragma once

#include <limits>
#include <optional>

#include "ingot/array.hpp"

// Reductions. Each absorbs the pending expression that it is given, and repeats bit for bit.
namespace ingot {

struct reduce_options {
  axes axis{};
  /// Keep the reduced axes, with length 1.
  bool keepdims = false;
};

struct sum_options {
  axes axis{};
  bool keepdims = false;
  /// The type to accumulate in and return. By default x's, with integers widened to 64 bits.
  std::optional<ingot::dtype> dtype{};
};

struct variance_options {
  axes axis{};
  bool keepdims = false;
  std::optional<ingot::dtype> dtype{};
  /// The divisor is the count less this: 1 gives the unbiased estimate.
  double correction = 0;
};

inline constexpr double inf = std::numeric_limits<double>::infinity();

struct norm_options {
  axes axis{};
  bool keepdims = false;
  std::optional<ingot::dtype> dtype{};
  /// 1, 2 or ingot::inf.
  double ord = 2;
};

/// Floating-point sums are compensated: their error does not grow with the count.
INGOT_API array sum(const array& x, const sum_options& options = {});
INGOT_API array prod(const array& x, const sum_options& options = {});
/// Integers give float64. The mean of nothing is NaN.
INGOT_API array mean(const array& x, const sum_options& options = {});
INGOT_API array var(const array& x, const variance_options& options = {});
INGOT_API array std(const array& x, const variance_options& options = {});

/// NaN if any element is NaN. Throws shape_error over an empty axis.
INGOT_API array min(const array& x, const reduce_options& options = {});
INGOT_API array max(const array& x, const reduce_options& options = {});
/// The int64 position of the first NaN, else of the first extreme; row-major over several axes.
INGOT_API array argmin(const array& x, const reduce_options& options = {});
INGOT_API array argmax(const array& x, const reduce_options& options = {});

/// min and max without the NaNs; NaN where there is nothing else.
INGOT_API array nanmin(const array& x, const reduce_options& options = {});
INGOT_API array nanmax(const array& x, const reduce_options& options = {});
/// sum, with NaN counted as 0.
INGOT_API array nansum(const array& x, const sum_options& options = {});

INGOT_API array any(const array& x, const reduce_options& options = {});
INGOT_API array all(const array& x, const reduce_options& options = {});
INGOT_API array count_nonzero(const array& x, const reduce_options& options = {});

namespace linalg {

/// The 1-, 2- or infinity norm over the axes. The 2-norm neither overflows nor underflows on the way.
INGOT_API array vector_norm(const array& x, const norm_options& options = {});

}  // namespace linalg

}  // namespace ingot
