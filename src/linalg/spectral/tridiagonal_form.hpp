#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "ingot/dtype.hpp"

// simd/tridiagonal_form.cpp is compiled once for each instruction set.
namespace ingot::detail::host {

/// Contiguous batches, as LAPACK's sytrd and hetrd take and leave them.
struct tridiagonal_form {
  /// Column-major lower triangles, which become the reflections.
  void* matrices;
  /// These three have `order` places for each matrix. The last two are real.
  void* taus;
  void* diagonals;
  void* beside;
  int order;

  /// The scratch that reduces one matrix, as a count of entries.
  std::int64_t scratch_entries() const { return (order + 16) * std::int64_t{order + 5}; }
};

/// The scratch is aligned for any vector.
using tridiagonal_kernel = void (*)(const tridiagonal_form& work, std::int64_t item, void* scratch);

INGOT_FOR_EACH_CPU(tridiagonal_kernel find_tridiagonal_kernel(dtype type);)

}  // namespace ingot::detail::host
