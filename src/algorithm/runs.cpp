#include "algorithm/runs.hpp"

#include "algorithm/compaction.hpp"
#include "ingot/creation.hpp"
#include "ingot/indexing.hpp"
#include "ingot/manipulation.hpp"

namespace ingot::detail::algorithm {
namespace {

/// The heads, and then one more mark for the end.
array run_marks(const array& x) {
  const array marks = empty({x.size() + 1}, boolean, x.device());
  marks(slice(0, none, std::max<std::int64_t>(x.size(), 1))) = true;
  if (x.size() > 1) marks(slice(1, -1)) = x(slice(1, none)) != x(slice(0, -1));
  return marks;
}

}  // namespace

array run_heads(const array& x) { return run_marks(x)(slice(0, -1)); }

array runs_of_one(const array& x) {
  const array marks = run_marks(x);
  return marks(slice(0, -1)) && marks(slice(1, none));
}

runs::runs(const char* operation, const array& x) {
  const array marks = run_marks(x);
  heads = marks(slice(0, -1));
  const compaction counted(operation, marks);
  head_bits = counted.bits();
  bounds = counted.positions();
}

array runs::firsts(const array& along) const {
  return take(along, bounds(slice(0, -1)), {.mode = index_mode::clip});
}

array runs::lengths() const { return diff(bounds); }

}  // namespace ingot::detail::algorithm
