#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "support/compare.hpp"
#include "support/layout.hpp"
#include "support/samples.hpp"

namespace ingot_test {

using arrays = std::vector<ig::array>;
using host_arrays = std::vector<host_array>;

/// One row of a test table: a call into the library, and the same in plain host code.
struct operation {
  std::string name;
  std::function<ig::array(const arrays&)> call;
  /// Gives the type and shape too. Floating-point values may be left unrounded.
  std::function<host_array(const host_arrays&)> reference;
  tolerance within{};
  domain inputs = domain::ordinary;
};

/// Calls the operation on these inputs in this layout and writes its result between guard bands.
/// Fails the test if the type, shape or a value is wrong, or if a guard or an input has changed.
void check(const operation& op, const host_arrays& inputs, layout how = layout::contiguous);

/// check() on samples, one for each of `shapes`, in every type and layout given.
void check_over(const operation& op, const std::vector<ig::dims>& shapes, const std::vector<ig::dtype>& types,
                std::span<const layout> layouts = all_layouts);

/// Applies `function` to each tuple of the inputs' elements, broadcast together.
host_array map_elements(const host_arrays& inputs, ig::dtype result,
                        const std::function<number(const numbers&)>& function);

/// Applies `function` to each row-major run of elements along the axes, which count from 0.
host_array map_axes(const host_array& x, const ig::dims& axes, ig::dtype result,
                    const std::function<number(const numbers&)>& function);

}  // namespace ingot_test
