#pragma once

#include "linalg/kernel/spectra_numbers.hpp"

// The implicit QR iteration on a tridiagonal or bidiagonal matrix. In each sweep, the first member chases a
// bulge down the last block that has not split and notes the rotations; then all apply them to the vectors.
// A matrix gets the identity outside its own block, so its result does not depend on those beside it.
namespace ingot::kernel::spectra {

template <class Team>
struct iteration {
  using scalar = typename Team::scalar;
  using real = typename Team::real;
  using index = typename Team::index;
  using range = working_range<scalar>;

  /// As in LAPACK. About two are usual.
  static constexpr int sweeps_for_each_value = 30;

  struct rotation {
    real c;
    real s;
  };
  struct rotations {
    line<real> c;
    line<real> s;
  };
  struct block {
    /// The first and last places of each matrix's block. They are equal if it has converged.
    index first;
    index last;
    /// The same over all the matrices.
    int lowest;
    int highest;

    INGOT_FN auto rotates(int i) const { return (first <= Team::place(i)) & (Team::place(i) < last); }
    INGOT_FN auto continues(int i) const { return (first < Team::place(i)) & (Team::place(i) < last); }
  };

  line<real> d;
  line<real> e;

  /// The rotation that takes (f, g) to (length, 0).
  static INGOT_FN rotation rotation_of(real f, real g, real& length) {
    const real square = mul_add(f, f, g * g);
    const auto needed = square >= range::least_square;
    const real inverse = Team::inverse_root(square);
    length = needed ? square * inverse : f;
    return {needed ? f * inverse : Team::all(1), needed ? g * inverse : real{}};
  }

  static INGOT_FN real hypotenuse(real x, real y) { return Team::square_root(mul_add(x, x, y * y)); }

  template <class Mask>
  static INGOT_FN void note(rotations to, int i, Mask active, rotation turn) {
    to.c[i] = active ? turn.c : Team::all(1);
    to.s[i] = active ? turn.s : real{};
  }

  /// Drops the joins up to `top` that no longer matter, and finds the last block that is left.
  INGOT_FN block last_block(int top, scalar tolerance) const {
    index last{};
    INGOT_SHARED_LOOP(i, 1, top + 1) {
      const real beside = magnitude(d[i - 1]) + magnitude(d[i]);
      const auto matters = magnitude(e[i]) > larger(tolerance * beside, real{} + range::negligible);
      e[i] = matters ? e[i] : real{};
      last = matters ? Team::place(i) : last;
    }
    last = Team::largest(last);
    index first{};
    INGOT_SHARED_LOOP(i, 1, top + 1) first = (e[i] == 0) & (Team::place(i) < last) ? Team::place(i) : first;
    first = Team::largest(first);
    Team::sync();
    return {first, last, Team::lowest(first < last ? first : Team::place(top)), Team::highest(last)};
  }

  /// Calls step(i, whether it is in the block, d[i + 1], e[i + 1]) down the blocks.
  template <class Step>
  INGOT_FN void chase(const block& at, Step step) const {
    const auto load = [&](int i) { return pack<real, 2>{{d[i + 1], e[i + 1]}}; };
    pipelined(at.lowest, at.highest, load,
              [&](int i, const pack<real, 2>& next) { step(i, at.rotates(i), next.at[0], next.at[1]); });
  }

  /// One sweep of a symmetric tridiagonal matrix, with Wilkinson's shift.
  INGOT_FN void sweep_tridiagonal(const block& at, rotations turns) const {
    if (Team::member() != 0) return;
    const index last = larger(at.last, Team::place(1));
    const real corner = Team::pick(d, last);
    const real join = Team::pick(e, last);
    const real gap = (Team::pick(d, last - 1) - corner) / 2;
    const real radius = hypotenuse(gap, join);
    const real divisor = at.first < at.last ? gap + (gap < 0 ? -radius : radius) : Team::all(1);

    real lead = Team::pick(d, at.first) - (corner - join * join / divisor);
    rotation turn{Team::all(1), Team::all(1)};
    real diagonal = d[at.lowest];
    chase(at, [&](int i, auto active, real next_diagonal, real old_join) {
      const real beside = turn.c * old_join;
      real length;
      const rotation next = rotation_of(lead, turn.s * old_join, length);
      const real mixed = mul_add(next_diagonal - diagonal, next.s, 2 * beside * next.c);
      const real moved = active ? next.s * mixed : real{};
      lead = active ? mul_add(next.c, mixed, -beside) : lead;
      turn = {active ? next.c : turn.c, active ? next.s : turn.s};
      d[i] = diagonal + moved;
      diagonal = next_diagonal - moved;
      Team::set_where(at.continues(i), e[i], length);
      Team::set_where(active, e[i + 1], lead);
      note(turns, i, active, next);
    });
    d[at.highest] = diagonal;
  }

