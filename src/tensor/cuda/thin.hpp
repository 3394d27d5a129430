#pragma once

#include <memory>
#include <string>

#include "tensor/step_problem.hpp"

// The GPU's direct kernel, for a step whose time goes in moving one large tensor.
namespace ingot::detail::tensor {

/// All of a launch but its addresses and scalars.
struct thin_launch;

/// Null if the kernel does not suit the step.
INGOT_API std::shared_ptr<const thin_launch> prepare_thin(const step_problem& problem);

/// An estimate.
double thin_seconds(const thin_launch& launch);

/// The kernel's entry point, for an address of the large tensor that is aligned to 16 bytes or not.
INGOT_API std::string thin_source(const thin_launch& launch, bool aligned, bool conjugates_one);

/// c = alpha a b + beta c, on views of the step's type and strides. Neither a nor b overlaps c.
INGOT_API void run_thin(const thin_launch& launch, const array& a, const array& b, const array& c,
                        const operand& alpha, const operand& beta);

}  // namespace ingot::detail::tensor
