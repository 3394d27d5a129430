#include "direct/systems.hpp"

namespace ingot_test {

ig::sparse::matrix system_of(system_kind kind, ig::dtype type, std::int64_t order, std::uint64_t seed) {
  const bool mirrored = kind != system_kind::general && kind != system_kind::weak_diagonal;
  const host_matrix dominant =
      random_matrix(type, order, order, {.dominant = true, .hermitian = mirrored, .seed = seed});
  host_matrix a{type, order, order};
  for (auto [place, value] : dominant.entries) {
    const auto [i, j] = place;
    if (i == j && i % 3 == 0 && mirrored && kind != system_kind::definite) value = -value;
    if (i < j && kind == system_kind::complex_symmetric) value = std::conj(value);
    a.entries[{kind == system_kind::weak_diagonal ? (i + 1) % order : i, j}] = value;
  }
  return upload(a);
}

ig::sparse::matrix small_matrix(std::int64_t cols, const std::vector<double>& values) {
  return ig::sparse::from_dense(ig::reshape(ig::asarray(values), {-1, cols}));
}

ig::sparse::matrix floating_grid(std::int64_t side, bool random_weights) {
  std::mt19937_64 random(side);
  host_matrix a{ig::float64, side * side, side * side};
  const auto join = [&](std::int64_t i, std::int64_t j) {
    const number weight = random_weights ? std::uniform_real_distribution(0.1, 1.0)(random) : 1;
    for (const auto& [p, q] : {std::pair(i, j), std::pair(j, i)}) {
      a.entries[{p, q}] = -weight;
      a.entries[{p, p}] = round_to(ig::float64, a.entries[{p, p}] + weight);
    }
  };
  for (std::int64_t i = 0; i < side * side; ++i) {
    if (i % side > 0) join(i, i - 1);
    if (i >= side) join(i, i - side);
  }
  return upload(a);
}

ig::array normals(const ig::dims& shape, ig::dtype type, std::uint64_t seed) {
  ig::random::generator random(seed);
  const ig::array re = random.normal(shape, ig::float64);
  if (!ig::is_complex(type)) return re.astype(type).copy();
  return (re + random.normal(shape, ig::float64) * std::complex<double>(0, 1)).astype(type).copy();
}

true_errors errors_of(const ig::sparse::matrix& a, const ig::array& x, const ig::array& b) {
  const host_matrix matrix = download(a);
  const auto unknowns = x.to_vector<std::complex<double>>();
  const auto given = b.to_vector<std::complex<double>>();
  const std::int64_t sides = b.ndim() == 1 ? 1 : b.shape(1);
  true_errors worst;
  const auto raise = [](double& most, long double part, long double whole) {
    const auto error = static_cast<double>(part == 0 ? 0 : part / whole);
    most = std::isnan(error) ? infinity : std::max(most, error);
  };
  for (std::int64_t side = 0; side < sides; ++side) {
    long double matrix_norm = 0;
    long double x_norm = 0;
    long double b_norm = 0;
    long double residual_norm = 0;
    auto entry = matrix.entries.begin();
    for (std::int64_t i = 0; i < matrix.rows; ++i) {
      number left = given[i * sides + side];
      long double size = std::abs(left);
      long double row_sum = 0;
      b_norm = std::max(b_norm, size);
      for (; entry != matrix.entries.end() && entry->first.first == i; ++entry) {
        const number unknown = unknowns[entry->first.second * sides + side];
        left -= entry->second * unknown;
        size += std::abs(entry->second * unknown);
        row_sum += std::abs(entry->second);
        x_norm = std::max(x_norm, std::abs(unknown));
      }
      matrix_norm = std::max(matrix_norm, row_sum);
      residual_norm = std::isnan(size) ? size : std::max(residual_norm, std::abs(left));
      raise(worst.componentwise, std::abs(left), size);
    }
    raise(worst.normwise, residual_norm, matrix_norm * x_norm + b_norm);
  }
  return worst;
}

double distance(const ig::array& actual, const ig::array& expected) {
  if (actual.shape() != expected.shape()) return infinity;
  return (ig::max(ig::abs(actual - expected)) / ig::max(ig::abs(expected))).item<double>();
}

bool has_note(const ig::sparse::solve_report& report, std::string_view words) {
  return std::ranges::any_of(report.notes,
                             [&](const std::string& note) { return note.find(words) != note.npos; });
}

}  // namespace ingot_test
