#include "blas/cpu/loops.hpp"

#include <memory>

#include "blas/cpu/block_epilogue.hpp"
#include "blas/cpu/loop_plan.hpp"
#include "blas/epilogue.hpp"
#include "core/shape.hpp"
#include "fusion/cpu/kernels.hpp"
#include "parallel/threads.hpp"

namespace ingot::detail::host {
namespace {

using kernel::i64;

/// One thread's buffers, and its work on each task.
class worker {
 public:
  worker(const product_call& call, const loop_plan& plan, const block_epilogue& finish)
      : call_(call),
        plan_(plan),
        finish_(finish),
        sum_type_(accumulator_type(call.output)),
        writes_c_(finish.does_nothing() && same_storage(call.output, plan.type) &&
                  (plan.dots || call.c.column_stride == 1 || call.n == 1)) {
    const auto lines = [&](bool used, i64 count) {
      return used ? divide_up(whole_groups(plan.task.items * count) * itemsize(plan.type), sizeof(line)) : 0;
    };
    const i64 a = lines(plan.gathers_a, plan.task.rows * plan.depth);
    const i64 b = lines(plan.gathers_b, plan.depth * plan.strip);
    const i64 c = lines(!writes_c_, plan.task.rows * plan.task.columns);
    if (a + b + c == 0) return;
    const i64 spare = same_storage(call.input, plan.type) ? c : std::max({a, b, c});
    memory_ = std::make_unique_for_overwrite<line[]>(a + b + 2 * c + spare);
    a_ = memory_.get();
    b_ = a_ + a;
    sums_ = b_ + b;
    other_ = sums_ + c;
    spare_ = other_ + c;
  }

  void run(const corner& at) const {
    const block_axes shape{std::min(plan_.task.items, call_.batch[1] - at.inner),
                           std::min(plan_.task.rows, call_.m - at.row),
                           std::min(plan_.task.columns, call_.n - at.column)};
    const block c = block_of(call_.c, call_.output, at, shape);
    if (writes_c_) return sum_into(c, at, 0, call_.k);

    block sums = dense_block(sums_, plan_.type, shape);
    if (is_integer(sum_type_) && !is_integer(plan_.type)) {
      sums = sum_in_exact_parts(at, shape);
    } else {
      sum_into(sums, at, 0, call_.k);
    }
    if (!finish_.does_nothing()) {
      // Bytes are summed in wider lanes, but bounds apply after they wrap.
      if (!same_storage(sums.type, sum_type_)) sums = gather(sums, sum_type_, other_, spare_);
      sums.type = sum_type_;
      sums = finish_.apply(sums, c, block_of(call_.finish.bias, call_.output, at, shape),
                           sums.first == sums_ ? other_ : sums_, spare_);
    }
    scatter(c, sums, spare_);
  }

 private:
  struct alignas(64) line {
    char bytes[64];
  };

  /// An operand that all items share is copied once.
  block gathered(block x, void* buffer) const {
    const bool shared = x.strides.items == 0;
    if (shared) x.shape.items = 1;
    block dense = gather(x, plan_.type, buffer, spare_);
    if (shared) dense.strides.items = 0;
    return dense;
  }

  /// Writes the sums over this part of the inner axis.
  void sum_into(const block& sums, const corner& at, i64 first, i64 end) const {
    const auto [items, rows, columns] = sums.shape;
    for (i64 p = first; p < end; p += plan_.depth) {
      const i64 depth = std::min(plan_.depth, end - p);
      block a = block_of(call_.a, call_.input, {at.outer, at.inner, at.row, p}, {items, rows, depth});
      if (plan_.gathers_a) a = gathered(a, a_);
      for (i64 j = 0; j < columns; j += plan_.strip) {
        const i64 width = std::min(plan_.strip, columns - j);
        block b =
            block_of(call_.b, call_.input, {at.outer, at.inner, p, at.column + j}, {items, depth, width});
        if (plan_.gathers_b) b = plan_.dots ? transposed(gathered(transposed(b), b_)) : gathered(b, b_);
        const block c{static_cast<char*>(sums.first) + j * sums.strides.columns * itemsize(sums.type),
                      sums.type,
                      {items, rows, width},
                      sums.strides};
        plan_.multiply({a, b, c, p > first, call_.a.conjugated, call_.b.conjugated});
      }
    }
  }

  /// int8 is multiplied fastest as float32, which is exact for one step of the plan along the inner axis.
  block sum_in_exact_parts(const corner& at, const block_axes& shape) const {
    const block part = dense_block(other_, plan_.type, shape);
    const i64 count = whole_groups(size_of(part));
    for (i64 p = 0; p < call_.k; p += plan_.depth) {
      sum_into(part, at, p, std::min(p + plan_.depth, call_.k));
      kernels().conversion(sum_type_, plan_.type)(p == 0 ? sums_ : spare_, other_, other_, other_, 1, count);
      if (p > 0) kernels().operation(opcode::add, sum_type_)(sums_, sums_, spare_, spare_, 0b111, count);
    }
    return dense_block(sums_, sum_type_, shape);
  }

  const product_call& call_;
  const loop_plan& plan_;
  const block_epilogue& finish_;
  dtype sum_type_;
  /// Whether the kernel's sums are the result, and it can store them there.
  bool writes_c_;
  std::unique_ptr<line[]> memory_;
  line* a_ = nullptr;
  line* b_ = nullptr;
  line* sums_ = nullptr;
  line* other_ = nullptr;
  line* spare_ = nullptr;
};

}  // namespace

void multiply_by_loops(product_call call) {
  report_product(call, "Ingot's loops");
  const loop_plan plan = plan_loops(call);
  const block_epilogue finish(call);
  const block_axes& task = plan.task;
  if (task.items == call.items() && task.rows == call.m && task.columns == call.n)
    return worker(call, plan, finish).run({});

  const i64 chunks = divide_up(call.batch[1], task.items);
  const i64 down = divide_up(call.m, task.rows);
  const i64 across = divide_up(call.n, task.columns);
  // Tasks follow the order of c's items in memory.
  const bool outer_is_closer = std::abs(call.c.batch_strides[0]) < std::abs(call.c.batch_strides[1]);
  for_ranges(call.batch[0] * chunks * down * across, plan.grain, [&](i64 first, i64 end) {
    const worker mine(call, plan, finish);
    for (i64 i = first; i < end; ++i) {
      const i64 group = i / (down * across);
      const i64 outer = outer_is_closer ? group % call.batch[0] : group / chunks;
      const i64 chunk = outer_is_closer ? group / call.batch[0] : group % chunks;
      mine.run({outer, chunk * task.items, i / across % down * task.rows, i % across * task.columns});
    }
  });
}

}  // namespace ingot::detail::host
