#include "blas/hopper/gpu.hpp"

#include "blas/hopper/backend.hpp"
#include "core/node.hpp"
#include "parallel/step.hpp"

namespace ingot::detail {
namespace {

thread_local int spared = 0;

}  // namespace

spared_multiprocessors::spared_multiprocessors(int count) : previous_(std::exchange(spared, count)) {}
spared_multiprocessors::~spared_multiprocessors() { spared = previous_; }

hopper_backend* split_kernels_for(device gpu) {
  auto* kernels = static_cast<hopper_backend*>(try_load_module(module_id::blas_hopper));
  return kernels != nullptr && kernels->runs_on(gpu) ? kernels : nullptr;
}

int usable_multiprocessors(device gpu) {
  return std::max(multiprocessors(gpu) - spared, multiprocessors(gpu) / 2);
}

array view_of_a(const product_call& call, const array& values) {
  const kernel::blas::matrices& a = call.a;
  return make_view(values, {call.distinct_along(a, 0), call.distinct_along(a, 1), call.m, call.k},
                   {a.batch_strides[0], a.batch_strides[1], a.row_stride, a.column_stride}, 0);
}

kernel::blas::matrices rows_by_item(const array& x, const void* first) {
  const auto stride = [&](int axis) { return x.shape(axis) > 1 ? x.strides()[axis] : 0; };
  return {const_cast<void*>(first), x.ndim() == 4 ? stride(2) : 0, 1, {stride(0), stride(1)}, false};
}

}  // namespace ingot::detail
