#include "ingot/array.hpp"

#include "core/fail.hpp"
#include "core/node.hpp"
#include "core/shape.hpp"

// The members that only look at an array. Those that compute are in src/fusion.
namespace ingot {

using detail::node_of;

const dims& array::shape() const { return node_of(*this).shape; }
const dims& array::strides() const { return node_of(*this).strides; }
std::int64_t array::shape(int axis) const { return shape()[detail::normalize_axis("shape", axis, ndim())]; }
int array::ndim() const { return shape().size(); }
std::int64_t array::size() const { return node_of(*this).size; }
dtype array::dtype() const { return node_of(*this).type; }
device array::device() const { return node_of(*this).where; }
bool array::is_contiguous() const { return detail::is_row_major(shape(), strides()); }

void array::require_type(ingot::dtype type) const {
  if (type != dtype()) detail::fail<type_error>("data", "the array holds {}, not {}", dtype(), type);
}

}  // namespace ingot
