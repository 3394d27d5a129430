#pragma once

#include "bench/harness/distributed_sizes.hpp"
#include "bench/harness/type_named.hpp"
#include "ingot/ingot.hpp"

// Ingot's dense cases, on any grid.
namespace bench::spread {

namespace ig = ingot;
namespace dist = ingot::distributed;

using timer = std::function<double(const std::function<void()>&)>;

inline dist::matrix decaying(const dist::grid& over, const dense_case& work) {
  return dist::from_function(
      {work.order, work.order}, type_named(work.type), over,
      [](const ig::array& i, const ig::array& j) { return 1.0 / (1.0 + ig::abs(i - j)); },
      {.block = {work.block, work.block}});
}

/// Times the factorisation and one solve, whose answer is the first column of the identity.
template <class Factorization>
figure time_solve(const dist::grid& over, const dense_case& work, const timer& seconds) {
  return median_of_runs([&] {
    const dist::matrix a = decaying(over, work);
    dist::matrix x = dist::copy(a(ig::slice(), ig::slice(1)));
    ig::synchronize();
    const double time = seconds([&] { x = Factorization(a, {.overwrite = true}).solve(x); });
    expect_near(ig::sum(ig::abs(dist::gather(x))).item<double>(), 1, work.tolerance());
    return time;
  });
}

inline figure time_eigh(const dist::grid& over, const dense_case& work, const timer& seconds) {
  return median_of_runs([&] {
    const dist::matrix a = decaying(over, work);
    ig::array values;
    ig::synchronize();
    const double time = seconds([&] { values = dist::eigh(a, {.overwrite = true}).eigenvalues; });
    expect_near(ig::mean(values).item<double>(), 1, work.tolerance());
    return time;
  });
}

inline figure time_product(const dist::grid& over, const dense_case& work, const timer& seconds) {
  const dist::matrix a = decaying(over, work);
  return median_of_runs([&] {
    dist::matrix square = a;
    const double time = seconds([&] { square = dist::matmul(a, a); });
    const ig::array column = ig::abs(dist::gather(a(ig::slice(), ig::slice(1))));
    expect_near(ig::abs(dist::gather(square(ig::slice(1), ig::slice(1)))).item<double>(),
                ig::sum(column * column).item<double>(), work.tolerance() / 1000);
    return time;
  });
}

inline figure time_dense(const dist::grid& over, const std::string& name, const timer& seconds) {
  const dense_case work(name);
  if (work.routine == "lu") return time_solve<dist::lu_factorization>(over, work, seconds);
  if (work.routine == "cholesky") return time_solve<dist::cholesky_factorization>(over, work, seconds);
  return work.routine == "eigh" ? time_eigh(over, work, seconds) : time_product(over, work, seconds);
}

}  // namespace bench::spread
