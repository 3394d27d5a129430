#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <vector>

#include "commands.hpp"
#include "ingot/diagnostics.hpp"
#include "ingot/error.hpp"

namespace ingot::cli {
namespace {

void print_devices(std::ostream& out) {
  out << "\nDevices\n";
  for (const device where : devices()) out << fmt::format("  {:<9}{}\n", to_string(where), describe(where));
  // These two failures are what a user runs this command to understand, so they are listed and not thrown.
  if (const auto first = attempt([] { return gpu(); }); !first) {
    out << fmt::format("  {:<9}{}\n", "no GPU", first.error().what());
  }
  auto chosen = attempt(default_device);
  out << fmt::format("  {:<9}{}\n", "default", chosen ? to_string(chosen.value()) : chosen.error().what());
}

void print_modules(std::ostream& out) {
  const std::vector<module_status> all = modules();
  std::size_t width = 0;
  for (const module_status& status : all) width = std::max(width, status.name.size());

  out << "\nModules\n";
  for (const module_status& status : all) {
    out << fmt::format("  {:<{}}  {:<9}{}\n", status.name, width, status.loaded ? "loaded" : "missing",
                       status.detail);
  }
}

}  // namespace

std::string describe(device where) {
  const device_properties found = properties(where);
  return fmt::format("{}, {}, {} {}{}, {:.1f} GiB", found.name, found.architecture, found.processors,
                     where.is_gpu() ? "multiprocessor" : "thread", found.processors == 1 ? "" : "s",
                     static_cast<double>(found.memory_bytes) / (1 << 30));
}

void print_info(std::ostream& out) {
  out << "Ingot " << version() << '\n';
  print_devices(out);
  print_modules(out);
}

}  // namespace ingot::cli
