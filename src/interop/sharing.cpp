#include "ingot/interop/sharing.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/interop/mdspan.hpp"

namespace ingot::detail {

void require_side(const char* operation, device given, side wanted) {
  if (given.is_gpu() == (wanted == side::gpu)) return;
  fail<device_error>(operation, "it needs memory of {}, not of {}; move the data with to()",
                     wanted == side::gpu ? "a GPU" : "the CPU", given);
}

void require_form(const char* operation, const array& x, dtype type, side where, int rank) {
  require_side(operation, x.device(), where);
  if (x.dtype() != type) fail<type_error>(operation, "the array holds {}, not {}", x.dtype(), type);
  if (rank != any_rank && x.ndim() != rank) {
    fail<shape_error>(operation, "shape {} has rank {}, not {}", x.shape(), x.ndim(), rank);
  }
}

void fail_layout(const char* operation, const array& x, const char* cause) {
  fail<shape_error>(operation, "the array has shape {} and strides {}, and {}", x.shape(), x.strides(),
                    cause);
}

void* lend_memory(const char* operation, const array& x, bool writable, std::size_t alignment) {
  refuse_if_recording(operation, "a replay cannot repeat what other code does");
  if (writable && node_of(x).read_only) fail<value_error>(operation, "the array is read-only; ask for const");
  if (writable && overlaps_itself(x.shape(), x.strides())) {
    fail<value_error>(operation,
                      "the array, of shape {} and strides {}, is broadcast or overlaps itself; ask for const",
                      x.shape(), x.strides());
  }
  const void* first = writable ? x.data<void>() : x.data<const void>();
  if (reinterpret_cast<std::uintptr_t>(first) % alignment != 0) {
    fail<value_error>(operation, "the element type needs memory aligned to {} bytes; copy() the array",
                      alignment);
  }
  return const_cast<void*>(first);
}

void claim_memory(const array& wrapped) { node_of(wrapped).external = false; }

dims nested_strides(const char* operation, const array& x, std::uint64_t greatest) {
  const dims& shape = x.shape();
  dims strides = x.size() == 0 ? row_major_strides(shape) : x.strides();
  dims order = dims::filled(x.ndim(), 0);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::int64_t axis) { return strides[axis]; });
  std::int64_t span = 1;
  for (const std::int64_t axis : order) {
    if (shape[axis] <= 1) {
      strides[axis] = 0;
    } else if (strides[axis] < span) {
      fail_layout(operation, x,
                  "an mdspan needs each stride to reach past the whole of the next smaller axis, so it "
                  "cannot be reversed or broadcast; copy() it");
    } else {
      span = strides[axis] * shape[axis];
    }
  }
  const std::int64_t longest = shape.empty() ? 0 : std::ranges::max(shape);
  if (static_cast<std::uint64_t>(std::max(span, longest)) > greatest)
    fail_layout(operation, x, "the index type is too narrow for it");
  std::ranges::replace(strides, 0, span);
  return strides;
}

}  // namespace ingot::detail
