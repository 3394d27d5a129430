#include <ostream>

#include "core/fail.hpp"
#include "ingot/io.hpp"
#include "solve.hpp"

namespace ingot::cli {
namespace {

std::string duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

std::string describe_method(const sparse::solve_report& report) {
  if (!report.scheme.empty()) {
    return fmt::format("{} on {}: {} iterations of {}", to_string(report.method), report.device,
                       report.iterations, report.scheme);
  }
  std::string text = fmt::format("{} by {} on {}, {} ordering, fill {:.1f}", to_string(report.method),
                                 report.library, report.device, to_string(report.ordering), report.fill);
  if (report.rank) text += fmt::format(", rank {}", *report.rank);
  return text;
}

std::string describe_preparation(const sparse::solve_report& report) {
  if (!report.scheme.empty()) return "set up " + duration(report.factor_seconds);
  return fmt::format("analyse {}, factor {}", duration(report.analysis_seconds),
                     duration(report.factor_seconds));
}

}  // namespace

void print_text(const solve_request& request, const solve_outcome& outcome, std::ostream& out) {
  const auto line = [&](std::string_view label, std::string_view text) {
    out << fmt::format("{:<10}{}\n", label, text);
  };
  if (!outcome.matrix) return;
  const auto& [header, stored, nonzero, norm] = *outcome.matrix;
  line("matrix",
       fmt::format("{} x {}, {} {}, {} entries ({} nonzero), Frobenius norm {:.6g}", header.rows, header.cols,
                   to_string(header.field), to_string(header.symmetry), stored, nonzero, norm));
  if (!outcome.result) return;
  const auto& [x, report, residual, distance_from_ones] = *outcome.result;
  line("b", request.rhs_path.value_or("A times ones"));
  line("method", describe_method(report));
  for (const std::string& note : report.notes) line("note", note);
  line("time", fmt::format("{}: read {}, {}, solve {}{}", duration(outcome.total_seconds),
                           duration(outcome.read_seconds), describe_preparation(report),
                           duration(report.solve_seconds),
                           outcome.write_seconds > 0 ? ", write " + duration(outcome.write_seconds) : ""));
  line("residual",
       fmt::format("|b - A x| / |b| = {:.2e}, |b - A x| = {:.2e}", residual.relative, residual.absolute));
  line("backward", fmt::format("{:.2e} normwise, {:.2e} componentwise, refinement steps: {}",
                               report.backward_error, report.componentwise_error, report.refinement_steps));
  if (distance_from_ones) line("forward", fmt::format("max |x - 1| = {:.2e}", *distance_from_ones));
  if (outcome.failure) return;
  line("x", fmt::format("{} {}, {}", x.dtype(), x.shape(),
                        request.output_path ? "written to " + *request.output_path : "not saved (use -o)"));
  constexpr std::int64_t most_shown = 20;
  if (!request.output_path && x.size() <= most_shown) out << x << '\n';
}

}  // namespace ingot::cli
