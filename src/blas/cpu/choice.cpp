#include "blas/product.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "parallel/threads.hpp"

namespace ingot::detail {
namespace {

void multiply_words(const product_call& call) {
  using kernel::u64;
  report_product(call, "loops");
  const std::int64_t grain = default_grain / (call.n * call.k) + 1;
  for_ranges(call.items() * call.m, grain, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t row = first; row < end; ++row) {
      const std::int64_t outer = row / call.m / call.batch[1];
      const std::int64_t inner = row / call.m % call.batch[1];
      const u64* a = call.a.item<u64>(outer, inner) + row % call.m * call.a.row_stride;
      const u64* b = call.b.item<u64>(outer, inner);
      u64* c = call.c.item<u64>(outer, inner) + row % call.m * call.c.row_stride;
      for (std::int64_t j = 0; j < call.n; ++j) {
        u64 sum = 0;
        for (std::int64_t p = 0; p < call.k; ++p)
          sum += a[p * call.a.column_stride] * b[p * call.b.row_stride + j * call.b.column_stride];
        c[j * call.c.column_stride] = sum;
      }
    }
  });
}

}  // namespace

void multiply_on_cpu(const product& work, const product_call& call) {
  if (multiply_by_library(work, call)) return;
  const dtype wide = is_integer(call.input) ? int64 : float32;
  if (call.input == wide && call.finish.is_linear() && work.finish.alpha.is_number() &&
      work.finish.alpha.number().real() == 1 && work.finish.beta.is_number() &&
      work.finish.beta.number().real() == 0) {
    return multiply_words(call);
  }
  const product plain{work.operation, as_type(work.a, wide), as_type(work.b, wide),
                      empty(work.c.shape(), wide, work.c.device())};
  multiply_prepared(plain);
  finish_into(work.c, plain.c, work.finish);
}

}  // namespace ingot::detail
