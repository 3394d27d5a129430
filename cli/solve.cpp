#include "solve.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <ostream>

#include "arguments.hpp"
#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "ingot/ingot.hpp"
#include "operand_files.hpp"
#include "progress.hpp"

namespace ingot::cli {
namespace {

using detail::fail;

constexpr std::string_view operation = "solve";

/// Below this many entries the CPU has finished before a GPU and its libraries have started.
constexpr std::int64_t fewest_entries_for_gpu = 500'000;

void check_output(const solve_request& request) {
  const std::string& path = *request.output_path;
  check_array_ending(path);
  detail::check_writable(operation, path);
  for (const std::string& input : {request.matrix_path, request.rhs_path.value_or("")}) {
    if (std::error_code absent; std::filesystem::equivalent(path, input, absent)) {
      fail<value_error>(operation, "the output '{}' is one of the inputs", path);
    }
  }
}

device best_device(const sparse::matrix& a) {
  // QR runs on the host wherever the matrix is.
  const bool gains = a.rows() == a.cols() && a.nnz() >= fewest_entries_for_gpu;
  return gains && gpu_count() > 0 ? gpu() : cpu;
}

void check_finite(const array& values, const std::string& path) {
  if (!all(isfinite(values))) fail<value_error>(operation, "'{}' holds a NaN or an infinity", path);
}

array read_right_side(const std::string& path, std::int64_t rows) {
  const array b = read_array(path);
  if ((b.ndim() != 1 && b.ndim() != 2) || b.shape(0) != rows) {
    fail<shape_error>(operation, "'{}' has shape {}, but the matrix needs a vector or columns of length {}",
                      path, b.shape(), rows);
  }
  check_finite(b, path);
  return b.astype(is_complex(b.dtype()) ? complex128 : float64);
}

/// A file lists nothing of an empty column, yet x needs an element for it.
void check_columns(const sparse::file_header& header) {
  const std::int64_t limit = sparse::read_options().max_unlisted;
  if (header.cols - limit > header.entries) {
    fail<size_error>(operation, "{} columns for {} entries is past the limit of {} empty columns",
                     header.cols, header.entries, limit);
  }
}

/// The solver's own tolerance comes first, since a looser one would only stop its refinement early. What it
/// refuses, such as a singular system that is not quite consistent, may still be within the user's.
sparse::solution solve_within(std::optional<double> rtol, const sparse::matrix& a, const array& b,
                              sparse::solve_options options) {
  try {
    return sparse::solve(a, b, options);
  } catch (const error& refusal) {
    if (!rtol || (refusal.code() != error_code::singular && refusal.code() != error_code::convergence)) throw;
    options.rtol = rtol;
    sparse::solution looser = sparse::solve(a, b, options);
    looser.report.notes.push_back(
        fmt::format("only --rtol allowed an answer; without it, {}", refusal.what()));
    return looser;
  }
}

true_residual residual_of(const sparse::matrix& a, const array& x, const array& b) {
  const auto norms = [](const array& columns) {
    return linalg::vector_norm(columns, {.axis = 0}).to_vector<double>();
  };
  const std::vector<double> misses = norms(b - matmul(a, x));
  const std::vector<double> sizes = norms(b);
  true_residual worst;
  for (std::size_t column = 0; column < misses.size(); ++column) {
    if (!std::isfinite(misses[column])) fail<value_error>(operation, "the residual overflows float64");
    worst.absolute = std::max(worst.absolute, misses[column]);
    if (misses[column] > 0) worst.relative = std::max(worst.relative, misses[column] / sizes[column]);
  }
  return worst;
}

void check_tolerance(const solve_result& result, bool is_square, double rtol) {
  // Least squares leaves a residual that no x can remove, so there its backward error may stand in.
  const double reached =
      is_square ? result.residual.relative : std::min(result.residual.relative, result.report.backward_error);
  if (reached <= rtol) return;
  fail<convergence_error>(operation, "the {} is {:.3g}, which is over --rtol {}",
                          reached == result.residual.relative ? "relative residual" : "backward error",
                          reached, rtol);
}

/// Fills in the outcome as it goes, so that a failure leaves what was known by then.
void solve_into(solve_outcome& outcome, const solve_request& request) {
  progress_line progress;
  const sparse::solve_options options{.method = sparse::method_named(request.method),
                                      .progress = [&](std::string_view phase) { progress.enter(phase); }};
  if (request.output_path) check_output(request);
  const std::optional<device> named = named_device(request.device);
  // All but the solve itself is done on the CPU, where nothing needs compiling first.
  const device_scope on_host(cpu);

  progress.enter("read");
  const detail::stopwatch reading;
  const matrix_file file(request.matrix_path);
  const sparse::file_header& header = file.header();
  std::optional<array> given;
  if (request.rhs_path) given = read_right_side(*request.rhs_path, header.rows);
  const sparse::matrix a = file.read();
  outcome.read_seconds = reading.seconds();
  outcome.matrix = {header, a.nnz(), count_nonzero(a.values()).item<std::int64_t>(),
                    linalg::vector_norm(a.values()).item<double>()};
  check_finite(a.values(), request.matrix_path);
  check_columns(header);
  const array b = given ? *given : matmul(a, ones({a.cols()}, a.dtype()));

  progress.enter("start");
  const device where = named ? *named : best_device(a);
  const auto [x, report] = where == cpu ? solve_within(request.rtol, a, b, options)
                                        : solve_within(request.rtol, a.to(where), b.to(where), options);
  progress.enter("check");
  solve_result result{
      .x = where == cpu ? x : x.to(cpu), .report = report, .residual = {}, .distance_from_ones = {}};
  result.residual = residual_of(a, result.x, b);
  if (!given && x.size() > 0) result.distance_from_ones = max(abs(result.x - 1)).item<double>();
  outcome.result = result;
  if (request.rtol) check_tolerance(result, a.rows() == a.cols(), *request.rtol);

  if (!request.output_path) return;
  progress.enter("write");
  const detail::stopwatch writing;
  write_array(*request.output_path, result.x);
  outcome.write_seconds = writing.seconds();
}

}  // namespace

std::optional<failure> run_solve(const solve_request& request, std::ostream& out) {
  const detail::stopwatch clock;
  solve_outcome outcome;
  try {
    solve_into(outcome, request);
  } catch (const std::exception& thrown) {
    outcome.failure = failure_from(thrown);
  }
  outcome.total_seconds = clock.seconds();
  request.json ? print_json(request, outcome, out) : print_text(request, outcome, out);
  return outcome.failure;
}

}  // namespace ingot::cli
