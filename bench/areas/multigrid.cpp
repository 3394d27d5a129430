#include "bench/harness/multigrid_cases.hpp"
#include "bench/harness/workload.hpp"

// Multigrid's set-up and solve, from plain CSR on the device, with default options.
namespace bench {
namespace {

namespace sparse = ig::sparse;

class device_system {
 public:
  device_system(const multigrid_case& shape, int side) : kind_(shape.kind) {
    const grid_system host = model::assemble(shape.make(side));
    offsets_ = ig::asarray(host.offsets);
    columns_ = ig::asarray(host.columns);
    values_ = ig::asarray(host.values);
    b_ = ig::asarray(host.b);
    if (kind_ != multigrid_kind::with_modes) return;
    options_.near_null_space = ig::reshape(ig::asarray(model::rigid_body_modes(side)), {-1, 6});
    options_.block_size = 3;
  }

  /// A new one, which has kept nothing from earlier calls.
  sparse::matrix matrix() const {
    return sparse::from_csr({b_.size(), b_.size()}, offsets_, columns_, values_);
  }

  double matrix_bytes() const { return static_cast<double>(4 * offsets_.size() + 12 * values_.size()); }

  auto iterate(const sparse::matrix& a, const sparse::amg& levels) const {
    if (kind_ == multigrid_kind::unsymmetric)
      return sparse::gmres(a, b_, {.preconditioner = levels, .rtol = multigrid_rtol});
    return sparse::cg(a, b_, {.preconditioner = levels, .rtol = multigrid_rtol});
  }

  multigrid_run solve() const {
    multigrid_run run;
    sparse::matrix a;
    sparse::amg levels;
    ig::array x;
    ig::synchronize();
    run.setup_seconds = seconds_of([&] {
      a = matrix();
      levels = sparse::amg(a, options_);
      ig::synchronize();
    });
    run.solve_seconds = seconds_of([&] {
      const auto [solution, report] = iterate(a, levels);
      x = ig::eval(solution);
      run.iterations = report.iterations;
      ig::synchronize();
    });
    run.residual =
        (ig::linalg::vector_norm(b_ - ig::matmul(a, x)) / ig::linalg::vector_norm(b_)).item<double>();
    run.remark = fmt::format("{} levels, operator complexity {:.2f}", levels.report().levels.size(),
                             levels.report().operator_complexity);
    return run;
  }

 private:
  multigrid_kind kind_;
  ig::array offsets_;
  ig::array columns_;
  ig::array values_;
  ig::array b_;
  sparse::amg_options options_;
};

figure time_solve(const multigrid_case& shape) {
  const device_system problem(shape, ig::default_device().is_gpu() ? shape.gpu_side : shape.cpu_side);
  problem.solve();
  return median_run([&] { return problem.solve(); });
}

/// The most memory in use beside the matrix, b and x, over that of the matrix.
figure memory_of(bool solves) {
  const device_system problem(multigrid_cases[0], ig::default_device().is_gpu() ? 200 : 100);
  const sparse::matrix a = problem.matrix();
  const std::int64_t before = ig::memory_stats().bytes_in_use;
  const auto beside = [&](std::int64_t bytes) {
    return static_cast<double>(bytes - before) / problem.matrix_bytes();
  };
  ig::reset_peak_memory();
  const sparse::amg levels(a);
  ig::synchronize();
  const std::string detail =
      fmt::format("the hierarchy holds {:.2f}x", beside(ig::memory_stats().bytes_in_use));
  std::int64_t result = 0;
  if (solves) {
    ig::reset_peak_memory();
    result = 8 * problem.iterate(a, levels).x.size();
  }
  return {.value = beside(ig::memory_stats().peak_bytes_in_use - result), .detail = detail};
}

const all_multigrid_cases registered(time_solve);
const cases memory{
    {"MEM.multigrid.solve", [] { return memory_of(true); }},
    {"MEM.multigrid.setup", [] { return memory_of(false); }},
};

}  // namespace
}  // namespace bench
