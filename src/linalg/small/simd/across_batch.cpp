#include "fusion/cpu/simd/vector.hpp"
#include "linalg/kernel/small_matrix.hpp"
#include "linalg/small/cpu_kernels.hpp"

// Each lane of a vector works on its own matrix, so no order is too small to fill the vectors.
namespace ingot::detail::host::INGOT_ISA {
namespace {

using namespace kernel;
using namespace kernel::small;

constexpr int cache_line = 64;

/// The element may lie past the array.
template <class Element>
INGOT_FN void prefetch(const Element* start, i64 offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<u64>(start) + offset * sizeof(Element)));
}

/// As many items as a vector has lanes. Lanes past the last item repeat it.
template <class Element>
class item_group {
 public:
  static constexpr int lanes = vector_bytes / sizeof(number_of<Element>);

  // The arrays are written before they are read.
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
  explicit item_group(const problem& work) : work_(work), n_(work.order) {}

  void run(task what, i64 first, int present) {
    first_ = first;
    present_ = present;
    const square<T> m = matrix();
    load(what == task::cholesky);
    if (what == task::cholesky) return factor_cholesky();

    const bool guarded = what != task::lu;
    const R before = guarded ? sum_of_row_peaks(m, false) : R{};
    const elimination<T> done = eliminate(m, rows_, pivots_);
    if (!guarded) return store_factors(done);
    word suspect = sum_of_row_peaks(m, true) / static_cast<number_of<T>>(suspect_growth(what)) > before;
    if (what == task::determinant)
      return store_determinants(determinant(m, done.sign), suspect | has_subnormal_pivot(m));
    for (i64 column = 0; column < work_.columns; ++column) {
      solve(column, what == task::inverse);
      // Whatever overflows in a solution reaches its first entry, which is found last.
      suspect |= !(magnitude(x_[0]) < infinity<number_of<T>>());
    }
    store_codes(pick(done.code == 0 && suspect != 0, word{} + inaccurate, done.code));
  }

 private:
  using R = typename vector_of<number_of<Element>>::type;
  using T = choose<has_parts<Element>, complex<R>, R>;
  using word = word_of<T>;

  /// An odd pitch keeps a row's entries out of each other's cache sets.
  square<T> matrix() { return {entries_, n_, n_ | 1}; }

  i64 item_in(int lane) const { return first_ + (lane < present_ ? lane : present_ - 1); }

  /// An upper triangle is read as the lower one of the transpose.
  void load(bool triangle) {
    const square<T> m = matrix();
    const operand a = work_.a;
    const i64 down = work_.upper ? a.column_stride : a.row_stride;
    const i64 across = work_.upper ? a.row_stride : a.column_stride;
    const Element* starts[lanes];
    for (int lane = 0; lane < lanes; ++lane) starts[lane] = &a.at<Element>(item_in(lane), 0, 0);
    for (int i = 0; i < m.order; ++i) {
      // The lanes' jumps from matrix to matrix defeat the hardware's guess at what the next group will read.
      for (int j = 0; j < m.order; j += cache_line / sizeof(Element)) {
        INGOT_UNROLL
        for (const Element* start : starts) prefetch(start, lanes * a.item_stride + i * down + j * across);
      }
      for (int j = 0; j < (triangle ? i + 1 : m.order); ++j) {
        T entry{};
        INGOT_UNROLL
        for (int lane = 0; lane < lanes; ++lane) set_lane(entry, lane, starts[lane][i * down + j * across]);
        m(i, j) = entry;
      }
    }
  }

  /// Writes n values, `from_step` apart, into each item's result.
  [[gnu::noinline]] void store_line(const T* from, int from_step, i64 offset, i64 step) {
    const int n = n_;
    const i64 item_size = n * work_.columns;
    Element* to = static_cast<Element*>(work_.result) + first_ * item_size + offset;
    for (int lane = 0; lane < present_; ++lane, to += item_size) {
      for (int i = 0; i < n; ++i) to[i * step] = lane_of<Element>(from[i * from_step], lane);
    }
  }

  void store_codes(word codes) {
    for (int lane = 0; lane < present_; ++lane) work_.codes[first_ + lane] = static_cast<i32>(codes[lane]);
  }

  void factor_cholesky() {
    const square<T> m = matrix();
    store_codes(cholesky(m));
    for (int j = 0; j < n_; ++j) {
      for (int i = 0; i < j; ++i) m(i, j) = T{};
    }
    for (int i = 0; i < n_; ++i)
      store_line(work_.upper ? &m(0, i) : &m(i, 0), work_.upper ? 1 : m.pitch, i64{i} * n_, 1);
  }

  void store_determinants(const wide_number<T>& values, word suspect) {
    for (int lane = 0; lane < present_; ++lane) {
      work_.store_determinant(first_ + lane, lane_of<Element>(values.mantissa, lane),
                              static_cast<int>(values.exponent[lane]), suspect[lane] != 0);
    }
  }

  void store_factors(const elimination<T>& done) {
    store_codes(done.code);
    for (int j = 0; j < n_; ++j) store_line(&matrix()(0, j), 1, i64{j} * n_, 1);
    for (int lane = 0; lane < present_; ++lane) {
      work_.sign[first_ + lane] = static_cast<i8>(done.sign[lane]);
      for (int i = 0; i < n_; ++i)
        work_.row_order[(first_ + lane) * n_ + i] = static_cast<i32>(rows_[i][lane]);
    }
  }

  void solve(i64 column, bool of_identity) {
    if (of_identity) {
      for (int i = 0; i < n_; ++i) x_[i] = pick(rows_[i] == static_cast<int>(column), one<T>(), T{});
    } else {
      const i64 down = work_.b.row_stride;
      for (int lane = 0; lane < lanes; ++lane) {
        const Element* from = &work_.b.at<Element>(item_in(lane), 0, column);
        for (int i = 0; i < n_; ++i) set_lane(x_[i], lane, from[rows_[i][lane] * down]);
      }
    }
    substitute(matrix(), pivots_, x_);
    store_line(x_, 1, column, work_.columns);
  }

  T entries_[max_order * (max_order | 1)];
  T x_[max_order];
  divisor<T> pivots_[max_order];
  word rows_[max_order];
  const problem& work_;
  const int n_;
  int present_ = 0;
  i64 first_ = 0;
};

template <class Element>
void run_items(const problem& work, task what, i64 first, i64 end) {
  constexpr int lanes = item_group<Element>::lanes;
  item_group<Element> group(work);
  for (; first < end; first += lanes)
    group.run(what, first, end - first < lanes ? static_cast<int>(end - first) : lanes);
}

template <class Element>
constexpr small_kernel kernel_for{run_items<Element>, item_group<Element>::lanes};

}  // namespace

small_kernel find_small_kernel(dtype type) {
  if (type == float32) return kernel_for<f32>;
  if (type == float64) return kernel_for<f64>;
  return type == complex64 ? kernel_for<c64> : kernel_for<c128>;
}

}  // namespace ingot::detail::host::INGOT_ISA
