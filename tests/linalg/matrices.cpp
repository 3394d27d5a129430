#include "linalg/matrices.hpp"

namespace ingot_test {
namespace {

ig::array steps(std::int64_t count) { return ig::arange(count, ig::float64, ig::cpu); }

/// x / y, where 0 / 0 is 0.
ig::array share(const ig::array& x, const ig::array& y) { return ig::where(x == 0, 0, x / y); }

double order_of(const ig::array& x) {
  return static_cast<double>(std::max<std::int64_t>({x.shape(-2), x.shape(-1), 1}));
}

/// The largest along the last axis, or 0 if that is empty.
ig::array largest(const ig::array& x) {
  return x.shape(-1) == 0 ? ig::sum(x, {.axis = -1}) : ig::max(x, {.axis = -1});
}

ig::array column_sums(const ig::array& x) { return ig::sum(ig::abs(x), {.axis = -2}); }

}  // namespace

ig::array exact(const ig::array& x) {
  return ig::eval(x.to(ig::cpu).astype(ig::result_type(x.dtype(), ig::float64)));
}

ig::array placed(const ig::array& x, ig::dtype type) { return x.astype(type).to(ig::default_device()); }

ig::array gaussian(ig::dtype type, const ig::dims& shape, std::uint64_t seed) {
  const ig::device_scope on_cpu(ig::cpu);
  ig::random::generator rng(seed);
  const ig::array real = rng.normal(shape);
  return ig::eval(ig::is_complex(type) ? real + std::complex(0.0, 1.0) * rng.normal(shape) : real);
}

ig::array unitary(ig::dtype type, std::int64_t n, std::uint64_t seed) {
  const std::int64_t reflections = std::min<std::int64_t>(n, 16);
  const ig::array directions = gaussian(type, {reflections, n, 1}, seed);
  ig::array q = ig::eye(n, directions.dtype(), ig::cpu);
  for (std::int64_t i = 0; i < reflections; ++i) {
    const ig::array v = directions(i) / ig::linalg::vector_norm(directions(i));
    ig::blas::gemm(-2, ig::matmul(q, v), adjoint(v), 1, q);
  }
  return q;
}

ig::array geometric(std::int64_t count, double condition) {
  return ig::exp(steps(count) *
                 (-std::log(condition) / static_cast<double>(std::max<std::int64_t>(count - 1, 1))));
}

ig::array with_singular_values(ig::dtype type, std::int64_t m, std::int64_t n, const ig::array& values,
                               std::uint64_t seed) {
  // Reflections of a thin matrix, so that a tall one needs no square of its height.
  const auto columns = [&](std::int64_t length, std::uint64_t which) {
    ig::array q = ig::eye(length, values.size(), 0, ig::result_type(type, ig::float64), ig::cpu);
    if (length == values.size()) return unitary(type, length, which);
    for (std::uint64_t i = 0; i < 8; ++i) {
      const ig::array direction = gaussian(type, {length, 1}, which + 100 * i);
      const ig::array v = direction / ig::linalg::vector_norm(direction);
      ig::blas::gemm(-2, v, ig::matmul(adjoint(v), q), 1, q);
    }
    return q;
  };
  return ig::matmul(columns(m, 2 * seed) * values, adjoint(columns(n, 2 * seed + 1)));
}

ig::array with_eigenvalues(ig::dtype type, const ig::array& values, std::uint64_t seed) {
  const ig::array q = unitary(type, values.size(), seed);
  const ig::array a = ig::matmul(q * values, adjoint(q));
  return ig::eval((a + adjoint(a)) / 2);
}

ig::array wilkinson_growth(std::int64_t n) {
  const ig::array i = ig::expand_dims(steps(n), 1);
  const ig::array j = steps(n);
  return ig::where(i == j || j == n - 1, 1.0, ig::where(i > j, -1.0, ig::zeros_like(j)));
}

gallery hard_matrices(ig::dtype type, std::int64_t m, std::int64_t n, structure kind, bool with_singular) {
  const std::int64_t count = std::min(m, n);
  const double epsilon = epsilon_of(type);
  const ig::array place = steps(count);
  std::vector<ig::array> all;
  gallery result;
  const auto from = [&](const ig::array& values) {
    if (kind == structure::general) return with_singular_values(type, m, n, values, all.size());
    return with_eigenvalues(type, kind == structure::hermitian ? values * (1 - 2 * (place % 2)) : values,
                            all.size());
  };
  const auto add = [&](const char* name, const ig::array& a) {
    all.push_back(a);
    result.names.emplace_back(name);
  };
  const double worst =
      kind == structure::positive_definite ? 0.1 / (epsilon * std::max<double>(count, 1)) : 1 / epsilon;
  add("condition 1", from(geometric(count, 1)));
  add("condition 100", from(geometric(count, 100)));
  add("condition 1 / sqrt(epsilon)", from(geometric(count, 1 / std::sqrt(epsilon))));
  add("the worst condition", from(geometric(count, worst)));
  add("clustered", from(1 + 4 * epsilon * place));
  add("repeated", from(1 + ig::floor(place / 4)));
  add("one large", from(ig::where(place == 0, 1, ig::full_like(place, std::sqrt(epsilon)))));
  const double grade = 1 / std::sqrt(epsilon);
  add("graded", from(geometric(count, 10)) * ig::expand_dims(geometric(m, grade), 1) * geometric(n, grade));
  // LAPACK's own scales: its thresholds for overflow and underflow, over epsilon.
  const double small = static_cast<double>(limits_of(type).tiniest) / (4 * epsilon * epsilon);
  add("near overflow", from(geometric(count, 2)) / small);
  add("near underflow", from(geometric(count, 2)) * small);
  if (with_singular) {
    add("half rank", from(ig::where(2 * place < count - 1, geometric(count, 10), 0)));
    add("rank one", from((place == 0).astype(ig::float64)));
    add("zero", from(0 * place));
  }
  result.matrices = ig::eval(ig::stack(all));
  return result;
}

ig::array norm1(const ig::array& x) { return largest(column_sums(exact(x))); }

ig::array rebuild_ratio(const ig::array& a, const ig::array& rebuilt) {
  return share(norm1(exact(a) - exact(rebuilt)), norm1(a)) / (order_of(a) * epsilon_of(a.dtype()));
}

ig::array orthogonality_ratio(const ig::array& q) {
  const ig::array gram = ig::matmul(adjoint(exact(q)), exact(q));
  return norm1(gram - ig::eye(q.shape(-1), ig::float64, ig::cpu)) / (order_of(q) * epsilon_of(q.dtype()));
}

ig::array residual_ratio(const ig::array& a, const ig::array& x, const ig::array& b) {
  const ig::array residuals = column_sums(exact(b) - ig::matmul(exact(a), exact(x)));
  return largest(share(share(residuals, ig::expand_dims(norm1(a), -1)), column_sums(exact(x)))) /
         epsilon_of(a.dtype());
}

testing::AssertionResult acceptable(const ig::array& ratios, const std::vector<std::string>& names) {
  if (ig::all(ratios < ratio_limit).item<bool>()) return testing::AssertionSuccess();
  const auto worst = ig::argmax(ratios).item<std::size_t>();
  return testing::AssertionFailure() << "the ratio is " << ig::max(ratios).item<double>() << " for item "
                                     << worst << " " << (names.empty() ? "" : names[worst % names.size()]);
}

}  // namespace ingot_test
