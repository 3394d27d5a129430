#pragma once

#include "fusion/kernel/complex_ops.hpp"

// Mixes each four rows that lie a quarter of the matrix apart, as the parts of a quaternion that is
// multiplied by a random one of length 1. That is an orthogonal map, and as dense as a butterfly of two
// levels.
namespace ingot::kernel::blocked {

template <class T>
INGOT_FN T times_real(f64 a, T x) {
  if constexpr (is_complex<T>) {
    return {a * x.re, a * x.im};
  } else {
    return a * x;
  }
}

/// (w, x, y, z) becomes q (w, x, y, z).
template <class T>
INGOT_FN void turn(const pack<f64, 4>& q, T& w, T& x, T& y, T& z) {
  const auto mix = [&](f64 a, f64 b, f64 c, f64 d) {
    return op::add(op::add(times_real(a, w), times_real(b, x)), op::add(times_real(c, y), times_real(d, z)));
  };
  const auto [a, b, c, d] = q.at;
  const T turned[] = {mix(a, -b, -c, -d), mix(b, a, -d, c), mix(c, d, a, -b), mix(d, -c, b, a)};
  w = turned[0];
  x = turned[1];
  y = turned[2];
  z = turned[3];
}

/// A body for each quarter of the rows by each column, or by each quarter of the columns if they are mixed
/// too. Past its edges, the input is `*padding` times the identity if the columns are mixed, else 0.
template <class T, bool MixesColumns>
struct mixed_rows {
  static constexpr const char* source = "linalg/kernel/blocked_mixing.hpp";
  static constexpr int across = MixesColumns ? 4 : 1;

  const T* from;
  i64 row_stride;
  i64 column_stride;
  i64 rows;
  i64 columns;
  const f64* padding;
  const pack<f64, 4>* row_turns;
  const pack<f64, 4>* column_turns;
  /// Row-major.
  T* to;
  i64 quarter;

  INGOT_FN void operator()(i64 index) const {
    const i64 width = MixesColumns ? quarter : columns;
    T x[4][across];
    const auto for_each = [&](auto action) {
      INGOT_UNROLL
      for (int i = 0; i < 4; ++i) {
        INGOT_UNROLL
        for (int j = 0; j < across; ++j)
          action(x[i][j], index / width + i * quarter, index % width + j * quarter);
      }
    };
    for_each([&](T& value, i64 row, i64 column) {
      value = MixesColumns && row == column && row >= rows ? T{*padding} : T{};
      if (row < rows && column < columns) value = from[row * row_stride + column * column_stride];
    });
    INGOT_UNROLL
    for (int j = 0; j < across; ++j) turn(row_turns[index / width], x[0][j], x[1][j], x[2][j], x[3][j]);
    if constexpr (MixesColumns) {
      INGOT_UNROLL
      for (auto& row : x) turn(column_turns[index % width], row[0], row[1], row[2], row[3]);
    }
    for_each([&](T& value, i64 row, i64 column) { to[row * width * across + column] = value; });
  }
};

}  // namespace ingot::kernel::blocked
