#include "sparse/kernel/product_columns.hpp"
#include "sparse/product/cpu_kernels.hpp"
#include "sparse/product/types.hpp"

namespace ingot::kernel::spmv {
namespace {

template <class T, int N>
struct vector_of {
  using type [[gnu::vector_size(N * sizeof(T))]] = T;
};

#if defined(__AVX512F__)
constexpr int register_bytes = 64;
#elif defined(__AVX2__)
constexpr int register_bytes = 32;
#else
constexpr int register_bytes = 16;
#endif

/// A slot whose lanes read neighbours in x, all of which exist.
template <class V, class X>
INGOT_FN void add_diagonal(const V* values, const X* x, u32 lanes, X* __restrict sums) {
  if (lanes == ~0U) {
#pragma omp simd
    for (int lane = 0; lane < slice_rows; ++lane)
      sums[lane] = op::add(sums[lane], term(values[lane], x[lane]));
    return;
  }
  static constexpr auto bits = [] {
    pack<u32, slice_rows> each{};
    for (int lane = 0; lane < slice_rows; ++lane) each.at[lane] = 1U << lane;
    return each;
  }();
#pragma omp simd
  for (int lane = 0; lane < slice_rows; ++lane) {
    sums[lane] = op::add(sums[lane], select((lanes & bits.at[lane]) != 0, term(values[lane], x[lane]), X{}));
  }
}

template <class V, class X, class Offset>
INGOT_FN void add_scattered(const V* values, const X* x, slot head, int run, Offset offset_of,
                            X* __restrict sums) {
  const auto add = [&](int lane, i64 length) {
    const X* first = x + (i64{head.base} + lane + offset_of(lane));
    X sum = sums[lane];
    for (i64 j = 0; j < length; ++j) sum = op::add(sum, term(values[j * slice_rows + lane], first[j]));
    sums[lane] = sum;
  };
  if (head.lanes == ~0U && run == 1) {
#pragma GCC unroll 4
    for (int lane = 0; lane < slice_rows; ++lane) add(lane, 1);
  } else {
    for (u32 left = head.lanes; left != 0; left &= left - 1) add(__builtin_ctz(left), run);
  }
}

template <class V, class X>
void sum_slices(const void* matrix, const void* vector, i64 first, i64 end, void* all_sums) {
  const auto a = *static_cast<const sliced_matrix<V>*>(matrix);
  const auto* x = static_cast<const X*>(vector);
  for (i64 row = first; row < end; row += slice_rows) {
    const slice own(a.starts, row / slice_rows);
    X* __restrict const sums = static_cast<X*>(all_sums) + (row - first);
    for (int lane = 0; lane < slice_rows; ++lane) sums[lane] = X{};
    for (i64 at = 0; at < own.slots; ++at) {
      const slot head = a.slots[own.first_slot + at];
      const V* values = a.values + (own.first_slot + at) * a.run * slice_rows;
      const u16* words = a.offsets + (own.first_word + at * own.words) * slice_rows;
      if (own.words == 2) {
        add_scattered(
            values, x, head, a.run, [&](i64 lane) { return load<u32>(words + 2 * lane); }, sums);
      } else if (own.words == 1 || head.base < 0 || i64{head.base} + slice_rows + a.run - 1 > a.cols) {
        static constexpr u16 zeros[slice_rows]{};
        if (own.words == 0) words = zeros;
        add_scattered(
            values, x, head, a.run, [&](int lane) { return words[lane]; }, sums);
      } else {
        for (i64 j = 0; j < a.run; ++j)
          add_diagonal(values + j * slice_rows, x + head.base + j, head.lanes, sums);
      }
    }
  }
}

/// N neighbouring columns of one row, summed in registers.
template <int N, class I, class V, class X>
INGOT_FN pack<X, N> sum_columns(const columns_problem<I, V, X>& p, row_part<I> part, const X* x) {
  using real = decltype(op::real(X()));
  constexpr int reals = is_complex<X> ? 2 * N : N;
  constexpr int lanes = reals * sizeof(real) < register_bytes ? reals : register_bytes / sizeof(real);
  using vector = typename vector_of<real, lanes>::type;
  // A complex entry's two parts each multiply all of x's, and are combined at the end.
  vector by_real[reals / lanes]{};
  [[maybe_unused]] vector by_imaginary[reals / lanes]{};
  for (I at = part.begin; at < part.end; ++at) {
    const auto* first = reinterpret_cast<const real*>(x + p.a.columns[at] * p.width);
    INGOT_UNROLL
    for (i64 i = 0; i < reals / lanes; ++i) {
      const auto factors = load<vector>(first + i * lanes);
      by_real[i] += static_cast<real>(op::real(p.values[at])) * factors;
      if constexpr (is_complex<V>) by_imaginary[i] += static_cast<real>(p.values[at].im) * factors;
    }
  }
  auto sums = load<pack<X, N>>(by_real);
  if constexpr (is_complex<V>) {
    const auto turned = load<pack<X, N>>(by_imaginary);
    for (int i = 0; i < N; ++i) sums.at[i] = op::add(sums.at[i], X{-turned.at[i].im, turned.at[i].re});
  }
  return sums;
}

/// Takes the columns from `column` on, N at a time, and what is left in smaller groups.
template <int N, class I, class V, class X>
void multiply_columns(const columns_problem<I, V, X>& shared, i64 tile, i64 column) {
  const auto p = shared;
  const i64 end = column + (p.width - column) / N * N;
  const tile_start<I> from = p.a.starts[tile];
  const tile_start<I> to = p.a.starts[tile + 1];
  for (i64 row = from.row; row <= to.row && column < end; ++row) {
    const row_part<I> part = p.a.part_of(row, from, to);
    if (part.kind == part_kind::none) continue;
    for (i64 at = column; at < end; at += N)
      p.deliver(tile, row, part, at, sum_columns<N>(p, part, p.x + at));
  }
  if constexpr (N > 1) {
    if (end < p.width) multiply_columns<N / 2>(shared, tile, end);
  }
}

/// Only the usual types, with 32-bit indices, are worth the time that it takes to compile wide groups.
template <class I, class V, class X>
void multiply_tile(const void* problem, i64 tile) {
  constexpr bool usual = sizeof(I) == 4 && (same<V, X> || same<complex<V>, X>);
  multiply_columns<usual ? 128 / sizeof(X) : 1>(*static_cast<const columns_problem<I, V, X>*>(problem), tile,
                                                0);
}

}  // namespace
}  // namespace ingot::kernel::spmv

namespace ingot::detail::sparse::INGOT_ISA {

cpu_product_kernels find_products(dtype matrix, dtype vector) {
  using namespace kernel::spmv;
  cpu_product_kernels found{};
  with_product_types(matrix, vector, [&]<class V, class X>(V, X) {
    found = {sum_slices<V, X>, {multiply_tile<kernel::i32, V, X>, multiply_tile<kernel::i64, V, X>}};
  });
  return found;
}

}  // namespace ingot::detail::sparse::INGOT_ISA
