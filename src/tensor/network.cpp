#include "tensor/network.hpp"

#include <map>

#include "core/fail.hpp"
#include "tensor/expression.hpp"

namespace ingot::detail::tensor {
namespace {

/// The axes under ellipses are named -1, -2 and so on from the last, so they sort first and in order.
bool is_unnamed(const token& axis) { return axis.name < 0; }

/// A term's labels, with `unnamed` axes in place of its ellipsis.
std::vector<token> expand(const term& labels, int unnamed) {
  std::vector<token> axes = labels.labels;
  for (int i = 1; i <= unnamed; ++i)
    axes.insert(axes.begin() + static_cast<std::ptrdiff_t>(labels.ellipsis.value_or(0)),
                {-i, labels.position});
  return axes;
}

class binder {
 public:
  explicit binder(const einsum_expression& expression) : expression_(expression) {}

  void add_operand(const term& labels, const dims& shape) {
    const int operand = static_cast<int>(bound_.operands.size());
    const int unnamed = shape.size() - static_cast<int>(labels.labels.size());
    if (unnamed < 0 || (unnamed > 0 && !labels.ellipsis)) {
      refuse<shape_error>(unnamed < 0 ? labels.labels[shape.size()].position : labels.position,
                          fmt::format("operand {} has shape {}, and too {} labels for it", operand, shape,
                                      unnamed < 0 ? "many" : "few"));
    }
    most_unnamed_ = std::max(most_unnamed_, unnamed);
    dims& numbers = bound_.operands.emplace_back();
    for (const token& axis : expand(labels, unnamed))
      numbers.push_back(add_axis(axis, shape[numbers.size()], operand));
  }

  void add_result(const term& labels) {
    if (most_unnamed_ > 0 && !labels.ellipsis)
      refuse<value_error>(labels.position, "the result needs \"...\" for the axes that have no label");
    if (labels.labels.size() + most_unnamed_ > max_rank)
      refuse<shape_error>(labels.position, fmt::format("the result has more than {} axes", max_rank));
    for (const token& axis : expand(labels, most_unnamed_)) {
      const auto found = uses_.find(axis.name);
      if (found == uses_.end() || std::exchange(found->second.in_result, true)) {
        refuse<value_error>(axis.position,
                            fmt::format("the result's {} {}", describe(expression_, axis),
                                        found == uses_.end() ? "is in no operand" : "repeats"));
      }
      const std::int64_t length = bound_.lengths[found->second.number];
      bound_.result.push_back(length == 1 ? no_label : found->second.number);
      bound_.result_shape.push_back(length);
    }
  }

  term implicit_result() const {
    term labels{.position = expression_.text().size(), .ellipsis = 0};
    for (const auto& [name, use] : uses_) {
      if (name >= 0 && use.count == 1) labels.labels.push_back({name, labels.position});
    }
    return labels;
  }

  network finish() { return std::move(bound_); }

 private:
  struct label_use {
    std::int64_t number;
    int count = 0;
    /// The operand that gave it its length.
    int source = 0;
    int last_operand = -1;
    std::int64_t last_length = 0;
    bool in_result = false;
  };

  std::int64_t add_axis(const token& axis, std::int64_t length, int operand) {
    const auto [entry, is_new] = uses_.try_emplace(axis.name, label_use{std::ssize(bound_.lengths)});
    if (is_new) bound_.lengths.push_back(1);
    label_use& use = entry->second;
    std::int64_t& known = bound_.lengths[use.number];
    // A diagonal does not broadcast.
    if (use.last_operand == operand && use.last_length != length) {
      refuse<shape_error>(axis.position,
                          fmt::format("{} has lengths {} and {} in operand {}", describe(expression_, axis),
                                      use.last_length, length, operand));
    }
    if (known == 1) {
      known = length;
      use.source = operand;
    } else if (length != 1 && length != known) {
      refuse<shape_error>(
          axis.position, fmt::format("{} has length {} in operand {} but {} in operand {}",
                                     is_unnamed(axis) ? "an axis under \"...\"" : describe(expression_, axis),
                                     known, use.source, length, operand));
    }
    ++use.count;
    use.last_operand = operand;
    use.last_length = length;
    return length == 1 ? no_label : use.number;
  }

  template <class Error>
  [[noreturn]] void refuse(std::size_t position, std::string_view cause) const {
    fail<Error>("einsum", "{}{}", cause, point_at(expression_, position));
  }

  const einsum_expression& expression_;
  std::map<std::int64_t, label_use> uses_;
  int most_unnamed_ = 0;
  network bound_;
};

}  // namespace

network bind(const einsum_expression& expression, std::span<const array> operands) {
  const syntax parts = parse(expression);
  if (parts.operands.size() != operands.size()) {
    const term& last = parts.operands[std::min(operands.size(), parts.operands.size() - 1)];
    fail<value_error>("einsum", "the count of operands is {}, but the expression has labels for {}{}",
                      operands.size(), parts.operands.size(), point_at(expression, last.position));
  }
  binder labels(expression);
  for (std::size_t i = 0; i < operands.size(); ++i)
    labels.add_operand(parts.operands[i], operands[i].shape());
  labels.add_result(parts.result ? *parts.result : labels.implicit_result());
  return labels.finish();
}

dims distinct_labels(const dims& axes) {
  dims labels;
  for (const std::int64_t label : axes) {
    if (label != no_label && !contains(labels, label)) labels.push_back(label);
  }
  return labels;
}

}  // namespace ingot::detail::tensor
