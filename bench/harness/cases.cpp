#include "bench/harness/cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <vector>

namespace bench {
namespace {

// peers/timing.py has the same limits.
constexpr double warm_up_seconds = 0.03;
constexpr double sampling_seconds = 0.2;
constexpr std::size_t fewest_samples = 5;
constexpr std::size_t most_samples = 51;

std::map<std::string, std::function<figure()>>& registry() {
  static std::map<std::string, std::function<figure()>> all;
  return all;
}

std::map<std::string, std::function<figure(const std::string&)>>& families() {
  static std::map<std::string, std::function<figure(const std::string&)>> all;
  return all;
}

figure measure_case(const std::string& name) {
  if (const auto found = registry().find(name); found != registry().end()) return found->second();
  for (const auto& [prefix, function] : families()) {
    if (name.starts_with(prefix)) return function(name.substr(prefix.size()));
  }
  throw std::runtime_error("no such case");
}

nlohmann::json run(const std::string& name) {
  try {
    if (name == "about") return {{"case", name}, {"about", about()}};
    const figure measured = measure_case(name);
    return {{"case", name},
            {"value", measured.value},
            {"result", measured.result},
            {"bytes", measured.bytes},
            {"detail", measured.detail},
            {"peak_bytes", measured.peak_bytes}};
  } catch (const std::exception& failure) {
    return {{"case", name}, {"error", failure.what()}};
  }
}

}  // namespace

cases::cases(std::initializer_list<std::pair<const char*, std::function<figure()>>> list) {
  registry().insert(list.begin(), list.end());
}

case_family::case_family(const std::string& prefix, std::function<figure(const std::string&)> function) {
  families().emplace(prefix, std::move(function));
}

double seconds_of(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_seconds(const std::function<void()>& call) {
  call();  // may compile, so it does not count towards bringing the clocks up
  for (double spent = 0; spent < warm_up_seconds;) spent += seconds_of(call);

  std::vector<double> samples;
  double spent = 0;
  while (samples.size() < fewest_samples || (samples.size() < most_samples && spent < sampling_seconds)) {
    spent += samples.emplace_back(seconds_of(call));
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

void expect_near(double actual, double expected, double tolerance) {
  if (std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected))) return;
  throw std::runtime_error(fmt::format("wrong answer: {} where {} is expected", actual, expected));
}

}  // namespace bench

int main(int argc, char** argv) {
  if (argc == 1) {
    for (const auto& entry : bench::registry()) fmt::print("{}\n", entry.first);
  }
  bool failed = false;
  for (int i = 1; i < argc; ++i) {
    const nlohmann::json line = bench::run(argv[i]);
    failed = failed || line.contains("error");
    fmt::print("{}\n", line.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
    std::fflush(stdout);  // a later case may crash
  }
  return failed ? 1 : 0;
}
