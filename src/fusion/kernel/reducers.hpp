#pragma once

#include "fusion/kernel/complex_ops.hpp"

// Each reducer works in two levels, so that accuracy costs little:
//   summarize   condenses up to 64 values in plain arithmetic, with no branch;
//   lift        makes a state of the summary of `count` values at indices first, first + step, ...;
//   merge       joins two states with care, and in either order;
//   finish      gives the result. `divisor` is the count of a mean or a variance.
namespace ingot::kernel::reducer {

/// Combines N values as a balanced tree. N is a power of two.
template <class Operation, class T, int N>
INGOT_FN T tree(const pack<T, N>& values) {
  if constexpr (N == 1) {
    return values.at[0];
  } else {
    pack<T, N / 2> halved;
    INGOT_UNROLL
    for (int i = 0; i < N / 2; ++i) halved.at[i] = Operation::combine(values.at[i], values.at[i + N / 2]);
    return tree<Operation>(halved);
  }
}

/// A reducer whose summary, state and result are all one value. Operation has identity and combine.
template <class Operation, class T>
struct plain {
  using value = T;
  using summary = T;
  using state = T;
  using result = T;
  static constexpr bool indexed = false;

  template <int N>
  static INGOT_FN T summarize(const pack<T, N>& values) {
    return tree<Operation>(values);
  }
  static INGOT_FN T lift(T part, int /*count*/, i64 /*first*/, i64 /*step*/) { return part; }
  static INGOT_FN T merge(T a, T b) { return Operation::combine(a, b); }
  static INGOT_FN T finish(T total, f64 /*divisor*/) { return total; }
};

template <class T>
struct plain_sum : plain<plain_sum<T>, T> {
  static INGOT_FN T identity() { return {}; }
  static INGOT_FN T combine(T a, T b) { return op::add(a, b); }
};

template <class T>
struct plain_prod : plain<plain_prod<T>, T> {
  static INGOT_FN T identity() {
    if constexpr (is_complex<T>) {
      return {1, 0};
    } else {
      return 1;
    }
  }
  static INGOT_FN T combine(T a, T b) { return op::multiply(a, b); }
};

/// Keeps exponents apart, so that no partial product overflows or vanishes where the whole does not.
template <class T>
struct scaled_prod {
  using value = T;
  /// A significand and its exponent.
  using summary = pack<f64, 2>;
  using state = summary;
  using result = T;
  static constexpr bool indexed = false;

  /// Zeros, infinities and NaN stay as they are.
  template <class Real>
  static INGOT_FN pack<Real, 2> split(Real x) {
    using word = wrapping<Real>;
    constexpr i32 bias = highest_exponent<Real>;
    const bool small = libm::fabs(x) < Real{0x1p-60};
    const word bits = bit_cast<word>(x * select(small, Real{0x1p64}, Real{1}));
    const i32 field = static_cast<i32>(bits >> fraction_bits<Real>) & (2 * bias + 1);
    const i32 exponent = select((field == 0) | (field == 2 * bias + 1), 0, field - bias);
    return {{bit_cast<Real>(bits - (static_cast<word>(exponent) << fraction_bits<Real>)),
             static_cast<Real>(exponent) - select(small, Real{64}, Real{0})}};
  }

  static INGOT_FN state identity() { return {{1, 0}}; }
  template <int N>
  static INGOT_FN summary summarize(const pack<T, N>& values) {
    T exponent = 0;
    // In single precision, products of numbers near 1 round more often down than up.
    pack<f64, N> significands;
    INGOT_UNROLL
    for (int i = 0; i < N; ++i) {
      const pack<T, 2> parts = split(values.at[i]);
      significands.at[i] = parts.at[0];
      exponent += parts.at[1];
    }
    return {{tree<plain_prod<f64>>(significands), exponent}};
  }
  static INGOT_FN state lift(summary part, int /*count*/, i64 /*first*/, i64 /*step*/) { return part; }
  static INGOT_FN state merge(state a, state b) {
    const state parts = split(a.at[0] * b.at[0]);
    return {{parts.at[0], a.at[1] + b.at[1] + parts.at[1]}};
  }
  static INGOT_FN T finish(state total, f64 /*divisor*/) {
    return static_cast<T>(
        ::ldexp(total.at[0], static_cast<int>(op::minimum(op::maximum(total.at[1], -4096.0), 4096.0))));
  }
};
template <class T>
using prod = choose<is_float<T>, scaled_prod<T>, plain_prod<T>>;

template <class T, bool Greatest>
struct extreme : plain<extreme<T, Greatest>, T> {
  static constexpr bool greatest = Greatest;
  static constexpr bool skips_nan = false;

