#pragma once

#include "bench/harness/distributed_sizes.hpp"
#include "ingot/ingot.hpp"

// Ingot's dense cases, on any grid.
namespace bench::spread {

namespace ig = ingot;
namespace dist = ingot::distributed;

using timer = std::function<double(const std::function<void()>&)>;

inline dist::matrix decaying(const dist::grid& over, std::int64_t n) {
  return dist::from_function({n, n}, ig::float64, over, [](const ig::array& i, const ig::array& j) {
    return 1.0 / (1.0 + ig::abs(i - j));
  });
}

/// Times the factorisation and one solve, whose answer is the first column of the identity.
template <class Factorization>
figure time_solve(const dist::grid& over, std::int64_t n, const timer& seconds) {
  return median_of_runs([&] {
    const dist::matrix a = decaying(over, n);
    dist::matrix x = dist::copy(a(ig::slice(), ig::slice(1)));
    ig::synchronize();
    const double time = seconds([&] { x = Factorization(a, {.overwrite = true}).solve(x); });
    expect_near(ig::sum(ig::abs(dist::gather(x))).item<double>(), 1, 1e-9);
    return time;
  });
}

inline figure time_eigh(const dist::grid& over, std::int64_t n, const timer& seconds) {
  return median_of_runs([&] {
    const dist::matrix a = decaying(over, n);
    ig::array values;
    ig::synchronize();
    const double time = seconds([&] { values = dist::eigh(a, {.overwrite = true}).eigenvalues; });
    expect_near(ig::mean(values).item<double>(), 1, 1e-9);
    return time;
  });
}

}  // namespace bench::spread
