#pragma once

#include "fusion/kernel/complex_ops.hpp"
#include "fusion/kernel/convert.hpp"

namespace ingot::kernel::dense {

/// Turns LAPACK's row exchanges into a permutation and its sign. Each index follows one row back through
/// them, so that no thread waits on memory for each exchange.
template <class Index>
struct order_of_exchanges {
  static constexpr const char* source = "linalg/kernel/factor_pivots.hpp";

  const Index* exchanges;
  i32* order;
  i8* sign;
  i32 rows;
  i32 steps;

  INGOT_FN i32 partner(i64 item, i32 k) const {
    // A search among NaNs may have named no row.
    return op::minimum(op::maximum(static_cast<i32>(exchanges[item * steps + k]) - 1, k), rows - 1);
  }

  /// The CPU's form, which makes the exchanges in turn.
  INGOT_FN void exchange_all(i64 item) const {
    i32* const own = order + item * rows;
    for (i32 row = 0; row < rows; ++row) own[row] = row;
    bool odd = false;
    for (i32 k = 0; k < steps; ++k) {
      const i32 other = partner(item, k);
      const i32 moved = own[other];
      own[other] = own[k];
      own[k] = moved;
      odd = odd != (other != k);
    }
    sign[item] = odd ? -1 : 1;
  }

  /// The GPU's, which follows one row back through them.
  INGOT_FN void operator()(i64 index) const {
    const i64 item = index / rows;
    const i32 row = static_cast<i32>(index - item * rows);
    i32 place = row;
    bool odd = false;
    for (i32 k = op::minimum(row, steps - 1); k >= 0; --k) {
      const i32 other = partner(item, k);
      place = place == k ? other : (place == other ? k : place);
      odd = odd != (other != k);
    }
    order[index] = place;
    if (row == rows - 1) sign[item] = odd ? -1 : 1;
  }
};

/// The product of each item's terms. It is kept in double precision as a fraction and a power of two, so
/// nothing overflows on the way. Either `product` is null, or the other two results are.
template <class T, class Real>
struct product_of_terms {
  static constexpr const char* source = "linalg/kernel/factor_pivots.hpp";
  using wide = choose<is_complex<T>, c128, f64>;

  const T* terms;
  T* product;
  T* sign;
  Real* logarithm;
  i64 length;

  INGOT_FN static wide scaled(wide x, int exponent) {
    if constexpr (is_complex<T>) {
      return {::ldexp(x.re, exponent), ::ldexp(x.im, exponent)};
    } else {
      return ::ldexp(x, exponent);
    }
  }

  /// Moves x's exponent out, if two such numbers might not multiply safely.
  INGOT_FN static wide tamed(wide x, i64& exponent) {
    const f64 size = op::maximum(op::abs(op::real(x)), op::abs(op::imag(x)));
    if ((size > 0x1p-500 && size < 0x1p500) || !is_finite(size)) return x;
    int own = 0;
    ::frexp(size, &own);
    exponent += own;
    return scaled(x, -own);
  }

  INGOT_FN void operator()(i64 item) const {
    wide fraction = convert<wide>(1.0);
    i64 exponent = 0;
    for (i64 i = 0; i < length; ++i) {
      const wide term = tamed(convert<wide>(terms[item * length + i]), exponent);
      fraction = tamed(op::multiply(fraction, term), exponent);
    }
    const f64 size = op::abs(fraction);
    if (product != nullptr) {
      const int bounded = static_cast<int>(op::minimum(op::maximum(exponent, i64{-4096}), i64{4096}));
      product[item] = size == 0 ? T{} : convert<T>(scaled(fraction, bounded));
      return;
    }
    constexpr f64 log_of_two = 0.693147180559945309417;
    logarithm[item] = static_cast<Real>(::log(size) + log_of_two * static_cast<f64>(exponent));
    if constexpr (is_complex<T>) {
      sign[item] = size == 0 ? T{} : convert<T>(wide{fraction.re / size, fraction.im / size});
    } else {
      sign[item] = static_cast<T>(size > 0 ? libm::copysign(1.0, fraction) : size);
    }
  }
};

}  // namespace ingot::kernel::dense
