#pragma once

#include "algorithm/kernel/integers.hpp"
#include "algorithm/kernel/memory.hpp"
#include "fusion/kernel/complex_ops.hpp"

// A batch of 1-D transforms, or lines: where each finds its input and leaves its output. Padding, cropping,
// framing and windowing all happen on the way in and out, so they cost no pass over memory.
namespace ingot::kernel::fourier {

using algorithm::divisor;
using algorithm::greater;
using algorithm::lesser;

/// A filter is a forward transform, a product and an inverse. The real ones keep half of the spectrum.
enum class task : u8 { forward, inverse, real_forward, real_inverse, filter, real_filter };

constexpr bool takes_reals(task what) { return what == task::real_forward || what == task::real_filter; }
constexpr bool gives_reals(task what) { return what == task::real_inverse || what == task::real_filter; }
constexpr bool is_filter(task what) { return what == task::filter || what == task::real_filter; }

/// How the values of a line lie in an array.
enum class form : u8 {
  complex,
  real,
  /// Complex values whose real parts alone are stored.
  real_parts,
  /// Complex values made of two stretches of one real signal, which a real filter keeps apart.
  pairs,
  /// Complex values whose squared magnitudes alone are stored. It is never read.
  powers,
  /// Real values: the even samples, then the odd ones backwards.
  evens_first,
  /// Bin k is y[k] - i y[n - k], for real y.
  cosines,
  /// A whole spectrum of a real signal, of which the lower half is stored.
  folded,
  /// One value for each line, which starts at zero and rises to the greatest squared magnitude. Only a GPU's
  /// blocks write it.
  peak,
};

constexpr bool gives_real_values(form how) { return how == form::real || how == form::evens_first; }
constexpr bool is_stored_real(form how) { return how != form::complex && how != form::folded; }

/// Weight i is weights[i], or in two factors weights[i % fine_weights] * coarse[i / fine_weights].
enum class weighting : u8 { none, table, factored };
inline constexpr int fine_weights = 64;

inline constexpr int max_axes = 4;

/// A line's index along each batch axis, the innermost first.
struct place {
  i64 at[max_axes];
  i64 segment;
};

/// An array of lines. Strides are in elements.
struct layout {
  void* first;
  i64 step;
  i64 strides[max_axes];

  template <int Rank = max_axes>
  INGOT_FN i64 offset(const place& where) const {
    i64 sum = 0;
    INGOT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) sum += where.at[axis] * strides[axis];
    return sum;
  }

  template <class E, int Rank>
  INGOT_FN E* line(const place& where) const {
    return static_cast<E*>(first) + offset<Rank>(where);
  }
};

/// Value i of a segment is at position origin + segment * hop + i * spacing of a signal. It exists if i is in
/// [first, end) and the position is in [0, length); any other reads as zero and is not written.
struct port {
  /// Of value 0 and its neighbours.
  layout values;
  layout weights;
  layout coarse;
  i64 length;
  i64 origin;
  i64 hop;
  divisor spacing;
  i64 first;
  i64 end;
  /// For pairs, the positions from a real part to its imaginary part. For the forms that reflect, the length
  /// of the whole transform.
  i64 span;
  /// Elements from one position to the next.
  i64 position_step;
};

struct lines {
  i64 count;
  i64 length;
  int rank;
  /// Which batch axis counts segments, or -1.
  int segment_axis;
  divisor axes[max_axes];
  port in;
  port out;
  layout gain;
  f64 scale;

  template <int Rank = max_axes>
  INGOT_FN place locate(i64 line) const {
    place where{};
    INGOT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      const i64 rest = axis + 1 < Rank && axis + 1 < rank ? axes[axis].quotient(line) : 0;
      where.at[axis] = line - rest * axes[axis].value;
      if (axis == segment_axis) where.segment = where.at[axis];
      line = rest;
    }
    return where;
  }
};

template <class T>
INGOT_FN T times(T a, T b) {
  return a * b;
}

template <class T>
INGOT_FN complex<T> times(complex<T> a, T b) {
  return {a.re * b, a.im * b};
}

template <class T>
INGOT_FN complex<T> times(complex<T> a, complex<T> b) {
#ifdef __CUDACC__
  return {libm::fma(a.re, b.re, -(a.im * b.im)), libm::fma(a.re, b.im, a.im * b.re)};
#else
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
#endif
}

template <class T>
INGOT_FN complex<T> conjugate(complex<T> z) {
  return {z.re, -z.im};
}

template <class E>
INGOT_FN E value_at(const E* address) {
#ifdef __CUDACC__
  return algorithm::load<E>(address);
#else
  return *address;
#endif
}

template <class E>
INGOT_FN void set_value_at(E* address, E value) {
#ifdef __CUDACC__
  algorithm::store(address, value);
#else
  *address = value;
#endif
}

/// The values of one line that exist.
template <class Index>
struct extent {
  Index first = 0;
  Index end = 0;

  INGOT_FN bool has(Index i) const {
    return static_cast<wrapping<Index>>(i - first) < static_cast<wrapping<Index>>(end - first);
  }

  static INGOT_FN extent from(const port& side, i64 start) {
    const auto before = [&](i64 position) {
      return side.spacing.quotient(greater<i64>(position - start, 0) + side.spacing.value - 1);
    };
    const i64 end = lesser(side.end, before(side.length));
    return {static_cast<Index>(lesser(greater(side.first, before(0)), end)), static_cast<Index>(end)};
  }
};

