#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <optional>

#include "core/module.hpp"
#include "direct/order/order.hpp"
#include "ingot/sparse/direct.hpp"
#include "sparse/csr.hpp"

// What a library of direct solvers must supply. The front chooses the method, scales, checks every answer and
// repairs it, so factors may be as rough as speed requires.
namespace ingot::detail::direct {

enum class kind : std::uint8_t { lu, cholesky, hermitian_ldl, symmetric_ldl, qr };

struct request {
  /// A real matrix never gets symmetric_ldl.
  direct::kind kind;
  dtype type;
  ingot::sparse::pivoting pivoting = ingot::sparse::pivoting::automatic;
  std::optional<double> threshold{};
  /// Quick factors were not good enough: pivot as safely as the library can.
  bool careful = false;
  /// Part of the diagonal is zero or small, so matching would pay.
  bool weak_diagonal = false;
  /// The caller chose the ordering, so the library may not use its own.
  bool keep_order = false;
  bool deterministic = false;
  /// triangles() will be called.
  bool open_factors = false;

  friend bool operator==(const request&, const request&) = default;
};

/// Gives the order, with a tree of so many levels, as order_unknowns() does. It is worked out on first use,
/// and outlives the factoriser. For QR it orders the shorter side.
using order_source = std::function<const elimination_order&(int tree_levels)>;

struct factor_facts {
  /// False after a zero pivot, or one that is not positive in Cholesky's method. Nothing is then solved.
  bool usable = true;
  /// In L and U together with the diagonal once; in L alone for Cholesky and LDL.
  std::int64_t entries = 0;
  std::int64_t perturbed_pivots = 0;
  std::optional<std::int64_t> rank{};
  /// If the library computes in a wider type than was asked.
  std::optional<dtype> type{};
};

/// sign * exp(logabsdet).
struct log_determinant {
  std::complex<double> sign = 1;
  double logabsdet = 0;
};

/// The analysis of one pattern, and one set of factors. Calls come one at a time, but from any thread and on
/// any queue, and never during a recording. Arrays are contiguous, of the request's type, and on its device.
class INGOT_API factoriser {
 public:
  factoriser() = default;
  factoriser(const factoriser&) = delete;
  factoriser& operator=(const factoriser&) = delete;
  virtual ~factoriser() = default;

  virtual const char* library() const = 0;

  /// Replaces the factors, and waits for them. The values are finite, and in the pattern's order.
  virtual factor_facts factor(const array& values) = 0;

  /// Each row of b is a right side, and each row of the new array is its solution. It need not wait.
  virtual array solve(const array& b) = 0;

  // What a library cannot give, the front gets from another.

  /// The same with the conjugate transpose. Only LU is asked.
  virtual std::optional<array> solve_adjoint(const array& /*b*/) { return std::nullopt; }
  virtual std::optional<log_determinant> determinant() { return std::nullopt; }
  /// Only hermitian_ldl is asked.
  virtual std::optional<ingot::sparse::inertia> inertia() { return std::nullopt; }
  virtual std::optional<ingot::sparse::triangular_factors> triangles() { return std::nullopt; }
};

class INGOT_API direct_backend : public backend {
 public:
  virtual bool serves(const request& wanted) const = 0;

  /// Analyses a matrix of the request's type on this back end's device. It has at least one entry and int32
  /// indices, and is square but for QR. Both triangles are stored whatever the kind, though a zero may lack
  /// its mirror image, and the diagonal may have gaps. The values are typical of those that will be factored.
  /// It waits for the device, and throws memory_error if the factors cannot fit.
  virtual std::unique_ptr<factoriser> analyze(const sparse::csr& a, const request& wanted,
                                              const order_source& order) = 0;
};

}  // namespace ingot::detail::direct