  static INGOT_FN T identity() {
    if constexpr (is_float<T>) {
      return Greatest ? -infinity<T>() : infinity<T>();
    } else {
      return Greatest ? lowest_integer<T> : highest_integer<T>;
    }
  }
  static INGOT_FN T combine(T a, T b) { return Greatest ? op::maximum(a, b) : op::minimum(a, b); }
};
template <class T>
using min = extreme<T, false>;
template <class T>
using max = extreme<T, true>;

template <class T, bool Greatest>
struct extreme_number : plain<extreme_number<T, Greatest>, T> {
  static constexpr bool greatest = Greatest;
  static constexpr bool skips_nan = true;

  static INGOT_FN T identity() { return not_a_number<T>(); }
  static INGOT_FN T combine(T a, T b) { return Greatest ? op::fmax(a, b) : op::fmin(a, b); }
};
template <class T>
using nanmin = extreme_number<T, false>;
template <class T>
using nanmax = extreme_number<T, true>;

/// Keeps the rounding error of each merge (Knuth's two-sum), so the error does not grow with the count.
template <class T>
struct compensated_sum : plain_sum<T> {
  struct state {
    T high;
    T low;
  };

  static INGOT_FN state identity() { return {}; }
  static INGOT_FN state lift(T part, int /*count*/, i64 /*first*/, i64 /*step*/) {
    return {part, op::negative(T{})};  // Adding -0 changes nothing, so the compiler drops it.
  }
  static INGOT_FN state merge(state a, state b) {
    const T high = op::add(a.high, b.high);
    const T from_b = op::subtract(high, a.high);
    const T lost = op::add(op::subtract(a.high, op::subtract(high, from_b)), op::subtract(b.high, from_b));
    return {high, op::add(op::add(a.low, b.low), lost)};
  }
  template <class Real>
  static INGOT_FN Real rounded(Real high, Real low, f64 divisor) {
    low = select(is_finite(low), low, Real{0});
    return divisor == 1 ? high + low : static_cast<Real>((f64{high} + low) / divisor);
  }
  static INGOT_FN T finish(state total, f64 divisor) {
    if constexpr (is_complex<T>) {
      return {rounded(total.high.re, total.low.re, divisor), rounded(total.high.im, total.low.im, divisor)};
    } else {
      return rounded(total.high, total.low, divisor);
    }
  }
};
template <class T>
using sum = choose<is_integer<T>, plain_sum<T>, compensated_sum<T>>;

/// The sum of zeros and ones, which stay bytes until they are lifted.
template <class T>
struct count : plain_sum<i64> {
  using value = T;
  using summary = pack<T, 1>;

  template <int N>
  static INGOT_FN summary summarize(const pack<T, N>& values) {
    return {{tree<plain_sum<T>>(values)}};
  }
  static INGOT_FN i64 lift(summary part, int /*count*/, i64 /*first*/, i64 /*step*/) { return part.at[0]; }
};

template <class T, bool Greatest>
struct arg_extreme {
  using value = T;
  /// The extreme and its position, which T holds exactly.
  using summary = pack<T, 2>;
  struct state {
    T best;
    i64 index;
  };
  using result = i64;
  using without_index = extreme<T, Greatest>;
  static constexpr bool indexed = true;

  static INGOT_FN bool beats(T a, T b) { return !(Greatest ? a <= b : a >= b) & !is_nan(b); }

  static INGOT_FN state identity() { return {without_index::identity(), highest_integer<i64>}; }
  template <int N>
  static INGOT_FN summary summarize(const pack<T, N>& values) {
    T best = values.at[0];
    T position = 0;
    INGOT_UNROLL
    for (int i = 1; i < N; ++i) {
      const bool better = beats(values.at[i], best);
      best = select(better, values.at[i], best);
      position = select(better, static_cast<T>(i), position);
    }
    return {{best, position}};
  }
  static INGOT_FN state lift(summary part, int /*count*/, i64 first, i64 step) {
    return {part.at[0], first + step * static_cast<int>(part.at[1])};
  }
  static INGOT_FN state merge(state a, state b) {
    if (beats(a.best, b.best)) return a;
    return beats(b.best, a.best) || b.index < a.index ? b : a;
  }
  static INGOT_FN i64 finish(state total, f64 /*divisor*/) { return total.index; }
};
template <class T>
using argmin = arg_extreme<T, false>;
template <class T>
using argmax = arg_extreme<T, true>;

/// Over zeros and ones: the place of the first one, or else the divisor.
template <class T>
struct find : argmax<T> {
  static INGOT_FN i64 finish(typename argmax<T>::state total, f64 divisor) {
    return total.best != 0 ? total.index : static_cast<i64>(divisor);
  }
};

/// One pass by Chan's update. Means are held relative to one of the values, so that a large common offset
/// costs no accuracy.
template <class T>
struct var {
  using value = T;
  /// The origin, the mean, the sum of squared deviations, and the unit of those deviations.
  using summary = pack<T, 4>;
  struct state {
    f64 count;
    f64 origin;
    f64 mean;
    f64 squares;
  };
  using result = T;
  static constexpr bool indexed = false;

