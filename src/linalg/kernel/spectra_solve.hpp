#pragma once

#include "linalg/kernel/spectra_arguments.hpp"
#include "linalg/kernel/spectra_iterate.hpp"
#include "linalg/kernel/spectra_reduce.hpp"

namespace ingot::kernel::spectra {

/// Takes a team's matrices from the batch to their results. An entry has `Parts` real numbers.
template <class Team, problem Kind, int Parts>
class solver {
  using scalar = typename Team::scalar;
  using real = typename Team::real;
  using index = typename Team::index;
  using entry = choose<Parts == 2, two_parts<real>, real>;
  using reduce = reduction<Team, entry>;
  using iterate = iteration<Team>;
  static constexpr int spacing = Team::spacing;

 public:
  /// `scratch` has size.scratch() numbers for each matrix.
  INGOT_FN solver(const Team& team, const batch& work, sizes size, void* scratch)
      : team_(team), work_(work), size_(size), free_(static_cast<u8*>(scratch)) {}

  INGOT_FN void run() {
    const int m = size_.rows;
    const int n = size_.columns;
    const bool with_vectors = size_.vectors > 0;
    const matrix<entry> left{take<entry>(size_.left_entries()).first, spacing, sizes::pitch(m) * spacing};
    const matrix<entry> right{take<entry>(size_.right_entries(Kind)).first, spacing,
                              sizes::pitch(n) * spacing};
    const line<entry> taus = take<entry>(n);
    const line<entry> others = take<entry>(n);
    const iterate form{take<real>(n), take<real>(n)};
    const typename iterate::rotations lefts{take<real>(n), take<real>(n)};
    const line<real> d = form.d;

    const real largest = load(left);
    const auto finite = largest < infinity<scalar>();
    const real factor = half_scale(largest);
    rescale(left, finite, factor);
    if (Team::member() == 0) form.e[0] = real{};

    decltype(largest < 0) stuck;
    if constexpr (Kind == problem::eigh) {
      reduce::tridiagonalise(left, n, d, form.e, taus, others);
      if (with_vectors) reduce::multiply_out_shifted(left, left, n, taus);
      stuck = form.converge(n, [&](const auto& at) {
        form.sweep_tridiagonal(at, lefts);
        Team::sync();
        if (with_vectors) iterate::rotate(left, n, at.lowest, at.highest, lefts);
      });
    } else {
      const typename iterate::rotations rights{take<real>(n), take<real>(n)};
      reduce::bidiagonalise(left, m, n, d, form.e, taus, others);
      if (with_vectors) {
        reduce::multiply_out_shifted(right, left.transposed(), n, others);
        reduce::multiply_out(left, m, size_.vectors, taus, 0, n);
      }
      stuck = form.converge(n, [&](const auto& at) {
        form.sweep_bidiagonal(at, lefts, rights);
        Team::sync();
        if (!with_vectors) return;
        iterate::rotate(left, m, at.lowest, at.highest, lefts);
        iterate::rotate(right, n, at.lowest, at.highest, rights);
      });
    }

    const line<real> places = form.e;
    Team::sync();
    store_values(d, places, finite ? 1 / factor : real{} + not_a_number<scalar>());
    if (with_vectors) {
      store_vectors(work_.left, left, m, size_.vectors, places, nullptr);
      if constexpr (Kind == problem::svd) store_vectors(work_.right, right, n, n, places, &d);
    }
    if (Team::member() != 0) return;
    const index code = finite ? (stuck ? Team::place(not_converged) : index{}) : Team::place(not_finite);
    team_.store(work_.codes, 1, index{}, code);
  }

 private:
  template <class T>
  INGOT_FN line<T> take(int count) {
    T* const first = reinterpret_cast<T*>(free_) + Team::slot();
    free_ += sizeof(T) * spacing * count;
    return {first, spacing};
  }

