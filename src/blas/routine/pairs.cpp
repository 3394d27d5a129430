#include "blas/kernel/pairs.hpp"

#include "algorithm/kernel/memory.hpp"
#include "blas/coefficient.hpp"
#include "blas/routine/arguments.hpp"
#include "blas/routine/call.hpp"
#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "fusion/assign.hpp"
#include "parallel/step.hpp"

namespace ingot {

using namespace detail;

namespace {

constexpr int cpu_run = 1024;

void check_pair(std::string_view operation, const array& x, const array& y) {
  require_same_device(operation, x.device(), y.device());
  if (x.shape() != y.shape()) fail<shape_error>(operation, "shapes {} and {} differ", x.shape(), y.shape());
  if (x.dtype() != y.dtype()) fail<type_error>(operation, "types {} and {} differ", x.dtype(), y.dtype());
  check_writable(operation, y);
}

template <int Run, class Update>
void update_in_runs(const char* operation, const array& x, const array& y, const Update& update) {
  using T = typename Update::element;
  step call(operation, x.device());
  call.read<T>(x);
  call.read<T>(y);
  const kernel::blas::paired_axes axes = pair_axes(x, y, 0);
  kernel::blas::update_pairs<Update, Run> body{call.write<T>(x), call.write<T>(y), update, axes.axes[0],
                                               axes};
  kernel::blas::paired_axes::axis& runs = body.runs.axes[0];
  runs = {divide_up(runs.length, Run), {runs.strides[0] * Run, runs.strides[1] * Run}};
  const std::int64_t count = x.size() / body.line.length * runs.length;
  if constexpr (Run == 1) {
    call.for_each_on_gpu(count, body);
  } else {
    call.for_each_on_cpu(count, body, default_grain / std::min<std::int64_t>(body.line.length, Run));
  }
}

/// An element that x and y share gets y's new value.
template <class Update>
void update_both(const char* operation, array x, array y, const Update& update) {
  if (may_share_memory(x, y)) {
    const array new_x = x.copy();
    const array new_y = y.copy();
    update_both(operation, new_x, new_y, update);
    x.assign(new_x);
    y.assign(new_y);
  } else if (x.device().is_gpu()) {
    update_in_runs<1>(operation, x, y, update);
  } else {
    update_in_runs<cpu_run>(operation, x, y, update);
  }
}

}  // namespace

void blas::swap(const array& x, const array& y) {
  const routine_output output("swap", "x", x, 1, routine_types::any);
  check_pair("swap", x, y);
  if (x.size() == 0) return;
  kernel::visit(x.dtype(), [&]<class T, dtype>() {
    update_both("swap", x, y, kernel::blas::exchange<kernel::algorithm::word<sizeof(T)>>{});
  });
}

void blas::rot(const array& x, const array& y, const operand& c, const operand& s) {
  const routine_output output("rot", "x", x, 1, routine_types::blas);
  check_pair("rot", x, y);
  output.check_real_scalar("c", c);
  output.check_scalar("s", s);
  if (x.size() == 0) return;
  const dtype type = x.dtype();
  const operand cosine = coefficient_apart_from(y, coefficient_apart_from(x, c, type), type);
  const operand sine = coefficient_apart_from(y, coefficient_apart_from(x, s, type), type);
  queue& stream = current_queue(x.device());
  visit_blas_type(type, [&]<class T>() {
    update_both("rot", x, y,
                kernel::blas::rotation<T>{kernel_number("rot", cosine, type, stream),
                                          kernel_number("rot", sine, type, stream)});
  });
}

}  // namespace ingot