  /// Makes the block's negligible diagonal entries zero. Returns 1 if it has any, else 0.
  INGOT_FN index clear_diagonal(const block& at) const {
    index found{};
    INGOT_SHARED_LOOP(i, at.lowest, at.highest + 1) {
      const auto cleared = (at.rotates(i) | at.rotates(i - 1)) & (magnitude(d[i]) <= range::negligible);
      Team::set_where(cleared, d[i], real{});
      found = cleared ? Team::place(1) : found;
    }
    Team::sync();
    return Team::largest(found);
  }

  /// The lesser singular value of the block's last two rows.
  INGOT_FN real corner_value(const block& at) const {
    const index last = larger(at.last, Team::place(1));
    const real above = magnitude(Team::pick(d, last - 1));
    const real corner = magnitude(Team::pick(d, last));
    const real join = Team::pick(e, last);
    const real twice_greater = hypotenuse(above + corner, join) + hypotenuse(above - corner, join);
    return 2 * above * corner / (at.first < at.last ? twice_greater : Team::all(1));
  }

  /// One sweep of an upper bidiagonal matrix. A singular block, or one whose shift would be lost to rounding,
  /// gets Demmel and Kahan's form with no shift, which subtracts nothing and splits off a zero at once.
  INGOT_FN void sweep_bidiagonal(const block& at, rotations lefts, rotations rights) const {
    const index singular = clear_diagonal(at);
    if (Team::member() != 0) return;
    const real shift = corner_value(at);
    const real top = Team::pick(d, at.first);
    const auto shifted = (singular == 0) & (shift * shift > range::roundoff * top * top);
    const real scale = 1 / larger(larger(magnitude(top), shift), Team::all(1));

    real lead = shifted ? (top - shift) * scale * (top + shift) : top;
    rotation left{Team::all(1), top * scale};
    real diagonal = d[at.lowest];
    chase(at, [&](int i, auto active, real next_diagonal, real old_join) {
      const real join = left.c * old_join;
      real length;
      const rotation right = rotation_of(lead, shifted ? left.s * old_join : old_join, length);
      Team::set_where(at.continues(i), e[i], shifted ? length : left.s * length);
      const real above = shifted ? mul_add(right.c, join, -right.s * diagonal) : real{};
      const real below = right.c * next_diagonal;
      const rotation next =
          rotation_of(mul_add(right.c, diagonal, right.s * join), right.s * next_diagonal, length);
      const real next_join = mul_add(next.c, above, next.s * below);
      d[i] = active ? length : diagonal;
      diagonal = active ? mul_add(next.c, below, -next.s * above) : next_diagonal;
      lead = active ? (shifted ? next_join : below) : lead;
      left = {active ? next.c : left.c, active ? next.s : left.s};
      Team::set_where(active, e[i + 1], next_join);
      note(rights, i, active, right);
      note(lefts, i, active, next);
    });
    d[at.highest] = diagonal;
  }

  /// Applies a sweep's rotations to the columns of q.
  template <class T>
  static INGOT_PHASE void rotate(matrix<T> q, int rows, int lowest, int highest, rotations turns) {
    in_groups<Team>(0, rows, [&](int first, auto group) {
      constexpr int count = decltype(group)::value;
      const auto entry = [&](int r, int j) -> T& { return q(first + r * Team::members, j); };
      T carried[count];
      INGOT_UNROLL for (int r = 0; r < count; ++r) carried[r] = entry(r, lowest);
      const auto load = [&](int j) { return strip_of<Team, count>(q, first, j + 1, turns.c[j], turns.s[j]); };
      pipelined(lowest, highest, load, [&](int j, const auto& next) {
        INGOT_UNROLL for (int r = 0; r < count; ++r) {
          entry(r, j) = mul_add(next.x, carried[r], next.y * next.at[r]);
          carried[r] = mul_add(-next.y, carried[r], next.x * next.at[r]);
        }
      });
      INGOT_UNROLL for (int r = 0; r < count; ++r) entry(r, highest) = carried[r];
    });
  }

  /// Calls sweep(block) until d is all that is left. Returns a mask of the matrices that did not get there.
  template <class Sweep>
  INGOT_FN auto converge(int n, Sweep sweep) const {
    int top = n - 1;
    // Where values agree to their last bits, rounding in the shift can hold a join at a few roundoffs, so the
    // tolerance grows slowly.
    const scalar growth = range::roundoff / static_cast<scalar>(n);
    scalar tolerance = range::roundoff;
    INGOT_OUTER_LOOP
    for (int left = sweeps_for_each_value * n;; --left, tolerance += growth) {
      const block at = last_block(top, tolerance);
      top = at.highest;
      if (top == 0 || left == 0) return at.first < at.last;
      sweep(at);
    }
  }
};

}  // namespace ingot::kernel::spectra
