#pragma once

#include "fusion/kernel/base.hpp"

// The spectra_ files solve several matrices in step, with masks where they differ. A `Team` says how: on the
// CPU each number is a vector with a lane for each matrix, and on the GPU a warp has some threads for each.
//
//   scalar, real, index   an element's real type; one for each matrix; and a place in each matrix
//   members, member()     the threads that share one matrix, and which of them this is
//   spacing               the step in scratch between two numbers of one matrix
//   sync()                orders the members' use of scratch
//   sum(), largest()      over the members
//   highest(), lowest()   of an index, over all the matrices
#ifdef __CUDACC__
#define INGOT_PHASE INGOT_FN
#define INGOT_INNER_LOOP _Pragma("unroll 2")
#define INGOT_OUTER_LOOP _Pragma("unroll 1")
#define INGOT_LOADING_LOOP _Pragma("unroll 4")
#else
// Each instruction set has its own Team, and so its own copy.
#define INGOT_PHASE __attribute__((noinline))
#define INGOT_INNER_LOOP
#define INGOT_OUTER_LOOP
#define INGOT_LOADING_LOOP
#endif

/// Shares the indices of [from, to) among the members.
#define INGOT_SHARED_LOOP(i, from, to) \
  INGOT_OUTER_LOOP for (int i = (from) + Team::member(); (i) < (to); (i) += Team::members)

namespace ingot::kernel::spectra {

/// Matrices are scaled so that the largest entry is near 2^exponent. That is as high as sums of squares
/// allow, which leaves the most room below.
template <class Scalar>
struct working_range {
  static constexpr bool single = same<Scalar, f32>;
  static constexpr int exponent = single ? 48 : 400;
  static constexpr Scalar roundoff = single ? 0x1p-24 : 0x1p-53;
  /// The largest entry, times the square of the roundoff.
  static constexpr Scalar negligible = single ? 1 : 0x1p294;
  /// A sum of squares below this may have lost digits to underflow.
  static constexpr Scalar least_square = single ? 0x1p-100 : 0x1p-900;
};

template <class R>
struct alignas(2 * sizeof(R)) two_parts {
  R re;
  R im;
};

template <class T>
inline constexpr int parts_of = 1;
template <class R>
inline constexpr int parts_of<two_parts<R>> = 2;

// clang-format off
/// a b + c.
template <class R> INGOT_FN R mul_add(R a, R b, R c) {
#ifdef __CUDACC__
  return libm::fma(a, b, c);
#else
  return a * b + c;
#endif
}
template <class R> INGOT_FN R magnitude(R x) {
#ifdef __CUDACC__
  return libm::fabs(x);
#else
  return x > -x ? x : -x;
#endif
}
template <class R> INGOT_FN R larger(R a, R b) { return a > b ? a : b; }

template <class R> INGOT_FN R conj(R x) { return x; }
template <class R> INGOT_FN R real_part(R x) { return x; }
template <class R> INGOT_FN R imaginary_part(R /*x*/) { return R{}; }
template <class R> INGOT_FN R squared(R x) { return x * x; }

template <class R> INGOT_FN two_parts<R> conj(two_parts<R> x) { return {x.re, -x.im}; }
template <class R> INGOT_FN R real_part(two_parts<R> x) { return x.re; }
template <class R> INGOT_FN R imaginary_part(two_parts<R> x) { return x.im; }
template <class R> INGOT_FN R squared(two_parts<R> x) { return mul_add(x.re, x.re, x.im * x.im); }
template <class R> INGOT_FN two_parts<R> operator-(two_parts<R> x) { return {-x.re, -x.im}; }
template <class R> INGOT_FN two_parts<R> operator*(R a, two_parts<R> b) { return {a * b.re, a * b.im}; }
template <class R> INGOT_FN two_parts<R> operator*(two_parts<R> a, two_parts<R> b) {
  return {mul_add(a.re, b.re, -a.im * b.im), mul_add(a.re, b.im, a.im * b.re)};
}
template <class R> INGOT_FN two_parts<R> mul_add(R a, two_parts<R> b, two_parts<R> c) {
  return {mul_add(a, b.re, c.re), mul_add(a, b.im, c.im)};
}
template <class R> INGOT_FN two_parts<R> mul_add(two_parts<R> a, two_parts<R> b, two_parts<R> c) {
  return mul_add(a.re, b, mul_add(a.im, two_parts<R>{-b.im, b.re}, c));
}
// clang-format on

/// A real T drops the imaginary part.
template <class T, class R>
INGOT_FN T from_parts(R re, [[maybe_unused]] R im = R{}) {
  if constexpr (parts_of<T> == 2) {
    return {re, im};
  } else {
    return re;
  }
}

template <class T>
struct line {
  T* first;
  int step;

  INGOT_FN T& operator[](int i) const { return *(first + static_cast<i64>(i * step)); }
};

template <class T>
struct matrix {
  T* first;
  int row_step;
  int column_step;

  INGOT_FN T& operator()(int i, int j) const { return column(j)[i]; }
  INGOT_FN line<T> column(int j) const { return {&line<T>{first, column_step}[j], row_step}; }
  INGOT_FN matrix transposed() const { return {first, column_step, row_step}; }
};

/// Calls body(i, load(i)) for each i of [from, to), which is not empty. A GPU's thread issues in order, and
/// cannot move a load above a store, so it loads one step ahead: body(i) must not change load(i + 1).
template <class Load, class Body>
INGOT_FN void pipelined(int from, int to, Load load, Body body) {
#ifdef __CUDACC__
  auto loaded = load(from);
  INGOT_INNER_LOOP
  for (int i = from + 1; i < to; ++i) {
    const auto ahead = load(i);
    body(i - 1, loaded);
    loaded = ahead;
  }
  body(to - 1, loaded);
#else
  for (int i = from; i < to; ++i) body(i, load(i));
#endif
}

/// Entries of one column in the rows of a member's group, and the two numbers that will transform them.
template <class T, int N, class Factor>
struct strip {
  Factor x;
  Factor y;
  T at[N];
};

template <class Team, int N, class T, class Factor>
INGOT_FN strip<T, N, Factor> strip_of(matrix<T> a, int first, int column, Factor x, Factor y = Factor{}) {
  strip<T, N, Factor> loaded{x, y, {}};
  INGOT_UNROLL for (int r = 0; r < N; ++r) loaded.at[r] = a(first + r * Team::members, column);
  return loaded;
}

template <int N>
struct constant {
  static constexpr int value = N;
};

/// Shares the indices of [from, to) among the members, who take theirs several at a time, to reuse what they
/// load. body(i, constant<N>) deals with i, i + members, and so on to N of them.
template <class Team, class Body>
INGOT_FN void in_groups(int from, int to, Body body) {
  constexpr int group = 4;
  // All members take as many whole groups, since a warp would run both loops in turn for those that differ.
  INGOT_OUTER_LOOP
  for (; from + group * Team::members <= to; from += group * Team::members) {
    body(from + Team::member(), constant<group>{});
  }
  INGOT_SHARED_LOOP(i, from, to) body(i, constant<1>{});
}

}  // namespace ingot::kernel::spectra
