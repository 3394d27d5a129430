#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "ingot/linalg/status.hpp"

namespace ingot::detail::dense {
struct elimination;
}

// Factorisations that are made once and solve many systems. Copying one copies no data.
namespace ingot::linalg {

struct factor_solve_options {
  /// Solve with the transpose of a.
  bool transposed = false;
  /// Solve with its conjugate transpose.
  bool adjoint = false;
  array* status = nullptr;
};

/// What every factorisation of a batch of square matrices `a` can do.
class INGOT_API factorization {
 public:
  virtual ~factorization() = default;

  /// The x of a x = b. b is a vector if its rank is 1, and otherwise matrices whose batch axes broadcast.
  array solve(const array& b, const factor_solve_options& options = {}) const;

  array det() const;
  slogdet_result slogdet() const;
  /// A lower bound on the 1-norm condition, rarely low by more than a factor of 3. Infinite if a is singular.
  virtual array cond() const;

 protected:
  factorization() = default;
  factorization(const factorization&) = default;
  factorization(factorization&&) = default;
  factorization& operator=(const factorization&) = default;
  factorization& operator=(factorization&&) = default;

  /// The rows of a right side for a, or for its transpose. By default it throws unless a is square.
  virtual std::int64_t equations(bool transposed) const;
  /// New solutions, with a or its transpose, for matrices b of the result's type and batch shape.
  virtual array solutions(const array& b, bool transposed) const = 0;
  /// Numbers along the last axis whose product is the determinant.
  virtual array determinant_terms() const = 0;

  /// Eliminates a, which has a solver's type: scaled if it is extreme, and with QR beside it if that fails.
  void factor_guarded(const array& a, bool overwrite, const detail::dense::elimination& method);
  /// A factor of a, from that of the scaled matrices.
  array unscaled(const array& factor) const;

  /// The triangular factors, in a's shape.
  array packed_;
  /// These two have a's batch shape.
  array codes_;
  array norm_;
  bool is_definite_ = false;
  /// The codes are known to be zero, so a solve need not wait for them.
  bool is_checked_ = false;

 private:
  array guarded_solutions(const array& b, bool transposed, bool conjugated) const;
  array guarded_determinant_terms() const;

  /// If this is set, the factors and the norm are those of a times it.
  std::optional<array> scale_;
  /// If this is set, it answers for the matrices that are flagged.
  std::shared_ptr<const factorization> fallback_;
  array falls_back_;
};

struct lu_options {
  /// Lets the factors take a's memory, where its type and layout suit. What a then holds is unspecified.
  bool overwrite = false;
};

/// The rows of an m x n matrix a, taken in the order perm(), are l() u(). Only the factors of a matrix that
/// is not square can be had.
class INGOT_API lu_factorization final : public factorization {
 public:
  explicit lu_factorization(const array& a, const lu_options& options = {});

  /// m x min(m, n), with ones on the diagonal.
  array l() const;
  /// min(m, n) x n.
  array u() const;
  /// m int64 indices.
  array perm() const;

 private:
  array solutions(const array& b, bool transposed) const override;
  array determinant_terms() const override;

  array order_;
  array sign_;
};

struct cholesky_options {
  /// Read a's upper triangle, and give the upper factor. The other triangle is never read.
  bool upper = false;
  /// As in lu_options.
  bool overwrite = false;
  array* status = nullptr;
};

/// A Hermitian, positive definite a is l() u(), and each factor is the other's conjugate transpose.
class INGOT_API cholesky_factorization final : public factorization {
 public:
  explicit cholesky_factorization(const array& a, const cholesky_options& options = {});

  array l() const;
  array u() const;

 private:
  array solutions(const array& b, bool transposed) const override;
  array determinant_terms() const override;
};

struct ldl_options {
  /// Read a's upper triangle. The other triangle is never read.
  bool upper = false;
  /// Whether a complex a is Hermitian. If not, it is symmetric.
  bool hermitian = true;
};

/// A symmetric or Hermitian a, with its rows and columns in the order perm(), is l() d() times the transpose
/// of l(), which is conjugated if a is Hermitian. a need not be definite.
class INGOT_API ldl_factorization final : public factorization {
 public:
  explicit ldl_factorization(const array& a, const ldl_options& options = {});

  /// Lower triangular, with ones on the diagonal.
  array l() const;
  /// Block diagonal, with blocks of order 1 and 2.
  array d() const;
  array perm() const;

 private:
  array solutions(const array& b, bool transposed) const override;
  array determinant_terms() const override;

  array order_;
  array partners_;
  array couplings_;
  bool hermitian_;
};

/// Elimination with partial pivoting. It never fails: to solve with a singular matrix is the error.
inline lu_factorization lu_factor(const array& a, const lu_options& options = {}) {
  return lu_factorization(a, options);
}

inline cholesky_factorization cholesky_factor(const array& a, const cholesky_options& options = {}) {
  return cholesky_factorization(a, options);
}

/// Bunch and Kaufman's pivoting. Like lu_factor, it never fails.
inline ldl_factorization ldl_factor(const array& a, const ldl_options& options = {}) {
  return ldl_factorization(a, options);
}

/// The lower triangular l of a = l l*, or the upper triangular u of a = u* u.
INGOT_API array cholesky(const array& a, const cholesky_options& options = {});

}  // namespace ingot::linalg
