#include "ingot/selection.hpp"

#include <algorithm>
#include <mutex>

#include "algorithm/arguments.hpp"
#include "algorithm/compaction.hpp"
#include "algorithm/gather_scatter.hpp"
#include "algorithm/indexing.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/assign.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "manipulation/parts.hpp"

namespace ingot::detail {

using namespace algorithm;

namespace {

constexpr const char* operation = "index";

bool is_mask(const array& picks) { return picks.dtype() == boolean; }
int axes_of(const array& picks) { return is_mask(picks) ? picks.ndim() : 1; }

/// A view with the basic subscripts applied, and the axes that arrays select from side by side.
struct picked_axes {
  array view;
  int first = 0;
  int count = 0;
  std::vector<array> picks;

  picked_axes(const array& source, std::span<selector> subscripts) {
    using kind = subscript::kind;
    int consumed = 0;
    for (const selector& each : subscripts) {
      consumed += each.picks ? axes_of(*each.picks)
                             : each.basic.what == kind::position || each.basic.what == kind::range;
    }
    std::vector<subscript> basic;
    dims picked;
    int axis = 0;
    // As in NumPy, integers count as index arrays here; if those are not neighbours, their axes go first.
    int groups = 0;
    bool in_group = false;
    for (selector& each : subscripts) {
      const bool advanced = each.picks || each.basic.what == kind::position;
      if (advanced && !in_group) first = ++groups == 1 ? axis : 0;
      in_group = advanced;
      if (!each.picks) {
        basic.push_back(each.basic);
        axis += each.basic.what == kind::rest ? source.ndim() - consumed : !advanced;
        continue;
      }
      common_device(operation, {source, *each.picks});
      for (int k = 0; k < axes_of(*each.picks); ++k) {
        basic.emplace_back(slice());
        picked.push_back(axis++);
      }
      picks.push_back(std::move(*each.picks));
    }
    view = source.at(basic);
    count = picked.size();
    dims others;
    for (axis = 0; axis < view.ndim(); ++axis) {
      if (!to_set(picked)[axis]) others.push_back(axis);
    }
    view = permute_dims(view, spliced(others, first, 0, picked));
  }

  dims lengths(int from, int axes) const {
    return {view.shape().begin() + from, view.shape().begin() + from + axes};
  }

  void check_mask(const array& mask, int axis) const {
    if (mask.shape() == lengths(axis, mask.ndim())) return;
    fail<index_error>(operation, "a mask of shape {} does not match axes of shape {}", mask.shape(),
                      lengths(axis, mask.ndim()));
  }

  /// The shape with the picked axes as one.
  dims merged_shape() const {
    return spliced(view.shape(), first, count, {checked_size(operation, lengths(first, count), boolean)});
  }

  /// Whether single elements are picked from a view that may not merge without a copy. Its memory is then
  /// indexed in its place.
  bool by_address() const {
    return count > 1 && count == view.ndim() && view.size() > 0 && !view.is_contiguous() &&
           std::none_of(picks.begin(), picks.end(), is_mask);
  }

  /// How many elements of memory lie between the view's first and its lowest (-1) or highest (1).
  std::int64_t reach(int direction) const {
    std::int64_t elements = 0;
    for (int axis = 0; axis < view.ndim(); ++axis)
      elements += (view.shape(axis) - 1) * std::max<std::int64_t>(direction * view.strides()[axis], 0);
    return elements;
  }

  array memory() const { return as_strided(view, {reach(-1) + reach(1) + 1}, {1}, -reach(-1)); }

  /// What all the picks select together, as positions along that one axis, or in memory().
  array positions() const {
    array all;
    int axis = first;
    for (const array& each : picks) {
      const std::int64_t length = checked_size(operation, lengths(axis, axes_of(each)), boolean);
      array own;
      if (is_mask(each)) {
        check_mask(each, axis);
        own = compaction(operation, each).positions();
      } else {
        own = index_array(operation, each, length, index_mode::raise).astype(int64);
        check_range(operation, own, length);
        own = where(own < 0, own + length, own);
      }
      if (&each != picks.data()) broadcast(operation, all.shape(), own.shape());
      if (by_address()) {
        own = own * view.strides()[axis];
        all = &each == picks.data() ? own + reach(-1) : all + own;
      } else {
        all = &each == picks.data() ? own : all * length + own;
      }
      axis += axes_of(each);
    }
    return all;
  }
};

}  // namespace

/// Index arrays are read at once. One mask alone is read only on demand, as that must wait for the device to
/// count it and a write often need not. Until then, pending copies keep the values: they cost nothing
/// unless something writes to the originals.
class selected_elements {
 public:
  selected_elements(const array& source, std::span<selector> subscripts) : axes_(source, subscripts) {
    if (!by_one_mask()) {
      values_ = read(axes_.view);
      return;
    }
    axes_.check_mask(mask(), axes_.first);
    earlier_ = {axes_.view.copy(), mask().copy()};
  }

