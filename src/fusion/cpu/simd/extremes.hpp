#pragma once

#include "fusion/cpu/simd/vector.hpp"
#include "fusion/kernel/base.hpp"

// The extreme of a run of values, and its place, with nothing stored on the way. A run's last vector overlaps
// the one before it, and a run shorter than a vector takes narrower ones.
namespace ingot::detail::host::INGOT_ISA {

template <class T, bool Greatest, bool SkipsNan = false, int N = vector_bytes / sizeof(T)>
struct extremes {
  using values [[gnu::vector_size(N * sizeof(T))]] = T;
  using narrower = extremes<T, Greatest, SkipsNan, (N + 1) / 2>;
  using place = kernel::choose<sizeof(T) <= 2, kernel::i16, kernel::choose<sizeof(T) == 4, int, kernel::i64>>;

  static INGOT_FN values load(const T* first) {
    values loaded;
    __builtin_memcpy(&loaded, first, sizeof(values));
    return loaded;
  }

  /// Without Careful it is one instruction, which may lose a NaN or lose a number to one.
  template <bool Careful>
  static INGOT_FN values better(values a, values b) {
    const values ordered = Greatest ? (a > b ? a : b) : (a < b ? a : b);
    // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
    if constexpr (Careful) return (SkipsNan ? b != b : a != a) ? a : ordered;
    return ordered;
  }

  template <bool Careful = false>
  static INGOT_FN T of_lanes(values all) {
    if constexpr (N == 1) {
      return all[0];
    } else {
      typename narrower::values halves[2];
      __builtin_memcpy(halves, &all, sizeof(values));
      return narrower::template of_lanes<Careful>(narrower::template better<Careful>(halves[0], halves[1]));
    }
  }

  static INGOT_FN values fold(const T* run, int count, auto join) {
    values all = load(run + count - N);
    int at = 0;
    for (; at + 4 * N < count; at += 4 * N) {
      all = join(all, join(join(load(run + at), load(run + at + N)),
                           join(load(run + at + 2 * N), load(run + at + 3 * N))));
    }
    for (; at + N < count; at += N) all = join(all, load(run + at));
    return all;
  }

  /// The run is not empty.
  static INGOT_FN T of_run(const T* run, int count) {
    if constexpr (N > 1) {
      if (count < N) return narrower::of_run(run, count);
    }
    if constexpr (kernel::is_float<T> && !SkipsNan) {
      // A lane with a NaN has one for its sum, and is made to win as an infinity.
      const T unbeaten = Greatest ? kernel::infinity<T>() : -kernel::infinity<T>();
      const values sums = fold(run, count, [](values a, values b) { return a + b; });
      const values best = fold(run, count, [](values a, values b) { return better<false>(a, b); });
      // NOLINTNEXTLINE(misc-redundant-expression)
      if (const T found = of_lanes(sums == sums ? best : values{} + unbeaten); found != unbeaten)
        return found;
    }
    return of_lanes<kernel::is_float<T>>(
        fold(run, count, [](values a, values b) { return better<kernel::is_float<T>>(a, b); }));
  }

  /// The places of a whole vector of bytes would not fit in one.
  static INGOT_FN int place_of(T best, const T* run, int count) requires(N * sizeof(place) > vector_bytes) {
    return narrower::place_of(best, run, count);
  }

  /// Where the run's extreme first is. It has fewer than 2^15 values.
  static INGOT_FN int place_of(T best, const T* run, int count) requires(N * sizeof(place) <= vector_bytes) {
    if constexpr (N > 1) {
      if (count < N) return narrower::place_of(best, run, count);
    }
    using least = extremes<place, false, false, N>;
    using places = typename least::values;
    places lane{};
    INGOT_UNROLL
    for (int i = 0; i < N; ++i) lane[i] = static_cast<place>(i);
    places found = places{} + static_cast<place>(count);
    const auto search = [&](auto matches) {
      const auto look = [&](int at) {
        found =
            __builtin_convertvector(matches(load(run + at)), places) ? lane + static_cast<place>(at) : found;
      };
      // From the end, so that an earlier match replaces a later one.
      for (int at = count - N; at > 0; at -= N) look(at);
      look(0);
    };
    if (best == best) {  // NOLINT(misc-redundant-expression)
      search([&](values x) { return x == best; });
    } else {
      search([](values x) { return x != x; });  // NOLINT(misc-redundant-expression)
    }
    return static_cast<int>(least::of_lanes(found));
  }
};

}  // namespace ingot::detail::host::INGOT_ISA