  /// Returns the largest part of any entry, or infinity if one is not finite.
  INGOT_FN real load(matrix<entry> a) const {
    const auto* const from = static_cast<const scalar*>(work_.a);
    real largest{};
    INGOT_SHARED_LOOP(j, 0, size_.columns) {
      INGOT_LOADING_LOOP
      for (int i = Kind == problem::eigh ? j : 0; i < size_.rows; ++i) {
        const scalar* const at = from + (i * work_.row_step + j * work_.column_step) * Parts;
        const real re = team_.load(at, work_.item_step * Parts);
        real im{};
        if (Parts == 2 && (Kind == problem::svd || i != j)) im = team_.load(at + 1, work_.item_step * Parts);
        a(i, j) = from_parts<entry>(re, work_.conjugates ? -im : im);
        const auto finite = (magnitude(re) < infinity<scalar>()) & (magnitude(im) < infinity<scalar>());
        largest =
            finite ? larger(largest, larger(magnitude(re), magnitude(im))) : real{} + infinity<scalar>();
      }
    }
    return Team::largest(largest);
  }

  /// The power of two whose square takes `largest` to the working range. That square might overflow.
  static INGOT_FN real half_scale(real largest) {
    using range = working_range<scalar>;
    constexpr int fraction_bits = range::single ? 23 : 52;
    constexpr int bias = range::single ? 127 : 1023;
    const auto exponent = bit_cast<typename Team::bits>(magnitude(largest)) >> fraction_bits;
    return bit_cast<real>(((range::exponent + 3 * bias - exponent) >> 1) << fraction_bits);
  }

  /// Scales what load() left, and fills in a Hermitian matrix. One that is not finite becomes zero.
  template <class Mask>
  INGOT_FN void rescale(matrix<entry> a, Mask finite, real factor) const {
    INGOT_SHARED_LOOP(j, 0, size_.columns) {
      INGOT_INNER_LOOP
      for (int i = Kind == problem::eigh ? j : 0; i < size_.rows; ++i) {
        const entry x = factor * (factor * a(i, j));
        const entry kept =
            from_parts<entry>(finite ? real_part(x) : real{}, finite ? imaginary_part(x) : real{});
        if constexpr (Kind == problem::eigh) a(j, i) = conj(kept);
        a(i, j) = kept;
      }
    }
    Team::sync();
  }

  /// Eigenvalues rise and singular values fall. Notes the place that each takes.
  INGOT_FN void store_values(line<real> d, line<real> places, real factor) const {
    const int n = size_.columns;
    const auto key = [&](int i) { return Kind == problem::eigh ? d[i] : -magnitude(d[i]); };
    INGOT_SHARED_LOOP(i, 0, n) {
      const real own = key(i);
      real place{};
      INGOT_INNER_LOOP for (int j = 0; j < i; ++j) place = key(j) <= own ? place + 1 : place;
      INGOT_INNER_LOOP for (int j = i + 1; j < n; ++j) place = key(j) < own ? place + 1 : place;
      places[i] = place;
      // Adding zero clears the sign of a zero.
      const real value = (Kind == problem::eigh ? own : -own) * factor * factor + real{};
      team_.store(static_cast<scalar*>(work_.values), n, static_cast<index>(place), value);
    }
    Team::sync();
  }

  /// Moves each column to its value's place, and gives it the sign of signs[j] if there are any.
  INGOT_FN void store_vectors(const vectors_out& to, matrix<entry> q, int rows, int columns,
                              line<real> places, const line<real>* signs) const {
    const int item_step = rows * columns * Parts;
    INGOT_SHARED_LOOP(j, 0, columns) {
      const index place = j < size_.columns ? static_cast<index>(places[j]) : Team::place(j);
      const index offset = place * Team::place(to.column_step * Parts);
      const real sign = signs == nullptr ? Team::all(1) : ((*signs)[j] < 0 ? Team::all(-1) : Team::all(1));
      const line<scalar> out{static_cast<scalar*>(to.first), to.row_step * Parts};
      INGOT_INNER_LOOP
      for (int i = 0; i < rows; ++i) {
        const entry x = sign * q(i, j);
        team_.store(&out[i], item_step, offset, real_part(x));
        if constexpr (Parts == 2) team_.store(&out[i] + 1, item_step, offset, imaginary_part(x));
      }
    }
  }

  const Team& team_;
  const batch& work_;
  sizes size_;
  u8* free_;
};

}  // namespace ingot::kernel::spectra
