// Prints the accuracy tables of docs/math.md, or the rows of the functions named. Exits with 1, and shows the
// worst arguments, if a bound is broken.
#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <set>
#include <string>

#include "ingot/device.hpp"
#include "ingot/math_mode.hpp"
#include "math/ulps.hpp"

namespace ingot_test {
namespace {

constexpr int sample_count = 1 << 17;

std::string rounded_up(double ulps) {
  return ulps < 99 ? fmt::format("{:g}", std::ceil(ulps * 10) / 10) : fmt::format("{:g}", std::ceil(ulps));
}

class table_printer {
 public:
  bool bounds_hold() const { return bounds_hold_; }

  void print(const math_function& function) {
    std::string row = fmt::format("| `{}` | {:g} |", function.name, function.bound);
    for (const ig::dtype type : {ig::float16, ig::bfloat16, ig::float32, ig::float64}) {
      row += cell(function.name, trial(function, type, sample_count), bound_in(type, function));
    }
    const ig::math_scope fast({.fast = true});
    row += cell(function.name, trial::everyday(function, sample_count), infinity);
    std::cout << row << fmt::format(" {:.3g} to {:.3g} |\n", function.usual.low, function.usual.high);
  }

  void print(const complex_function& function) {
    std::string row = fmt::format("| `{}` | {:g} |", function.name, function.bound);
    for (const ig::dtype type : {ig::complex64, ig::complex128}) {
      row += cell(function.name, trial(function, type, sample_count / 2), function.bound);
    }
    std::cout << row << '\n';
  }

 private:
  /// "CPU / GPU".
  std::string cell(const char* name, const trial& arguments, double bound) {
    const auto on = [&](ig::device device) {
      const ig::device_scope scope(device);
      const worst_case worst = arguments.run();
      if (worst.ulps > bound) {
        bounds_hold_ = false;
        std::cerr << name << " on " << device << ": " << worst << '\n';
      }
      return rounded_up(worst.ulps);
    };
    return fmt::format(" {} / {} |", on(ig::cpu), ig::gpu_count() > 0 ? on(ig::gpu(0)) : "-");
  }

  bool bounds_hold_ = true;
};

}  // namespace
}  // namespace ingot_test

int main(int argc, char** argv) {
  const std::set<std::string> names(argv + 1, argv + argc);
  if (names.contains("--help") || names.contains("-h")) {
    std::cout
        << "Prints the accuracy tables of docs/math.md for this machine, or the named functions' rows.\n\n"
           "  ingot_ulps [FUNCTION...]\n\n"
           "The exit status is 1 if an error passes its bound.\n";
    return 0;
  }
  std::set<std::string> unknown = names;
  ingot_test::table_printer printer;
  const auto print = [&](const char* heading, auto functions) {
    if (names.empty()) std::cout << heading;
    for (const auto& function : functions) {
      unknown.erase(function.name);
      if (names.empty() || names.contains(function.name)) printer.print(function);
    }
  };
  print(
      "| Function | Bound | float16 | bfloat16 | float32 | float64 | Fast float32 | Fast, measured on |\n"
      "|---|---|---|---|---|---|---|---|\n",
      ingot_test::real_functions());
  print("\n| Function | Bound | complex64 | complex128 |\n|---|---|---|---|\n",
        ingot_test::complex_functions());
  for (const std::string& name : unknown) std::cerr << "ingot_ulps: no function is named " << name << '\n';
  return printer.bounds_hold() && unknown.empty() ? 0 : 1;
}
