#include "tensor/placement.hpp"

#include <cstdlib>

#include "core/shape.hpp"

namespace ingot::detail::tensor {

placement placement::of(const dims& axes, const dims& strides) {
  const placement by_axis{axes, strides};
  placement found{distinct_labels(axes), {}};
  std::sort(found.labels.begin(), found.labels.end(), [&](std::int64_t a, std::int64_t b) {
    return std::pair(std::abs(by_axis.stride(a)), b) > std::pair(std::abs(by_axis.stride(b)), a);
  });
  for (const std::int64_t label : found.labels) found.strides.push_back(by_axis.stride(label));
  return found;
}

placement placement::dense(const network& whole, const dims& labels) {
  placement found{labels, {}};
  for (const std::int64_t label : labels) found.strides.push_back(whole.lengths[label]);
  make_row_major(found.strides);
  return found;
}

std::int64_t placement::stride(std::int64_t label) const {
  std::int64_t sum = 0;
  for (int i = 0; i < labels.size(); ++i) sum += labels[i] == label ? strides[i] : 0;
  return sum;
}

view_form placement::view(const network& whole, const dims& single,
                          std::initializer_list<const dims*> joined) const {
  view_form form;
  for (const std::int64_t label : single) {
    form.shape.push_back(contains(labels, label) ? whole.lengths[label] : 1);
    form.strides.push_back(stride(label));
  }
  for (const dims* run : joined) {
    form.shape.push_back(1);
    for (const std::int64_t label : *run) form.shape.back() *= whole.lengths[label];
    form.strides.push_back(run->empty() ? 0 : stride(run->back()));
  }
  return form;
}

}  // namespace ingot::detail::tensor
