#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string_view>

namespace ingot::cli {

/// Where the steps of the demo put their timings and checks.
class report {
 public:
  explicit report(std::ostream& out) : out_(out) {}

  /// Names the work that the lines after it are about.
  void heading(std::string_view text);

  /// Runs `work` several times on the default device. Prints the median time, the rate of `count` `items`
  /// (such as "options") and the memory traffic. `work` must evaluate what it computes.
  void time(std::int64_t count, std::string_view items, const std::function<void()>& work);

  /// Prints what was compared, and whether it held.
  void check(bool passed, std::string_view comparison);

  int checks() const { return checks_; }
  int failures() const { return failures_; }

 private:
  std::ostream& out_;
  int checks_ = 0;
  int failures_ = 0;
};

}  // namespace ingot::cli
