#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "direct/rungs.hpp"

namespace ingot::detail::direct {

/// A library's analysis for one rung, and what it cost.
struct analysed {
  rung way;
  std::unique_ptr<factoriser> library;
  ingot::sparse::ordering ordering = ingot::sparse::ordering::automatic;
  double ordering_seconds = 0;
  double seconds = 0;
};

/// What the factorisations of one pattern share: the options, the orders, and an analysis that is not in use.
/// Threads may share it.
class plan {
 public:
  plan(std::string_view operation, const ingot::sparse::matrix& a, solve_options options);

  const solve_options& options() const { return options_; }
  void announce(std::string_view phase) const;

  /// a, with 32-bit indices. Throws unless it has this pattern and device.
  csr accept(std::string_view operation, const ingot::sparse::matrix& a) const;

  /// The spare analysis if it is for this rung, and otherwise a new one, of a's pattern with these values.
  analysed take(const rung& way, const csr& a, const array& values);
  void keep_spare(analysed unused);

  /// Whether Cholesky's method has failed for any of the matrices.
  std::atomic<bool> has_met_indefinite = false;

 private:
  const elimination_order& order(bool for_qr, int tree_levels, double& seconds);

  solve_options options_;
  std::shared_ptr<const sparse::pattern> given_;
  std::shared_ptr<const sparse::pattern> places_;
  /// Held while an order is worked out, so that it is worked out once.
  std::mutex order_mutex_;
  std::map<std::pair<bool, int>, elimination_order> orders_;
  std::mutex spare_mutex_;
  std::optional<analysed> spare_;
};

}  // namespace ingot::detail::direct
