#include "fusion/arguments.hpp"

#include "core/footprint.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/pending.hpp"

namespace ingot::detail {
namespace {

footprint footprint_of(const node& x) {
  return {x.address(), itemsize(x.type), {x.shape.begin(), x.shape.end()}, x.strides.begin()};
}

}  // namespace

array packed(const array& x, dtype type) {
  if (x.dtype() == type && x.is_contiguous()) return x;
  array copy = convert(x, type, purpose::intermediate);
  evaluate(node_of(copy));
  return copy;
}

bool may_share_memory(const array& target, const array& x) {
  const node& written = node_of(target);
  const node& read = node_of(x);
  if (written.size == 0 || read.size == 0) return false;
  if (written.owner != read.owner) {
    // A wrap may be of another array's memory, even of one that was exported only for reading.
    const bool may_alias = written.owner->external || read.owner->external;
    if (!may_alias || !written.is_ready() || !read.is_ready()) return false;
  }
  return !written.is_ready() || footprint_of(written).may_overlap(footprint_of(read));
}

}  // namespace ingot::detail
