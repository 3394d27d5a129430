#include "fusion/transfer.hpp"

#include <cstring>

#include "core/fail.hpp"
#include "core/gpu_runtime.hpp"
#include "core/recorder.hpp"
#include "core/shape.hpp"
#include "core/staged_copy.hpp"
#include "core/trace.hpp"
#include "fusion/arguments.hpp"
#include "fusion/assign.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/pending.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/memory.hpp"

// Values into and out of arrays, and from one device to another.
namespace ingot {

using namespace detail;

namespace {

std::int64_t bytes_of(const array& x) { return x.size() * itemsize(x.dtype()); }

/// Whether a copy to or from this CPU array may still be running when its call returns.
bool can_copy_late(const array& x) {
  const node& owner = *node_of(x).owner;
  return !owner.external && owner.memory->pool != nullptr && owner.memory->pool->is_pinned();
}

/// Both are contiguous, of one shape and type, not empty, and on different devices.
void transfer(const array& target, const array& source) {
  refuse_if_recording("copy", "it moves data between devices");
  queue& stream = current_queue(target.device().is_gpu() ? target.device() : source.device());
  evaluate(node_of(source));
  evaluate(node_of(target));
  // Ordinary host memory is the CPU's alone: the copy ends within this call.
  const auto queue_for = [&](const array& x) -> queue& {
    return x.device().is_gpu() || can_copy_late(x) ? stream : current_queue(cpu);
  };
  const void* from = address_for_read(source, queue_for(source));
  void* to = address_for_write(target, queue_for(target));
  const std::int64_t bytes = bytes_of(source);
  report_transfer(source.device(), target.device(), bytes);
  if (&queue_for(target) != &stream) return download(stream, to, from, bytes);
  if (&queue_for(source) == &stream) return cuda_runtime().copy(stream, to, from, bytes);
  // The caller's memory may be pinned, and CUDA would then read it late.
  if (!node_of(source).owner->external || cuda_runtime().is_pageable(from))
    return upload(stream, to, from, bytes);
  cuda_runtime().copy(stream, to, from, bytes);
  cuda_runtime().synchronize(stream);
}

}  // namespace

void* detail::host_bytes(const array& fresh) { return address_for_write(fresh, current_queue(cpu)); }

array detail::from_host(const void* values, const dims& shape, dtype stored, std::optional<dtype> type,
                        device where) {
  if (recorder* recording = recorder::active()) {
    // The values are uploaded once, and each replay starts from a copy.
    array uploaded;
    {
      const recorder::scope paused(nullptr);
      uploaded = from_host(values, shape, stored, type, where);
    }
    if (uploaded.size() > 0) recording->outside[&node_of(uploaded)] = {.handle = uploaded, .constant = true};
    return uploaded.copy();
  }
  const dtype wanted = type.value_or(stored);
  check_conversion("asarray", stored, wanted);
  array result = allocate_array("asarray", shape, wanted, pool_of(where));
  const array given = wrap(values, stored, shape);
  copy_to(result, where == cpu && stored == wanted ? given : packed(given, wanted));
  return result;
}

void detail::fail_ragged() { fail<shape_error>("asarray", "the rows differ in length"); }

void copy_to(array target, const array& source) {
  if (target.shape() != source.shape()) {
    fail<shape_error>("copy_to", "shapes {} and {} differ", target.shape(), source.shape());
  }
  if (target.dtype() != source.dtype()) {
    fail<type_error>("copy_to", "types {} and {} differ", target.dtype(), source.dtype());
  }
  check_writable("copy_to", target);
  if (target.size() == 0) return;
  if (target.device() == source.device()) {
    target.assign(source);
  } else if (target.is_contiguous()) {
    transfer(target, packed(source, source.dtype()));
  } else {
    target.assign(source.to(target.device()));
  }
}

array array::to(ingot::device where, const transfer_options& options) const {
  if (where != device() || options.pinned) refuse_if_recording("to", "it moves data between devices");
  if (options.pinned && where.is_gpu()) fail<value_error>("to", "only memory on the CPU can be pinned");
  if (where == device() && !options.pinned) return copy();
  array result = allocate_array("to", shape(), dtype(), options.pinned ? pinned_pool() : pool_of(where));
  copy_to(result, *this);
  return result;
}

void array::read_item(void* destination, ingot::dtype type) const {
  refuse_if_recording("item", "it waits for the device");
  if (size() != 1) fail<shape_error>("item", "shape {} does not hold exactly one element", shape());
  check_conversion("item", dtype(), type);
  // Converting one element on the CPU saves a kernel.
  (device().is_gpu() && type != dtype() ? to(cpu) : *this).read_all(destination, type);
}

void array::read_all(void* destination, ingot::dtype type) const {
  refuse_if_recording("to_vector", "it waits for the device");
  check_conversion("to_vector", dtype(), type);
  if (size() == 0) return;
  evaluate(node_of(*this));
  array values = wrap(destination, type, shape());
  if (device().is_gpu()) return transfer(values, packed(*this, type));
  if (type == dtype() && size() == 1) {
    std::memcpy(destination, address_for_read(*this, current_queue(cpu)), itemsize(type));
  } else {
    values.assign(convert(*this, type, purpose::intermediate));
  }
}

void* array::export_pointer(bool writable) const {
  queue& stream = current_queue(device());
  if (!writable) return const_cast<void*>(address_for_read(*this, stream));
  if (node_of(*this).read_only) fail<value_error>("data", "the array is read-only; ask for const");
  void* first = address_for_write(*this, stream);
  if (first != nullptr) node_of(*this).owner->external = true;
  return first;
}

}  // namespace ingot