  static INGOT_FN state identity() { return {}; }
  template <int N>
  static INGOT_FN summary summarize(pack<T, N> values) {
    const T origin = values.at[0];
    INGOT_UNROLL
    for (T& x : values.at) x -= origin;
    const T mean = tree<plain_sum<T>>(values) * (T{1} / N);
    T unit = 1;
    T scale = 1;
    if constexpr (same<T, f32> && N > 1) {
      // The state has range to spare, so the squares are scaled by a power of two to stay within f32's.
      pack<u32, N> exponents;
      INGOT_UNROLL
      for (int i = 0; i < N; ++i) exponents.at[i] = bit_cast<u32>(values.at[i]) & 0x7f800000U;
      const u32 exponent = op::minimum(op::maximum(tree<max<u32>>(exponents), 1U << 23), 253U << 23);
      unit = bit_cast<f32>(exponent);
      scale = bit_cast<f32>((254U << 23) - exponent);
    }
    INGOT_UNROLL
    for (T& x : values.at) {
      x = (x - mean) * scale;
      x *= x;
    }
    return {{origin, mean, tree<plain_sum<T>>(values), unit}};
  }
  static INGOT_FN state lift(summary part, int count, i64 /*first*/, i64 /*step*/) {
    return {static_cast<f64>(count), part.at[0], part.at[1], f64{part.at[2]} * part.at[3] * part.at[3]};
  }
  static INGOT_FN state merge(state a, state b) {
    const f64 count = a.count + b.count;
    const f64 origin = a.count == 0 ? b.origin : a.origin;
    const f64 gap = b.count == 0 ? 0 : (b.origin - origin) + (b.mean - a.mean);
    const f64 shift = gap * (b.count / (count == 0 ? 1 : count));
    return {count, origin, a.mean + shift, a.squares + (b.squares + gap * (shift * a.count))};
  }
  static INGOT_FN T finish(state total, f64 divisor) { return static_cast<T>(total.squares / divisor); }
};

template <class T>
struct deviation : var<T> {
  static INGOT_FN T finish(typename var<T>::state total, f64 divisor) {
    return static_cast<T>(libm::sqrt(total.squares / divisor));
  }
};

/// Blue's method: tiny, middling and huge values are squared at three scales, so none leaves the range.
template <class T>
struct norm {
  using value = T;
  using summary = pack<T, 3>;
  struct state {
    f64 tiny;
    f64 huge;
    typename compensated_sum<f64>::state middle;
  };
  using result = T;
  static constexpr bool indexed = false;

  static constexpr T tiny_limit = sizeof(T) == 4 ? 0x1p-63 : 0x1p-511;
  static constexpr T huge_limit = sizeof(T) == 4 ? 0x1p52 : 0x1p480;
  static constexpr T tiny_scale = sizeof(T) == 4 ? 0x1p100 : 0x1p600;
  static constexpr T huge_scale = sizeof(T) == 4 ? 0x1p-76 : 0x1p-544;

  static INGOT_FN state identity() { return {}; }
  template <int N>
  static INGOT_FN summary summarize(const pack<T, N>& values) {
    summary sums = {};
    INGOT_UNROLL
    for (const T x : values.at) {
      const bool is_tiny = libm::fabs(x) < tiny_limit;
      const bool is_huge = libm::fabs(x) > huge_limit;
      const T scaled = x * (is_tiny ? tiny_scale : is_huge ? huge_scale : T{1});
      const T square = scaled * scaled;
      sums.at[0] += is_tiny ? square : 0;
      sums.at[1] += is_huge ? square : 0;
      sums.at[2] += is_tiny | is_huge ? 0 : square;
    }
    return sums;
  }
  static INGOT_FN state lift(summary part, int /*count*/, i64 /*first*/, i64 /*step*/) {
    return {part.at[0], part.at[1], {part.at[2], -0.0}};
  }
  static INGOT_FN state merge(state a, state b) {
    return {a.tiny + b.tiny, a.huge + b.huge, compensated_sum<f64>::merge(a.middle, b.middle)};
  }
  static INGOT_FN T finish(state total, f64 /*divisor*/) {
    const f64 middle = compensated_sum<f64>::finish(total.middle, 1);
    if (total.huge > 0) {
      return static_cast<T>(libm::sqrt(total.huge + middle * huge_scale * huge_scale) / huge_scale);
    }
    if (total.tiny == 0) return static_cast<T>(libm::sqrt(middle));
    return static_cast<T>(libm::hypot(libm::sqrt(middle), libm::sqrt(total.tiny) / tiny_scale));
  }
};

/// Adds N values, at indices first, first + step, ..., to a running state.
template <class Reducer, int N>
INGOT_FN void absorb(typename Reducer::state& total, const pack<typename Reducer::value, N>& values,
                     i64 first, i64 step) {
  total = Reducer::merge(total, Reducer::lift(Reducer::summarize(values), N, first, step));
}

}  // namespace ingot::kernel::reducer
