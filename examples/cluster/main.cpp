// Two problems that no one rank ever holds whole.
#include <cstdio>
#include <ingot/ingot.hpp>
#include <ingot/mpi.hpp>

namespace ig = ingot;
namespace dist = ingot::distributed;

/// Interpolates a sine with Matern kernels, and returns the greatest error midway between the samples.
double interpolate(const dist::grid& ranks, std::int64_t n) {
  const double spacing = 1.0 / static_cast<double>(n);
  const auto kernels = [&](double shift) {
    return dist::from_function({n, n}, ig::float64, ranks, [&](const ig::array& i, const ig::array& j) {
      const ig::array distance = ig::abs(i + shift - j) / 20;
      return (1 + distance) * ig::exp(-distance);
    });
  };
  const ig::array places = ig::arange(n, ig::float64, ig::cpu) * spacing;
  const dist::matrix samples = dist::scatter(ig::sinpi(2 * places), ranks);
  const dist::matrix weights = dist::cholesky_factor(kernels(0), {.overwrite = true}).solve(samples);
  const ig::array midway = dist::gather(dist::matmul(kernels(0.5), weights));
  return ig::max(ig::abs(midway - ig::sinpi(2 * places + spacing))(ig::slice(n - 1))).item<double>();
}

/// The heat in a plate with cold edges. Each rank has a strip of it.
dist::krylov_solution heat_plate(const dist::grid& ranks, std::int64_t side) {
  const std::int64_t count = std::int64_t{ranks.rows()} * ranks.columns();
  const std::int64_t first = side * ranks.rank() / count;
  const std::int64_t lines = side * (ranks.rank() + 1) / count - first;
  const auto strip = [&](std::initializer_list<double> values, const std::vector<std::int64_t>& offsets) {
    std::vector<ig::array> diagonals;
    for (const double value : values) diagonals.push_back(ig::asarray(value));
    return ig::sparse::diags({lines, side}, diagonals, offsets);
  };
  const dist::sparse_matrix a(
      ig::sparse::kron(strip({1}, {first}), ig::sparse::poisson({side})) +
          ig::sparse::kron(strip({-1, 2, -1}, {first - 1, first, first + 1}), ig::sparse::identity(side)),
      ranks);
  return dist::cg(a, ig::ones({lines * side}));
}

int main(int argc, char** argv) try {
  if (argc > 1) {
    std::puts(
        "Usage: mpirun -n RANKS ingot_example_cluster\n"
        "Solves a dense and a sparse system that are spread over the ranks, and checks both.");
    return argv[1] == std::string_view("--help") || argv[1] == std::string_view("-h") ? 0 : 2;
  }
  const dist::grid ranks = dist::mpi_grid();
  const double error = interpolate(ranks, 1500);
  const dist::krylov_report heat = heat_plate(ranks, 300).report;
  if (ranks.rank() == 0) {
    std::printf("On %d x %d ranks\n", ranks.rows(), ranks.columns());
    std::printf("  interpolation: the error is at most %.1e\n", error);
    std::printf("  heat: %d iterations, to a residual of %.1e\n", heat.iterations, heat.relative_residual);
  }
  return error < 1e-4 && heat.relative_residual <= 1e-8 ? 0 : 1;
} catch (const ig::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
