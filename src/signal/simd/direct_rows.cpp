#include "signal/direct_rows.hpp"

#include "fusion/cpu/simd/vector.hpp"

namespace ingot::detail::convolution {
namespace {

using namespace kernel;
using namespace kernel::signal;
using host::INGOT_ISA::vector_bytes;

/// The sums of neighbouring outputs. Complex samples are scaled by each part of a tap apart, as plain reals.
template <class T, class Part, int Vectors>
struct tile {
  using vector = typename host::INGOT_ISA::vector_of<Part>::type;
  static constexpr int parts = kernel::is_complex<T> ? 2 : 1;
  static constexpr int lanes = vector_bytes / sizeof(T);
  static constexpr i64 width = i64{Vectors} * lanes;

  vector sums[parts][Vectors] = {};

  INGOT_FN void add(const T* samples, const T* taps, i64 count) {
    for (i64 b = 0; b < count; ++b) {
      const auto tap = algorithm::load<pack<Part, parts>>(taps + b);
      INGOT_UNROLL
      for (i64 v = 0; v < Vectors; ++v) {
        const auto values = algorithm::load<vector>(samples + b + v * lanes);
        INGOT_UNROLL
        for (int part = 0; part < parts; ++part) sums[part][v] += values * tap.at[part];
      }
    }
  }

  INGOT_FN void move_into(tile& totals) {
    for (int part = 0; part < parts; ++part) {
      for (int v = 0; v < Vectors; ++v) totals.sums[part][v] += sums[part][v];
    }
    *this = {};
  }

  INGOT_FN void store(T* to) const {
    INGOT_UNROLL
    for (i64 v = 0; v < Vectors; ++v) {
      vector values = sums[0][v];
      if constexpr (parts == 2) {
        INGOT_UNROLL
        for (int i = 0; i < 2 * lanes; ++i) values[i] += i % 2 == 0 ? -sums[1][v][i + 1] : sums[1][v][i - 1];
      }
      algorithm::store(to + v * lanes, values);
    }
  }
};

/// Outputs from x on, as far as `end` or the tile's width.
template <class Tile, bool InParts, class T>
INGOT_FN void make_tile(const sums& work, i64 item, i64 y, i64 x, i64 end, T* padded) {
  const bool is_inside = work.columns.is_inside(x, Tile::width);
  const i64 first_tap = work.columns.first_tap(x + Tile::width - 1);
  const i64 taps = work.columns.end_tap(x) - first_tap;
  const i64 start = x + work.columns.shift + first_tap;
  Tile totals;
  Tile part;
  i64 terms = 0;
  for (i64 a = work.rows.first_tap(y); a < work.rows.end_tap(y); ++a) {
    const T* samples = work.signals.at<T>(item) + (y + a + work.rows.shift) * work.columns.samples + start;
    if (!is_inside) {
      const i64 from = greater<i64>(-start, 0);
      const i64 to = lesser(work.columns.samples - start, taps + Tile::width - 1);
      __builtin_memset(padded, 0, (taps + Tile::width - 1) * sizeof(T));
      __builtin_memcpy(padded + from, samples + from, (to - from) * sizeof(T));
      samples = padded;
    }
    const T* const weights = work.taps.at<T>(item) + a * work.columns.taps + first_tap;
    if constexpr (!InParts) totals.add(samples, weights, taps);
    for (i64 b = 0; InParts && b < taps; b += taps_in_part) {
      part.add(samples + b, weights + b, lesser(taps - b, taps_in_part));
      terms += taps - b;
      if (terms < taps_in_part) continue;
      part.move_into(totals);
      terms = 0;
    }
  }
  if constexpr (InParts) part.move_into(totals);
  T* const to = work.output<T>(item, y, x);
  if (is_inside && x + Tile::width <= end) return totals.store(to);
  totals.store(padded);
  for (i64 i = 0; i < lesser(Tile::width, end - x); ++i)
    to[i] = has_nan(padded[i]) ? work.exactly<T>(item, y, x + i) : padded[i];
}

template <class T, class Part, bool InParts>
void make_tiles(const sums& given, i64 item, i64 y, i64 x, i64 end, T* padded) {
  using wide = tile<T, Part, kernel::is_complex<T> ? 4 : 8>;
  using narrow = tile<T, Part, 2>;
  const sums work = given;
  for (; x + wide::width <= end; x += wide::width) make_tile<wide, InParts>(work, item, y, x, end, padded);
  for (; x < end; x += narrow::width) make_tile<narrow, InParts>(work, item, y, x, end, padded);
}

template <class T, class Part = T>
void make_row(const sums& work, i64 item, i64 y, i64 first, i64 end, void* padded) {
  if constexpr (is_float<Part>) {
    if (work.rows.taps * work.columns.taps > short_filter)
      return make_tiles<T, Part, true>(work, item, y, first, end, static_cast<T*>(padded));
  }
  make_tiles<T, Part, false>(work, item, y, first, end, static_cast<T*>(padded));
}

}  // namespace

row_kernel* INGOT_ISA::find_row_kernel(dtype type) {
  switch (type) {
    case float32: return make_row<f32>;
    case float64: return make_row<f64>;
    case complex64: return make_row<c64, f32>;
    case complex128: return make_row<c128, f64>;
    default: return itemsize(type) == 4 ? make_row<u32> : make_row<u64>;
  }
}

}  // namespace ingot::detail::convolution
