#include <fmt/format.h>

#include <cmath>

#include "ingot/ingot.hpp"
#include "steps.hpp"

namespace ingot::cli {

void find_quantiles(report& out) {
  const std::int64_t count = default_device().is_gpu() ? 1 << 26 : 1 << 22;
  out.heading(fmt::format("Sort and quantiles: {} normal draws, float32", count));
  const array draws = eval(random::generator(7).normal({count}, float32));

  array ordered;
  out.time(count, "keys", [&] {
    ordered = array();  // so that each run reuses the memory of the last
    ordered = sort(draws);
  });

  // Kolmogorov's distance. A right generator and sort pass 2.2 for one seed in 8,000.
  constexpr double allowed_distance = 2.2;
  const array ranks = (arange(count) + 0.5) / count;
  const double distance = max(abs(ndtr(ordered.astype(float64)) - ranks)).item<double>() * std::sqrt(count);
  out.check(distance <= allowed_distance,
            fmt::format("the sorted draws are {:.2f} / sqrt(n) from the normal distribution (limit {})",
                        distance, allowed_distance));

  const std::int64_t rank = (count - 1) / 100;
  const auto selected = quantile(draws, 0.01, {.method = quantile_method::lower}).item<float>();
  const auto sorted = ordered(rank).item<float>();
  out.check(selected == sorted,
            fmt::format("the 1% quantile is {:.5f} by selection and {:.5f} by sorting", selected, sorted));
}

}  // namespace ingot::cli
