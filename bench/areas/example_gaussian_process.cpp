#include "bench/harness/workload.hpp"
#include "examples/gaussian_process/gaussian_process.hpp"

namespace bench {
namespace {

/// From points on the device to the likelihood, and the means and variances, on the host.
figure time_regression(std::int64_t readings, std::int64_t places, std::int64_t dimensions, ig::dtype type) {
  if (!ig::default_device().is_gpu()) readings /= 8, places /= 8;
  const gaussian_process::prior belief{.length = 0.25 * static_cast<double>(dimensions), .noise = 0.1};
  const auto surface = [](const ig::array& x) { return ig::sin(6 * ig::mean(x, {.axis = 1})); };
  const ig::array points = uniform({readings, dimensions}, type);
  const ig::array values = ig::eval(surface(points) + belief.noise * draws().normal({readings}, type));
  const ig::array wanted = uniform({places, dimensions}, type);
  double likelihood = 0;
  return measure({.call =
                      [&] {
                        const gaussian_process::posterior fit(belief, points, values);
                        const gaussian_process::prediction found = fit.at(wanted);
                        likelihood = fit.log_likelihood();
                        return ig::stack({found.mean, found.variance}).to(ig::cpu);
                      },
                  .check =
                      [&](const ig::array& found) {
                        const gaussian_process::posterior exact(belief, points.astype(ig::float64),
                                                                values.astype(ig::float64));
                        const gaussian_process::prediction expected = exact.at(wanted.astype(ig::float64));
                        const auto worst = [&](int row, const ig::array& x) {
                          return ig::max(ig::abs(found(row).to(x.device()) - x)).item<double>();
                        };
                        expect_near(likelihood, exact.log_likelihood(), 1e-3);
                        expect_near(worst(0, expected.mean), 0, 5e-3);
                        expect_near(worst(1, expected.variance), 0, 2e-5);
                      }});
}

const cases regression{
    {"E4", [] { return time_regression(16384, 16384, 2, ig::float32); }},
    {"E4.small", [] { return time_regression(3000, 1000, 3, ig::float32); }},
    {"E4.other", [] { return time_regression(25000, 5000, 8, ig::float32); }},
    {"E4.float64", [] { return time_regression(16384, 16384, 2, ig::float64); }},
};

}  // namespace
}  // namespace bench