  selected_elements(selected_elements& other)
      : axes_(other.axes_), values_(other.values()), positions_(other.positions_) {}

  const array& values() {
    const std::lock_guard lock(mutex_);
    if (!values_) {
      if (!earlier_) fail<value_error>(operation, "a selection cannot be read after it has been written");
      if (!is_pending(earlier_->mask)) mask() = earlier_->mask;
      values_ = read(is_pending(earlier_->view) ? axes_.view : earlier_->view);
      earlier_.reset();
    }
    return *values_;
  }

  void write(operand given) {
    check_writable(operation, axes_.view);
    if (is_uniform(given))
      return write_where(values_for(operation, axes_.view, trailing_shape(), std::move(given)));
    earlier_.reset();
    if (axes_.by_address()) return plan(axes_.memory()).write(std::move(given), write_rule::replace, true);
    write_reshaped(axes_.view, axes_.merged_shape(), [&](const array& merged) {
      plan(merged).write(std::move(given), write_rule::replace, !by_one_mask());
    });
  }

  void update(array (*combined)(operand, operand), operand given) {
    if (!is_uniform(given)) return write(combined(values(), std::move(given)));
    check_writable(operation, axes_.view);
    if (!given.is_number() && !broadcasts_to(given.values().shape(), trailing_shape())) {
      fail<shape_error>(operation, "shape {} does not broadcast to {}", given.values().shape(),
                        trailing_shape());
    }
    write_where(
        values_for(operation, axes_.view, axes_.view.shape(), combined(axes_.view, std::move(given))));
  }

 private:
  struct snapshot {
    array view;
    array mask;
  };

  bool by_one_mask() const { return axes_.picks.size() == 1 && is_mask(axes_.picks[0]); }
  array& mask() { return axes_.picks[0]; }
  dims trailing_shape() const {
    return axes_.lengths(axes_.first + axes_.count, axes_.view.ndim() - axes_.first - axes_.count);
  }

  /// Whether every selected position gets the same values, so that the mask need not be counted.
  bool is_uniform(const operand& given) const {
    return by_one_mask() && (given.is_number() || given.values().ndim() <= trailing_shape().size());
  }

  void write_where(array chosen) {
    earlier_.reset();
    // Handing over the only handles lets the mask and the values fuse into the write.
    const dims spread = spliced(mask().shape(), axes_.count, 0, dims::filled(trailing_shape().size(), 1));
    array condition = std::move(mask());
    if (spread != condition.shape()) condition = reshape(std::move(condition), spread);
    axes_.view.assign(where(std::move(condition), std::move(chosen), axes_.view));
  }

  index_plan plan(const array& merged) {
    if (!positions_) positions_ = axes_.positions();
    return index_plan::whole_axis(operation, merged, *positions_, axes_.first, index_mode::clip);
  }

  array read(const array& view) {
    if (by_one_mask() && axes_.count == view.ndim()) return compaction(operation, mask()).selected(view);
    return plan(axes_.by_address() ? axes_.memory() : reshape(view, axes_.merged_shape())).read();
  }

  picked_axes axes_;
  std::optional<snapshot> earlier_;
  std::optional<array> values_;
  std::optional<array> positions_;
  std::mutex mutex_;
};

}  // namespace ingot::detail

namespace ingot {

using selection = array::selection;

selection::selection(const array& source, std::span<detail::selector> subscripts)
    : elements_(new detail::selected_elements(source, subscripts)) {}
selection::selection(const selection& other) : elements_(new detail::selected_elements(*other.elements_)) {}
selection::~selection() { delete elements_; }

const array& selection::values() const { return elements_->values(); }

// NOLINTNEXTLINE(misc-unconventional-assign-operator)
void selection::operator=(operand other) && { elements_->write(std::move(other)); }
void selection::operator+=(operand other) && { elements_->update(add, std::move(other)); }
void selection::operator-=(operand other) && { elements_->update(subtract, std::move(other)); }
void selection::operator*=(operand other) && { elements_->update(multiply, std::move(other)); }
void selection::operator/=(operand other) && { elements_->update(divide, std::move(other)); }
void selection::operator%=(operand other) && { elements_->update(remainder, std::move(other)); }
void selection::operator&=(operand other) && { elements_->update(bitwise_and, std::move(other)); }
void selection::operator|=(operand other) && { elements_->update(bitwise_or, std::move(other)); }
void selection::operator^=(operand other) && { elements_->update(bitwise_xor, std::move(other)); }
void selection::operator<<=(operand other) && { elements_->update(bitwise_left_shift, std::move(other)); }
void selection::operator>>=(operand other) && { elements_->update(bitwise_right_shift, std::move(other)); }

}  // namespace ingot