/// One line of a port. With Packed, every step is known to be 1.
template <class T, form How, weighting Weights = weighting::none, bool Packed = false, class Index = i64,
          int Rank = max_axes>
class cursor {
 public:
  using value = choose<gives_real_values(How), T, complex<T>>;
  using stored = choose<is_stored_real(How), T, complex<T>>;
  static constexpr form how = How;
  /// Whether value i is simply element i.
  static constexpr bool is_in_order = How < form::evens_first;

  INGOT_FN cursor() {}  // NOLINT(modernize-use-equals-default): NVRTC refuses attributes on a defaulted one.
  INGOT_FN cursor(const port& side, const place& where)
      : side_(&side),
        values_(side.values.line<stored, Rank>(where)),
        start_(side.origin + where.segment * side.hop),
        present_(extent<Index>::from(side, start_)) {
    if constexpr (How == form::pairs) second_ = extent<Index>::from(side, start_ + side.span);
    if constexpr (Weights != weighting::none) weights_ = side.weights.line<value, Rank>(where);
    if constexpr (Weights == weighting::factored) coarse_ = side.coarse.line<value, Rank>(where);
  }

  /// Where read<false>() and write<false>() may be used.
  INGOT_FN extent<Index> interior() const {
    if constexpr (!is_in_order) return {};
    if constexpr (How == form::pairs) return {lesser(present_.first, second_.end), second_.end};
    return present_;
  }

  INGOT_FN stored* first() const { return values_; }

  /// A line so many elements further on, whose interior the caller has checked.
  INGOT_FN cursor moved(i64 elements) const {
    cursor other = *this;
    other.values_ += elements;
    return other;
  }

  template <bool Checked = true>
  INGOT_FN value read(Index i) const {
    if constexpr (How == form::real_parts || How == form::powers) {
      return {element<Checked>(i), 0};
    } else if constexpr (How == form::pairs) {
      return {element<Checked>(i), !Checked || second_.has(i) ? *partner(i) : T{0}};
    } else if constexpr (How == form::evens_first) {
      return element<true>(sample(i));
    } else if constexpr (How == form::cosines) {
      return {element<true>(i), -element<true>(static_cast<Index>(side_->span) - i)};
    } else if constexpr (How == form::folded) {
      const i64 bin = position(i);
      const i64 lower = lesser(bin, side_->span - bin);
      if (i >= side_->end || lower >= side_->length) return {};
      const value z = value_at(at_position(lower));
      return {z.re, bin == 0 || 2 * bin == side_->span ? T{0} : bin == lower ? z.im : -z.im};
    } else {
      return element<Checked>(i);
    }
  }

  template <bool Checked = true>
  INGOT_FN void write(Index i, value v) const {
    if constexpr (How == form::real_parts) {
      set_element<Checked>(i, v.re);
    } else if constexpr (How == form::pairs) {
      set_element<Checked>(i, v.re);
      if (!Checked || second_.has(i)) *partner(i) = v.im;
    } else if constexpr (How == form::powers) {
      set_element<Checked>(i, v.re * v.re + v.im * v.im);
    } else if constexpr (How == form::evens_first) {
      set_element<true>(sample(i), v);
    } else if constexpr (How == form::cosines) {
      set_element<true>(static_cast<Index>(side_->span) - i, -v.im);
      set_element<true>(i, v.re);
    } else if constexpr (How == form::folded) {
      const i64 bin = position(i);
      const i64 lower = lesser(bin, side_->span - bin);
      set_value_at(at_position(lower), bin == lower ? v : conjugate(v));
    } else {
      set_element<Checked>(i, v);
    }
  }

  INGOT_FN value weighted(Index i, value v) const {
    if constexpr (Weights == weighting::table) {
      // Past the end a value is zero or unwanted, so any weight will do, and no branch holds up the loads.
      return times(v,
                   value_at(weights_ + lesser(i, static_cast<Index>(side_->end - 1)) * step(side_->weights)));
    } else if constexpr (Weights == weighting::factored) {
      const auto at = static_cast<wrapping<Index>>(i);
      return times(v, times(value_at(weights_ + at % fine_weights), value_at(coarse_ + at / fine_weights)));
    } else {
      return v;
    }
  }

 private:
  static INGOT_FN i64 step(const layout& of) { return Packed ? 1 : of.step; }

  INGOT_FN stored* address(Index i) const { return values_ + i * step(side_->values); }
  INGOT_FN stored* partner(Index i) const {
    return address(i) + side_->span * (Packed ? 1 : side_->position_step);
  }
  INGOT_FN i64 position(Index i) const { return start_ + i * side_->spacing.value; }
  INGOT_FN stored* at_position(i64 at) const { return values_ + (at - start_) * side_->position_step; }

  INGOT_FN Index sample(Index i) const {
    const auto n = static_cast<Index>(side_->span);
    return 2 * i < n ? 2 * i : 2 * (n - i) - 1;
  }

  template <bool Checked>
  INGOT_FN stored element(Index i) const {
    return !Checked || present_.has(i) ? value_at(address(i)) : stored{};
  }

  template <bool Checked>
  INGOT_FN void set_element(Index i, stored v) const {
    if (!Checked || present_.has(i)) set_value_at(address(i), v);
  }

  const port* side_ = nullptr;
  stored* values_ = nullptr;
  i64 start_ = 0;
  extent<Index> present_;
  extent<Index> second_;
  const value* weights_ = nullptr;
  const value* coarse_ = nullptr;
};

}  // namespace ingot::kernel::fourier
