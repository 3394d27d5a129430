#pragma once

#include <string>
#include <vector>

#include "direct/backend.hpp"
#include "direct/measure.hpp"

// The choice of method, device and library.
namespace ingot::detail::direct {

using ingot::sparse::solve_options;

/// One way to factor a matrix.
struct rung {
  request wanted;
  device where;

  friend bool operator==(const rung&, const rung&) = default;
};

ingot::sparse::method method_of(kind how);
/// Such as "careful float64 lu on gpu:0".
std::string name_of(const rung& way);

constexpr bool is_iterative(ingot::sparse::method how) { return how >= ingot::sparse::method::amg; }

/// Throws if the options contradict each other, or a's shape.
void check_options(std::string_view operation, const csr& a, const solve_options& options);

/// Whether a system with no solution is to get the nearest thing to one.
bool wants_least_squares(const csr& a, const solve_options& options);

/// The ways to try, from the quickest to the safest. Throws if a is not finite, or does not suit the method
/// that was asked for. If they all leave a's device, it adds a note that says why.
std::vector<rung> rungs_for(std::string_view operation, const csr& a, const solve_options& options,
                            std::vector<std::string>& notes);

/// The most careful way of this kind, on the CPU.
rung careful_host_rung(kind how, const csr& a, const solve_options& options);

/// Throws module_error if no library that is installed serves it.
direct_backend& backend_for(const rung& way, const csr& a, const solve_options& options);

}  // namespace ingot::detail::direct
