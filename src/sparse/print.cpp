#include <algorithm>
#include <ostream>

#include "core/fail.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "io/element_text.hpp"
#include "sparse/entries.hpp"
#include "sparse/storage.hpp"

namespace ingot::sparse {

using namespace detail::sparse;

const char* to_string(format kind) {
  constexpr const char* names[] = {"csr", "csc", "coo", "ell", "hybrid", "bsr"};
  return names[static_cast<int>(kind)];
}

std::string to_string(const matrix& a) {
  constexpr std::int64_t at_each_end = 10;
  const std::int64_t count = a.nnz();
  std::string text = fmt::format("{} x {} {} matrix with {} {}, {} on {}", a.rows(), a.cols(), a.dtype(),
                                 count, count == 1 ? "entry" : "entries", to_string(a.format()), a.device());
  if (count == 0) return text;
  std::vector<std::int64_t> shown(std::min(count, 2 * at_each_end));
  const std::int64_t left_out = count - std::ssize(shown);
  for (std::int64_t i = 0; i < std::ssize(shown); ++i) shown[i] = i < at_each_end ? i : i + left_out;

  const csr lines = lines_of(a);
  const array positions = asarray(shown, lines.offsets().dtype(), a.device());
  auto rows =
      searchsorted(row_ends(lines.offsets()), positions, {.side = side::right}).to_vector<std::int64_t>();
  auto columns = gathered(lines.columns(), positions).to_vector<std::int64_t>();
  if (a.format() == format::csc) std::swap(rows, columns);
  const std::vector<std::string> values = detail::aligned_elements(gathered(lines.values, positions));
  std::vector<std::string> places;
  std::size_t width = 0;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    width = std::max(width, places.emplace_back(fmt::format("({}, {})", rows[i], columns[i])).size());
  }
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (i == at_each_end && left_out > 0) text += "\n  ...";
    text += fmt::format("\n  {:{}}  {}", places[i], width, values[i]);
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return text;
}

std::ostream& operator<<(std::ostream& out, const matrix& a) { return out << to_string(a); }

}  // namespace ingot::sparse
