#pragma once

#include <cstdint>
#include <memory>

#include "ingot/array.hpp"
#include "ingot/linalg/status.hpp"

// a = q r, where q has orthonormal columns and r is upper triangular, with a real diagonal that is not
// negative. Below, a is m x n and k is min(m, n).
namespace ingot {

namespace detail::dense::qr {
struct solver;
}

namespace linalg {

enum class qr_mode : std::uint8_t {
  /// q is m x k, and r is k x n.
  reduced,
  /// q is m x m, and r is m x n.
  complete,
  /// r is k x n, and q is not formed: it is m x 0.
  r,
};

enum class qr_method : std::uint8_t {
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

struct qr_solve_options {
  bool transposed = false;
  bool adjoint = false;
  array* status = nullptr;
};

/// The factors of a batch of matrices. Copies share them, and nothing changes them.
class INGOT_API qr_factorization {
 public:
  /// The solution of a square system, the least-squares solution of a tall one, or the least-norm solution of
  /// a wide one. Throws singular_error if a pivot is zero; lstsq() takes any rank.
  array solve(const array& b, const qr_solve_options& options = {}) const;

  array q() const;
  array r() const;
  /// q b and q* b, with no need to form q.
  array apply_q(const array& b) const;
  array apply_q_adjoint(const array& b) const;

  /// For square matrices.
  array det() const;
  slogdet_result slogdet() const;

 private:
  friend qr_factorization qr_factor(const array& a, const qr_options& options);
  explicit qr_factorization(std::shared_ptr<const detail::dense::qr::solver> parts)
      : parts_(std::move(parts)) {}

  std::shared_ptr<const detail::dense::qr::solver> parts_;
};

/// The mode is reduced or complete.
INGOT_API qr_factorization qr_factor(const array& a, const qr_options& options = {});

}  // namespace linalg
}  // namespace ingot
