#pragma once

#include "linalg/kernel/spectra_numbers.hpp"

// Householder's reductions to real tridiagonal and bidiagonal form. Every function ends with its members in
// step. In both forms, d is the diagonal and e[i] joins places i - 1 and i.
namespace ingot::kernel::spectra {

template <class Team, class T>
struct reduction {
  using real = typename Team::real;
  using range = working_range<typename Team::scalar>;

  /// Turns x[from, to) into v, and returns tau, so that the adjoint of I - tau v v* takes x to (beta, 0,
  /// ...).
  static INGOT_PHASE T make_reflector(line<T> x, int from, int to, real& beta) {
    const real re = real_part(x[from]);
    const real im = imaginary_part(x[from]);
    real rest{};
    INGOT_SHARED_LOOP(i, from + 1, to) rest += squared(x[i]);
    rest = mul_add(im, im, Team::sum(rest));
    const auto needed = rest >= range::least_square;
    const real norm = Team::square_root(mul_add(re, re, rest));
    const real signed_norm = re < 0 ? -norm : norm;
    const T head = from_parts<T>(re + signed_norm, im);
    const real one = Team::all(1);
    const real kept = needed ? one : real{};
    const T scale = (kept / (needed ? squared(head) : one)) * conj(head);
    Team::sync();
    INGOT_SHARED_LOOP(i, from + 1, to) x[i] = scale * x[i];
    if (Team::member() == 0) {
      x[from] = from_parts<T>(one);
      beta = needed ? -signed_norm : re;
    }
    Team::sync();
    return (kept / (needed ? signed_norm : one)) * head;
  }

  /// Multiplies the columns of `a` after column k by I - tau v v*, where v is rows [from, to) of column k.
  static INGOT_PHASE void reflect(matrix<T> a, int k, int columns, int from, int to, T tau) {
    const line<T> v = a.column(k);
    in_groups<Team>(k + 1, columns, [&](int j, auto group) {
      constexpr int count = decltype(group)::value;
      T sums[count] = {};
      INGOT_LOADING_LOOP
      for (int i = from; i < to; ++i) {
        const T factor = conj(v[i]);
        INGOT_UNROLL for (int c = 0; c < count; ++c) {
          sums[c] = mul_add(factor, a(i, j + c * Team::members), sums[c]);
        }
      }
      INGOT_UNROLL for (int c = 0; c < count; ++c) sums[c] = -tau * sums[c];
      const auto load = [&](int i) { return strip_of<Team, count>(a.transposed(), j, i, v[i]); };
      pipelined(from, to, load, [&](int i, const auto& old) {
        INGOT_UNROLL for (int c = 0; c < count; ++c) {
          a(i, j + c * Team::members) = mul_add(old.x, sums[c], old.at[c]);
        }
      });
    });
    Team::sync();
  }

  /// Takes the Hermitian block of `a` after place k to H* a H, where H = I - tau v v* and v is in column k.
  static INGOT_FN void reflect_both_sides(matrix<T> a, int k, int n, T tau, line<T> w) {
    const line<T> v = a.column(k);
    real weight{};
    in_groups<Team>(k + 1, n, [&](int first, auto group) {
      constexpr int count = decltype(group)::value;
      T sums[count] = {};
      INGOT_LOADING_LOOP
      for (int j = k + 1; j < n; ++j) {
        INGOT_UNROLL for (int r = 0; r < count; ++r) {
          sums[r] = mul_add(a(first + r * Team::members, j), v[j], sums[r]);
        }
      }
      INGOT_UNROLL for (int r = 0; r < count; ++r) {
        const int i = first + r * Team::members;
        weight += real_part(conj(v[i]) * sums[r]);
        w[i] = -tau * sums[r];
      }
    });
    weight = Team::sum(weight) * squared(tau) / 2;
    Team::sync();
    INGOT_SHARED_LOOP(i, k + 1, n) w[i] = mul_add(weight, v[i], w[i]);
    Team::sync();
    in_groups<Team>(k + 1, n, [&](int first, auto group) {
      constexpr int count = decltype(group)::value;
      T own_v[count];
      T own_w[count];
      INGOT_UNROLL for (int r = 0; r < count; ++r) {
        own_v[r] = v[first + r * Team::members];
        own_w[r] = w[first + r * Team::members];
      }
      const auto load = [&](int j) { return strip_of<Team, count>(a, first, j, conj(w[j]), conj(v[j])); };
      pipelined(k + 1, n, load, [&](int j, const auto& old) {
        INGOT_UNROLL for (int r = 0; r < count; ++r) {
          a(first + r * Team::members, j) = mul_add(own_v[r], old.x, mul_add(own_w[r], old.y, old.at[r]));
        }
      });
    });
    Team::sync();
  }

  /// Leaves reflector k + 1 in column k, under the diagonal. `w` is scratch.
  static INGOT_FN void tridiagonalise(matrix<T> a, int n, line<real> d, line<real> e, line<T> taus,
                                      line<T> w) {
    INGOT_OUTER_LOOP
    for (int k = 0; k + 1 < n; ++k) {
      const T tau = make_reflector(a.column(k), k + 1, n, e[k + 1]);
      if (Team::member() == 0) taus[k + 1] = tau;
      // The last reflector is only a phase, which cancels.
      if (k + 2 < n) reflect_both_sides(a, k, n, tau, w);
    }
    INGOT_SHARED_LOOP(i, 0, n) d[i] = real_part(a(i, i));
    Team::sync();
  }

  /// Leaves left reflector k in column k, from the diagonal, and right reflector k + 1 in row k, after it.
  static INGOT_FN void bidiagonalise(matrix<T> a, int m, int n, line<real> d, line<real> e, line<T> left_taus,
                                     line<T> right_taus) {
    INGOT_OUTER_LOOP
    for (int k = 0; k < n; ++k) {
      const T left = make_reflector(a.column(k), k, m, d[k]);
      if (Team::member() == 0) left_taus[k] = left;
      if (k + 1 == n) break;
      reflect(a, k, n, k, m, conj(left));
      const T right = make_reflector(a.transposed().column(k), k + 1, n, e[k + 1]);
      if (Team::member() == 0) right_taus[k + 1] = right;
      reflect(a.transposed(), k, m, k + 1, n, conj(right));
    }
    Team::sync();
  }

  /// Replaces reflectors [first, end), each in its own column, with so many columns of their product.
  static INGOT_PHASE void multiply_out(matrix<T> q, int rows, int columns, line<T> taus, int first, int end) {
    INGOT_OUTER_LOOP
    for (int k = columns - 1; k >= 0; --k) {
      const bool reflects = k >= first && k < end;
      const T tau = reflects ? taus[k] : T{};
      if (reflects) reflect(q, k, columns, k, rows, tau);
      INGOT_SHARED_LOOP(i, 0, rows) {
        const T unit = from_parts<T>(Team::all(i == k ? 1 : 0));
        q(i, k) = reflects && i >= k ? mul_add(-tau, q(i, k), unit) : unit;
      }
      Team::sync();
    }
  }

  /// The same for reflectors [1, n), each in the column before its own of `stored`, which may be q.
  static INGOT_FN void multiply_out_shifted(matrix<T> q, matrix<T> stored, int n, line<T> taus) {
    INGOT_SHARED_LOOP(i, 1, n) { INGOT_OUTER_LOOP for (int j = i; j > 0; --j) q(i, j) = stored(i, j - 1); }
    Team::sync();
    multiply_out(q, n, n, taus, 1, n);
  }
};

}  // namespace ingot::kernel::spectra
