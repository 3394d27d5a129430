#include "fusion/conjugate.hpp"

#include "core/recorder.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/layout.hpp"
#include "fusion/ops.hpp"

namespace ingot::detail {
namespace {

/// What a pending conj() reads, or nothing. Call it under the graph lock.
node* operand_of_conj(const node& owner) {
  // What was pending before a recording began has the values of that time, in every replay.
  const bool in_this_recording = recorder::active() == nullptr || owner.made_by == recorder::active();
  const bool is_conj = owner.state == node_state::pending && owner.formula.op == opcode::conj;
  return is_conj && in_this_recording ? owner.formula.operands[0].source : nullptr;
}

}  // namespace

conjugate_source::conjugate_source(const array& x) : values_(x) {
  const node& view = node_of(x);
  if (!is_complex(view.type) || view.is_ready() || view.size == 0) return;
  array beneath;
  {
    const graph_lock lock;
    node* operand = operand_of_conj(*view.owner);
    // A pending operand is best computed and conjugated by one kernel.
    if (operand == nullptr || !operand->is_ready()) return;
    beneath = share(*operand);
  }
  const auto place =
      compose(view.shape, {view.offset, view.strides}, beneath.shape(), {0, beneath.strides()});
  if (!place) return;
  array seen = make_view(beneath, view.shape, place->strides, place->offset);
  {
    // A write in the meantime would have evaluated the conj() first.
    const graph_lock lock;
    if (operand_of_conj(*view.owner) == nullptr) return;
    pinned_ = node_of(seen).owner;
    ++pinned_->pins;
  }
  values_ = std::move(seen);
}

conjugate_source::~conjugate_source() {
  if (pinned_ == nullptr) return;
  graph_lock lock;
  lock.unpin(*pinned_);
  graph_lock::notify();
}

}  // namespace ingot::detail
