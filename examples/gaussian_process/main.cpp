#include <cstdio>

#include "../picture.hpp"
#include "../program.hpp"
#include "gaussian_process.hpp"

namespace {

namespace ig = ingot;
using namespace gaussian_process;

constexpr const char* help = R"(Usage: ingot_example_gaussian_process [PICTURE.jpg]
Draws a landscape from a Gaussian process, and recovers it from noisy readings at scattered points.
The picture has the landscape, the estimate and its standard deviation.)";

bool survey(const example::paths& pictures) {
  constexpr std::int64_t readings = 1000;
  constexpr std::int64_t side = 48;
  constexpr prior truth{.length = 0.15, .noise = 0.1};
  ig::random::generator rng(7);
  const ig::array points = ig::eval(rng.uniform({readings, 2}));
  const ig::array line = ig::linspace(0, 1, side);
  const ig::array grid = ig::reshape(ig::stack(ig::meshgrid({line, line}), -1), {-1, 2});

  // One draw from the prior, at the points and on the grid together.
  const ig::array all = ig::concat({points, grid});
  const ig::array root = ig::linalg::cholesky(truth.covariance(all, all) + 1e-9 * ig::eye(all.shape(0)));
  const ig::array heights = ig::matmul(root, rng.normal({all.shape(0)}));
  const ig::array values = ig::eval(heights(ig::slice(readings)) + truth.noise * rng.normal({readings}));
  const ig::array landscape = heights(ig::slice(readings, ig::none));

  prior best = truth;
  double greatest = -ig::inf;
  for (const double length : {0.05, 0.1, 0.15, 0.25, 0.4}) {
    const double likelihood = posterior({length, truth.noise}, points, values).log_likelihood();
    std::printf("Length %.2f: log likelihood %.1f\n", length, likelihood);
    if (likelihood > greatest) greatest = likelihood, best.length = length;
  }

  const prediction found = posterior(best, points, values).at(grid);
  const ig::array deviation = ig::sqrt(found.variance);
  const auto error = ig::sqrt(ig::mean(ig::square(found.mean - landscape))).item<double>();
  const auto covered = ig::mean(ig::abs(found.mean - landscape) < 1.96 * deviation).item<double>();
  std::printf("The error is %.3f, and the 95%% interval holds %.1f%% of the landscape.\n", error,
              100 * covered);

  if (!pictures.empty()) {
    const auto panel = [](const ig::array& x, double low, double high) {
      return ig::image::resize(example::colours(ig::reshape(x, {side, side}), low, high),
                               {8 * side, 8 * side});
    };
    example::write_picture(
        pictures[0],
        ig::concat({panel(landscape, -3, 3), panel(found.mean, -3, 3), panel(deviation, 0, 0.2)}, 1));
  }
  return best.length == truth.length && error < truth.noise && std::abs(covered - 0.95) < 0.025;
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, help, survey); }
