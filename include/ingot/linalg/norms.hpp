#pragma once

#include <cstdint>
#include <optional>

#include "ingot/array.hpp"
#include "ingot/linalg/status.hpp"

// Norms, condition, rank and pseudo-inverse. Whatever needs singular values fails as svd() does.
namespace ingot::linalg {

enum named_norm : std::uint8_t {
  /// The root of the sum of the squared entries.
  frobenius,
  /// The sum of the singular values.
  nuclear,
};

/// A named norm, or plus or minus 1, 2 or ingot::inf: the greatest or least column sum, singular value or row
/// sum.
struct matrix_order {
  matrix_order(named_norm which) : name(which) {}
  matrix_order(double p) : number(p) {}

  std::optional<named_norm> name{};
  double number = 0;
};

struct matrix_norm_options {
  matrix_order ord = frobenius;
  /// Keep the matrix's two axes, with length 1.
  bool keepdims = false;
  array* status = nullptr;
};

INGOT_API array matrix_norm(const array& a, const matrix_norm_options& options = {});

struct cdist_options {
  /// 1, 2 or ingot::inf, as for vector_norm().
  double ord = 2;
};

/// The distance from each row of a to each row of b: m x d and n x d give m x n. Up to 8 coordinates, it
/// fuses with what follows.
INGOT_API array cdist(const array& a, const array& b, const cdist_options& options = {});

struct cond_options {
  /// Any but 2 and -2 needs square matrices.
  matrix_order ord = 2;
  array* status = nullptr;
};

/// The norm of a times that of its inverse, which is infinite if there is none.
INGOT_API array cond(const array& a, const cond_options& options = {});

/// A singular value counts as zero if it is at most atol + rtol times the largest. Each is a number, or an
/// array that broadcasts to the batch.
struct rank_options {
  /// By default, min(m, n) + sqrt(max(m, n)) times epsilon, as for lstsq.
  std::optional<operand> rtol{};
  operand atol = 0;
  array* status = nullptr;
};

/// The int64 count of the other singular values.
INGOT_API array matrix_rank(const array& a, const rank_options& options = {});

/// The Moore-Penrose inverse.
INGOT_API array pinv(const array& a, const rank_options& options = {});

}  // namespace ingot::linalg
