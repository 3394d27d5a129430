#pragma once

#include "iterative/kernel/pass.hpp"

// The passes that several methods share.
namespace ingot::kernel::krylov {

/// *result = the inner product of a and b.
template <class X>
struct inner_product : plain_pass {
  static constexpr const char* source = "iterative/kernel/vectors.hpp";
  using sums = wide<X>;
  const X* a;
  const X* b;
  sums* result;

  INGOT_FN pack<X, 2> fetch(i64 i) const { return {load<X>(a + i), load<X>(b + i)}; }
  INGOT_FN void update(i64 /*i*/, pack<X, 2> in, sums& total) const {
    add_to(total, inner(in.at[0], in.at[1]));
  }
  INGOT_FN void conclude(const control& /*run*/, sums total) const { *result = total; }
};

inline constexpr int group_size = 8;

/// Element i of a vector if it is present, else zero. The CPU then reads `spare`, since a branch would keep
/// its loop from being vectorised.
template <class X>
INGOT_FN X load_if(bool is_present, const X* vector, [[maybe_unused]] const X* spare, i64 i) {
#ifdef __CUDACC__
  return is_present ? load<X>(vector + i) : X{};
#else
  return select(
      is_present,
      load<X>(bit_cast<const X*>(select(is_present, bit_cast<u64>(vector), bit_cast<u64>(spare))) + i), X{});
#endif
}

/// From 1 to group_size vectors, which one pass reads side by side.
template <class X>
struct vector_group {
  const X* at[group_size];
  int count;

  /// Zeros stand for the vectors that are not there.
  INGOT_FN pack<X, group_size> fetch(i64 i) const {
    pack<X, group_size> values;
    INGOT_UNROLL
    for (int j = 0; j < group_size; ++j) values.at[j] = load_if(j < count, at[j], at[0], i);
    return values;
  }
};

/// A sum of multiples of those vectors.
template <class X>
struct combination {
  vector_group<X> vectors;
  pack<X, group_size> factors{};

  INGOT_FN void begin(const wide<X>* stored) {
    INGOT_UNROLL
    for (int j = 0; j < group_size; ++j) factors.at[j] = j < vectors.count ? as<X>(stored[j]) : X{};
  }
  INGOT_FN X of(const pack<X, group_size>& values) const {
    X sum = factors.at[0] * values.at[0];
    INGOT_UNROLL
    for (int j = 1; j < group_size; ++j) add_to(sum, factors.at[j] * values.at[j]);
    return sum;
  }
};

/// out = base - the sum of factors[j] vectors[j], and *squared_norm = |out|^2. A null base is zero.
template <class X>
struct subtract_group : plain_pass {
  static constexpr const char* source = "iterative/kernel/vectors.hpp";
  static constexpr int batch = 1;
  using sums = f64;
  const X* base;
  combination<X> terms;
  const wide<X>* factors;
  X* out;
  f64* squared_norm;

  struct fetched {
    X base;
    pack<X, group_size> terms;
  };

  INGOT_FN void begin(const control& /*run*/) { terms.begin(factors); }
  INGOT_FN fetched fetch(i64 i) const {
    return {load_if(base != nullptr, base, terms.vectors.at[0], i), terms.vectors.fetch(i)};
  }
  INGOT_FN void update(i64 i, const fetched& in, sums& total) const {
    const X left = in.base - terms.of(in.terms);
    store(out + i, left);
    total += square(left);
  }
  INGOT_FN void conclude(const control& /*run*/, sums total) const {
    if (squared_norm != nullptr) *squared_norm = total;
  }
};

/// *omega = t* r / t* t, which minimises |r - omega t|, or 0 if t is. Where the cosine of their angle is
/// below `least_cosine`, omega is made longer, since a short one spoils the steps that follow.
template <class X>
struct shortest_residual : plain_pass {
  static constexpr const char* source = "iterative/kernel/vectors.hpp";
  using W = wide<X>;
  const X* t;
  const X* r;
  f64 least_cosine;
  W* omega;

  struct sums {
    W tr;
    f64 tt;
    f64 rr;
  };

  INGOT_FN pack<X, 2> fetch(i64 i) const { return {load<X>(t + i), load<X>(r + i)}; }
  INGOT_FN void update(i64 /*i*/, pack<X, 2> in, sums& total) const {
    add_to(total.tr, inner(in.at[0], in.at[1]));
    total.tt += square(in.at[0]);
    total.rr += square(in.at[1]);
  }
  INGOT_FN void conclude(const control& run, sums total) const {
    if (!is_finite(total.tt)) return run.stop(verdict::not_finite);
    *omega = W{};
    if (total.tt == 0) return;
    const f64 size = op::abs(total.tr);
    const f64 length = least_cosine * libm::sqrt(total.rr) / libm::sqrt(total.tt);
    if (size / total.tt >= length) {
      *omega = (1 / total.tt) * total.tr;
    } else {
      *omega = size == 0 ? as<W>(length) : (length / size) * total.tr;
    }
  }
};

/// The part of a pass that reads the iterate, and writes the next one.
template <class X>
struct moving_iterate {
  iterates<X> both;
  const X* from = nullptr;
  X* to = nullptr;

  INGOT_FN void begin(const control& run) {
    from = both.at(run.state->current);
    to = both.at(run.state->next());
  }
};

}  // namespace ingot::kernel::krylov
