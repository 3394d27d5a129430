#include "support/layout.hpp"

#include <algorithm>
#include <ostream>

#include "ingot/views.hpp"

namespace ingot_test {
namespace {

/// Wider than any vector store, and a multiple of any alignment.
constexpr std::int64_t guard_length = 256;

number guard_value(ig::dtype type, std::int64_t position) { return type == ig::boolean ? position % 2 : 91; }

ig::dims strides_in(layout how, ig::dims shape) {
  if (shape.empty()) return {};
  if (how == layout::transposed) std::reverse(shape.begin(), shape.end());
  if (how == layout::offset) shape.back() += 3;
  ig::dims strides = row_major_strides(shape);
  if (how == layout::transposed) std::reverse(strides.begin(), strides.end());
  if (how == layout::broadcast) strides[0] = 0;
  for (std::int64_t& stride : strides) {
    if (how == layout::reversed) stride = -stride;
    if (how == layout::stepped) stride *= 2;
  }
  return strides;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, layout how) {
  constexpr const char* names[] = {"contiguous", "transposed", "reversed", "offset",
                                   "stepped",    "broadcast",  "empty",    "scalar"};
  return out << names[static_cast<int>(how)];
}

ig::dims shape_in(layout how, ig::dims shape) {
  if (how == layout::scalar) return {};
  if (how == layout::empty && !shape.empty()) shape[0] = 0;
  return shape;
}

guarded_array::guarded_array(const host_array& values, layout how) : initial_{values.type, values.shape, {}} {
  const ig::dims strides = strides_in(how, values.shape);
  std::int64_t first = guard_length + (how == layout::offset ? 1 : 0);
  if (how == layout::reversed) first += std::max<std::int64_t>(element_count(values.shape) - 1, 0);
  positions_ = positions(values.shape, strides, first);
  const std::int64_t last = positions_.empty() ? first : std::max(first, positions_.back());

  host_array memory = tabulate(values.type, {last + 1 + guard_length},
                               [&](std::int64_t at) { return guard_value(values.type, at); });
  for (std::size_t i = 0; i < positions_.size(); ++i) memory.values[positions_[i]] = values.values[i];
  initial_ = gather(memory);
  memory_ = upload(memory);
  view_ = ig::as_strided(memory_, values.shape, strides, first);
}

host_array guarded_array::gather(const host_array& memory) const {
  host_array values{initial_.type, initial_.shape, {}};
  values.values.reserve(positions_.size());
  for (const std::int64_t at : positions_) values.values.push_back(memory.values[at]);
  return values;
}

testing::AssertionResult guarded_array::holds(const host_array& expected, tolerance within) const {
  host_array memory = download(memory_);
  const host_array found = gather(memory);
  for (const std::int64_t at : positions_) memory.values[at] = guard_value(memory.type, at);
  for (std::int64_t at = 0; at < memory.shape[0]; ++at) {
    if (memory.values[at] != guard_value(memory.type, at)) {
      return testing::AssertionFailure() << "the guard at " << at - guard_length << " was overwritten";
    }
  }
  return matches(found, expected, within);
}

}  // namespace ingot_test
