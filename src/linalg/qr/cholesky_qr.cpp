#include "linalg/qr/cholesky_qr.hpp"

#include <cmath>

#include "core/recorder.hpp"
#include "ingot/blas.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/manipulation.hpp"
#include "linalg/qr/blocks.hpp"

// Each pass factors the Gram matrix of the basis as R* R, and divides the basis by R. A pass loses
// orthogonality as the square of the basis's condition, so the last one must start from a basis that is
// nearly orthogonal. Those before it add a shift to the diagonal: it keeps the Gram matrix definite, and
// lowers the condition by about its square root (Fukaya and others, "Shifted Cholesky QR", 2020).
namespace ingot::detail::dense::qr {
namespace {

/// Enough to rescale, and then to bring a condition of 1 / epsilon down.
constexpr int max_passes = 7;
/// How far from 1 the eigenvalues of the last Gram matrix may lie. Its condition is then at most 4.
constexpr double max_distance = 0.6;
/// Multiplying by inverse(R) is quicker than solving, but its error grows with that inverse's column norms.
constexpr double max_growth_for_product = 8;

/// The Gram matrix of a basis, with the columns scaled to norm 1.
struct scaled_gram {
  array matrix;
  /// A row of the columns' norms.
  array norms;
  /// For each column, whether its sum of squares is safe from overflow and underflow.
  array in_range;
};

scaled_gram gram_of(const array& basis) {
  const std::int64_t n = basis.shape(-1);
  const array upper = zeros(batched(batch_shape(basis), {n, n}), basis.dtype(), basis.device());
  blas::herk(1, adjoint_of(basis), 0, upper, {.triangle = triangle::upper});
  const array squares = expand_dims(real(diagonal(upper)), -2);
  const double limit = real_type(basis.dtype()) == float32 ? 0x1p80 : 0x1p900;
  const array norms = eval(sqrt(squares));
  const array above = expand_dims(arange(n, int32, basis.device()), -1) <= arange(n, int32, basis.device());
  return {eval(where(above, upper, adjoint_of(upper)) / (matrix_transpose(norms) * norms)), norms,
          squares > 1 / limit && squares < limit};
}

/// For each matrix, whether the 2-norm of gram - I is within max_distance. The Frobenius norm of its fourth
/// power bounds it closely.
array is_near_identity(const array& gram, const array& identity) {
  const array difference = eval(gram - identity);
  const array second = matmul(difference, difference);
  return eval(sum(squared_modulus(matmul(second, second)), {.axis = {-2, -1}, .keepdims = true}) <=
              std::pow(max_distance, 8));
}

enum class verdict : std::uint8_t { last, multiply, solve, broke_down, out_of_range };

/// The Gram matrix is r* r, less any shift.
struct pass {
  array r;
  array inverse;
  /// The worst over the batch.
  verdict next;
};

pass factor_gram(const array& basis) {
  const std::int64_t n = basis.shape(-1);
  const scaled_gram gram = gram_of(basis);
  const array identity = eye(n, basis.dtype(), basis.device());
  const array near = is_near_identity(gram.matrix, identity);
  // Well above the 2-norm of the Gram matrix's rounding errors.
  const double shift = 128 * std::sqrt(static_cast<double>(n)) * epsilon_for(basis.dtype());
  array codes;
  const array r = linalg::cholesky(where(near, gram.matrix, gram.matrix + shift * identity),
                                   {.upper = true, .status = &codes});
  const array inverse = identities(basis, n, n);
  blas::trsm(1, r, inverse, {.triangle = triangle::upper});

  const array growth = sum(squared_modulus(inverse), {.axis = -2, .keepdims = true});
  const array held = reshape(codes, near.shape()) == 0 && growth < 4 / shift;
  const auto code = [](verdict which) { return static_cast<int>(which); };
  const array onward = where(growth <= max_growth_for_product * max_growth_for_product,
                             where(near, code(verdict::last), code(verdict::multiply)), code(verdict::solve));
  const array verdicts =
      where(gram.in_range, where(held, onward, code(verdict::broke_down)), code(verdict::out_of_range));
  return {eval(triu(r * gram.norms)), eval(triu(inverse / matrix_transpose(gram.norms))),
          static_cast<verdict>(max(verdicts).item<int>())};
}

}  // namespace

bool suits_cholesky_qr(const array& a) {
  if (recorder::active() != nullptr) return false;
  const std::int64_t m = a.shape(-2);
  const std::int64_t n = a.shape(-1);
  return a.size() > 0 && m >= 8 * n && m >= 1024 && m * n >= 1 << 15;
}

std::optional<thin_factors> cholesky_qr(const array& a) {
  array basis = eval(a);
  std::optional<array> r;
  for (int passes = 0; passes < max_passes; ++passes) {
    const pass step = factor_gram(basis);
    if (step.next == verdict::broke_down) break;
    if (step.next == verdict::out_of_range) {
      if (passes > 0) break;
      const array scales = column_scales(a);
      basis = eval(a / scales);
      r = eye(a.shape(-1), a.dtype(), a.device()) * scales;
      continue;
    }
    r = r ? matmul(step.r, *r) : step.r;
    if (step.next == verdict::last) return thin_factors{basis, step.inverse, *r};
    if (step.next == verdict::multiply) {
      basis = matmul(basis, step.inverse);
    } else {
      if (passes == 0) basis = basis.copy();
      blas::trsm(1, step.r, basis, {.side = side::right, .triangle = triangle::upper});
    }
  }
  return std::nullopt;
}

}  // namespace ingot::detail::dense::qr
