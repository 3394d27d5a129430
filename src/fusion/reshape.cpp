#include <algorithm>

#include "core/fail.hpp"
#include "core/node.hpp"
#include "core/shape.hpp"
#include "fusion/layout.hpp"
#include "ingot/views.hpp"

namespace ingot {

using namespace detail;

namespace {

/// The shape with its -1, if any, worked out.
dims complete(const array& x, const dims& shape) {
  dims result = shape;
  std::int64_t* unknown = std::find(result.begin(), result.end(), -1);
  if (unknown != result.end()) *unknown = 1;
  const bool valid =
      std::none_of(result.begin(), result.end(), [](std::int64_t length) { return length < 0; });
  const std::int64_t known = valid ? checked_size("reshape", result, x.dtype()) : 0;
  if (!valid || (unknown == result.end() ? known != x.size() : known == 0 || x.size() % known != 0)) {
    fail<shape_error>("reshape", "shape {} cannot become {}", x.shape(), shape);
  }
  if (unknown != result.end()) *unknown = x.size() / known;
  return result;
}

}  // namespace

array reshape(array x, const dims& shape) {
  const dims wanted = complete(x, shape);
  const layout row_major{0, row_major_strides(wanted)};
  if (!x.is_contiguous()) {
    if (const auto view = compose(wanted, row_major, x.shape(), {0, x.strides()})) {
      return make_view(x, wanted, view->strides, 0);
    }
    x = x.copy();
  }
  return make_view(x, wanted, row_major.strides, 0);
}

}  // namespace ingot
