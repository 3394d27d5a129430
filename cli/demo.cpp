#include <fmt/format.h>

#include <ostream>

#include "commands.hpp"
#include "ingot/diagnostics.hpp"
#include "ingot/error.hpp"

namespace ingot::cli {

bool run_demo(std::span<const step> steps, device where, std::ostream& out) {
  const device_scope scope(where);
  out << fmt::format("Ingot {} on {}: {}\n", version(), to_string(where), describe(where));

  report results(out);
  for (const step& next : steps) {
    // One missing module should not hide what the other steps can do.
    const auto outcome = attempt([&] { next.run(results); });
    if (!outcome) results.check(false, fmt::format("{}: {}", next.name, outcome.error().what()));
  }

  out << fmt::format("\n{} of {} checks passed\n", results.checks() - results.failures(), results.checks());
  return results.failures() == 0;
}

}  // namespace ingot::cli
