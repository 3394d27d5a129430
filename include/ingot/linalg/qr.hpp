#pragma once

#include <cstdint>
#include <memory>

#include "ingot/linalg/factor.hpp"

// a = q r, where q has orthonormal columns and r is upper triangular, with a real diagonal that is not
// negative. Below, a is m x n and k is min(m, n).
namespace ingot {

namespace detail::dense::qr {
class factors;
}

namespace linalg {

enum class qr_mode {
  /// q is m x k, and r is k x n.
  reduced,
  /// q is m x m, and r is m x n.
  complete,
  /// r is k x n, and q is not formed: it is m x 0.
  r,
};

enum class qr_method {
  /// Large, tall and thin matrices take a quicker method of the same accuracy, which waits for the device.
  automatic,
  /// Reflections, which never wait.
  householder,
};

struct qr_options {
  qr_mode mode = qr_mode::reduced;
  qr_method method = qr_method::automatic;
};

struct qr_result {
  array q;
  array r;
};

INGOT_API qr_result qr(const array& a, const qr_options& options = {});

/// Its solve() takes any shape: a tall system gets the least-squares solution, and a wide one the solution of
/// least norm. That throws singular_error if a pivot is zero; lstsq() takes any rank.
class INGOT_API qr_factorization final : public factorization {
 public:
  /// The mode is reduced or complete.
  explicit qr_factorization(const array& a, const qr_options& options = {});

  array q() const;
  array r() const;
  /// q b and q* b, with no need to form q.
  array apply_q(const array& b) const;
  array apply_q_adjoint(const array& b) const;

  /// If a is not square, that of a k x k triangle with the same singular values.
  array cond() const override;

 private:
  std::int64_t equations(bool transposed) const override;
  array solutions(const array& b, bool transposed) const override;
  array determinant_terms() const override;

  std::shared_ptr<const detail::dense::qr::factors> own_;
  /// The same, unless a is wide: then those of its adjoint, which its systems need.
  std::shared_ptr<const detail::dense::qr::factors> tall_;
};

inline qr_factorization qr_factor(const array& a, const qr_options& options = {}) {
  return qr_factorization(a, options);
}

}  // namespace linalg
}  // namespace ingot
