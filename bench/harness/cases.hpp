#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>

// What every benchmark program shares. A program runs the cases named on its command line and prints
// one line of JSON for each; with no argument it lists them.
namespace bench {

struct figure {
  /// Seconds a call, or for a case about memory, bytes or a multiple of its input.
  double value = 0;
  /// The type and shape computed, as "float32(2, 3)", by which contenders are held to the same work.
  std::string result{};
  /// The least that a call must read and write.
  std::int64_t bytes = 0;
  /// What else a reader should know, such as an iteration count.
  std::string detail{};
  /// The most of Ingot's memory that a call holds beside its operands, its result included.
  std::int64_t peak_bytes = 0;
};

/// Adds cases to the program. Define one at namespace scope.
struct cases {
  cases(std::initializer_list<std::pair<const char*, std::function<figure()>>> list);
};

/// Adds every case whose name starts with `prefix`, and hands the function the rest. They are not listed.
struct case_family {
  case_family(const std::string& prefix, std::function<figure(const std::string& rest)> function);
};

/// What the program runs on or was built with. Each program defines this, and prints it as case "about".
std::map<std::string, std::string> about();

/// The wall-clock time of one call.
double seconds_of(const std::function<void()>& call);

/// The median time of a call, after warming up.
double median_seconds(const std::function<void()>& call);

/// Throws unless `actual` is within `tolerance` of `expected`: relative above 1, absolute below.
void expect_near(double actual, double expected, double tolerance);

}  // namespace bench
