#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ostream>

#include "ingot/diagnostics.hpp"
#include "ingot/stream.hpp"

namespace ingot::cli {
namespace {

constexpr int timed_runs = 5;

double seconds_for(const std::function<void()>& work) {
  synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

void report::heading(std::string_view text) { out_ << '\n' << text << std::endl; }

void report::time(std::int64_t count, std::string_view items, const std::function<void()>& work) {
  // The first run also compiles kernels and fills the memory pool, so it is shown apart.
  const double first = seconds_for(work);

  const work_counters before = counters();
  std::array<double, timed_runs> runs{};
  for (double& run : runs) run = seconds_for(work);
  const work_counters after = counters();
  std::sort(runs.begin(), runs.end());
  const double median = runs[timed_runs / 2];

  const std::int64_t launches = (after.launches - before.launches) / timed_runs;
  const std::int64_t bytes =
      (after.bytes_read - before.bytes_read + after.bytes_written - before.bytes_written) / timed_runs;
  out_ << fmt::format("  time    {:.3f} ms in {} {} (first run {:.1f} ms)\n", median * 1e3, launches,
                      launches == 1 ? "launch" : "launches", first * 1e3);
  const double millions = static_cast<double>(count) / median / 1e6;
  out_ << fmt::format("  rate    {:.{}f} million {}/s", millions, millions < 10 ? 2 : 0, items);
  // Work that makes its own input, such as random draws, has no bandwidth to speak of.
  if (bytes >= count) out_ << fmt::format(", {:.1f} GB/s", static_cast<double>(bytes) / median / 1e9);
  out_ << std::endl;
}

void report::check(bool passed, std::string_view comparison) {
  ++checks_;
  if (!passed) ++failures_;
  out_ << fmt::format("  {:<8}{}", passed ? "ok" : "FAILED", comparison) << std::endl;
}

}  // namespace ingot::cli
