#include "ingot/memory.hpp"

#include <algorithm>
#include <memory>

#include "core/fail.hpp"
#include "core/gpu_runtime.hpp"
#include "core/node.hpp"
#include "core/pool.hpp"
#include "core/shape.hpp"
#include "ingot/creation.hpp"

namespace ingot {

using namespace detail;

array detail::allocate_array(std::string_view operation, const dims& shape, dtype type, memory_pool& pool) {
  const std::int64_t size = checked_size(operation, shape, type);
  array result = make_owner(shape, size, type, pool.where());
  if (size > 0) {
    node_of(result).memory = pool.allocate(operation, size * itemsize(type), current_queue(pool.where()));
  }
  return result;
}

array empty(const dims& shape, dtype type, device where) {
  return allocate_array("empty", shape, type, pool_of(where));
}

array empty_pinned(const dims& shape, dtype type) {
  return allocate_array("empty_pinned", shape, type, pinned_pool());
}

array wrap(void* first, dtype type, const dims& shape, const wrap_options& options) {
  const std::int64_t size = checked_size("wrap", shape, type);
  const dims strides = options.strides ? *options.strides : row_major_strides(shape);
  if (strides.size() != shape.size()) {
    fail<shape_error>("wrap", "strides {} do not match shape {}", strides, shape);
  }
  const auto range = size > 0 ? reach(shape, strides) : offset_range{};
  if (!range) fail<size_error>("wrap", "shape {} with strides {} is too large to address", shape, strides);
  if (size > 0) {
    if (first == nullptr) fail<value_error>("wrap", "the pointer is null");
    // A GPU loads a complex number in one piece.
    const int alignment = itemsize(options.device.is_gpu() ? type : real_type(type));
    if (reinterpret_cast<std::uintptr_t>(first) % alignment != 0) {
      fail<value_error>("wrap", "{} needs a pointer aligned to {} bytes", type, alignment);
    }
    if (options.device.is_gpu() && !cuda_runtime().can_access(options.device, first)) {
      fail<device_error>("wrap", "the pointer is not to memory of {}", options.device);
    }
  }

  auto memory = std::make_unique<block>();
  memory->data = static_cast<std::byte*>(first) + range->lowest * itemsize(type);
  memory->bytes = size > 0 ? (range->highest - range->lowest + 1) * itemsize(type) : 0;
  memory->release = options.release;
  memory->owner = options.owner;
  if (current_queue(options.device).recording == nullptr) memory->users.write(current_queue(options.device));

  array result = make_owner(shape, size, type, options.device);
  node& wrapped = node_of(result);
  wrapped.strides = strides;
  wrapped.offset = -range->lowest;
  wrapped.external = true;
  wrapped.memory = memory.release();
  return result;
}

array wrap(const void* first, dtype type, const dims& shape, const wrap_options& options) {
  array result = wrap(const_cast<void*>(first), type, shape, options);
  node_of(result).read_only = true;
  return result;
}

memory_statistics memory_stats(device where) {
  memory_statistics total;
  for (memory_pool* pool : open_pools()) {
    if (pool->where() != where) continue;
    const memory_statistics part = pool->statistics();
    total.bytes_in_use += part.bytes_in_use;
    total.peak_bytes_in_use += part.peak_bytes_in_use;
    total.bytes_cached += part.bytes_cached;
    total.allocations += part.allocations;
    total.system_allocations += part.system_allocations;
  }
  return total;
}

void reset_peak_memory(device where) {
  for (memory_pool* pool : open_pools()) {
    if (pool->where() == where) pool->reset_peak();
  }
}

void trim_memory(device where) {
  refuse_if_recording("trim_memory", "it waits for the device");
  for (memory_pool* pool : open_pools()) {
    if (pool->where() == where) pool->trim();
  }
}

void clear_caches() {
  refuse_if_recording("clear_caches", "it waits for the device");
  clear_module_caches();
  for (memory_pool* pool : open_pools()) pool->trim();
}

}  // namespace ingot
