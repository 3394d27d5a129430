#include <ostream>

#include "amg/hierarchy.hpp"
#include "core/fail.hpp"

namespace ingot::sparse {
namespace {

using detail::amg::hierarchy;
using detail::amg::operation;

const hierarchy& hierarchy_of(const amg& levels) {
  const auto* held = dynamic_cast<const hierarchy*>(levels.map().get());
  if (held == nullptr) detail::fail<value_error>(operation, "the handle holds no hierarchy");
  return *held;
}

}  // namespace

amg::amg(const matrix& a, const amg_options& options)
    : linear_operator(std::make_shared<const hierarchy>(detail::sparse::csr_of(a), options)) {}

void amg::update(const matrix& a) {
  const hierarchy& before = hierarchy_of(*this);
  const detail::sparse::csr rows = detail::sparse::csr_of(a);
  detail::require_same_device(operation, before.where, a.device());
  if (a.dtype() != before.type) {
    detail::fail<type_error>(operation, "the new matrix is {}, and the hierarchy's {}", a.dtype(),
                             before.type);
  }
  if (!same_places(before.places(), *rows.places)) {
    detail::fail<value_error>(operation, "the {} x {} matrix with {} entries has not the hierarchy's pattern",
                              a.rows(), a.cols(), a.nnz());
  }
  linear_operator::operator=(
      linear_operator(std::make_shared<const hierarchy>(rows, before.options(), &before)));
}

const amg_report& amg::report() const { return hierarchy_of(*this).report(); }

std::string to_string(const amg& levels) {
  const amg_report& report = levels.report();
  std::string text = fmt::format("{:>5} {:>12} {:>13} {:>9}\n", "level", "rows", "entries", "in a row");
  for (std::size_t depth = 0; depth < report.levels.size(); ++depth) {
    const auto [rows, entries] = report.levels[depth];
    text += fmt::format("{:>5} {:>12} {:>13} {:>9.1f}\n", depth, rows, entries,
                        static_cast<double>(entries) / static_cast<double>(rows));
  }
  text += fmt::format("grid complexity {:.2f}, operator complexity {:.2f}, {}", report.grid_complexity,
                      report.operator_complexity, report.type);
  for (const std::string& note : report.notes) text += "\n" + note;
  return text;
}

std::ostream& operator<<(std::ostream& out, const amg& levels) { return out << to_string(levels); }

}  // namespace ingot::sparse
