#include "docs/support/page.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>
#include <vector>

#include "ingot/dtype.hpp"
#include "support_page.hpp"

namespace ingot_test::support {
namespace {

/// Each `name`, with the note in brackets that may follow it.
std::vector<std::string> names_in(const std::string& cell) {
  std::vector<std::string> names;
  for (std::size_t start = cell.find('`'); start != std::string::npos;) {
    const std::size_t end = cell.find('`', start + 1);
    names.push_back(cell.substr(start + 1, end - start - 1));
    if (cell.compare(end + 1, 2, " (") == 0) names.back() += cell.substr(end + 1, cell.find(')', end) - end);
    start = cell.find('`', end + 1);
  }
  return names;
}

}  // namespace

std::map<std::string, row> documented_rows() {
  std::map<std::string, row> rows;
  std::istringstream lines(support_page);
  std::string scope;
  for (std::string line; std::getline(lines, line);) {
    const bool has_every_type = std::count(line.begin(), line.end(), '|') > std::ssize(ingot::all_dtypes);
    if (!line.starts_with("| `") || !has_every_type) continue;
    const std::size_t first_bar = line.find(" | ");
    const std::size_t last_bar = line.rfind(" | ");
    const std::vector<std::string> names = names_in(line.substr(0, first_bar));
    const row cells = {line.substr(first_bar + 3, last_bar - first_bar - 3),
                       line.substr(last_bar + 3, line.size() - last_bar - 5)};
    if (cells.gpu == "GPU") {  // a table's heading, such as `ig::linalg::`
      scope = names.front().substr(std::string_view("ig::").size());
      continue;
    }
    for (const std::string& name : names) {
      EXPECT_TRUE(rows.emplace(scope + name, cells).second) << scope << name << " has two rows";
    }
  }
  return rows;
}

}  // namespace ingot_test::support
