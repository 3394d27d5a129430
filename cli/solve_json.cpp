#include <nlohmann/json.hpp>

#include <ostream>
#include <vector>

#include "solve.hpp"

namespace ingot::cli {
namespace {

using json = nlohmann::ordered_json;

template <class T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

json matrix_json(const std::string& path, const matrix_facts& facts) {
  return {{"file", path},
          {"rows", facts.header.rows},
          {"cols", facts.header.cols},
          {"format", to_string(facts.header.format)},
          {"field", to_string(facts.header.field)},
          {"symmetry", to_string(facts.header.symmetry)},
          {"stored_entries", facts.stored_entries},
          {"nonzero_entries", facts.nonzero_entries},
          {"frobenius_norm", facts.frobenius_norm}};
}

json result_json(const solve_request& request, const solve_outcome& outcome, const solve_result& result) {
  const sparse::solve_report& report = result.report;
  return {{"rhs", or_null(request.rhs_path)},
          {"method", to_string(report.method)},
          {"device", to_string(report.device)},
          {"library", report.library},
          {"scheme", report.scheme.empty() ? json() : json(report.scheme)},
          {"iterations", report.iterations},
          {"ordering", to_string(report.ordering)},
          {"fill", report.fill},
          {"rank", or_null(report.rank)},
          {"refinement_steps", report.refinement_steps},
          {"notes", report.notes},
          {"seconds",
           {{"read", outcome.read_seconds},
            {"analyse", report.analysis_seconds},
            {"factor", report.factor_seconds},
            {"solve", report.solve_seconds},
            {"write", outcome.write_seconds},
            {"total", outcome.total_seconds}}},
          {"rtol", or_null(request.rtol)},
          {"residual", result.residual.absolute},
          {"relative_residual", result.residual.relative},
          {"backward_error", report.backward_error},
          {"componentwise_error", report.componentwise_error},
          {"distance_from_ones", or_null(result.distance_from_ones)},
          {"solution",
           {{"file", outcome.failure ? json() : or_null(request.output_path)},
            {"dtype", to_string(result.x.dtype())},
            {"shape", std::vector(result.x.shape().begin(), result.x.shape().end())}}}};
}

}  // namespace

void print_json(const solve_request& request, const solve_outcome& outcome, std::ostream& out) {
  json all = {{"ok", !outcome.failure}};
  if (outcome.failure)
    all["error"] = {{"kind", outcome.failure->kind}, {"message", outcome.failure->message}};
  if (outcome.matrix) all["matrix"] = matrix_json(request.matrix_path, *outcome.matrix);
  if (outcome.result) all.update(result_json(request, outcome, *outcome.result));
  // A file's name need not be UTF-8.
  out << all.dump(2, ' ', false, json::error_handler_t::replace) << '\n';
}

}  // namespace ingot::cli
