#include "sparse/product/multiply.hpp"

#include <bit>

#include "blas/coefficient.hpp"
#include "core/cpu.hpp"
#include "fusion/arguments.hpp"
#include "fusion/evaluate.hpp"
#include "sparse/kernel/product_columns.hpp"
#include "sparse/product/rows.hpp"

namespace ingot::detail::sparse {
namespace {

using namespace kernel::spmv;

constexpr int widest_load = 16;

bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

template <class X>
coefficient<X> coefficient_of(const operand& value, device where) {
  const kernel::blas::number number = kernel_number("gemm", value, element_type<X>, current_queue(where));
  if (where.is_gpu() && number.stored != nullptr) return {X{}, static_cast<const X*>(number.stored)};
  return {number.get<X>(), nullptr};
}

/// Gives each thread as many neighbouring columns as one load holds, if they divide the width.
template <int N, class I, class V, class X>
void launch_columns(step& call, columns_problem<I, V, X> p, std::int64_t mean_length) {
  if constexpr (N > 1) {
    if (p.width % N != 0) return launch_columns<N / 2>(call, p, mean_length);
  }
  p.y_is_packed = p.y_is_packed && p.finish.row_stride % N == 0 && is_aligned(p.finish.y, N * sizeof(X));
  // Few columns at a time stay in the cache better, but the matrix is read again for each group of them.
  const int group_bytes = mean_length < 16 ? 128 : 256;
  const int lanes = power_of_two_for(p.width / N, std::min<int>(warp_size, group_bytes / (N * sizeof(X))));
  const int team = lanes * power_of_two_for(mean_length / 16, warp_size / lanes);
  using work = tile_times_columns<I, V, X, N>;
  // Told how many blocks to leave room for, the compiler keeps more loads in flight. Never freed, as in step.
  static const auto* const entry = new std::string(entry_point(work::source, source_name(typeid(work)), 4));
  const work argument{p, lanes, team};
  call.launch(*entry, {.blocks = p.a.tiles * divide_up(p.width / N, lanes), .threads = work::threads},
              &argument);
}

template <class I, class V, class X>
void multiply_columns(step& call, const product_plan& a, const X* x, std::int64_t width,
                      const scaled_sum<X>& finish) {
  const device where = a.values.device();
  X* const pieces =
      a.may_have_long_rows ? call.write<X>(empty({a.tiles(), 2, width}, element_type<X>, where)) : nullptr;
  const columns_problem<I, V, X> p{a.tiled<I>(call), call.read<V>(a.values),   x, width, pieces,
                                   finish,           finish.column_stride == 1};
  if (call.on_gpu()) {
    launch_columns<widest_load / sizeof(X)>(call, p, a.values.size() / a.places->rows);
  } else {
    const auto run_tile = cpu_products(element_type<V>, element_type<X>).multiply_tile[sizeof(I) / 8];
    call.for_each_on_cpu(
        a.tiles(), [&](std::int64_t tile) { run_tile(&p, tile); },
        divide_up(2 * row_tasks::tile_grain, width));
  }
  if (!a.may_have_long_rows) return;
  const int lanes = call.on_gpu() ? power_of_two_for(width, warp_size) : 1;
  call.for_each(team_threads(where, a.tiles()), join_columns<I, X>{p.a, pieces, width, finish, lanes}, 1024);
}

/// x as the kernels read it: contiguous, of y's type, and apart from y.
array factor_for(const array& y, const array& x) {
  const array ready = apart_from(y, packed(x, y.dtype()));
  const bool needs_wide_loads = y.device().is_gpu() && y.size() > y.shape(0);
  if (!needs_wide_loads || is_aligned(address_for_read(ready, current_queue(y.device())), widest_load)) {
    return ready;
  }
  return ready.copy();
}

}  // namespace

cpu_product_kernels cpu_products(dtype matrix, dtype vector) {
  return INGOT_FOR_THIS_CPU(sparse, find_products)(matrix, vector);
}

void multiply_dense(const operand& alpha, const csr& a, const array& x, const operand& beta, const array& y) {
  if (y.size() == 0) return;
  if (is_exactly(alpha, 0) || a.entries() == 0) {
    array(y).assign(scaled(beta, y));
    return;
  }
  const std::int64_t width = y.size() / y.shape(0);
  const auto plan = width == 1 ? plan_for_product(a) : present_plan(a);
  const array factor = factor_for(y, x);
  const operand kept_alpha = coefficient_apart_from(y, alpha, y.dtype());
  const operand kept_beta = coefficient_apart_from(y, beta, y.dtype());
  step call("sparse product", a.where());
  with_product_types(a.type(), y.dtype(), [&]<class V, class X>(V, X) {
    const X* const first = call.read<X>(factor);
    const scaled_sum<X> finish{coefficient_of<X>(kept_alpha, a.where()),
                               coefficient_of<X>(kept_beta, a.where()), call.write<X>(y), y.strides()[0],
                               y.strides().back()};
    if (width == 1) {
      multiply_rows<V>(call, *plan, first, finish);
    } else {
      with_index(*a.places, [&]<class I>(I) { multiply_columns<I, V>(call, *plan, first, width, finish); });
    }
  });
}

}  // namespace ingot::detail::sparse
