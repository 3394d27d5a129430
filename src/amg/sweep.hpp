#pragma once

#include "sparse/product/plan.hpp"

namespace ingot::detail::amg {

using plan_ptr = std::shared_ptr<const sparse::product_plan>;

/// The fastest plan, which lets go of the CSR arrays if it does not read them.
plan_ptr lean_plan(const sparse::csr& a);

/// keep x + momentum earlier + step weights (b - a v), where an array that is null drops out. All are
/// contiguous vectors of the matrix's type.
struct sweep_terms {
  const array* b = nullptr;
  const array* weights = nullptr;
  double step = 1;
  const array* x = nullptr;
  double keep = 1;
  const array* earlier = nullptr;
  double momentum = 0;
};

/// That sum as a new vector, in one pass. A residual, a restriction, a correction and a smoothing step are
/// all of this form, so they share a kernel.
INGOT_API array sweep(const sparse::product_plan& a, const array& v, const sweep_terms& terms);

}  // namespace ingot::detail::amg
