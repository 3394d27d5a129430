#include "linalg/small/small.hpp"

#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/small/launch.hpp"
#include "linalg/status.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot::detail::dense {
namespace {

using kernel::small::task;

static_assert(kernel::small::inaccurate == linalg::inaccurate);

/// One launch, with the arrays that it reads and writes.
class small_call {
 public:
  small_call(const char* name, task what, const array& a)
      : call_(name, a.device()), what_(what), where_(a.device()), type_(solver_type(a.dtype())) {
    const array matrices = as_batch(as_type(a, type_));
    work.count = matrices.shape(0);
    work.order = static_cast<int>(matrices.shape(1));
    work.a = operand_of(call_.on_gpu() ? loadable_on_gpu(matrices, what) : matrices);
    work.columns = work.order;
    work.shares = 1;
  }

  dtype type() const { return type_; }

  /// x has one batch axis.
  kernel::small::operand operand_of(const array& x) {
    const void* first = call_.read<void>(x);
    const dims& strides = x.strides();
    return {first, strides[0], strides[1], strides[2]};
  }

  /// A new array, for the kernel to fill through `address`.
  template <class T>
  array output(T*& address, const dims& shape, dtype type) {
    array fresh = empty(shape, type, where_);
    address = call_.write<T>(fresh);
    return fresh;
  }

  void run() { (call_.on_gpu() ? run_small_on_gpu : run_small_on_cpu)(call_, work, type_, what_); }

  /// Runs a kernel that gives matrices of this shape, and their codes.
  small_result run_for_matrices(const dims& shape, bool wait) {
    const array values = output(work.result, shape, type_);
    const dims batch = batch_shape(values);
    const array codes = work.shares == 1 ? empty(batch, int32, where_) : zeros(batch, int32, where_);
    work.codes = call_.write<kernel::i32>(codes);
    failure_flag failure(where_, wait);
    work.failed = failure.address();
    run();
    return {values, codes, failure.stayed_clear()};
  }

  kernel::small::problem work{};

 private:
  step call_;
  task what_;
  device where_;
  dtype type_;
};

/// One matrix leaves most of a CPU's vector idle, which past this order costs more than a call to LAPACK.
constexpr std::int64_t max_lone_order = 20;
/// With more right sides than this, LAPACK's vectors along the rows are full too.
constexpr std::int64_t max_cpu_columns = 64;

}  // namespace

bool is_small(const array& a) {
  const std::int64_t order = a.shape(-1);
  const bool goes_further = a.device().is_gpu() && !is_complex(a.dtype());
  const int limit = goes_further ? kernel::small::max_real_gpu_order : kernel::small::max_order;
  if (a.size() == 0 || order != a.shape(-2) || order > limit) return false;
  return a.device().is_gpu() || order <= max_lone_order || a.size() >= 4 * order * order;
}

bool is_small(const array& a, const array& b) {
  return is_small(a) && b.size() > 0 && (a.device().is_gpu() || b.shape(-1) <= max_cpu_columns);
}

lu_parts small_lu(const array& a) {
  small_call call("small LU", task::lu, a);
  kernel::small::problem& work = call.work;
  lu_parts parts{matrix_transpose(call.output(work.result, a.shape(), call.type())),
                 call.output(work.row_order, {work.count, work.order}, int32),
                 call.output(work.sign, {work.count}, int8), call.output(work.codes, {work.count}, int32)};
  call.run();
  return parts;
}

small_result small_solve(const array& a, const array& b, bool wait) {
  const std::int64_t columns = b.shape(-1);
  const dims shape = batched(batch_shape(b), {a.shape(-1), a.shape(-1)});
  small_call call("small solve", columns == 1 ? task::solve_vector : task::solve,
                  a.shape() == shape ? a : broadcast_to(a, shape));
  kernel::small::problem& work = call.work;
  work.b = call.operand_of(as_batch(b));
  work.columns = columns;
  if (a.device().is_gpu()) work.shares = column_shares(work.count, work.order, columns);
  return call.run_for_matrices(b.shape(), wait);
}

small_result small_inverse(const array& a, bool wait) {
  return small_call("small inverse", task::inverse, a).run_for_matrices(a.shape(), wait);
}

small_result small_cholesky(const array& a, bool upper, bool wait) {
  small_call call("small Cholesky", task::cholesky, a);
  call.work.upper = upper;
  return call.run_for_matrices(a.shape(), wait);
}

small_determinants small_det(const array& a, bool as_logarithms) {
  small_call call("small determinant", task::determinant, a);
  const dims batch = batch_shape(a);
  const array values = call.output(call.work.result, batch, call.type());
  const array logarithms =
      as_logarithms ? call.output(call.work.logarithm, batch, real_type(call.type())) : values;
  failure_flag failure(a.device(), true);
  call.work.failed = failure.address();
  call.run();
  return {values, logarithms, failure.address() != nullptr && !failure.stayed_clear()};
}

}  // namespace ingot::detail::dense
